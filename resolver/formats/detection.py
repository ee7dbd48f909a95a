"""Telling formats apart. Several are saved as .txt, so the content counts before the name."""

import re
from collections.abc import Mapping

from resolver.errors import InputError
from resolver.formats.abstract_text import CITATION, PMID_LINE
from resolver.formats.table import looks_like_table

TEXTS = (".txt", ".text")
TREEBANKS = (".tree", ".mrg", ".ptb", ".parse")
# What a file is taken for if its content does not say, so that its reader names the fault.
SUFFIXES = {
    **dict.fromkeys([*TEXTS, ""], "text"),
    **dict.fromkeys([".csv", ".tsv", ".tab"], "csv"),
    **dict.fromkeys([".xlsx", ".xlsm"], "xlsx"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
    **dict.fromkeys([".nbib", ".medline"], "medline"),
    **dict.fromkeys([".conll", ".gold_conll", ".v4_gold_conll", ".v4_auto_conll"], "conll"),
    **dict.fromkeys(TREEBANKS, "trees"),
    **dict.fromkeys([".xml", ".bioc"], "xml"),
    ".ris": "ris",
    ".pubtator": "pubtator",
    ".conllu": "corefud",
}

_ROOT = re.compile(
    r"(?s)(?:\s*+<(?:\?.*?\?>|!--.*?-->|!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>))*+\s*<([\w:.-]+)"
)
_ROOTS = {
    **dict.fromkeys(["PubmedArticleSet", "PubmedBookArticleSet", "BookDocumentSet"], "pubmed-xml"),
    **dict.fromkeys(["PubmedArticle", "PubmedBookArticle"], "pubmed-xml"),
    "collection": "bioc-xml",
}
_COMMENTS = r"(?:#.*\n\s*+)*"
_OPENINGS = {
    "medline": re.compile(r"PMID- *\d+\s*\n|PMC - PMC\d+\s*\n"),
    "pubtator": re.compile(r"[^|\s]+\|t\|"),
    "conll": re.compile(rf"{_COMMENTS}# ?begin document"),
    "corefud": re.compile(
        rf"(?m){_COMMENTS}[01](?:[-.]\d+)?(?:\t[^\t\n]+){{5}}\t(?:\d+|_)(?:\t[^\t\n]+){{3}}$"
    ),
    "trees": re.compile(
        r"\(\s*(?:[A-Z][\w=-]*\s*)?\((?:[A-Z][\w=-]*\s*\()*[^\s()a-z]+ [^\s()]+\)\s*[()]"
    ),
    "pmids": re.compile(r"(?:\d{5,9} *\n\s*+)+\d{5,9}\s*\Z|(?:\d{5,9} *\n\s*+){1000}"),
}
_RIS = re.compile(r"(?m)\A(?:.*\n){0,20}?TY {1,2}- .*\n+[A-Z][A-Z0-9] {1,2}-")
_JSON = re.compile(r'\[?\s*\{\s*"[^"\n]*"\s*:')
_BIOC_JSON = re.compile(r'"(?:documents|passages|PubTator3)"\s*:\s*\[')


def detect_format(head: str, suffix: str, columns: Mapping[str, str]) -> str:
    """One of INPUT_FORMATS, from the start of a file and its suffix in lower case."""
    head = head.lstrip()
    named = SUFFIXES.get(suffix)
    root = _ROOT.match(head)
    if root and root[1] in _ROOTS:
        return _ROOTS[root[1]]
    if named == "xml" or (root and head.startswith("<?xml") and named):
        found = f"its root is <{root[1]}>" if root else "line 1 does not start XML"
        raise InputError(f"not PubMed XML or BioC ({found}); from EndNote or Zotero, export RIS")
    if _JSON.match(head):
        return "bioc-json" if _BIOC_JSON.search(head) else "jsonl"
    if found_format := next((name for name, p in _OPENINGS.items() if p.match(head)), None):
        return found_format
    if _RIS.match(head):
        return "ris"
    if _is_abstract_text(head):
        return "abstract-text"
    if named in {"text", None} and looks_like_table(head, columns):
        return "csv"
    if named is None:
        raise unsupported(suffix)
    return named


def unsupported(suffix: str) -> InputError:
    advice = {
        **dict.fromkeys([".xls", ".ods", ".numbers"], "save it as .xlsx or CSV"),
        **dict.fromkeys([".tar", ".tgz", ".7z", ".rar"], "unpack it, or make a zip"),
        **dict.fromkeys([".bib", ".enw", ".enl", ".ciw"], "export RIS instead"),
    }.get(suffix, "use plain text, a table, RIS or one of PubMed's formats")
    return InputError(f"{suffix or 'this kind of file'} is not supported: {advice}")


def _is_abstract_text(head: str) -> bool:
    """A citation or a number first, and a PMID on a line of its own some paragraphs later."""
    first = " ".join(re.split(r"\n\s*\n", head, maxsplit=1)[0].split())
    is_numbered = bool(re.match(r"\d+[.:] ", first))
    is_citation = len(first) < 300 and bool(CITATION.search(first))
    if pmid := PMID_LINE.search(head):
        return (is_numbered or is_citation) and len(re.findall(r"\n *\n", head[: pmid.start()])) > 1
    return is_numbered and is_citation and "\nAuthor information:" in head
