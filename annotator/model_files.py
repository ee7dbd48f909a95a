"""Taking in a model file from elsewhere."""

import shutil
from pathlib import Path
from typing import IO, Any

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from annotator import caches, senses, versions
from annotator.tables import CHAINS, NOUN, RESOLVER, SENSES, Analysis, Item, Prediction, Version
from annotator.workspace import Workspace
from resolver.arrays import kind_of, load_arrays
from resolver.errors import InputError
from resolver.files import replacing
from resolver.pronouns.cases import FAST, FEATURE_SET

_KINDS = {"senses": SENSES, "chains": CHAINS} | dict.fromkeys(
    ("resolver", "ozyurt", "versley"), RESOLVER
)


def add(workspace: Workspace, stream: IO[bytes], name: str) -> Version:
    """It is tried on one document first, and stays inactive."""
    path = versions.new_file(workspace)
    with replacing(path) as partial, partial.open("wb") as file:
        shutil.copyfileobj(stream, file)
    try:
        with workspace.reading() as session:
            kind = _check(session, path)
    except Exception as error:  # Damage can take any form.
        path.unlink()
        cause = str(error).replace(str(path), "it").rstrip(".") or type(error).__name__
        raise InputError(f"{name} is refused: {cause[:300]}.") from error
    with workspace.writing() as session:
        return versions.add(session, kind, path, {"verdict": "uploaded", "file": name})


def _check(session: Session, path: Path) -> str:
    if (stored := kind_of(path)) not in _KINDS:
        raise InputError(
            "it is damaged, or no model of this workbench. Only its own .safetensors files are "
            "read; a pickle, which would run code, never is"
        )
    if not all(np.isfinite(array).all() for array in load_arrays(path, str(stored))[0].values()):
        raise InputError("some of its weights are not numbers")
    kind = _KINDS[str(stored)]
    model = versions.load_file(path, kind)
    if FAST in getattr(model, "needs", ()):
        raise InputError("it is a fast model, which is for `anaphora resolve` only")
    _try(session, model, kind)
    return kind


def _try(session: Session, model: Any, kind: str) -> None:
    current = select(Item).join(Analysis, Analysis.document_id == Item.document_id)
    current = current.where(Analysis.feature_set == FEATURE_SET).limit(1)
    if kind == SENSES:
        nouns = current.where(Item.kind == NOUN, Item.confidence.is_not(None))
        senses.judge(session, model, session.scalars(nouns).all())
    elif item := session.scalar(current.join(Prediction, Prediction.item_id == Item.id)):
        parsed = caches.parsed(session, item.document_id)
        if kind == CHAINS:
            model.chains(parsed)
        for case in (
            caches.cases_of(session, item.document_id, parsed).values() if kind == RESOLVER else ()
        ):
            model.predict(case)
