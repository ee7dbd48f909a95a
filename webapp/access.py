"""Who may use which view. A view that does not say is for admins."""

import hmac
from collections.abc import Callable
from typing import Any, TypeVar

from flask import Flask, abort, current_app, g, redirect, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import LoginManager, UserMixin, current_user
from htmx_flask import request as htmx_request
from sqlalchemy import Row
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from annotator import accounts, api_tokens, collections, corpus
from annotator.tables import Document, Item, User
from annotator.viewer import Viewer
from webapp.context import load, reading

ANYONE = "anyone"
API_PREFIX = "/api/v1"

View = TypeVar("View", bound=Callable[..., Any])


class SignedIn(UserMixin):
    def __init__(self, user: User | Row, token: str = "") -> None:
        self.id, self.name, self.role = user.id, user.name, user.role
        self.token = token  # Of the sign-in; the cookie holds it.

    def get_id(self) -> str:
        return self.token

    @property
    def mark(self) -> str:
        """Tells a page's owner from whoever signs in later, here or in another workspace."""
        return hmac.new(
            current_app.config["SECRET_KEY"].encode(), b"%d" % self.id, "sha256"
        ).hexdigest()[:16]

    def can_be(self, role: str) -> bool:
        return accounts.has_role(self.role, role)


def init_app(app: Flask) -> None:
    manager = LoginManager(app)
    manager.user_loader(_load_user)
    manager.request_loader(_load_token_owner)
    app.before_request(_check_role)
    app.jinja_env.globals.update(
        viewer=viewer, seen_collections=lambda: collections.listed(reading(), viewer().sees)
    )


def needs(role: str) -> Callable[[View], View]:
    def mark(view: View) -> View:
        vars(view)["least_role"] = role
        return view

    return mark


def viewer() -> Viewer:
    if "viewer" not in g:
        g.viewer = Viewer.load(reading(), current_user.id, current_user.role)
    return g.viewer


def load_item(number: int, *, with_answers: bool = False) -> Item:
    """`with_answers` is for a view that shows what the model or other people said."""
    item = corpus.item_with_text(reading(), min(number, 2**62)) or abort(404)
    check_collection(item.collection_id, with_answers=with_answers)
    return item


def load_document(number: int, *, with_answers: bool = False) -> Document:
    document = load(Document, number)
    check_collection(document.collection_id, with_answers=with_answers)
    return document


def check_collection(number: int, *, with_answers: bool = False) -> None:
    if number not in viewer().sees:
        abort(403, "This is in a collection that you do not work on.")
    if with_answers and number in viewer().blind_to:
        abort(403, "You annotate this collection blind, so its other answers are closed to you.")


def check_answering(collection_id: int, *, is_ruling: bool) -> None:
    check_collection(collection_id, with_answers=is_ruling)
    if is_ruling and not viewer().is_reviewer:
        abort(403, "Ruling needs the role of reviewer.")
    if not is_ruling and collection_id not in viewer().works_on:
        abort(403, "You do not work on this collection.")


def is_api() -> bool:
    return request.path.startswith("/api/")


def _load_token_owner(_request: object) -> SignedIn | None:
    given = request.authorization
    if not (is_api() and given and given.type == "bearer" and given.token):
        return None
    user = api_tokens.owner_of(reading(), given.token)
    return SignedIn(user) if user else None


def _load_user(token: str) -> SignedIn | None:
    if is_api():  # It checks no CSRF token, so a cookie must count for nothing there.
        return None
    user = accounts.signed_in(reading(), token)
    return SignedIn(user, token) if user else None


def _check_role() -> ResponseReturnValue | None:
    if request.endpoint in (None, "static"):
        return None
    role = getattr(current_app.view_functions[request.endpoint], "least_role", "admin")
    if role == ANYONE:
        return None
    if not current_user.is_authenticated:
        if is_api():
            message = "Send a token that is in force, as Authorization: Bearer TOKEN."
            raise Unauthorized(message, www_authenticate=WWWAuthenticate("bearer"))
        if htmx_request.htmx:
            abort(401, "You have been signed out. Reload the page to sign in.")
        is_return_wanted = request.method == "GET" and request.path != "/"
        wanted = request.script_root + request.full_path.rstrip("?") if is_return_wanted else None
        return redirect(url_for("accounts.sign_in", next=wanted))
    if not current_user.can_be(role):
        abort(403, f"This needs the role of {role}; yours is {current_user.role}.")
    return None
