"""A resolved document as JSON or as lines to read."""

from collections.abc import Collection
from typing import Any

from resolver.document import Anaphor, Document, Span
from resolver.syntax.treebank import write_tree


def to_json(name: str, document: Document, layers: Collection[str]) -> dict[str, Any]:
    text = document.text
    row: dict[str, Any] = {
        "id": name,
        "text": text,
        "anaphors": [_anaphor(a, text) for a in document.anaphors],
    }
    if "trees" in layers:
        row["sentences"] = [
            {
                "start": sentence.span.start,
                "end": sentence.span.end,
                "tokens": [[token.start, token.end] for token in sentence.tokens],
                "tree": write_tree(sentence.tree, text),
            }
            for sentence in document.sentences
            if sentence.tree
        ]
    if "acronyms" in layers:
        row["acronyms"] = [
            {"short": a.short.of(text), "long": a.long.of(text)} for a in document.acronyms
        ]
    if "senses" in layers:
        row["senses"] = [
            span_json(s.span, text) | {"key": s.key, "probability": round(s.probability, 4)}
            for s in document.senses
        ]
    if "chains" in layers:
        row["chains"] = [[{"start": m.start, "end": m.end} for m in c] for c in document.chains]
    return row


def to_text(name: str, document: Document, layers: Collection[str]) -> str:
    def words(span: Span) -> str:
        return " ".join(span.of(document.text).split())

    lines = [f"# {name}"]
    for anaphor in document.anaphors:
        answer = words(anaphor.antecedent) if anaphor.antecedent else f"({anaphor.status})"
        entity = f" = {words(anaphor.entity)}" if anaphor.entity else ""
        asked = f"{anaphor.span.start:>6}  {words(anaphor.span)}"
        lines.append(f"{asked} -> {answer}{entity}  {anaphor.probability:.2f}")
    if "trees" in layers:
        lines += [write_tree(s.tree, document.text) for s in document.sentences if s.tree]
    if "acronyms" in layers:
        lines += [
            f"{a.short.start:>6}  {words(a.short)} = {words(a.long)}" for a in document.acronyms
        ]
    if "senses" in layers:
        lines += [
            f"{s.span.start:>6}  {words(s.span)}: {s.key}  {s.probability:.2f}"
            for s in document.senses
        ]
    if "chains" in layers:
        lines += [f"{c[0].start:>6}  {' = '.join(map(words, c))}" for c in document.chains]
    return "\n".join(lines)


def span_json(span: Span, text: str) -> dict[str, Any]:
    return {"start": span.start, "end": span.end, "text": span.of(text)}


def _anaphor(anaphor: Anaphor, text: str) -> dict[str, Any]:
    row = span_json(anaphor.span, text) | {
        "status": anaphor.status.value,
        "antecedent": span_json(anaphor.antecedent, text) if anaphor.antecedent else None,
        "probability": round(anaphor.probability, 4),
        "candidates": [
            span_json(c.span, text)
            | {"hobbs_rank": c.hobbs_rank, "probability": round(c.probability, 4)}
            for c in anaphor.candidates
        ],
    }
    return row | {"entity": span_json(anaphor.entity, text)} if anaphor.entity else row
