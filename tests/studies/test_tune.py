import itertools

import numpy as np
import pandas as pd
import pytest

import fitbook


@pytest.fixture
def tune(scripted):
    def call(frame, algorithm="scripted", **settings):
        return fitbook.tune(algorithm, frame, **{"target": "y", "jobs": 1, "plugins": [scripted]} | settings)

    return call


def timeless(result):
    return result.trials.drop(columns="seconds")


def test_a_grid_starts_with_the_defaults_and_the_best_trial_is_the_result(tune, make_series):
    result = tune(make_series(), search="grid", window_size=3, space={"miss": "0.5,1", "window_size": [2, 8]})
    trials = result.trials
    assert list(zip(trials["miss"], trials["window_size"], strict=True)) == [
        (0, 3),
        *itertools.product([0.5, 1], [2, 8]),
    ]
    best = trials.loc[trials["score"].idxmin()]
    assert result.summary["search"]["best_trial"] == best["trial"]
    assert result.metrics["validation"]["rmse"] == pytest.approx(best["score"])


@pytest.mark.parametrize("settings", [{}, {"horizon": 2}])
def test_every_trial_is_scored_on_the_same_rows(tune, make_series, settings):
    # The last value does not depend on the window, so only other rows could change its score.
    trials = tune(make_series(), "naive", space={"window_size": [1, 5, 30]}, search="grid", **settings).trials
    assert len(trials) == 3
    assert trials["score"].nunique() == 1


@pytest.mark.parametrize("settings", [{}, {"window_size": 4}, {"horizon": 2}])
def test_the_test_rows_do_not_choose_the_settings(tune, make_series, settings):
    frame = make_series()
    first = tune(frame, trials=7, **settings)
    changed = frame.copy()
    changed.loc[first.predictions.query("part == 'test'")["row"].unique() - 1, ["x", "y"]] *= 1000
    second = tune(changed, trials=7, **settings)
    pd.testing.assert_frame_equal(timeless(first), timeless(second), check_exact=True)
    assert first.summary["settings"] == second.summary["settings"]


@pytest.mark.parametrize("search", ["grid", "random"])
def test_the_number_of_workers_does_not_change_the_result(tune, make_series, search):
    settings = {"search": search, "trials": 7, "space": {"miss": (-1.0, 1.0), "window_size": (2, 9)}}
    here, spread = (tune(make_series(), jobs=jobs, **settings) for jobs in (1, 2))
    pd.testing.assert_frame_equal(timeless(here), timeless(spread))
    pd.testing.assert_frame_equal(here.predictions, spread.predictions)


def test_a_wide_range_is_searched_on_a_logarithmic_scale(tune, make_rows):
    trials = tune(make_rows(), search="grid", space={"miss": "1e-4..1e-2"}).trials
    assert trials["miss"].tolist() == [0, 1e-4, 1e-3, 1e-2]


@pytest.mark.parametrize(("search", "prunes"), [("tpe", True), ("random", False)])
def test_only_tpe_stops_hopeless_trials(tune, make_rows, search, prunes):
    trials = tune(make_rows(), search=search, trials=14).trials
    pruned = trials[trials["state"] == "pruned"]
    assert bool(len(pruned)) == prunes
    assert pruned["score"].isna().all()
    assert (pruned["miss"].abs() > trials["miss"][:3].abs().min()).all()


def test_a_failed_trial_is_recorded_and_the_search_goes_on(tune, make_rows):
    trials = tune(make_rows(), search="grid", space={"miss": [0, 1, 2]}, fail_at=0).trials
    assert trials["state"].tolist() == ["failed", "complete", "complete"]
    assert "asked to fail" in trials["error"][0]
    with pytest.raises(fitbook.InputError, match=r"Every trial failed.*asked to fail"):
        tune(make_rows(), space={"miss": [0]}, fail_at=0)


def test_no_trial_but_the_first_starts_after_the_timeout(tune, make_rows):
    assert len(tune(make_rows(), trials=50, timeout=1e-9).trials) == 1


