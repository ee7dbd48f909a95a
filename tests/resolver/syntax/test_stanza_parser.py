import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import regex
import stanza
from stanza.resources.common import DEFAULT_RESOURCES_VERSION

from resolver.document import Sentence, Span
from resolver.errors import ModelError
from resolver.pipeline import Pipeline
from resolver.pronouns.models import BASELINES
from resolver.syntax.parsers import load_parser
from resolver.syntax.sentences import MAX_SENTENCE_TOKENS
from resolver.syntax.stanza_parser import FOLDER_SETTING, INDEX_SETTING, StanzaParser
from resolver.syntax.treebank import write_tree
from tests.resolver.syntax.tiny_stanza import UNPARSABLE, build_resources

FEVER = "Clozapine causes fever ."
FEVER_TREE = "(ROOT (S (NP (NN Clozapine)) (VP (VBZ causes) (NP (NN fever))) (. .)))"
LEVEL = "It lowers its level ."
LEVEL_TREE = "(ROOT (S (NP (PRP It)) (VP (VBZ lowers) (NP (PRP$ its) (NN level))) (. .)))"


@pytest.fixture(scope="module")
def resources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("resources")
    build_resources(folder, tmp_path_factory.mktemp("scratch"))
    return folder


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    """Downloads go to a port that we hold and that refuses every connection."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv(INDEX_SETTING, f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield


@pytest.fixture
def parser(resources, monkeypatch):
    monkeypatch.setenv(FOLDER_SETTING, str(resources))
    return load_parser("stanza")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A resources folder that does not exist yet."""
    monkeypatch.setenv(FOLDER_SETTING, str(tmp_path / "models"))
    return tmp_path / "models"


@pytest.fixture
def requested(resources, tmp_path, monkeypatch, offline):
    """Serves the tiny models as Stanford serves the real ones, and lists what is asked for."""
    paths = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            paths.append(self.path)

    site = shutil.copytree(resources, tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=site)) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        index = json.loads((site / "resources.json").read_text())
        index["url"] = address + "/{lang}/{filename}"
        (site / f"resources_{DEFAULT_RESOURCES_VERSION}.json").write_text(json.dumps(index))
        monkeypatch.setenv(INDEX_SETTING, address)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield paths
        server.shutdown()


def split(parser, text):
    return [[token.of(text) for token in sentence.tokens] for sentence in parser.split(text)]


def spaced(text):
    return text, Sentence(tuple(Span(*word.span()) for word in regex.finditer(r"\S+", text)))


def parse(parser, *texts):
    return list(map(write_tree, parser.parse([spaced(text) for text in texts]), texts))


def test_split_finds_sentences_and_words(parser):
    text = "Clozapine causes fever. It lowers its level."
    assert split(parser, text) == [FEVER.split(), LEVEL.split()]


def test_a_multi_word_token_gives_a_token_for_each_word(parser):
    assert split(parser, "The drug cannot act.") == [["The", "drug", "can", "not", "act", "."]]


def test_a_multi_word_token_stays_whole_without_a_model_to_expand_it(resources, folder):
    shutil.copytree(resources, folder)
    index = json.loads((folder / "resources.json").read_text())
    del index["en"]["mwt"], index["en"]["packages"]["craft"]["mwt"]
    (folder / "resources.json").write_text(json.dumps(index))
    assert split(StanzaParser(), "The drug cannot act.") == [["The", "drug", "cannot", "act", "."]]


@pytest.mark.parametrize("text", ["", " ", "\r\n\r\n", "\u00a0\t\u200b"])
def test_blank_text_has_no_sentences(parser, text):
    assert parser.split(text) == []


def test_leading_spaces_only_shift_the_offsets(parser):
    [sentence] = parser.split(" " * 100_000 + "Clozapine causes fever.")
    assert (sentence.tokens[0], sentence.span.end) == (Span(100_000, 100_009), 100_023)


@pytest.mark.parametrize(
    "text",
    [
        "It 💊 causes 👩‍👩‍👧 fever.👍🏽 Cafe\u0301 𝛼 binds.",
        "Clozapine\r\n\r\n\r\nIt causes\r\nfever.\r\nIt binds.\r\n",
        "The\u00a0drug\u2009binds  5\u00a0mg.\u00a0It\tcannot\x85act.",
        "\ufeffIt binds\x00 the \x97 receptor (see www.example.org/a?b=1) <PAD> _ |.",
    ],
)
def test_every_visible_character_lies_whole_in_one_token(parser, text):
    words = [word for sentence in split(parser, text) for word in sentence]
    characters = [character for word in words for character in regex.findall(r"\X", word)]
    assert characters == regex.findall(r"\X", regex.sub(r"[\s\x00\x97\ufeff]", "", text))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_title_and_section_labels_are_sentences_of_their_own(parser, line_end):
    text = (
        f"Clozapine causes fever{line_end}METHODS: It lowers its level. RESULTS: It causes fever."
    )
    assert [sentence.span.of(text) for sentence in parser.split(text)] == [
        "Clozapine causes fever",
        "METHODS:",
        "It lowers its level.",
        "RESULTS:",
        "It causes fever.",
    ]


