"""The paper's whole system: each markable takes the nearest candidate that an SVM accepts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from resolver.arrays import load_arrays, save_arrays
from resolver.chains.candidates import is_anaphor
from resolver.chains.linking import Chains, join
from resolver.chains.mentions import Markable, MarkableIndex, find_markables
from resolver.chains.models import VERSLEY_KIND
from resolver.chains.versley.aliases import ALIAS_LEARNER
from resolver.chains.versley.expletive_svm import EXPLETIVE_LEARNER, expletive_scores
from resolver.chains.versley.machine import Machine
from resolver.chains.versley.pair_kernels import PAIR_KERNELS, Folded
from resolver.chains.versley.soon import GROUPS, PairReader, candidates, group_of
from resolver.document import Anaphor, Document, Status
from resolver.errors import ModelError
from resolver.pronouns.cases import PARSED, Case

# Names the structures and kernel settings. Stored models depend on them, so others need another.
FEATURE_SET = "versley-1"


class _Reading:
    """What the model makes of a document before any pair is scored."""

    def __init__(self, document: Document, model: "VersleyModel") -> None:
        self.markables = find_markables(document)
        self.expletives = expletive_scores(document, model.expletives)
        self.empty = {start for start, score in self.expletives.items() if score > 0}
        self.pairs = PairReader(document, self.markables, self.empty, model.aliases)
        self.index = MarkableIndex(self.markables)


@dataclass(frozen=True, eq=False)
class VersleyModel:
    expletives: Machine
    aliases: Machine
    pairs: Mapping[str, Machine]  # For each of GROUPS.
    kernel: str  # One of PAIR_KERNELS.
    description: Mapping[str, Any] = field(default_factory=dict)
    needs: frozenset[str] = frozenset({PARSED})

    def predict(self, case: Case) -> Anaphor:
        """A probability is that of accepting the candidate and refusing all the nearer ones."""
        if case.source is None:
            raise ModelError("Versley's model reads whole trees: analyse the text with its needs.")
        reading, start = self._read(case.source), case.span.start
        empty = float(self.expletives.platt(np.array(reading.expletives.get(start, -np.inf))))
        anaphor = reading.index.anaphor(case.span)
        known = {c: found for c in case.candidates if (found := reading.index.candidate(c))}
        usable = list(known) if anaphor else []
        usable.sort(key=lambda c: (c.span.start > start, abs(start - c.head.start), -c.span.start))
        scores = chances = np.zeros(0)
        if anaphor and usable:
            pairs = [(anaphor, known[candidate]) for candidate in usable]
            scores = self._folded[group_of(anaphor)].scores(reading.pairs.examples(pairs))
            chances = self.pairs[group_of(anaphor)].platt(scores)
        left = (1 - empty) * np.cumprod([1, *(1 - chances)])
        shares, accepted = left[:-1] * chances, np.flatnonzero(scores > 0)[:1].tolist()
        order = sorted(range(len(usable)), key=lambda n: (n not in accepted, -shares[n]))
        ranked = [replace(usable[n], probability=float(shares[n])) for n in order]
        ranked += [candidate for candidate in case.candidates if candidate not in usable]
        status = Status.RESOLVED if accepted else Status.NO_ANTECEDENT
        status = Status.NON_REFERENTIAL if start in reading.empty else status
        return Anaphor(case.span, status, tuple(ranked), empty, float(left[-1]))

    def chains(self, document: Document) -> Chains:
        """The document's anaphors keep their answers; if it has none, they are resolved here."""
        reading = self._read(document)
        answered = {anaphor.span.start for anaphor in document.anaphors}
        skipped = {
            n
            for n, markable in enumerate(reading.markables)
            if is_anaphor(markable) and markable.span.start in answered | reading.empty
        }
        links = [
            link
            for group, folded in self._folded.items()
            for link in nearest_links(reading.markables, group, reading.pairs, folded)
            if link[0] not in skipped
        ]
        return join(document, reading.markables, links)

    @cached_property
    def _folded(self) -> dict[str, Folded]:
        return {group: Folded(m, PAIR_KERNELS[self.kernel]) for group, m in self.pairs.items()}

    @cached_property
    def _latest(self) -> list[_Reading]:
        return []

    def _read(self, document: Document) -> _Reading:
        """A document's anaphors and then its chains are asked for one after another."""
        if not any(r.pairs.document.sentences is document.sentences for r in self._latest):
            self._latest[:] = [_Reading(document, self)]
        return self._latest[0]

    def save(self, path: Path) -> None:
        machines = {"expletives": self.expletives, "aliases": self.aliases, **self.pairs}
        arrays = {k: a for name, m in machines.items() for k, a in m.arrays(name).items()}
        header = {
            "feature_set": FEATURE_SET,
            "kernel": self.kernel,
            "description": dict(self.description),
        }
        save_arrays(path, VERSLEY_KIND, arrays, header)

    @classmethod
    def load(cls, path: Path) -> "VersleyModel":
        arrays, header = load_arrays(path, VERSLEY_KIND)
        if header["feature_set"] != FEATURE_SET:
            raise ModelError(
                f"{path} needs the features {header['feature_set']}: upgrade to use it."
            )
        kernel = PAIR_KERNELS[header["kernel"]].kernel()
        return cls(
            Machine.from_arrays(arrays, "expletives", EXPLETIVE_LEARNER.kernel),
            Machine.from_arrays(arrays, "aliases", ALIAS_LEARNER.kernel),
            {group: Machine.from_arrays(arrays, group, kernel) for group in GROUPS},
            header["kernel"],
            header["description"],
        )


def nearest_links(
    markables: Sequence[Markable], group: str, reader: PairReader, folded: Folded
) -> Iterator[tuple[int, int]]:
    """In rounds: a markable's next candidate is read only if the nearer ones were refused."""
    offered = dict(candidates(markables, group))
    while offered := {n: earlier for n, earlier in offered.items() if earlier}:
        asked = [(n, earlier.pop(0)) for n, earlier in offered.items()]
        scores = folded.scores(reader.examples([(markables[n], markables[k]) for n, k in asked]))
        for (n, k), score in zip(asked, scores, strict=True):
            if score > 0:
                del offered[n]
                yield n, k
