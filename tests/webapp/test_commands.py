import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from nltk import Tree

from annotator import accounts, api_tokens
from annotator.importing import DEMO_ABSTRACTS
from tests.support import PASSWORD
from webapp.commands import main

TEXT = "Clozapine (a drug) is effective 😀,\r\nbut it lowers neutrophil counts."


def run(*arguments, status=0, stdin=None):
    result = CliRunner().invoke(
        main, list(map(str, arguments)), input=stdin, catch_exceptions=False
    )
    assert result.exit_code == status, result.output
    return result


def run_process(*arguments, **settings):
    command = [Path(sys.executable).with_name("anaphora"), *arguments]
    return subprocess.run(
        command, capture_output=True, text=True, env=os.environ | settings, check=False
    )


@pytest.fixture
def gold(tmp_path):
    folder = tmp_path / "gold"
    folder.mkdir()
    for drug in ("Clozapine", "Lithium", "Aspirin", "Morphine", "Codeine", "Insulin"):
        text = f"{drug} lowers counts in adults, but it is safe."
        at = text.index(" it ") + 1
        (folder / f"{drug}.txt").write_text(text)
        (folder / f"{drug}.ann").write_text(
            f"T1\tExp 0 {len(drug)}\t{drug}\nT2\tExp {at} {at + 2}\tit\n"
            "R1\tCoref Anaphora:T2 Antecedent:T1\n"
        )
    return folder


def test_resolve_writes_the_promised_json_and_needs_no_workspace(tmp_path):
    (tmp_path / "sample.txt").write_bytes(("\ufeff" + TEXT).encode())
    (tmp_path / "sample.tree").write_text("(broken")
    row = json.loads(
        run("resolve", tmp_path / "sample.txt", "--format=jsonl", "--layers", "trees").stdout
    )
    [anaphor], [sentence] = row["anaphors"], row["sentences"]
    assert (row["id"], row["text"], anaphor["status"]) == ("sample", TEXT, "resolved")
    assert TEXT[anaphor["start"] : anaphor["end"]] == anaphor["text"] == "it"
    assert anaphor["antecedent"] == {"start": 0, "end": 9, "text": "Clozapine"}
    assert anaphor["candidates"][0].keys() == {"start", "end", "text", "hobbs_rank", "probability"}
    words = [
        TEXT[start:end].replace("(", "-LRB-").replace(")", "-RRB-")
        for start, end in sentence["tokens"]
    ]
    assert Tree.fromstring(sentence["tree"]).leaves() == words
    assert not (tmp_path / "home").exists()


def test_resolve_reads_standard_input():
    assert "it -> Clozapine" in run("resolve", "-", "--model", "hobbs", stdin=TEXT).stdout


def test_workers_give_the_same_output():
    one, two = (
        run_process("resolve", DEMO_ABSTRACTS, "--model=hobbs", "--workers", n) for n in "12"
    )
    assert one.stdout == two.stdout and one.stdout.count("# demo-") == 12


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["resolve", "missing.txt"], "missing.txt: No such file"),
        (["resolve", DEMO_ABSTRACTS, "--model", "oracle"], "no model 'oracle'"),
        (["resolve", DEMO_ABSTRACTS, "--parser", "oracle"], "no parser 'oracle'"),
        (["resolve", DEMO_ABSTRACTS, "--layers", "moods"], "no layer 'moods'"),
        (["evaluate", DEMO_ABSTRACTS], "demo_abstracts.csv: no gold answers"),
        (["import", "missing.csv"], "missing.csv: No such file"),
        (["export", "--output", DEMO_ABSTRACTS / "out"], "demo_abstracts.csv"),
        (["train"], "no gold answers to train on"),
        (["train-parser", DEMO_ABSTRACTS, "--output", "parser"], "demo_abstracts.csv: line 1"),
    ],
)
def test_bad_input_gets_one_line(arguments, cause):
    [line] = run(*arguments, status=1).stderr.splitlines()
    assert cause in line


