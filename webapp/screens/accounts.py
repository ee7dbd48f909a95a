"""Signing in and out, one-time links, and changing one's password."""

import re

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user, login_user, logout_user

from annotator import accounts, api_tokens
from annotator.tables import User
from resolver.errors import InputError
from webapp import throttle
from webapp.access import ANYONE, SignedIn, needs
from webapp.context import reading, workspace

blueprint = Blueprint("accounts", __name__)

_TOO_MANY = "Too many tries. Wait a minute."


@blueprint.route("/sign-in", methods=["GET", "POST"])
@needs(ANYONE)
def sign_in() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("sign_in.html")
    if not throttle.may_guess(name := request.form["name"]):
        return render_template("sign_in.html", problem=_TOO_MANY), 429, throttle.RETRY_AFTER
    if not (user := _authenticate(name, request.form["password"])):
        return render_template("sign_in.html", problem="The name or the password is wrong."), 401
    _start_sign_in(user)
    wanted = request.args.get("next", "")
    stays_on_site = re.fullmatch(r"/(?!/)[\w/?&=%.,:+*~-]*", wanted, flags=re.ASCII)
    is_ours = stays_on_site and wanted.startswith(request.script_root + "/")
    return redirect(wanted if is_ours else url_for("corpus.home"))


@blueprint.post("/sign-out")
@needs("annotator")
def sign_out() -> ResponseReturnValue:
    accounts.end_sign_in(workspace(), current_user.token)
    logout_user()
    return redirect(url_for(".sign_in"))


@blueprint.route("/welcome/<token>", methods=["GET", "POST"])
@needs(ANYONE)
def welcome(token: str) -> ResponseReturnValue:
    if not (invitation := accounts.find_invitation(reading(), token)):
        abort(404, "This link has been used, has expired or was replaced. Ask for a new one.")
    if request.method != "POST":
        return render_template("welcome.html", invitation=invitation)
    try:
        user = accounts.accept_invitation(
            workspace(), token, request.form.get("name", ""), request.form["password"]
        )
    except InputError as error:
        return render_template("welcome.html", invitation=invitation, problem=str(error)), 400
    _start_sign_in(user)
    return redirect(url_for("corpus.home"))


@blueprint.route("/password", methods=["GET", "POST"])
@needs("annotator")
def password() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("password.html")
    if not throttle.may_guess(current_user.name):
        return render_template("password.html", problem=_TOO_MANY), 429, throttle.RETRY_AFTER
    if not _authenticate(current_user.name, request.form["current"]):
        return render_template("password.html", problem="The current password is wrong."), 400
    try:
        user = accounts.change_password(
            workspace(), current_user.id, request.form["password"], is_reset=False
        )
    except InputError as error:
        return render_template("password.html", problem=str(error)), 400
    _start_sign_in(user)
    flash("Your password is changed, and your other sign-ins have ended.")
    if api_tokens.listed(reading(), user.id):
        flash("Your API tokens still work. If someone else knew the old password, revoke them.")
    return redirect(url_for("corpus.home"))


def _authenticate(name: str, password: str) -> User | None:
    if user := accounts.authenticate(reading(), name, password):
        throttle.forgive_guess(name)
    return user


def _start_sign_in(user: User) -> None:
    token = accounts.start_sign_in(workspace(), user)
    if current_user.is_authenticated:  # This browser is about to forget it.
        accounts.end_sign_in(workspace(), current_user.token)
    login_user(SignedIn(user, token))
