import numpy as np
import pytest
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import StandardScaler

import fitbook
import fitbook_mlp
from fitbook.job import make_job

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def standardised(columns, train):
    return StandardScaler().fit(columns[train]).transform(columns).astype(np.float32)


def test_the_defaults():
    values = make_job(fitbook_mlp.describe_algorithm(), {"target": "y"}, forecasts=False).values()
    expected = {"hidden_layers": (64, 32), "max_iter": 500, "normalize": True, "test_size": 0.2, "random_state": 42}
    expected |= {
        name: getattr(MLPRegressor(), name) for name in ("activation", "solver", "alpha", "learning_rate_init")
    }
    assert {name: values[name] for name in expected} == expected


def test_regression_equals_plain_scikit_learn(make_rows):
    frame = make_rows()
    train, test = map(np.sort, train_test_split(frame.index, test_size=0.2, random_state=42))
    x, y = (standardised(frame[names].to_numpy(), train) for names in (["a", "b", "noise"], ["y"]))
    plain = MLPRegressor(hidden_layer_sizes=(64, 32), max_iter=40, random_state=42).fit(x[train], y[train, 0])
    expected = plain.predict(x[test]) * frame["y"][train].std(ddof=0) + frame["y"][train].mean()
    scored = fitbook.run("mlp", frame, target="y", max_iter=40).predictions.query("part == 'test'")
    assert (scored["row"] - 1).tolist() == test.tolist()
    np.testing.assert_allclose(scored["predicted"], expected, atol=1e-4)


def test_classification_equals_plain_scikit_learn(make_rows):
    frame = make_rows().assign(y=lambda frame: np.array(["a", "b", "c"])[np.digitize(frame["y"], [8, 12])])
    own = {"activation": "tanh", "solver": "sgd", "alpha": 0.1, "learning_rate_init": 0.05, "max_iter": 40}
    predictions = fitbook.run("mlp", frame, target="y", hidden_layers="8", **own).predictions
    train, test = (predictions["row"][predictions["part"] == part].to_numpy() - 1 for part in ("train", "test"))
    x = standardised(frame[["a", "b", "noise"]].to_numpy(), train)
    plain = MLPClassifier((8,), random_state=42, **own).fit(x[train], frame["y"][train])
    ours = predictions.query("part == 'test'").filter(like="probability_")
    np.testing.assert_allclose(ours, plain.predict_proba(x[test]), atol=1e-4)


def test_divergence_says_what_to_change(make_rows):
    with pytest.raises(fitbook.InputError, match=r"diverged.*--learning-rate-init"):
        fitbook.run("mlp", make_rows(), target="y", solver="sgd", learning_rate_init=100)


@pytest.mark.parametrize(("iterations", "noted"), [(3, True), (500, False)])
def test_running_out_of_iterations_is_a_note(make_rows, iterations, noted):
    notes = fitbook.run("mlp", make_rows(), target="y", max_iter=iterations, learning_rate_init=0.01).notes
    assert any("--max-iter" in note for note in notes) == noted


@pytest.mark.parametrize("layers", ["wide", "64,0", ""])
def test_bad_hidden_layers_show_a_valid_value(make_rows, layers):
    with pytest.raises(fitbook.InputError, match="64,32"):
        fitbook.run("mlp", make_rows(), target="y", hidden_layers=layers)


@pytest.mark.parametrize(("training_rows", "stops_early"), [(9_999, False), (10_000, True)])
def test_it_stops_early_from_ten_thousand_training_rows(make_rows, training_rows, stops_early):
    result = fitbook.run("mlp", make_rows(training_rows + 50), target="y", test_size=50, hidden_layers=2, max_iter=2)
    assert (result.outcome.best_epoch is not None) == stops_early
