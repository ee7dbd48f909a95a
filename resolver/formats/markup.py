"""XML a record at a time. No DTD is fetched, and no entity is expanded."""

import codecs
import re
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from typing import IO, Any

from lxml import etree

from resolver import limits
from resolver.errors import InputError
from resolver.formats.sources import Input, record_too_large

Element = Any  # lxml ships no types.

NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

_BLOCK_BYTES = 1 << 16
_MATHML = "{http://www.w3.org/1998/Math/MathML}"
_NO_ENTITIES = "XML entities are not expanded: write their characters out"


def records_of(file: Input, tags: Collection[str]) -> Iterator[Element]:
    stream = file.stream(limits.MAX_STREAMED_BYTES)
    if codecs.lookup(file.encoding).name == "utf-8":  # The file may declare another.
        return elements(iter(partial(stream.read, _BLOCK_BYTES), b""), tags)
    return elements(_as_utf8(stream, file), tags, encoding="utf-8")


def elements(
    blocks: Iterable[bytes], tags: Collection[str], encoding: str | None = None
) -> Iterator[Element]:
    """Each element with one of the tags, which is freed when the next is asked for."""
    parser = etree.XMLPullParser(
        tag=list(tags),
        encoding=encoding,
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    count = unused_bytes = 0
    try:
        for number, block in enumerate(blocks):
            parser.feed(block if number else block.removeprefix(codecs.BOM_UTF8).lstrip())
            unused_bytes += len(block)
            for _, element in parser.read_events():
                if not count:
                    _refuse_declarations(element)
                yield element
                count, unused_bytes = count + 1, 0
                element.clear()
                while (earlier := element.getprevious()) is not None:
                    element.getparent().remove(earlier)
            if unused_bytes > limits.MAX_RECORD_BYTES:
                raise record_too_large(f"record {count + 1}")
        _refuse_declarations(parser.close())
    except etree.XMLSyntaxError as error:
        raise InputError(_explain(error, parser.feed_error_log)) from error


def text_of(element: Element) -> str:
    """With italics, subscripts and formulas as their plain characters."""
    if element is None:
        return ""
    if not len(element):
        return element.text or ""
    if (entity := next(element.iter(etree.Entity), None)) is not None:
        raise InputError(f"it uses {entity.text}, and {_NO_ENTITIES}")
    for formula in list(element.iter(f"{_MATHML}math", "math")):
        etree.strip_elements(formula, "{*}annotation", "{*}annotation-xml")
        symbols = "".join(part for part in formula.itertext() if part.strip(" \t\r\n"))
        formula.clear(keep_tail=True)
        formula.text = symbols
    return "".join(element.itertext())


def _refuse_declarations(element: Element) -> None:
    declared = element.getroottree().docinfo.internalDTD
    if declared is not None and (entity := next(declared.iterentities(), None)) is not None:
        raise InputError(f"its DOCTYPE declares {entity.name!r}, and {_NO_ENTITIES}")


def _explain(error: Any, log: Any) -> str:
    first = next(iter(log.filter_from_errors()), None)
    line, cause = (first.line, first.message) if first else (error.lineno, error.msg)
    cause = " ".join(str(cause).split())
    if "encoding" in cause.lower() or "UTF-8" in cause:
        return (
            f"not UTF-8 text (line {line}): save it as UTF-8, or name its encoding "
            "(--encoding cp1252, or Encoding on the upload form)"
        )
    if "amplification" in cause or "entity reference loop" in cause:
        return f"line {line}: {_NO_ENTITIES}"
    return f"line {line}: the XML is broken or cut short ({cause})"


def _as_utf8(stream: IO[bytes], file: Input) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(file.encoding)()
    line = 1
    while block := stream.read(_BLOCK_BYTES):
        try:
            text = decoder.decode(block)
        except UnicodeError as error:
            raise file.undecodable(
                line + block.count(b"\n", 0, getattr(error, "start", 0))
            ) from error
        line += text.count("\n")
        yield text.encode(errors="replace")
