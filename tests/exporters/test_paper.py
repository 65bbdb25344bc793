import re
from dataclasses import replace

import docx
import pytest
from docx.oxml.ns import qn

from fitbook.report.comparison import comparison_report

NUMBER = re.compile(r"(?<![\w.])-?\d+(?:,\d{3})*(?:\.\d+)?(?:e[+-]\d+)?%?", re.ASCII)
STUDIES = [
    *((study, lang) for study in ("regression", "classification", "forecast", "comparison") for lang in ("en", "zh")),
    ("lstm", "en"),
    ("search", "en"),
]


def sections(run):
    """The paragraphs under each heading: the methods, then the results."""
    found = []
    for paragraph in docx.Document(run.folder / "paper.docx").paragraphs:
        if paragraph.style.name == "Heading 1":
            found.append("")
        elif paragraph.style.name == "Body Text":
            found[-1] += f" {paragraph.text}"
    return found


def numbers_in(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [number for item in value for number in numbers_in(item)]
    return [value] if isinstance(value, int | float) and not isinstance(value, bool) else []


def unsupported(text, known):
    """The numbers in the text that are not one of those known, rounded as the text rounds it."""
    found = []
    for written in NUMBER.findall(text):
        digits = written.rstrip("%").replace(",", "")
        scales = (1, 100) if written.endswith("%") else (1,)
        form = f".{len(digits.partition('.')[2].partition('e')[0])}{'e' if 'e' in digits else 'f'}"
        if not any(format(number * scale, form) == digits for number in known for scale in scales):
            found.append(written)
    return found


def supported_results(summary):
    """Scores and counts, and how far one model's error is from another's."""
    scores = [
        *summary["metrics"].values(),
        *(summary[key]["metrics"] for key in ("baseline", "anchor") if summary.get(key)),
    ]
    gaps = [
        abs(1 - a[name] / b[name])
        for a in scores
        for b in scores
        for name in ("rmse", "mae")
        if a.get(name) and b.get(name)
    ]
    return numbers_in([scores, gaps, summary["samples"], summary.get("intervals"), summary.get("p_values")])


def counts_of(outcome):
    """What the methods say of the data and the training, beyond the settings."""
    if hasattr(outcome, "outcomes"):
        return [[each.job.settings.window_size, *counts_of(each)] for each in outcome.outcomes.values()]
    trials = outcome.search and len(outcome.search.trials)
    return [len(outcome.classes), len(outcome.series_names), len(outcome.history), outcome.best_epoch, trials]


@pytest.mark.parametrize(("study", "lang"), STUDIES)
def test_every_number_in_the_paragraphs_is_in_the_summary(exported, study, lang):
    run = exported(study, lang)
    methods, results = sections(run)
    assert len(NUMBER.findall(results)) >= 5
    assert unsupported(results, supported_results(run.summary)) == []
    assert unsupported(methods, numbers_in([run.summary, counts_of(run.result.outcome)])) == []


def test_the_check_notices_a_wrong_number(exported):
    run = exported("regression")
    metrics = run.summary["metrics"]
    wrong = run.summary | {"metrics": metrics | {"test": metrics["test"] | {"mae": metrics["test"]["mae"] * 1.01}}}
    assert len(unsupported(sections(run)[1], supported_results(wrong))) == 1


def test_a_model_is_called_what_it_is(exported):
    methods, results = sections(exported("lstm"))
    assert "Self-attention (2 heads" in methods
    assert "linear autoregression" in methods
    assert set(re.findall(r"LSTM[ +a-z]*?anchor|LSTM", results)) == {"LSTM + attention + linear anchor"}
    assert not re.search("time|window|series", " ".join(sections(exported("regression"))))


def test_tables_have_three_lines_and_figures_are_numbered(exported):
    run = exported("regression")
    document = docx.Document(run.folder / "paper.docx")
    assert len(document.tables) == 2
    for table in document.tables:
        rules = [
            (index, rule.tag)
            for index, row in enumerate(table.rows)
            for rule in row.cells[0]._tc.xpath(".//w:tcBorders/*")
        ]
        assert rules == [(0, qn("w:top")), (0, qn("w:bottom")), (len(table.rows) - 1, qn("w:bottom"))]
    captions = ["".join(paragraph._p.xpath(".//w:t/text()")) for paragraph in document.paragraphs]
    figures = [caption.partition(".")[0] for caption in captions if caption.startswith("Figure")]
    assert figures == [f"Figure {number}" for number in range(1, 6)]
    assert len(document.inline_shapes) == 5


def test_a_comparison_takes_each_model_at_its_own_word(exported):
    result = exported("comparison").result
    reports = {name: each.report() for name, each in result.results.items()}
    reports["linear"] = replace(reports["linear"], model="Ridge", model_method="It was penalised.")
    report = comparison_report(result.outcome, reports)
    assert "linear: It was penalised." in report.method
    assert "Ridge" in report.scores.frame["Model"].tolist()
