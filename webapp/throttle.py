"""Slows the guessing of passwords."""

import threading
import time
from collections import deque

MOST_FAILURES = 10
SECONDS = 60


class Throttle:
    def __init__(self) -> None:
        self._failures: deque[tuple[float, object]] = deque()
        self._lock = threading.Lock()

    def is_blocked(self, who: object) -> bool:
        with self._lock:
            while self._failures and self._failures[0][0] < time.monotonic() - SECONDS:
                self._failures.popleft()
            return sum(failed == who for _, failed in self._failures) >= MOST_FAILURES

    def note_failure(self, who: object) -> None:
        with self._lock:
            self._failures.append((time.monotonic(), who))
