import numpy as np
import pandas as pd
import pytest

import fitbook


def warnings_of(result):
    return " ".join(note for note in result.notes if note.startswith("Warning"))


def test_a_model_no_better_than_the_baseline(make_rows, scripted):
    result = fitbook.run("scripted", make_rows(), target="y", miss=2, plugins=[scripted])
    assert "no better than the baseline" in warnings_of(result)


@pytest.mark.parametrize(("study", "settings"), [("run", {"window_size": 3}), ("forecast", {"horizon": 1})])
def test_predictions_that_trail_a_random_walk(make_series, study, settings):
    frame = make_series(500).assign(y=lambda frame: 100 + frame["x"].cumsum()).drop(columns="x")
    result = getattr(fitbook, study)("xgboost", frame, target="y", anchor="last", n_estimators=1, **settings)
    assert "trail the truth" in warnings_of(result)


@pytest.mark.parametrize(
    ("target", "leak"),
    [
        (lambda y: y, lambda y: 1.8 * y + 32),
        (lambda y: y > 10, lambda y: np.where(y > 10, "yes", "no")),
        (lambda y: y > 10, lambda y: y),
    ],
    ids=["other units", "other words", "the number behind a class"],
)
def test_an_input_that_gives_the_target_away(make_rows, small, target, leak):
    frame = make_rows(400)
    result = fitbook.run(
        "xgboost", frame.assign(leak=leak(frame["y"]), y=target(frame["y"])), target="y", **small["xgboost"]
    )
    assert warnings_of(result).count("gives the target away") == 1
    assert "--exclude leak" in warnings_of(result)


def test_a_window_input_that_holds_the_next_target(make_series, scripted):
    frame = make_series().assign(leak=lambda frame: frame["y"].shift(-1))
    assert "--exclude leak" in warnings_of(
        fitbook.run("scripted", frame, target="y", window_size=2, plugins=[scripted])
    )


def test_honest_runs_get_no_warning(make_rows, make_series, scripted):
    given = {"plugins": [scripted], "target": "y"}
    classes = make_rows().assign(y=lambda frame: frame["y"] > 10, town=[f"t{row % 90}" for row in range(200)])
    results = [
        fitbook.run("scripted", make_rows(), **given),
        fitbook.run("xgboost", classes, n_estimators=30, **given),
        fitbook.run("scripted", make_series(), window_size=7, **given),
        fitbook.forecast("xgboost", make_series(), horizon=3, n_estimators=20, **given),
    ]
    assert [warnings_of(result) for result in results] == [""] * 4


def test_the_parts_of_a_total_are_named_and_no_other_input():
    frame = pd.DataFrame(np.random.default_rng(0).poisson(50, (200, 3)), columns=["members", "guests", "wind"])
    result = fitbook.run("xgboost", frame.assign(y=frame["members"] + frame["guests"]), target="y", n_estimators=20)
    assert "members, guests together give the target away" in warnings_of(result).replace("'", "")
