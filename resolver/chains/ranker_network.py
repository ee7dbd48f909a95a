"""Trains one of the default chain model's networks. The model then runs without PyTorch."""

from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import nn

from resolver.chains.features import Pairs
from resolver.chains.ranker import ChainRanker, Network

if TYPE_CHECKING:
    from resolver.chains.ranker_training import Settings


def train_network(
    model: ChainRanker, pairs: Pairs, right: np.ndarray, settings: "Settings", seed: int
) -> Network:
    """Raises the summed probability of each markable's right candidates, or else of "none"."""
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    wide, narrow = settings.layers
    embeddings = nn.Embedding(len(model.cues) + 1, settings.embedding)
    nn.init.normal_(embeddings.weight, std=0.1)
    width = len(model.mean) + pairs[:1].cues.shape[1] * settings.embedding
    first, second, output = nn.Linear(width, wide), nn.Linear(wide, narrow), nn.Linear(narrow, 1)
    layers = nn.Sequential(
        first, nn.ReLU(), nn.Dropout(settings.dropout), second, nn.ReLU(), output
    )
    optimiser = torch.optim.AdamW(
        [*embeddings.parameters(), *layers.parameters()],
        settings.learning_rate,
        weight_decay=settings.weight_decay,
        fused=True,
    )
    starts = pairs.starts
    sizes = np.diff(starts, append=len(right))
    batches = -(-len(starts) // settings.markables_a_batch)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, settings.epochs * batches)
    for _ in range(settings.epochs):
        for batch in np.array_split(random.permutation(len(starts)), batches):
            is_pair = np.arange(sizes[batch].max()) < sizes[batch, None]
            rows = (starts[batch, None] + np.arange(is_pair.shape[1]))[is_pair]
            some = pairs[rows]
            cues = some.cues
            cues *= random.random(cues.shape) >= settings.cue_dropout
            inputs = [
                torch.from_numpy(model.standardised(some)),
                embeddings(torch.from_numpy(cues)).flatten(1),
            ]
            optimiser.zero_grad()
            _loss(layers(torch.cat(inputs, dim=1))[:, 0], is_pair, right[rows]).backward()
            optimiser.step()
            schedule.step()
    weights = (
        embeddings.weight,
        *(first.weight.T, first.bias, second.weight.T, second.bias),
        torch.cat([output.weight[0], output.bias]),
    )
    return Network(*(w.detach().half().float().numpy() for w in weights))


def _loss(scores: torch.Tensor, is_pair: np.ndarray, right: np.ndarray) -> torch.Tensor:
    """`is_pair` has a row for each markable, and is true where the scores belong."""
    is_right = np.zeros_like(is_pair)
    is_right[is_pair] = right
    wanted = torch.from_numpy(np.column_stack([is_right, ~is_right.any(axis=1)]))
    grid = torch.full(is_pair.shape, -torch.inf).masked_scatter(torch.from_numpy(is_pair), scores)
    grid = nn.functional.pad(grid, (0, 1))
    return (grid.logsumexp(1) - grid.masked_fill(~wanted, -torch.inf).logsumexp(1)).mean()
