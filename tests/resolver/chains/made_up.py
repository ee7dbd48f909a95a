"""Small parsed documents, and gold chains generated from a template."""

import random

from resolver.annotations import Annotations, Answer, Kind, Link
from resolver.chains.gold import GoldDocument
from resolver.document import Document
from resolver.lexicon.acronyms import find_acronyms
from tests.support import parsed, span_of


def document_of(*brackets):
    text, sentences = parsed(*brackets)
    return Document(text, tuple(sentences), acronyms=find_acronyms(text, sentences))


def words_of(document, chains):
    return [[span.of(document.text) for span in chain] for chain in chains]


def gold_document(seed, *, links_doses=False, is_complete=True):
    """Two genes with two spellings each, two "it", two doses, and a word that merely recurs."""
    draw = random.Random(seed)
    stem = "".join(draw.sample("bcdfgklmnprstvz", 3))
    number, other_number = draw.sample(range(1, 30), 2)
    gene, alias = f"{stem.title()}{number}", f"{stem.upper()}{number}"
    other, other_alias = f"{stem.title()}{other_number}", f"{stem.upper()}{other_number}"
    verb, adjective = draw.choice(["binds", "blocks"]), draw.choice(["likely", "clear"])
    document = document_of(
        f"""(S (S (NP (NN {gene})) (VP (VBZ {verb}) (NP (NNS cells)))) (CC and)
            (S (NP (PRP it)) (VP (VBZ harms) (NP (NN tissue)))) (. .))""",
        f"""(S (NP (PRP It)) (VP (VBZ is) (ADJP (JJ {adjective}))
            (SBAR (IN that) (S (NP (NN {other})) (VP (VBD hit) (NP (NN tissue)))))) (. .))""",
        f"(S (NP (NN {alias})) (VP (VBD needed) (NP (DT a) (JJ low) (NN dose))) (. .))",
        f"(S (NP (NN {other_alias})) (VP (VBD needed) (NP (DT a) (JJ high) (NN dose))) (. .))",
    )

    def mention(words):
        return (span_of(document.text, words),)

    pairs = [(alias, gene), (other_alias, other), *[("a high dose", "a low dose")] * links_doses]
    answers = (
        Answer(mention("it"), Kind.SAME, (mention(gene),)),
        Answer(mention("It"), Kind.NON_REFERENTIAL),
    )
    links = tuple(Link(mention(later), mention(earlier)) for later, earlier in pairs)
    return GoldDocument(document, Annotations(answers, links), is_complete)


def gold_documents(count, start=0, **options):
    return [gold_document(seed, **options) for seed in range(start, start + count)]
