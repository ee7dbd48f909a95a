"""Documents, and all that people have said of them."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index, UniqueConstraint, text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from annotator.tables.base import ANAPHOR, Table, now
from annotator.tables.people import User


class Collection(Table):
    """Documents that are worked on in one way."""

    __tablename__ = "collections"
    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    folded_name: Mapped[str] = mapped_column(unique=True)
    kinds: Mapped[list[Any]]  # Of item.
    triggers: Mapped[list[Any]]
    is_for_everyone: Mapped[bool]
    overlap: Mapped[float]  # The share of its documents that are annotated twice.
    answers_for_gold: Mapped[int]
    is_blind: Mapped[bool]
    is_test: Mapped[bool]
    order: Mapped[str]


class Member(Table):
    __tablename__ = "members"
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    collection_id: Mapped[int] = mapped_column(ForeignKey("collections.id"), primary_key=True)


class Guide(Table):
    """One version of the annotation guide. Never changed."""

    __tablename__ = "guides"
    version: Mapped[int] = mapped_column(primary_key=True)
    note: Mapped[str]
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    created_at: Mapped[datetime] = mapped_column(default=now)
    text: Mapped[str] = mapped_column(deferred=True)
    user: Mapped[User | None] = relationship()


class Document(Table):
    """The migration also indexes its text for search, as `document_words`."""

    __tablename__ = "documents"
    __table_args__ = {"sqlite_autoincrement": True}  # An erased one's address never means another.
    id: Mapped[int] = mapped_column(primary_key=True)
    collection_id: Mapped[int] = mapped_column(ForeignKey("collections.id"), index=True)
    identity: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    pmid: Mapped[str | None] = mapped_column(index=True)
    doi: Mapped[str | None] = mapped_column(index=True)
    title: Mapped[str]
    fingerprint: Mapped[str] = mapped_column(index=True)
    likeness: Mapped[str] = mapped_column(index=True)  # See `formats.abstracts.likeness`.
    held_out: Mapped[bool]
    is_aside: Mapped[bool] = mapped_column(default=False)
    is_arranged: Mapped[bool] = mapped_column(default=True, index=True)  # See `arranging`.
    has_all_links: Mapped[bool] = mapped_column(default=False)  # By its imported annotations.
    deleted_from: Mapped[int | None]  # The collection that it goes back to, while in the bin.
    deleted_at: Mapped[datetime | None]
    added_at: Mapped[datetime] = mapped_column(default=now)
    text: Mapped[str] = mapped_column(deferred=True)
    imported_trees: Mapped[list[Any] | None] = mapped_column(deferred=True)
    collection: Mapped[Collection] = relationship()


class Item(Table):
    """A thing to be answered: an anaphor, at its trigger word, or a noun."""

    __tablename__ = "items"
    __table_args__ = (
        UniqueConstraint("kind", "document_id", "start"),
        Index(None, "kind", "word", "document_id", "start"),
        Index(
            "ix_items_queue",
            *("collection_id", "kind", "is_waiting", "priority", "document_id", "start"),
        ),
        Index("ix_items_to_rule", "document_id", "start", sqlite_where=text("needs_ruling = 1")),
        {"sqlite_autoincrement": True},  # An open page's number never means another noun.
    )
    id: Mapped[int] = mapped_column(primary_key=True)
    document_id: Mapped[int] = mapped_column(ForeignKey("documents.id"))
    kind: Mapped[str] = mapped_column(default=ANAPHOR)
    start: Mapped[int]
    end: Mapped[int]
    word: Mapped[str]  # In lower case; for a noun, its lemma.
    is_head: Mapped[bool] = mapped_column(default=False)  # Of an anaphor or a candidate.
    confidence: Mapped[float | None]  # Of the suggestion; None if the model never saw the item.
    # What `arranging` makes of the collection's settings.
    collection_id: Mapped[int] = mapped_column(ForeignKey("collections.id"))
    is_asked: Mapped[bool] = mapped_column(default=True)
    priority: Mapped[float | None]  # Lowest first. None until the document is analysed.
    # What `gold.refresh` makes of the decisions.
    missing: Mapped[int] = mapped_column(default=1)  # How many more people should answer.
    is_waiting: Mapped[bool] = mapped_column(default=False)
    is_flagged: Mapped[bool] = mapped_column(default=False)
    needs_ruling: Mapped[bool] = mapped_column(default=False)
    document: Mapped[Document] = relationship()


class Lease(Table):
    """Keeps an item, or with no item a document's, for one person for a while."""

    __tablename__ = "leases"
    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    document_id: Mapped[int] = mapped_column(ForeignKey("documents.id"), index=True)
    kind: Mapped[str]
    item_id: Mapped[int | None] = mapped_column(ForeignKey("items.id", ondelete="CASCADE"))
    expires_at: Mapped[datetime]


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
    # Without an index on each reference, erasing a row would read the whole table.
    anaphor_id: Mapped[int] = mapped_column(ForeignKey("mentions.id"), index=True)
    antecedent_id: Mapped[int] = mapped_column(ForeignKey("mentions.id"), index=True)
    relation: Mapped[str]
    anaphor: Mapped[Mention] = relationship(foreign_keys=anaphor_id, lazy="joined")
    antecedent: Mapped[Mention] = relationship(foreign_keys=antecedent_id, lazy="joined")


