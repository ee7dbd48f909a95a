from dataclasses import replace

import numpy as np

import resolver
from annotator.packing import pack_nouns, unpack_nouns
from resolver.annotations import Annotations, SenseLabel
from resolver.formats.records import Record
from resolver.lexicon.wordnet import load_wordnet
from resolver.pipeline import Pipeline
from resolver.senses.model import SENSE_STARTER, SenseModel
from resolver.senses.nouns import Contexts
from resolver.senses.reader import Reader
from resolver.senses.training import SenseExample, fit_combiner
from resolver.senses.vector_training import VectorSettings, fit_vectors, read_glosses
from tests.support import span_of

LIVING, ROOM = "cell%1:03:00::", "cell%1:06:01::"
FACTORY, FLORA = "plant%1:06:01::", "plant%1:03:00::"
BLOOD = "The cells of the tissue divided, and their nuclei took up the stain."
PRISON = "The guard locked the prisoner in his cell for the night."


def analyse(text):
    return Pipeline("builtin", {"senses"}).analyse([text])[0]


def test_the_sentence_decides_between_senses():
    texts = ["The plant employs 300 workers.", "The plant has green leaves and deep roots."]
    documents = resolver.resolve_all(texts, model="hobbs", layers=["senses"])
    assert [document.senses[0].key for document in documents] == [FACTORY, FLORA]


def test_a_workspaces_gold_teaches_a_sense_that_no_method_proposed(tmp_path):
    nouns = unpack_nouns(pack_nouns(analyse(BLOOD).nouns))
    question = Contexts(nouns).question("cell", BLOOD.index("cells"))
    starter, battery = SenseModel.load(SENSE_STARTER), "cell%1:06:00::"
    assert question.vector and battery not in {v.key for v in starter.judge([question])[0].votes}

    examples = [SenseExample(f"{n:x}", question, (battery,)) for n in range(10)]
    fit_combiner(examples, starter.thesaurus, starter).save(tmp_path / "model")
    assert SenseModel.load(tmp_path / "model").judge([question])[0].chosen.key == battery


def test_vectors_learn_what_their_texts_say():
    swapped = {BLOOD: ("cells", ROOM), PRISON: ("cell", LIVING)}
    records = [
        Record(word, text, annotations=Annotations(senses=(label,)))
        for text, (word, key) in swapped.items()
        for label in [SenseLabel(span_of(text, word), "cell", (key,))]
    ]
    settings = replace(VectorSettings(), epochs=30, held_out=10**9)
    vectors = fit_vectors(records, ["cell"], read_glosses(["cell"]), settings)
    reader, senses = Reader(), load_wordnet().senses("cell")
    for text, (_, key) in swapped.items():
        analysis = analyse(text)
        cells = [noun for noun in analysis.nouns if noun.lemma == "cell"]
        [noun] = reader.with_vectors(analysis.document, cells, vectors)
        assert senses[np.argmax(vectors.scores("cell", noun.vector))].key == key
