"""Tokens by which a program acts as a person, with whatever role that person has at the time."""

import secrets
from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from annotator.accounts import LONGEST_NAME, hash_token
from annotator.tables import ApiToken, User
from resolver.errors import InputError

MOST_TOKENS = 50


def issue(session: Session, user: User, name: str) -> str:
    """Only its hash is kept."""
    if not 0 < len(name := name.strip()) <= LONGEST_NAME or not name.isprintable():
        raise InputError(f"A token's name needs 1 to {LONGEST_NAME} printable characters.")
    if not user.is_active:
        raise InputError(f"Reactivate {user.name} first.")
    if len(listed(session, user.id)) >= MOST_TOKENS:
        raise InputError(f"A person can have {MOST_TOKENS} tokens: revoke one first.")
    token = "aw_" + secrets.token_urlsafe(32)
    session.add(ApiToken(user_id=user.id, name=name, token_hash=hash_token(token)))
    return token


def owner_of(session: Session, token: str) -> User | None:
    its = ApiToken.token_hash == hash_token(token)
    return session.scalar(select(User).join(ApiToken).where(its, User.is_active))


def listed(session: Session, user_id: int | None) -> Sequence[ApiToken]:
    """Everyone's, for None."""
    query = select(ApiToken).order_by(ApiToken.user_id, ApiToken.id)
    return session.scalars(query.filter_by(user_id=user_id) if user_id else query).all()
