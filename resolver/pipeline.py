"""Text in, analysed document out: sentences, trees, candidates, features, answers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from resolver.chains.models import CHAIN_STARTER, ChainModel, load_chain_model
from resolver.document import Anaphor, Document, Node, Sentence, Span, fingerprint
from resolver.lexicon.acronyms import find_acronyms, may_declare
from resolver.lexicon.wordnet import load_wordnet
from resolver.limits import check_text
from resolver.pronouns.anaphors import Site, find_sites, narrow
from resolver.pronouns.candidates import CandidateFinder, Search
from resolver.pronouns.cases import FAST, FEATURE_SETS, PAPER, PARSED, Case, Features
from resolver.pronouns.models import Model
from resolver.pronouns.ozyurt.features import Encyclopedia, PaperFeatures
from resolver.pronouns.syntax_features import SyntaxFeatures
from resolver.senses.model import SENSE_STARTER, SenseModel
from resolver.senses.nouns import Noun, find_nouns
from resolver.senses.vectors import load_vectors
from resolver.syntax.parsers import load_parser

if TYPE_CHECKING:
    from resolver.pronouns.encoder_features import EncoderFeatures, Reading
    from resolver.senses.reader import Reader

CHARACTERS_A_BATCH = 60_000

T = TypeVar("T")


@dataclass(frozen=True)
class Analysis:
    """Everything about a text that does not depend on the resolver's model."""

    document: Document
    cases: tuple[Case, ...]
    nouns: tuple[Noun, ...] = ()


