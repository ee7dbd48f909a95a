"""Who may use which view. A view that does not say is for admins."""

from collections.abc import Callable
from typing import Any, TypeVar

from flask import Flask, abort, current_app, redirect, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import LoginManager, UserMixin, current_user
from htmx_flask import request as htmx_request

from annotator.accounts import has_role
from annotator.tables import User
from webapp.context import reading

ANYONE = "anyone"

View = TypeVar("View", bound=Callable[..., Any])


class SignedIn(UserMixin):
    def __init__(self, user: User) -> None:
        self.id, self.name, self.role = user.id, user.name, user.role

    def can_be(self, role: str) -> bool:
        return has_role(self.role, role)


def init_app(app: Flask) -> None:
    LoginManager(app).user_loader(_load_user)
    app.before_request(_check_role)


def needs(role: str) -> Callable[[View], View]:
    def mark(view: View) -> View:
        vars(view)["least_role"] = role
        return view

    return mark


def _load_user(number: str) -> SignedIn | None:
    user = reading().get(User, int(number))
    return SignedIn(user) if user else None


def _check_role() -> ResponseReturnValue | None:
    if request.endpoint in (None, "static"):
        return None
    role = getattr(current_app.view_functions[request.endpoint], "least_role", "admin")
    if role == ANYONE:
        return None
    if not current_user.is_authenticated:
        if htmx_request.htmx:
            abort(401, "You have been signed out. Reload the page to sign in.")
        is_return_wanted = request.method == "GET" and request.path != "/"
        wanted = request.script_root + request.full_path.rstrip("?") if is_return_wanted else None
        return redirect(url_for("accounts.sign_in", next=wanted))
    if not current_user.can_be(role):
        abort(403, f"This needs the role of {role}; yours is {current_user.role}.")
    return None
