import json

import pytest
from click.testing import CliRunner

from resolver.chains.models import load_chain_model
from resolver.formats.brat import write_brat
from tests.resolver.chains.made_up import gold_document, gold_documents, words_of
from webapp.commands import main


@pytest.fixture
def gold(tmp_path):
    (folder := tmp_path / "gold").mkdir()
    for n, (document, annotations, _) in enumerate(gold_documents(8)):
        (folder / f"{n}.txt").write_text(document.text)
        (folder / f"{n}.ann").write_text(write_brat(annotations, document.text))
    return folder


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def test_a_versley_model_is_trained_evaluated_and_run(gold, tmp_path):
    model = tmp_path / "model"
    run("train-chains", gold, "--family=versley", "--kernel=pk+stk", "--output", model)
    assert load_chain_model(model).kernel == "PK+STK"
    lines = run("evaluate", gold, "--model", model).splitlines()
    assert "24 gold links" in lines[-6]
    assert [line.split()[0] for line in lines[-5:]] == "MUC B-cubed CEAF-e LEA CoNLL".split()
    assert float(lines[-1].split()[-1]) > 90
    row = run("resolve", gold / "0.txt", "--model", model, "--layers=chains", "--format=jsonl")
    assert [len(chain) for chain in json.loads(row)["chains"]] == [3, 2]


def test_a_default_chain_model_is_trained(gold, tmp_path):
    run("train-chains", gold, "--output", tmp_path / "model")
    document = gold_document(100).document
    chains = words_of(document, load_chain_model(tmp_path / "model").chains(document))
    assert [len({words.lower() for words in chain}) for chain in chains] == [1, 1]


def test_the_papers_tables_are_printed(gold):
    printed = run("tables", gold, "--paper=versley")
    assert all(f"### Table {number}: " in printed for number in range(2, 9))
