"""Signing in and out, one-time links, and changing one's password."""

import re

from flask import Blueprint, abort, current_app, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user, login_user, logout_user

from annotator import accounts
from resolver.errors import InputError
from webapp.access import ANYONE, SignedIn, needs
from webapp.context import reading, workspace
from webapp.throttle import Throttle

blueprint = Blueprint("accounts", __name__)
blueprint.record_once(lambda state: state.app.extensions.update(throttle=Throttle()))


@blueprint.route("/sign-in", methods=["GET", "POST"])
@needs(ANYONE)
def sign_in() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("sign_in.html")
    name, throttle = request.form["name"], current_app.extensions["throttle"]
    who = accounts.fold_name(name)[: accounts.LONGEST_NAME]
    if throttle.is_blocked(who):
        return render_template("sign_in.html", problem="Too many tries. Wait a minute."), 429
    if not (user := accounts.authenticate(reading(), name, request.form["password"])):
        throttle.note_failure(who)
        return render_template("sign_in.html", problem="The name or the password is wrong."), 401
    login_user(SignedIn(user))
    wanted = request.args.get("next", "")
    stays_on_site = re.fullmatch(r"/(?!/)[\w/?&=%.,:+*~-]*", wanted, flags=re.ASCII)
    return redirect(wanted if stays_on_site else url_for("corpus.home"))


@blueprint.post("/sign-out")
@needs("annotator")
def sign_out() -> ResponseReturnValue:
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
    login_user(SignedIn(user))
    return redirect(url_for("corpus.home"))


@blueprint.route("/password", methods=["GET", "POST"])
@needs("annotator")
def password() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("password.html")
    who, throttle = accounts.fold_name(current_user.name), current_app.extensions["throttle"]
    if throttle.is_blocked(who):
        return render_template("password.html", problem="Too many tries. Wait a minute."), 429
    if not accounts.authenticate(reading(), current_user.name, request.form["current"]):
        throttle.note_failure(who)
        return render_template("password.html", problem="The current password is wrong."), 400
    try:
        user = accounts.change_password(workspace(), current_user.id, request.form["password"])
    except InputError as error:
        return render_template("password.html", problem=str(error)), 400
    login_user(SignedIn(user))
    flash("Your password is changed, and your other sign-ins have ended.")
    return redirect(url_for("corpus.home"))
