import time

import pytest

from resolver.errors import InputError
from resolver.formats.records import Record, Skipped
from resolver.pubmed import MOST_RESULTS, PubMed, PubMedError, parse_pmids
from tests.eutils_server import (
    KEY,
    WITHOUT_ABSTRACT,
    article,
    eutils_server,
    pmids_of,
    search_error,
    text_of,
)
from tests.support import shared


@pytest.fixture
def server():
    with eutils_server() as server:
        yield server


@pytest.fixture
def pubmed(server):
    return PubMed.from_settings(tries=2, first_wait=0)


def test_a_count_asks_for_no_pmids_and_says_who_asks(server, monkeypatch):
    monkeypatch.setenv("ANAPHORA_PUBMED_EMAIL", "lab@example.org")
    assert PubMed.from_settings().count(" cancer\n") == 42_249
    [request] = server.requests
    sent = [request[key] for key in ("term", "retmax", "tool", "email", "api_key")]
    assert sent == ["cancer", "0", "anaphora-workbench", "lab@example.org", KEY]


def test_a_search_follows_short_pages_to_its_limit(server, pubmed):
    server.page_size = 200
    found = pubmed.search("schizophrenia", 300)
    assert (found.count, found.notes) == (450, ())
    assert list(found.pmids) == pmids_of("schizophrenia")[:300]
    assert [(r["retstart"], r["retmax"]) for r in server.requests] == [("0", "300"), ("200", "100")]


def test_the_cap_is_kept_to_and_explained(server, pubmed):
    found = pubmed.search("cancer", 20_000)
    assert len(found.pmids) == MOST_RESULTS and len(server.requests) == 1
    assert "only the first 9,999 of the 42,249" in found.notes[0]
    assert pubmed.search("veltrapine", 20_000).notes == ()


def test_no_match_is_no_error_and_the_query_stays_text(server, pubmed):
    query = "a&db=pmc <β> " + "OR x " * 300 + "y"
    found = pubmed.search(query)
    assert (found.count, found.pmids) == (0, ()) and "did not find" in found.notes[0]
    assert (server.requests[0]["term"], server.requests[0]["method"]) == (query, "POST")
    with pytest.raises(InputError, match="Type a PubMed query"):
        pubmed.search("  ")


@pytest.mark.parametrize(
    ("name", "count", "first"),
    [("1", 63, ("41282813",)), ("2", 42249, ("41297076",)), ("8", 0, ())],
)
def test_recorded_replies_are_understood(server, pubmed, name, count, first):
    server.scripted.append((200, {}, shared(f"services/eutils/esearch{name}.xml").read_text()))
    found = pubmed.search("anything", 1)
    assert (found.count, found.pmids) == (count, first)


def test_every_pmid_is_accounted_for_in_the_order_asked(server, pubmed):
    pmids = ["7", *pmids_of("schizophrenia")]
    batches = list(pubmed.fetch([*pmids, pmids[1]]))
    assert [len(b.records) + len(b.skipped) for b in batches] == [200, 200, 51]
    assert batches[0].skipped == [
        Skipped("PMID 7", "not in PubMed", "7"),
        Skipped(f"PMID {WITHOUT_ABSTRACT}", "no abstract", WITHOUT_ABSTRACT),
    ]
    assert [record for batch in batches for record in batch.records] == [
        Record(pmid, text_of(pmid), pmid, f"10.5555/trial.{pmid}")
        for pmid in pmids[1:]
        if pmid != WITHOUT_ABSTRACT
    ]
    assert list(pubmed.fetch([])) == [] and len(server.requests) == 3


def test_a_batch_of_only_unknown_pmids_is_no_error(server, pubmed):
    error = "<eFetchResult><ERROR>ID list is empty! Possibly it has no correct IDs.</ERROR>"
    server.scripted.append((400, {}, f"{error}</eFetchResult>"))
    assert [row.reason for row in next(pubmed.fetch(["1"])).skipped] == ["not in PubMed"]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((429, {"Retry-After": "0"}, '{"error":"API rate limit exceeded"}'), "rate limit"),
        ((200, {}, '{"error":"API rate limit exceeded"}'), "rate limit"),
        ((502, {}, "<html>Bad Gateway</html>"), "HTTP 502"),
        (search_error("Search Backend failed: Database is not supported"), "Backend failed"),
        ((200, {}, "<html><body>Sign in to the network</body></html>"), "not PubMed XML"),
        ((200, {}, f"<PubmedArticleSet>{article('90000000')[:-9]}"), "cut short"),
        ((200, {"Content-Length": "999"}, "<PubmedArticleSet>"), "could not be reached"),
    ],
    ids=range(7),
)
def test_a_passing_fault_is_tried_again_and_then_named(server, pubmed, reply, cause):
    server.scripted += [reply, None, reply, reply]
    assert len(next(pubmed.fetch(["90000000"])).records) == 1
    with pytest.raises(PubMedError, match=cause):
        next(pubmed.fetch(["90000000"]))


def test_a_lasting_fault_is_not_tried_again(server, pubmed):
    server.scripted += [search_error("Invalid query syntax"), (429, {"Retry-After": "3600"}, "")]
    with pytest.raises(PubMedError, match=r"refused the request \(Invalid query syntax"):
        pubmed.count("((")
    with pytest.raises(PubMedError, match="try again later"):
        pubmed.count("cancer")
    with pytest.raises(PubMedError, match="API key invalid.*check NCBI_API_KEY"):
        PubMed(api=server.api, key="mistyped").count("cancer")
    assert len(server.requests) == 3


def test_a_silent_server_is_given_up_on_without_showing_the_key(server):
    server.scripted.append((None, {}, ""))
    with pytest.raises(PubMedError, match="Timeout") as raised:
        PubMed.from_settings(timeout=0.05, tries=1).count("cancer")
    assert KEY not in str(raised.value)


@pytest.mark.parametrize(("key", "a_second"), [(None, 3), (KEY, 10)])
def test_separate_clients_share_the_rate_limit(server, key, a_second):
    start = time.monotonic()
    for _ in range(3):
        PubMed(api=server.api, key=key).count("cancer")
    assert server.requests[-1]["time"] - start >= 2 / a_second
    assert server.requests[0].get("api_key") == key


def test_pasted_pmids():
    pasted = (
        "\ufeffPMID\r\n11, 12;13\t11\n\nPMID: 14 PMID15 16[uid] OR 17[pmid]\n"
        "https://pubmed.ncbi.nlm.nih.gov/18/?from=x\n1.0071708E7 '19'"
    )
    assert parse_pmids(pasted) == [*map(str, range(11, 19)), "10071708", "19"]
    for wrong, cause in [("PMC77", "is not a PMID"), ("10,071,708", "one PMID or several")]:
        with pytest.raises(InputError, match=f"line 2: .*{cause}"):
            parse_pmids(f"11\n{wrong}")
