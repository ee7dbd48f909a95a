from hypothesis import given
from hypothesis import strategies as st

from annotator.tokens import find_phrases, token_at, tokens_in
from resolver.document import Span
from resolver.pronouns.anaphors import WORDS
from resolver.syntax.tokens import tokenize

PIECES = [
    *(
        "it",
        "Its",
        "THESE",
        "it's",
        "they're",
        "IT-1",
        "split",
        "this.",
        "i.v.",
        "et al.",
        "p<0.05",
    ),
    *("(", ")", ",", ".", "/", "-", " ", " ", " ", "\n", "\r\n", "\xa0", "\t"),
    *("β2", "e\u0301", "👩\u200d🔬", "𝛼"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@given(texts, st.data())
def test_a_stretch_has_the_tokens_of_the_whole_text(text, data):
    span = Span(*sorted(data.draw(st.integers(0, len(text))) for _ in range(2)))
    assert tokens_in(text, span) == [token for token in tokenize(text) if token.overlaps(span)]


@given(texts)
def test_only_the_start_of_a_token_names_it(text):
    named = [token_at(text, start) for start in range(-1, len(text) + 1)]
    assert list(filter(None, named)) == list(tokenize(text))


@given(texts)
def test_triggers_are_the_tokens_that_spell_them(text):
    assert find_phrases(text, WORDS) == [t for t in tokenize(text) if t.of(text).lower() in WORDS]


def test_the_longer_phrase_wins_across_any_space():
    text = "That\xa0of B, and that dose."
    found = find_phrases(text, ["that", "that of"])
    assert [span.of(text) for span in found] == ["That\xa0of", "that"]
