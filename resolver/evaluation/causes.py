"""Why an answer is wrong: the first stage of the pipeline at which the right one was lost."""

from bisect import bisect_right
from collections.abc import Sequence
from math import log

from resolver.annotations import Target
from resolver.document import Anaphor, Candidate, Document, Span, Status
from resolver.pronouns.anaphors import find_sites
from resolver.syntax.heads import noun_phrases

ANAPHOR_CAUSES = {
    "undetected": "Anaphor not detected",
    "window": "Antecedent outside the window",
    "parse": "No phrase in the parse matches",
    "search": "The Hobbs search did not offer it",
    "outranked": "Offered but outranked",
    "boundaries": "Right head, wrong boundaries",
    "status": "Wrong status",
}
SENSE_CAUSES = {
    "unproposed": "No method proposed it",
    "combiner": "The combiner chose the wrong method",
}
DISTANCES = {
    "0": "Same sentence",
    "1": "One back",
    "2": "Two back",
    "far": "Further back",
    "later": "After it",
    "none": "No antecedent",
}

_LEAST_CHANCE = 1e-5  # Stored probabilities are rounded to this.
_CHANCE_IF_UNOFFERED = 0.2  # The model never weighed it, which is little evidence against it.


class Diagnosis:
    """For one document."""

    def __init__(self, document: Document) -> None:
        self._sentences = document.sentences
        self._starts = [sentence.span.start for sentence in document.sentences]
        self._sites = {s.trigger.start: s for s in find_sites(document.text, document.sentences)}

    def cause(self, anaphor: Anaphor | None, target: Target) -> str:
        """One of ANAPHOR_CAUSES, or nothing for a right answer."""
        if anaphor is None:
            return "undetected"
        if target.is_met_by(anaphor):
            return ""
        if target.status is not Status.RESOLVED:
            return "status"
        matches = target.matches(anaphor.candidates)
        right = [c for c, is_right in zip(anaphor.candidates, matches, strict=True) if is_right]
        if anaphor.antecedent and _shares_head(anaphor.candidates[0], right, target.mentions):
            return "boundaries"
        if right:
            return "outranked" if anaphor.antecedent else "status"
        reached = {self._sentence_at(mention.start) for mention in target.mentions}
        if not (reached := reached & {*self._sites[anaphor.span.start].sentences}):
            return "window"
        phrases = [
            Candidate(phrase.span, phrase.widest.span, phrase.head.span, 0, "", True)
            for number in reached
            if (tree := self._sentences[number].tree)
            for phrase in noun_phrases(tree)
        ]
        return "search" if any(target.matches(phrases)) else "parse"

    def distance(self, start: int, target: Target) -> str:
        """One of DISTANCES: that of the nearest gold mention."""
        before = [mention.start for mention in target.mentions if mention.start < start]
        if not before:
            return "later" if target.mentions else "none"
        back = str(self._sentence_at(start) - self._sentence_at(max(before)))
        return back if back in DISTANCES else "far"

    def _sentence_at(self, offset: int) -> int:
        return max(bisect_right(self._starts, offset) - 1, 0)


def suspicion(anaphor: Anaphor, target: Target) -> float:
    """The log-odds of the model's answer against the gold one; zero where they are the same."""
    if target.is_met_by(anaphor):
        return 0.0
    if target.status is Status.RESOLVED:
        matches = zip(anaphor.candidates, target.matches(anaphor.candidates), strict=True)
        chances = [candidate.probability for candidate, is_right in matches if is_right]
        gold = sum(chances) if chances else _CHANCE_IF_UNOFFERED
    elif target.status is Status.NON_REFERENTIAL:
        gold = anaphor.non_referential
    else:
        gold = anaphor.no_antecedent
    return log_odds(anaphor.probability, gold)


def log_odds(chance: float, other: float) -> float:
    return log(max(chance, _LEAST_CHANCE) / max(other, _LEAST_CHANCE))


def _shares_head(chosen: Candidate, right: Sequence[Candidate], mentions: Sequence[Span]) -> bool:
    if right:
        return any(chosen.head == candidate.head for candidate in right)
    return any(chosen.head.end == mention.end for mention in mentions)
