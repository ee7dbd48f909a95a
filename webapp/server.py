"""The web server, its worker and its clerk, started and stopped together."""

import logging
import signal
import sys
import threading
from collections.abc import Callable
from functools import partial

import waitress
from filelock import FileLock, Timeout

from annotator.accounts import invite_first_admin
from annotator.clerk import run_clerk
from annotator.running import start_child
from annotator.worker import run_worker
from annotator.workspace import Workspace
from resolver.errors import AnaphoraError
from resolver.limits import MAX_FILE_BYTES
from webapp.app import create_app

_THREADS = 8
_RESTART_SECONDS = 5

log = logging.getLogger(__name__)


def serve(
    workspace: Workspace, host: str, port: int, parser: str, say: Callable[[str], None]
) -> None:
    """Returns after SIGTERM or Ctrl-C. Port 0 takes any free one."""
    try:
        with FileLock(workspace.home / "serve.lock", timeout=0):
            _serve(workspace, host, port, parser, say)
    except Timeout as error:
        raise AnaphoraError(f"Another server is already using {workspace.home}.") from error


def _serve(
    workspace: Workspace, host: str, port: int, parser: str, say: Callable[[str], None]
) -> None:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        server = waitress.create_server(
            create_app(workspace),
            host=host,
            port=port,
            threads=_THREADS,
            max_request_body_size=2 * MAX_FILE_BYTES,
        )
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise AnaphoraError(
            f"Cannot listen on {host} port {port} ({cause}): try --host or --port."
        ) from error
    address = f"http://{f'[{host}]' if ':' in host else host}:{port or server.effective_port}"
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    children = [
        _Kept("worker", run_worker, workspace.home, parser),
        _Kept("clerk", run_clerk, workspace.home),
    ]
    try:
        say(f"Anaphora Workbench is at {address}/ (workspace {workspace.home})")
        if token := invite_first_admin(workspace):
            say(f"Create the admin with this one-time link: {address}/welcome/{token}")
        server.run()
    finally:
        for child in children:
            child.stop()


class _Kept:
    """Starts a process again if it dies; its jobs are rows, so nothing is lost."""

    def __init__(self, name: str, target: Callable[..., None], *arguments: object) -> None:
        self._name, self._start = name, partial(start_child, target, *arguments)
        self._process = self._start()
        self._stopping = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    def stop(self) -> None:
        self._stopping.set()
        self._watcher.join()
        self._process.terminate()
        self._process.join()

    def _watch(self) -> None:
        while not self._stopping.wait(_RESTART_SECONDS):
            if not self._process.is_alive():
                log.error(
                    "The %s stopped (exit status %s) and is being restarted.",
                    self._name,
                    self._process.exitcode,
                )
                self._process = self._start()
