"""People, their roles and passwords, and the link that creates the first admin."""

import hashlib
import secrets
from functools import cache

from sqlalchemy import delete, select
from sqlalchemy.orm import Session
from werkzeug.security import check_password_hash, generate_password_hash

from annotator.roles import ROLES
from annotator.tables import Invitation, User
from annotator.workspace import Workspace
from resolver.errors import InputError

SHORTEST_PASSWORD = 8
LONGEST_PASSWORD = 1000
LONGEST_NAME = 80


def add_user(workspace: Workspace, name: str, password: str, role: str) -> User:
    user = _new_user(name, password, role)
    with workspace.writing() as session:
        return _insert(session, user)


def authenticate(session: Session, name: str, password: str) -> User | None:
    user = session.scalar(select(User).where(User.folded_name == fold_name(name)))
    # An unknown name costs as long as a known one, so timing does not reveal who has an account.
    matches = check_password_hash(user.password_hash if user else _decoy_hash(), password)
    return user if matches else None


def has_role(held: str, needed: str) -> bool:
    return ROLES.index(held) >= ROLES.index(needed)


def fold_name(name: str) -> str:
    return name.strip().casefold()


def invite_first_admin(workspace: Workspace) -> str | None:
    """A new token, which replaces any earlier one; None once there is an admin."""
    with workspace.writing() as session:
        if session.scalar(select(User.id).where(User.role == "admin").limit(1)):
            return None
        token = secrets.token_urlsafe(24)
        session.execute(delete(Invitation))
        session.add(Invitation(token_hash=_hash(token), role="admin"))
    return token


def find_invitation(session: Session, token: str) -> Invitation | None:
    return session.get(Invitation, _hash(token))


def accept_invitation(workspace: Workspace, token: str, name: str, password: str) -> User:
    user = _new_user(name, password, ROLES[0])
    with workspace.writing() as session:
        if not (invitation := find_invitation(session, token)):
            raise InputError("This link has been used already.")
        user.role = invitation.role
        session.delete(invitation)
        return _insert(session, user)


def _new_user(name: str, password: str, role: str) -> User:
    name = name.strip()
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise InputError(f"A name needs 1 to {LONGEST_NAME} printable characters.")
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise InputError(f"A password needs {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters.")
    hashed = generate_password_hash(password)
    return User(name=name, folded_name=fold_name(name), password_hash=hashed, role=role)


def _insert(session: Session, user: User) -> User:
    if session.scalar(select(User.id).where(User.folded_name == user.folded_name)):
        raise InputError(f"There is already a user named {user.name}.")
    if user.role == "admin":  # The printed link must not outlive its purpose.
        session.execute(delete(Invitation))
    session.add(user)
    session.flush()
    return user


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


@cache
def _decoy_hash() -> str:
    return generate_password_hash(secrets.token_hex())
