"""Calendars, and rows laid on a shared time line."""

import dataclasses
import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from fitbook.data import limits
from fitbook.data.grid import Calendar, make_grid
from fitbook.data.reading import read_table
from fitbook.data.roles import Roles
from fitbook.errors import InputError
from fitbook.settings import ReadSettings


def table_of(**columns):
    return read_table(pd.DataFrame(columns), ReadSettings())


def grid_of(calendar=None, time=("t",), series=(), **columns):
    return make_grid(table_of(**columns), Roles("y", "regression", time=time, series=series), calendar=calendar)


@pytest.mark.parametrize(
    ("start", "step", "frequency", "season", "long_season"),
    [
        ("2021-06-28", "15min", "15min", 96, 672),
        ("2021-06-28 00:30", "h", "h", 24, 168),
        ("2021-06-28", "D", "D", 7, 364),
        ("2021-06-28 09:00", "D", "D", 7, 364),
        ("1969-12-01", "B", "B", 5, 0),
        ("2021-06-28", pd.offsets.CustomBusinessDay(weekmask="1111110"), "C", 6, 0),
        ("2021-06-28", "W-WED", "W-WED", 52, 0),
        ("2021-06-27", "W-SUN", "W-SUN", 52, 0),
        ("2021-06-28", "28D", "28D", 1, 0),
        ("2021-06-01", "MS", "MS", 12, 0),
        ("2021-06-30", "ME", "ME", 12, 0),
        ("2021-06-15", pd.DateOffset(months=1), "MS", 12, 0),
        ("2021-06-30", "QE", "QE", 4, 0),
        ("1950-01-01", "YS", "YS", 1, 0),
    ],
)
def test_regular_calendars(start, step, frequency, season, long_season):
    stamps = pd.date_range(start, periods=45, freq=step)
    grid, _ = grid_of(t=stamps[:40][::-1])
    calendar = grid.calendar
    assert (calendar.frequency, calendar.season, calendar.long_season) == (frequency, season, long_season)
    assert_array_equal(grid.rows, [np.arange(40)[::-1]])
    future = grid.extended(5)
    assert_array_equal(future.times, stamps)
    assert (future.rows[:, 40:] == -1).all()
    assert (np.diff(future.phase) % season == 1 % season).all()

    saved = Calendar(**json.loads(json.dumps(dataclasses.asdict(calendar))))
    short = grid_of(saved, t=stamps[39:40])[0].extended(5)
    assert_array_equal(short.times, stamps[39:])
    assert_array_equal(short.phase, future.phase[39:])


def test_phase_goes_by_the_stamp_and_follows_the_season():
    days = pd.date_range("2021-06-30", periods=20)
    grid, _ = grid_of(t=days)
    assert_array_equal(grid.phase, days.day_of_week)
    other = dataclasses.replace(grid, calendar=dataclasses.replace(grid.calendar, season=10))
    assert_array_equal(other.phase, (other.phase[0] + np.arange(20)) % 10)
    assert grid_of(t=pd.date_range("2021-06-30 05:00", periods=9, freq="h"))[0].phase[0] == 5
    assert grid_of(t=pd.date_range("2021-03-01", periods=9, freq="MS"))[0].phase[0] == 2


def test_absent_days_are_steps_but_market_holidays_are_not():
    days, trading = pd.date_range("2021-06-01", periods=40), pd.bdate_range("2021-06-01", periods=40)
    grid, notes = grid_of(t=days.delete([3, 4]))
    assert (grid.rows[0, 2:6].tolist(), notes[0][-8:]) == ([2, -1, -1, 3], "2 of 40.")
    grid, _ = grid_of(t=trading.delete([3, 4]))
    assert_array_equal(grid.times, trading.delete([3, 4]))
    assert_array_equal(grid.phase, grid.times.day_of_week)


@pytest.mark.parametrize("step", ["min", "h", "D"])
def test_jitter_snaps(step):
    stamps = pd.date_range("2021-06-28", periods=60, freq=step)
    jitter = pd.to_timedelta(np.random.default_rng(0).integers(-1, 2, 60), "s")
    assert_array_equal(grid_of(t=stamps + jitter)[0].times, stamps)


def test_last_trading_days_stand_for_their_week_or_month():
    assert_array_equal(
        grid_of(t=pd.date_range("2021-01-01", periods=24, freq="BME"))[0].times,
        pd.date_range("2021-01-01", periods=24, freq="ME"),
    )
    fridays = pd.date_range("2021-01-01", periods=30, freq="W-FRI")
    assert_array_equal(grid_of(t=fridays - pd.to_timedelta(4 * (np.arange(30) == 9), "D"))[0].times, fridays)


def test_irregular_stamps_are_one_step_each():
    hours = pd.date_range("2021-06-28", periods=500, freq="h")
    events = hours[0] + pd.to_timedelta(
        np.random.default_rng(0).exponential(900, 200).cumsum().round() + range(200), "s"
    )
    for stamps in (hours[(hours.hour >= 10) & (hours.hour < 15)], events):
        grid, notes = grid_of(t=stamps)
        assert_array_equal(grid.times, stamps)
        assert "no regular calendar" in notes[0]
        assert grid.extended(2).times.is_monotonic_increasing


