"""A real `fitbook ui` on loopback, and a real browser to use it with."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
QUIET = [f"--disable-{part}" for part in ("gpu", "quic", "background-networking", "component-update", "sync")]
PATIENCE_MS = 60_000


@dataclass
class Server:
    process: psutil.Process
    port: int
    results: Path

    @property
    def address(self):
        return f"http://127.0.0.1:{self.port}"

    def workers(self):
        found = set()
        for child in self.process.children(recursive=True):
            with suppress(psutil.Error):
                if "multiprocessing.spawn" in " ".join(child.cmdline()):
                    found.add(child)
        return found

    def folders(self):
        return {path.name for path in self.results.iterdir()} - {"uploads"}


@contextmanager
def started(folder):
    options = ["--no-browser", "--port", "0", "--lang", "en", "--plugin", str(Path(__file__).with_name("moody.py"))]
    with subprocess.Popen(
        [sys.executable, "-m", "fitbook", "ui", *options], cwd=folder, stdout=subprocess.PIPE, encoding="utf-8"
    ) as process:
        try:
            port = re.search(r"http://127\.0\.0\.1:(\d+)/", process.stdout.readline())[1]
            yield Server(psutil.Process(process.pid), int(port), folder / "results")
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with started(tmp_path_factory.mktemp("served")) as running:
        yield running


@pytest.fixture
def own_server(tmp_path):
    with started(tmp_path) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    if (program := next(filter(None, map(shutil.which, BROWSERS)), None)) is None:
        pytest.skip(f"No browser is on PATH; looked for {', '.join(BROWSERS)}.")
    playwright = pytest.importorskip("playwright.sync_api")
    playwright.expect.set_options(timeout=PATIENCE_MS)
    with (
        playwright.sync_playwright() as driver,
        driver.chromium.launch(executable_path=program, args=["--no-first-run", *QUIET]) as it,
    ):
        yield it


class User:
    """Does what a person does on the page."""

    def __init__(self, page):
        self.page = page
        self.report = page.frame_locator("iframe")

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def unfold(self, title):
        self.page.get_by_text(title, exact=True).click()

    def field(self, label):
        return self.page.locator(".q-field", has=self.page.get_by_text(label, exact=True))

    def type(self, label, text):
        self.field(label).locator("input").fill(text)

    def choose(self, label, option):
        self.field(label).locator(".q-select__dropdown-icon").click()
        self.page.get_by_role("option", name=option, exact=True).click()
        self.page.keyboard.press("Escape")
        self.page.get_by_role("listbox").wait_for(state="detached")

    def upload(self, name, content, zone=".drop"):
        file = {"name": name, "mimeType": "text/csv", "buffer": content}
        self.page.locator(f"{zone} input[type=file]").first.set_input_files(file)

    def upload_table(self, name, table, encoding="utf-8"):
        self.upload(name, table.to_csv(index=False).encode(encoding))
        self.page.locator(".q-table").first.wait_for()


@pytest.fixture
def visit(browser):
    """Opens a server's page. A script error, or a request to anywhere else, fails the test."""
    troubles = []
    with browser.new_context(viewport={"width": 1360, "height": 900}) as context:
        context.set_default_timeout(PATIENCE_MS)

        def open_page(server):
            page = context.new_page()
            ours = (server.address, "data:", "blob:")
            page.on("request", lambda request: request.url.startswith(ours) or troubles.append(request.url))
            page.on("pageerror", lambda error: troubles.append(str(error)))
            page.on("console", lambda line: "Content Security Policy" in line.text and troubles.append(line.text))
            page.goto(server.address)
            return User(page)

        yield open_page
    assert troubles == []


@pytest.fixture
def user(visit, server):
    return visit(server)


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    a, b = random.normal(size=(2, 120)).round(3)
    return pd.DataFrame({"a": a, "b": b, "y": (3 * a - b + random.normal(0, 0.1, 120)).round(3)})
