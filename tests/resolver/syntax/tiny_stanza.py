"""Real Stanza models, small enough to learn a few sentences by heart, in a resources folder."""

import hashlib
import json
from itertools import product
from types import SimpleNamespace

import torch
from nltk import Tree
from stanza.models import constituency_parser, mwt_expander, tagger, tokenizer
from stanza.models.common.foundation_cache import FoundationCache
from stanza.models.common.pretrain import Pretrain, PretrainedWordVocab
from stanza.models.constituency import parser_training, tree_reader
from stanza.utils.datasets import prepare_tokenizer_data

SUBJECTS = [
    "(NP-SBJ (NN Clozapine))",
    "(NP-SBJ (DT The) (NN drug))",
    "(NP-SBJ (PRP It))",
]
WITHOUT_VECTOR = "ligand"  # Teaches the models to take an unknown word for a noun.
PREDICATES = [
    "(VP (VBZ causes) (NP (NN fever)))",
    "(VP (VBZ binds) (NP (DT the) (NN receptor)))",
    f"(VP (VBZ binds) (NP (DT the) (NN {WITHOUT_VECTOR})))",
    "(VP (VBZ lowers) (NP (PRP$ its) (NN level)))",
    "(VP (MD can) (RB not) (VP (VB act)))",
]
TREES = [f"(ROOT (S {s} {p} (. .)))" for s, p in product(SUBJECTS, PREDICATES)]

# The parser learns to wrap "Echo" in phrase after phrase, but not when to stop. Stanza gives up
# on the sentence after 20 steps a word, and that fails the whole call.
UNPARSABLE = "Echo binds the receptor ."
_WRAPPED = "(INTJ " * 32 + "(UH Echo)" + ")" * 32
TREES.append(f"(ROOT (S {_WRAPPED} {PREDICATES[1]} (. .)))")

# The names that Stanza's own resources.json gives its files.
FILES = {
    "tokenize": "craft",
    "mwt": "craft",
    "pos": "craft_nocharlm",
    "constituency": "ptb3-revised_charlm",
    "pretrain": "biomed",
}


def build_resources(folder, scratch):
    paths = {kind: folder / "en" / kind / f"{name}.pt" for kind, name in FILES.items()}
    for path in paths.values():
        path.parent.mkdir(parents=True)
    _write_corpus(scratch)
    _make_vectors(paths["pretrain"])
    _train_tokenizer(scratch, paths["tokenize"])
    _train_expander(scratch, paths["mwt"])
    _train_tagger(scratch, paths["pos"], paths["pretrain"])
    _train_parser(scratch, paths["constituency"], paths["pretrain"])
    (folder / "resources.json").write_text(json.dumps({"en": _index(paths)}))


def _index(paths):
    index = {
        kind: {FILES[kind]: {"md5": hashlib.md5(path.read_bytes()).hexdigest()}}
        for kind, path in paths.items()
    }
    for kind in ("pos", "constituency"):
        index[kind][FILES[kind]]["dependencies"] = [{"model": "pretrain", "package": "biomed"}]
    index["packages"] = {
        "craft": {kind: FILES[kind] for kind in ("tokenize", "mwt", "pos")},
        "default": {"constituency": FILES["constituency"]},
    }
    return index


def _write_corpus(scratch):
    texts, rows = [], []
    for tree in map(Tree.fromstring, TREES):
        texts.append(" ".join(tree.leaves()).replace(" .", ".").replace("can not", "cannot"))
        rows.append(f"# text = {texts[-1]}")
        for number, (word, tag) in enumerate(tree.pos(), 1):
            if word == "can":
                rows.append(f"{number}-{number + 1}\tcannot" + "\t_" * 8)
            rows.append(f"{number}\t{word}\t_\tX\t{tag}\t_\t{number - 1}\tdep\t_\t_")
        rows.append("")
    (scratch / "text").write_text(" ".join(texts) + "\n")
    (scratch / "words.conllu").write_text("\n".join(rows) + "\n")


def _make_vectors(path):
    words = {word.lower() for tree in TREES for word in Tree.fromstring(tree).leaves()}
    vocabulary = PretrainedWordVocab(sorted(words - {WITHOUT_VECTOR}))
    vectors = torch.randn(len(vocabulary), 16, generator=torch.Generator().manual_seed(1))
    Pretrain(vocab=vocabulary, emb=vectors).save(str(path))


def _arguments(model, *flags, **settings):
    settings |= {"save_dir": model.parent, "save_name": model.name, "seed": 1}
    settings |= {"lang": "en", "shorthand": "en_tiny", "device": "cpu"}
    return [*flags, *(f"--{name}={value}" for name, value in settings.items())]


def _train_tokenizer(scratch, model):
    text, words, labels, mwt = (str(scratch / n) for n in ("text", "words.conllu", "labels", "mwt"))
    prepare_tokenizer_data.main([text, words, "-o", labels, "-m", mwt])
    data = {"txt_file": text, "label_file": labels, "mwt_json_file": mwt}
    data |= {"dev_txt_file": text, "dev_label_file": labels}
    sizes = {"emb_dim": 16, "hidden_dim": 16, "max_seqlen": 80, "batch_size": 8}
    training = {"steps": 150, "lr0": 0.02, "dropout": 0, "unit_dropout": 0.1}
    tokenizer.main(_arguments(model, **data, **sizes, **training))


def _train_expander(scratch, model):
    words = scratch / "words.conllu"
    data = {"train_file": words, "eval_file": words, "gold_file": words}
    mwt_expander.main(_arguments(model, "--dict_only", **data, output_file=scratch / "expanded"))


def _train_tagger(scratch, model, vectors):
    words = scratch / "words.conllu"
    data = {"train_file": words, "eval_file": words, "wordvec_pretrain_file": vectors}
    sizes = {"hidden_dim": 16, "deep_biaff_hidden_dim": 16, "num_layers": 1, "tag_emb_dim": 4}
    training = {"max_steps": 60, "eval_interval": 60, "lr": 0.02, "dropout": 0, "word_dropout": 0}
    tagger.main(_arguments(model, "--no_char", **data, **sizes, **training))


def _train_parser(scratch, model, vectors):
    """Below Stanza's command, which downloads a tagger and scores with Java."""
    data = {"wordvec_pretrain_file": vectors}
    sizes = {"hidden_size": 32, "num_lstm_layers": 1, "num_output_layers": 2}
    sizes |= {"delta_embedding_dim": 8, "lstm_input_dropout": 0}
    training = {"epochs": 1, "epoch_size": 1300, "train_batch_size": 10, "oracle_frequency": 0}
    training |= {"optim": "adamw", "learning_rate": 0.005, "word_dropout": 0, "predict_dropout": 0}
    flags = ["--no_multistage", "--no_checkpoint"]
    settings = constituency_parser.parse_args(
        _arguments(model, *flags, **data, **sizes, **training)
    )
    torch.manual_seed(1)
    trees, cache = tree_reader.read_trees("\n".join(TREES)), FoundationCache()
    trainer, sequences, _, transitions = parser_training.build_trainer(
        settings, trees, trees, [], cache, None
    )
    trainer.model.unary_limit = 1000  # Or this would stop it on UNPARSABLE.
    unscored = SimpleNamespace(f1=1.0, treeF1=[1.0], HasField=lambda name: False)
    scorer = SimpleNamespace(process=lambda results: unscored)
    parser_training.iterate_training(
        settings, trainer, trees, sequences, transitions, trees[:1], [], [], cache, scorer
    )
