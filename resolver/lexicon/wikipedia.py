"""A MediaWiki API client, for nouns that WordNet lacks."""

import re
import time
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from resolver.errors import AnaphoraError
from resolver.lexicon.wordnet import WordNet

API = "https://en.wikipedia.org/w/api.php"

_TRIES = 3
_LONGEST_WAIT_SECONDS = 30
_MOST_CONTINUATIONS = 20
_LONGEST_TITLE_BYTES = 255
_ENTRY = re.compile(r"[*#]+[^\[\n]*\[\[([^\]|#:]+)")
_SECTION = re.compile(r"==+\s*(.*?)\s*==+\s*")
_AFTER_HEAD = re.compile(r" (?:of|in|by|for|from|with|to|on|and|that)\b.*| \(.*")


class WikipediaError(AnaphoraError):
    """It cannot be reached, or does not answer as MediaWiki does."""


@dataclass(frozen=True)
class Topic:
    title: str
    senses: tuple[str, ...]  # The entries of a disambiguation page; else just the title.
    categories: tuple[str, ...] = ()
    gloss: str = ""


@dataclass(frozen=True)
class Alignment:
    """The WordNet sense under which a noun belongs, and what Wikipedia says of it."""

    key: str
    gloss: str


class Wikipedia:
    """Asks one thing at a time, as Wikimedia's etiquette wants."""

    def __init__(self, contact: str, *, api: str = API, timeout: float = 10) -> None:
        self.api, self.timeout = api, timeout
        self._session = requests.Session()
        agent = f"AnaphoraWorkbench/{version('anaphora-workbench')} ({contact})"
        self._session.headers["User-Agent"] = f"{agent} {requests.utils.default_user_agent()}"

    def look_up(self, term: str) -> Topic | None:
        """None if there is no such page."""
        topic = self._topic(term)
        if topic and len(topic.senses) == 1 and topic.senses != (topic.title,):
            return self._topic(topic.senses[0])
        return topic

    def _topic(self, title: str) -> Topic | None:
        if re.search(r"[|#<>\[\]{}]", title) or len(title.encode()) > _LONGEST_TITLE_BYTES:
            return None  # No page has such a title, and "|" would ask for several.
        page = self._page(
            title,
            prop="pageprops|categories|extracts",
            ppprop="disambiguation",
            clshow="!hidden",
            cllimit=500,
            exintro=1,
            explaintext=1,
            exsentences=1,
        )
        if not page or "missing" in page or "invalid" in page:
            return None
        if "disambiguation" in page.get("pageprops", {}):
            return Topic(page["title"], self._entries(page["title"]))
        categories = tuple(c["title"].partition(":")[2] for c in page.get("categories", []))
        return Topic(page["title"], (page["title"],), categories, page.get("extract", ""))

    def _entries(self, title: str) -> tuple[str, ...]:
        page = self._page(title, prop="revisions", rvprop="content", rvslots="main")
        entries = []
        for revision in page.get("revisions", [])[:1]:
            for line in revision["slots"]["main"]["content"].splitlines():
                if (section := _SECTION.fullmatch(line)) and section[1].lower() == "see also":
                    break
                if entry := _ENTRY.match(line):
                    entries.append(entry[1].strip())
        return tuple(dict.fromkeys(entries))

    def _page(self, title: str, **parameters: Any) -> dict[str, Any]:
        """With the lists of all continuations joined."""
        query = {"action": "query", "format": "json", "formatversion": 2, "maxlag": 5}
        query |= {"titles": title, "redirects": 1, **parameters}
        page: dict[str, Any] = {}
        continuation: dict[str, str] = {}
        for _ in range(_MOST_CONTINUATIONS):
            reply = self._get(query | continuation)
            for part in reply.get("query", {}).get("pages", [])[:1]:
                page |= {
                    k: page.get(k, []) + v if isinstance(v, list) else v for k, v in part.items()
                }
            if not (continuation := reply.get("continue", {})):
                break
        return page

    def _get(self, parameters: dict[str, Any]) -> dict[str, Any]:
        for tries_left in reversed(range(_TRIES)):
            try:
                response = self._session.get(self.api, params=parameters, timeout=self.timeout)
                is_busy = response.status_code in {429, 503}
                if not is_busy:
                    response.raise_for_status()
                    reply = response.json()
                    if not isinstance(reply, dict):
                        raise WikipediaError("Wikipedia could not be reached (not its API's reply)")
                    if "error" not in reply:
                        return reply
                    if reply["error"]["code"] != "maxlag":  # Errors come with status 200.
                        raise WikipediaError(
                            f"Wikipedia refused the query ({reply['error']['code']})"
                        )
                wait = Retry().parse_retry_after(response.headers.get("Retry-After", "5"))
            except (requests.RequestException, InvalidHeader) as error:
                raise WikipediaError(
                    f"Wikipedia could not be reached ({type(error).__name__})"
                ) from error
            if wait > _LONGEST_WAIT_SECONDS or not tries_left:
                break
            time.sleep(wait)
        raise WikipediaError("Wikipedia is busy, and asks to be left alone for a while")


def align(topic: Topic, wordnet: WordNet) -> Alignment | None:
    """A topic with one sense goes under the commonest sense of its first category in WordNet.

    Few categories are there whole, so their head nouns are tried next.
    """
    heads = [_AFTER_HEAD.sub("", category).rpartition(" ")[2] for category in topic.categories]
    for name in (*topic.categories, *heads) if len(topic.senses) == 1 else ():
        if lemma := wordnet.noun_lemma(name):
            return Alignment(wordnet.senses(lemma)[0].key, topic.gloss)
    return None
