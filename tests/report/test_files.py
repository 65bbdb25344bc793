import csv

import numpy as np
import openpyxl
import pandas as pd
import pytest

from fitbook.errors import InputError
from fitbook.report import workbook
from fitbook.report.files import write_csv, write_table


def csv_rows(frame, folder):
    write_csv(frame, folder / "table.csv")
    with (folder / "table.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def sheet_rows(frame, folder):
    write_table(frame, folder / "table.xlsx")
    return list(openpyxl.load_workbook(folder / "table.xlsx").active.rows)


def test_csv_has_a_byte_order_mark_and_no_needless_quotes(tmp_path):
    write_csv(pd.DataFrame({"门店": ["北京", None], "n": [1, 2]}), tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_bytes() == "\ufeff门店,n\n北京,1\n,2\n".encode()


def test_csv_keeps_every_digit(tmp_path):
    values = np.random.default_rng(0).normal(size=200) * 10.0 ** np.arange(-100, 100)
    assert [float(text) for (text,) in csv_rows(pd.DataFrame({"x": values}), tmp_path)[1:]] == values.tolist()


@pytest.mark.parametrize(
    ("stamp", "zone", "text"),
    [
        ("2024-03-01", None, "2024-03-01"),
        ("2024-03-01", "Asia/Shanghai", "2024-03-01"),
        ("2024-03-01 08:30", None, "2024-03-01 08:30:00"),
        ("2024-03-01 08:30", "Asia/Shanghai", "2024-03-01 08:30:00+08:00"),
    ],
)
def test_csv_dates_have_a_time_only_when_they_need_one(tmp_path, stamp, zone, text):
    frame = pd.DataFrame({"t": pd.DatetimeIndex([stamp, None], tz=zone), "n": 1})
    assert csv_rows(frame, tmp_path)[1:] == [[text, "1"], ["", "1"]]


@pytest.mark.parametrize("text", ["=1+1", "+cmd|x", "-A1", "@SUM(A1)", "\t=1", "-1+2"])
def test_csv_escapes_formulas(tmp_path, text):
    assert csv_rows(pd.DataFrame({text: [text]}), tmp_path) == [[f"'{text}"], [f"'{text}"]]


@pytest.mark.parametrize(
    "text", ["-5", "+3.2e4", "-1,200.5", "-4%", "-", "--", "a=b", 'say "x", y', "two\nlines", "007"]
)
def test_csv_leaves_other_text_alone(tmp_path, text):
    assert csv_rows(pd.DataFrame({text: [text]}), tmp_path) == [[text], [text]]


def test_csv_of_no_rows_is_its_header(tmp_path):
    frame = pd.DataFrame({"t": pd.DatetimeIndex([]), "s": pd.Series([], dtype=str), "x": pd.Series([], dtype=float)})
    assert csv_rows(frame, tmp_path) == [["t", "s", "x"]]


def test_a_workbook_keeps_each_type(tmp_path):
    frame = pd.DataFrame(
        {
            "float": [0.1 + 0.2, np.nan, np.inf],
            "integer": [1, -2, 12345678901234567],
            "flag": pd.array([True, False, None]),
            "date": pd.DatetimeIndex(["2024-03-01 08:30", None, "2024-03-02"], tz="Asia/Shanghai"),
            "old": pd.DatetimeIndex(["1749-01-01", "1900-01-01", "2024-01-01"]),
            "text": ["=1+1", "#N/A", "bell\x07"],
        }
    )
    rows = sheet_rows(frame, tmp_path)[1:]
    assert [[cell.value for cell in row] for row in rows] == [
        [0.1 + 0.2, 1, True, pd.Timestamp("2024-03-01 08:30"), "1749-01-01", "=1+1"],
        [None, -2, False, None, "1900-01-01", "#N/A"],
        ["inf", "12345678901234567", None, pd.Timestamp("2024-03-02"), "2024-01-01", "bell\\x07"],
    ]
    assert {row[-1].data_type for row in rows} == {"s"}


def test_a_table_that_cannot_be_written_says_what_to_name(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 3)
    for name in ("table.xlsx", "table.json"):
        with pytest.raises(InputError, match=r"name a \.csv"):
            write_table(pd.DataFrame({"x": [1, 2, 3]}), tmp_path / name)


def test_an_ascii_table_has_no_byte_order_mark(tmp_path):
    write_csv(pd.DataFrame({"store": ["north"], "n": [1]}), tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_bytes() == b"store,n\nnorth,1\n"
