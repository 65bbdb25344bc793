"""`fitbook inspect`."""

import re

import pandas as pd
from click.testing import CliRunner

from fitbook.cli.inspect import command


def inspect(tmp_path, frame, *options):
    path = tmp_path / "table.csv"
    frame.to_csv(path, index=False)
    result = CliRunner().invoke(command, [str(path), *options], catch_exceptions=False)
    return re.sub(" +", " ", result.output)


def test_a_panel_is_described_and_offered_a_forecast(tmp_path):
    frame = pd.DataFrame(
        {
            "date": pd.date_range("2021-06-01", periods=100).repeat(2),
            "[bold]shop": ["a", "b"] * 100,
            "sales": [-200, *[1.5, 2, 7] * 66, 3],
            "stock": [*range(199), "oops"],
        }
    )
    output = inspect(tmp_path, frame, "--missing-value=-200")
    assert "200 rows, 4 columns" in output
    assert "date date 0 2021-06-01 to 2021-09-08" in output
    assert "[bold]shop text 0 2 distinct: a, b" in output
    assert "sales number 1 1.5 to 7" in output
    assert "Problem: The column 'stock'" in output
    assert re.search(
        r"forecast .* --target sales --time date --series .*shop.* --horizon 7 --missing-value=-200", output
    )


def test_undated_rows_are_offered_a_run(tmp_path):
    output = inspect(tmp_path, pd.DataFrame({"x": [1, 5, 2], "kind": list("aba"), "blank": None}))
    assert re.search(r"fitbook run .* --target kind$", output.strip())
