"""A client of NCBI's E-utilities: searching PubMed, and fetching abstracts by PMID."""

import json
import os
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from resolver.errors import AnaphoraError, InputError
from resolver.formats.identifiers import parse_pmids, read_pmid
from resolver.formats.markup import elements, text_of
from resolver.formats.pubmed_xml import TAGS, read_pubmed_xml
from resolver.formats.records import Contents, Entry, Record, Skipped

__all__ = ["MOST_RESULTS", "PubMed", "PubMedError", "Search", "parse_pmids"]

API = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"
API_SETTING = "ANAPHORA_PUBMED_API"
KEY_SETTING = "NCBI_API_KEY"
EMAIL_SETTING = "ANAPHORA_PUBMED_EMAIL"

MOST_RESULTS = 9_999  # PubMed gives no more of a search, however it is paged.
PMIDS_A_BATCH = 200
NOT_RETURNED = "not in PubMed"

_TRIES = 5
_LONGEST_WAIT_SECONDS = 60
_LONGEST_QUERY = 20_000
_LONGEST_GET = 1_000  # Characters of parameters; more are posted.
_MARGIN = 1.1  # Requests that leave evenly may arrive closer together.
_BUSY = {408, 429, 500, 502, 503, 504}
_LASTING = re.compile(r"(?i)invalid|empty term|syntax|cannot be larger|illegal")
_NO_SUCH_IDS = re.compile(r"(?i)id list is empty|no correct ids")

T = TypeVar("T")


class PubMedError(AnaphoraError):
    """It cannot be reached, or refuses the request."""


class _Passing(Exception):
    """A fault that another try may not meet."""

    def __init__(self, cause: str, wait: float = 0) -> None:
        super().__init__(cause)
        self.wait = wait


@dataclass(frozen=True)
class Search:
    count: int  # Of all matches, however many PMIDs were asked for.
    pmids: tuple[str, ...] = ()
    translation: str = ""  # The query as PubMed understood it.
    notes: tuple[str, ...] = ()  # Sentences for the user: words that it ignored, and the cap.


