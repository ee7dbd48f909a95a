import re
import uuid

import lxml.html
import pytest

from tests.support import PASSWORD
from webapp.app import create_app


class Visitor:
    """A test client that sends what a browser's forms and keys do."""

    def __init__(self, app, name=None):
        self.client = app.test_client()
        self.get = self.client.get
        self.token = re.search(r'name="csrf_token" value="(.+?)"', self.get("/sign-in").text)[1]
        if name:
            assert self.post("/sign-in", name=name, password=PASSWORD).status_code == 302

    def post(self, address, **form):
        return self.client.post(address, data={"csrf_token": self.token, **form})

    def page(self, address):
        reply = self.get(address, follow_redirects=True)
        assert reply.status_code == 200, reply.text
        return lxml.html.fromstring(reply.text)

    def key(self, address, on=None, **form):
        """Posts from the page `on`, by default the address itself as it is now."""
        page = self.page(address) if on is None else self.page(on) if isinstance(on, str) else on
        fields = {
            field.name: field.value
            for field in page.xpath("//*[@id='question']//input[@type='hidden']")
        }
        fields |= {"who": page.get_element_by_id("work").get("data-who"), "milliseconds": 1200}
        fields |= {"csrf_token": self.token, "request_key": uuid.uuid4().hex}
        return self.client.post(address, data=fields | form, headers={"HX-Request": "true"})

    def offered(self, address):
        return self.page(address).xpath("//button/@data-antecedent")


@pytest.fixture
def app(demo):
    return create_app(demo)


@pytest.fixture
def visit(app):
    return lambda name=None: Visitor(app, name)


@pytest.fixture
def newcomer(workspace):
    return Visitor(create_app(workspace))
