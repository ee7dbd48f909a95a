import re

import pytest

from annotator import accounts
from annotator.roles import ROLES
from tests.support import PASSWORD, set_rules, user_id
from tests.webapp.routes import routes

PUBLIC = {"static", "healthz", "accounts.sign_in", "accounts.welcome"}
FOR_ANNOTATORS = (
    *("annotate.", "senses.", "lemmas.", "corpus.home", "search.show", "adjudicate.story"),
    *("guide.show", "guide.keys", "accounts.sign_out", "accounts.password", "tokens."),
    "chains.",
)
FOR_REVIEWERS = ("inspect.", "judging.", "errors.", "adjudicate.", "team.")


def least_role(endpoint):
    if endpoint.startswith(FOR_ANNOTATORS):
        return "annotator"
    return "reviewer" if endpoint.startswith(FOR_REVIEWERS) else "admin"


@pytest.mark.parametrize("role", [None, *ROLES])
def test_every_route_with_every_role(app, visit, role):
    visitor = visit(role)
    for endpoint, method, address in sorted(routes(app), key=lambda r: r[0] == "accounts.sign_out"):
        if endpoint in PUBLIC or endpoint.startswith("api."):  # test_api.py walks those.
            continue
        reply = visitor.get(address) if method == "GET" else visitor.post(address)
        if role is None:
            assert reply.location.startswith("/sign-in"), address
        else:
            is_allowed = ROLES.index(role) >= ROLES.index(least_role(endpoint))
            assert reply.status_code < 500 and (reply.status_code != 403) == is_allowed, address


def test_every_post_needs_its_csrf_token(app, visit):
    admin = visit("admin")
    for endpoint, method, address in routes(app):
        if method == "POST" and not endpoint.startswith("api."):
            reply = admin.client.post(address)
            assert reply.status_code == 400 and "CSRF" in reply.text, address


def test_no_get_writes(app, demo, visit):
    admin = visit("admin")
    with demo.engine.connect() as watcher:
        changes = watcher.connection.driver_connection.execute
        before = changes("PRAGMA data_version").fetchone()
        for _, method, address in routes(app):
            if method == "GET":
                admin.get(address)
        assert changes("PRAGMA data_version").fetchone() == before


def test_the_first_link_makes_one_admin_once(workspace, newcomer):
    outdated, token = (accounts.invite_first_admin(workspace) for _ in range(2))
    assert newcomer.get(f"/welcome/{outdated}").status_code == 404
    assert (
        "A password needs"
        in newcomer.post(f"/welcome/{token}", name="admin", password="short").text
    )
    assert newcomer.post(f"/welcome/{token}", name="admin", password=PASSWORD).status_code == 302
    assert newcomer.get("/admin").status_code == 200
    assert newcomer.post(f"/welcome/{token}", name="other", password=PASSWORD).status_code == 404
    assert accounts.invite_first_admin(workspace) is None


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [
        ("/errors?page=2", "/errors?page=2"),
        ("//example.org", "/"),
        ("/\\example.org", "/"),
        ("https://example.org", "/"),
    ],
)
def test_signing_in_returns_only_to_this_site(visit, wanted, reached):
    assert (
        visit().post(f"/sign-in?next={wanted}", name=" ADMIN", password=PASSWORD).location
        == reached
    )


def test_guessing_is_throttled(visit):
    visitor = visit()
    codes = [
        visitor.post("/sign-in", name="admin", password="wrong").status_code for _ in range(11)
    ]
    assert codes == [401] * 10 + [429]


def test_an_annotator_cannot_rule_or_open_another_groups_collection(demo, visit):
    annotator = visit("annotator")
    page = annotator.page("/annotate/1")
    assert annotator.key("/annotate/1?rule=1", page, kind="paper").status_code == 403
    set_rules(demo, "reviewer")
    assert annotator.key("/annotate/1", page, kind="paper").status_code == 403
    for address in ("/annotate/1", "/annotate/document/1", "/history/1"):
        assert annotator.get(address).status_code == 403
    assert "Veltrapine" not in annotator.get("/").text + annotator.get("/search?q=dose").text


def link_in(reply):
    return re.search(r"/welcome/[\w-]+", reply.text)[0]


def test_an_invitation_gives_its_role_once(visit):
    link, invited = link_in(visit("admin").post("/admin/people/invite", role="reviewer")), visit()
    assert invited.post(link, name="Annotator", password=PASSWORD).status_code == 400
    invited.post(link, name="new", password=PASSWORD)
    assert [invited.get(a).status_code for a in ("/errors", "/admin", link)] == [200, 403, 404]


@pytest.mark.parametrize("how", ["changed", "reset", "deactivated"])
def test_other_sign_ins_end(demo, visit, how):
    elsewhere, admin = visit("annotator"), visit("admin")
    address = f"/admin/people/{user_id(demo, 'annotator')}"
    if how == "changed":
        visit("annotator").post("/password", current=PASSWORD, password="another password")
    elif how == "reset":
        visit().post(link_in(admin.post(f"{address}/reset")), password="another password")
    else:
        admin.post(address, role="annotator", is_active="no")
    assert elsewhere.get("/").location == "/sign-in"
    tries = [
        visit().post("/sign-in", name="annotator", password=p)
        for p in (PASSWORD, "another password")
    ]
    assert [reply.status_code for reply in tries] == [401, 401 if how == "deactivated" else 302]


def test_the_last_admin_stays(demo, visit):
    admin = visit("admin")
    refused = admin.post(f"/admin/people/{user_id(demo, 'admin')}", role="reviewer")
    assert "needs one active admin" in refused.text and admin.get("/admin").status_code == 200
