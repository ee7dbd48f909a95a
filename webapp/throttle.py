"""Limits on the rate of requests, and on the guessing of passwords."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from time import monotonic

from flask import Flask, current_app, request
from werkzeug.exceptions import TooManyRequests

from annotator.accounts import LONGEST_NAME, fold_name

SECONDS = 60
MOST_REQUESTS = 12_000  # From one address. Twenty fast annotators send 2,400.
MOST_GUESSES = 10  # At one name from one address, so a stranger elsewhere locks no one out.
MOST_GUESSES_AT_A_NAME = 50
MOST_GUESSES_FROM_AN_ADDRESS = 50
RETRY_AFTER = {"Retry-After": str(SECONDS)}


@dataclass
class _Window:
    ends: float
    count: int = 0


class _Counts:
    """Each key's minute starts with its first event. Those that are over take no memory."""

    def __init__(self) -> None:
        self._windows: OrderedDict[Hashable, _Window] = OrderedDict()
        self._lock = threading.Lock()

    def take(self, limits: Mapping[Hashable, int]) -> bool:
        """Counts one for every key or, if any is at its limit, for none."""
        with self._lock:
            now, windows = monotonic(), self._windows
            while windows and next(iter(windows.values())).ends <= now:
                windows.popitem(last=False)
            if any(key in windows and windows[key].count >= limits[key] for key in limits):
                return False
            for key in limits:
                windows.setdefault(key, _Window(now + SECONDS)).count += 1
            return True

    def give_back(self, limits: Mapping[Hashable, int]) -> None:
        with self._lock:
            for window in filter(None, map(self._windows.get, limits)):
                window.count = max(window.count - 1, 0)


def init_app(app: Flask) -> None:
    app.extensions["throttle"] = _Counts()
    app.before_request(_count_request)


def may_guess(name: str) -> bool:
    """It counts as wrong until it is forgiven, so guesses sent at the same time gain nothing."""
    return current_app.extensions["throttle"].take(_guess_limits(name))


def forgive_guess(name: str) -> None:
    current_app.extensions["throttle"].give_back(_guess_limits(name))


def _guess_limits(name: str) -> dict[Hashable, int]:
    name = fold_name(name)[:LONGEST_NAME]
    return {
        ("guess", name, request.remote_addr): MOST_GUESSES,
        ("name", name): MOST_GUESSES_AT_A_NAME,
        ("address", request.remote_addr): MOST_GUESSES_FROM_AN_ADDRESS,
    }


def _count_request() -> None:
    if not current_app.extensions["throttle"].take({request.remote_addr: MOST_REQUESTS}):
        message = f"Up to {MOST_REQUESTS:,} requests a minute can come from one address."
        raise TooManyRequests(message, retry_after=SECONDS)