class Decision(Table):
    """One person's act on one item, or the retraction of one. Never changed or deleted."""

    __tablename__ = "decisions"
    __table_args__ = (
        UniqueConstraint("user_id", "request_key"),
        Index(None, "item_id", "user_id"),
        Index(None, "source", "kind"),
    )
    id: Mapped[int] = mapped_column(primary_key=True)
    item_id: Mapped[int] = mapped_column(ForeignKey("items.id"))
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"), index=True)
    source: Mapped[str]
    kind: Mapped[str | None]  # None for a retraction.
    content: Mapped[str | None]  # Equal for two answers that say the same.
    comment: Mapped[str | None]
    details: Mapped[dict[str, Any] | None]  # A noun's end and lemma before and after an edit.
    sense_keys: Mapped[str | None]  # With spaces between; empty for "none of these".
    batch: Mapped[str | None] = mapped_column(index=True)  # Shared by answers given with one key.
    is_bulk: Mapped[bool] = mapped_column(default=False)  # Not looked at one by one.
    mention_id: Mapped[int | None] = mapped_column(ForeignKey("mentions.id"), index=True)
    retracts_id: Mapped[int | None] = mapped_column(ForeignKey("decisions.id"), unique=True)
    repeats_id: Mapped[int | None] = mapped_column(ForeignKey("decisions.id"), unique=True)  # Redo.
    suggestion: Mapped[dict[str, Any] | None]
    suggested_by: Mapped[str | None]
    suggestion_visible: Mapped[bool] = mapped_column(default=False)
    is_accepted: Mapped[bool] = mapped_column(default=False)  # It is the suggestion shown.
    guide_version: Mapped[int | None]
    milliseconds: Mapped[int | None]
    request_key: Mapped[str | None]  # Makes a request that is sent twice count once.
    created_at: Mapped[datetime] = mapped_column(default=now)
    item: Mapped[Item] = relationship()
    user: Mapped[User | None] = relationship()
    mention: Mapped[Mention | None] = relationship(lazy="joined")
    links: Mapped[list[Link]] = relationship(lazy="selectin", order_by=Link.id)


class Standing(Table):
    """Each annotator's answer that counts, rewritten as gold is."""

    __tablename__ = "standings"
    __table_args__ = (Index(None, "user_id", "created_at", "kind"),)
    item_id: Mapped[int] = mapped_column(ForeignKey("items.id"), primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    decision_id: Mapped[int] = mapped_column(ForeignKey("decisions.id"), index=True)
    kind: Mapped[str]
    created_at: Mapped[datetime]
    is_upheld: Mapped[bool | None]  # By gold that is more than this answer; None without such.
    decision: Mapped[Decision] = relationship()


class Gold(Table):
    """What `gold.derive` makes of an item's decisions, rewritten with each of them."""

    __tablename__ = "gold"
    item_id: Mapped[int] = mapped_column(ForeignKey("items.id"), primary_key=True)
    decision_id: Mapped[int] = mapped_column(ForeignKey("decisions.id"), index=True)
    basis: Mapped[str]  # "ruled", "agreed", "single" or "imported"
    blind: Mapped[bool]
    also: Mapped[list[Any] | None]  # The ids of the other decisions, where several are right.
    decision: Mapped[Decision] = relationship(lazy="joined")
