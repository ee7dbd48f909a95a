"""An answer in a few words."""

from textwrap import shorten

from annotator.mentions import answer_of
from annotator.tables import SENSE, Decision
from resolver.annotations import Kind
from resolver.lexicon.wordnet import load_wordnet
from webapp.wording import CHOICES, words

_ACTS = {
    "flagged": "flagged",
    "cleared": "flag cleared",
    "aside": "document put aside",
    "restored": "document taken back",
    "added": "added",
    "bounded": "boundaries corrected",
    "reopened": "reopened",
}


def say(decision: Decision, width: int = 120) -> str:
    if decision.kind is None:
        return "undone"
    if decision.kind in _ACTS:
        return _ACTS[decision.kind]
    if decision.kind == SENSE:
        senses = filter(None, map(load_wordnet().sense, (decision.sense_keys or "").split()))
        return _short(" or ".join(sense.synset.gloss for sense in senses) or "none of these", width)
    if decision.mention is None:
        return "not a noun" if decision.kind == Kind.NOT_ANAPHOR else decision.kind
    answer, text = answer_of(decision), decision.item.document.text
    linked = " + ".join(_short(words(mention, text), width) for mention in answer.antecedents)
    if answer.kind is Kind.SAME:
        return linked
    name = "skipped" if answer.kind is Kind.SKIPPED else CHOICES[answer.kind].name.lower()
    return f"{name}: {linked}" if linked and width > 60 else name


def _short(words: str, width: int) -> str:
    shortened = shorten(words, width, placeholder="…")
    return shortened if len(shortened) > 1 or len(words) < 2 else words[:width] + "…"
