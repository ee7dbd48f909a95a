from axe_playwright_python.sync_playwright import Axe
from sqlalchemy import select, update

from annotator import accounts, clerk, jobs, training
from annotator.importing import DEMO_ABSTRACTS
from annotator.tables import Document, Item, Source
from annotator.worker import Worker
from resolver.document import Span
from tests.support import agree_with_model, decide, judge_all, suggestions
from tests.webapp.routes import routes

NOT_PAGES = {"static", "healthz", "guide.keys", "transfers.download", "transfers.release"}
NOT_PAGES |= {"errors.download", "admin.download", "upkeep.download_kept"}
VARIANTS = (
    *("/annotate/3?document=1", "/annotate/2?practice=0", "/annotate/1?rule=1"),
    *("/senses?lemma=dose&uses=1", "/search?q=dose", "/nowhere"),
)


def test_axe_finds_nothing_serious_on_any_page_in_light_or_dark(page, web, sign_in, demo, items):
    decide(demo, "annotator", items[0], "same", Span(0, 10))
    decide(demo, "reviewer", items[0], "same", Span(14, 23))
    decide(demo, "reviewer", items[1], "paper", source=Source.RULING)
    with demo.writing() as session:
        token = accounts.invite(session, "annotator")
        noun = session.scalar(select(Item.id).filter_by(kind="noun", is_asked=True))
        pasted = jobs.ask_about_text(session, "inspect", "Lithium works, but it is toxic.").id
    Worker(demo, "builtin").step()
    for item, _, anaphor in suggestions(demo)[2:]:
        agree_with_model(demo, item, anaphor)
    with demo.writing() as session:
        session.execute(update(Document).values(held_out=Document.id > 8))
        asked = {"names": ["starter", "hobbs"], "collections": [1], "held_out": None, "on": "all"}
        compared = jobs.add(session, "compare", None, models="resolver", **asked).id
    training.retrain(demo)
    clerk.step(demo, "compare")
    judge_all(demo)
    sign_in(web, "admin", "/corpus/add")
    page.locator("[type=file]").set_input_files(DEMO_ABSTRACTS)
    with page.expect_navigation():
        page.get_by_role("button", name="Preview").click()
    clerk.step(demo, "preview")
    special = {
        "accounts.welcome": f"/welcome/{token}",
        "transfers.show": page.url.removeprefix(web.address),
        "errors.comparison": f"/errors/compare/{compared}",
        "senses.show": f"/senses/{noun}",
        "inspect.pasted": f"/inspect/text/{pasted}",
    }
    addresses = {
        special.get(endpoint, address)
        for endpoint, method, address in routes(web.app)
        if method == "GET" and endpoint not in NOT_PAGES and not endpoint.startswith("api.")
    }
    findings = []

    def check(name):
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            findings.extend(
                (name, scheme, found["id"], found["nodes"][0]["html"])
                for found in Axe().run(page).response["violations"]
                if found["impact"] in {"serious", "critical"}
            )

    for address in (*sorted(addresses), *VARIANTS, f"/inspect/{noun}"):
        assert page.goto(web.address + address).ok != (address == "/nowhere"), address
        page.wait_for_function("() => !document.querySelector('[data-wait=\"0\"]')")
        check(address)
    for key in "?gf":
        page.goto(web.address + "/annotate/1")
        page.keyboard.type(key)
        page.wait_for_selector("dialog[open]")
        check(key)
    assert findings == []
