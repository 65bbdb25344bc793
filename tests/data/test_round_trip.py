"""Random tables, written in random mixes of the forms that users save, read back as they were."""

import csv
import io
import random

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

DATE_FORMS = ["{0:%Y-%m-%d}", "{0.year}/{0.month}/{0.day}", "{0:%Y%m%d}", "{0:%d.%m.%Y}", "{0:%m/%d/%Y}"]
CHINESE_DATE = "{0.year}年{0.month}月{0.day}日"
# The form of a cell, and the power of ten that it stands for.
NUMBER_FORMS = [("{:.2f}", 0), ("{:,.2f}", 0), ("${:,.2f}", 0), ("{:.2f}%", -2), ("{:.2f}K", 3)]
CHINESE_NUMBERS = [("{:.2f}万", 4), ("{:.2f}亿", 8)]


def random_columns(rng, chinese, decimal_comma):
    """Each column's name, true values and cells."""
    rows = rng.randint(20, 150)
    days = pd.date_range("2001-01-01", periods=rows, unit="us") + pd.Timedelta(days=rng.randrange(9_000))
    form = rng.choice(DATE_FORMS + [CHINESE_DATE] * chinese)
    yield "日期" if chinese else "Day", days, [form.format(day) for day in days]
    words = rng.choices(["北京", "上海, 浦东", "a;b"] if chinese else ["Zürich", 'the "old" town', "a, b; c"], k=rows)
    yield "place", words, words
    codes = [f"{rng.randrange(999):04}" for _ in range(rows)]
    yield "code", codes, codes
    for position in range(rng.randint(1, 4)):
        form, power = rng.choice(NUMBER_FORMS + CHINESE_NUMBERS * chinese)
        cents = [rng.randrange(-500_000, 500_000) for _ in range(rows)]
        values = [float(f"{cent}e{power - 2}") for cent in cents]
        cells = [form.format(cent / 100) for cent in cents]
        if decimal_comma:
            cells = [cell.translate(str.maketrans(",.", ".,")) for cell in cells]
        for row in rng.sample(range(rows), rng.randint(1, 4)):
            values[row], cells[row] = np.nan, rng.choice(["", "NA", "None", "?", "--"])
        yield f"x{position}", values, cells


@pytest.mark.parametrize("seed", range(150))
def test_random_tables_in_random_forms(read, seed):
    rng = random.Random(seed)
    chinese, separator = rng.random() < 0.5, rng.choice(",;\t")
    columns = list(random_columns(rng, chinese, decimal_comma=separator != "," and rng.random() < 0.5))
    rng.shuffle(columns)
    rows = [[name for name, _, _ in columns], *map(list, zip(*(cells for _, _, cells in columns), strict=True))]
    if rng.random() < 0.2:
        rows = [["", *rows[0]][rng.randint(0, 1) :], *([str(number), *row] for number, row in enumerate(rows[1:], 1))]
    elif rng.random() < 0.2:
        rows = [[*row[:2], "", *row[2:]] for row in rows]
    padding = [""] * (len(rows[1]) - 1) * rng.randint(0, 1)
    if rng.random() < 0.3:
        rows.insert(rng.randrange(2, len(rows)), padding)
    titles = [["Monthly report", *padding], ["Unit: 1,000 kg", *padding], []][: rng.randint(0, 3)]
    footnotes = [[], ["Source: our shops", *padding]][rng.randint(0, 2) :]
    text = io.StringIO()
    quoting, ending = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), rng.choice(["\n", "\r\n", "\r"])
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=ending).writerows(titles + rows + footnotes)
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "gbk" if chinese else "cp1252"])

    table = read(text.getvalue().encode(encoding))

    assert not table.problems
    assert_frame_equal(table.frame, pd.DataFrame({name: values for name, values, _ in columns}), check_exact=True)