def test_without_network_or_folder_one_sentence_says_so(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{closed.getsockname()[1]}"
        settings = {"HF_ENDPOINT": hub, "HF_HUB_CACHE": str(tmp_path), "ANAPHORA_ENCODERS": ""}
        result = run_process("resolve", DEMO_ABSTRACTS, **settings)
    [line] = result.stderr.splitlines()
    assert result.returncode == 1 and "could not be downloaded" in line


def test_a_refused_file_stores_nothing_of_itself_and_the_others_go_in(gold, tmp_path):
    (tmp_path / "broken.csv").write_text('id,abstract\n1,Fine\n2,"Never closed\n')
    result = run("import", tmp_path / "broken.csv", gold, status=1)
    assert result.stdout.startswith("6 added") and "broken.csv: line 3" in result.stderr
    assert run("import", gold).stdout.startswith("0 added, 6 already there")


def test_an_empty_workspace_exports_an_empty_file(tmp_path):
    run(
        "--home",
        tmp_path / "other",
        "export",
        "--format",
        "jsonl",
        "--output",
        tmp_path / "out.jsonl",
    )
    assert (tmp_path / "out.jsonl").read_text() == ""


def test_import_train_and_evaluate(gold):
    run("import", gold)
    assert run("train").stdout.startswith("v1 went live")
    assert "(6 of 6;" in run("evaluate", gold, "--model", "v1").stdout.splitlines()[0]
    assert "(0 of 6;" in run("evaluate", gold, "--model", "last-np").stdout.splitlines()[0]
    assert "has no version v2" in run("resolve", gold, "--model", "v2", status=1).stderr


def test_a_starter_and_a_parser_can_be_trained_from_files(gold, tmp_path):
    run("train-starter", gold, "--output", tmp_path / "starter")
    unseen = "Heparin lowers counts in adults, but it is safe."
    resolved = run("resolve", "-", "--model", tmp_path / "starter", stdin=unseen)
    assert "it -> Heparin" in resolved.stdout
    (tmp_path / "bank.mrg").write_text("( (S (NP-SBJ (WORD It)) (VP (WORD works))) )")
    run("train-parser", tmp_path / "bank.mrg", "--output", tmp_path / "parser", "--epochs", 1)
    parsed = run(
        "resolve",
        "-",
        "--parser",
        tmp_path / "parser",
        "--model=hobbs",
        "--layers=trees",
        stdin="Go",
    )
    assert "(WORD Go)" in parsed.stdout


def test_user_add():
    arguments = ("user", "add", "Reader", "--role", "reviewer")
    assert "Added Reader as reviewer" in run(*arguments, stdin=f"{PASSWORD}\n{PASSWORD}\n").stdout
    assert "already a user" in run(*arguments, "--password-stdin", stdin=PASSWORD, status=1).stderr


def test_import_from_pubmed_fetches_only_what_is_missing(pubmed, tmp_path):
    imported = run("import", "--pubmed", "veltrapine", "--limit", 2, "--collection", "Trials")
    assert imported.stdout.startswith("2 added") and "5 matches" in imported.stderr
    (tmp_path / "list.csv").write_text("PMID,Title\n90000000,A\n89999996,B\n")
    assert "--fetch" in run("import", tmp_path / "list.csv", status=1).stderr
    assert run("import", tmp_path / "list.csv", "--fetch").stdout.startswith("1 added, 1 already")
    assert pubmed.requests[-1]["id"] == "89999996"
    written = run("export", "--collection", "trials", "--output", tmp_path / "out.jsonl")
    assert written.stdout.startswith("2 written")


def test_export_analyses_for_predictions_and_a_release_is_copied_unchanged(gold, tmp_path):
    run("import", gold)
    table = tmp_path / "pairs.csv"
    run("export", "--format", "csv", "--predictions", "--search", "lithium", "--output", table)
    assert "same,resolved,,it" in table.read_text() and "Aspirin" not in table.read_text()
    for name in ("first.zip", "second.zip"):
        run("release", "r1", "--output", tmp_path / name)
    assert (tmp_path / "first.zip").read_bytes() == (tmp_path / "second.zip").read_bytes()
    assert "frozen" in run("release", "r1", "--without-text", "--output", table, status=1).stderr


def test_a_password_can_be_set_and_a_token_made(workspace):
    run("user", "add", "first", "--password-stdin", stdin=PASSWORD)
    run("user", "password", "FIRST", "--password-stdin", stdin="another password\r\n")
    token = run("user", "token", "first").stdout.strip()
    with workspace.reading() as session:
        assert accounts.authenticate(session, "first", "another password")
        assert api_tokens.owner_of(session, token).name == "first"
