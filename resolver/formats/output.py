"""A resolved document as JSON or as lines to read."""

from typing import Any

from resolver.document import Anaphor, Document, Span
from resolver.syntax.treebank import write_tree


def to_json(name: str, document: Document, *, trees: bool = False) -> dict[str, Any]:
    text = document.text
    row = {"id": name, "text": text, "anaphors": [_anaphor(a, text) for a in document.anaphors]}
    if trees:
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
    return row


def to_text(name: str, document: Document, *, trees: bool = False) -> str:
    def words(span: Span) -> str:
        return " ".join(span.of(document.text).split())

    lines = [f"# {name}"]
    for anaphor in document.anaphors:
        answer = words(anaphor.antecedent) if anaphor.antecedent else f"({anaphor.status})"
        entity = f" = {words(anaphor.entity)}" if anaphor.entity else ""
        asked = f"{anaphor.span.start:>6}  {words(anaphor.span)}"
        lines.append(f"{asked} -> {answer}{entity}  {anaphor.probability:.2f}")
    if trees:
        lines += [write_tree(s.tree, document.text) for s in document.sentences if s.tree]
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
