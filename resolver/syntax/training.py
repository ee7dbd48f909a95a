"""Trains the built-in parser, and picks up from its checkpoint if it was stopped."""

import random
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from tqdm import tqdm

from resolver.errors import InputError
from resolver.syntax.examples import UNARY_JOINER, Example
from resolver.syntax.layout import NetworkSettings, span_number
from resolver.syntax.network import SpanNetwork

_IGNORED = -100


@dataclass(frozen=True)
class TrainingSettings:
    epochs: int = 5
    learning_rate: float = 1.5e-3
    warm_up_share: float = 0.02
    words_a_batch: int = 400
    longest_sentence: int = 80  # Keeps every sentence within the encoder's 512 pieces.
    rarest_chain: int = 10
    seconds_between_checkpoints: float = 120
    seed: int = 0


@dataclass(frozen=True)
class _Encoded:
    example: Example
    pieces: list[list[int]]
    treebank: int


def train_parser(
    treebanks: Sequence[Sequence[Example]], output: Path, settings: TrainingSettings
) -> None:
    """The first treebank sets the convention and is read every epoch; the others once in all."""
    usable = [[e for e in t if 0 < len(e.words) <= settings.longest_sentence] for t in treebanks]
    if not usable[0]:
        raise InputError(f"The treebank has no tree of up to {settings.longest_sentence} words.")
    torch.manual_seed(settings.seed)
    torch.set_flush_denormal(True)  # The gradients of hopeless labels underflow, which is slow.
    network = SpanNetwork(_inventory(usable, settings))
    batches = _schedule(
        [
            [_Encoded(e, network.vocabulary.pieces(e.words), n) for e in t]
            for n, t in enumerate(usable)
        ],
        settings,
    )
    weights = network.trained_weights()
    optimiser = torch.optim.AdamW(weights.values(), betas=(0.9, 0.98), fused=True)
    done = 0
    checkpoint = output.with_suffix(".checkpoint")
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        if saved["batches"] != len(batches):
            raise InputError(
                f"{checkpoint} is from other trees or settings: delete it to start anew."
            )
        network.load_state_dict(saved["weights"], strict=False)
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["done"]

    network.train()
    network.encoder.eval()  # Dropout there costs a fifth of the time on a CPU.
    saved_at = time.monotonic()
    steps = tqdm(range(done, len(batches)), initial=done, total=len(batches), mininterval=5)
    for step in steps:
        share = (step + 1) / (len(batches) + 1)
        rate = settings.learning_rate * min(share / settings.warm_up_share, 1 - share)
        optimiser.param_groups[0]["lr"] = rate
        loss = _loss(network, batches[step]) / settings.words_a_batch
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimiser.step()
        steps.set_postfix(loss=f"{loss.item():.3f}", refresh=False)
        if time.monotonic() - saved_at > settings.seconds_between_checkpoints:
            state = {"weights": weights, "optimiser": optimiser.state_dict()}
            partial = checkpoint.with_suffix(".partial")
            torch.save(state | {"done": step + 1, "batches": len(batches)}, partial)
            partial.replace(checkpoint)
            saved_at = time.monotonic()
    network.save(output, asdict(settings) | {"sentences": [len(treebank) for treebank in usable]})
    checkpoint.unlink(missing_ok=True)


def _inventory(treebanks: list[list[Example]], settings: TrainingSettings) -> NetworkSettings:
    examples = [example for treebank in treebanks for example in treebank]
    chains = Counter(label for example in examples for label in example.phrases.values())
    labels = {
        chain if count >= settings.rarest_chain else _innermost(chain)
        for chain, count in chains.items()
    }
    tags = {tag for example in examples for tag in example.tags if tag}
    return NetworkSettings(sorted(tags), ["", *sorted(labels)], treebanks=len(treebanks))


def _innermost(chain: str) -> str:
    return chain.rpartition(UNARY_JOINER)[2]


def _schedule(treebanks: list[list[_Encoded]], settings: TrainingSettings) -> list[list[_Encoded]]:
    """Batches of sentences of one length, and about one number of pieces, to spare padding."""
    chance = random.Random(settings.seed)
    others = [encoded for treebank in treebanks[1:] for encoded in treebank]
    chance.shuffle(others)
    schedule = []
    for epoch in range(settings.epochs):
        sentences = sorted(
            treebanks[0] + others[epoch :: settings.epochs],
            key=lambda e: (len(e.pieces), sum(map(len, e.pieces)) + chance.uniform(0, 4)),
        )
        batches = []
        for words, group in groupby(sentences, key=lambda encoded: len(encoded.pieces)):
            alike = list(group)
            count = -(-len(alike) * words // settings.words_a_batch)
            batches += [
                alike[n * len(alike) // count : (n + 1) * len(alike) // count] for n in range(count)
            ]
        chance.shuffle(batches)
        schedule += [batch for batch in batches if batch]
    return schedule


def _loss(network: SpanNetwork, batch: list[_Encoded]) -> Tensor:
    tag_scores, label_scores = network(
        [e.example.words for e in batch], [e.pieces for e in batch], [e.treebank for e in batch]
    )
    tag_ids = {tag: n for n, tag in enumerate(network.settings.tags)}
    label_ids = {label: n for n, label in enumerate(network.settings.labels)}
    tags = torch.tensor([[tag_ids[t] if t else _IGNORED for t in e.example.tags] for e in batch])
    labels = torch.zeros(label_scores.shape[:2], dtype=torch.long)
    for row, encoded in enumerate(batch):
        for span, chain in encoded.example.phrases.items():
            labels[row, span_number(*span)] = label_ids.get(chain) or label_ids[_innermost(chain)]
    tag_loss = cross_entropy(tag_scores.flatten(0, 1), tags.flatten(), reduction="sum")
    return tag_loss + cross_entropy(label_scores.flatten(0, 1), labels.flatten(), reduction="sum")