def test_a_wrapped_line_does_not_end_a_sentence(parser):
    assert split(parser, "Clozapine causes\nfever.") == [FEVER.split()]


def test_an_overlong_sentence_is_cut(parser):
    sentences = parser.split("It causes" + " fever" * MAX_SENTENCE_TOKENS)
    assert [len(sentence.tokens) for sentence in sentences] == [MAX_SENTENCE_TOKENS, 2]


def test_an_enormous_word_is_split_and_parsed_with_the_rest(parser):
    text = f"It causes {'e' * 400_000}.\nClozapine causes fever."
    sentences = parser.split(text)
    trees = parser.parse([(text, sentence) for sentence in sentences])
    assert "".join(leaf.span.of(text) for tree in trees for leaf in tree.leaves()) == "".join(
        text.split()
    )
    assert write_tree(trees[-1], text) == FEVER_TREE


def test_trees_come_in_order_and_without_function_tags(parser):
    assert parse(parser, *[FEVER, LEVEL] * 40) == [FEVER_TREE, LEVEL_TREE] * 40


@pytest.mark.parametrize(
    "word",
    ["(", "-LRB-", "5 mg", "_", "a|b=c", "💊", "cannot", "e" * 9999],
    ids=lambda word: word[:6],
)
def test_there_is_one_leaf_for_each_token_whatever_it_holds(parser, caplog, word):
    text = f"It binds the {word}."
    tokens = (
        *spaced("It binds the")[1].tokens,
        Span(13, len(text) - 1),
        Span(len(text) - 1, len(text)),
    )
    [tree] = parser.parse([(text, Sentence(tokens))])
    assert tree.label == "ROOT"
    assert Sentence.from_tree(tree).tokens == tokens
    assert "flat tree" not in caplog.text


def test_a_sentence_that_fails_gets_a_flat_tree_and_spares_the_others(parser, caplog):
    trees = parse(parser, FEVER, LEVEL, UNPARSABLE, LEVEL, FEVER)
    flat = "(ROOT (X (UH Echo) (VBZ binds) (DT the) (NN receptor) (. .)))"
    assert trees == [FEVER_TREE, LEVEL_TREE, flat, LEVEL_TREE, FEVER_TREE]
    assert caplog.text.count("flat tree") == 1


def test_the_pipeline_resolves_with_it_and_prints_nothing(parser, capfd):
    text = "Clozapine causes fever. The drug cannot act. It binds the receptor."
    [document] = Pipeline("stanza", {"trees"}).resolve_all([text], BASELINES["hobbs"])
    assert write_tree(document.sentences[0].tree, text) == FEVER_TREE
    assert [(a.span.of(text), a.antecedent.of(text)) for a in document.anaphors] == [
        ("It", "The drug")
    ]
    assert capfd.readouterr().out == ""


def test_the_key_and_an_empty_parse_do_not_import_stanza(pytestconfig):
    program = (
        "import sys; from resolver.syntax.parsers import load_parser; p = load_parser('stanza');"
        "print(p.key, p.parse([]), 'stanza' in sys.modules)"
    )
    environment = os.environ | {"PYTHONPATH": str(pytestconfig.rootpath)}
    output = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert output == f"stanza-{stanza.__version__}-craft [] False\n"


def test_models_are_downloaded_once(folder, requested, capfd):
    first = StanzaParser()
    assert split(first, "Clozapine causes fever.") == [FEVER.split()]
    assert parse(first, FEVER) == [FEVER_TREE]
    assert "/en/pos/craft_nocharlm.pt" in requested
    requested.clear()

    second = StanzaParser()
    assert split(second, "It lowers its level.") == [LEVEL.split()]
    assert parse(second, LEVEL) == [LEVEL_TREE]
    assert requested == []
    assert capfd.readouterr().out == ""


def test_a_damaged_model_is_downloaded_again(resources, folder, requested):
    shutil.copytree(resources, folder)
    (folder / "en/pos/craft_nocharlm.pt").write_bytes(b"cut short")
    assert parse(StanzaParser(), FEVER) == [FEVER_TREE]
    assert [path for path in requested if path.endswith(".pt")] == ["/en/pos/craft_nocharlm.pt"]


def test_missing_models_give_the_remedy(folder):
    with pytest.raises(ModelError, match=f"connect to the network, set {FOLDER_SETTING}") as raised:
        StanzaParser().split("It binds.")
    assert str(folder) in str(raised.value)


@pytest.mark.parametrize("lost", ["file", "entry"])
def test_a_missing_parser_is_an_error_and_not_a_flat_tree(resources, folder, lost):
    shutil.copytree(resources, folder)
    if lost == "file":
        shutil.rmtree(folder / "en/constituency")
    else:
        index = json.loads((folder / "resources.json").read_text())
        del index["en"]["packages"]["default"]
        (folder / "resources.json").write_text(json.dumps(index))
    with pytest.raises(ModelError, match="could not be loaded"):
        parse(StanzaParser(), FEVER)
