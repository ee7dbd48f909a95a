"""The annotation guide, in versions."""

from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from annotator.tables import Guide
from resolver.errors import InputError

FIRST_GUIDE = Path(__file__).with_name("first_guide.md")
LONGEST_GUIDE = 100_000
LONGEST_NOTE = 300

_CURRENT = select(func.max(Guide.version))


def ensure_first(session: Session) -> None:
    if not current_version(session):
        session.add(Guide(version=1, note="The first version", text=FIRST_GUIDE.read_text("utf-8")))


def current_version(session: Session) -> int:
    return session.connection().scalar(_CURRENT) or 0


def current(session: Session) -> Guide:
    return session.get_one(Guide, current_version(session))


def newest_first(session: Session) -> Sequence[Guide]:
    return session.scalars(select(Guide).order_by(Guide.version.desc())).all()


def revise(session: Session, text: str, note: str, user_id: int, *, based_on: int) -> Guide:
    latest, note = current(session), note.strip()
    if text.strip() == latest.text.strip():
        return latest
    if based_on != latest.version:
        raise InputError(
            f"Version {latest.version} was saved while you were editing. "
            "Read it, then save again to replace it."
        )
    if not 0 < len(text.strip()) <= LONGEST_GUIDE:
        raise InputError(f"The guide needs 1 to {LONGEST_GUIDE:,} characters.")
    if not 0 < len(note) <= LONGEST_NOTE:
        raise InputError(f"Say what changed, in up to {LONGEST_NOTE} characters.")
    session.add(guide := Guide(version=latest.version + 1, note=note, text=text, user_id=user_id))
    return guide
