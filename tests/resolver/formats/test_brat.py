import pytest
from hypothesis import given
from hypothesis import strategies as st

from resolver.annotations import Annotations, Answer, Kind, Link
from resolver.errors import InputError
from resolver.formats.brat import read_brat, write_brat
from tests.support import span_of

TEXT = (
    "Lithium 😀 and valproate help.\r\nThey cost little, and it seems that this matters to lithium."
)
LITHIUM, VALPROATE, THEY, IT, THIS, AGAIN = (
    (span_of(TEXT, words),) for words in ("Lithium", "valproate", "They", "it", "this", "lithium")
)


def mention(name, spans, kind="Exp"):
    return f"{name}\t{kind} {spans[0].start} {spans[0].end}\t{spans[0].of(TEXT)}\n"


MENTIONS = mention("T1", LITHIUM) + mention("T2", VALPROATE) + mention("T3", THEY)


def test_links_expletives_and_chains():
    standoff = (
        "R1\tCoref Anaphora:T3 Antecedent:T1 Antecedent2:T2\t[T9]\n"
        + MENTIONS
        + mention("T4", IT, "NonReferential")
        + mention("T5", AGAIN)
        + "R2\tCoref Antecedent:T1 Anaphora:T5\n#1\tAnnotatorNotes T1\ta note\n"
    )
    expected = Annotations(
        (Answer(THEY, Kind.SAME, (LITHIUM, VALPROATE)), Answer(IT, Kind.NON_REFERENTIAL)),
        (Link(AGAIN, LITHIUM),),
    )
    assert read_brat(standoff, TEXT) == expected
    assert read_brat(standoff.replace("\n", "\r\n\r\n"), TEXT) == expected


@pytest.mark.parametrize("relation", ["R1\tcoreference Arg1:T1 Arg2:T3", "*\tCoreference T3 T1"])
def test_other_projects_ways_to_link(relation):
    assert read_brat(MENTIONS + relation, TEXT).answers == (Answer(THEY, Kind.SAME, (LITHIUM,)),)


def test_an_unlinked_demonstrative_is_unknown_unless_the_file_is_complete():
    assert read_brat(MENTIONS, TEXT).answers == ()
    assert read_brat(MENTIONS, TEXT, complete=True).answers == (Answer(THIS, Kind.NOTHING),)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("T4\tExp 0 900\tx", "line 4: the offsets 0 900 lie outside"),
        ("T4\tExp 1 8\tLithium", "line 4: the text at 1 8 is 'ithium '"),
        ("T4\tExp zero 7", "line 4: a mention needs"),
        ("R1\tCoref Anaphora:T3 Antecedent:T8", "line 4: it names T8"),
        ("R1\tCoref Anaphora:T3", "line 4: a relation needs"),
        ("N1\tReference T1 WordNet:lithium%1:99:00::", "line 4: lithium%1:99:00:: is not"),
        ("hello", "line 4: this is not a line of brat"),
    ],
)
def test_a_broken_line_is_named(line, cause):
    with pytest.raises(InputError, match=cause):
        read_brat(MENTIONS + line, TEXT)


@given(
    st.sampled_from([kind for kind in Kind if kind not in {Kind.UNSURE, Kind.SKIPPED}]),
    st.lists(
        st.sampled_from([LITHIUM, VALPROATE, AGAIN, LITHIUM + VALPROATE]), min_size=1, unique=True
    ),
)
def test_answers_survive_writing_and_reading(kind, antecedents):
    has_antecedents = kind in {Kind.SAME, Kind.CLAUSE, Kind.RELATED}
    annotations = Annotations((Answer(THEY, kind, tuple(antecedents) if has_antecedents else ()),))
    assert read_brat(write_brat(annotations, TEXT), TEXT) == annotations


def test_a_mention_over_a_line_break_stays_on_one_line():
    clause = (span_of(TEXT, "help.\r\nThey cost"),)
    written = write_brat(Annotations((Answer(THIS, Kind.CLAUSE, (clause,)),)), TEXT)
    assert written.splitlines()[0] == "T1\tExp 24 29;31 40\thelp. They cost"
