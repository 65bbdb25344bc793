"""Numbers, dates, blanks and codes, as people write them."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from fitbook.data.labels import as_labels, sorted_labels
from fitbook.data.reading import read_table
from fitbook.data.stamps import stamps_of
from fitbook.errors import InputError
from fitbook.settings import ReadSettings

NAN = np.nan


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["5,251.76", "12"], [5251.76, 12]),
        (["1.234,5", "2,6", "1.000"], [1234.5, 2.6, 1000]),
        (["1 234,5", "1\u202f000"], [1234.5, 1000]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["0.07%", "-12 %", "５％"], [0.0007, -0.12, 0.05]),
        (["$3", "-¥4.5", "€ 6", "7元", "($1,200.00)"], [3, -4.5, 6, 7, -1200]),
        (["133.19K", "2M", "1.5B", "3万", "1.1亿"], [133_190, 2e6, 1.5e9, 30_000, 1.1e8]),
        (["3萬", "1.1億", "2百萬元"], [30_000, 1.1e8, 2e6]),
        (["1,5 kr", "2 zł", "3 Kč"], [1.5, 2, 3]),
        (["2.20E+12", "+3", "−4", ".5", "6-"], [2.2e12, 3, -4, 0.5, -6]),
        (["1", "NA", "None", "?", "--", "-", "#DIV/0!", ""], [1, *[NAN] * 7]),
        (["1.5", "inf", "-Infinity", "∞"], [1.5, NAN, NAN, NAN]),
        (["1.234", "2.345"], [1.234, 2.345]),
    ],
)
def test_numbers(read_cells, cells, values):
    assert_array_equal(read_cells(cells).column("x"), values)


@pytest.mark.parametrize(
    ("cells", "dtype"),
    [
        (["1.0", "2"], "int64"),
        (["1", ""], "float64"),
        (["TRUE", "false"], "bool"),
        (["True", ""], "boolean"),
        (["20210628", "20211399"], "int64"),
        (["200101", "200102", "200103"], "int64"),
    ],
)
def test_types(read_cells, cells, dtype):
    assert read_cells(cells).column("x").dtype == dtype


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "12", "0042"],
        ["110101199003070011", "110101199003070012"],
        ["0"] * 500 + ["a", "b"],
        ["+", "-", "none"],
        ["1.2.3", "2.0.1"],
        ["18.00.00", "19.00.00"],
    ],
)
def test_text_stays_as_written(read_cells, cells):
    assert read_cells(cells).column("x").tolist() == cells


def test_further_missing_marks_match_as_text_and_as_numbers(read_cells):
    table = read_cells(["-200", "-200,0", "1,5", "broken"], missing_value="-200,broken")
    assert_array_equal(table.column("x"), [NAN, NAN, 1.5, NAN])


@pytest.mark.parametrize("rows", [30, 3_000])
def test_a_stray_word_is_an_error_only_when_its_column_is_used(read_cells, rows):
    cells = [str(number) for number in range(rows)]
    cells[17] = "oops"
    table = read_cells(cells)
    assert table.column("row").sum() == rows * (rows - 1) // 2
    with pytest.raises(InputError, match=r"'oops' in row 19.*--missing-value"):
        table.column("x")
    assert read_cells(cells, categorical="x").column("x").tolist() == cells


def test_the_decimal_mark_comes_from_other_columns_or_from_the_user(read, read_cells):
    assert read("a;b\n1.234;0,5\n2.000;1\n").column("a").tolist() == [1234, 2000]
    assert read("a;b\n1.234;0.5\n2.000;1\n").column("a").tolist() == [1.234, 2]
    assert read_cells(["1,234", "980"], separator=",").column("x").tolist() == [1234, 980]
    for cells, separator in ((["1,234"], "\t"), (["1.234"], ";"), (["980", *["1.020"] * 5], "\t")):
        with pytest.raises(InputError, match="--decimal"):
            read_cells(cells, separator).column("x")
    assert [read_cells(["1,234"], decimal=mark).column("x")[0] for mark in ("point", "comma")] == [1234, 1.234]


def test_two_decimal_marks_in_one_column_are_an_error(read_cells):
    with pytest.raises(InputError, match="decimal commas, as in '2,5' in row 3"):
        read_cells(["1.5", "2,5", "3.5", "4,5"]).column("x")


def test_known_types_carry_over_to_a_short_file(read):
    table = read("code,amount,other\n12,20210628,oops\n", text=["CODE", "absent"], numbers=["amount", "other"])
    assert (table.column("code")[0], table.column("amount")[0]) == ("12", 20210628)
    assert list(table.problems) == ["other"]


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y/{m}/{d}", "%Y%m%d", "{y}年{m}月{d}日", "%d.%m.%Y", "{m}/{d}/%Y", "%d/%m/%y", "%y/%m/%d"),
        *("%d-%b-%y", "%B {d}, %Y", "%a, %d %b %Y", "%Y.%m.%d 00:00", "%Y-%m-%dT00:00:00+08:00", "%m/%d/%Y 12:00 AM"),
    ],
)
def test_dates(read_cells, form):
    days = pd.date_range("2021-06-20", periods=20)
    cells = [
        re.sub("%.", lambda code, day=day: day.strftime(code[0]), form.format(y=day.year, m=day.month, d=day.day))
        for day in days
    ]
    assert_array_equal(read_cells(cells).column("x"), days)


@pytest.mark.parametrize(
    ("cell", "stamp"),
    [
        *((cell, "2021-05-01") for cell in ("2021年5月", "2021-05", "May-21", "2021M05", "05/2021")),
        *((cell, "2021-04-01") for cell in ("2021Q2", "Q2 2021", "2021年第二季度")),
        *(
            (cell, "2021-06-28 18:05")
            for cell in ("2021/6/28 下午6:05", "6/28/2021 6:05:00 PM", "2021年6月28日18时05分")
        ),
        *((cell, "2021-03-28") for cell in ("28. März 2021", "28-Mrz-21", "28 mars 2021", "2021/3/28 週日")),
        ("28 juil. 2021", "2021-07-28"),
        ("28.06.2021 18:05 Uhr", "2021-06-28 18:05"),
        ("2021-06-28 24:00", "2021-06-29"),
        ("2021-06-28T01:02:03.250Z", "2021-06-28 01:02:03.25"),
    ],
)
def test_periods_and_clocks(read_cells, cell, stamp):
    assert read_cells([cell]).column("x")[0] == pd.Timestamp(stamp)


def test_spreadsheet_day_numbers_need_a_telling_name(read):
    frame = read("date,price\n44375,44375\n").frame
    assert frame.iloc[0].tolist() == [pd.Timestamp("2021-06-28"), 44375]


@pytest.mark.parametrize("cells", [["2020.09", "2020.10", "2021.01"], ["09.2020", "10.2020", "01.2021"]])
def test_dotted_months_need_a_telling_name_or_to_be_the_time(read, cells):
    table = read("Monat,x\n" + "".join(f"{cell},{cell}\n" for cell in cells))
    months = pd.to_datetime(["2020-09", "2020-10", "2021-01"])
    assert_array_equal(table.column("Monat"), months)
    assert table.column("x").tolist() == [float(cell) for cell in cells]
    assert_array_equal(stamps_of(table, ["x"]), months)


@pytest.mark.parametrize("times", [[2020.1, 2020.2, 2020.25], [1.2, 2.2, 3.2]])
def test_decimal_times_stay_numbers(read, times):
    assert stamps_of(read("\n".join(map(str, ["time", *times]))), ["time"]).tolist() == times


def test_a_time_column_of_text_shows_a_cell_that_is_no_date(read_cells):
    with pytest.raises(InputError, match="such as '44376'"):
        stamps_of(read_cells(["2021-06-28", "44376", "2021-06-30", "44378"]), ["x"])


def test_day_or_month_first(read_cells):
    cells = ["01/02/2024", "01/03/2024"]
    with pytest.raises(InputError, match="--day-first or --month-first"):
        read_cells(cells).column("x")
    assert [read_cells(cells, day_first=first).column("x")[0].month for first in (True, False)] == [2, 1]
    settled = read_cells([*cells, "13/03/2024"])
    assert (settled.column("x")[0].month, settled.conventions) == (2, {"day_first": True})
    with pytest.raises(InputError, match="'03/14/2024' in row 3"):
        read_cells(["13/03/2024", "03/14/2024"]).column("x")


def test_an_impossible_date_is_named(read_cells):
    with pytest.raises(InputError, match="'2021-02-30' in row 29"):
        read_cells([f"2021-02-{day:02}" for day in [*range(1, 28), 30]]).column("x")


@pytest.mark.parametrize("start", ["2021-03-27", "2021-10-30"])
@pytest.mark.parametrize("as_text", [False, True])
def test_a_clock_change_leaves_no_repeats_or_holes(start, as_text):
    def naive(stamps, **settings):
        return read_table(pd.DataFrame({"t": stamps.astype(str) if as_text else stamps}), ReadSettings(**settings))

    days, hours = (pd.date_range(start, periods=60, freq=step, tz="Europe/Berlin") for step in "Dh")
    assert_array_equal(naive(days).column("t"), pd.date_range(start, periods=60))
    hourly = naive(hours)
    assert_array_equal(hourly.column("t"), pd.date_range(end=hours[-1].tz_localize(None), periods=60, freq="h"))
    assert naive(hours[:1], **hourly.conventions).column("t")[0] == hourly.column("t")[0]


def test_labels_do_not_depend_on_the_type():
    for ones in ([1], [1.0, NAN], ["1"], ["1.0", None]):
        labels = as_labels(pd.Series(ones))
        assert (labels.dtype, labels[0], labels[1:].isna().all()) == ("str", "1", True)
    assert as_labels(pd.Series([True, None], dtype="boolean"))[0] == as_labels(pd.Series(["TRUE"]))[0] == "True"
    assert as_labels(pd.Series(["007", "1.5"], index=[4, 2])).to_dict() == {4: "007", 2: "1.5"}
    assert as_labels(pd.Series([NAN])).isna().all()
    assert sorted_labels(["10", "9", "-1.5"]) == ["-1.5", "9", "10"]
    assert sorted_labels(["10", "9", "a"]) == ["10", "9", "a"]


def test_none_among_words_is_a_category_until_it_is_named_a_blank(read_cells):
    cells = ["None", "Mild", "Severe", "None"]
    table = read_cells(cells)
    assert table.column("x").tolist() == cells
    assert any("--missing-value None" in note for note in table.notes)
    assert read_cells(cells, missing_value=("None",)).column("x").isna().tolist() == [True, False, False, True]
