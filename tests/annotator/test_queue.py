from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from annotator import accounts, queue
from annotator.queue import Scope
from annotator.roles import ROLES
from annotator.search import Search
from annotator.tables import Item, Lease, now
from resolver.errors import InputError
from tests.support import decide, set_rules, user_id, viewer_of


def take(workspace, name, after=None, **scope):
    with workspace.writing() as session:
        return queue.take(session, viewer_of(session, name), Scope("anaphor", **scope), after)


def work_through(workspace, name, **scope):
    done, item = [], take(workspace, name, **scope)
    while item:
        decide(workspace, name, item, "paper")
        done.append(item)
        item = take(workspace, name, item, **scope)
    return done


@pytest.mark.parametrize("order", ["reading", "random", "uncertain"])
@pytest.mark.parametrize(("overlap", "times"), [(0, {1}), (0.5, {1, 2}), (1, {2})])
def test_people_at_once_share_an_item_only_as_overlap_asks(demo, items, order, overlap, times):
    set_rules(demo, order=order, overlap=overlap)
    with ThreadPoolExecutor() as pool:
        shares = list(pool.map(lambda name: work_through(demo, name), ROLES))
    given = Counter(item.id for share in shares for item in share)
    assert given.keys() == {item.id for item in items} and set(given.values()) == times
    assert all(len({item.id for item in share}) == len(share) for share in shares)


def test_each_order(demo, items):
    def served(order):
        set_rules(demo, order=order, answers_for_gold=3)
        return work_through(demo, ROLES[len(seen)])

    seen = []
    for order in ("reading", "random", "uncertain"):
        seen.append(served(order))
    reading, shuffled, uncertain = seen
    assert [item.id for item in reading] == [item.id for item in items]
    documents = list(dict.fromkeys(item.document_id for item in shuffled))
    assert documents != sorted(documents)
    assert shuffled == sorted(shuffled, key=lambda i: (documents.index(i.document_id), i.start))
    assert [item.confidence for item in uncertain] == sorted(item.confidence for item in items)


def test_work_is_held_for_its_owner_and_taken_back_once_abandoned(demo, items):
    assert take(demo, "annotator").id == take(demo, "annotator").id == items[0].id
    assert take(demo, "reviewer").document_id == 2
    with demo.writing() as session:
        session.execute(update(Lease).values(expires_at=now() - timedelta(seconds=1)))
    assert take(demo, "admin").id == items[0].id


def test_a_deactivated_persons_work_stays_and_what_they_held_comes_back(demo, items):
    decide(demo, "annotator", take(demo, "annotator"), "paper")
    number = user_id(demo, "annotator")
    with demo.writing() as session:
        accounts.change_access(session, number, role="annotator", is_active=False)
    assert take(demo, "admin").id == items[1].id


def test_a_skip_waits_for_its_owner_and_is_free_for_others(demo, items):
    decide(demo, "annotator", items[0], "skipped")
    assert take(demo, "annotator", skipped=True).id == items[0].id
    assert items[0].id not in [item.id for item in work_through(demo, "annotator")]
    assert take(demo, "admin").id == items[0].id


def test_only_members_are_served(demo):
    set_rules(demo, "reviewer")
    assert take(demo, "annotator") is None and take(demo, "admin") is None
    assert take(demo, "reviewer")


def test_a_search_becomes_a_queue(demo, items):
    served = work_through(demo, "annotator", search=Search(word="their"))
    assert [item.id for item in served] == [item.id for item in items if item.word == "their"] != []


def test_new_triggers_add_items_and_dropping_one_keeps_its_answers(demo, items):
    decide(demo, "annotator", items[0], "paper")
    set_rules(demo, triggers=["both", "the drug"])
    with demo.reading() as session:
        asked = session.scalars(select(Item).filter_by(kind="anaphor", is_asked=True)).all()
    assert {item.word for item in asked} == {"both", "the drug", items[0].word}


@pytest.mark.parametrize(
    "rules",
    [{"is_blind": True}, {"is_test": True, "order": "uncertain"}, {"overlap": 2}, {"kinds": []}],
)
def test_rules_that_cannot_hold_are_refused(workspace, rules):
    with pytest.raises(InputError):
        set_rules(workspace, **rules)
