"""WordNet 3.0's nouns, and enough of its verbs to cluster them. Safe to share between threads."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

import platformdirs
from filelock import FileLock

_TABLE = "wordnet-3.0-table-1.json"
_LEMMAS_REMEMBERED = 4_000
_SPELLINGS_REMEMBERED = 20_000
_ENDINGS = {
    "noun": [("s", ""), ("ses", "s"), ("xes", "x"), ("zes", "z"), ("ches", "ch"), ("shes", "sh"),
             ("men", "man"), ("ies", "y")],
    "verb": [("s", ""), ("ies", "y"), ("es", "e"), ("es", ""), ("ed", "e"), ("ed", ""),
             ("ing", "e"), ("ing", "")],
}  # fmt: skip


@dataclass(frozen=True)
class Synset:
    words: tuple[str, ...]
    gloss: str
    example: str
    category: str  # The lexicographer's file, such as "noun.person".
    parents: tuple[int, ...]


@dataclass(frozen=True)
class WordSense:
    key: str  # Unlike a synset's offset, the same in every copy of WordNet 3.0.
    count: int  # Of uses in the tagged texts.
    synset: Synset


class WordNet:
    """Rows stay packed as strings until they are asked for, which keeps it to about 50 MB."""

    def __init__(self, table: dict) -> None:
        self._synsets: list[str] = table["synsets"]
        self._lemmas: dict[str, dict[str, str]] = table["lemmas"]
        self._irregular: dict[str, dict[str, list[str]]] = table["irregular"]
        self._seldom_nouns = frozenset(table["seldom_nouns"])
        self._senses = lru_cache(_LEMMAS_REMEMBERED)(self._unpack_senses)
        self.noun_lemma = lru_cache(_SPELLINGS_REMEMBERED)(self._find_noun_lemma)

    def _find_noun_lemma(self, words: str) -> str | None:
        """Of "rates" and "rate", both in WordNet, the one that is used more."""
        forms = self._base_forms("_".join(words.lower().split()), "noun")
        return max(forms, key=lambda form: sum(s.count for s in self.senses(form)), default=None)

    def verb_lemma(self, word: str) -> str | None:
        return next(iter(self._base_forms(word.lower(), "verb")), None)

    def verb_prototype(self, lemma: str) -> str:
        """The first word of the verb's commonest sense."""
        return self._lemmas["verb"][lemma]

    def is_mostly_noun(self, lemma: str) -> bool:
        return lemma not in self._seldom_nouns

    def ambiguous_nouns(self) -> list[str]:
        return sorted(lemma for lemma, rows in self._lemmas["noun"].items() if rows.count("\n") > 1)

    def senses(self, lemma: str) -> list[WordSense]:
        """Commonest first."""
        return list(self._senses(lemma))

    def _unpack_senses(self, lemma: str) -> list[WordSense]:
        rows = (row.split() for row in self._lemmas["noun"].get(lemma, "").splitlines())
        return [
            WordSense(key, int(count), self._synset(int(number))) for key, count, number in rows
        ]

    def sense(self, key: str) -> WordSense | None:
        return next((s for s in self.senses(key.partition("%")[0]) if s.key == key), None)

    def hypernyms(self, synset: Synset, levels: int = 20) -> Iterator[Synset]:
        """Nearest first."""
        level = [synset]
        for _ in range(levels):
            level = [self._synset(number) for below in level for number in below.parents]
            yield from level

    def _synset(self, number: int) -> Synset:
        words, gloss, example, category, parents = self._synsets[number].split("\t")
        return Synset(
            tuple(words.split()), gloss, example, category, tuple(map(int, parents.split()))
        )

    def _base_forms(self, word: str, part: str) -> list[str]:
        regular = (
            word.removesuffix(old) + new for old, new in _ENDINGS[part] if word.endswith(old)
        )
        irregular = self._irregular[part].get(word, [])
        forms = [*irregular, word, *(() if word.endswith("ss") else regular)]
        return [form for form in forms if form in self._lemmas[part]]


@cache
def load_wordnet() -> WordNet:
    """The table is compiled on first use, into the user's cache directory."""
    path = (
        platformdirs.user_cache_path("anaphora-workbench", appauthor=False, ensure_exists=True)
        / _TABLE
    )
    if not path.exists():
        from resolver.lexicon.wordnet_table import compile_table

        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                partial = path.with_suffix(".partial")
                partial.write_text(json.dumps(compile_table()))
                partial.replace(path)
    return WordNet(json.loads(path.read_text()))
