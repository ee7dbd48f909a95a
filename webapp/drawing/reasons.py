"""The chosen candidate beside the gold one, or else the runner-up, with what decided."""

from dataclasses import dataclass, field

import numpy as np

from resolver.annotations import Target
from resolver.chains.models import ChainModel
from resolver.document import Anaphor, Candidate
from resolver.pronouns.candidates import Search
from resolver.pronouns.cases import Case
from resolver.pronouns.explanations import (
    ENCODER_GROUP,
    Neighbour,
    Part,
    nearest_examples,
    split_scores,
)
from resolver.pronouns.models import Model
from resolver.pronouns.ozyurt.model import OzyurtModel
from resolver.pronouns.svm import SvmModel
from webapp.drawing.passage import Mark

_SHADES = (0.03, 0.15, 0.5)  # Of the encoder's preference, as a share over all the candidates.


@dataclass(frozen=True)
class Reasons:
    candidates: list[Candidate]
    titles: list[str]
    differing: list[tuple[str, list[Part]]] = field(default_factory=list)  # Weightiest first.
    alike: list[tuple[str, list[Part]]] = field(default_factory=list)
    shading: list[Mark] = field(default_factory=list)
    neighbours: list[list[Neighbour]] = field(default_factory=list)

    @property
    def scores(self) -> list[float]:
        rows = [parts for _, parts in self.differing + self.alike]
        return [sum(part.share for part in column) for column in zip(*rows, strict=True)]


def explain(
    model: Model, case: Case, search: Search, anaphor: Anaphor, target: Target | None
) -> Reasons | None:
    if not anaphor.candidates:
        return None
    are_gold = target.matches(anaphor.candidates) if target else []
    second = are_gold.index(True) if any(are_gold) and not are_gold[0] else 1
    pair = [anaphor.candidates[0], *anaphor.candidates[second : second + 1]]
    titles = ["Chosen" if anaphor.antecedent else "Ranked first"]
    titles.append("Gold" if any(are_gold) and not are_gold[0] else "Runner-up")
    places = [candidate.hobbs_rank - 1 for candidate in pair]
    if isinstance(model, OzyurtModel | ChainModel):
        return Reasons(pair, titles, neighbours=[nearest_examples(model, case, n) for n in places])
    if not isinstance(model, SvmModel) or case.source is None:
        return None
    split = split_scores(model, case, case.source, search)
    rows = [(name, [split[n][name] for n in places]) for name in split[0]]
    rows.sort(key=lambda row: -abs(row[1][0].share - row[1][-1].share))
    liking = np.array([parts[ENCODER_GROUP].share for parts in split])
    liking = np.exp(liking - liking.max())
    shades = np.searchsorted(_SHADES, liking / liking.sum())
    return Reasons(
        pair,
        titles,
        [row for row in rows if row[1][0] != row[1][-1]],
        [row for row in rows if row[1][0] == row[1][-1]],
        [Mark(c.head, f"shade{n}") for c, n in zip(case.candidates, shades, strict=True) if n],
    )
