"""Encodings, separators, layouts and file formats."""

import datetime as dt
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from pandas.testing import assert_frame_equal

from fitbook.data import limits, reading
from fitbook.data.reading import read_table
from fitbook.errors import InputError
from fitbook.settings import ReadSettings

HEADER = "date,city,sales\n"
ROWS = "2021-06-28,Paris,1.5\n2021-06-29,Rome,\n2021-06-30,Oslo,30\n2021-07-01,Rome,4\n"
CLEAN = pd.DataFrame(
    {
        "date": pd.date_range("2021-06-28", periods=4, unit="us"),
        "city": ["Paris", "Rome", "Oslo", "Rome"],
        "sales": [1.5, np.nan, 30, 4],
    }
)


def each_row(form):
    return "".join(form.format(number, row) + "\n" for number, row in enumerate(ROWS.splitlines(), 1))


def test_a_clean_file_needs_no_note(read):
    table = read(HEADER + ROWS)
    assert_frame_equal(table.frame, CLEAN)
    assert table.notes == ()


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ((HEADER + ROWS).replace("\n", "\r\n"), None),
        ((HEADER + ROWS).replace("\n", "\r"), None),
        ((HEADER + ROWS).replace(",", ";"), None),
        ((HEADER + ROWS).replace(",", "\t"), None),
        ((HEADER + ROWS).replace(",", " , "), None),
        ((HEADER + ROWS).replace("\n", ",\n"), None),
        (HEADER + ROWS.replace("Paris", "Paris\0") + "\x1a", None),
        (HEADER + ROWS + ",,\n\n", None),
        ("Sales report\nUnit: kg,,\n\n" + HEADER + ROWS, "row 4"),
        ("Exported,2021-07-02\n" + HEADER + ROWS, "row 2"),
        ("sep=;\n" + (HEADER + ROWS).replace(",", ";"), "row 2"),
        (HEADER + ROWS + "\nSource: shops, by hand\n注：无,,\n", "footnotes"),
        (HEADER + ROWS + "Total,,35.5\n", "totals"),
        *(
            (HEADER + ROWS + f"{word},,35.5\n", "totals")
            for word in ("Gesamtergebnis", "Total général", "小计", "總和")
        ),
        (HEADER + "合计,,35.5\n" + ROWS, "totals"),
        (HEADER + ",,kg\n" + ROWS, "units"),
        (HEADER + each_row("{},{}"), "row names"),
        ("," + HEADER + each_row("{},{}"), "row names"),
        ("," + HEADER + each_row(",{1}"), "Empty columns"),
        (HEADER + ROWS.replace("\n", "\n\n"), "Empty rows"),
        (HEADER + ROWS.replace("2021-06-30", HEADER + "2021-06-30"), "repeat the header"),
        (HEADER + ROWS.replace("Rome,\n", "Rome\n"), "fewer cells"),
    ],
)
def test_layouts_read_like_the_clean_file(read, content, note):
    table = read(content)
    assert_frame_equal(table.frame, CLEAN)
    assert [note in sentence for sentence in table.notes] == ([True] if note else [])
    assert all(sentence.zh for sentence in table.notes)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("销量", "utf-8"), ("销量", "utf-8-sig"), ("销量", "utf-16"), ("销量", "gbk"), ("Brébeuf €", "cp1252")],
)
def test_encodings_are_detected(read, name, encoding):
    assert read(f"{name},y\n1,2\n".encode(encoding)).frame.to_dict("list") == {name: [1], "y": [2]}


def test_a_column_lost_to_the_encoding_names_the_option(read):
    content = "銷量,y\n1,2\n".encode("big5")
    with pytest.raises(InputError, match=r"--encoding \(gbk, big5\)"):
        read(content).find("銷量")
    assert read(content, encoding="big5").column("銷量").tolist() == [1]


