"""The database. Any change here needs a migration."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, ForeignKey, Index, MetaData, UniqueConstraint, text
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

ANAPHOR, NOUN = "anaphor", "noun"  # The kinds of item.
SENSE = "sense"  # The kind of a decision that gives a noun's sense.
RESOLVER, SENSES = "resolver", "senses"  # Kinds of version.
# A document's chains are one item, and each decision on it holds all of them. Also a kind of
# version, and the kind of such a decision once its author has called the chains complete.
CHAINS = "chains"
DRAFT = "draft"  # Its kind until then.
ITEM_KINDS = (ANAPHOR, NOUN, CHAINS)  # Naming them all lets a query use the index of items.
BIN = -1  # The collection of deleted documents, which no one sees.
MAIN_COLLECTION = 1  # Every workspace has it; documents go there unless another is named.


class Source(StrEnum):
    """What sort of act a decision is. The first three give answers."""

    ANNOTATOR = "annotator"
    RULING = "ruling"
    IMPORT = "import"
    FLAG = "flag"  # Of kind "flagged" or "cleared".
    ASIDE = "aside"  # "aside" or "restored": for the item's whole document.
    EDIT = "edit"  # "added" or, for a noun, "bounded".
    NOTE = "note"  # "noted": a reviewer's tag or comment.
    REOPEN = "reopen"  # "reopened": the answers before it no longer count.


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
    is_active: Mapped[bool] = mapped_column(default=True)
    sign_in_key: Mapped[str]  # A new one ends every sign-in.
    created_at: Mapped[datetime] = mapped_column(default=now)


class SignIn(Table):
    """One browser's. It ends when its row goes."""

    __tablename__ = "sign_ins"
    token_hash: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    created_at: Mapped[datetime] = mapped_column(default=now)


class Invitation(Table):
    """A link that works once: it creates a user or, if it names one, sets their password."""

    __tablename__ = "invitations"
    token_hash: Mapped[str] = mapped_column(primary_key=True)
    role: Mapped[str]
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    expires_at: Mapped[datetime | None]  # None for the link that a first start prints.
    user: Mapped[User | None] = relationship()


class ApiToken(Table):
    __tablename__ = "api_tokens"
    __table_args__ = {"sqlite_autoincrement": True}
    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    name: Mapped[str]
    token_hash: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[datetime] = mapped_column(default=now)
    user: Mapped[User] = relationship()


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


class Analysis(Table):
    """A cache, as are the next two tables."""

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


class Unjudged(Table):
    """A document whose outcomes are out of date. Each change gives it a new row, by triggers."""

    __tablename__ = "unjudged"
    __table_args__ = {"sqlite_autoincrement": True}
    id: Mapped[int] = mapped_column(primary_key=True)
    document_id: Mapped[int] = mapped_column(unique=True)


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
        return {RESOLVER: "v", SENSES: "s", CHAINS: "c"}[self.kind] + str(self.number)


class Release(Table):
    """A frozen zip in the workspace's `releases` folder."""

    __tablename__ = "releases"
    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    folded_name: Mapped[str] = mapped_column(unique=True)
    file: Mapped[str]
    sha256: Mapped[str]
    documents: Mapped[int]
    has_text: Mapped[bool]
    collection_ids: Mapped[list[Any]]
    created_at: Mapped[datetime] = mapped_column(default=now)


class Job(Table):
    __tablename__ = "jobs"
    __table_args__ = (Index(None, "kind", "state"), {"sqlite_autoincrement": True})
    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[str]  # See `Worker.step` and `clerk.WORK`.
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))  # If it is theirs alone.
    state: Mapped[str] = mapped_column(default="open")  # Then "done", "failed" or "cancelled".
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
