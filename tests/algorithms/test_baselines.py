import numpy as np
import pytest
from statsmodels.tsa.ar_model import AutoReg

import fitbook


def forecast(algorithm, frame, **settings):
    return fitbook.forecast(algorithm, frame[["date", "y"]], target="y", horizon=10, **settings)


@pytest.mark.parametrize("strategy", ["direct", "recursive"])
@pytest.mark.parametrize(("algorithm", "repeated"), [("naive", 1), ("seasonal-naive", 7)])
def test_the_naive_forecasts_repeat_the_end(make_series, algorithm, repeated, strategy):
    frame = make_series()
    predicted = forecast(algorithm, frame, strategy=strategy).forecast["predicted"]
    np.testing.assert_allclose(predicted, np.resize(frame["y"][-repeated:], 10))


def test_recursive_linear_equals_statsmodels_autoregression(make_series):
    frame = make_series()
    predicted = forecast("linear", frame, window_size=5, strategy="recursive").forecast["predicted"]
    np.testing.assert_allclose(predicted, AutoReg(frame["y"].to_numpy(), 5).fit().forecast(10))


def test_direct_linear_is_one_regression_a_step(make_series):
    frame = make_series()
    y = frame["y"].to_numpy()
    design = np.column_stack([y[:-2], y[1:-1], y[2:], np.ones(len(y) - 2)])
    expected = [design[-1] @ np.linalg.lstsq(design[:-step], y[2 + step :])[0] for step in range(1, 11)]
    np.testing.assert_allclose(forecast("linear", frame, window_size=3).forecast["predicted"], expected)


def test_a_baseline_refuses_classes(make_series):
    with pytest.raises(fitbook.InputError, match="naive does not do classification"):
        fitbook.run("naive", make_series().assign(y=["up", "down"] * 100), target="y")
