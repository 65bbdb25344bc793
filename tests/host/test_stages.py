"""Who is called for a hook, and who is blamed when it fails."""

import sys

import numpy as np
import pytest

import fitbook
from fitbook import PluginError
from fitbook.plugin import Exporter, hookimpl
from fitbook.testing.stand_in import StandIn


def plugin(name, *bases, options=None, **hooks):
    return type(name, bases, {hook: hookimpl(**options or {})(function) for hook, function in hooks.items()})()


def failing(self):
    raise KeyError("oops")


@pytest.fixture
def run(make_rows):
    def run(*extras, algorithm=None, **settings):
        plugins = [algorithm or StandIn(), *extras]
        return fitbook.run("stand-in", make_rows(), plugins=plugins, **{"target": "y", "export": "none"} | settings)

    return run


STAGES = ["preprocess", "build_model", "train", "predict", "build_report", "save_model", "load_model"]
FAULTS = {"KeyError: 'oops'": failing, "it returned None": lambda self: None, "SystemExit": lambda self: sys.exit()}


@pytest.mark.parametrize("stage", STAGES)
@pytest.mark.parametrize("message", FAULTS)
def test_an_error_names_the_plugin_and_the_stage(run, tmp_path, stage, message):
    algorithm = plugin("Faulty", StandIn, **{stage: FAULTS[message]})
    with pytest.raises(fitbook.FitbookError, match=f"The plugin stand-in failed in {stage}: {message}"):
        result = run(algorithm=algorithm)
        result.report()
        fitbook.load(result.export(tmp_path), plugins=[algorithm])


def test_a_wrong_type_is_named(run):
    with pytest.raises(PluginError, match="stand-in failed in train: it returned dict instead of Trained"):
        run(algorithm=plugin("Faulty", StandIn, train=lambda self: {}))


def test_a_failed_exporter_spares_the_other_outputs(run, tmp_path):
    exporter = plugin("Faulty", describe_exporter=lambda self: Exporter("mine", ""), export=failing)
    with pytest.raises(fitbook.FitbookError, match="The plugin mine failed in export: KeyError"):
        run(exporter, export="mine,repro").export(tmp_path)
    assert list(tmp_path.glob("repro_*.py"))
    assert (tmp_path / "model" / "manifest.json").exists()


@pytest.mark.parametrize("order", [{}, {"tryfirst": True}, {"trylast": True}])
def test_a_metric_is_added_everywhere_and_cannot_redefine_ours(run, order):
    def evaluate(self, actual, predicted):
        return {"bias": np.mean(predicted - actual), "rmse": -1}

    result = run(plugin("Bias", evaluate=evaluate, options=order))
    test = result.predictions.query("part == 'test'")
    assert result.metrics["test"]["bias"] == pytest.approx((test["predicted"] - test["actual"]).mean())
    assert result.metrics["test"]["rmse"] == run().metrics["test"]["rmse"]
    assert "bias" in result.summary["baseline"]["metrics"]


def test_an_algorithms_metric_stays_with_it(run, make_series):
    algorithm = plugin("Own", StandIn, evaluate=lambda self: {"own": 1})
    assert "own" in run(algorithm=algorithm).metrics.index
    assert "own" not in fitbook.run("naive", make_series(), target="y", plugins=[algorithm]).metrics.index


@pytest.mark.parametrize("evaluate", [failing, lambda self: {"x": "high"}, lambda self: 0.5])
def test_a_faulty_metric_is_named(run, evaluate):
    with pytest.raises(PluginError, match="The plugin Faulty failed in evaluate"):
        run(plugin("Sound", evaluate=lambda self: {"one": 1}), plugin("Faulty", evaluate=evaluate))


def wrapper(name, after):
    def predict(self):
        return after((yield))

    return plugin(name, predict=predict, options={"wrapper": True})


def test_a_wrapper_changes_a_stage(run):
    assert run(wrapper("Flat", np.zeros_like)).predictions["predicted"].nunique() == 1


@pytest.mark.parametrize("after", [lambda output: None, lambda output: output.no_such_attribute])
def test_a_faulty_wrapper_is_blamed_and_not_the_algorithm(run, after):
    with pytest.raises(PluginError, match="The plugin Faulty failed in predict"):
        run(wrapper("Faulty", after))


@pytest.mark.parametrize("predict", [failing, lambda self: None])
def test_a_sound_wrapper_is_not_blamed_for_the_algorithm(run, predict):
    with pytest.raises(PluginError, match="The plugin stand-in failed in predict"):
        run(wrapper("Sound", lambda output: output * 1), algorithm=plugin("Faulty", StandIn, predict=predict))
