"""Which resolver, sense model and chain model a workspace uses."""

import hashlib
import re
import secrets
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from annotator import jobs
from annotator.tables import CHAINS, RESOLVER, SENSES, Version
from annotator.workspace import Workspace
from resolver.chains.models import CHAIN_STARTER, VERSLEY_STARTER, load_chain_model
from resolver.errors import InputError, ModelError
from resolver.pronouns.models import BASELINES, OZYURT_STARTER, STARTER, load_model
from resolver.senses.model import SENSE_STARTER, SenseModel

_STARTERS = {RESOLVER: STARTER, SENSES: SENSE_STARTER, CHAINS: CHAIN_STARTER}
_PAPERS = {"ozyurt": OZYURT_STARTER, "versley": VERSLEY_STARTER}


def active(session: Session, kind: str = RESOLVER) -> Version | None:
    """None while the starter is in use."""
    return session.scalar(select(Version).where(Version.kind == kind, Version.is_active))


def newest_first(session: Session, kind: str) -> list[Version]:
    return list(session.scalars(select(Version).filter_by(kind=kind).order_by(Version.id.desc())))


def new_file(workspace: Workspace) -> Path:
    return workspace.models / f"{secrets.token_hex(8)}.safetensors"


def add(session: Session, kind: str, file: Path, report: dict) -> Version:
    """If trained, it goes live unless it is worse. The file must be whole by now."""
    last = session.scalar(select(func.max(Version.number)).filter_by(kind=kind)) or 0
    version = Version(kind=kind, number=last + 1, file=file.name, is_active=False, report=report)
    session.add(version)
    session.flush()
    if report["verdict"] not in {"worse", "uploaded"}:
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


def load(workspace: Workspace, version: Version | None, kind: str = RESOLVER) -> Any:
    return load_file(path_of(workspace, version, kind), kind)


@lru_cache(maxsize=6)  # A version's file never changes.
def load_file(path: Path, kind: str) -> Any:
    if kind == RESOLVER:
        return load_model(str(path))
    return SenseModel.load(path) if kind == SENSES else load_chain_model(path)


def names(session: Session, kind: str) -> list[str]:
    """Of the models that can answer from the cached features."""
    others = [*_PAPERS, *BASELINES] if kind == RESOLVER else []
    return [*(version.name for version in newest_first(session, kind)), "starter", *others]


def load_named(workspace: Workspace, session: Session, kind: str, name: str) -> Any:
    """One of `names`, or a key from `key_of`."""
    if kind == RESOLVER and name in {*BASELINES, *_PAPERS}:
        return BASELINES.get(name) or load_file(_PAPERS[name], kind)
    found = next((v for v in newest_first(session, kind) if v.name == name), None)
    if found is None and name.partition("-")[0] != "starter":
        raise InputError(f"There is no model {name[:40]}.")
    return load(workspace, found, kind)


def has_seen(model: Any, fingerprint: str) -> bool:
    """Whether it was trained on the document, and has no fold to answer it without."""
    documents = getattr(model, "description", {}).get("documents", ())
    return not hasattr(model, "trained_on") and fingerprint in documents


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
