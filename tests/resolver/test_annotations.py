from resolver.annotations import Annotations, Answer, Kind, Link, Target, targets
from resolver.document import Span, Status
from resolver.pronouns.anaphors import find_sites
from resolver.pronouns.candidates import CandidateFinder
from tests.support import parsed, span_of

A, B, C, IT = ((Span(n, n + 2),) for n in (0, 10, 20, 30))


def test_any_mention_of_the_entity_is_right():
    found = targets(Annotations((Answer(IT, Kind.SAME, (C,)),), (Link(C, A),)))
    assert found == {30: Target(Status.RESOLVED, (*A, *C))}


def test_several_antecedents_do_not_become_one_entity():
    later = (Span(40, 42),)
    found = targets(Annotations((Answer(IT, Kind.SAME, (A, B)), Answer(later, Kind.SAME, (A,)))))
    assert found[30].mentions == (*A, Span(0, 12), *B)
    assert found[40].mentions == A


def test_doubtful_answers_are_no_target():
    kinds = (Kind.UNSURE, Kind.SKIPPED, Kind.NOT_ANAPHOR, Kind.CLAUSE)
    found = targets(Annotations(tuple(map(Answer, (A, B, C, IT), kinds))))
    assert found == {30: Target(Status.NO_ANTECEDENT)}


def test_a_mention_matches_the_candidate_with_its_head_whatever_its_boundaries():
    text, sentences = parsed(
        "(S (NP (NP (DT The) (JJ high) (NN risk)) (PP (IN of) (NP (NN relapse)))) (VP (VBD fell)))",
        "(S (NP (PRP It)) (VP (VBD rose)))",
    )
    offers = CandidateFinder(text, sentences).search(find_sites(text, sentences)[0]).offers

    def matched(words):
        hits = Target(Status.RESOLVED, (span_of(text, words),)).matches(
            [o.candidate for o in offers]
        )
        return [o.candidate.span.of(text) for o, hit in zip(offers, hits, strict=True) if hit]

    assert matched("The high risk of relapse") == matched("risk") == ["The high risk"]
    assert matched("relapse") == ["relapse"]
    assert matched("fell") == []
