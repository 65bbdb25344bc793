"""Histories and futures unlike anything in the training rows."""

import numpy as np
import pandas as pd
import pytest

import fitbook

DAYS, WEEK = 180, np.array([70, 80, 100, 130, 130, 110, 80])
SETTINGS = {"target": "sales", "task": "regression", "series": "store", "horizon": 7, "lang": "en"}


def stores(change, count=3):
    """Stores and a final week. `change(store, frame)` alters one store's rows."""
    random, frames = np.random.default_rng(0), []
    for store in range(count):
        dates = pd.date_range("2024-01-01", periods=DAYS + 7)
        sales = WEEK[dates.day_of_week] * random.normal(1, 0.04, len(dates))
        frames.append(pd.DataFrame({"store": store, "date": dates, "sales": sales}))
        change(store, frames[-1])
    frame = pd.concat(frames, ignore_index=True)
    past = frame["date"] < dates[DAYS]
    return frame[past], frame[~past]


@pytest.mark.parametrize("factor", [0.3, 4])
def test_a_lasting_jump_or_drop_is_followed(factor):
    def change(store, frame):
        frame.loc[DAYS - 18 :, "sales"] *= factor if store == 0 else 1

    history, truth = stores(change)
    forecast = fitbook.forecast("xgboost", history, folds=0, anchor="profile", **SETTINGS).forecast
    assert forecast["predicted"][:7].sum() == pytest.approx(truth["sales"].iloc[:7].sum(), rel=0.25)


def test_a_known_input_far_outside_training_is_not_extrapolated():
    def change(store, frame):
        frame["price"] = np.where(frame.index >= DAYS, 12, 10 + 0.01 * (frame.index == 50))

    history, truth = stores(change)
    result = fitbook.forecast("xgboost", history, future=truth.drop(columns="sales"), known="price", **SETTINGS)
    assert result.forecast["predicted"].to_numpy() == pytest.approx(truth["sales"].to_numpy(), rel=0.2)


def test_mostly_zero_demand_is_flagged_until_the_loss_aims_at_the_mean():
    def change(store, frame):
        frame["sales"] = 3 * (np.random.default_rng(store).random(len(frame)) < 0.15)

    history, _ = stores(change, 20)
    for loss, flagged in (("mae", True), ("mse", False)):
        notes = fitbook.forecast("xgboost", history, loss=loss, **SETTINGS).notes
        assert any("most values are zero" in note for note in notes) == flagged


def test_a_week_of_sparse_demand_that_repeats_by_chance_is_no_break():
    def change(store, frame):
        frame["sales"] = 3 * (np.random.default_rng(store).random(len(frame)) < 0.3)
        frame.loc[DAYS - 14 :, "sales"] *= store > 0

    history, _ = stores(change, 20)
    forecast = fitbook.forecast("xgboost", history, folds=0, anchor="profile", loss="mse", **SETTINGS).forecast
    assert forecast["predicted"][:7].mean() == pytest.approx(3 * 0.3, rel=0.5)
