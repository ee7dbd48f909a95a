import subprocess
import sys

import pytest

import resolver
from resolver.pronouns.anaphors import WORDS, find_sites, find_triggers, narrow
from resolver.pronouns.wording import wording
from resolver.syntax.heads import noun_phrases
from resolver.syntax.sentences import split_sentences
from resolver.syntax.tokens import tokenize
from tests.support import parsed


@pytest.mark.parametrize(
    ("brackets", "offered"),
    [
        ("(NP (NP (DT the) (NN factor)) (NP (NN NFAT1)))", "the factor NFAT1"),
        ("(NP (NP (DT a) (NN number)) (PP (IN of) (NP (NNS genes))))", "a number of genes"),
        ("(NP (NP (DT the) (NN risk)) (PP (IN of) (NP (NN relapse))))", "the risk"),
        ("(NP (NP (DT a) (NN drug)) (, ,) (NP (NN lithium)))", "a drug"),
        ("(S (NP (NN IkB)) (SYM alpha))", "IkB alpha"),
    ],
)
def test_a_candidate_runs_on_only_to_say_what_is_meant(brackets, offered):
    text, [sentence] = parsed(brackets)
    assert wording(noun_phrases(sentence.tree)[0], text).of(text) == offered


def test_triggers_are_whole_tokens():
    text = "It's (its) with-it; http://a.org/it item THEM\u00a0they-2 e.g.this these."
    tokens = [token for token in tokenize(text) if token.of(text).lower() in WORDS]
    assert find_triggers(text) == tokens and len(tokens) >= 4


def test_the_fast_model_reaches_back_only_where_that_pays():
    text = (
        "Ten patients came. Rain fell. Snow fell. Hail fell. These patients left. "
        "This study ended. "
        "For a year or two after the end, lithium kept its effect. It was cheap."
    )
    sentences = split_sentences(text)
    reached = [narrow(site, text, sentences).sentences for site in find_sites(text, sentences)]
    assert reached == [(4, 3, 0), (5,), (6,), (7, 6)]


def test_a_name_for_the_paper_is_linked_only_to_another():
    first, second = resolver.resolve_all(
        [
            "Long-term methylphenidate therapy in children.\nThis study examined growth.",
            "We ran a randomized trial of lithium. This trial lasted a year.",
        ]
    )
    assert first.anaphors[0].status == "no-antecedent" and first.anaphors[0].candidates
    assert second.anaphors[0].antecedent.of(second.text) == "a randomized trial"


def test_the_fast_model_resolves_without_pytorch():
    script = (
        "import resolver, sys; text = 'Lithium is cheap, but it is toxic.'; "
        "[anaphor] = resolver.resolve(text, model='fast').anaphors; "
        "print(anaphor.antecedent.of(text), 'torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "Lithium False\n"
