"""Which model a workspace uses."""

import hashlib
import re
from functools import cache
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from annotator.tables import Version
from annotator.workspace import Workspace
from resolver.errors import ModelError
from resolver.pronouns.models import STARTER


def active(session: Session) -> Version | None:
    """None while the starter is in use."""
    return session.scalar(select(Version).where(Version.is_active))


def newest_first(session: Session) -> list[Version]:
    return list(session.scalars(select(Version).order_by(Version.id.desc())))


def key_of(version: Version | None) -> str:
    """Recorded with every prediction and decision. Each release's starter has its own."""
    return version.name if version else _starter_key()


def path_of(workspace: Workspace, version: Version | None) -> Path:
    return workspace.models / version.file if version else STARTER


def locate(workspace: Workspace, name: str) -> str:
    """Turns "default" and "v3" into files, and leaves other names for the library."""
    with workspace.reading() as session:
        if name == "default":
            return str(path_of(workspace, active(session)))
        if not (numbered := re.fullmatch(r"v?(\d{1,9})", name)):
            return name
        if not (version := session.get(Version, int(numbered[1]))):
            raise ModelError(f"The workspace {workspace.home} has no version {name}.")
        return str(path_of(workspace, version))


@cache
def _starter_key() -> str:
    return "starter-" + hashlib.sha256(STARTER.read_bytes()).hexdigest()[:8]
