"""The database. Any change here needs a migration."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, Index, MetaData, UniqueConstraint, text
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

ANAPHOR, NOUN = "anaphor", "noun"  # The kinds of item.
SENSE = "sense"  # The kind of a decision that gives a noun's sense.
RESOLVER, SENSES = "resolver", "senses"  # The kinds of version.


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


class Table(DeclarativeBase):
    type_annotation_map = {
        dict[str, Any]: JSON(none_as_null=True),
        list[Any]: JSON(none_as_null=True),
    }
    # SQLite migrations can only alter constraints that have names.
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )


class User(Table):
    __tablename__ = "users"
    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    folded_name: Mapped[str] = mapped_column(unique=True)
    password_hash: Mapped[str]
    role: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)


class Invitation(Table):
    """A link that creates one user, once."""

    __tablename__ = "invitations"
    token_hash: Mapped[str] = mapped_column(primary_key=True)
    role: Mapped[str]


class Document(Table):
    __tablename__ = "documents"
    id: Mapped[int] = mapped_column(primary_key=True)
    identity: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    pmid: Mapped[str | None]
    doi: Mapped[str | None] = mapped_column(index=True)
    title: Mapped[str]
    fingerprint: Mapped[str] = mapped_column(index=True)
    held_out: Mapped[bool]
    added_at: Mapped[datetime] = mapped_column(default=now)
    text: Mapped[str] = mapped_column(deferred=True)
    imported_trees: Mapped[list[Any] | None] = mapped_column(deferred=True)


class Item(Table):
    """A thing to be answered: an anaphor, at its trigger word, or a noun."""

    __tablename__ = "items"
    __table_args__ = (
        UniqueConstraint("kind", "document_id", "start"),
        Index(None, "kind", "word"),
        {"sqlite_autoincrement": True},  # An open page's number never means another noun.
    )
    id: Mapped[int] = mapped_column(primary_key=True)
    document_id: Mapped[int] = mapped_column(ForeignKey("documents.id"))
    kind: Mapped[str] = mapped_column(default=ANAPHOR)
    start: Mapped[int]
    end: Mapped[int]
    word: Mapped[str]  # In lower case; for a noun, its lemma.
    is_head: Mapped[bool] = mapped_column(default=False)  # Of an anaphor or a candidate.
    document: Mapped[Document] = relationship()


class Mention(Table):
    __tablename__ = "mentions"
    __table_args__ = (UniqueConstraint("document_id", "spans"),)
    id: Mapped[int] = mapped_column(primary_key=True)
    document_id: Mapped[int] = mapped_column(ForeignKey("documents.id"))
    spans: Mapped[str]  # "103 129;136 150"


class Link(Table):
    """Part of a decision's answer or, with no decision, an imported link of a chain."""

    __tablename__ = "links"
    id: Mapped[int] = mapped_column(primary_key=True)
    document_id: Mapped[int] = mapped_column(ForeignKey("documents.id"), index=True)
    decision_id: Mapped[int | None] = mapped_column(ForeignKey("decisions.id"), index=True)
    anaphor_id: Mapped[int] = mapped_column(ForeignKey("mentions.id"))
    antecedent_id: Mapped[int] = mapped_column(ForeignKey("mentions.id"))
    relation: Mapped[str]
    anaphor: Mapped[Mention] = relationship(foreign_keys=anaphor_id, lazy="joined")
    antecedent: Mapped[Mention] = relationship(foreign_keys=antecedent_id, lazy="joined")