def test_names_match_loosely_and_are_made_distinct(read):
    table = read(" Sales ,销量（元）,a,a,\n1,2,3,4,5\n")
    assert list(table.frame) == ["Sales", "销量（元）", "a", "a_2", "column_5"]
    assert (table.find("sales "), table.find("销量(元)")) == ("Sales", "销量（元）")
    with pytest.raises(InputError, match="Did you mean 'Sales'"):
        table.find("sals")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("y\n1.5\n\n3\n4\n", {"y": [1.5, np.nan, 3, 4]}),
        ("full name\nAnn Lee\nBo Li\n", {"full name": ["Ann Lee", "Bo Li"]}),
        ('"y"\n"a",5\n"b",7\n', {"y": [5, 7]}),
        ('a, b\n="007", "2"\n="012", "3"\n', {"a": ["007", "012"], "b": [2, 3]}),
        ("a;b;;,,\n1,5;2;;\n2,5;3;;,\n;;;,,\n", {"a": [1.5, 2.5], "b": [2, 3]}),
        ("a,b\nx,2\n", {"a": ["x"], "b": [2]}),
        ("a,b\nx,u\ny,\n", {"a": ["x", "y"], "b": ["u", None]}),
        ("a,b\nTotal,3\nx,1\nTotal,5\n", {"a": ["Total", "x", "Total"], "b": [3, 1, 5]}),
        ("0,1,2\n5,3,9\n4,4,4\n", {"0": [5, 4], "1": [3, 4], "2": [9, 4]}),
        ("item,2019,2020\nx,3,9\ny,4,4\n", {"item": ["x", "y"], "2019": [3, 4], "2020": [9, 4]}),
        ('a,b\n"x\n""y"", z",1\nw,2\n', {"a": ['x\n"y", z', "w"], "b": [1, 2]}),
        ("a,b\nx,12\ny,B3\nz,14\nw,15\n", {"a": list("xyzw"), "b": ["12", "B3", "14", "15"]}),
        (",y\n2021-06-28,1\n", {"column_1": CLEAN.date[:1], "y": [1]}),
    ],
)
def test_small_and_odd_tables(read, content, expected):
    assert_frame_equal(read(content).frame, pd.DataFrame(expected))


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ("\n \n", {}, "is empty"),
        (HEADER, {}, "no rows"),
        ("day,y\n2021-06-01,1,234\n2021-06-02,2,345\n", {}, "Row 2 has more cells"),
        ("y\n1,5\n2,25\n", {}, "--separator"),
        (ROWS, {}, "not column names"),
        (HEADER + ROWS, {"header_row": 9}, "--header-row"),
        (HEADER + ROWS.replace("Oslo", "Oslo, Norway"), {}, "Row 4 has more cells"),
        (HEADER + ROWS.replace("Oslo", '"Oslo'), {}, "Row 4 opens a quotation mark"),
        (",open,,close,\nday,A,B,A,B\n1,2,3,4,5\n2,3,4,5,6\n", {}, "two header rows"),
        ("item,2021年1月,2021年2月,2021年3月\nrice,1,2,3\ntea,4,5,6\n", {}, "across the columns"),
        ((HEADER + ROWS).encode("utf-16-le"), {}, "--encoding utf-16-le"),
        ("销量\n1".encode("gbk"), {"encoding": "utf-8"}, "not utf-8"),
        (HEADER + ROWS, {"encoding": "klingon"}, "not an encoding"),
        ("<html><table></table></html>", {"name": "a.xls"}, "web page"),
        (b"PK\x03\x04 cut short", {"name": "a.xlsx"}, "damaged"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), {"name": "a.xlsx"}, "password"),
        (b"PAR1 cut short", {"name": "a.parquet"}, "damaged"),
        ("x," * 5_000 + "y\n" + "1," * 5_000 + "2\n", {}, "5,001 columns"),
    ],
    ids=lambda value: str(value)[:20].replace("\0", ""),
)
def test_refusals_name_the_cause(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


def test_options_settle_doubt(read):
    assert_frame_equal(read("a,b,c\n" + HEADER + ROWS, header_row=2).frame, CLEAN)
    assert read("a b\n1 2\n", separator="space").frame.to_dict("list") == {"a": [1], "b": [2]}


def test_options_for_another_kind_of_input_are_noted(read):
    from_frame = read_table(CLEAN, ReadSettings(sheet="2", header_row=3))
    assert_frame_equal(from_frame.frame, CLEAN)
    assert from_frame.notes[0].endswith("ignored: --sheet, --header-row.")
    assert read(HEADER + ROWS, sheet="2", header_row=1, encoding="gbk").notes[0].endswith("ignored: --sheet.")


def test_an_absent_file_or_a_folder(tmp_path):
    for path, message in ((tmp_path / "absent.csv", "no file"), (tmp_path, "folder")):
        with pytest.raises(InputError, match=message):
            read_table(path, ReadSettings())


@pytest.mark.parametrize("suffix", [".xlsx", ".ods", ".parquet"])
def test_other_formats(tmp_path, suffix):
    path = tmp_path / f"table{suffix}"
    CLEAN.to_parquet(path) if suffix == ".parquet" else CLEAN.to_excel(path, index=False, startrow=2, startcol=1)
    assert_frame_equal(read_table(path, ReadSettings()).frame, CLEAN)


@pytest.mark.parametrize("grades", [[3, 1], ["3", "1"]])
def test_numbers_saved_to_parquet_as_categories_stay_categories(tmp_path, grades):
    pd.DataFrame({"grade": pd.Categorical(grades), "y": [3, 1]}).to_parquet(tmp_path / "a.parquet")
    assert read_table(tmp_path / "a.parquet", ReadSettings()).frame.to_dict("list") == {
        "grade": ["3", "1"],
        "y": [3, 1],
    }


def test_the_content_decides_the_format(tmp_path, read):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for row, value in enumerate(["x ", 1.234, 2.0]):
        sheet.write(row, 0, value)
    book.save(tmp_path / "old.xls")
    assert read((tmp_path / "old.xls").read_bytes(), name="old.xlsx").column("x").tolist() == [1.234, 2]
    assert_frame_equal(read((HEADER + ROWS).replace(",", "\t"), name="terminal.xls").frame, CLEAN)


def test_sheets_and_merged_cells(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    book.active.append(["Read me first"])
    for title, amount in (("Sales", 1.234), ("Costs", 9)):
        sheet = book.create_sheet(title)
        for row in (["shop", "at", "x", "y"], ["A", dt.time(9), amount, "0,5"], [None, dt.time(10), 2, "1,5"]):
            sheet.append(row)
        sheet.merge_cells("A2:A3")
    book.save(path)
    table = read_table(path, ReadSettings())
    expected = {"shop": ["A", "A"], "at": ["09:00:00", "10:00:00"], "x": [1.234, 2], "y": [0.5, 1.5]}
    assert table.frame.to_dict("list") == expected
    assert "'Sales' was read" in table.notes[0]
    assert [read_table(path, ReadSettings(sheet=name)).frame.x[0] for name in ("costs", "3")] == [9, 9]
    with pytest.raises(InputError, match="Did you mean 'Costs'"):
        read_table(path, ReadSettings(sheet="Cost"))


def test_a_workbook_counts_with_its_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", " " * 200_000)
    with pytest.raises(InputError, match=r"Unpacked.*the limit"):
        read_table(tmp_path / "a.xlsx", ReadSettings())


def test_what_cannot_fit_in_memory_is_refused():
    limits.require_memory(50_000_000, "This", "Never shown.")
    with pytest.raises(InputError, match=r"The windows would need about 1,048,576\.0 GB.*Lower it\."):
        limits.require_memory(2**50, "The windows", "Lower it.")


def test_frames_are_typed_like_files_and_left_unchanged():
    frame = pd.DataFrame(
        {
            "day": ["28.06.2021", None],
            0: pd.array([1, None], dtype="Int64"),
            "flag": pd.array([True, False], dtype="boolean"),
            "grade": pd.Categorical([3, 1]),
            "kind": pd.Categorical(["a", None]),
            "mixed": [1, "2.5"],
            "ratio": [np.inf, 2.0],
            "arrow": pd.array([dt.date(2021, 6, 28), None], dtype="date32[pyarrow]"),
        },
        index=pd.period_range("2021-01", periods=2, freq="M"),
    )
    frame.insert(8, "kind", [7.0, 8.0], allow_duplicates=True)
    before = frame.copy()
    stamps = np.array(["2021-06-28", "NaT"], "M8[us]")
    expected = {
        "date": np.array(["2021-01", "2021-02"], "M8[us]"),
        "day": stamps,
        "0": [1, np.nan],
        "flag": [True, False],
        "grade": ["3", "1"],
        "kind": ["a", None],
        "mixed": [1, 2.5],
        "ratio": [np.nan, 2],
        "arrow": stamps,
        "kind_2": [7, 8],
    }
    assert_frame_equal(read_table(frame, ReadSettings()).frame, pd.DataFrame(expected))
    assert_frame_equal(frame, before)
    hinted = read_table(frame, ReadSettings(), text=["0"], numbers=["grade"]).frame
    assert (hinted["0"][0], hinted.grade[0]) == ("1", 3)


LONG = ["date,shop,open,count,price"] + [
    f"2021-06-{row % 28 + 1:02},{'abc'[row % 3]},{row % 2 == 0},{row},{'NA' if row % 7 == 0 else row / 4}"
    for row in range(20_000)
]


def test_a_long_clean_file_takes_the_fast_way(read, monkeypatch):
    monkeypatch.delattr(reading, "parse_text")
    frame = read("\n".join(LONG)).frame
    assert frame.iloc[-2].tolist() == [pd.Timestamp("2021-06-07"), "a", True, 19_998, 4_999.5]
    assert (len(frame), frame.price.isna().sum()) == (20_000, 2_858)


@pytest.mark.parametrize(
    "line",
    [
        *("2021-06-01,a,True,007,1", "2021-06-01, a ,True,1.5,inf", "2021-06-01,NULL,,?,1", "2021-06-01,a,True,1,oops"),
        *("", ",,,,", LONG[0], "2021-06-01,a", "2021/6/1,a,True,0x1F,1", '2021-06-01,"a\nb",True,1,1'),
    ],
)
def test_the_fast_way_changes_nothing(read, monkeypatch, line):
    content = "\n".join([*LONG[:777], line, *LONG[777:]])
    fast = read(content)
    monkeypatch.setattr(reading, "read_clean", lambda *_: None)
    usual = read(content)
    assert_frame_equal(fast.frame, usual.frame)
    assert (fast.problems, len(fast.notes)) == (usual.problems, len(usual.notes))
