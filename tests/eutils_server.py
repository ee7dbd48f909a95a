"""A local server that answers as NCBI's E-utilities do, about invented articles."""

import os
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock
from urllib.parse import parse_qsl, urlparse
from xml.sax.saxutils import escape

FIRST_PMID = 90_000_000
# How many articles each query finds; any other finds none. Their PMIDs fall from FIRST_PMID.
COUNTS = {"veltrapine": 5, "schizophrenia": 450, "cancer": 42_249}
WITHOUT_ABSTRACT = str(FIRST_PMID - 2)
LOWEST_PMID = 80_000_000  # The server knows of none below it.
KEY = "a-valid-key"
CAP = 9_999

_DECLARATION = '<?xml version="1.0" encoding="UTF-8" ?>\n'
_SEARCH_TYPE = '<!DOCTYPE eSearchResult PUBLIC "-//NLM//DTD esearch 20060628//EN" "esearch.dtd">\n'
_FETCH_TYPE = (
    '<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle, 1st January 2025//EN" '
    '"pubmed_250101.dtd">\n'
)


def pmids_of(query):
    return [str(FIRST_PMID - number) for number in range(COUNTS.get(query, 0))]


def text_of(pmid):
    """The document that the article should become."""
    return (
        f"Invented trial {pmid}.\nMETHODS: Patients took veltrapine, and they kept a diary.\n"
        f"RESULTS: It blocked D2 receptors in group {pmid}."
    )


def article(pmid):
    abstract = (
        '<Abstract><AbstractText Label="METHODS">Patients took veltrapine, and they kept a diary.'
        '</AbstractText><AbstractText Label="RESULTS">It blocked D<sub>2</sub> receptors in '
        f"group {pmid}.</AbstractText></Abstract>"
    )
    return (
        f'<PubmedArticle><MedlineCitation><PMID Version="1">{pmid}</PMID><Article>'
        f"<ArticleTitle>Invented trial {pmid}.</ArticleTitle>"
        f"{'' if pmid == WITHOUT_ABSTRACT else abstract}</Article></MedlineCitation><PubmedData>"
        f'<ArticleIdList><ArticleId IdType="doi">10.5555/Trial.{pmid}</ArticleId></ArticleIdList>'
        "</PubmedData></PubmedArticle>"
    )


def search_error(message):
    """As a reply for `scripted`: such errors come with status 200."""
    body = f"{_DECLARATION}{_SEARCH_TYPE}<eSearchResult><ERROR>{message}</ERROR></eSearchResult>"
    return 200, {}, body


def _search(query, page_size):
    term, start = query.get("term", ""), int(query.get("retstart", 0))
    if not term:
        return search_error("Empty term and query_key - nothing todo")
    if start >= CAP:
        return search_error("Search Backend failed: 'retstart' cannot be larger than 9998.")
    pmids = pmids_of(term)[:CAP][start : start + min(int(query.get("retmax", 20)), page_size)]
    ids = "".join(f"<Id>{pmid}</Id>\n" for pmid in pmids)
    nothing = (
        f"<ErrorList><PhraseNotFound>{escape(term)}</PhraseNotFound></ErrorList>"
        "<WarningList><OutputMessage>No items found.</OutputMessage></WarningList>"
    )
    body = (
        f"{_DECLARATION}{_SEARCH_TYPE}<eSearchResult><Count>{COUNTS.get(term, 0)}</Count>"
        f"<RetMax>{len(pmids)}</RetMax><RetStart>{start}</RetStart><IdList>\n{ids}</IdList>"
        f'<TranslationSet/><QueryTranslation>"{escape(term)}"[All Fields]</QueryTranslation>'
        f"{'' if term in COUNTS else nothing}</eSearchResult>"
    )
    return 200, {}, body


def _fetch(query):
    pmids = sorted(pmid for pmid in query["id"].split(",") if int(pmid) >= LOWEST_PMID)
    articles = "\n".join(map(article, pmids))
    return 200, {}, f"{_DECLARATION}{_FETCH_TYPE}<PubmedArticleSet>{articles}</PubmedArticleSet>"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(urlparse(self.path).query)

    def do_POST(self):
        self.answer(self.rfile.read(int(self.headers["Content-Length"])).decode())

    def answer(self, encoded):
        query = dict(parse_qsl(encoded))
        utility = urlparse(self.path).path.rpartition("/")[2].removesuffix(".fcgi")
        sent = {"utility": utility, "method": self.command, "time": time.monotonic()}
        self.server.requests.append(query | sent)
        scripted = self.server.scripted.pop(0) if self.server.scripted else None
        status, headers, body = scripted or self.reply(utility, query)
        if status is None:  # Hangs until the test is over.
            self.server.closing.wait()
            return
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def reply(self, utility, query):
        if (key := query.get("api_key", KEY)) != KEY:
            return 400, {}, f'{{"error":"API key invalid","api-key":"{key}","type":"invalid"}}'
        if query.get("db") != "pubmed" or utility not in {"esearch", "efetch"}:
            return 404, {}, "<html>Not found</html>"
        if self.command == "GET" and query.get("id", "").count(",") >= 200:
            return 414, {}, "<html>Request-URI Too Long</html>"
        return _search(query, self.server.page_size) if utility == "esearch" else _fetch(query)

    def log_message(self, *_):
        pass


@contextmanager
def eutils_server():
    """Points the settings at itself, with the valid key.

    Replies put in `scripted`, as status, headers and body, are given first; None there is a
    normal reply. `requests` has each one's parameters, with its `utility`, `method` and `time`.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.scripted, server.closing = [], [], threading.Event()
        server.page_size = CAP
        server.api = f"http://127.0.0.1:{server.server_port}/entrez/eutils"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            with mock.patch.dict(os.environ, ANAPHORA_PUBMED_API=server.api, NCBI_API_KEY=KEY):
                yield server
        finally:
            server.closing.set()
            server.shutdown()
