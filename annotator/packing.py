"""The library's values as they are kept in the database."""

import io
import json
from base64 import b64decode, b64encode
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from resolver.annotations import Mention
from resolver.document import Acronym, Anaphor, Candidate, Node, Sentence, Span, Status
from resolver.pronouns.cases import Case, Features
from resolver.senses.nouns import Noun


def pack_mention(mention: Mention) -> str:
    return ";".join(f"{span.start} {span.end}" for span in mention)


def unpack_mention(spans: str) -> Mention:
    return tuple(Span(*map(int, pair.split())) for pair in spans.split(";"))


def unpack_content(content: str) -> tuple[Mention, ...]:
    """The antecedents in a decision's `content`."""
    return tuple(map(unpack_mention, content.split("|")[1:]))


def pack_chains(chains: Iterable[Iterable[Mention]]) -> str:
    """Equal for the same chains in any order."""
    return "|".join(",".join(map(pack_mention, chain)) for chain in sorted(map(sorted, chains)))


def unpack_chains(packed: str) -> list[tuple[Mention, ...]]:
    return [tuple(map(unpack_mention, chain.split(","))) for chain in packed.split("|") if chain]


def pack_tree(node: Node) -> list[Any]:
    """A word is [tag, start, end] and a phrase is [label, [children]]."""
    if node.children:
        return [node.label, [pack_tree(child) for child in node.children]]
    return [node.label, node.span.start, node.span.end]


def unpack_tree(packed: list[Any]) -> Node:
    if len(packed) == 3:
        return Node(packed[0], Span(packed[1], packed[2]))
    return Node.over(packed[0], tuple(map(unpack_tree, packed[1])))


def pack_sentences(sentences: Sequence[Sentence]) -> list[Any]:
    return [
        {"tree": pack_tree(s.tree)} if s.tree else {"tokens": [pack_span(t) for t in s.tokens]}
        for s in sentences
    ]


def unpack_sentences(packed: list[Any]) -> tuple[Sentence, ...]:
    return tuple(
        Sentence.from_tree(unpack_tree(s["tree"]))
        if "tree" in s
        else Sentence(tuple(Span(*token) for token in s["tokens"]))
        for s in packed
    )


def pack_anaphor(anaphor: Anaphor) -> dict[str, Any]:
    return {
        "span": pack_span(anaphor.span),
        "status": anaphor.status.value,
        "candidates": [_pack_candidate(candidate) for candidate in anaphor.candidates],
        "non_referential": anaphor.non_referential,
        "no_antecedent": anaphor.no_antecedent,
    }


def unpack_anaphor(packed: dict[str, Any]) -> Anaphor:
    return Anaphor(
        Span(*packed["span"]),
        Status(packed["status"]),
        tuple(map(_unpack_candidate, packed["candidates"])),
        packed["non_referential"],
        packed["no_antecedent"],
    )


def pack_case(case: Case) -> bytes:
    assert case.features is not None
    header = [
        case.document,
        case.word,
        pack_span(case.span),
        list(map(_pack_candidate, case.candidates)),
        case.paper,
    ]
    content = io.BytesIO()
    np.savez_compressed(content, header=np.bytes_(json.dumps(header)), **vars(case.features))
    return content.getvalue()


def unpack_case(content: bytes) -> Case:
    arrays = dict(np.load(io.BytesIO(content)))
    document, word, span, candidates, paper = json.loads(arrays.pop("header").item())
    return Case(
        document,
        word,
        Span(*span),
        tuple(map(_unpack_candidate, candidates)),
        Features(**arrays),
        tuple(paper),
    )


def pack_acronyms(acronyms: Sequence[Acronym]) -> list[Any]:
    return [[pack_span(acronym.short), pack_span(acronym.long)] for acronym in acronyms]


def unpack_acronyms(packed: list[Any]) -> tuple[Acronym, ...]:
    return tuple(Acronym(Span(*short), Span(*long)) for short, long in packed)


def pack_nouns(nouns: Sequence[Noun]) -> list[Any]:
    return [[*pack_span(n.span), n.lemma, b64encode(n.vector).decode()] for n in nouns]


def unpack_nouns(packed: list[Any]) -> list[Noun]:
    return [Noun(Span(start, end), lemma, b64decode(v)) for start, end, lemma, v in packed]


def pack_span(span: Span) -> list[int]:
    return [span.start, span.end]


def _pack_candidate(c: Candidate) -> list[Any]:
    spans = map(pack_span, (c.span, c.phrase, c.head))
    return [*spans, c.hobbs_rank, c.source, c.agrees, round(c.probability, 5)]


def _unpack_candidate(packed: list[Any]) -> Candidate:
    span, phrase, head, *rest = packed
    return Candidate(Span(*span), Span(*phrase), Span(*head), *rest)
