import json

import pytest

from resolver.lexicon.wikipedia import Topic, Wikipedia, WikipediaError, align
from resolver.lexicon.wordnet import load_wordnet
from tests.support import shared


@pytest.fixture
def client(wikipedia):
    return Wikipedia("lab@example.org", api=wikipedia.api)


def test_a_redirect_is_followed_and_all_visible_categories_are_gathered(client, wikipedia):
    categories = ("Antibiotics", "Qqq stubs", "Triazqqles", "Zzz agents")
    gloss = "Veltrapine is an invented medication."
    assert client.look_up("veltra") == Topic("Veltrapine", ("Veltrapine",), categories, gloss)
    for query, agent, _ in wikipedia.requests:
        assert (
            query["maxlag"] == "5"
            and agent.startswith("AnaphoraWorkbench/")
            and "(lab@example.org)" in agent
        )


def test_a_disambiguation_page_gives_the_entries_of_its_sections(client):
    topic = client.look_up("saponex")
    assert topic.senses == ("Saponex (adjuvant)", "Saponex, Mars")
    assert align(topic, load_wordnet()) is None
    assert client.look_up("nel").title == "Nelin"


def test_no_page_and_no_possible_title(client, wikipedia):
    assert client.look_up("zzzz") is None
    assert client.look_up("Nelin|Veltrapine") is None
    assert len(wikipedia.requests) == 1


@pytest.mark.parametrize(("term", "lemma"), [("veltrapine", "antibiotic"), ("nelin", "protein")])
def test_a_topic_goes_under_its_first_category_in_wordnet(client, term, lemma):
    wordnet = load_wordnet()
    assert align(client.look_up(term), wordnet).key == wordnet.senses(lemma)[0].key


def test_it_waits_as_long_as_it_is_asked_to(client, wikipedia):
    wikipedia.scripted += [
        (429, {"Retry-After": "1"}, ""),
        (200, {"Retry-After": "0"}, {"error": {"code": "maxlag"}}),
    ]
    assert client.look_up("nelin").title == "Nelin"
    first, second, _ = (moment for *_, moment in wikipedia.requests)
    assert second - first >= 1


@pytest.mark.parametrize(
    ("replies", "cause"),
    [
        ([(429, {"Retry-After": "3600"}, "")], "busy"),
        ([(503, {"Retry-After": "0"}, "")] * 3, "busy"),
        ([(200, {}, {"error": {"code": "badvalue"}})], "badvalue"),
        ([(200, {}, "<html>Sign in to this network</html>")], "could not be reached"),
        ([(200, {}, [])], "could not be reached"),
        ([(500, {}, "")], "could not be reached"),
        ([(None, {}, "")], "Timeout"),
    ],
)
def test_failures_have_a_cause(client, wikipedia, replies, cause):
    client.timeout = 0.2 if cause == "Timeout" else client.timeout
    wikipedia.scripted += replies
    with pytest.raises(WikipediaError, match=cause):
        client.look_up("nelin")


def test_recorded_replies(client, wikipedia):
    def recorded(name):
        return 200, {}, json.loads((shared("services/mediawiki") / f"{name}.json").read_text())

    done = (200, {}, {"batchcomplete": True})
    wikipedia.scripted += [recorded("redirect"), recorded("querymore"), done]
    topic = client.look_up("Adams, Douglas")
    assert (topic.senses, topic.categories[0]) == (("Douglas Adams",), "1952 births")
    wikipedia.scripted += [recorded("disambiguation"), done, done]
    assert client.look_up("Douglas Adams (disambiguation)").senses == ()
    assert wikipedia.requests[-1][0]["prop"] == "revisions"
