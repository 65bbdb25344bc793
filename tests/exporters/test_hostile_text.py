"""The user's text stays text in every file."""

import ast
import csv

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from lxml import html

import fitbook

TARGET = "=SUM(A1) $\\frac{$ <script>alert(1)</script>"
INPUT = "a\"\"\"b'''\\ {x} {{7*7}} \x07\x1b 销量\nexit(3)"
LABELS = ["=1+1", "_hidden $x^$", "<img src=x>\x01\r\nnext"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    x = np.random.default_rng(0).normal(size=90)
    frame = pd.DataFrame(
        {INPUT: x, "@cell": np.resize(LABELS, 90), TARGET: np.array(LABELS)[np.digitize(x, [-0.4, 0.4])]}
    )
    settings = {"features": [INPUT, "@cell"], "importance": True, "dpi": 50, "figure_format": "svg", "lang": "en"}
    folder = tmp_path_factory.mktemp("hostile") / "results"
    fitbook.run("mlp", frame, target=TARGET, max_iter=30, **settings).export(folder)
    return folder


def test_the_workbook_has_no_formula(folder):
    book = openpyxl.load_workbook(next(folder.glob("*.xlsx")))
    cells = [cell for page in book for row in page.rows for cell in row]
    assert "f" not in {cell.data_type for cell in cells}
    assert {TARGET, "=1+1", "@cell"} <= {cell.value for cell in cells}


def test_the_csv_has_no_formula(folder):
    with (folder / "predictions.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert "'=1+1" in cells
    assert not any(cell.startswith("=") for cell in cells)


def test_charts_draw_dollars_as_dollars(folder):
    assert "_hidden $x^$" in (folder / "plots" / "confusion_matrix.svg").read_text(encoding="utf-8")


def test_the_page_gains_no_element(folder):
    page = html.fromstring((folder / "report.html").read_text(encoding="utf-8"))
    assert page.xpath("//script | //img[@src='x']") == []
    assert TARGET in page.xpath("string(//h1)")
    assert "{{7*7}} \\x07\\x1b" in page.text_content()


def test_the_paper_quotes_it(folder):
    assert TARGET in docx.Document(folder / "paper.docx").paragraphs[0].text


def test_the_script_holds_it_as_a_literal(folder):
    script = ast.parse(next(folder.glob("repro_*.py")).read_text(encoding="utf-8"))
    assigned = {node.targets[0].id: node.value for node in script.body if isinstance(node, ast.Assign)}
    settings = ast.literal_eval(assigned["SETTINGS"])
    assert (settings["target"], settings["features"][0]) == (TARGET, INPUT)