class Pipeline:
    """Loads its models on first use and keeps them. Not for several threads at once."""

    def __init__(self, parser: str = "builtin", needs: Iterable[str] = ()) -> None:
        """`needs` holds layers, and what a model needs. Only the sentences they use are parsed."""
        self.parser = load_parser(parser)
        self.needs = set(needs)
        self.needs |= {"senses"} if PAPER in self.needs else set()
        self.needs |= {"trees", "acronyms"} if self.needs & {"senses", "chains", PARSED} else set()
        self.sense_model = SENSE_STARTER
        self.chain_model = CHAIN_STARTER
        self.encyclopedia: Encyclopedia | None = None

    def resolve_all(self, texts: Iterable[str], model: Model) -> Iterator[Document]:
        """In order, a batch at a time: time is linear in the text, and memory is flat."""
        chainer = self.chainer_for(model) if "chains" in self.needs else None
        for batch in batch_by_size(texts, len):
            for analysis in self.analyse(batch):
                document = answer(analysis, model)
                yield replace(document, chains=chainer.chains(document)) if chainer else document

    def chainer_for(self, model: Model) -> ChainModel:
        """Versley's model makes its own chains; the chain model builds on any other's links."""
        return model if isinstance(model, ChainModel) else load_chain_model(self.chain_model)

    def analyse(
        self, texts: Sequence[str], given_trees: Sequence[Sequence[Node]] | None = None
    ) -> list[Analysis]:
        """A text's given trees replace the parser's, as far into the text as they reach."""
        for text in texts:
            check_text(text)
        given = zip(texts, given_trees or [()] * len(texts), strict=True)
        documents = [Document(text, self._sentences(text, trees)) for text, trees in given]
        sites = list(map(self._sites, documents))
        analyses = list(map(self._read_words, self._parse(documents, sites)))
        documents = [analysis.document for analysis in analyses]
        searches = [
            list(map(CandidateFinder(document.text, document.sentences).search, its_sites))
            for document, its_sites in zip(documents, sites, strict=True)
        ]
        return list(map(self._with_cases, analyses, searches, self._features(documents, searches)))

    def _sentences(self, text: str, trees: Sequence[Node]) -> tuple[Sentence, ...]:
        covered = trees[-1].span.end if trees else 0
        rest = self.parser.split(" " * covered + text[covered:])
        return (*map(Sentence.from_tree, trees), *rest)

    def _sites(self, document: Document) -> list[Site]:
        text, sentences = document.text, document.sentences
        sites = find_sites(text, sentences)
        return [narrow(site, text, sentences) for site in sites] if FAST in self.needs else sites

    def _parse(self, documents: list[Document], sites: list[list[Site]]) -> list[Document]:
        sentences = [list(document.sentences) for document in documents]
        wanted = []
        for d, its_sites in enumerate(sites):
            reached = {number for site in its_sites for number in site.sentences}
            wanted += [
                (d, number)
                for number, sentence in enumerate(sentences[d])
                if sentence.tree is None
                and (number in reached or self._is_wanted(sentence, documents[d].text))
            ]
        trees = self.parser.parse([(documents[d].text, sentences[d][n]) for d, n in wanted])
        for (d, number), tree in zip(wanted, trees, strict=True):
            sentences[d][number] = Sentence.from_tree(tree)
        return [
            Document(old.text, tuple(new)) for old, new in zip(documents, sentences, strict=True)
        ]

    def _is_wanted(self, sentence: Sentence, text: str) -> bool:
        return "trees" in self.needs or ("acronyms" in self.needs and may_declare(sentence, text))

    def _read_words(self, document: Document) -> Analysis:
        if "acronyms" in self.needs:
            document = replace(document, acronyms=find_acronyms(document.text, document.sentences))
        if "senses" not in self.needs:
            return Analysis(document, ())
        nouns = find_nouns(document, load_wordnet())
        nouns = self._noun_reader.with_vectors(document, nouns, load_vectors())
        senses = SenseModel.load(self.sense_model).label(nouns)
        return Analysis(replace(document, senses=senses), (), tuple(nouns))

    def _with_cases(
        self, analysis: Analysis, searches: list[Search], features: Sequence[Features | None]
    ) -> Analysis:
        document, key = analysis.document, fingerprint(analysis.document.text)
        paper = PaperFeatures(document, self.encyclopedia) if PAPER in self.needs else None
        cases = (
            Case(
                key,
                search.site.word,
                search.occurrence.span,
                tuple(offer.candidate for offer in search.offers),
                its_features,
                paper.of_candidates(search) if paper else None,
                document if PARSED in self.needs else None,
            )
            for search, its_features in zip(searches, features, strict=True)
        )
        return replace(analysis, cases=tuple(cases))

    def _features(
        self, documents: list[Document], searches: list[list[Search]]
    ) -> Sequence[Sequence[Features | None]]:
        if self.needs.isdisjoint(FEATURE_SETS) or not any(searches):
            return [[None] * len(its_searches) for its_searches in searches]
        encoded = map(self._encoder.compute, documents, searches)
        return list(map(_join_features, documents, searches, encoded))

    @cached_property
    def _noun_reader(self) -> "Reader":
        from resolver.senses.reader import Reader

        return Reader()

    @cached_property
    def _encoder(self) -> "EncoderFeatures":
        from resolver.pronouns.encoder_features import EncoderFeatures

        [need] = self.needs.intersection(FEATURE_SETS)
        return EncoderFeatures(FEATURE_SETS[need])


def answer(analysis: Analysis, model: Model) -> Document:
    """The model's answers, with each pronoun that is an antecedent followed back to a phrase."""
    anaphors: list[Anaphor] = []
    behind: dict[Span, Span] = {}
    for case in analysis.cases:
        anaphor = model.predict(case)
        if antecedent := anaphor.antecedent:
            anaphor = replace(anaphor, entity=behind.get(antecedent))
            if case.span.end - case.span.start == len(case.word):
                behind[case.span] = anaphor.entity or antecedent
        anaphors.append(anaphor)
    return replace(analysis.document, anaphors=tuple(anaphors))


def batch_by_size(items: Iterable[T], characters: Callable[[T], int]) -> Iterator[list[T]]:
    batch: list[T] = []
    size = 0
    for item in items:
        batch.append(item)
        size += characters(item)
        if size >= CHARACTERS_A_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _join_features(
    document: Document, searches: list[Search], readings: list["Reading"]
) -> list[Features]:
    if not searches:
        return []
    syntax = SyntaxFeatures(document.text, document.sentences)
    return [
        Features(
            anaphor_syntax=np.array([*syntax.of_anaphor(search).values()], dtype=np.float16),
            pair_syntax=syntax.table(search),
            **reading._asdict(),
        )
        for search, reading in zip(searches, readings, strict=True)
    ]
