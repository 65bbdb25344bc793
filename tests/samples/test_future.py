import numpy as np
import pandas as pd
import pytest

import fitbook

SETTINGS = {"target": "sales", "series": "store", "known": "promo,sky", "horizon": 4, "folds": 0, "n_estimators": 30}


@pytest.fixture
def stores(make_stores):
    """The history, and the rows of the four days after it."""
    frame = make_stores().assign(sky=np.random.default_rng(1).choice(["sun", "rain"], 360))
    future = frame.groupby("store").tail(4)
    return frame.drop(index=future.index), future


def test_a_future_table_in_any_order_equals_trailing_blank_rows(stores):
    history, truth = stores
    future = truth.drop(columns="sales")
    trailing = fitbook.forecast("xgboost", pd.concat([history, future]), **SETTINGS)
    apart = fitbook.forecast("xgboost", history, future=future[::-1].rename(columns=str.upper), **SETTINGS)
    pd.testing.assert_frame_equal(apart.forecast, trailing.forecast)
    np.testing.assert_allclose(apart.forecast["predicted"], truth["sales"], rtol=0.15)
    assert any(note.startswith("Treated as known in advance: promo, sky") for note in apart.notes)


def test_a_future_table_gives_no_target_and_rewrites_no_history(stores):
    history, truth = stores
    plain = fitbook.forecast("xgboost", history, future=truth.drop(columns="sales"), **SETTINGS)
    everything = pd.concat([history.assign(promo=1 - history["promo"]), truth])
    result = fitbook.forecast("xgboost", history, future=everything, **SETTINGS)
    pd.testing.assert_frame_equal(result.forecast, plain.forecast)
    assert any("348 rows of --future" in note for note in result.notes)


def test_without_dates_future_rows_follow_each_series_in_order(stores):
    history, truth = (frame.drop(columns="date") for frame in stores)
    result = fitbook.forecast("xgboost", history, future=truth.drop(columns="sales"), season=7, **SETTINGS)
    np.testing.assert_allclose(result.forecast["predicted"], truth["sales"], rtol=0.15)


def test_missing_values_are_named_and_come_with_a_sheet(stores):
    history, truth = stores
    future = truth.drop(columns="sales").reset_index(drop=True)
    future.loc[5, "sky"] = None
    with pytest.raises(fitbook.InputError, match=r"promo \(1\), sky \(2\), first at s1, 2023-04-29") as caught:
        fitbook.forecast("xgboost", history, future=future[:-1], **SETTINGS)
    future.loc[11, ["promo", "sky"]] = np.nan
    pd.testing.assert_frame_equal(caught.value.sheet, future, check_dtype=False)


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (lambda future: pd.concat([future, future[-1:]]), {}, "more than one row for s2"),
        (lambda future: future.drop(columns="sky"), {}, "In --future: There is no column 'sky'"),
        (lambda future: future.assign(promo="yes"), {}, "In --future: .*promo"),
        (lambda future: future, {"known": ()}, "--known"),
    ],
)
def test_a_future_table_that_does_not_fit_is_refused(stores, change, settings, message):
    history, truth = stores
    with pytest.raises(fitbook.InputError, match=message):
        fitbook.forecast("xgboost", history, future=change(truth), **SETTINGS | settings)


def test_later_files_keep_the_historys_time_zone(make_series):
    frame = make_series(100).assign(date=pd.date_range("2024-01-01", periods=100, freq="h", tz="UTC"))
    history, future = frame[:-2], frame[-2:].drop(columns="y")
    result = fitbook.forecast("linear", history, future=future, target="y", known="x", horizon=2, utc_offset=8)
    assert result.forecast["date"][0] == pd.Timestamp("2024-01-05 10:00")
    pd.testing.assert_frame_equal(result.predict(history, future), result.forecast)
