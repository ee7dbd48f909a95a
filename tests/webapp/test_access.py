import re

import pytest

from annotator import accounts
from annotator.roles import ROLES
from tests.support import PASSWORD

PUBLIC = {"static", "healthz", "accounts.sign_in", "accounts.welcome"}


def least_role(endpoint):
    if endpoint.startswith(("annotate.", "senses.")) or endpoint in {
        "corpus.home",
        "accounts.sign_out",
    }:
        return "annotator"
    return "reviewer" if endpoint.startswith(("inspect.", "errors.")) else "admin"


def routes(app):
    for rule in app.url_map.iter_rules():
        for method in rule.methods & {"GET", "POST"}:
            yield (
                rule.endpoint,
                method,
                re.sub(r"<.+?>", "1", re.sub(r"<any\((\w+).+?>", r"\1", rule.rule)),
            )


@pytest.mark.parametrize("role", [None, *ROLES])
def test_every_route_with_every_role(app, visit, role):
    visitor = visit(role)
    for endpoint, method, address in sorted(routes(app), key=lambda r: r[0] == "accounts.sign_out"):
        if endpoint in PUBLIC:
            continue
        reply = visitor.get(address) if method == "GET" else visitor.post(address)
        if role is None:
            assert reply.location.startswith("/sign-in"), address
        else:
            is_allowed = ROLES.index(role) >= ROLES.index(least_role(endpoint))
            assert reply.status_code < 500 and (reply.status_code != 403) == is_allowed, address


def test_every_post_needs_its_csrf_token(app, visit):
    admin = visit("admin")
    for _, method, address in routes(app):
        if method == "POST":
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
