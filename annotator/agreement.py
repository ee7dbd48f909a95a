"""How far annotators agree: overall, in pairs, and by word."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, groupby

from scipy.cluster.hierarchy import DisjointSet
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from annotator import history
from annotator.coefficients import Agreement, cohen, krippendorff
from annotator.likeness import Heads, entities_by_person
from annotator.packing import unpack_content
from annotator.tables import NOUN, SENSE, Decision, Document, Item, Mention, Standing
from resolver.annotations import Kind
from resolver.lexicon.wordnet import load_wordnet

ANAPHOR_MEASURES = {
    "status": "Status",
    "exact": "Antecedent: exact",
    "head": "Antecedent: same head",
    "entity": "Antecedent: same entity",
}
SENSE_MEASURE = {"sense": "Sense"}

Figures = dict[str, Agreement]  # By measure.


@dataclass(frozen=True)
class Labelled:
    """One item under one measure."""

    measure: str
    word: str
    labels: dict[int, Hashable]  # By person.


@dataclass(frozen=True)
class Report:
    overall: Figures
    pairs: dict[tuple[int, int], Figures]
    words: dict[str, Figures]  # Commonest first.


@dataclass(frozen=True)
class Said:
    document_id: int
    item_id: int
    word: str
    user_id: int
    kind: str
    content: str
    anaphor: str | None


def measure(session: Session, kind: str, document_ids: Select) -> Report:
    """Bulk answers, skips, "unsure" and documents put aside do not count."""
    labelled: list[Labelled] = []
    for document_id, said in groupby(_said(session, kind, document_ids), lambda s: s.document_id):
        if kind == NOUN:
            labelled += map(_sense_labels, _shared_items(said))
        else:
            labelled += _anaphor_labels(session, document_id, list(said))
    by_pair, by_word = defaultdict(list), defaultdict(list)
    for item in labelled:
        by_word[item.word].append(item)
        for pair in combinations(sorted(item.labels), 2):
            by_pair[pair].append(item)
    measures = SENSE_MEASURE if kind == NOUN else ANAPHOR_MEASURES

    def alpha(items: list[Labelled]) -> Figures:
        return {
            name: krippendorff([[*i.labels.values()] for i in items if i.measure == name])
            for name in measures
        }

    def kappa(pair: tuple[int, int], items: list[Labelled]) -> Figures:
        return {
            name: cohen([[i.labels[who] for who in pair] for i in items if i.measure == name])
            for name in measures
        }

    return Report(
        alpha(labelled),
        {pair: kappa(pair, items) for pair, items in sorted(by_pair.items())},
        {w: alpha(by_word[w]) for w in sorted(by_word, key=lambda w: (-len(by_word[w]), w))},
    )


def _said(session: Session, kind: str, document_ids: Select) -> Iterator[Said]:
    """All answers in the documents where some item has two, since single ones make entities."""
    doubled = select(Standing.item_id).group_by(Standing.item_id).having(func.count() > 1)
    documents = select(Item.document_id).where(Item.id.in_(doubled))
    query = (
        select(Item.document_id, Item.id, Item.word, Standing.user_id)
        .add_columns(Decision.kind, Decision.content, Mention.spans)
        .select_from(Item)
        .join(Document)
        .join(Standing)
        .join(Decision, Decision.id == Standing.decision_id)
        .outerjoin(Mention, Mention.id == Decision.mention_id)
        .where(Item.kind == kind, Item.document_id.in_(documents), ~Document.is_aside)
        .where(Item.document_id.in_(document_ids.correlate(None)))
        .where(~Decision.is_bulk, Decision.kind.not_in(history.DOUBTFUL))
        .order_by(Item.document_id, Item.start, Standing.user_id)
    )
    return (Said(*row) for row in session.execute(query))


def _shared_items(said: Iterable[Said]) -> Iterator[list[Said]]:
    by_item = (list(answers) for _, answers in groupby(said, lambda s: s.item_id))
    return (answers for answers in by_item if len(answers) > 1)


def _sense_labels(answers: list[Said]) -> Labelled:
    """A sense counts as its number, so that chance reflects how common first senses are."""
    numbers = {sense.key: n for n, sense in enumerate(load_wordnet().senses(answers[0].word))}
    labels = {
        a.user_id: numbers.get(a.content, a.content) if a.kind == SENSE else a.kind for a in answers
    }
    return Labelled("sense", answers[0].word, dict(labels))


def _anaphor_labels(session: Session, document_id: int, said: list[Said]) -> Iterator[Labelled]:
    heads = Heads(session, document_id)
    links = [(s.user_id, s.anaphor or "", s.content) for s in said if s.kind == Kind.SAME]
    entity_of = entities_by_person(heads, links)
    for answers in _shared_items(said):
        word = answers[0].word
        yield Labelled("status", word, {a.user_id: Kind(a.kind).status for a in answers})
        linked = {a.user_id: unpack_content(a.content) for a in answers if a.kind == Kind.SAME}
        if len(linked) < 2:
            continue
        alike = DisjointSet(linked)
        for name in ("exact", "head", "entity"):  # Each joins all that the one before it did.
            for one, other in combinations(linked, 2):
                ours, theirs = linked[one], linked[other]
                if alike.connected(one, other):
                    continue
                if (
                    (name == "exact" and ours == theirs)
                    or (name == "head" and heads.of_all(ours) == heads.of_all(theirs))
                    or (
                        name == "entity"
                        and any(
                            entity_of(who, ours) == entity_of(who, theirs) for who in (one, other)
                        )
                    )
                ):
                    alike.merge(one, other)
            yield Labelled(name, word, {who: (answers[0].item_id, alike[who]) for who in linked})
