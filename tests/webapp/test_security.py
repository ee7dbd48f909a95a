import io
import re
from datetime import timedelta

import lxml.html
import pytest
from sqlalchemy import update

from annotator import accounts, api_tokens, clerk, collections, guide, remarks
from annotator.analysis import Analyser
from annotator.importing import import_files
from annotator.tables import Collection, Item, SignIn, now
from resolver.errors import InputError
from resolver.formats.records import Contents, Record
from tests.support import PASSWORD, by, decide, suggestions, user_id
from tests.webapp.conftest import Visitor
from tests.webapp.routes import routes
from webapp import throttle
from webapp.app import create_app
from webapp.site import Site

# No spaces, so that it stays in one piece wherever words are kept.
MARKUP = "\"'></title></text></textarea><xss/onload=go()>"


@pytest.fixture
def clock(monkeypatch):
    """Stands still until the test moves it."""
    monkeypatch.setattr(throttle, "monotonic", lambda: time[0])
    return (time := [0.0])


@pytest.fixture
def alone(workspace):
    accounts.add_user(workspace, "admin", PASSWORD, "admin")
    return workspace


def copy_of(visitor):
    client = visitor.client.application.test_client()
    client.set_cookie("anaphora", visitor.client.get_cookie("anaphora").value)
    return client


def test_signing_out_ends_that_sign_in_wherever_its_cookie_is_and_no_other(visit):
    here, elsewhere = visit("annotator"), visit("annotator")
    copied = copy_of(here)
    assert copied.get("/").status_code == 200
    here.post("/sign-out")
    assert [client.get("/").status_code for client in (here, copied, elsewhere)] == [302, 302, 200]


def test_a_sign_in_ends_when_replaced_or_old_and_reactivation_brings_none_back(demo, visit):
    visitor = visit("annotator")
    copied = copy_of(visitor)
    visitor.post("/sign-in", name="reviewer", password=PASSWORD)
    assert [client.get("/").status_code for client in (copied, visitor)] == [302, 200]
    with demo.writing() as session:
        long_ago = now() - accounts.SIGN_IN_LASTS - timedelta(minutes=1)
        session.execute(update(SignIn).values(created_at=long_ago))
    assert visitor.get("/").status_code == 302
    visitor, number = visit("annotator"), user_id(demo, "annotator")
    for is_active in (False, True):
        with demo.writing() as session:
            accounts.change_access(session, number, role="annotator", is_active=is_active)
    assert visitor.get("/").status_code == 302


def test_a_password_that_changes_during_a_sign_in_lets_no_one_in(alone):
    with alone.reading() as session:
        user = accounts.authenticate(session, "admin", PASSWORD)
    accounts.change_password(alone, user.id, "another password", is_reset=True)
    with pytest.raises(InputError, match="just been changed"):
        accounts.start_sign_in(alone, user)


def test_a_reset_revokes_api_tokens_and_a_change_by_their_owner_does_not(alone):
    admin = Visitor(create_app(alone), "admin")
    token = re.search(r"aw_[\w-]+", admin.post("/tokens", name="script").text)[0]

    def works():
        with alone.reading() as session:
            return bool(api_tokens.owner_of(session, token))

    admin.post("/password", current=PASSWORD, password="another password")
    assert works() and "tokens still work" in admin.get("/").text
    link = re.search(r"/welcome/[\w-]+", admin.post("/admin/people/1/reset").text)[0]
    admin.post(link, password=PASSWORD)
    assert not works()


def test_guesses_are_limited_by_name_and_address_and_lock_no_one_else_out(
    alone, clock, monkeypatch
):
    for name, most in {"": 2, "_AT_A_NAME": 4, "_FROM_AN_ADDRESS": 3}.items():
        monkeypatch.setattr(throttle, f"MOST_GUESSES{name}", most)
    visitor = Visitor(create_app(alone))

    def tries(host, *names, password="wrong"):
        visitor.client.environ_base["REMOTE_ADDR"] = f"127.0.0.{host}"
        return [visitor.post("/sign-in", name=n, password=password).status_code for n in names]

    assert tries(1, "admin", " ADMIN", "admin", "other", "third") == [401, 401, 429, 401, 429]
    assert tries(1, "admin", password=PASSWORD) == [429]
    assert tries(2, *["admin"] * 3, password=PASSWORD) == [302] * 3
    assert tries(3, "admin", "admin") + tries(4, "admin") == [401, 401, 429]
    clock[0] += throttle.SECONDS
    assert tries(1, "admin", password=PASSWORD) == [302]


