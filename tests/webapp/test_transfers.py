import io
import json
import zipfile
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from annotator import accounts, clerk, corpus
from annotator.tables import Document, Job, now
from tests import eutils_server
from tests.support import PASSWORD, decide, set_rules

DEMO_DOCUMENTS = 12


@pytest.fixture
def admin(visit):
    return visit("admin")


@pytest.fixture
def follow(demo, admin):
    """Lets the clerk do what a reply asked for, and gives the page's address and words."""

    def follow(reply):
        assert reply.status_code == 302, reply.text
        while any(clerk.step(demo, kind) for kind in clerk.WORK):
            pass
        return reply.location, " ".join(admin.page(reply.location).text_content().split())

    return follow


def upload(visitor, files):
    return visitor.post(
        "/corpus/upload", files=[(io.BytesIO(c), name) for name, c in files.items()]
    )


def added(workspace):
    with workspace.reading() as session:
        return corpus.totals(session, [1]).documents - DEMO_DOCUMENTS


def test_an_upload_is_previewed_and_then_stored_once(demo, admin, follow):
    files = {"bad.csv": b"year,authors\n1,A\n", "../<b>.txt": b"<i>It</i> works.", "..": b""}
    address, words = follow(upload(admin, files))
    assert "bad.csv: no text column" in words and "<b>.txt" in words
    assert "<i>It</i> works." in words and added(demo) == 0
    admin.post(f"{address}/import")
    _, words = follow(admin.post(f"{address}/import"))
    assert "1 added, 0 already there" in words and "bad.csv: no text column" in words
    assert "1 added" in follow(admin.post(f"{address}/import"))[1]
    assert added(demo) == 1 and not list(demo.transfers.iterdir())


def test_the_encoding_and_the_columns_can_be_chosen_in_the_preview(demo, admin, follow):
    address, words = follow(upload(admin, {"a.csv": "Nom;Résumé\nx;It is naïve.".encode("cp1252")}))
    assert "not UTF-8" in words
    _, words = follow(admin.post(f"{address}/preview", encoding="cp1252"))
    assert "no text column" in words
    chosen = {"encoding": "cp1252", "column_abstract": "Résumé", "column_title": "Nom"}
    assert "abstract from Résumé" in follow(admin.post(f"{address}/preview", **chosen))[1]
    follow(admin.post(f"{address}/import"))
    with demo.reading() as session:
        assert session.get(Document, DEMO_DOCUMENTS + 1).text == "x\nIt is naïve."


def test_pubmeds_csv_is_met_with_an_offer_to_fetch(demo, admin, follow, pubmed):
    address, words = follow(upload(admin, {"a.csv": b"PMID,Title\n90000000,A\n7,B\n"}))
    assert "Fetch 2 abstracts from PubMed" in words
    assert "1 skipped: not in PubMed" in follow(admin.post(f"{address}/fetch"))[1]
    assert added(demo) == 1


def test_a_search_is_counted_and_its_import_resumes(demo, admin, follow, pubmed):
    address, words = follow(admin.post("/corpus/pubmed", query="schizophrenia"))
    assert "450 matches" in words and added(demo) == 0
    pubmed.scripted += [None, None, (400, {}, '{"error": "no"}')]
    _, words = follow(admin.post(f"{address}/fetch", limit=420))
    assert "That failed" in words and "So far: 199 added" in words
    pubmed.requests.clear()
    assert "419 added, 0 already there, 1 skipped" in follow(admin.post(f"{address}/resume"))[1]
    assert [request["utility"] for request in pubmed.requests] == ["efetch"] * 2
    with demo.reading() as session:
        stored = session.scalar(select(Document.text).filter_by(pmid="89999600"))
    assert stored == eutils_server.text_of("89999600")


def test_no_match_and_bad_pmids_are_explained(admin, follow, pubmed):
    assert "0 matches" in follow(admin.post("/corpus/pubmed", query="zzz"))[1]
    refused = admin.post("/corpus/pubmed", pmids="123\nabc")
    assert refused.status_code == 400 and "line 2" in refused.text and "123\nabc" in refused.text


def test_a_search_is_exported_with_what_is_lost(demo, admin, follow, items):
    decide(demo, "annotator", items[0], "paper")
    asked = {"format": "brat", "answers": "gold", "q": "neutropenia"}
    address, words = follow(admin.post("/admin/export", **asked))
    assert "not held by this format" in words
    names = zipfile.ZipFile(io.BytesIO(admin.get(f"{address}/file").data)).namelist()
    assert "annotation.conf" in names and 3 <= len(names) < 2 * DEMO_DOCUMENTS


def test_a_blind_admin_exports_nothing_of_that_collection(demo, admin, visit, follow, items):
    decide(demo, "annotator", items[0], "paper")
    earlier, _ = follow(admin.post("/admin/export", format="jsonl", answers="gold"))
    assert json.loads(admin.get(f"{earlier}/file").data.splitlines()[0])["gold"]
    assert "1 document written" in follow(admin.post("/admin/export", name="r1"))[1]
    assert admin.get("/releases/1").data.startswith(b"PK")
    accounts.add_user(demo, "other", PASSWORD, "admin")
    assert visit("other").get(f"{earlier}/file").status_code == 404
    set_rules(demo, "admin", is_blind=True)
    address, _ = follow(admin.post("/admin/export", format="jsonl", answers="predictions"))
    assert admin.get(f"{address}/file").data == b"" and admin.get("/releases/1").status_code == 403


def test_old_transfers_are_swept(demo, admin, follow, monkeypatch):
    old, new = (follow(upload(admin, {"a.txt": b"It works."}))[0] for _ in range(2))
    with demo.writing() as session:
        stale = update(Job).filter_by(id=int(old.rpartition("/")[2]))
        session.execute(stale.values(created_at=now() - timedelta(days=8)))
    monkeypatch.setattr(clerk, "_SECONDS_A_SWEEP", -1)
    clerk.sweep(demo)
    assert [admin.get(address).status_code for address in (old, new)] == [404, 200]
    assert len(list(demo.transfers.iterdir())) == 1
