"""What one person may see and answer. Every page and route that shows answers asks here."""

from dataclasses import dataclass

from sqlalchemy import bindparam, exists, select
from sqlalchemy.orm import Session

from annotator.accounts import has_role
from annotator.tables import BIN, Collection, Document, Member
from resolver.document import fingerprint

_IS_MEMBER = exists().where(
    Member.collection_id == Collection.id, Member.user_id == bindparam("user_id")
)
_COLLECTIONS = (
    select(Collection.id, Collection.is_for_everyone, Collection.is_blind, _IS_MEMBER)
    .where(Collection.id != BIN)
    .order_by(Collection.id)
)


@dataclass(frozen=True)
class Viewer:
    """The last three hold ids of collections."""

    id: int
    is_reviewer: bool
    works_on: tuple[int, ...]
    sees: tuple[int, ...]
    blind_to: tuple[int, ...]  # Whatever their role: no suggestion, and no one else's answer.

    @classmethod
    def load(cls, session: Session, user_id: int, role: str) -> "Viewer":
        rows = session.connection().execute(_COLLECTIONS, {"user_id": user_id}).all()
        is_reviewer = has_role(role, "reviewer")
        works_on = tuple(number for number, is_open, _, is_member in rows if is_open or is_member)
        return cls(
            user_id,
            is_reviewer,
            works_on,
            tuple(row.id for row in rows) if is_reviewer else works_on,
            tuple(number for number, _, is_blind, is_member in rows if is_blind and is_member),
        )

    @classmethod
    def operator(cls, session: Session) -> "Viewer":
        """Whoever runs a command has the workspace's files, and so sees everything."""
        return cls.load(session, 0, "admin")

    @property
    def sees_answers(self) -> tuple[int, ...]:
        return tuple(number for number in self.sees if number not in self.blind_to)

    def is_blind_to_text(self, session: Session, text: str) -> bool:
        """Whether it is that of one of their blind documents, pasted for the model to resolve."""
        same = Document.fingerprint.in_({fingerprint(text), fingerprint(text.strip())})
        theirs = select(Document.id).where(same, Document.collection_id.in_(self.blind_to))
        return session.scalar(theirs.limit(1)) is not None