def test_requests_are_limited_for_each_address(workspace, clock, monkeypatch):
    monkeypatch.setattr(throttle, "MOST_REQUESTS", 2)
    client = create_app(workspace).test_client()
    assert [client.get("/healthz").status_code for _ in range(3)] == [200, 200, 429]
    refused = client.get("/api/v1/documents")
    assert refused.json["status"] == 429 and refused.headers["Retry-After"] == "60"
    assert client.get("/healthz", environ_base={"REMOTE_ADDR": "127.0.0.2"}).status_code == 200
    clock[0] += throttle.SECONDS
    assert client.get("/healthz").status_code == 200


@pytest.mark.parametrize(
    ("site", "known", "unknown"),
    [
        ({}, ["LOCALHOST:80", "127.0.0.1:9", "[::1]:9"], ["a.example", "192.0.2.1", "localhost@a"]),
        ({"host": "0.0.0.0"}, ["192.0.2.1:8000", "localhost"], ["127.0.0.1.example"]),
        ({"url": "https://Lab.example"}, ["lab.example", "127.0.0.1:9"], ["x.lab.example"]),
    ],
)
def test_unknown_host_headers_are_refused(workspace, site, known, unknown):
    client = create_app(workspace, Site(**site)).test_client(use_cookies=False)  # It has no socket.
    for host in (*known, *unknown):
        reply = client.get("/healthz", environ_overrides={"HTTP_HOST": host})
        assert reply.status_code == (200 if host in known else 400), host


@pytest.mark.parametrize("url", ["lab.example", "ftp://a", "https://a/b?c", "https://a/../b"])
def test_a_wrong_url_is_refused(url):
    with pytest.raises(InputError, match="--url"):
        Site(url=url)


def test_cookies_are_closed_to_scripts_and_other_sites_and_secure_behind_https(workspace):
    for url, more in ((None, {"Path=/"}), ("https://lab.example/a/b/", {"Secure", "Path=/a/b"})):
        reply = create_app(workspace, Site(url=url)).test_client().get("/sign-in")
        assert {*reply.headers["Set-Cookie"].split("; ")[1:]} == {"HttpOnly", "SameSite=Lax", *more}


def test_an_upload_past_the_limit_is_refused_by_its_header(alone):
    admin = Visitor(create_app(alone), "admin")
    sent = {"CONTENT_LENGTH": "200000001", "CONTENT_TYPE": "multipart/form-data; boundary=x"}
    reply = admin.client.post("/corpus/upload", environ_overrides=sent)
    assert reply.status_code == 413 and "200 MB" in reply.text


def test_markup_stays_text_on_every_page_and_none_has_inline_script(workspace):
    text = f"{MARKUP} works.\nThe {MARKUP} drug (TD) is good, but it is costly. They {MARKUP} ate."
    import_files(workspace, [Contents("a", [Record(MARKUP, text)])])
    for name in ("admin", MARKUP):
        accounts.add_user(workspace, name, PASSWORD, "admin")
    Analyser(workspace, "builtin").analyse_some()
    (item, _, anaphor), *_ = suggestions(workspace)
    decide(workspace, MARKUP, item, "same", anaphor.candidates[0].span)
    decide(workspace, "admin", item, "paper")
    how = by(workspace, MARKUP)
    with workspace.writing() as session:
        remarks.remark(session, session.get(Item, item.id), "flagged", how, MARKUP)
        rules = collections.rules_of(session.get(Collection, 1))
        collections.save(session, 1, MARKUP, rules, [])
        guide.revise(
            session, f"{MARKUP}\n\n[link](javascript:go())", MARKUP, how.user_id, based_on=1
        )
    admin = Visitor(app := create_app(workspace), MARKUP)
    admin.post("/tokens", name=MARKUP)
    upload = io.BytesIO(f"{MARKUP},abstract\n1,{MARKUP}".encode()), "<xss onload=go()>.csv"
    waiting = [admin.post("/corpus/upload", files=upload).location, f"/search?q={MARKUP}"]
    clerk.step(workspace, "preview")
    waiting += ["/search?q=xss", f"/inspect/{item.id}", f"/annotate/{item.id}"]
    waiting += [a for e, method, a in routes(app) if method == "GET" and not e.startswith("api.")]
    showing = set()
    for address in waiting:
        reply = admin.get(address, follow_redirects=True)
        assert "default-src 'self';" in (policy := reply.headers["Content-Security-Policy"])
        assert "unsafe" not in policy and reply.status_code < 500, address
        if reply.mimetype == "text/html":
            page = lxml.html.fromstring(reply.text)
            inline = "//script[not(@src)] | //@*[starts-with(name(), 'on')] | //@style"
            assert not page.xpath(f"//xss | {inline} | //a[starts-with(@href, 'javas')]"), address
            showing |= {"svg"} if "xss" in "".join(page.xpath("//svg//text()")) else set()
            showing |= {address} if "xss" in page.text_content() else set()
    assert showing >= {"svg", "/", "/guide", "/admin/people", "/search?q=xss", waiting[0]}