class Decision(Table):
    """One person's answer for one item, or the retraction of one. Never changed or deleted."""

    __tablename__ = "decisions"
    __table_args__ = (UniqueConstraint("user_id", "request_key"), Index(None, "item_id", "user_id"))
    id: Mapped[int] = mapped_column(primary_key=True)
    item_id: Mapped[int] = mapped_column(ForeignKey("items.id"))
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"), index=True)
    source: Mapped[str]  # "annotator", "ruling" or "import"
    kind: Mapped[str | None]  # None for a retraction.
    sense_keys: Mapped[str | None]  # With spaces between; empty for "none of these".
    batch: Mapped[str | None] = mapped_column(index=True)  # Shared by answers given with one key.
    is_bulk: Mapped[bool] = mapped_column(default=False)  # Not looked at one by one.
    mention_id: Mapped[int | None] = mapped_column(ForeignKey("mentions.id"))
    retracts_id: Mapped[int | None] = mapped_column(ForeignKey("decisions.id"), unique=True)
    suggestion: Mapped[dict[str, Any] | None]
    suggested_by: Mapped[str | None]
    suggestion_visible: Mapped[bool] = mapped_column(default=False)
    guide_version: Mapped[int | None]
    milliseconds: Mapped[int | None]
    request_key: Mapped[str | None]  # Makes a request that is sent twice count once.
    created_at: Mapped[datetime] = mapped_column(default=now)
    item: Mapped[Item] = relationship()
    mention: Mapped[Mention | None] = relationship(lazy="joined")
    links: Mapped[list[Link]] = relationship(lazy="selectin", order_by=Link.id)


class Gold(Table):
    """What `gold.derive` makes of an item's decisions, rewritten with each of them."""

    __tablename__ = "gold"
    item_id: Mapped[int] = mapped_column(ForeignKey("items.id"), primary_key=True)
    decision_id: Mapped[int] = mapped_column(ForeignKey("decisions.id"))
    basis: Mapped[str]  # "ruled", "agreed", "single" or "imported"
    blind: Mapped[bool]
    decision: Mapped[Decision] = relationship(lazy="joined")


class Analysis(Table):
    """A cache, as are the next two tables."""

    __tablename__ = "analyses"
    document_id: Mapped[int] = mapped_column(ForeignKey("documents.id"), primary_key=True)
    parser: Mapped[str]
    feature_set: Mapped[str]
    model: Mapped[str]  # That made the current predictions.
    error: Mapped[str | None]
    used_wikipedia: Mapped[bool] = mapped_column(default=False)
    is_outdated: Mapped[bool] = mapped_column(default=False)
    acronyms: Mapped[list[Any]] = mapped_column(default=list)
    nouns: Mapped[list[Any]] = mapped_column(default=list, deferred=True)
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


class Version(Table):
    """A retrained model. Only whether it is active ever changes."""

    __tablename__ = "versions"
    __table_args__ = (
        UniqueConstraint("kind", "number"),
        Index(None, "kind", unique=True, sqlite_where=text("is_active")),
    )
    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[str]
    number: Mapped[int]
    file: Mapped[str]
    is_active: Mapped[bool]
    report: Mapped[dict[str, Any]]
    created_at: Mapped[datetime] = mapped_column(default=now)

    @property
    def name(self) -> str:
        return f"{'v' if self.kind == RESOLVER else 's'}{self.number}"


class Job(Table):
    __tablename__ = "jobs"
    __table_args__ = (Index(None, "kind", "state"), {"sqlite_autoincrement": True})
    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[str]  # "inspect", "train", "tables" or "analyse"
    state: Mapped[str] = mapped_column(default="open")  # Then "done" or "failed".
    message: Mapped[str] = mapped_column(default="Waiting for the worker")
    done: Mapped[int] = mapped_column(default=0)
    total: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[datetime] = mapped_column(default=now)
    request: Mapped[dict[str, Any] | None]
    result: Mapped[dict[str, Any] | None]


class Setting(Table):
    __tablename__ = "settings"
    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[dict[str, Any]]


class WikipediaTopic(Table):
    """A cache, so that no word is sent twice."""

    __tablename__ = "wikipedia_topics"
    term: Mapped[str] = mapped_column(primary_key=True)
    topic: Mapped[dict[str, Any] | None]  # None where there is no page.
