"""Examples from gold files, and a starter model fitted on them."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

from resolver.annotations import Annotations, Answer, Kind, targets
from resolver.formats.records import Record
from resolver.pipeline import Pipeline, batch_by_size
from resolver.pronouns.anaphors import DEMONSTRATIVES
from resolver.pronouns.training import Example
from resolver.syntax.heads import CLAUSES


def gold_examples(
    records: Sequence[Record], pipeline: Pipeline, *, gold_trees: bool
) -> Iterator[list[Example]]:
    """A list for each record. Without `gold_trees`, the text is parsed as a user's would be."""
    for batch in batch_by_size(records, lambda record: len(record.text)):
        trees = [record.trees if gold_trees else () for record in batch]
        analyses = pipeline.analyse([record.text for record in batch], trees)
        for record, analysis in zip(batch, analyses, strict=True):
            wanted = targets(record.annotations)
            yield [
                Example(c, wanted[c.span.start]) for c in analysis.cases if c.span.start in wanted
            ]


def with_clauses_marked(record: Record) -> Record:
    """Corpora link "this" to a clause as they link it to a noun phrase; gold trees tell which."""
    starts = [tree.span.start for tree in record.trees]

    def points_at_clause(answer: Answer) -> bool:
        if answer.kind is not Kind.SAME or not starts:
            return False
        if not answer.anaphor[0].of(record.text).lower().startswith(DEMONSTRATIVES):
            return False
        span = answer.antecedents[0][0]
        path = record.trees[max(bisect_right(starts, span.start) - 1, 0)].path_to(span.start)
        holders = [node.label for node in path if node.span.contains(span)] or ["ROOT"]
        return holders[-1] in {*CLAUSES, "ROOT", "VP", "SBAR"} or holders[-1].startswith("VB")

    answers = tuple(
        replace(answer, kind=Kind.CLAUSE) if points_at_clause(answer) else answer
        for answer in record.annotations.answers
    )
    return replace(record, annotations=Annotations(answers, record.annotations.links))
