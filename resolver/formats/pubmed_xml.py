"""PubMed XML, as E-utilities and the annual baseline give it: articles and books."""

from collections.abc import Iterable, Iterator

from resolver.formats.abstracts import abstract_entry
from resolver.formats.identifiers import find_doi, read_pmid
from resolver.formats.markup import Element, text_of
from resolver.formats.records import Entry, Skipped, blaming

TAGS = ("PubmedArticle", "PubmedBookArticle", "DeleteCitation", "DeleteDocument")

# Paths are whole, since references and comments have PMIDs and DOIs too.
_TITLES = ("ArticleTitle", "Book/BookTitle", "VernacularTitle")
_DOIS = (
    "PubmedData/ArticleIdList/ArticleId[@IdType='doi']",
    "MedlineCitation/Article/ELocationID[@EIdType='doi']",
    "BookDocument/ArticleIdList/ArticleId[@IdType='doi']",
    "PubmedBookData/ArticleIdList/ArticleId[@IdType='doi']",
)
_NO_LABEL = {"", "UNLABELLED", "UNASSIGNED"}


def read_pubmed_xml(articles: Iterable[Element], name: str) -> Iterator[Entry]:
    for number, article in enumerate(articles, start=1):
        where = f"record {number}"
        with blaming(where):
            if article.tag.startswith("Delete"):
                entries: list[Entry] = [
                    Skipped(f"PMID {pmid.text}", "deleted from PubMed") for pmid in article
                ]
            else:
                entries = [_entry(article, f"{name}-{number}", where)]
        yield from entries


def _entry(article: Element, name: str, where: str) -> Entry:
    citation = _first(article, ("MedlineCitation", "BookDocument"))
    if citation is None:
        return Skipped(where, "no citation")
    written = text_of(citation.find("PMID")).strip()
    pmid = read_pmid(written) if written else None
    work = _first(citation, ("Article", "."))
    titles = (text_of(work.find(path)) for path in _TITLES)
    return abstract_entry(
        next((title for title in titles if title.strip()), ""),
        map(_section, work.iterfind("Abstract/AbstractText")),
        pmid=pmid,
        doi=find_doi(text_of(_first(article, _DOIS))),
        name=name,
        where=f"PMID {pmid}" if pmid else where,
    )


def _section(element: Element) -> str:
    label, text = element.get("Label", "").strip().rstrip(":"), text_of(element)
    return text if label.upper() in _NO_LABEL else f"{label}: {text}"


def _first(element: Element, paths: Iterable[str]) -> Element:
    return next((found for path in paths if (found := element.find(path)) is not None), None)
