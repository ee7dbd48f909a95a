import pytest
from hypothesis import given
from hypothesis import strategies as st

import resolver
from resolver.document import Node, Sentence
from resolver.lexicon.acronyms import find_acronyms, may_declare, uses_of
from resolver.syntax.sentences import split_sentences


def pairs(text):
    found = resolver.resolve(text, model="hobbs", layers=["acronyms"]).acronyms
    return [(acronym.short.of(text), acronym.long.of(text)) for acronym in found]


@pytest.mark.parametrize(
    ("text", "short", "long"),
    [
        ("We imaged the dorsal prefrontal cortex (PFC).", "PFC", "prefrontal cortex"),
        (
            "We used the Positive and Negative Syndrome Scale (PANSS).",
            "PANSS",
            "Positive and Negative Syndrome Scale",
        ),
        ("It binds gamma-aminobutyric acid (GABA) in rats.", "GABA", "gamma-aminobutyric acid"),
        ("They had extrapyramidal symptoms (EPS; n = 4).", "EPS", "extrapyramidal symptoms"),
        (
            "We gave selective serotonin reuptake inhibitors (SSRIs).",
            "SSRIs",
            "selective serotonin reuptake inhibitors",
        ),
        ("We made three-dimensional (3D) maps.", "3D", "three-dimensional"),
        ("The risk rose (odds ratio [OR] 2.1).", "OR", "odds ratio"),
        ("We measured BMI (body mass index) twice.", "BMI", "body mass index"),
        ("It was high (body mass index, BMI).", "BMI", "body mass index"),
    ],
)
def test_declarations(text, short, long):
    assert pairs(text) == [(short, long)]


@pytest.mark.parametrize(
    "text",
    [
        "Rats improved (p<0.05) on haloperidol (n = 12).",
        "We gave a drug (placebo) daily (Fig. 2).",
        "Patients who relapse smoke (PS).",
        "(ABC) opens the sentence.",
    ],
)
def test_brackets_that_declare_nothing(text):
    assert pairs(text) == []


def test_every_use_leads_to_the_first_declaration():
    text = "Event-related potentials (ERPs) fell. One ERP rose, but SUPERP did not."
    found = resolver.resolve(text, model="hobbs", layers=["acronyms"]).acronyms
    assert [span.of(text) for span, _ in uses_of(found, text)] == ["ERPs", "ERP"]


@given(
    st.lists(
        st.sampled_from(["body", "mass", "BM", "(", ")", "[", "]", " ", " ", ",", "; ", "-", "😀"]),
        max_size=25,
    ).map("".join)
)
def test_any_text_gives_spans_inside_sentences_that_asked_for_a_tree(text):
    for sentence in split_sentences(text):
        tree = Node.over("ROOT", tuple(Node("NN", token) for token in sentence.tokens))
        for acronym in find_acronyms(text, [Sentence.from_tree(tree)]):
            assert may_declare(sentence, text)
            assert tree.span.contains(acronym.short) and tree.span.contains(acronym.long)
            assert not acronym.short.overlaps(acronym.long)
