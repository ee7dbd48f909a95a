"""What can be computed again."""

from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from annotator.tables.base import Table
from annotator.tables.work import Item


class Analysis(Table):
    __tablename__ = "analyses"
    document_id: Mapped[int] = mapped_column(ForeignKey("documents.id"), primary_key=True)
    parser: Mapped[str]
    feature_set: Mapped[str]
    model: Mapped[str]  # That made the current predictions.
    sense_model: Mapped[str]  # That gave the nouns their confidence.
    chain_model: Mapped[str] = mapped_column(default="")
    error: Mapped[str | None]
    used_wikipedia: Mapped[bool] = mapped_column(default=False)
    is_outdated: Mapped[bool] = mapped_column(default=False)
    acronyms: Mapped[list[Any]] = mapped_column(default=list)
    sentence_starts: Mapped[list[Any]] = mapped_column(default=list)
    nouns: Mapped[list[Any]] = mapped_column(default=list, deferred=True)
    chains: Mapped[str] = mapped_column(default="", deferred=True)
    sentences: Mapped[list[Any]] = mapped_column(deferred=True)


class CachedCase(Table):
    __tablename__ = "cases"
    item_id: Mapped[int] = mapped_column(ForeignKey("items.id"), primary_key=True)
    content: Mapped[bytes]


class Prediction(Table):
    """The one before the current is kept too, since it may still be on an annotator's screen."""

    __tablename__ = "predictions"
    __table_args__ = (Index(None, "item_id", "is_current"), {"sqlite_autoincrement": True})
    id: Mapped[int] = mapped_column(primary_key=True)
    item_id: Mapped[int] = mapped_column(ForeignKey("items.id"))
    is_current: Mapped[bool] = mapped_column(default=True)
    model: Mapped[str]
    out_of_fold: Mapped[bool]
    content: Mapped[dict[str, Any]]


class Outcome(Table):
    """A cache of how the active model does on one gold answer."""

    __tablename__ = "outcomes"
    __table_args__ = (
        Index(None, "kind", "item_id"),
        Index(None, "kind", "is_error", "item_id"),
        Index(None, "kind", "cause", "item_id"),
        Index(None, "kind", "suspicion", "item_id"),
    )
    item_id: Mapped[int] = mapped_column(ForeignKey("items.id"), primary_key=True)
    document_id: Mapped[int] = mapped_column(index=True)
    kind: Mapped[str]
    collection_id: Mapped[int]
    held_out: Mapped[bool]
    word: Mapped[str]
    distance: Mapped[str]
    confidence: Mapped[str]
    cause: Mapped[str]
    is_suspect: Mapped[bool]
    is_error: Mapped[bool]
    suspicion: Mapped[float | None]
    predicted: Mapped[str]  # In words.
    probability: Mapped[float | None]
    item: Mapped[Item] = relationship()


class Tally(Table):
    """How many outcomes are alike. Triggers keep it, so that charts need not read them all."""

    __tablename__ = "tallies"
    kind: Mapped[str] = mapped_column(primary_key=True)
    collection_id: Mapped[int] = mapped_column(primary_key=True)
    held_out: Mapped[bool] = mapped_column(primary_key=True)
    word: Mapped[str] = mapped_column(primary_key=True)
    distance: Mapped[str] = mapped_column(primary_key=True)
    confidence: Mapped[str] = mapped_column(primary_key=True)
    cause: Mapped[str] = mapped_column(primary_key=True)
    is_suspect: Mapped[bool] = mapped_column(primary_key=True)
    size: Mapped[int]


class TeamCount(Table):
    """One of the counts that `team_counts` makes of a document."""

    __tablename__ = "team_counts"
    document_id: Mapped[int] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    collection_id: Mapped[int]
    size: Mapped[int]


class TeamTotal(Table):
    """Their sum over a collection, which triggers keep."""

    __tablename__ = "team_totals"
    collection_id: Mapped[int] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    size: Mapped[int]


class Unjudged(Table):
    """A document whose outcomes and counts are out of date. Triggers give each change a new row."""

    __tablename__ = "unjudged"
    __table_args__ = {"sqlite_autoincrement": True}
    id: Mapped[int] = mapped_column(primary_key=True)
    document_id: Mapped[int] = mapped_column(unique=True)


class WikipediaTopic(Table):
    """A cache, so that no word is sent twice."""

    __tablename__ = "wikipedia_topics"
    term: Mapped[str] = mapped_column(primary_key=True)
    topic: Mapped[dict[str, Any] | None]  # None where there is no page.
