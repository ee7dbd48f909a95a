"""The chain measures against scorch, an independent scorer, and against their definitions."""

from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scorch import scores as scorch

from resolver.evaluation.coreference import ChainScores


def to_chains(entity_of):
    chains = [{m for m, e in entity_of.items() if e == entity} for entity in range(5)]
    return [chain for chain in chains if len(chain) > 1]


# Either side may have mentions that the other lacks.
chains = (
    st.dictionaries(st.integers(0, 15), st.integers(0, 4), min_size=6).map(to_chains).filter(bool)
)


def scored(*documents):
    scores = ChainScores()
    for gold, predicted in documents:
        scores.add(gold, predicted)
    return scores


def shares(score):
    return pytest.approx((score.recall / 100, score.precision / 100, score.f1 / 100))


@given(chains, chains)
def test_muc_b_cubed_ceaf_and_their_mean_equal_scorch(gold, predicted):
    scores = scored((gold, predicted))
    for name in ("muc", "b_cubed", "ceaf_e"):
        assert getattr(scorch, name)(gold, predicted) == shares(scores[name])
    assert scorch.conll2012(gold, predicted) == pytest.approx(scores.conll / 100)


@given(chains, chains)
def test_lea_equals_its_definition_over_links(gold, predicted):
    def links(chain):
        return set(combinations(sorted(chain), 2))

    def resolved(ones, others):
        found = set().union(*map(links, others))
        total = sum(len(c) * len(links(c) & found) / len(links(c)) for c in ones)
        return pytest.approx(100 * total / sum(map(len, ones)))

    lea = scored((gold, predicted))["lea"]
    assert (lea.recall, lea.precision) == (resolved(gold, predicted), resolved(predicted, gold))


@given(chains, chains, chains, chains)
def test_documents_add_up_as_if_they_were_one(gold, predicted, more_gold, more_predicted):
    def apart(side):
        return [{-1 - mention for mention in chain} for chain in side]

    each = scored((gold, predicted), (more_gold, more_predicted))
    joined = scored((gold + apart(more_gold), predicted + apart(more_predicted)))
    assert [s.f1 for s in each.values()] == pytest.approx([s.f1 for s in joined.values()])


def test_values_worked_by_hand():
    scores = scored((["abc", "defg"], ["ab", "cd", "fghi"]))
    figures = {name: (round(s.recall), round(s.precision)) for name, s in scores.items()}
    assert figures == {"muc": (40, 40), "b_cubed": (42, 50), "ceaf_e": (65, 43), "lea": (24, 33)}


def test_nothing_to_score_is_zero_and_a_chain_of_one_counts_for_nothing():
    assert scored(([], []), (["ab"], []), ([], ["ab"])).conll == 0
    assert scored((["ab", "c"], ["ab", "d"])).conll == 100
