import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

from tests.server import Server
from tests.support import PASSWORD
from webapp.app import create_app

expect.set_options(timeout=90_000)  # The worker loads its models on a machine that may be busy.


@pytest.fixture
def serve():
    servers = []

    def start(workspace, port=0):
        servers.append(Server(workspace.home, port))
        return servers[-1]

    yield start
    for server in servers:
        if server.process.returncode is None:
            server.stop()


@pytest.fixture(scope="package")
def browser():
    installed = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=next(installed, None))


@pytest.fixture
def web(demo):
    """The demo workspace's app alone, for tests that need no worker."""
    server = make_server("127.0.0.1", 0, create_app(demo), threaded=True)
    server.address = f"http://127.0.0.1:{server.port}"
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    yield server
    server.shutdown()


@pytest.fixture
def new_page(browser):
    """Each is another person's browser. A script's error fails the test."""
    contexts, faults = [], []

    def open_page():
        contexts.append(context := browser.new_context(viewport={"width": 1280, "height": 800}))
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on("console", lambda m: "Security Policy" in m.text and faults.append(m.text))
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def sign_in(page):
    def sign_in(server, name, path="/", page=page):
        if path:
            page.goto(server.address + path)
        page.get_by_label("Name").fill(name)
        page.get_by_label("Password").fill(PASSWORD)
        with page.expect_navigation():
            page.get_by_role("button", name="Sign in").click()
        return page

    return sign_in
