import numpy as np
import pytest

import fitbook


def test_importance_is_the_rise_in_error_by_the_users_columns(make_rows, scripted):
    frame = make_rows(2000).assign(kind=["p", "q", "r", "s"] * 500)
    table = fitbook.run("scripted", frame, target="y", importance=True, plugins=[scripted]).importance
    assert table["feature"][:2].tolist() == ["a", "b"]
    # Shuffling an input of unit variance adds twice its squared slope to the squared error.
    expected = {
        name: np.sqrt(0.25 + 2 * slope**2) - 0.5 for name, slope in {"a": 3, "b": 2, "noise": 0, "kind": 0}.items()
    }
    assert table.set_index("feature")["importance"].to_dict() == pytest.approx(expected, rel=0.1, abs=0.02)


@pytest.mark.parametrize(
    ("study", "settings"), [("run", {}), ("run", {"window_size": 7}), ("forecast", {"horizon": 1})]
)
def test_the_test_rows_do_not_choose_the_inputs(make_series, scripted, study, settings):
    frame = make_series(600).assign(noise=np.random.default_rng(5).normal(size=600))
    frame["y"] += 0 if settings else 10 * frame["x"]
    changed = frame.copy()
    changed.loc[490:, "y"] = 50 + 500 * (frame["noise"] + frame["noise"].shift())
    first, second = (
        getattr(fitbook, study)("scripted", rows, target="y", select_features=True, plugins=[scripted], **settings)
        for rows in (frame, changed)
    )
    assert first.summary["features"] == second.summary["features"] == ["x"]
    assert any(note.startswith("Dropped") and "noise" in note for note in first.notes)


def test_a_row_model_keeps_one_input_even_if_none_helps(make_series, scripted):
    frame = make_series(500).rename(columns={"x": "noise"})
    # The link that the 320 training rows show is reversed in the later ones.
    frame["y"] = np.where(frame.index < 320, 1, -1) * frame["noise"]
    result = fitbook.run("scripted", frame, target="y", select_features=True, plugins=[scripted])
    assert result.summary["features"] == ["noise"]
    assert "No input helps on validation rows; noise was kept, because the model needs one." in result.notes


@pytest.mark.parametrize(("algorithm", "unused"), [("linear", []), ("scripted", ["x"])])
def test_selection_praises_no_input_of_a_model_that_reads_none(make_series, scripted, algorithm, unused):
    frame = make_series().drop(columns=unused)
    result = fitbook.run(algorithm, frame, target="y", window_size=3, select_features=True, plugins=[scripted])
    assert not any("helps" in note for note in result.notes)
