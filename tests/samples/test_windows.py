"""What an algorithm is handed, seen through one that records it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor

import fitbook
from fitbook.plugin import Algorithm, Encoder, Trained, hookimpl


class Recorder:
    @hookimpl
    def describe_algorithm(self):
        return Algorithm("recorder", "Keeps its samples, unscaled.")

    @hookimpl
    def preprocess(self, rows, roles):
        return Encoder.fit(rows, roles, "none", "none")

    @hookimpl
    def build_model(self):
        return DummyRegressor()

    @hookimpl
    def train(self, model, training):
        self.windows, self.targets = training.gather(np.arange(len(training)))[0], training.y
        return Trained(model.fit(training.x, training.y))


def recorded(frame, **settings):
    recorder = Recorder()
    result = fitbook.run("recorder", frame, target="y", plugins=[recorder], **settings)
    return recorder.windows, recorder.targets, result


@pytest.mark.parametrize("history", [True, False])
def test_a_window_is_a_run_of_rows_and_its_target_lies_a_horizon_on(make_series, history):
    frame = make_series(60)
    windows, targets, _ = recorded(frame, window_size=5, horizon=3, target_history=history)
    inputs = frame[["x", "y"] if history else ["x"]].to_numpy()
    np.testing.assert_allclose(windows, [inputs[start : start + 5] for start in range(42)], rtol=1e-6)
    np.testing.assert_allclose(targets, frame["y"][7:49], rtol=1e-6)


def test_holes_keep_their_place_and_are_filled_from_the_past_only(make_series):
    whole = make_series(60)
    whole.loc[[0, 1, 20, 21], "x"] = np.nan
    whole.loc[[10, 30], "y"] = np.nan
    whole.loc[15, ["x", "y"]] = np.nan
    windows, targets, result = recorded(whole.drop(index=15), window_size=4)
    filled = whole[["x", "y"]].ffill().fillna(whole["x"][:48].median()).to_numpy()
    steps = [step for step in range(4, 48) if step not in (10, 15, 30)]
    np.testing.assert_allclose(windows, [filled[step - 4 : step] for step in steps], rtol=1e-6)
    np.testing.assert_allclose(targets, whole["y"][steps], rtol=1e-6)
    assert result.predictions["actual"].notna().all()
    assert any("blank target (2)" in note for note in result.notes)


def test_no_window_spans_two_series():
    frame = pd.DataFrame({"id": np.repeat(["a", "b"], [30, 20]), "y": np.r_[np.arange(30.0), 1000 + np.arange(20.0)]})
    windows, targets, _ = recorded(frame, series="id", window_size=4)
    assert (np.diff(np.column_stack([windows[..., 0], targets])) == 1).all()
    assert targets.max() > 1000


def test_each_series_gets_the_targets_past_its_end(make_stores):
    frame = make_stores(stores=2, days=40)
    result = fitbook.run("naive", frame, target="sales", series="store", horizon=2)
    assert result.forecast["date"].tolist() == list(frame["date"].max() + pd.to_timedelta([1, 2, 1, 2], "D"))
    assert result.forecast["predicted"].tolist() == frame.groupby("store").tail(2)["sales"].tolist()
