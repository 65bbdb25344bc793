import subprocess
import sys
import textwrap
from dataclasses import replace

import numpy as np
import psutil
import pytest
from PIL import Image

import fitbook_exporters
from fitbook.plugin import Chart, Destination, Dots, Panel
from fitbook_exporters import drawing
from fitbook_exporters.marks import thinned

WITH_WORKER = """
import os, sys, numpy, psutil, fitbook_exporters
from fitbook.plugin import Chart, Dots, Panel
from fitbook_exporters.images import images
fitbook_exporters.charts.describe_exporter().warm_up()
chart = Chart("a", "A", [Panel([Dots(numpy.arange(3), numpy.arange(3))])])
children = psutil.Process().children()
print(*(child.pid for child in children), flush=True)
"""


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize(
    ("study", "names"),
    [
        ("lstm", "loss_curve pred_comparison pred_vs_true residual_hist rmse_comparison"),
        ("regression", "importance pred_vs_true residuals_hist residuals_qq residuals_vs_fitted"),
        ("classification", "class_distribution confusion_matrix"),
        ("forecast", "error_by_step forecast pred_vs_true residual_hist step_overlay"),
        ("comparison", "comparison leaderboard"),
        ("search", "pred_vs_true residual_hist trials"),
    ],
)
def test_file_names(exported, study, names):
    assert sorted(path.stem for path in exported(study).folder.glob("plots/*.png")) == names.split()


def test_each_chart_is_drawn_once_for_all_exporters(exported, tmp_path, monkeypatch):
    drawn, draw = [], drawing.draw
    monkeypatch.setattr("fitbook_exporters.images._worker", None)
    monkeypatch.setattr(drawing, "draw", lambda chart, *how: drawn.append(chart.name) or draw(chart, *how))
    report = exported("classification").result.report()
    for name in ("docx", "html", "charts", "excel"):
        getattr(fitbook_exporters, name).export(report, Destination(tmp_path, "stamp", dpi=60))
    assert drawn == ["confusion_matrix", "class_distribution"]


def test_dpi_and_format_serve_a_journal(exported, tmp_path):
    report = exported("forecast", "zh").result.report()
    destination = Destination(tmp_path, "stamp", dpi=100, figure_format="pdf")
    png, pdf = fitbook_exporters.charts.export(replace(report, charts=report.charts[:1]), destination)
    with Image.open(png) as image:
        assert (image.width, round(image.info["dpi"][0])) == (650, 100)
    assert pdf.read_bytes().startswith(b"%PDF")


def test_chinese_comes_from_the_bundled_font():
    chart = Chart("a", "A", [Panel([Dots(np.arange(3), np.arange(3))], "销量")])
    assert b"NotoSansCJKsc-Regular" in drawing.draw(chart, 50, "svg")


def test_thinning_keeps_peaks_and_gaps():
    y = np.random.default_rng(0).normal(size=1_000_003)
    y[[123_457, 654_321, 777_777]] = 50, -50, np.nan
    kept = thinned(y)
    assert len(kept) < 8_000
    assert {0, 123_457, 654_321, 777_777, len(y) - 1} <= set(kept.tolist())


def test_importing_the_plugins_loads_nothing_heavy():
    loaded = python("import sys, fitbook_exporters; print(*sys.modules)").stdout.split()
    assert "fitbook_exporters" in loaded
    assert not {"numpy", "pandas", "matplotlib", "openpyxl", "jinja2", "docx", "loky"} & set(loaded)


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ("assert images([chart], 50)[0][1:4] == b'PNG' and 'matplotlib' not in sys.modules", 0),
        ("sys.exit(2)", 2),
        ("os._exit(3)", 3),
        (
            """
            next(child for child in children if "resource_tracker" not in " ".join(child.cmdline())).kill()
            assert images([chart], 50)[0][1:4] == b'PNG' and 'matplotlib' in sys.modules
            """,
            0,
        ),
    ],
    ids=["draws", "early exit", "sudden exit", "killed worker"],
)
def test_the_worker_is_silent_and_does_not_outlive_the_command(ending, status):
    done = python(WITH_WORKER + textwrap.dedent(ending))
    assert (done.returncode, done.stderr) == (status, "")
    children = [int(pid) for pid in done.stdout.split()]
    assert children
    _, alive = psutil.wait_procs([child for child in psutil.process_iter() if child.pid in children], timeout=20)
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
