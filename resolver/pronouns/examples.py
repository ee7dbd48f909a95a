"""Examples to train on or to score, from gold files."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence

from resolver.annotations import Kind, Target, extent, targets
from resolver.document import Span, Status, fingerprint
from resolver.formats.records import Record
from resolver.pipeline import Analysis, Pipeline, batch_by_size
from resolver.pronouns.anaphors import DEMONSTRATIVES, PAPER_NOUNS, singular
from resolver.pronouns.training import Example
from resolver.senses.training import SenseExample, sense_examples
from resolver.syntax.heads import CLAUSES


def gold_examples(
    records: Sequence[Record],
    pipeline: Pipeline,
    *,
    gold_trees: bool,
    targets_of: Callable[[Record], Mapping[int, Target]] = lambda r: targets(r.annotations),
) -> Iterator[tuple[list[Example], list[SenseExample]]]:
    """For each record."""
    for record, analysis in analyse_records(records, pipeline, gold_trees=gold_trees):
        yield examples_of(record, analysis, targets_of(record))


def analyse_records(
    records: Sequence[Record], pipeline: Pipeline, *, gold_trees: bool
) -> Iterator[tuple[Record, Analysis]]:
    """Without `gold_trees`, the text is parsed as a user's would be."""
    for batch in batch_by_size(records, lambda record: len(record.text)):
        trees = [record.trees if gold_trees else () for record in batch]
        yield from zip(batch, pipeline.analyse([r.text for r in batch], trees), strict=True)


def examples_of(
    record: Record, analysis: Analysis, wanted: Mapping[int, Target]
) -> tuple[list[Example], list[SenseExample]]:
    cases = (case for case in analysis.cases if case.span.start in wanted)
    return (
        [Example(case, wanted[case.span.start]) for case in cases],
        sense_examples(fingerprint(record.text), record.annotations.senses, analysis.nouns),
    )


def starter_targets(record: Record) -> dict[int, Target]:
    """CRAFT and GUM link "this" to a clause just as they link it to a noun phrase.

    Such a link teaches the ranker the clause's subject. A bare "this", or one that names the
    findings, still teaches that there is no antecedent.
    """
    found = targets(record.annotations)
    for answer in record.annotations.answers:
        anaphor = extent(answer.anaphor)
        words = anaphor.of(record.text).lower().split()
        if answer.kind is not Kind.SAME or words[0] not in DEMONSTRATIVES:
            continue
        if subject := _subject_of_clause(answer.antecedents[0][0], record):
            names_nothing = len(words) == 1 or singular(words[-1]) in PAPER_NOUNS
            status = Status.NO_ANTECEDENT if names_nothing else Status.RESOLVED
            found[anaphor.start] = Target(
                status,
                (subject, *(m for m in found[anaphor.start].mentions if m.start > subject.end)),
            )
    return found


def _subject_of_clause(mention: Span, record: Record) -> Span | None:
    """None unless the gold trees show the mention to be a clause."""
    number = bisect_right(record.trees, mention.start, key=lambda tree: tree.span.start) - 1
    path = record.trees[number].path_to(mention.start) if number >= 0 else []
    inside = Span(mention.start, min(mention.end, path[0].span.end)) if path else mention
    holders = [node for node in path if node.span.contains(inside)]
    if not holders or holders[-1].label not in {*CLAUSES, "ROOT", "SBAR"}:
        return None
    clauses = (node for node in holders[-1].walk() if node.label in CLAUSES)
    phrases = (child.span for clause in clauses for child in clause.children if child.label == "NP")
    return next((span for span in phrases if span.overlaps(mention)), None)
