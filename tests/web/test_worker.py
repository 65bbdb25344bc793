import time
from contextlib import suppress

import psutil
import pytest

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture
def start(user, table):
    user.upload_table("rows.csv", table)
    user.choose("Algorithm", "moody")
    user.unfold("moody parameters")
    user.unfold("Output and processes")
    user.type("export", "none")

    def in_mood(mood):
        user.choose("mood", mood)
        user.press("Start")

    return in_mood


def eventually(condition, seconds=40):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.1)
    return condition()


def is_alive(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize(("mood", "stays_warm"), [("endless", True), ("silent", False)])
def test_cancel_stops_training_and_leaves_no_folder(user, server, start, mood, stays_warm):
    folders, workers = server.folders(), server.workers()
    start(mood)
    expect(user.page.locator(".curve").get_by_text("Validation loss")).to_be_visible()
    user.press("Cancel")
    expect(user.page.get_by_text("Cancelled. Nothing was saved.")).to_be_visible()
    assert server.folders() == folders
    assert workers
    assert (server.workers() == workers) == stays_warm


def test_the_page_works_after_a_crash(user, server, start):
    folders = server.folders()
    start("crashing")
    expect(user.page.locator(".notice.error")).to_contain_text("crashed")
    assert server.folders() == folders
    start("good")
    expect(user.page.get_by_role("button", name="Download zip")).to_be_visible()


def test_no_process_of_a_comparison_outlives_a_killed_server(visit, own_server, table):
    user = visit(own_server)
    user.upload_table("rows.csv", table)
    user.press("Compare")
    user.unfold("moody parameters")
    user.choose("mood", "endless")
    user.unfold("Output and processes")
    user.type("jobs", "2")
    user.type("export", "none")
    user.press("Start")

    def fitters():
        return [each for each in own_server.process.children(recursive=True) if "LokyProcess" in str(each.cmdline())]

    assert eventually(lambda: len(fitters()) >= 2)
    family = own_server.process.children(recursive=True)
    own_server.process.kill()
    assert eventually(lambda: not any(map(is_alive, family)))
