import re

import pytest

from tests.support import PASSWORD
from webapp.app import create_app


class Visitor:
    """A test client that sends the CSRF token, as a browser's forms do."""

    def __init__(self, app, name=None):
        self.client = app.test_client()
        self.get = self.client.get
        self.token = re.search(r'name="csrf_token" value="(.+?)"', self.get("/sign-in").text)[1]
        if name:
            assert self.post("/sign-in", name=name, password=PASSWORD).status_code == 302

    def post(self, address, **form):
        return self.client.post(address, data={"csrf_token": self.token, **form})


@pytest.fixture
def app(demo):
    return create_app(demo)


@pytest.fixture
def visit(app):
    return lambda name=None: Visitor(app, name)


@pytest.fixture
def newcomer(workspace):
    return Visitor(create_app(workspace))
