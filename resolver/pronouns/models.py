"""The interface that all models share, the two baselines, and choosing a model by name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from resolver.arrays import STARTERS, kind_of
from resolver.chains.models import VERSLEY_KIND, VERSLEY_STARTER, load_versley
from resolver.document import Anaphor, Candidate, Status
from resolver.errors import ModelError
from resolver.pronouns.cases import Case
from resolver.pronouns.ozyurt.model import OzyurtModel
from resolver.pronouns.svm import SvmModel

STARTER = STARTERS / "resolver.safetensors"
FAST_STARTER = STARTERS / "fast.safetensors"
OZYURT_STARTER = STARTERS / "ozyurt.safetensors"

Trained = SvmModel | OzyurtModel


class Model(Protocol):
    @property
    def needs(self) -> frozenset[str]: ...

    def predict(self, case: Case) -> Anaphor: ...


@dataclass(frozen=True)
class Baseline:
    """Takes the first candidate in a fixed order, and is always sure of it."""

    order: Callable[[Case], Sequence[Candidate]]
    needs: frozenset[str] = frozenset()

    def predict(self, case: Case) -> Anaphor:
        if not case.candidates:
            return Anaphor(case.span, Status.NO_ANTECEDENT, (), no_antecedent=1.0)
        first, *rest = self.order(case)
        return Anaphor(case.span, Status.RESOLVED, (replace(first, probability=1.0), *rest))


def _last_mentioned_first(case: Case) -> list[Candidate]:
    return sorted(
        case.candidates, key=lambda c: (c.span.start > case.span.start, -c.span.end, -c.span.start)
    )


def _agreeing_first(case: Case) -> list[Candidate]:
    return sorted(case.candidates, key=lambda candidate: not candidate.agrees)


BASELINES = {"last-np": Baseline(_last_mentioned_first), "hobbs": Baseline(_agreeing_first)}


def load_trained(path: Path) -> Trained:
    return OzyurtModel.load(path) if kind_of(path) == "ozyurt" else SvmModel.load(path)


def load_model(name: str) -> Model:
    if name in BASELINES:
        return BASELINES[name]
    if name in {"default", "starter"}:
        return SvmModel.load(STARTER)
    if name == "fast":
        return SvmModel.load(FAST_STARTER)
    if name == "ozyurt":
        return OzyurtModel.load(OZYURT_STARTER)
    if name == "versley":
        return load_versley(VERSLEY_STARTER)
    if (path := Path(name)).is_file():
        return load_versley(path) if kind_of(path) == VERSLEY_KIND else load_trained(path)
    raise ModelError(
        f"There is no model {name!r}: use default, starter, fast, ozyurt, versley, "
        f"{', '.join(BASELINES)}, a stored version such as v1, or a model file."
    )
