"""Every feature of the paper, by name and in readable values, for each candidate."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable

from resolver.document import Document, Node
from resolver.lexicon.acronyms import uses_of
from resolver.lexicon.wikipedia import Alignment
from resolver.lexicon.wordnet import load_wordnet
from resolver.pronouns.anaphors import POSSESSIVES, singular
from resolver.pronouns.candidates import Offer, Search
from resolver.pronouns.cases import PaperValues
from resolver.pronouns.ozyurt.frames import frame_of, tree_path
from resolver.pronouns.ozyurt.semantics import Meaning, animacy_of, number_of, similarity
from resolver.syntax.heads import CLAUSES, NOMINALS, NOUN_TAGS, head_word, word_number

Encyclopedia = Callable[[str], Alignment | None]


class PaperFeatures:
    """For one document, whose senses and acronyms have been found."""

    def __init__(self, document: Document, encyclopedia: Encyclopedia | None = None) -> None:
        self.text = text = document.text
        self.wordnet, self.encyclopedia = load_wordnet(), encyclopedia
        self.keys = {sense.span.end: sense.key for sense in document.senses}
        # A short form is a mention of its long form, whose head is its last word.
        self.long_heads = {
            span.end: acronym.long.of(text).split()[-1]
            for span, acronym in uses_of(document.acronyms, text)
        }
        leaves = [leaf for s in document.sentences if s.tree for leaf in s.tree.leaves()]
        self.starts = [leaf.span.start for leaf in leaves]
        declarations = {acronym.short.end for acronym in document.acronyms}
        nouns = (n for n in leaves if n.label in NOUN_TAGS and n.span.end not in declarations)
        self.mentions = Counter(map(self._lemma, nouns))
        self._described: dict[int, tuple[PaperValues, Meaning | None]] = {}

    def of_candidates(self, search: Search) -> tuple[PaperValues, ...]:
        """The paper looks no further than two sentences back; nor do these rows."""
        offers = [offer for offer in search.offers if offer.candidate.source != "earlier"]
        trigger, path = search.site.trigger, search.occurrence.path
        above = search.occurrence.noun or _head_above(path, search.site.word in POSSESSIVES)
        described, meaning = self._describe(above)
        own: PaperValues = {
            "pronoun": search.site.word,
            **{f"anaphor {name}": value for name, value in described.items()},
            "anaphor number": word_number(search.site.word).value,
            "anaphor frame": frame_of(path),
        }
        here = bisect_left(self.starts, trigger.start)
        nearest = sorted(
            offers, key=lambda o: abs(here - bisect_left(self.starts, o.candidate.head.start))
        )
        ranks = {id(offer): rank for rank, offer in enumerate(nearest, start=1)}
        return tuple(
            own | self._pair(search, o, meaning) | {"surface distance": ranks[id(o)]}
            for o in offers
        )

    def _pair(self, search: Search, offer: Offer, anaphor_meaning: Meaning | None) -> PaperValues:
        phrase = offer.phrase
        described, meaning = self._describe(phrase.head)
        path = (*phrase.ancestors, phrase.widest)
        return {
            "before": offer.candidate.span.start < search.site.trigger.start,
            "same sentence": offer.sentences_back == 0,
            "Hobbs distance": offer.candidate.hobbs_rank,
            **described,
            "number": number_of(phrase, self.text, self.wordnet),
            "mention count": max(self.mentions[self._lemma(phrase.head)], 1),
            "similarity": similarity(anaphor_meaning, meaning, self.wordnet),
            "frame": frame_of(path),
            "path": tree_path(search.occurrence.path, path),
        }

    def _describe(self, word: Node) -> tuple[PaperValues, Meaning | None]:
        if word.span.start not in self._described:
            lemma, meaning = self._lemma(word), self._meaning(word)
            cluster = lemma
            if meaning:
                cluster = meaning.sense.synset.words[0].lower()
            elif word.label.startswith("VB") and self.wordnet.verb_lemma(lemma):
                cluster = self.wordnet.verb_prototype(self.wordnet.verb_lemma(lemma) or lemma)
            senses = self.wordnet.senses(lemma) if word.label in NOUN_TAGS else []
            values: PaperValues = {
                "head": lemma,
                "head cluster": cluster,
                "head POS": word.label,
                "animacy": animacy_of(senses or ([meaning.sense] if meaning else []), self.wordnet),
            }
            self._described[word.span.start] = values, meaning
        return self._described[word.span.start]

    def _meaning(self, word: Node) -> Meaning | None:
        if sense := self.wordnet.sense(self.keys.get(word.span.end, "")):
            return Meaning(sense)
        spelling = word.span.of(self.text)
        if self.encyclopedia and word.label in NOUN_TAGS and len(spelling) > 2:
            found = self.encyclopedia(spelling if not spelling.istitle() else spelling.lower())
            if found and (sense := self.wordnet.sense(found.key)):
                return Meaning(sense, found.gloss)
        return None

    def _lemma(self, word: Node) -> str:
        spelling = self.long_heads.get(word.span.end) or word.span.of(self.text)
        if word.label.startswith("VB"):
            return self.wordnet.verb_lemma(spelling) or spelling.lower()
        if word.label in NOUN_TAGS:
            return self.wordnet.noun_lemma(spelling) or singular(spelling)
        return spelling.lower()


def _head_above(path: tuple[Node, ...], is_possessive: bool) -> Node:
    """The noun that "its" owns; for a pronoun that is a whole phrase, its verb or preposition."""
    node = path[-2]
    if is_possessive and node.label in NOMINALS:
        return head_word(node)
    while node.children:
        labels = [child.label for child in node.children]
        if "VP" in labels and (node.label in CLAUSES or node.label == "VP"):
            node = node.children[labels.index("VP")]
        else:
            return next((c for c in node.children if not c.children), node.leaves()[0])
    return node
