import os
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from annotator import accounts, api_tokens, gold
from annotator.roles import ROLES
from annotator.worker import Worker
from tests.server import Server
from tests.support import REPOSITORY, decide, set_rules, user_id
from tests.webapp.routes import routes

FOR_ADMINS = {"api.add_documents", "api.start_retraining", "api.get_retraining"}


def token_of(workspace, name):
    with workspace.writing() as session:
        return api_tokens.issue(session, accounts.named(session, name), "test")


@pytest.fixture
def client(app, demo):
    def client(name):
        made = app.test_client()
        made.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token_of(demo, name)}"
        return made

    return client


@pytest.fixture
def worker(demo):
    stop, worker = threading.Event(), Worker(demo, "builtin")

    def work():
        while not stop.wait(0.02):
            worker.step()

    (thread := threading.Thread(target=work)).start()
    yield
    stop.set()
    thread.join()


def test_every_route_needs_a_token_with_its_role(app, client, visit):
    clients, signed_in = {role: client(role) for role in ROLES}, visit("admin").client
    for endpoint, method, address in routes(app):
        if endpoint.startswith("api.") and endpoint != "api.openapi":
            refused = signed_in.open(address, method=method)
            assert refused.json["status"] == refused.status_code == 401
            for role, own in clients.items():
                is_allowed = role == "admin" or endpoint not in FOR_ADMINS
                assert (own.open(address, method=method).status_code != 403) == is_allowed
    assert clients["admin"].get("/admin").status_code == 302


def test_a_token_ends_when_revoked_or_its_owner_is_deactivated(app, demo, visit):
    annotator = visit("annotator")
    made = [re.search(r"aw_[\w-]+", annotator.post("/tokens", name="a").text)[0] for _ in range(2)]

    def codes():
        heads = ({"Authorization": f"Bearer {token}"} for token in made)
        return [app.test_client().get("/api/v1/documents", headers=h).status_code for h in heads]

    assert visit("reviewer").post("/tokens/1/revoke").status_code == 404 and codes() == [200, 200]
    annotator.post("/tokens/1/revoke")
    assert codes() == [401, 200]
    visit("admin").post(
        f"/admin/people/{user_id(demo, 'annotator')}", role="annotator", is_active="no"
    )
    assert codes() == [401, 401]


def test_documents_are_added_and_listed_in_pages(client):
    admin, text = client("admin"), "Mice 😀\r\nThey ate."
    new = [{"text": text, "pmid": "7"}, {"text": " "}, {"text": text}, {"text": "b", "pmid": "7"}]
    outcomes = admin.post("/api/v1/documents", json={"documents": new}).json["items"]
    assert [row["outcome"] for row in outcomes] == ["added", "skipped", "already there", "skipped"]
    ids, after = [], 0
    while after is not None:
        page = admin.get(f"/api/v1/documents?limit=5&after={after}").json
        ids, after = ids + [row["id"] for row in page["items"]], page["next"]
    assert ids == list(range(1, 14))
    whole = admin.get("/api/v1/documents/13").json
    assert whole["text"] == text and [(i["start"], i["word"]) for i in whole["items"]] == [
        (8, "they")
    ]


def test_a_decision_counts_once_and_makes_gold(demo, client):
    annotator = client("annotator")
    sent = {
        "item": 1,
        "kind": "same",
        "antecedents": [[{"start": 0, "end": 10}]],
        "request_key": "a",
    }
    first, again = (annotator.post("/api/v1/decisions", json=sent).json for _ in range(2))
    assert first == again and first["antecedents"][0][0]["text"] == "Veltrapine"
    [answer] = client("reviewer").get("/api/v1/documents/1").json["annotations"]["gold"]
    assert (answer["kind"], answer["basis"]) == ("same", "single")
    noun = next(
        i for i in annotator.get("/api/v1/documents/1").json["items"] if i["word"] == "dose"
    )
    sense = {"item": noun["id"], "kind": "sense", "key": "dose%1:06:00::"}
    assert annotator.post("/api/v1/decisions", json=sense).json["keys"] == [sense["key"]]
    for change, status in [
        ({"antecedents": [[{"start": 0, "end": 10**6}]]}, 409),
        ({"antecedents": []}, 409),
        ({"kind": "sense"}, 409),
        ({"kind": "other"}, 400),
        ({"ruling": True}, 403),
        ({"item": 10**9}, 404),
    ]:
        reply = annotator.post("/api/v1/decisions", json=sent | {"request_key": "b"} | change)
        assert reply.status_code == status and reply.json["error"], change
    with demo.reading() as session:
        assert len(gold.annotations_of(session, 1).answers) == 1


def test_others_answers_reach_only_reviewers_who_are_not_blind(demo, client, items):
    decide(demo, "admin", items[0], "paper")

    def seen(name):
        own = client(name)
        others = own.get("/api/v1/decisions?document=1").json["items"]
        return bool(others), own.get("/api/v1/documents/1").json["annotations"] is not None

    assert (seen("annotator"), seen("reviewer")) == ((False, False), (True, True))
    set_rules(demo, "reviewer", is_blind=True)
    assert seen("reviewer") == (False, False)
    assert client("reviewer").post("/api/v1/resolve", json={"text": "It."}).status_code == 403


def test_a_text_is_resolved_and_a_retraining_followed(demo, client, items, worker):
    admin, text = client("admin"), "Lithium reduces relapse, but it harms the kidneys."
    resolved = admin.post("/api/v1/resolve", json={"text": text, "layers": ["trees"]}).json
    assert resolved["anaphors"][0]["antecedent"]["text"] == "Lithium" and resolved["sentences"]
    assert admin.post("/api/v1/retrainings").status_code == 409
    for item in items[:12]:
        decide(demo, "annotator", item, "paper")
    run = admin.post("/api/v1/retrainings").json
    while run["state"] == "open":
        threading.Event().wait(0.3)
        run = admin.get(f"/api/v1/retrainings/{run['id']}").json
    assert run["versions"][0].startswith("v1 went live"), run


def test_the_manuals_example_runs_and_schemathesis_finds_no_fault(demo, tmp_path):
    example = re.search(r"(?s)```python\n(.*?)```", (REPOSITORY / "docs/api.md").read_text())[1]
    with Server(demo.home) as server:
        settings = os.environ | {"WORKBENCH": server.address, "TOKEN": token_of(demo, "annotator")}
        printed = subprocess.check_output([sys.executable, "-c", example], env=settings, text=True)
        assert printed == example.rpartition("# ")[2]
        command = [Path(sys.executable).with_name("schemathesis"), "run", "--checks=all"]
        command += [f"{server.address}/api/v1/openapi.json", "--max-examples=15", "--seed=1"]
        command += ["--header", f"Authorization: Bearer {token_of(demo, 'admin')}"]
        command += ["--request-timeout=120", "--suppress-health-check=all"]
        result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=False)
    assert result.returncode == 0, result.stdout[-8000:]