def test_mistyped_years_are_left_out_and_named():
    stamps = pd.date_range("2021-06-28", periods=100, freq="min").astype(str).tolist()
    stamps[5], stamps[50] = "1021-06-28 00:05:00", "2201-06-28 00:50:00"
    grid, notes = grid_of(t=stamps)
    assert (grid.calendar.frequency, grid.rows.shape) == ("min", (1, 100))
    assert "2201-06-28" in notes[0]


def test_repeated_stamps_are_shown_with_their_series():
    with pytest.raises(InputError, match=r"2021-06-29 in series b.*--series.*--time t,.*--no-time"):
        grid_of(series=("s",), s=list("abbb"), t=["2021-06-29", "2021-06-28", "2021-06-29", "2021-06-29"])
    with pytest.raises(InputError, match="'s' tells them apart"):
        grid_of(s=list("abab"), t=["2021-06-28"] * 2 + ["2021-06-29"] * 2)


def test_a_panel():
    days = ["2021-06-29", "2021-06-28", "2021-06-30", "2021-06-28", None]
    grid, notes = grid_of(series=("shop", "item"), shop=[10, 9, 9, 9, 9], item=["a", "a", "a", None, "a"], t=days)
    assert grid.names == ("9 / a", "10 / a")
    assert grid.rows.tolist() == [[1, -1, 2], [-1, 0, -1]]
    assert len(notes) == 3
    future = grid.extended(1)
    assert future.labels([1], [3]).iloc[0].tolist() == [10, "a", pd.Timestamp("2021-07-01")]
    other = table_of(SHOP=[10.0, 11, 9, None], item=["a"] * 4, t=["2021-07-01", "2021-07-01", "2021-07-02", None])
    assert np.array(future.locate(other)).tolist() == [[1, -1, -1, -1], [3, -1, -1, -1]]


def test_without_a_time_series_are_aligned_at_their_ends():
    grid, _ = grid_of(time=(), series=("s",), s=list("abaa"))
    assert (grid.rows.tolist(), grid.times.tolist()) == ([[0, 2, 3], [-1, -1, 1]], [1, 2, 3])
    assert np.array(grid.extended(2).locate(table_of(s=list("babb")))).tolist() == [[1, 0, 1, -1], [3, 3, 4, -1]]
    single, _ = grid_of(time=(), y=[5, 6])
    assert (single.names, single.keys.shape, single.labels([0, 0], [0, 1]).shape) == (("",), (1, 0), (2, 0))


@pytest.mark.parametrize(("times", "future"), [([1990, 1995, 2005, 2010], 2015), ([0.1, 0.2, 0.3, 0.5], 0.6)])
def test_a_number_as_the_time(times, future):
    grid = grid_of(t=times)[0].extended(1)
    assert (len(grid.times), grid.times[-1]) == (6, future)
    assert grid.locate(table_of(t=[future]))[1].tolist() == [5]


@pytest.mark.parametrize(
    ("columns", "following"),
    [
        ({"d": ["2021-12-31"] * 3, "h": [21, 22, 23]}, [pd.Timestamp("2022-01-01"), 0]),
        ({"d": ["2021-12-31"] * 3, "h": [22, 23, 24]}, [pd.Timestamp("2022-01-01"), 1]),
        ({"h": ["08", "09", "10"], "d": ["2021-12-31"] * 3}, [11, pd.Timestamp("2021-12-31")]),
        ({"d": ["2021-12-31"] * 3, "h": [900, 930, 1000]}, [pd.Timestamp("2021-12-31"), 1030]),
        ({"d": ["2021-12-31"] * 3, "h": ["9:00", "9:30", "10:00"]}, [pd.Timestamp("2021-12-31"), "10:30:00"]),
        ({"a": [2021] * 3, "b": [10, 11, 12]}, [2022, 1]),
        ({"quarter": [2, 3, 4], "year": [2021] * 3}, [1, 2022]),
        ({"a": [2021] * 3, "b": [2] * 3, "c": [28] * 3, "d": [21, 22, 23]}, [2021, 3, 1, 0]),
    ],
)
def test_a_time_in_several_columns_is_split_back(columns, following):
    grid = grid_of(time=tuple(columns), **columns)[0].extended(1)
    assert grid.labels([0], [3]).iloc[0].tolist() == following


def test_impossible_fields_are_named():
    with pytest.raises(InputError, match="does not exist: 2021, 2, 30"):
        grid_of(time=("a", "b", "c"), a=[2021], b=[2], c=[30])
    with pytest.raises(InputError, match="should hold the hour, but has '77'"):
        grid_of(time=("d", "h"), d=["2021-12-31"], h=[77])


def test_a_grid_that_cannot_fit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "available_memory", lambda: 10**8)
    with pytest.raises(InputError, match="5,000 series by 5,000 steps"):
        grid_of(series=("s",), s=range(5_000), t=pd.date_range("2001-01-01", periods=5_000))
