import pytest

import resolver
from resolver import Status
from resolver.arrays import STARTERS
from resolver.encoders import encoder_folder
from resolver.errors import InputError, ModelError
from resolver.pronouns.cases import ENCODER


def answers(text, **options):
    return [
        (a.span.of(text), a.antecedent.of(text) if a.antecedent else a.status)
        for a in resolver.resolve(text, **options).anaphors
    ]


def test_the_default_model_gives_all_three_statuses():
    text = (
        "This study examined a new drug. It is likely that the drug is safe, but its effects vary. "
        "We enrolled forty elderly patients. These patients improved."
    )
    assert answers(text) == [
        ("This study", Status.NO_ANTECEDENT),
        ("It", Status.NON_REFERENTIAL),
        ("its", "the drug"),
        ("These patients", "forty elderly patients"),
    ]


def test_probabilities_sum_to_one_and_come_best_first():
    text = "It helps. Lithium reduces the risk of relapse in adults, but it harms their kidneys."
    for anaphor in resolver.resolve(text).anaphors:
        shares = [candidate.probability for candidate in anaphor.candidates]
        assert shares == sorted(shares, reverse=True)
        assert sum(shares) + anaphor.non_referential + anaphor.no_antecedent == pytest.approx(1)


def test_the_baselines():
    text = "The drug reduced symptoms in children. They slept."
    assert answers(text, model="last-np") == [("They", "children")]
    assert answers(text, model="hobbs") == [("They", "symptoms")]


def test_a_chain_of_pronouns_leads_back_to_a_phrase():
    text = "Lithium is useful. It is cheap. It is old. It is safe."
    last = resolver.resolve(text, model="hobbs").anaphors[-1]
    assert (last.antecedent.of(text), last.entity.of(text)) == ("It", "Lithium")


def test_only_the_sentences_in_reach_are_parsed_unless_all_are_asked_for():
    text = "One ran. Two ran. Three ran. Four ran. It fell. Six ran."
    lazy, full = (
        resolver.resolve(text, model="hobbs", layers=layers) for layers in ([], ["trees"])
    )
    assert [s.tree is not None for s in lazy.sentences] == [False, False, True, True, True, False]
    assert all(sentence.tree for sentence in full.sentences)


@pytest.mark.parametrize("text", ["", " \n", "It", "this", "😀 its", "(((it)))", "METHODS: These"])
def test_odd_texts(text):
    assert len(resolver.resolve(text).anaphors) == any(character.isalpha() for character in text)


def test_a_sentence_too_long_for_the_encoders_costs_the_document_nothing():
    junk = "Qxzjvkwqp9zx " * 95
    text = f"{junk}and it {junk}. {'ACGT' * 2000} ends. Lithium is cheap, but it is toxic."
    assert answers(text)[-1] == ("it", "Lithium")


def test_an_answer_does_not_depend_on_its_batch():
    text = "Lithium reduces the risk of relapse, but it harms the kidneys."
    longer = (
        "Rats and mice were kept in cages for a year, and they were weighed daily by their keepers."
    )
    alone, (_, together) = resolver.resolve(text), resolver.resolve_all([longer, text])
    assert together.anaphors[0].probability == pytest.approx(
        alone.anaphors[0].probability, abs=0.005
    )


def test_mistakes_are_explained(tmp_path):
    with pytest.raises(InputError, match="past the limit"):
        resolver.resolve("x" * 500_001)
    with pytest.raises(ModelError, match="not a resolver file"):
        resolver.resolve("It", model=str(STARTERS / "parser.safetensors"))
    (tmp_path / "model").write_text("nonsense")
    with pytest.raises(ModelError, match="cannot be read"):
        resolver.resolve("It", model=str(tmp_path / "model"))


def test_encoders_load_from_the_users_folder(tmp_path, monkeypatch):
    (tmp_path / "roberta-base").symlink_to(encoder_folder(ENCODER))
    monkeypatch.setenv("ANAPHORA_ENCODERS", str(tmp_path))
    assert encoder_folder(ENCODER) == tmp_path / "roberta-base"


def test_the_shipped_weights_stay_small():
    assert 0 < sum(path.stat().st_size for path in STARTERS.iterdir()) < 60_000_000
