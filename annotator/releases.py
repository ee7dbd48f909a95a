"""Releases: frozen, named zips of the gold, to go with a paper."""

import hashlib
import json
import re
import secrets
import tempfile
import zipfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from jinja2 import Template
from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from annotator import agreement, export_lines, gold
from annotator.exporting import Progress, each_document
from annotator.tables import ANAPHOR, NOUN, Document, Guide, Release, User, now
from annotator.workspace import Workspace
from resolver.document import fingerprint
from resolver.errors import InputError
from resolver.files import replacing

SPLITS = ("train", "dev", "test")
DEV_ONE_IN = 8  # Of those not held out, which makes a tenth of all.

_README = Path(__file__).with_name("release_readme.md")


def check_name(session: Session, name: str) -> None:
    if not re.fullmatch(r"[^\W_][\w.-]{0,59}", name):
        raise InputError("A release's name is up to 60 letters, digits, dots and hyphens.")
    if found := find(session, name):
        raise InputError(f"The release {found.name} exists and is frozen: choose another name.")


def find(session: Session, name: str) -> Release | None:
    return session.scalar(select(Release).filter_by(folded_name=name.casefold()))


def newest_first(session: Session) -> Sequence[Release]:
    return session.scalars(select(Release).order_by(Release.id.desc())).all()


def path_of(workspace: Workspace, release: Release) -> Path:
    return workspace.releases / release.file


def make(
    workspace: Workspace,
    name: str,
    documents: Select,
    *,
    with_text: bool = True,
    progress: Progress = lambda *_: None,
) -> Release:
    """Of those among the documents that have gold and are not put aside."""
    release = Release(name=name, folded_name=name.casefold(), has_text=with_text, created_at=now())
    release.file = f"{secrets.token_hex(8)}.zip"
    with workspace.reading() as session, tempfile.TemporaryDirectory() as temporary:
        check_name(session, name)
        ids = documents.where(Document.id.in_(gold.document_ids()))
        homes = session.scalars(ids.with_only_columns(Document.collection_id)).all()
        if not homes:
            raise InputError("None of these documents has gold, so there is nothing to release.")
        release.documents, release.collection_ids = len(homes), sorted(set(homes))
        folder = Path(temporary)
        _write_files(session, release, ids, folder, progress)
        with (
            replacing(path_of(workspace, release)) as partial,
            zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive,
        ):
            for path in sorted(folder.iterdir()):
                archive.write(path, f"{name}/{path.name}")
    release.sha256 = _sha256(path_of(workspace, release))
    with workspace.writing() as session:
        check_name(session, name)
        session.add(release)
    return release


def split_of(document: Document) -> str:
    """It never changes from one release to the next, unless the document changes collection."""
    if document.held_out or document.collection.is_test:
        return "test"
    return "train" if int(fingerprint("dev " + document.identity), 16) % DEV_ONE_IN else "dev"


def _write_files(
    session: Session, release: Release, ids: Select, folder: Path, progress: Progress
) -> None:
    people = list(session.scalars(select(User.id)))
    secrets.SystemRandom().shuffle(people)
    pseudonyms = {person: f"annotator-{number}" for number, person in enumerate(people, start=1)}
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    with ExitStack() as stack:
        files = {s: stack.enter_context((folder / f"{s}.jsonl").open("wb")) for s in SPLITS}
        for document in each_document(session, ids, progress):
            line = export_lines.gold_line(session, document, lambda user: pseudonyms[user.id])
            line |= {"split": (split := split_of(document)), "trees": []}
            for decision in line["decisions"]:  # People name each other in comments.
                decision["comment"] = None
            _count(line, counts, split)
            if not release.has_text:
                digest = hashlib.sha256(document.text.encode()).hexdigest()
                line = _without_text(line) | {"sha256": digest, "length": len(document.text)}
            files[split].write(json.dumps(line).encode() + b"\n")
    guides = session.scalars(select(Guide).order_by(Guide.version)).all()
    for guide in guides:
        (folder / f"guide-{guide.version}.md").write_bytes(guide.text.encode())
    measures = {ANAPHOR: agreement.ANAPHOR_MEASURES, NOUN: agreement.SENSE_MEASURE}
    figures = {
        measures[kind][name]: figure
        for kind in measures
        for name, figure in agreement.measure(session, kind, ids).overall.items()
    }
    readme = Template(_README.read_text("utf-8"), trim_blocks=True).render(
        release=release, splits=SPLITS, counts=counts, agreement=figures, guide=guides[-1].version
    )
    (folder / "README.md").write_bytes(readme.encode())
    sums = "".join(f"{_sha256(path)}  {path.name}\n" for path in sorted(folder.iterdir()))
    (folder / "SHA256SUMS").write_bytes(sums.encode())


def _count(line: dict[str, Any], counts: dict[str, Counter[str]], split: str) -> None:
    counts["documents"][split] += 1
    counts["documents with complete chains"][split] += line["chains_basis"] is not None
    counts["senses"][split] += len(line["senses"])
    counts["anaphors"][split] += len(line["gold"])
    for answer in line["gold"]:
        counts[f"anaphors of the kind `{answer['kind']}`"][split] += 1
        counts[f"anaphors on the basis `{answer['basis']}`"][split] += 1


def _without_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_text(part) for key, part in value.items() if key != "text"}
    return list(map(_without_text, value)) if isinstance(value, list) else value


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
