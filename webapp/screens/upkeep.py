"""Downloading backups."""

import tempfile
import threading
from datetime import UTC, datetime

from flask import Blueprint, abort, render_template, send_file
from flask.typing import ResponseReturnValue

from annotator import backups as archives
from annotator import storage
from annotator.tables import now
from webapp.access import viewer
from webapp.context import forget_reads, workspace

blueprint = Blueprint("upkeep", __name__, url_prefix="/admin")

_MAKING = threading.Lock()  # Each holds a thread, and room on the disk for two copies.


@blueprint.get("/backups")
def backups() -> ResponseReturnValue:
    return _page()


@blueprint.post("/backups")
def download() -> ResponseReturnValue:
    """The file has no name on disk, so it goes however the download ends."""
    _refuse_the_blind()
    forget_reads()
    home = workspace().home
    if not _MAKING.acquire(blocking=False):
        return _page(problem="A backup is being made already. Try again when it is done."), 409
    try:
        with storage.explaining(home):
            file = tempfile.TemporaryFile(dir=home)  # noqa: SIM115
            archives.write(home, file, scratch=home)
    finally:
        _MAKING.release()
    size = file.tell()
    file.seek(0)
    name = f"anaphora-backup-{now():%Y-%m-%d-%H%M}.zip"
    response = send_file(file, as_attachment=True, download_name=name)
    response.content_length = size
    return response


@blueprint.get("/backups/<name>")
def download_kept(name: str) -> ResponseReturnValue:
    _refuse_the_blind()
    by_name = {path.name: path for path in archives.kept(workspace().home)}
    return send_file(by_name.get(name) or abort(404), as_attachment=True)


def _refuse_the_blind() -> None:
    if viewer().blind_to:
        abort(403, "A backup has the answers of a collection that you annotate blind.")


def _page(problem: str = "") -> str:
    found = ((path.name, path.stat()) for path in archives.kept(workspace().home))
    kept = [
        (name, datetime.fromtimestamp(stat.st_mtime, UTC).replace(tzinfo=None), stat.st_size)
        for name, stat in found
    ]
    return render_template("backups.html", kept=kept, problem=problem)
