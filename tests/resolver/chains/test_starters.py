"""The shipped models, from raw text."""

import pytest

import resolver
from resolver import Status
from resolver.chains.models import VERSLEY_STARTER
from resolver.errors import ModelError
from tests.resolver.chains.made_up import words_of

MODELS = pytest.mark.parametrize("model", ["default", "versley"])


def chains(text, **options):
    document = resolver.resolve(text, layers=["chains"], **options)
    return words_of(document, document.chains)


@MODELS
def test_names_acronyms_and_pronouns_share_a_chain(model):
    text = (
        "Interleukin 2 (IL-2) is a cytokine. IL-2 binds its receptor. "
        "It is likely that IL-2 promotes growth."
    )
    [chain] = [chain for chain in chains(text, model=model) if "IL-2" in chain]
    assert chain.count("IL-2") >= 2 and "its" in chain and "It" not in chain


@MODELS
def test_he_she_and_reflexives_are_resolved(model):
    text = (
        "Mary Jones treated herself with lithium. She recovered. "
        "Peter Smith disagreed, and he wrote a letter."
    )
    assert chains(text, model=model) == [["Mary Jones", "herself", "She"], ["Peter Smith", "he"]]


@pytest.mark.parametrize("model", ["default", "hobbs", "last-np", "ozyurt", "versley"])
def test_chains_keep_the_models_own_links(model):
    text = "The drug reduced symptoms in children. They slept, and their parents liked the drug."
    document = resolver.resolve(text, model=model, layers=["chains"])
    links = [{a.span, a.antecedent} for a in document.anaphors if a.antecedent]
    assert links and all(any(link <= set(c) for c in document.chains) for link in links)
    mentions = [span for chain in document.chains for span in chain]
    assert len(mentions) == len(set(mentions))
    assert all(len(chain) > 1 and list(chain) == sorted(chain) for chain in document.chains)


@MODELS
@pytest.mark.parametrize("text", ["", "?", "It", "This. These. It it it", "IL-2 " * 60])
def test_odd_texts_give_well_formed_chains(model, text):
    assert all(len(chain) > 1 and all(chain) for chain in chains(text, model=model))


def test_versley_tells_an_expletive_and_gives_probabilities_that_sum_to_one():
    text = "It is likely that the drug is safe, but its effects vary."
    empty, its = resolver.resolve(text, model=str(VERSLEY_STARTER)).anaphors
    assert empty.status is Status.NON_REFERENTIAL and its.antecedent.of(text) == "the drug"
    for anaphor in (empty, its):
        shares = sum(candidate.probability for candidate in anaphor.candidates)
        assert shares + anaphor.non_referential + anaphor.no_antecedent == pytest.approx(1)


def test_a_broken_chain_model_is_named(tmp_path):
    (path := tmp_path / "broken").write_text("no arrays")
    with pytest.raises(ModelError, match="broken"):
        chains("Rats ran.", model="hobbs", chain_model=str(path))
