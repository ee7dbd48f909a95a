"""People, their roles and passwords, and the links that invite them."""

import hashlib
import secrets
import threading
from datetime import timedelta
from functools import cache

from sqlalchemy import Row, bindparam, delete, select
from sqlalchemy.orm import Session
from werkzeug.security import check_password_hash, generate_password_hash

from annotator.roles import ROLES
from annotator.tables import ApiToken, Invitation, Lease, SignIn, User, now
from annotator.workspace import Workspace
from resolver.errors import InputError

SHORTEST_PASSWORD = 8
LONGEST_PASSWORD = 1000
LONGEST_NAME = 80
INVITATION_LASTS = timedelta(days=7)
SIGN_IN_LASTS = timedelta(days=30)

_AN_ADMIN = select(User.id).where(User.role == "admin", User.is_active).limit(1)
_DROP_FIRST_LINK = delete(Invitation).filter_by(expires_at=None)
_SIGNED_IN = (
    select(User.id, User.name, User.role)
    .join(SignIn)
    .where(SignIn.token_hash == bindparam("hash"), SignIn.created_at > bindparam("since"))
    .where(User.is_active)
)
_HASHING = threading.Lock()  # Each hash takes 32 MB, and a server has many threads.


def add_user(workspace: Workspace, name: str, password: str, role: str) -> User:
    hashed = _hash_password(password)
    with workspace.writing() as session:
        return _insert(session, name, hashed, role)


def find_user(session: Session, name: str) -> User | None:
    return session.scalar(select(User).where(User.folded_name == fold_name(name)))


def named(session: Session, name: str) -> User:
    if not (user := find_user(session, name)):
        raise InputError(f"There is no user named {name}.")
    return user


def stand_in(session: Session, name: str) -> User:
    """For the author of imported decisions. If new, they are deactivated and have no password."""
    if not (user := find_user(session, name)):
        user = _insert(session, name, "", ROLES[0])
        user.is_active = False
    return user


def everyone(session: Session) -> list[User]:
    return list(session.scalars(select(User).order_by(User.is_active.desc(), User.folded_name)))


def authenticate(session: Session, name: str, password: str) -> User | None:
    user = find_user(session, name)
    # An unknown name costs as long as a known one, so timing does not reveal who has an account.
    with _HASHING:
        matches = check_password_hash((user and user.password_hash) or _decoy_hash(), password)
    return user if matches and user and user.is_active else None


def start_sign_in(workspace: Workspace, user: User) -> str:
    """A token for one browser. Only its hash is kept."""
    token = secrets.token_urlsafe(24)
    with workspace.writing() as session:
        current = session.get_one(User, user.id)
        if current.password_hash != user.password_hash or not current.is_active:
            raise InputError("This account has just been changed. Sign in again.")
        session.execute(delete(SignIn).where(SignIn.created_at < now() - SIGN_IN_LASTS))
        session.add(SignIn(token_hash=hash_token(token), user_id=user.id))
    return token


def signed_in(session: Session, token: str) -> Row | None:
    """The id, name and role of its user. Every request asks, so it builds no object."""
    asked = {"hash": hash_token(token), "since": now() - SIGN_IN_LASTS}
    return session.connection().execute(_SIGNED_IN, asked).first()


def end_sign_in(workspace: Workspace, token: str) -> None:
    with workspace.writing() as session:
        session.execute(delete(SignIn).filter_by(token_hash=hash_token(token)))


def has_role(held: str, needed: str) -> bool:
    return ROLES.index(held) >= ROLES.index(needed)


def fold_name(name: str) -> str:
    return name.strip().casefold()


def change_password(workspace: Workspace, user_id: int, password: str, *, is_reset: bool) -> User:
    """Ends every sign-in of theirs. A reset, which needs no old password, revokes tokens too."""
    hashed = _hash_password(password)
    with workspace.writing() as session:
        return _set_password(session, session.get_one(User, user_id), hashed, is_reset=is_reset)


def change_access(session: Session, user_id: int, *, role: str, is_active: bool) -> User:
    """A deactivated person's answers stay, and what they held goes back to the queue."""
    user = session.get_one(User, user_id)
    user.role, user.is_active = role, is_active
    if not session.scalar(_AN_ADMIN):
        raise InputError("The workspace needs one active admin: make someone else one first.")
    if not is_active:
        for table in (SignIn, Lease, Invitation, ApiToken):
            session.execute(delete(table).filter_by(user_id=user_id))
    return user


def invite(session: Session, role: str, user: User | None = None) -> str:
    """A token for a newcomer or, for a user, one that replaces any earlier reset link."""
    if user:
        session.execute(delete(Invitation).filter_by(user_id=user.id))
    session.execute(delete(Invitation).where(Invitation.expires_at < now()))
    token = secrets.token_urlsafe(24)
    details = {"user_id": user.id if user else None, "expires_at": now() + INVITATION_LASTS}
    session.add(Invitation(token_hash=hash_token(token), role=role, **details))
    return token


def invite_first_admin(workspace: Workspace) -> str | None:
    """A new token, which replaces any earlier one; None once there is an admin."""
    with workspace.writing() as session:
        if session.scalar(_AN_ADMIN):
            return None
        token = secrets.token_urlsafe(24)
        session.execute(_DROP_FIRST_LINK)
        session.add(Invitation(token_hash=hash_token(token), role="admin"))
    return token


def find_invitation(session: Session, token: str) -> Invitation | None:
    found = session.get(Invitation, hash_token(token))
    return None if found and found.expires_at and found.expires_at < now() else found


def accept_invitation(workspace: Workspace, token: str, name: str, password: str) -> User:
    hashed = _hash_password(password)
    with workspace.writing() as session:
        if not (invitation := find_invitation(session, token)):
            raise InputError("This link has been used already.")
        if invitation.user:
            return _set_password(session, invitation.user, hashed, is_reset=True)
        session.delete(invitation)
        return _insert(session, name, hashed, invitation.role)


def _hash_password(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise InputError(f"A password needs {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters.")
    with _HASHING:
        return generate_password_hash(password)


def _set_password(session: Session, user: User, hashed: str, *, is_reset: bool) -> User:
    user.password_hash = hashed
    # Whoever had the old password could have made a token with it.
    for table in (SignIn, Invitation, ApiToken) if is_reset else (SignIn, Invitation):
        session.execute(delete(table).filter_by(user_id=user.id))
    return user


def _insert(session: Session, name: str, hashed: str, role: str) -> User:
    name = name.strip()
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise InputError(f"A name needs 1 to {LONGEST_NAME} printable characters.")
    if find_user(session, name):
        raise InputError(f"There is already a user named {name}.")
    if role == "admin":  # The printed link must not outlive its purpose.
        session.execute(_DROP_FIRST_LINK)
    session.add(
        user := User(name=name, folded_name=fold_name(name), role=role, password_hash=hashed)
    )
    session.flush()
    return user


def hash_token(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


@cache
def _decoy_hash() -> str:
    return generate_password_hash(secrets.token_hex())
