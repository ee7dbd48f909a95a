"""Which resolver and which sense model a workspace uses."""

import hashlib
import re
import secrets
from functools import cache
from pathlib import Path

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from annotator import jobs
from annotator.tables import CHAINS, RESOLVER, SENSES, Version
from annotator.workspace import Workspace
from resolver.chains.models import CHAIN_STARTER
from resolver.errors import ModelError
from resolver.pronouns.models import STARTER
from resolver.senses.model import SENSE_STARTER

_STARTERS = {RESOLVER: STARTER, SENSES: SENSE_STARTER, CHAINS: CHAIN_STARTER}


def active(session: Session, kind: str = RESOLVER) -> Version | None:
    """None while the starter is in use."""
    return session.scalar(select(Version).where(Version.kind == kind, Version.is_active))


def newest_first(session: Session, kind: str) -> list[Version]:
    return list(session.scalars(select(Version).filter_by(kind=kind).order_by(Version.id.desc())))


def new_file(workspace: Workspace) -> Path:
    return workspace.models / f"{secrets.token_hex(8)}.safetensors"


def add(session: Session, kind: str, file: Path, report: dict) -> Version:
    """It goes live unless it is worse. The file must be whole before this row names it."""
    last = session.scalar(select(func.max(Version.number)).filter_by(kind=kind)) or 0
    version = Version(kind=kind, number=last + 1, file=file.name, is_active=False, report=report)
    session.add(version)
    session.flush()
    if report["verdict"] != "worse":
        activate(session, kind, version.id)
    return version


def activate(session: Session, kind: str, version_id: int | None) -> None:
    """None goes back to the starter."""
    session.execute(update(Version).filter_by(kind=kind).values(is_active=False))
    session.execute(update(Version).filter_by(kind=kind, id=version_id).values(is_active=True))
    jobs.ensure_open(session, "analyse")


def key_of(version: Version | None, kind: str = RESOLVER) -> str:
    """Recorded with every prediction and decision. Each release's starter has its own."""
    return version.name if version else starter_key(_STARTERS[kind])


def path_of(workspace: Workspace, version: Version | None, kind: str = RESOLVER) -> Path:
    return workspace.models / version.file if version else _STARTERS[kind]


def locate(workspace: Workspace, name: str) -> str:
    """Turns "default" and "v3" into files, and leaves other names for the library."""
    with workspace.reading() as session:
        if name == "default":
            return str(path_of(workspace, active(session)))
        if not (numbered := re.fullmatch(r"v?(\d{1,9})", name)):
            return name
        version = session.scalar(select(Version).filter_by(kind=RESOLVER, number=int(numbered[1])))
    if not version:
        raise ModelError(f"The workspace {workspace.home} has no version {name}.")
    return str(path_of(workspace, version))


def locate_senses(workspace: Workspace) -> Path:
    return _locate_active(workspace, SENSES)


def locate_chains(workspace: Workspace) -> Path:
    return _locate_active(workspace, CHAINS)


def _locate_active(workspace: Workspace, kind: str) -> Path:
    with workspace.reading() as session:
        return path_of(workspace, active(session, kind), kind)


@cache
def starter_key(path: Path) -> str:
    return "starter-" + hashlib.sha256(path.read_bytes()).hexdigest()[:8]
