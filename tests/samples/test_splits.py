import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from fitbook.data.reading import read_table
from fitbook.data.roles import choose_roles
from fitbook.errors import InputError
from fitbook.samples.dataset import PanelData, RowData
from fitbook.samples.splits import backtest_splits, kept, split_rows, split_windows
from fitbook.settings import Settings

quick = settings(max_examples=30, deadline=None, derandomize=True, database=None)
percent = st.integers(5, 50)


def opened(frame, *, windows, **given):
    chosen = Settings(target="y", **given)
    table = read_table(frame, chosen)
    roles = choose_roles(table, chosen, windows=windows)[0]
    return PanelData.of(table, roles, chosen.horizon) if windows else RowData.of(table, roles), chosen


def part_sizes(count, test, validation):
    """In whole numbers, from percentages."""
    before_test = count * (100 - test) // 100
    train = before_test * (100 - validation) // 100
    return train, before_test - train, count - before_test


def ragged_panel(seed, steps):
    """Series that start late, with absent days and blank targets. The first spans the whole time line."""
    random = np.random.default_rng(seed)
    starts = [0, *random.integers(steps // 2, size=2)]
    cells = [(series, step) for series, start in enumerate(starts) for step in range(start, steps)]
    frame = pd.DataFrame(cells, columns=["id", "step"]).assign(y=random.normal(size=len(cells)))
    frame = frame[(frame["id"] == 0) | (random.random(len(frame)) > 0.1)]
    frame = frame.assign(y=frame["y"].mask(random.random(len(frame)) < 0.1))
    return frame.assign(date=pd.Timestamp("2020-01-01") + pd.to_timedelta(frame["step"], "D")).sample(
        frac=1, random_state=0
    )


def test_shares_are_floored_exactly_and_counts_are_taken_whole():
    assert math.floor(90 * (1 - 0.3)) == 62
    assert [kept(90, size) for size in (0.3, 0, 1, 25, 200)] == [63, 90, 89, 65, 0]


@quick
@given(st.integers(40, 300), st.integers(1, 20), st.integers(1, 6), percent, st.just(0) | percent)
def test_window_counts_follow_the_formulas(rows, window, horizon, test, validation):
    given = {"window_size": window, "horizon": horizon, "test_size": test / 100, "val_size": validation / 100}
    split = split_windows(*opened(pd.DataFrame({"y": np.sqrt(np.arange(rows))}), windows=True, **given))
    count = rows - window - horizon + 1
    assert (len(split.train), len(split.validation), len(split.test)) == part_sizes(count, test, validation)
    assert np.concatenate([split.train, split.validation, split.test]).tolist() == list(
        range(window - 1, rows - horizon)
    )
    assert split.seen.max() == split.train.max() + horizon


@quick
@given(st.integers(0, 999), st.integers(50, 90), st.integers(1, 10), st.integers(1, 4), percent, percent)
def test_a_ragged_panel_is_cut_at_the_same_dates_and_blank_targets_drop_out(seed, steps, window, horizon, test, val):
    frame = ragged_panel(seed, steps)
    given = {"window_size": window, "horizon": horizon, "test_size": test / 100, "val_size": val / 100}
    data, chosen = opened(frame, windows=True, series="id", **given)
    train, validation, _ = part_sizes(steps - window - horizon + 1, test, val)
    expected = {"train": set(), "validation": set(), "test": set()}
    first = frame.groupby("id")["step"].min()
    for row in frame.dropna().itertuples():
        start = row.step - horizon - window + 1
        if start >= first[row.id]:
            part = "train" if start < train else "validation" if start < train + validation else "test"
            expected[part].add((row.id, row.step - horizon))
    assume(all(expected.values()))
    split = split_windows(data, chosen)
    assert {part: {divmod(cell, data.steps) for cell in cells} for part, cells in split.parts.items()} == expected
    assert frame["step"].iloc[split.seen].max() == train + window + horizon - 2


@quick
@given(st.integers(0, 999), st.integers(1, 6), st.integers(6, 25), st.integers(1, 5), st.sampled_from([0, 0.2]))
def test_folds_test_each_origin_once_and_train_only_before_it(seed, horizon, span, folds, validation):
    frame, steps = ragged_panel(seed, 80), 80
    given = {"window_size": 7, "horizon": horizon, "test_size": span, "folds": folds, "val_size": validation}
    data, chosen = opened(frame, windows=True, series="id", **given)
    splits = backtest_splits(data, chosen)
    assert len(splits) == min(folds, span - horizon + 1)
    tested = np.concatenate([split.test[split.test < data.steps] for split in splits])
    assert tested.tolist() == list(range(steps - span - 1, steps - horizon))
    for split in splits:
        first = (split.test % data.steps).min()
        assert frame["step"].iloc[split.seen].max() == split.until - 1 <= first
        assert bool(len(split.validation)) == bool(validation)
        assert (split.validation % data.steps + horizon <= first).all()
        assert (split.validation % data.steps + 1 >= split.until).all()


@quick
@given(st.integers(20, 200), percent, st.just(0) | percent, st.booleans())
def test_rows_with_a_target_are_each_in_one_part(rows, test, validation, dated):
    frame = pd.DataFrame({"x": np.cos(np.arange(rows)), "y": np.sin(np.arange(rows))}).assign(
        date=pd.date_range("2020-01-01", periods=rows)[::-1]
    )
    frame.loc[::7, "y"] = np.nan
    split = split_rows(
        *opened(frame, windows=False, no_time=not dated, test_size=test / 100, val_size=validation / 100)
    )
    usable = frame.dropna().index.tolist()
    assert (len(split.train), len(split.validation), len(split.test)) == part_sizes(len(usable), test, validation)
    in_order = np.concatenate([split.train, split.validation, split.test]).tolist()
    assert in_order == usable[::-1] if dated else sorted(in_order) == usable
    assert split.seen.tolist() == split.train.tolist()


def test_the_rows_of_one_date_stay_together(make_stores):
    frame = make_stores(stores=7, days=13).rename(columns={"sales": "y"})
    split = split_rows(*opened(frame, windows=False))
    assert frame["date"][split.train].max() < frame["date"][split.test].min()


def test_classes_keep_their_shares_unless_one_is_too_small():
    frame = pd.DataFrame({"x": np.cos(np.arange(100)), "y": ["a"] * 80 + ["b"] * 15 + ["c"] * 5})
    split = split_rows(*opened(frame, windows=False))
    assert split.stratified
    assert frame["y"][split.test].value_counts().to_dict() == {"a": 16, "b": 3, "c": 1}
    frame.loc[0, "y"] = "lone"
    assert not split_rows(*opened(frame, windows=False)).stratified


def test_ten_windows_are_enough_and_nine_say_what_to_lower():
    frame = pd.DataFrame({"y": np.sqrt(np.arange(22))})
    assert len(split_windows(*opened(frame, windows=True, window_size=12)).test) == 2
    with pytest.raises(InputError, match=r"only 9 windows.*Lower --window-size \(now 13\)"):
        split_windows(*opened(frame, windows=True, window_size=13))


def test_training_rows_of_one_date_cannot_spare_later_ones_to_validate(make_rows):
    frame = make_rows().assign(date=pd.to_datetime(["2020-01-01"] * 160 + ["2020-01-02"] * 40))
    assert len(split_rows(*opened(frame, windows=False)).test) == 40
    with pytest.raises(InputError, match=r"one date.*--no-time"):
        split_rows(*opened(frame, windows=False, val_size=0.2))
