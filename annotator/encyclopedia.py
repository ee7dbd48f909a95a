"""Wikipedia for a workspace: off until an admin switches it on, cached, and never in the way."""

import logging
import os
import time
from dataclasses import asdict, replace

from sqlalchemy import update
from sqlalchemy.orm import Session

from annotator import jobs, settings
from annotator.settings import WikipediaUse
from annotator.tables import Analysis, WikipediaTopic
from annotator.workspace import Workspace
from resolver.errors import InputError
from resolver.lexicon.wikipedia import API, Alignment, Topic, Wikipedia, WikipediaError, align
from resolver.lexicon.wordnet import load_wordnet

API_SETTING = "ANAPHORA_WIKIPEDIA_API"
LONGEST_CONTACT = 200
_REST_SECONDS = 300  # After a failure, lest every noun wait for its own time-out.

log = logging.getLogger(__name__)


def configure(session: Session, *, is_on: bool, contact: str) -> None:
    """Switching it on analyses again the documents that went without."""
    contact = contact.strip()
    is_sendable = (
        0 < len(contact) <= LONGEST_CONTACT and contact.isascii() and contact.isprintable()
    )
    if is_on and not is_sendable:
        raise InputError(
            "Wikipedia asks for a contact: give an e-mail or web address, in plain ASCII."
        )
    settings.write(session, WikipediaUse(is_on, contact[:LONGEST_CONTACT]))
    if is_on:
        session.execute(update(Analysis).where(~Analysis.used_wikipedia).values(is_outdated=True))
        jobs.ensure_open(session, "analyse")


class CachedWikipedia:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.is_complete = False  # Whether every noun since `begin` got its answer.
        self._client: Wikipedia | None = None
        self._is_on = False
        self._failed_at = 0.0

    def begin(self) -> None:
        """Reads the settings afresh, for the next batch of documents."""
        with self.workspace.reading() as session:
            use = settings.read(session, WikipediaUse)
        is_resting = bool(use.problem) and time.time() < self._failed_at + _REST_SECONDS
        self.is_complete = self._is_on = use.is_on
        api = os.environ.get(API_SETTING) or API
        self._client = Wikipedia(use.contact, api=api) if use.is_on and not is_resting else None

    def __call__(self, term: str) -> Alignment | None:
        topic = self._topic(term) if self._is_on else None
        return align(topic, load_wordnet()) if topic else None

    def _topic(self, term: str) -> Topic | None:
        with self.workspace.reading() as session:
            if row := session.get(WikipediaTopic, term):
                return Topic(**row.topic) if row.topic else None
        if self._client:
            try:
                topic = self._client.look_up(term)
            except WikipediaError as error:
                log.warning("%s; analysis goes on without it.", error)
                self._client, self._failed_at = None, time.time()
                with self.workspace.writing() as session:
                    use = settings.read(session, WikipediaUse)
                    settings.write(session, replace(use, problem=str(error)))
            else:
                with self.workspace.writing() as session:
                    session.merge(WikipediaTopic(term=term, topic=asdict(topic) if topic else None))
                return topic
        self.is_complete = False
        return None
