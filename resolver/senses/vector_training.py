"""Learns the vectors of nouns and senses from texts in which every noun has its sense.

    python -m resolver.senses.vector_training SEMCOR OUTPUT

A sense's vector is a projection of its gloss, plus a part of its own if the texts have it.
"""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from resolver.document import Document, fingerprint
from resolver.formats.files import ReadOptions, read_paths
from resolver.formats.records import Record
from resolver.lexicon.wordnet import Synset, load_wordnet
from resolver.senses.nouns import Noun
from resolver.senses.reader import NOUN_LAYERS, Reader, ambiguous
from resolver.senses.vectors import SIZE, SenseVectors, priors
from resolver.syntax.sentences import split_sentences

_IMPOSSIBLE = -1e4


@dataclass(frozen=True)
class VectorSettings:
    epochs: int = 3
    batch: int = 256
    learning_rate: float = 1.5e-3
    own_learning_rate: float = 2e-2
    weight_decay: float = 0.1
    dropout: float = 0.3
    held_out: int = 10  # One text in this many is left for fitting the combiner.


def read_glosses(lemmas: Sequence[str]) -> dict[Synset, np.ndarray]:
    reader, wordnet = Reader(layers=6), load_wordnet()
    synsets = dict.fromkeys(sense.synset for lemma in lemmas for sense in wordnet.senses(lemma))
    return {synset: reader.gloss(synset) for synset in tqdm(synsets, unit="gloss", delay=2)}


def fit_vectors(
    records: Sequence[Record],
    lemmas: Sequence[str],
    glosses: Mapping[Synset, np.ndarray],
    settings: VectorSettings,
) -> SenseVectors:
    """`lemmas` must have every ambiguous one of the records, and `glosses` all their senses."""
    records = [r for r in records if int(fingerprint(r.text), 16) % settings.held_out]
    wordnet, numbers = load_wordnet(), {synset: n for n, synset in enumerate(glosses)}
    states, labels = _read_nouns(records)
    mean, deviation = states.mean(0), states.std(0).clamp(min=0.02)
    width = len(mean) // (NOUN_LAYERS + 2)
    deviation[-width:] = deviation[:width] / 2  # Whole texts differ little.
    states.sub_(mean).div_(deviation)
    meanings = torch.tensor(np.stack(list(glosses.values())), dtype=torch.float32)
    spread = meanings.std(0)
    meanings = (meanings - meanings.mean(0)) / spread.clamp(min=float(spread.median()) / 2)

    torch.manual_seed(0)
    network = _Network(states.shape[1], meanings)
    _train(network, states, _choices(labels, numbers), settings)

    with torch.no_grad():
        weight = network.noun.weight / deviation
        projection = torch.vstack([weight.T, network.noun.bias - weight @ mean]).numpy()
        rows = [numbers[sense.synset] for lemma in lemmas for sense in wordnet.senses(lemma)]
        senses = network.senses(torch.tensor(rows)).numpy()
    steps = np.abs(senses).max(axis=1) / 127
    return SenseVectors(
        projection,
        tuple(lemmas),
        np.cumsum([0, *(len(wordnet.senses(lemma)) for lemma in lemmas[:-1])]),
        np.rint(senses / steps[:, None]).astype(np.int8),
        steps,
        network.prior.detach().numpy(),
        frozenset(fingerprint(record.text) for record in records),
    )


class _Network(nn.Module):
    def __init__(self, columns: int, meanings: Tensor) -> None:
        super().__init__()
        self.meanings = meanings
        self.noun = nn.Linear(columns, SIZE)
        self.gloss = nn.Linear(meanings.shape[1], SIZE)
        self.own = nn.Embedding(len(meanings), SIZE, sparse=True)
        nn.init.zeros_(self.own.weight)
        self.prior = nn.Parameter(torch.tensor([0.7, 0.0, 0.0]))

    def senses(self, synsets: Tensor) -> Tensor:
        return (self.gloss(self.meanings[synsets]) + self.own(synsets)) / SIZE**0.5

    def forward(self, states: Tensor, synsets: Tensor, frequencies: Tensor) -> Tensor:
        nouns, places = (synsets >= 0).nonzero(as_tuple=True)
        likeness = (self.senses(synsets[nouns, places]) * self.noun(states)[nouns]).sum(1)
        scores = likeness + frequencies[nouns, places] @ self.prior
        return torch.full(synsets.shape, _IMPOSSIBLE).index_put((nouns, places), scores)


def _read_nouns(records: Sequence[Record]) -> tuple[Tensor, list[tuple[str, tuple[str, ...]]]]:
    reader, blocks, labels = Reader(), [], []
    for record in tqdm(records, unit="doc", delay=2):
        keys = {Noun(s.span, s.lemma): s.keys for s in record.annotations.senses if s.keys}
        if nouns := ambiguous(sorted(keys, key=lambda noun: noun.span)):
            document = Document(record.text, tuple(split_sentences(record.text)))
            blocks.append(reader.states(document, nouns))
            labels += [(noun.lemma, keys[noun]) for noun in nouns]
    return torch.from_numpy(np.vstack(blocks)), labels


def _choices(
    labels: Sequence[tuple[str, tuple[str, ...]]], numbers: Mapping[Synset, int]
) -> tuple[Tensor, ...]:
    """For each noun and sense: its synset, how common it is, and whether it is right."""
    offered = [load_wordnet().senses(lemma) for lemma, _ in labels]
    synsets = np.full((len(labels), max(map(len, offered))), -1)
    frequencies = np.zeros((*synsets.shape, 3), dtype=np.float32)
    right = np.zeros(synsets.shape, dtype=bool)
    for row, (senses, (_, keys)) in enumerate(zip(offered, labels, strict=True)):
        used = row, slice(len(senses))
        synsets[used] = [numbers[sense.synset] for sense in senses]
        right[used] = [sense.key in keys for sense in senses]
        # WordNet's counts are from SemCor, so this very use must not be among them.
        frequencies[used] = priors(np.maximum(np.array([s.count for s in senses]) - right[used], 0))
    return tuple(map(torch.from_numpy, (synsets, frequencies, right)))


def _train(
    network: _Network, states: Tensor, choices: tuple[Tensor, ...], settings: VectorSettings
) -> None:
    synsets, frequencies, right = choices
    dense = [*network.noun.parameters(), *network.gloss.parameters(), network.prior]
    optimisers = [
        torch.optim.AdamW(dense, settings.learning_rate, weight_decay=settings.weight_decay),
        torch.optim.SparseAdam(network.own.parameters(), settings.own_learning_rate),
    ]
    orders = (torch.randperm(len(states)) for _ in range(settings.epochs))
    batches = [batch for order in orders for batch in order.split(settings.batch)]
    for done, batch in enumerate(batches):
        kept = nn.functional.dropout(states[batch], settings.dropout)
        scores = network(kept, synsets[batch], frequencies[batch])
        loss = scores.logsumexp(1) - scores.masked_fill(~right[batch], _IMPOSSIBLE).logsumexp(1)
        network.zero_grad()
        (loss * right[batch].any(1)).mean().backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = optimiser.defaults["lr"] * (1 - done / len(batches))
            optimiser.step()


if __name__ == "__main__":
    corpus, output = map(Path, sys.argv[1:])
    texts = [r for contents in read_paths([corpus], ReadOptions()) for r in contents.records]
    known = load_wordnet().ambiguous_nouns()
    fit_vectors(texts, known, read_glosses(known), VectorSettings()).save(output)
