"""Stanza as the parser: its CRAFT tokenizer and tagger, and its default constituency model."""

import logging
import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from importlib.metadata import version
from typing import Any

import regex

from resolver.document import Node, Sentence, Span
from resolver.encoders import batches_by_length
from resolver.errors import ModelError
from resolver.limits import MAX_TREE_DEPTH
from resolver.syntax.sentences import cut_to_length, is_section_label, split_sentences
from resolver.syntax.treebank import base_label

FOLDER_SETTING = "STANZA_RESOURCES_DIR"
INDEX_SETTING = "STANZA_RESOURCES_URL"
MAX_WORD_CHARACTERS = 300  # Stanza's search for e-mail addresses is quadratic in a word's length.

_PACKAGES = {"tokenize": "craft", "pos": "craft", "constituency": "default"}
_UNKNOWN = "X"
_OVERLONG_WORD = regex.compile(rf"(?<!\S)(\S{{{MAX_WORD_CHARACTERS}}})\S*[^\s.,;:]")
_CHARACTER = regex.compile(r"(?=[^\s\p{Cc}\p{Cf}])\X")  # As seen: with its accents and joiners.

_log = logging.getLogger(__name__)


class StanzaParser:
    @cached_property
    def key(self) -> str:
        return f"stanza-{version('stanza')}-craft"

    @cached_property
    def _tokenizer(self) -> Any:
        return _load(["tokenize"])

    @cached_property
    def _parser(self) -> Any:
        return _load(list(_PACKAGES), tokenize_pretokenized=True)

    def split(self, text: str) -> list[Sentence]:
        """Stanza splits the prose. It takes no notice of lines and labels, so our rules do."""
        blocks = list(_blocks(text))
        prose = [block.span for block in blocks if not is_section_label(block, text)]
        sentences = [block for block in blocks if is_section_label(block, text)]
        for batch in batches_by_length([span.end - span.start for span in prose]):
            spans = [prose[number] for number in batch]
            documents = self._tokenizer.bulk_process([_shorten_words(s.of(text)) for s in spans])
            for span, document in zip(spans, documents, strict=True):
                sentences += _sentences(text, span, document)
        return sorted(sentences, key=lambda sentence: sentence.span)

    def parse(self, sentences: Sequence[tuple[str, Sentence]]) -> list[Node]:
        """One bad sentence fails Stanza's whole call, so a failed call is retried in halves."""
        if not sentences:
            return []
        parser = self._parser
        try:
            parsed = parser([_words(*sentence) for sentence in sentences]).sentences
            return [
                _tree(result.constituency, sentence.tokens)
                for result, (_, sentence) in zip(parsed, sentences, strict=True)
            ]
        except Exception:  # Stanza has no error type for this; even its assertions fail.
            if len(sentences) == 1:
                return [self._flat_tree(*sentences[0])]
        half = len(sentences) // 2
        return self.parse(sentences[:half]) + self.parse(sentences[half:])

    def _flat_tree(self, text: str, sentence: Sentence) -> Node:
        _log.warning("Stanza could not parse %.60r: it gets a flat tree.", sentence.span.of(text))
        try:
            tagged = self._parser([_words(text, sentence)], processors="tokenize,pos")
            tags = [base_label(word.xpos) for word in tagged.iter_words()]
        except Exception:
            tags = [_UNKNOWN] * len(sentence.tokens)
        return Node.over("ROOT", (Node.over(_UNKNOWN, tuple(map(Node, tags, sentence.tokens))),))


def _load(processors: list[str], **settings: Any) -> Any:
    """The network is tried only if the folder's own files will not do."""
    import stanza
    from stanza.resources.common import DEFAULT_MODEL_DIR, DEFAULT_RESOURCES_URL

    # Stanza reads its settings only once, when it is imported.
    folder = os.environ.get(FOLDER_SETTING) or DEFAULT_MODEL_DIR
    index = os.environ.get(INDEX_SETTING) or DEFAULT_RESOURCES_URL
    for method in (stanza.DownloadMethod.NONE, stanza.DownloadMethod.DOWNLOAD_RESOURCES):
        try:
            pipeline = stanza.Pipeline(
                "en",
                dir=folder,
                processors=processors,
                package=_PACKAGES,
                download_method=method,
                resources_url=index,
                logging_level="ERROR",
                **settings,
            )
        except Exception as error:  # The network, the disk, JSON and torch each raise their own.
            cause = error
            continue
        # Stanza silently leaves out a model that its resources.json does not list.
        if not (unlisted := set(processors) - set(pipeline.processors)):
            return pipeline
        cause = LookupError(f"resources.json lists no model for {sorted(unlisted)}")
    raise ModelError(
        f"Stanza's English models could not be loaded from {folder} or downloaded "
        f"({type(cause).__name__}): connect to the network, set {FOLDER_SETTING} to a folder "
        "that holds them, or use --parser builtin."
    ) from cause


def _blocks(text: str) -> Iterator[Sentence]:
    """The section labels, and the runs of our sentences between labels and line breaks."""
    tokens: list[Span] = []
    after_label = False
    for sentence in split_sentences(text):
        is_label = is_section_label(sentence, text)
        if tokens and (is_label or after_label or _opens_line(text, tokens[-1], sentence)):
            yield Sentence(tuple(tokens))
            tokens = []
        tokens += sentence.tokens
        after_label = is_label
    if tokens:
        yield Sentence(tuple(tokens))


def _opens_line(text: str, previous: Span, sentence: Sentence) -> bool:
    return len(text[previous.end : sentence.span.start + 1].splitlines()) > 1


def _shorten_words(text: str) -> str:
    """Blanks keep the offsets as they are."""
    return _OVERLONG_WORD.sub(lambda match: match[1].ljust(len(match[0])), text)


def _sentences(text: str, block: Span, document: Any) -> Iterator[Sentence]:
    """Cuts the text where Stanza's words start.

    Its own spans may hold white space, part an emoji, or be missing inside a multi-word token.
    """
    sentence_starts = {block.start + s.tokens[0].start_char for s in document.sentences}
    word_starts = {
        block.start + word.start_char
        for token in document.iter_tokens()
        for word in (token, *token.words)
        if word.start_char is not None
    }
    tokens: list[Span] = []
    for character in _CHARACTER.finditer(text, block.start, block.end):
        start, end = character.span()
        if start in sentence_starts:
            yield from cut_to_length(tokens)
            tokens = []
        if tokens and tokens[-1].end == start and start not in word_starts:
            start = tokens.pop().start
        tokens.append(Span(start, end))
    yield from cut_to_length(tokens)


def _words(text: str, sentence: Sentence) -> list[str]:
    return [token.of(text)[:MAX_WORD_CHARACTERS] for token in sentence.tokens]


def _tree(root: Any, tokens: Sequence[Span]) -> Node:
    """Stanza's leaves have no offsets, so they take the tokens' in order."""
    if len(root.leaf_labels()) != len(tokens) or root.depth() > MAX_TREE_DEPTH:
        raise ValueError("the tree is too deep, or has the wrong number of words")
    remaining = iter(tokens)

    def convert(tree: Any) -> Node:
        label = base_label(tree.label)
        if tree.is_preterminal():
            return Node(label, next(remaining))
        children = tuple(map(convert, tree.children))
        repeats_child = len(children) == 1 and children[0].label == label
        return children[0] if repeats_child else Node.over(label, children)

    return Node.over("ROOT", convert(root).children)
