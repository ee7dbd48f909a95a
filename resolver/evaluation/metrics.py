"""Additive counts, so that totals and breakdowns share their arithmetic."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import sqrt

from resolver.annotations import Target
from resolver.document import Anaphor, Status


@dataclass(frozen=True)
class Share:
    right: int = 0
    total: int = 0

    def __add__(self, other: "Share") -> "Share":
        return Share(self.right + other.right, self.total + other.total)

    @property
    def percent(self) -> float:
        return 100 * self.right / self.total

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, in percent; unlike the normal one it holds for few examples."""
        z2 = 1.96**2
        centre = self.right + z2 / 2
        half = sqrt(z2 * self.right * (self.total - self.right) / self.total + z2 * z2 / 4)
        return 100 * (centre - half) / (self.total + z2), 100 * (centre + half) / (self.total + z2)


MEASURES = {
    "answers": "Whole answer right",
    "status": "Status right",
    "links": "Gold links found",
    "precision": "Links made that are right",
    "top_1": "Gold antecedent ranked first",
    "top_5": "Gold antecedent in the first five",
    "offered": "Gold antecedent among the candidates",
}


class Scores(dict[str, Share]):
    """A share for each of MEASURES."""

    def __init__(self) -> None:
        super().__init__(dict.fromkeys(MEASURES, Share()))

    def add(self, anaphor: Anaphor, target: Target) -> None:
        is_right = target.is_met_by(anaphor)
        hits = {"answers": is_right, "status": anaphor.status is target.status}
        if anaphor.status is Status.RESOLVED:
            hits["precision"] = is_right
        if target.status is Status.RESOLVED:
            ranks = target.matches(anaphor.candidates)
            hits |= {"links": is_right, "top_1": any(ranks[:1]), "top_5": any(ranks[:5])}
            hits["offered"] = any(ranks)
        for name, hit in hits.items():
            self[name] += Share(int(hit), 1)


def score(answers: Iterable[tuple[Anaphor, Target]]) -> Scores:
    scores = Scores()
    for anaphor, target in answers:
        scores.add(anaphor, target)
    return scores
