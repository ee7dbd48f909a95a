"""Collections and documents."""

from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType
from sqlalchemy import select

from annotator import collections, export_lines, importing, search
from annotator.search import LONGEST_QUERY, Search
from annotator.tables import ANAPHOR, NOUN, Analysis, Collection, Document, Item
from resolver.annotations import Kind
from resolver.document import fingerprint
from resolver.errors import InputError
from resolver.formats.annotated_json import Place, checked
from resolver.formats.records import Record
from resolver.limits import MAX_DOCUMENT_CHARACTERS, check_text
from webapp.access import load_document, viewer
from webapp.api.describing import Id, Paging, operation
from webapp.context import forget_reads, load, reading, workspace

MOST_DOCUMENTS = 1000
NO_ZERO = r"^[^\x00]*$"

Name = Annotated[str, Meta(min_length=1, max_length=200, pattern=NO_ZERO)]


class CollectionRow(Struct):
    id: int
    name: str
    is_blind: bool
    is_test: bool


class Collections(Struct):
    items: list[CollectionRow]


class DocumentQuery(Paging):
    collection: Id | UnsetType = UNSET
    q: Annotated[str, Meta(max_length=LONGEST_QUERY, description="As on the Search page.")] = ""


class DocumentRow(Struct):
    id: int
    name: str
    pmid: str | None
    doi: str | None
    title: str
    collection: int
    held_out: bool
    aside: bool
    analysed: bool


class Documents(Struct):
    items: list[DocumentRow]
    next: int | None


class ItemRow(Struct):
    """An anaphor or noun that annotators are asked about."""

    id: int
    kind: Literal["anaphor", "noun"]
    start: int
    end: int
    word: str


class GoldAnswer(Struct):
    anaphor: list[Place]
    kind: Kind
    status: str | None
    antecedents: list[list[Place]]
    basis: str
    blind: bool


class GoldSense(Place, kw_only=True):
    lemma: str
    keys: list[str]
    basis: str


class DocumentGold(Struct):
    gold: list[GoldAnswer]
    senses: list[GoldSense]
    links: list[dict[str, Any]]


class WholeDocument(DocumentRow):
    text: str
    items: list[ItemRow]
    annotations: Annotated[DocumentGold | None, Meta(description="For reviewers, unless blind.")]


class NewDocument(Struct, forbid_unknown_fields=True):
    text: Annotated[
        str,
        Meta(
            min_length=1,
            max_length=MAX_DOCUMENT_CHARACTERS,
            pattern=NO_ZERO,
            description="The title, a newline, then the abstract.",
        ),
    ]
    name: Name | None = None
    pmid: Annotated[str, Meta(pattern=r"^[1-9][0-9]{0,11}$")] | None = None
    doi: Annotated[str, Meta(max_length=200, pattern=r"^10\.[0-9.]+/[!-~]+$")] | None = None


class NewDocuments(Struct, forbid_unknown_fields=True):
    documents: Annotated[list[NewDocument], Meta(max_length=MOST_DOCUMENTS)]
    collection: Id | None = None


class Added(Struct):
    id: int | None
    outcome: Literal["added", "already there", "skipped"]
    reason: str | None = None


class AddedDocuments(Struct):
    items: Annotated[list[Added], Meta(description="One for each document, in order.")]


@operation("GET", "/collections", "annotator")
def list_collections() -> Collections:
    """The collections that you can see."""
    rows = collections.listed(reading(), viewer().sees)
    return Collections([CollectionRow(c.id, c.name, c.is_blind, c.is_test) for c in rows])


@operation("GET", "/documents", "annotator")
def list_documents(query: DocumentQuery) -> Documents:
    """A page of documents, oldest first."""
    try:
        ids = search.document_ids(viewer(), Search(q=query.q, collection=query.collection or None))
    except InputError:  # A query with no word finds nothing.
        return Documents([], None)
    found = reading().scalars(ids.where(Document.id > query.after).limit(query.limit + 1)).all()
    rows = [DocumentRow(**_row(load(Document, number))) for number in found[: query.limit]]
    return Documents(rows, rows[-1].id if len(found) > query.limit else None)


@operation("GET", "/documents/<int:document_id>", "annotator")
def get_document(document_id: Id) -> WholeDocument:
    """A document's text, items and gold."""
    document = load_document(document_id)
    asked = select(Item).where(Item.kind.in_([ANAPHOR, NOUN]), Item.is_asked)
    items = reading().scalars(asked.filter_by(document_id=document_id).order_by(Item.start))
    gold = None
    if viewer().is_reviewer and document.collection_id in viewer().sees_answers:
        gold = checked(export_lines.gold_json(reading(), document), DocumentGold)
    return WholeDocument(
        **_row(document),
        text=document.text,
        items=checked([vars(item) for item in items], list[ItemRow]),
        annotations=gold,
    )


@operation("POST", "/documents", "admin")
def add_documents(body: NewDocuments) -> AddedDocuments:
    """Stores documents, which are then analysed in the background."""
    collection = load(Collection, body.collection).id if body.collection else None
    forget_reads()
    reasons = [_why_unfit(new.text) for new in body.documents]
    fit = [_record(new) for new, reason in zip(body.documents, reasons, strict=True) if not reason]
    outcomes = iter(list(importing.store(workspace(), fit, collection)))
    return AddedDocuments(
        [Added(None, "skipped", why) if why else _added(next(outcomes)[1]) for why in reasons]
    )


def _row(document: Document) -> dict[str, Any]:
    analysed = select(Analysis.document_id).filter_by(document_id=document.id, error=None)
    return {name: getattr(document, name) for name in ("id", "name", "pmid", "doi", "title")} | {
        "collection": document.collection_id,
        "held_out": document.held_out,
        "aside": document.is_aside,
        "analysed": reading().scalar(analysed) is not None,
    }


def _why_unfit(text: str) -> str | None:
    try:
        check_text(text)
    except InputError as error:
        return str(error)
    return None if text.strip() else "no text"


def _record(new: NewDocument) -> Record:
    pmid, doi = new.pmid and new.pmid.strip(), new.doi and new.doi.strip().lower()
    return Record(
        new.name or pmid or doi or f"api-{fingerprint(new.text)[:6]}", new.text, pmid, doi
    )


def _added(outcome: importing.Outcome) -> Added:
    if outcome.why_skipped:
        return Added(outcome.document_id, "skipped", outcome.why_skipped)
    return Added(outcome.document_id, "added" if outcome.is_new else "already there")
