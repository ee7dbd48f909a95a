"""Inviting people, and changing their roles, passwords and access."""

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import delete, select

from annotator import accounts
from annotator.roles import ROLES
from annotator.tables import Invitation, User, now
from resolver.errors import InputError
from webapp.context import forget_reads, load, reading, workspace

blueprint = Blueprint("people", __name__, url_prefix="/admin/people")


@blueprint.get("")
def show() -> ResponseReturnValue:
    return _page()


@blueprint.post("/invite")
def invite() -> ResponseReturnValue:
    with workspace().writing() as session:
        token = accounts.invite(session, _role())
    return _page(link=_link(token), purpose=f"creates one {_role()}")


@blueprint.post("/<int:user_id>/reset")
def reset(user_id: int) -> ResponseReturnValue:
    user = load(User, user_id)
    if not user.is_active:
        abort(400, f"Reactivate {user.name} first.")
    with workspace().writing() as session:
        token = accounts.invite(session, user.role, user)
    return _page(link=_link(token), purpose=f"sets a new password for {user.name}")


@blueprint.post("/<int:user_id>")
def change(user_id: int) -> ResponseReturnValue:
    user = load(User, user_id)
    is_active = request.form.get("is_active", user.is_active, type=lambda value: value == "yes")
    try:
        with workspace().writing() as session:
            accounts.change_access(session, user.id, role=_role(), is_active=is_active)
    except InputError as error:
        return _page(problem=str(error)), 400
    flash(f"{user.name}: {_role() if is_active else 'deactivated; their answers stay'}.")
    return redirect(url_for(".show"))


@blueprint.post("/withdraw")
def withdraw() -> ResponseReturnValue:
    with workspace().writing() as session:
        session.execute(delete(Invitation).filter_by(token_hash=request.form["invitation"]))
    return redirect(url_for(".show"))


def _role() -> str:
    return role if (role := request.form["role"]) in ROLES else abort(400, "That is not a role.")


def _link(token: str) -> str:
    return url_for("accounts.welcome", token=token, _external=True)


def _page(**shown: str) -> str:
    forget_reads()
    unused = select(Invitation).where(Invitation.expires_at > now()).order_by(Invitation.expires_at)
    return render_template(
        "people.html",
        people=accounts.everyone(reading()),
        invitations=reading().scalars(unused).all(),
        roles=ROLES,
        **shown,
    )
