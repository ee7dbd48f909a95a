"""The parser's network as it is trained: an adapted encoder, a BiLSTM, a score for every span."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils import rnn

from resolver.arrays import save_arrays
from resolver.encoders import Vocabulary, load_encoder
from resolver.syntax.layout import MAX_PIECES_A_WORD, SHAPES, WIDTHS, NetworkSettings, word_shape


class _Adapted(nn.Module):
    """A frozen linear layer plus a trained low-rank update (LoRA)."""

    def __init__(self, frozen: nn.Linear, rank: int) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Linear(frozen.in_features, rank, bias=False)
        self.up = nn.Linear(rank, frozen.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.frozen(inputs) + self.up(self.down(inputs))


class SpanNetwork(nn.Module):
    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        self.settings = settings
        self.vocabulary = Vocabulary(settings.encoder, most_pieces=MAX_PIECES_A_WORD)
        self.encoder = load_encoder(settings.encoder)
        for name, module in list(self.encoder.named_modules()):
            if isinstance(module, nn.Linear):
                self.encoder.set_submodule(name, _Adapted(module, settings.adapter_rank))
            elif isinstance(module, nn.LayerNorm):
                module.requires_grad_(True)
        width, states = self.encoder.config.hidden_size, 2 * settings.lstm_size
        self.word = nn.Linear(2 * width, width)
        self.shape = nn.Embedding(SHAPES, width)
        # Treebanks bracket differently; telling the network which one it reads lets it learn
        # from all of them and still write the first one's convention.
        self.treebank = nn.Embedding(settings.treebanks, width)
        self.lstm = nn.LSTM(
            width, settings.lstm_size, settings.lstm_layers, batch_first=True, bidirectional=True
        )
        self.tag = nn.Linear(states + width, len(settings.tags))
        self.left = nn.Linear(states + 2 * width, settings.span_size + settings.product_size)
        self.right = nn.Linear(states + 2 * width, settings.span_size + settings.product_size)
        self.width = nn.Embedding(WIDTHS, settings.span_size)
        self.label = nn.Linear(settings.span_size, len(settings.labels))
        self.product = nn.Linear(settings.product_size, len(settings.labels), bias=False)
        for embedding in (self.shape, self.treebank, self.width):
            nn.init.normal_(embedding.weight, std=0.1)
        self.label.bias.data[0] = 6.0  # Nearly every span is no phrase.

    def save(self, path: Path, training: dict[str, Any]) -> None:
        """Only what was trained is written; the encoder's own weights are not."""
        arrays = {name: w.detach().half().numpy() for name, w in self.trained_weights().items()}
        save_arrays(
            path, "parser", arrays, {"network": asdict(self.settings), "training": training}
        )

    def trained_weights(self) -> dict[str, Tensor]:
        return {name: p for name, p in self.named_parameters() if p.requires_grad}

    def forward(
        self,
        sentences: Sequence[Sequence[str]],
        pieces: Sequence[Sequence[Sequence[int]]],
        treebanks: Sequence[int],
    ) -> tuple[Tensor, Tensor]:
        """Scores of tags (sentence, word, tag) and of labels (sentence, span, label).

        Spans are in the order of `span_ends` for the longest sentence.
        """
        words = self._words(sentences, pieces) + self.treebank(torch.tensor(treebanks))[:, None]
        words = self._drop(words)
        states = self._drop(self._read_both_ways(words, [len(s) + 2 for s in sentences]))
        tags = self.tag(torch.cat([states, words], dim=-1)[:, 1:-1])

        ahead, back = states.chunk(2, dim=-1)
        posts = torch.cat([ahead[:, :-1], back[:, 1:], words[:, :-1], words[:, 1:]], dim=-1)
        starts, ends = span_ends(posts.shape[1] - 1)
        sizes = [self.settings.span_size, self.settings.product_size]
        left, left_factor = (x.index_select(1, starts) for x in self.left(posts).split(sizes, -1))
        right, right_factor = (x.index_select(1, ends) for x in self.right(posts).split(sizes, -1))
        hidden = (left + right + self.width((ends - starts).clamp(max=WIDTHS - 1))).relu()
        return tags, self.label(hidden) + self.product(left_factor * right_factor)

    def _words(
        self, sentences: Sequence[Sequence[str]], pieces: Sequence[Sequence[Sequence[int]]]
    ) -> Tensor:
        """A vector a word, with the encoder's start and end marks as words."""
        marked = [[[self.vocabulary.start], *p, [self.vocabulary.end]] for p in pieces]
        ids = _pad([[piece for word in words for piece in word] for words in marked])
        counts = _pad([[len(word) for word in words] for words in marked])
        last = counts.cumsum(1) - 1
        first = torch.minimum(last - counts + 1, last)
        mask = torch.arange(ids.shape[1]) <= last[:, -1:]
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        rows = torch.arange(len(marked))[:, None]
        shapes = _pad([[0, *map(word_shape, words), 0] for words in sentences])
        return self.word(torch.cat([states[rows, first], states[rows, last]], -1)) + self.shape(
            shapes
        )

    def _read_both_ways(self, words: Tensor, lengths: list[int]) -> Tensor:
        if min(lengths) == max(lengths):  # Several times faster than a packed batch.
            return self.lstm(words)[0]
        packed = rnn.pack_padded_sequence(words, lengths, batch_first=True, enforce_sorted=False)
        return rnn.pad_packed_sequence(self.lstm(packed)[0], batch_first=True)[0]

    def _drop(self, values: Tensor) -> Tensor:
        return nn.functional.dropout(values, self.settings.dropout, self.training)


def span_ends(words: int) -> tuple[Tensor, Tensor]:
    """Every span's start and end, ordered by end, so that a shorter sentence's come first."""
    ends, starts = torch.tril_indices(words + 1, words + 1, offset=-1)
    return starts, ends


def _pad(rows: Sequence[Sequence[int]]) -> Tensor:
    return rnn.pad_sequence([torch.tensor(row) for row in rows], batch_first=True)
