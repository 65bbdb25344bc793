import pickle
import re
from typing import Literal

import numpy as np
import pytest

from fitbook.descriptors import Algorithm
from fitbook.errors import InputError
from fitbook.job import make_job
from fitbook.parameters import Parameters, param
from fitbook.settings import CompareSettings, SearchSettings, Settings


class Example(Parameters):
    depth: int = param(3, "Depth.", min=1, max=9)
    rate: float = param(0.1, "Rate.", above=0, below=1)
    gain: float | None = param(None, "Gain.")
    mode: Literal["fast", "slow"] = param("fast", "Mode.")
    sizes: tuple[int, ...] = param((4, 2), "Sizes.", min=1)
    loud: bool = param(False, "Loud.")


ALGORITHM = Algorithm("example", "An example.", Example, defaults={"test_size": 0.3}, forecast_defaults={"depth": 5})


@pytest.mark.parametrize(
    ("name", "given", "expected"),
    [
        ("depth", "9", 9),
        ("depth", np.int64(1), 1),
        ("rate", "1e-3", 0.001),
        ("gain", None, None),
        ("gain", 2, 2.0),
        ("mode", "SLOW", "slow"),
        ("sizes", "8, 4", (8, 4)),
        ("sizes", "8，4", (8, 4)),
        ("sizes", [8, 4], (8, 4)),
        ("sizes", 8, (8,)),
        ("loud", "true", True),
    ],
)
def test_text_and_python_values_convert_alike(name, given, expected):
    value = Example(**{name: given}).values()[name]
    assert (value, type(value)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("name", "given"),
    [
        *(("depth", value) for value in (0, 10, 2.5, True, "deep", None)),
        *(("rate", value) for value in (0, 1, "nan")),
        ("gain", "inf"),
        ("mode", "quick"),
        ("sizes", "8,,4"),
        ("sizes", "8,0"),
        ("loud", "maybe"),
    ],
)
def test_a_bad_value_is_refused_by_its_flag(name, given):
    with pytest.raises(InputError, match=f"^--{name}: "):
        Example(**{name: given})


def test_the_refusal_shows_a_valid_value():
    with pytest.raises(InputError, match="A valid value is 4,2"):
        Example(sizes="big")


def test_a_mistyped_name_gets_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'depth'"):
        Example(dept=2)


def test_values_are_frozen_and_replacing_checks_again():
    first = Example(depth=2)
    with pytest.raises(AttributeError):
        first.depth = 4
    with pytest.raises(InputError):
        first.replace(depth=0)
    assert (first.replace(rate=0.5).depth, first.rate) == (2, 0.1)
    assert pickle.loads(pickle.dumps(first)).values() == first.values()


@pytest.mark.parametrize("owner", [Settings, CompareSettings, SearchSettings])
def test_every_host_setting_has_a_valid_default_and_help_in_both_languages(owner):
    for parameter in owner.declared().values():
        assert parameter.convert(parameter.default) == parameter.default
        assert re.search("[\u4e00-\u9fff]", parameter.help.zh)


def test_a_given_value_beats_the_algorithms_default_which_beats_the_hosts():
    assert make_job(ALGORITHM, {"target": "y"}, forecasts=False).settings.test_size == 0.3
    assert make_job(ALGORITHM, {"target": "y", "test_size": 0.1}, forecasts=False).settings.test_size == 0.1
    forecast = make_job(ALGORITHM, {"target": "y", "horizon": 2}, forecasts=True)
    assert (forecast.settings.test_size, forecast.parameters.depth) == (0.2, 5)


@pytest.mark.parametrize(
    ("given", "forecasts", "message"),
    [
        ({"target": None}, False, "--target"),
        ({}, True, "--horizon"),
        ({"horizon": 3}, False, "add --window-size"),
        ({"anchor": "last"}, False, "add --window-size"),
        ({"test_size": 2.5}, False, "a whole count"),
        ({"time": "date", "no_time": True}, False, "contradict"),
        ({"folds": 2}, False, "fitbook forecast"),
        ({"horizon": 2, "missing": "drop"}, True, "does not apply to forecasts"),
        ({"dept": 2}, False, "example has no setting 'dept'. Did you mean 'depth'"),
    ],
)
def test_settings_that_do_not_fit_together_are_refused(given, forecasts, message):
    with pytest.raises(InputError, match=message):
        make_job(ALGORITHM, {"target": "y"} | given, forecasts=forecasts)
