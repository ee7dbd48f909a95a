import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from resolver.syntax.sentences import MAX_SENTENCE_TOKENS, is_section_label, split_sentences
from resolver.syntax.tokens import tokenize

TEXTS = st.lists(
    st.sampled_from(
        [*"aB5 .-'’,()<+/\n\r\u00a0\u200b\u0301😀β", "n't", "et al.", "METHODS:", "ase"]
    )
    | st.characters(),
    max_size=40,
).map("".join)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("given i.v. or b.i.d.", "given i.v. or b.i.d."),
        ("(Lee et al., 2001)", "( Lee et al. , 2001 )"),
        ("the 5-HT2A receptor.", "the 5-HT2A receptor ."),
        ("p<0.05, P=.01", "p < 0.05 , P = .01"),
        ("METHODS: 1,200 mg/kg", "METHODS : 1,200 mg / kg"),
        ("IL-2-induced and dose-dependent", "IL-2 - induced and dose - dependent"),
        ("c-fos, NF-kappa B, anti-rabbit", "c-fos , NF-kappa B , anti-rabbit"),
        ("CD4+ and Pax6+/- cells", "CD4+ and Pax6 +/- cells"),
        ("it's the patients' choice; don't", "it 's the patients ' choice ; do n't"),
        ("E. coli at 37°C", "E. coli at 37 °C"),
        ("cafe\u0301\u00a0👩‍🔬β-blocker", "cafe\u0301 👩‍🔬 β-blocker"),
    ],
)
def test_tokens(text, expected):
    assert [token.of(text) for token in tokenize(text)] == expected.split()


@pytest.mark.parametrize(
    "expected",
    [
        ["It was given i.v. twice daily.", " The dose was 2.5 mg."],
        ["It was given i.v.", " The dose was low."],
        ["Lee et al. (2001) agree (p<0.05).", " p53 rose."],
        [
            "A title without a stop",
            "\nMETHODS:",
            " We used 5-HT2A agonists.",
            "\r\nRESULTS:",
            " None.",
        ],
        ["Haloperidol v. olanzapine was tested.", " See Fig. 2 for it."],
        ['He said "stop."', " They stopped."],
        ["Rats lacked vitamin D.", " Growth slowed."],
        ["Thanks to J. R. Doe for it."],
        ["All were treated.", "The dose was low."],
        ["A line that breaks in the\nmiddle is one sentence."],
        [
            "A title",
            "\nPatients who had been treated for more than a year were examined using\n"
            "MRI and then followed for a decade.",
        ],
    ],
)
def test_sentences(expected):
    text = "".join(expected)
    assert [s.span.of(text) for s in split_sentences(text)] == [s.strip() for s in expected]


def test_section_labels_are_told_from_prose():
    text = "MATERIALS AND METHODS: We did it. ADHD is common."
    assert [is_section_label(s, text) for s in split_sentences(text)] == [True, False, False]


def test_an_acronym_before_a_colon_is_no_label():
    text = "ADHD: a review of it."
    assert len(split_sentences(text)) == 1


def test_a_sentence_without_end_is_cut():
    lengths = [len(sentence.tokens) for sentence in split_sentences("word " * 450)]
    assert lengths == [MAX_SENTENCE_TOKENS, MAX_SENTENCE_TOKENS, 50]


@given(TEXTS)
def test_tokens_are_ordered_and_hold_every_visible_character(text):
    tokens = tokenize(text)
    assert all(token.start < token.end for token in tokens)
    assert all(a.end <= b.start for a, b in zip(tokens, tokens[1:], strict=False))
    covered = {offset for token in tokens for offset in range(token.start, token.end)}
    for offset, character in enumerate(text):
        is_visible = not character.isspace() and unicodedata.category(character)[0] != "C"
        assert offset in covered or not is_visible


@given(TEXTS)
def test_sentences_partition_the_tokens(text):
    assert [token for s in split_sentences(text) for token in s.tokens] == tokenize(text)
