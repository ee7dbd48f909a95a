"""What an admin can set for a workspace."""

from dataclasses import asdict, dataclass, field
from typing import TypeVar

from sqlalchemy.orm import Session

from annotator.tables import Item, Setting


@dataclass(frozen=True)
class NounScope:
    """Which nouns with several senses annotators are asked about."""

    which: str = "heads"  # Of anaphors and candidates; or "lemmas", or "all".
    lemmas: list[str] = field(default_factory=list)

    def covers(self, noun: Item) -> bool:
        if noun.confidence is None:
            return False
        return (
            noun.is_head
            if self.which == "heads"
            else self.which == "all" or noun.word in self.lemmas
        )


@dataclass(frozen=True)
class WikipediaUse:
    is_on: bool = False
    contact: str = ""
    problem: str = ""  # Why the last look-up failed.


@dataclass(frozen=True)
class AutoRetrain:
    every: int = 0  # New gold answers; zero for never.
    gold_then: int = 0  # How many there were at the last run.


Group = TypeVar("Group", NounScope, WikipediaUse, AutoRetrain)

_NAMES = {NounScope: "noun_scope", WikipediaUse: "wikipedia", AutoRetrain: "auto_retrain"}


def read(session: Session, group: type[Group]) -> Group:
    row = session.get(Setting, _NAMES[group])
    return group(**row.value) if row else group()


def write(session: Session, value: NounScope | WikipediaUse | AutoRetrain) -> None:
    session.merge(Setting(name=_NAMES[type(value)], value=asdict(value)))
