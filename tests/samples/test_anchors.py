import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import fitbook


def anchor_values(frame, anchor, **settings):
    """The anchor at each scored row, by its position."""
    result = fitbook.run("xgboost", frame, target="y", window_size=5, anchor=anchor, n_estimators=1, **settings)
    values = result.outcome.points.values
    return values.set_index(values["row"] - 1)["anchor"], result


@pytest.mark.parametrize(
    ("anchor", "horizon", "lag"), [("last", 1, 1), ("last", 3, 3), ("season", 2, 7), ("season", 9, 14)]
)
def test_last_and_season_are_lags(make_series, anchor, horizon, lag):
    frame = make_series()
    values = anchor_values(frame, anchor, horizon=horizon)[0].loc[20:]
    np.testing.assert_allclose(values, frame["y"].shift(lag)[values.index])


def test_the_season_steps_over_a_blank(make_series):
    frame = make_series()
    frame.loc[100, "y"] = np.nan
    assert anchor_values(frame, "season")[0][107] == frame["y"][93]


def test_the_profile_is_the_median_of_earlier_like_days(make_series):
    frame = make_series()
    assert anchor_values(frame, "profile")[0][52] == pytest.approx(frame["y"][3:52:7].median())


@pytest.mark.parametrize("horizon", [1, 4])
def test_linear_is_least_squares_on_the_training_windows(make_series, horizon):
    frame = make_series()
    y = frame["y"].to_numpy()
    values, result = anchor_values(frame, "linear", horizon=horizon, val_size=0.2)
    design = np.column_stack([sliding_window_view(y[:-horizon], 5), np.ones(len(values))])
    targets, train, test = y[4 + horizon :], result.summary["samples"]["train"], result.summary["samples"]["test"]
    expected = design @ np.linalg.lstsq(design[:train], targets[:train])[0]
    np.testing.assert_allclose(values, expected)
    assert result.summary["anchor"]["metrics"]["mae"] == pytest.approx(np.abs(expected - targets)[-test:].mean())


def test_an_anchor_carries_trees_along_a_trend(make_series):
    frame = make_series().assign(y=lambda frame: frame["y"] + 2.0 * frame.index)
    errors = {
        anchor: fitbook.run("xgboost", frame, target="y", window_size=8, anchor=anchor, n_estimators=50).metrics["test"]
        for anchor in ("none", "linear")
    }
    assert errors["linear"]["rmse"] < errors["none"]["rmse"] / 5


def test_there_is_no_anchor_without_the_targets_past_or_for_classes(make_series):
    frame, small = make_series(), {"target": "y", "window_size": 3, "anchor": "last", "n_estimators": 1}
    assert fitbook.run("xgboost", frame, target_history=False, **small).summary["anchor"] is None
    assert fitbook.run("xgboost", frame.assign(y=frame["y"] > 50), **small).summary["anchor"] is None