class PubMed:
    """Clients in one process share one rate limit: 3 requests a second, or 10 with a key."""

    _lock = threading.Lock()
    _next_request: dict[str, float] = {}  # By the API's address.

    def __init__(
        self,
        *,
        api: str = API,
        key: str | None = None,
        email: str | None = None,
        timeout: float = 60,
        tries: int = _TRIES,
        first_wait: float = 1,
    ) -> None:
        """Each wait before another try is twice the one before."""
        self.api, self.key, self.email = api.rstrip("/"), key, email
        self.timeout, self.tries, self.first_wait = timeout, tries, first_wait
        self._session = requests.Session()

    @classmethod
    def from_settings(cls, **options: Any) -> "PubMed":
        api, key, email = (
            os.environ.get(name, "").strip() for name in (API_SETTING, KEY_SETTING, EMAIL_SETTING)
        )
        return cls(**{"api": api or API, "key": key or None, "email": email or None, **options})

    def count(self, query: str) -> int:
        return self.search(query, 0).count

    def search(self, query: str, limit: int = MOST_RESULTS) -> Search:
        """The first `limit` matches, in PubMed's order: those added last come first."""
        if not (query := " ".join(query.split())):
            raise InputError("Type a PubMed query first.")
        if len(query) > _LONGEST_QUERY:
            raise InputError(f"The query is past the limit of {_LONGEST_QUERY:,} characters.")
        wanted = min(max(limit, 0), MOST_RESULTS)
        pmids: list[str] = []
        while True:
            page = {"term": query, "retstart": len(pmids), "retmax": wanted - len(pmids)}
            found = self._ask("esearch", page, _read_search)
            pmids += found.pmids
            if not found.pmids or len(pmids) >= min(wanted, found.count):
                break
        notes = found.notes
        if limit >= MOST_RESULTS and found.count > MOST_RESULTS:
            notes += (
                f"PubMed gives only the first {MOST_RESULTS:,} of the {found.count:,} matches: "
                "for the rest, search a range of years at a time, as in AND 2020:2022[dp].",
            )
        return Search(found.count, tuple(dict.fromkeys(pmids))[:wanted], found.translation, notes)

    def fetch(self, pmids: Iterable[str], batch: int = PMIDS_A_BATCH) -> Iterator[Contents]:
        """A batch at a time, in order. Each distinct PMID is one record or one skipped row."""
        wanted = list(dict.fromkeys(map(read_pmid, pmids)))
        for start in range(0, len(wanted), batch):
            asked = wanted[start : start + batch]
            found = self._ask("efetch", {"id": ",".join(asked)}, _read_articles)
            entries = [found.get(p) or Skipped(f"PMID {p}", NOT_RETURNED, p) for p in asked]
            yield Contents(
                "PubMed",
                [entry for entry in entries if isinstance(entry, Record)],
                [entry for entry in entries if isinstance(entry, Skipped)],
                format="pubmed-xml",
            )

    def _ask(self, utility: str, parameters: dict[str, Any], read: Callable[[bytes], T]) -> T:
        identity = {"tool": "anaphora-workbench", "email": self.email, "api_key": self.key}
        parameters = {"db": "pubmed", "retmode": "xml", **parameters, **identity}
        for tried in range(1, self.tries + 1):
            try:
                return read(self._request(f"{self.api}/{utility}.fcgi", parameters))
            except _Passing as fault:
                cause, wait = str(fault), max(fault.wait, self.first_wait * 2 ** (tried - 1))
            except InputError as error:
                cause, wait = f"its reply cannot be read: {error}", self.first_wait
            if tried == self.tries or wait > _LONGEST_WAIT_SECONDS:
                break
            time.sleep(wait)
        raise PubMedError(self._without_key(f"PubMed did not answer ({cause}): try again later."))

    def _request(self, address: str, parameters: dict[str, Any]) -> bytes:
        """The body, unless it is an error; those come with any status, 200 among them."""
        is_long = sum(len(str(value).encode()) for value in parameters.values()) > _LONGEST_GET
        send = partial(self._session.request, url=address, timeout=self.timeout)
        self._wait_for_turn()
        try:
            response = send("POST", data=parameters) if is_long else send("GET", params=parameters)
        except requests.RequestException as error:  # Its message would show the key.
            if isinstance(error, ValueError):
                raise PubMedError(f"{API_SETTING} is not a web address: {self.api!r}") from None
            raise _Passing(f"it could not be reached: {type(error).__name__}") from None
        status, said = response.status_code, _error_in(response.content)
        if status == 200 and not said:
            return response.content
        if _NO_SUCH_IDS.search(said):
            return b"<PubmedArticleSet/>"
        cause = said or f"HTTP {status}"
        if status in _BUSY or (status == 200 and not _LASTING.search(said)):
            raise _Passing(cause, _asked_wait(response))
        advice = f"; check {KEY_SETTING}" if "api key" in said.lower() else ""
        raise PubMedError(self._without_key(f"PubMed refused the request ({cause}){advice}."))

    def _wait_for_turn(self) -> None:
        with self._lock:
            time.sleep(max(self._next_request.get(self.api, 0) - time.monotonic(), 0))
            self._next_request[self.api] = time.monotonic() + _MARGIN / (10 if self.key else 3)

    def _without_key(self, message: str) -> str:
        return message.replace(self.key, "the API key") if self.key else message


def _error_in(body: bytes) -> str:
    if body.lstrip().startswith(b"{"):
        try:
            said = str(json.loads(body).get("error", ""))
        except ValueError:
            said = ""
    else:
        found = re.search(rb"<ERROR>([^<]*)", body)
        said = (found[1].decode(errors="replace").strip() or "an unnamed error") if found else ""
    return " ".join(said.split())[:200]


def _asked_wait(response: requests.Response) -> float:
    try:
        return Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    except InvalidHeader:
        return 0


def _read_search(body: bytes) -> Search:
    for result in elements([body], ["eSearchResult"]):
        if not (count := text_of(result.find("Count")).strip()).isdecimal():
            break
        notes = [
            f"PubMed did not find {text_of(part)!r}, and left it out of the search."
            for part in result.xpath("ErrorList/* | WarningList/QuotedPhraseNotFound")
        ]
        notes += [f"PubMed ignored {text_of(p)!r}." for p in result.iterfind("*/PhraseIgnored")]
        pmids = tuple(read_pmid(text_of(pmid).strip()) for pmid in result.iterfind("IdList/Id"))
        return Search(int(count), pmids, text_of(result.find("QueryTranslation")), tuple(notes))
    raise InputError("it is not the result of a search")


def _read_articles(body: bytes) -> dict[str | None, Entry]:
    if b"<PubmedArticleSet" not in body:
        raise InputError("it is not PubMed XML")
    return {entry.pmid: entry for entry in read_pubmed_xml(elements([body], TAGS), "PubMed")}
