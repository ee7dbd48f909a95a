"""One's tokens for the API. An admin sees and can revoke everyone's."""

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user
from sqlalchemy import delete

from annotator import api_tokens
from annotator.tables import ApiToken, User
from resolver.errors import InputError
from webapp.access import needs
from webapp.context import forget_reads, load, reading, workspace

blueprint = Blueprint("tokens", __name__, url_prefix="/tokens")


@blueprint.route("", methods=["GET", "POST"])
@needs("annotator")
def show() -> ResponseReturnValue:
    if request.method != "POST":
        return _page()
    try:
        with workspace().writing() as session:
            user = session.get_one(User, current_user.id)
            token = api_tokens.issue(session, user, request.form["name"])
    except InputError as error:
        return _page(problem=str(error)), 400
    return _page(token=token)


@blueprint.post("/<int:token_id>/revoke")
@needs("annotator")
def revoke(token_id: int) -> ResponseReturnValue:
    token = load(ApiToken, token_id)
    if token.user_id != current_user.id and not current_user.can_be("admin"):
        abort(404)
    with workspace().writing() as session:
        session.execute(delete(ApiToken).filter_by(id=token_id))
    flash(f"The token {token.name} is revoked.")
    return redirect(url_for(".show"))


def _page(**shown: str) -> str:
    forget_reads()
    tokens = api_tokens.listed(reading(), None if current_user.can_be("admin") else current_user.id)
    return render_template("tokens.html", tokens=tokens, **shown)
