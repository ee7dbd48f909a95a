import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import PASSWORD

expect.set_options(timeout=90_000)  # The worker loads its models on a machine that may be busy.


class Server:
    """The real `anaphora serve`, with its worker."""

    def __init__(self, home, port=0):
        command = [
            Path(sys.executable).with_name("anaphora"),
            "--home",
            home,
            "serve",
            f"--port={port}",
        ]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.address, self.port = re.search(
            r"(http://[^/]+:(\d+))", self.process.stdout.readline()
        ).groups()

    def first_link(self):
        return self.process.stdout.readline().split()[-1]

    def stop(self):
        self.process.terminate()
        self.process.communicate(timeout=30)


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
def page(browser):
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda m: "Content Security Policy" in m.text and faults.append(m.text))
    yield page
    context.close()
    assert faults == []


@pytest.fixture
def sign_in(page):
    def sign_in(server, name, path="/"):
        page.goto(server.address + path)
        page.get_by_label("Name").fill(name)
        page.get_by_label("Password").fill(PASSWORD)
        with page.expect_navigation():
            page.get_by_role("button", name="Sign in").click()

    return sign_in
