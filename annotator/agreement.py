"""How far annotators agree: overall, in pairs, and by word."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, groupby
from typing import Any, NamedTuple

from scipy.cluster.hierarchy import DisjointSet
from sqlalchemy import Select, select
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

WORDS = 30  # The commonest, that a report has.

_LIKENESSES = ("exact", "head", "entity")

Figures = dict[str, Agreement]  # By measure.


class Labelled(NamedTuple):
    """What an item got under one measure. Many items get the same."""

    measure: str
    word: str
    labels: tuple[tuple[int, Hashable], ...]  # Each person, in order, with their label.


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
    return report(kind, Counter(labels_in(session, kind, document_ids)))


def labels_in(session: Session, kind: str, document_ids: Select) -> Iterator[Labelled]:
    """Bulk answers, skips, "unsure" and documents put aside do not count."""
    for document_id, said in groupby(_said(session, kind, document_ids), lambda s: s.document_id):
        if kind == NOUN:
            yield from map(_sense_labels, _shared_items(said))
        else:
            yield from _anaphor_labels(session, document_id, list(said))


def report(kind: str, labelled: Mapping[Labelled, int]) -> Report:
    """From how many items got each."""
    measures = SENSE_MEASURE if kind == NOUN else ANAPHOR_MEASURES
    groups: dict[Any, dict[str, Counter]] = defaultdict(lambda: defaultdict(Counter))
    sizes: Counter[str] = Counter()
    pairs = set()
    for (name, word, labels), size in labelled.items():
        if name in measures:
            sizes[word] += size
            for group in (None, word):
                groups[group][name][tuple(label for _, label in labels)] += size
            for (one, ours), (other, theirs) in combinations(labels, 2):
                pairs.add((one, other))
                groups[one, other][name][ours, theirs] += size

    def figures(group: Hashable, coefficient: Callable[..., Agreement]) -> Figures:
        return {n: coefficient(groups[group][n], own_labels=n in _LIKENESSES) for n in measures}

    return Report(
        figures(None, krippendorff),
        {pair: figures(pair, cohen) for pair in sorted(pairs)},
        {w: figures(w, krippendorff) for w in sorted(sizes, key=lambda w: (-sizes[w], w))[:WORDS]},
    )


def _said(session: Session, kind: str, document_ids: Select) -> Iterator[Said]:
    """Single answers too, since they make entities."""
    query = (
        select(Item.document_id, Item.id, Item.word, Standing.user_id)
        .add_columns(Decision.kind, Decision.content, Mention.spans)
        .select_from(Item)
        .join(Document)
        .join(Standing)
        .join(Decision, Decision.id == Standing.decision_id)
        .outerjoin(Mention, Mention.id == Decision.mention_id)
        .where(Item.kind == kind, ~Document.is_aside)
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
    return Labelled("sense", answers[0].word, tuple(labels.items()))


def _anaphor_labels(session: Session, document_id: int, said: list[Said]) -> Iterator[Labelled]:
    heads = Heads(session, document_id)
    links = [(s.user_id, s.anaphor or "", s.content) for s in said if s.kind == Kind.SAME]
    entity_of = entities_by_person(heads, links)
    for answers in _shared_items(said):
        word = answers[0].word
        yield Labelled("status", word, tuple((a.user_id, Kind(a.kind).status) for a in answers))
        linked = {a.user_id: unpack_content(a.content) for a in answers if a.kind == Kind.SAME}
        if len(linked) < 2:
            continue
        alike = DisjointSet(linked)
        for name in _LIKENESSES:  # Each joins all that the one before it did.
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
            yield Labelled(name, word, tuple((who, min(alike.subset(who))) for who in linked))
