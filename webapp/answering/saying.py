"""An answer in a few words."""

from collections.abc import Iterable
from textwrap import shorten

from annotator.mentions import answer_of
from annotator.packing import unpack_chains, unpack_content
from annotator.tables import CHAINS, DRAFT, SENSE, Decision
from resolver.annotations import Kind, Mention
from resolver.lexicon.wordnet import load_wordnet
from webapp.wording import CHOICES, counted, words

_ACTS = {
    "flagged": "flagged",
    "cleared": "flag cleared",
    "aside": "document put aside",
    "restored": "document taken back",
    "added": "added",
    "bounded": "boundaries corrected",
    "reopened": "reopened",
    "noted": "note",
}


def say(decision: Decision, width: int = 120) -> str:
    if decision.kind is None:
        return "undone"
    if decision.kind == "noted" and (tag := (decision.details or {}).get("tag")):
        return f"tagged {tag}"
    if decision.kind in _ACTS:
        return _ACTS[decision.kind]
    if decision.kind in {CHAINS, DRAFT}:
        size = counted(len(unpack_chains(decision.content or "")), "chain")
        return f"{size}, {'complete' if decision.kind == CHAINS else 'in draft'}"
    if decision.kind == SENSE:
        senses = filter(None, map(load_wordnet().sense, (decision.sense_keys or "").split()))
        return _short(" or ".join(sense.synset.gloss for sense in senses) or "none of these", width)
    if decision.mention_id is None:
        return "not a noun" if decision.kind == Kind.NOT_ANAPHOR else decision.kind
    if decision.kind == Kind.SAME:
        return _listed(unpack_content(decision.content or ""), decision, width)
    name = "skipped" if decision.kind == Kind.SKIPPED else CHOICES[Kind(decision.kind)].name.lower()
    linked = _listed(answer_of(decision).antecedents, decision, width) if width > 60 else ""
    return f"{name}: {linked}" if linked else name


def _listed(mentions: Iterable[Mention], decision: Decision, width: int) -> str:
    return " + ".join(_short(words(m, decision.item.document.text), width) for m in mentions)


def _short(words: str, width: int) -> str:
    shortened = shorten(words, width, placeholder="…")
    return shortened if len(shortened) > 1 or len(words) < 2 else words[:width] + "…"
