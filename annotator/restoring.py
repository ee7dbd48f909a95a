"""Reading a document's decisions from an export, and storing them as they were."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from sqlalchemy import select
from sqlalchemy.orm import Session

from annotator import accounts, arranging, collections, history
from annotator.collections import Rules
from annotator.imported_gold import add_trees
from annotator.mentions import MentionRows, content_of, sense_decision
from annotator.packing import pack_chains, unpack_tree
from annotator.tables import (
    ANAPHOR,
    CHAINS,
    DRAFT,
    ITEM_KINDS,
    NOUN,
    SENSE,
    Decision,
    Document,
    Item,
    Source,
)
from resolver.annotations import Answer, Kind, Link
from resolver.document import Node, Span
from resolver.errors import InputError
from resolver.formats import annotated_json
from resolver.formats.annotated_json import Place, Places, checked, read_answer, read_mention
from resolver.formats.records import Record
from resolver.limits import MAX_TREE_DEPTH

# Of a decision; they go out and come in unchanged.
PLAIN_FIELDS = (
    *("comment", "details", "batch", "is_bulk", "suggestion", "suggested_by"),
    *("suggestion_visible", "is_accepted", "guide_version", "milliseconds"),
)

_Text = Annotated[str, Meta(max_length=2000, pattern="^[^\0]*$")]
_Name = Annotated[str, Meta(max_length=accounts.LONGEST_NAME, pattern=r"\S")]
_Count = Annotated[int, Meta(ge=0, le=2**53)]
_ANSWERS = {
    ANAPHOR: {*Kind},
    NOUN: {SENSE, Kind.UNSURE, Kind.SKIPPED, Kind.NOT_ANAPHOR},
    CHAINS: {CHAINS, DRAFT},
}
_ACTS = {
    Source.FLAG: {"flagged", "cleared"},
    Source.ASIDE: {"aside", "restored"},
    Source.EDIT: {"added", "bounded"},
    Source.NOTE: {"noted"},
    Source.REOPEN: {"reopened"},
}


class Subject(Struct, frozen=True):
    kind: Literal["anaphor", "noun", "chains"]
    start: _Count
    end: _Count
    word: _Text


class _Bounds(Struct):
    before: tuple[_Count, _Text]
    after: tuple[_Count, _Text]


class Act(Struct):
    number: int
    item: Subject
    source: Source
    kind: str | None
    at: datetime
    by: _Name | None = None
    anaphor: Places | None = None
    antecedents: list[Places] = []
    keys: list[Annotated[str, Meta(pattern=r"^\S+$")]] = []
    chains: list[list[Places]] = []
    retracts: int | None = None
    repeats: int | None = None
    comment: _Text | None = None
    details: dict[str, Any] | None = None
    batch: _Text | None = None
    is_bulk: bool = False
    suggestion: dict[str, Any] | None = None
    suggested_by: _Text | None = None
    suggestion_visible: bool = False
    is_accepted: bool = False
    guide_version: _Count | None = None
    milliseconds: _Count | None = None


class Home(Struct):
    """A collection."""

    name: _Name
    rules: Rules
    members: list[_Name] = []


class _Line(Struct):
    decisions: list[Act]
    held_out: bool
    has_all_links: bool = False
    collection: Home | None = None
    imported_links: list[Any] = []
    trees: list[Any] = []


@dataclass(frozen=True)
class History:
    acts: Sequence[Act]
    answers: dict[int, Answer]  # By the number of an act.
    contents: dict[int, str]
    links: Sequence[Link]
    trees: Sequence[Node]
    held_out: bool
    has_all_links: bool
    collection: Home | None


def read_history(record: Record) -> History | None:
    """None unless the record is a line of an export with its decisions."""
    if "decisions" not in record.extra or not annotated_json.is_ours(record.extra):
        return None
    line, text = checked(record.extra, _Line), record.text
    _check_order(line.decisions)
    answers, contents = {}, {}
    for act in line.decisions:
        _check_act(act, text)
        if act.kind not in _ANSWERS[act.item.kind]:
            continue
        if act.item.kind == ANAPHOR:
            answer = read_answer(act.anaphor or [], Kind(str(act.kind)), act.antecedents, text)
            answers[act.number], contents[act.number] = answer, content_of(answer)
        elif act.item.kind == CHAINS:
            chains = ([read_mention(places, text) for places in chain] for chain in act.chains)
            contents[act.number] = pack_chains(filter(None, chains))
        else:
            contents[act.number] = " ".join(act.keys) if act.kind == SENSE else str(act.kind)
    if home := line.collection:
        collections.check(home.rules, home.members)
    names = [*(act.by for act in line.decisions), *([home.name, *home.members] if home else [])]
    if not all(name.isprintable() for name in names if name):
        raise InputError("a name holds a character that cannot be printed")
    links = annotated_json.read_links(line.imported_links, text)
    trees = _read_trees(line.trees, text)
    return History(
        line.decisions, answers, contents, links, trees, line.held_out, line.has_all_links, home
    )


def collection_for(session: Session, home: Home) -> int:
    """One of that name keeps its own rules, unless it has no documents yet."""
    found = collections.find(session, home.name)
    if found and session.scalar(select(Document.id).filter_by(collection_id=found.id).limit(1)):
        return found.id
    members = [accounts.stand_in(session, name).id for name in home.members]
    return collections.save(session, found.id if found else None, home.name, home.rules, members).id


def has_other_history(session: Session, document: Document, given: History) -> bool:
    """Unless one of the two histories only continues the other."""
    stored = history.of_document(session, document.id)
    return any(
        (d.item.kind, d.item.start, d.kind, d.content, d.created_at)
        != (act.item.kind, act.item.start, act.kind, given.contents.get(act.number), _utc(act.at))
        for d, act in zip(stored, given.acts, strict=False)
    )


def restore(session: Session, document: Document, given: History) -> bool:
    """Adds what the document lacks, and says whether there was any."""
    stored = history.of_document(session, document.id)
    ids = {act.number: d.id for act, d in zip(given.acts, stored, strict=False)}
    acts = given.acts[len(stored) :]
    links = () if history.imported_links(session, document.id) else given.links
    adds_trees = add_trees(session, document, given.trees)
    if not acts and not links:
        return adds_trees
    document.has_all_links |= given.has_all_links
    mentions = [m for a in given.answers.values() for m in (a.anaphor, *a.antecedents)]
    mentions += [m for link in links for m in (link.later, link.earlier)]
    rows = MentionRows(session, document.id, mentions)
    session.add_all(map(rows.link, links))
    items = _items(session, document, acts)
    people = {name: accounts.stand_in(session, name).id for name in {a.by for a in acts} if name}
    for act in acts:
        item = items[act.item.kind, act.item.start]
        columns = {name: getattr(act, name) for name in PLAIN_FIELDS} | {
            "user_id": people.get(act.by or ""),
            "source": act.source,
            "created_at": _utc(act.at),
            "retracts_id": None if act.retracts is None else ids[act.retracts],
            "repeats_id": None if act.repeats is None else ids[act.repeats],
        }
        content = given.contents.get(act.number)
        if act.number in given.answers:
            decision = rows.decision(item, given.answers[act.number], **columns)
        elif item.kind == NOUN and content is not None:
            decision = sense_decision(item, content, **columns)
        else:
            decision = Decision(item_id=item.id, kind=act.kind, content=content, **columns)
        session.add(decision)
        session.flush()
        ids[act.number] = decision.id
    arranging.arrange(session, document)
    return True


def _items(
    session: Session, document: Document, acts: Iterable[Act]
) -> dict[tuple[str, int], Item]:
    here = select(Item).where(Item.kind.in_(ITEM_KINDS), Item.document_id == document.id)
    items = {(item.kind, item.start): item for item in session.scalars(here)}
    for subject in dict.fromkeys(act.item for act in acts):
        new = arranging.new_item(document, subject.kind, Span(subject.start, subject.end))
        item = items.setdefault((subject.kind, subject.start), new)
        item.end, item.word = subject.end, subject.word
        session.add(item)
    session.flush()
    return items


def _check_order(acts: Sequence[Act]) -> None:
    earlier: dict[int, Act] = {}
    used = set()
    for act in acts:
        for how, number in (("retracts", act.retracts), ("repeats", act.repeats)):
            other = earlier.get(number) if number is not None else act
            if other is None or other.item != act.item or (how, number) in used:
                raise InputError(f"decision {act.number} {how} none that came before it")
            used |= {(how, number)} if number is not None else set()
        if earlier.setdefault(act.number, act) is not act:
            raise InputError(f"two decisions have the number {act.number}")


def _check_act(act: Act, text: str) -> None:
    if act.item.kind != CHAINS:
        Place(act.item.start, act.item.end).span(text)
    if act.kind == "bounded":
        bounds = checked(act.details, _Bounds)
        for end, _ in (bounds.before, bounds.after):
            Place(act.item.start, end).span(text)
    is_answer = act.kind in _ANSWERS[act.item.kind]
    problems = {
        f"is of no known kind ({act.kind})": (
            act.kind not in _ACTS.get(act.source, _ANSWERS[act.item.kind]) | {None}
        ),
        "has no kind and retracts nothing": (act.kind is None) != (act.retracts is not None),
        "names no one who made it": act.by is None and act.source != Source.IMPORT,
        "does not start its anaphor at its item": (
            is_answer
            and act.item.kind == ANAPHOR
            and min((p.start for p in act.anaphor or ()), default=None) != act.item.start
        ),
    }
    if found := [problem for problem, holds in problems.items() if holds]:
        raise InputError(f"decision {act.number} {found[0]}")


def _read_trees(packed: list[Any], text: str) -> list[Node]:
    stack, done = [(tree, 1) for tree in reversed(packed)], 0
    while stack:
        match stack.pop():
            case [str(), [_, *_] as children], depth if depth <= MAX_TREE_DEPTH:
                stack += [(child, depth + 1) for child in reversed(children)]
            case [str(), int(start), int(end)], _ if done <= start < end <= len(text):
                done = end
            case _:
                raise InputError(f"a tree is malformed or too deep, after offset {done}")
    return list(map(unpack_tree, packed))


def _utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
