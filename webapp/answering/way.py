"""How someone is working. It travels in the address from one item to the next."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from flask import request, url_for

from annotator.queue import Scope
from annotator.search import Search
from annotator.tables import ANAPHOR, NOUN, Item, Source
from webapp.wording import SCREENS


@dataclass(frozen=True)
class Way:
    scope: Scope
    in_document: bool = False  # The whole abstract with its answers.
    is_ruling: bool = False
    is_page_of_uses: bool = False
    practice: tuple[int, int] | None = None  # How many were right, of how many.

    @classmethod
    def requested(cls) -> "Way":
        kind, given = NOUN if request.blueprint == SCREENS[NOUN] else ANAPHOR, request.args
        scope = Scope(
            kind,
            _number("collection"),
            given.get("lemma") if kind == NOUN else None,
            "skipped" in given,
            requested_search(kind) if "search" in given else None,
        )
        practice = (
            (_number("right") or 0, _number("practice") or 0) if "practice" in given else None
        )
        is_page_of_uses = "uses" in given and bool(scope.lemma)
        return cls(scope, "document" in given, "rule" in given, is_page_of_uses, practice)

    @property
    def kind(self) -> str:
        return self.scope.kind

    @property
    def source(self) -> Source:
        return Source.RULING if self.is_ruling else Source.ANNOTATOR

    def but(self, **changes: Any) -> "Way":
        return replace(self, **changes)

    def for_kind(self, kind: str) -> "Way":
        """Without the scope."""
        return self.but(scope=Scope(kind), is_page_of_uses=False)

    def to(self, view: str, **values: Any) -> str:
        scope = self.scope
        flags = {
            "skipped": scope.skipped,
            "search": scope.search,
            "document": self.in_document,
            "rule": self.is_ruling,
            "uses": self.is_page_of_uses,
        }
        arguments: dict[str, Any] = {name: 1 for name, is_set in flags.items() if is_set}
        arguments |= {"collection": scope.collection_id, "lemma": scope.lemma}
        if scope.search:
            arguments |= search_arguments(scope.search)
        if self.practice:
            arguments |= {"right": self.practice[0], "practice": self.practice[1]}
        return url_for(f"{SCREENS[self.kind]}.{view}", **arguments | values)

    def at(self, item: Item, **values: Any) -> str:
        return self.to("show", item_id=item.id, **values)


def requested_search(kind: str) -> Search:
    given = request.values
    return Search(
        kind,
        q=given.get("q", "").strip(),
        word=given.get("word", "").strip(),
        answer=given.get("answer", "").strip(),
        by=_number("by"),
        flagged=bool(given.get("flagged")),
        below=given.get("below", type=_fraction),
        above=given.get("above", type=_fraction),
        before_guide=_number("before_guide"),
        collection=_number("collection"),
    )


def search_arguments(search: Search) -> dict[str, Any]:
    values = asdict(search) | {"kind": None, "flagged": search.flagged and 1 or None}
    return {name: value for name, value in values.items() if value not in ("", None)}


def _number(name: str) -> int | None:
    number = request.values.get(name, type=int)
    return number if number is not None and 0 <= number < 2**63 else None


def _fraction(typed: str) -> float:
    return float(typed.replace(",", "."))
