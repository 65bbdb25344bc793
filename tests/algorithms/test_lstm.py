import numpy as np
import pytest

import fitbook
from fitbook.job import make_job
from fitbook.plugin import Problem
from fitbook_lstm import LstmParameters, plugin

DOCUMENTED_DEFAULTS = {
    "window_size": 12,
    "horizon": 1,
    "units": 64,
    "num_layers": 1,
    "use_attention": False,
    "attention_heads": 2,
    "attention_key_dim": 16,
    "attention_dropout": 0.0,
    "dropout": 0.1,
    "learning_rate": 0.001,
    "use_lr_schedule": False,
    "lr_drop_factor": 0.9,
    "lr_drop_period": 10,
    "epochs": 50,
    "batch_size": 32,
    "test_size": 0.2,
    "val_size": 0.2,
    "random_state": 42,
    "scale_method": "standard",
    "scale_target": True,
    "shuffle_train": False,
    "early_stopping": True,
    "patience": 10,
    "anchor": "linear",
}


def test_the_defaults_of_a_run():
    values = make_job(plugin.describe_algorithm(), {"target": "y"}, forecasts=False).values()
    assert {name: values[name] for name in DOCUMENTED_DEFAULTS} == DOCUMENTED_DEFAULTS


@pytest.mark.parametrize(("attention", "classes", "outputs"), [(False, 0, 1), (True, 2, 1), (True, 4, 4)])
def test_the_number_of_weights_follows_the_formulas(attention, classes, outputs):
    inputs, units, heads, key = 3, 8, 3, 5
    parameters = LstmParameters(
        units=units, num_layers=2, use_attention=attention, attention_heads=heads, attention_key_dim=key
    )
    problem = Problem("classification" if classes else "regression", "windows", 0, inputs, 6, classes=classes)
    recurrent = sum(4 * units * (below + units + 1) for below in (inputs, units))
    projections = 3 * (units + 1) * heads * key + (heads * key + 1) * units
    fusion = 2 * (units + 1) * units
    expected = recurrent + attention * (projections + fusion) + (units + 1) * outputs
    assert plugin.build_model(problem, parameters).model.count_params() == expected


def test_attention_learns_a_class_that_an_earlier_step_tells(make_series):
    frame = make_series(300)
    frame["y"] = np.array(["low", "middle", "high"])[np.digitize(frame["x"].shift(2, fill_value=0), [-0.5, 0.5])]
    small = {"window_size": 3, "units": 12, "epochs": 30, "learning_rate": 0.02, "use_attention": True}
    result = fitbook.run("lstm", frame, target="y", **small)
    assert result.metrics["test"]["accuracy"] > 0.8
    probabilities = result.predictions.filter(like="probability_")
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert (probabilities.idxmax(axis=1) == "probability_" + result.predictions["predicted"]).all()


def test_a_loss_that_stops_being_a_number_says_what_to_lower(make_series):
    with pytest.raises(fitbook.InputError, match="Lower --learning-rate"):
        fitbook.run("lstm", make_series(), target="y", units=4, window_size=2, optimizer="sgd", learning_rate=1e12)