@pytest.mark.parametrize("search", ["grid", "random", "tpe"])
def test_an_interrupted_search_ends_as_an_unbroken_one(tune, make_rows, tmp_path, fits, search):
    class Interrupter(fitbook.Monitor):
        def finished(self, number, total):
            if number == 3:
                raise KeyboardInterrupt

    settings = {"search": search, "trials": 8, "log": str(fits), "space": {"miss": np.linspace(0, 1, 9).tolist()}}
    with pytest.raises(KeyboardInterrupt):
        tune(make_rows(), resume=tmp_path / "search", monitor=Interrupter(), **settings)
    resumed = tune(make_rows(), resume=tmp_path / "search", **settings)
    assert len(list(fits.iterdir())) == 8 + 1
    pd.testing.assert_frame_equal(timeless(resumed), timeless(tune(make_rows(), **settings)))


def test_a_search_does_not_resume_on_other_data(tune, make_rows, tmp_path):
    tune(make_rows(), trials=2, resume=tmp_path)
    with pytest.raises(fitbook.InputError, match="differ from its own: data"):
        tune(make_rows(seed=1), trials=2, resume=tmp_path)


@pytest.mark.parametrize(
    ("space", "message"),
    [
        ({"mis": "1,2"}, "Did you mean 'miss'"),
        ({"test_size": "0.1,0.2"}, "no setting"),
        ({"miss": "2..1"}, "lower end"),
    ],
)
def test_a_bad_space_is_refused(tune, make_rows, space, message):
    with pytest.raises(fitbook.InputError, match=message):
        tune(make_rows(), space=space)


def test_a_winner_without_the_targets_past_has_no_anchor_as_its_trial_had_none(tune, make_series):
    frame = make_series().assign(y=lambda frame: frame["x"].shift(fill_value=0))
    frame["y"] += np.random.default_rng(1).normal(0, 0.1, len(frame))
    own = {"window_size": 2, "anchor": "last", "n_estimators": 60, "learning_rate": 0.1, "max_depth": 1}
    result = tune(frame, "xgboost", space={"target_history": [False]}, **own)
    assert (result.summary["search"]["best_trial"], result.summary["anchor"]) == (2, None)
    assert result.metrics["validation"]["rmse"] == pytest.approx(result.trials["score"][1])


@pytest.mark.parametrize(("algorithm", "target"), [("linear", "y"), ("xgboost", "sign")])
def test_the_anchor_of_a_baseline_or_of_classes_cannot_be_searched(tune, make_series, algorithm, target):
    frame = make_series().assign(sign=lambda frame: frame["x"] > 0)
    with pytest.raises(fitbook.InputError, match="no setting 'anchor' to search"):
        tune(frame, algorithm, target=target, window_size=3, space={"anchor": "none,last"})


@pytest.mark.parametrize("search", ["random", "tpe"])
def test_a_small_range_of_whole_numbers_is_tried_once_each(tune, make_series, search):
    trials = tune(make_series(), "linear", space={"window_size": "2..7"}, search=search, trials=20).trials
    assert sorted(trials["window_size"]) == [2, 3, 4, 5, 6, 7, 12]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"known": "x"}, "Future values are missing"),
        ({"show": "a"}, "--series"),
        ({"folds": 0, "importance": True}, "--folds 0"),
    ],
)
def test_what_would_stop_the_winners_forecast_is_found_before_any_trial(tune, make_series, fits, settings, message):
    with pytest.raises(fitbook.InputError, match=message):
        tune(make_series(), horizon=2, log=str(fits), **settings)
    assert not list(fits.iterdir())


def test_a_trial_that_crashes_its_worker_fails_alone(tune, make_rows):
    trials = tune(make_rows(), search="grid", space={"miss": [1, 2]}, crash_at=0, jobs=2).trials
    assert trials["state"].tolist() == ["failed", "complete", "complete"]
    assert "crashed" in trials["error"][0]
