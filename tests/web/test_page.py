import json
import os
import subprocess
import sys
import zipfile

import pandas as pd
import pytest

expect = pytest.importorskip("playwright.sync_api").expect


def test_a_gbk_file_is_trained_on_read_and_downloaded_in_chinese(user, table):
    page = user.page
    user.press("中文")
    page.get_by_text("将表格拖到这里").wait_for()
    user.upload_table("房价.csv", table.set_axis(["面积", "楼龄", "价格"], axis=1), "gbk")
    expect(page.get_by_role("columnheader", name="面积")).to_be_visible()
    user.choose("算法", "MLP")
    user.unfold("MLP 参数")
    user.type("max_iter", "60")
    user.press("开始")

    expect(user.report.locator("h1")).to_contain_text("价格")
    tabs = user.report.get_by_role("radio").all()
    assert len(tabs) >= 6
    for tab in tabs:
        tab.check()
        expect(user.report.locator("section:visible")).to_have_id(tab.get_attribute("value"))
    with page.expect_download() as download:
        user.press("下载压缩包")
    name = download.value.suggested_filename.removesuffix(".zip")
    with zipfile.ZipFile(download.value.path()) as archive:
        summary = json.loads(archive.read(f"{name}/summary.json"))
        assert {f"{name}/report.html", f"{name}/predictions.csv"} <= set(archive.namelist())
    assert summary["settings"].items() >= {"target": "价格", "max_iter": 60, "lang": "zh"}.items()

    page.reload()
    expect(user.field("目标列")).to_contain_text("价格")
    page.get_by_role("tab", name="历史结果").click()
    page.locator(".earlier").get_by_text(name).click()
    expect(user.report.locator("h1")).to_contain_text("价格")


def test_markup_in_a_users_text_stays_text(user, table):
    page, script, image = user.page, "<script>", "<img src=x onerror='window.injected=1'>"
    user.upload_table("<b>.csv", table.assign(b=[image, "plain"] * 60).set_axis([image, "kind", script], axis=1))
    for name in (script, image):
        expect(page.get_by_role("columnheader", name=name, exact=True)).to_be_visible()
    expect(user.field("Target")).to_contain_text(script)
    user.choose("Features", image)
    user.choose("Algorithm", "moody")
    user.unfold("moody parameters")
    expect(page.get_by_text("How it <b>behaves</b>.")).to_be_visible()
    user.choose("mood", "failing")
    user.press("Start")
    expect(page.locator(".notice.error")).to_have_text(f"The plugin moody failed in train: RuntimeError: {image}")
    user.choose("mood", "good")
    user.press("Start")
    expect(user.report.locator("h1")).to_contain_text(script)
    assert user.report.locator("script, img[src=x]").count() == 0
    page.get_by_role("tab", name="Earlier").click()
    expect(page.locator(".earlier .title").first).to_have_text(script)
    assert page.locator(".page :is(script, img, b)").count() == 0
    assert page.evaluate("window.injected") is None


def test_reading_options_can_spoil_and_mend_a_reading(user, table):
    user.upload_table("rows.csv", table)
    user.unfold("Reading options")
    user.type("encoding", "no-such-encoding")
    user.press("Read again")
    expect(user.page.locator(".notice.error")).to_contain_text("no-such-encoding")
    expect(user.page.get_by_role("button", name="Start")).to_be_disabled()
    user.type("encoding", "utf-8")
    user.press("Read again")
    expect(user.page.get_by_text("120 rows, 3 columns")).to_be_visible()


def test_missing_future_values_come_as_a_sheet_to_fill_in(user, table):
    page = user.page
    user.upload_table("days.csv", table.assign(day=pd.date_range("2024-01-01", periods=120)))
    user.press("Forecast")
    user.field("Horizon").wait_for()
    user.choose("Algorithm", "moody")
    user.page.get_by_text("moody parameters").wait_for()
    user.type("Horizon", "3")
    user.choose("Known in advance", "a")
    user.press("Start")
    expect(page.locator(".notice.error")).to_contain_text("Future values are missing for a (3)")
    with page.expect_download() as download:
        user.press("Download the sheet")
    sheet = pd.read_excel(download.value.path(), engine="openpyxl")
    user.upload("filled.csv", sheet.assign(a=1.0).to_csv(index=False).encode(), ".future")
    page.get_by_text("Future values: filled.csv").wait_for()
    user.press("Start")
    expect(user.report.locator("#forecast")).to_contain_text("2024-05-02")


@pytest.mark.skipif(os.name == "nt", reason="It pastes into a POSIX shell.")
def test_the_command_line_repeats_what_the_page_did(user, server, table, tmp_path):
    user.upload_table("it's my data.csv", table.set_axis(["a & b", "-b", "$y; 'net'"], axis=1))
    user.choose("Algorithm", "moody")
    # This waits for the new algorithm's form, whose arrival would close an open list.
    user.unfold("moody parameters")
    user.choose("Features", "a & b")
    user.page.get_by_role("switch", name="centred").click()
    user.unfold("Output and processes")
    user.type("export", "none")
    user.unfold("Command line")
    expect(user.page.locator(".command-line")).to_contain_text("--export none")
    before = server.folders()
    user.press("Start")
    expect(user.page.get_by_text("These results have no report")).to_be_visible()
    [name] = server.folders() - before
    ours = json.loads((server.results / name / "summary.json").read_text(encoding="utf-8"))

    line = user.page.locator(".command-line").inner_text()
    script = f'fitbook() {{ "$0" -m fitbook "$@"; }}; {line} --json'
    theirs = json.loads(subprocess.check_output(["sh", "-c", script, sys.executable], cwd=tmp_path))
    assert (ours["settings"]["centred"], ours["features"]) == (False, ["a & b"])
    assert (theirs["settings"], theirs["metrics"]) == (ours["settings"], ours["metrics"])
