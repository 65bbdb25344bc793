import re

import pytest
from lxml import html

import fitbook_exporters

CHINESE = re.compile("[\u3000-\u303f\u4e00-\u9fff\uff00-\uffef]")
# Two English words in a row. Names of settings, metrics and algorithms stand alone.
ENGLISH = re.compile(r"(?<![\w-])[A-Za-z]{2,} [a-z]{2,}")


def page_of(run):
    return html.fromstring((run.folder / "report.html").read_text(encoding="utf-8"))


def texts_of(run):
    """All that a reader of the page, the sheets and the charts would see of our own wording."""
    report = run.result.report()
    yield from page_of(run).xpath("//body//text()")
    yield from report.results
    for sheet in report.sheets:
        yield from (sheet.caption, *sheet.frame.columns, *map(str, sheet.frame.to_numpy().ravel()))
    for panel in (panel for chart in report.charts for panel in chart.panels):
        yield from (panel.title, panel.x_label, panel.y_label)
        for mark in panel.marks:
            yield from (getattr(mark, "label", ""), *getattr(mark, "names", ()))


@pytest.mark.parametrize("study", ["regression", "classification", "forecast", "comparison"])
def test_outputs_keep_to_their_language(exported, study):
    assert [text for text in texts_of(exported(study, "en")) if CHINESE.search(text)] == []
    assert [text for text in texts_of(exported(study, "zh")) if ENGLISH.search(text)] == []


@pytest.mark.parametrize(
    ("study", "tabs"),
    [
        ("lstm", "summary forecast metrics train test validation history charts method"),
        ("regression", "summary metrics train test history importance charts method"),
        ("forecast", "summary forecast metrics test charts method"),
        ("comparison", "summary leaderboard test charts method"),
        ("search", "summary forecast metrics train test validation trials charts method"),
    ],
)
def test_each_tab_has_its_section(exported, study, tabs):
    page = page_of(exported(study))
    assert page.xpath("//nav//input/@value") == page.xpath("//section/@id") == tabs.split()


def test_the_page_needs_no_other_file_and_leads_with_the_verdict(exported):
    run = exported("regression")
    page = page_of(run)
    assert {link.partition(":")[0] for _, _, link, _ in page.iterlinks()} == {"data"}
    verdict, chart, *_ = page.get_element_by_id("summary")
    assert (verdict.text, chart.tag) == (run.result.report().verdict, "figure")


def test_a_long_table_points_to_the_file_that_has_it(exported):
    for run, part, file in (
        (exported("forecast"), "test", exported("forecast").workbook.name),
        (exported("regression"), "train", "predictions.csv"),
    ):
        section = page_of(run).get_element_by_id(part)
        assert len(section.xpath(".//tbody/tr")) == 100
        assert file in section.text_content()


def test_a_notebook_gets_the_summary_alone(exported):
    report = exported("regression").result.report()
    fragment = html.fromstring(fitbook_exporters.html.describe_exporter().preview(report))
    assert report.verdict in fragment.text_content()
    assert (len(fragment.xpath("//img")), len(fragment.xpath("//nav"))) == (1, 0)
