"""The web server, its worker and its clerk, started and stopped together."""

import gc
import logging
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any

import waitress

from annotator.accounts import invite_first_admin
from annotator.clerk import run_clerk
from annotator.home import BACKUPS
from annotator.running import start_child
from annotator.storage import without_server
from annotator.worker import run_worker
from annotator.workspace import Workspace
from resolver.errors import AnaphoraError
from resolver.files import sweep_partial
from resolver.limits import MAX_FILE_BYTES
from webapp.app import create_app
from webapp.site import Site

MOST_CONNECTIONS = 500  # A browser keeps up to six open.

_THREADS = 8
_RESTART_SECONDS = 5

log = logging.getLogger(__name__)


def serve(workspace: Workspace, site: Site, parser: str, say: Callable[[str], None]) -> None:
    """Returns after SIGTERM or Ctrl-C."""
    home = workspace.home
    refusal = f"Another server is already using {home}: stop it, or choose another with --home."
    with without_server(home, refusal), ExitStack() as stack, suppress(KeyboardInterrupt):
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        # A script's background job starts with SIGINT ignored.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        server = _listen(workspace, site)
        for folder in (home, workspace.models, workspace.releases, home / BACKUPS):
            sweep_partial(folder)
        token = invite_first_admin(workspace)
        stack.callback(workspace.engine.dispose)  # The last to close folds the log in.
        stack.callback(_Kept("worker", run_worker, home, parser).stop)
        stack.callback(_Kept("clerk", run_clerk, home).stop)
        # With a name such as localhost, there is a socket for each of its addresses.
        port = getattr(server, "effective_port", None) or server.effective_listen[0][1]
        local = site.local_address(port)
        public = f", for {site.url}/" if site.url else ""
        say(f"Anaphora Workbench is at {local}/{public} (workspace {home})")
        if token:
            say(f"Create the admin with this one-time link: {site.url or local}/welcome/{token}")
        gc.freeze()  # A full collection of all that was imported would hold up a dozen answers.
        sys.setswitchinterval(0.001)  # Each query gives up the GIL, and waits this long for it.
        server.run()


def _listen(workspace: Workspace, site: Site) -> Any:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    app = create_app(workspace, site)
    proxy = {"trusted_proxy": site.proxy, "trusted_proxy_headers": {"x-forwarded-for"}}
    try:
        return waitress.create_server(
            app,
            host=site.host,
            port=site.port,
            url_prefix=site.prefix,
            threads=_THREADS,
            connection_limit=MOST_CONNECTIONS,
            asyncore_use_poll=True,  # select() fails past 1,024 open files.
            max_request_body_size=MAX_FILE_BYTES + 1,  # Refused by its header, unread.
            **(proxy if site.url else {}),
        )
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise AnaphoraError(
            f"Cannot listen on {site.host} port {site.port} ({cause}): try --host or --port."
        ) from error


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
