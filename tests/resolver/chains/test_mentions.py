import subprocess
import sys
from dataclasses import replace

import pytest

from resolver.annotations import Annotations, Link, chains_of
from resolver.chains.candidates import offers
from resolver.chains.figures import figure_labels
from resolver.chains.gold import Labelled
from resolver.chains.linking import join
from resolver.chains.mentions import find_markables
from resolver.chains.names import tag_name
from resolver.chains.sections import sections_at
from resolver.document import Anaphor, Candidate, Document, Sentence, Span, Status
from resolver.errors import InputError
from tests.resolver.chains.made_up import document_of
from tests.support import REPOSITORY, span_of

HERSELF = """(S (NP (NNP Mary) (NNP Jones)) (VP (VBD gave) (NP (PRP herself))
    (NP (NP (PRP$ his) (NN dose)) (PP (IN of) (NP (DT the) (NN lithium) (NN salt))))))"""


def by_words(document):
    return {m.span.of(document.text): m for m in find_markables(document)}


def test_names_phrases_and_every_pronoun_are_markables():
    found = by_words(document_of(HERSELF))
    assert {words: (m.form, m.role) for words, m in found.items() if words != "Mary"} == {
        "Mary Jones": ("bare", "subject"),
        "herself": ("pronoun", "object"),
        "his": ("pronoun", "modifier"),
        "his dose": ("possessed", "object"),
        "lithium": ("bare", "modifier"),
        "the lithium salt": ("definite", "oblique"),
    }
    genders = [found[words].gender for words in ("Mary Jones", "herself", "his", "his dose")]
    assert genders == ["female", "female", "male", "neuter"]
    assert found["Mary Jones"].is_name and not found["his dose"].is_name


def test_a_declared_acronym_has_the_key_of_its_long_form():
    found = by_words(
        document_of(
            """(S (NP (NP (DT The) (JJ prefrontal) (NN cortex))
                (PRN (-LRB- -LRB-) (NP (NN PFC)) (-RRB- -RRB-))) (VP (VBD shrank)))"""
        )
    )
    assert found["PFC"].key == found["The prefrontal cortex"].key


def test_a_sentence_without_a_tree_is_refused():
    with pytest.raises(InputError, match="tree for every sentence"):
        find_markables(Document("Rats", (Sentence((Span(0, 4),)),)))


@pytest.mark.parametrize(
    ("name", "tags"),
    [
        ("Dr. Anna M. van Dijk Jr.", "ROLE FORENAME MIDDLE LINK SURNAME SUFFIX"),
        ("BJ Habibie", "FORENAME SURNAME"),
        ("Mr. Habibie", "ROLE SURNAME"),
        ("Microsoft Inc.", "WORD SUFFIX"),
        ("IL-2", "ACRONYM NUMBER"),
        ("interleukin II", "WORD NUMBER"),
        ("TNFα−/−", "ACRONYM GREEK ALLELE"),
        ("", ""),
    ],
)
def test_the_parts_of_a_name(name, tags):
    assert [part.tag for part in tag_name(name)] == tags.split()


def test_a_figure_has_one_label_however_it_is_cited():
    text = "See Fig. 4B and Figures 4A and 5.\nFigure 4\nDoses.\n(B) High doses."
    assert sorted(figure_labels(text).values()) == ["fig4", "fig4a", "fig4b", "fig4b", "fig5"]


def test_a_section_opens_at_a_heading_on_a_line_of_its_own():
    text = "Rats\nMETHODS: We fed them.\nMaterials and Methods\nOats.\nFigure 2\nPens."
    offsets = map(text.index, ("We", "Oats", "Pens"))
    assert sections_at(offsets, text) == [None, "methods", "captions"]


def test_offers_are_bounded_yet_reach_a_name_far_back():
    filler = (f"(S (NP (JJ w{n}) (NNS mice)) (VP (VBD bit) (NP (PRP them))))" for n in range(150))
    first, last = (f"(S (NP {name}) (VP (VBD rose)))" for name in ("(NN IL-2)", "(NN IL2)"))
    offered = list(offers(find_markables(document_of(first, *filler, last))))
    assert max(map(len, offered)) <= 40 and 0 in offered[-1]
    assert all(k < n for n, earlier in enumerate(offered) for k in earlier)


def test_gold_mentions_meet_markables_by_their_heads():
    document = document_of(HERSELF)
    name, wide, verb = (
        (span_of(document.text, words),)
        for words in ("Mary Jones", "his dose of the lithium salt", "gave")
    )
    annotations = Annotations(
        links=(Link(wide, name), Link(verb, wide), Link(((Span(0, 4)),), name, "apposition"))
    )
    assert chains_of(annotations) == [(name, verb, wide)]
    spans = Labelled(document, annotations, True).gold_spans
    assert spans == [[name[0], verb, span_of(document.text, "his dose")]]


def test_what_the_web_process_draws_loads_no_learning_library():
    modules = ", ".join(
        f"resolver.chains.{name}" for name in ("mentions", "versley.binding", "versley.expletives")
    )
    code = f"import sys, {modules}; print({{'torch', 'numba', 'sklearn'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=REPOSITORY).strip() == b"set()"


def test_a_candidate_that_runs_past_its_head_is_one_mention_in_its_chain():
    document = document_of(
        "(S (NP (NP (DT The) (NN factor)) (NP (NN NFAT1))) (VP (VBD rose)))",
        "(S (NP (PRP It)) (VP (VBD fell)))",
    )
    long, short, head, it = (
        span_of(document.text, words)
        for words in ("The factor NFAT1", "The factor", "factor", "It")
    )
    anaphor = Anaphor(it, Status.RESOLVED, (Candidate(long, long, head, 1, "hobbs", True),))
    linked = replace(document, anaphors=(anaphor,))
    assert join(linked, find_markables(linked), ()) == ((short, it),)
