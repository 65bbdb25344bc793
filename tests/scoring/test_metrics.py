import math

import numpy as np
import pytest
from sklearn import metrics

from fitbook.scoring.metrics import classification_metrics, forecast_metrics, regression_metrics, seasonal_naive_error


def test_regression_metrics_equal_scikit_learns():
    actual, predicted = np.random.default_rng(0).normal(size=(2, 50))
    assert regression_metrics(actual, predicted) == pytest.approx(
        {
            "rmse": metrics.root_mean_squared_error(actual, predicted),
            "mae": metrics.mean_absolute_error(actual, predicted),
            "r2": metrics.r2_score(actual, predicted),
        }
    )


def test_r2_is_undefined_for_constant_actuals():
    assert math.isnan(regression_metrics(np.full(3, 0.1), np.array([0.0, 0.1, 0.2]))["r2"])


def test_classification_metrics_equal_scikit_learns_with_classes_that_one_side_lacks():
    random = np.random.default_rng(0)
    actual, predicted = random.choice(list("abc"), 60).astype(object), random.choice(list("abd"), 60).astype(object)
    assert classification_metrics(actual, predicted) == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(actual, predicted),
            "f1_macro": metrics.f1_score(actual, predicted, average="macro"),
            "f1_weighted": metrics.f1_score(actual, predicted, average="weighted"),
        }
    )


def test_forecast_metrics_by_hand():
    actual, predicted = np.array([10.0, 20, 0, 0, 0]), np.array([12.0, 15, 3, 1, 1])
    table = forecast_metrics(actual, predicted, np.array([2.0, 2, 2, 0, 0]), np.array([0, 0, 0, 2, 2]))
    assert list(table.index) == [0, 2]
    assert table.loc[0].to_dict() == pytest.approx(
        {"rmse": math.sqrt(38 / 3), "mae": 10 / 3, "mape": 0.225, "mpe": 0.025, "wape": 1 / 3, "mase": 5 / 3}
    )
    assert table.loc[2].dropna().to_dict() == {"rmse": 1, "mae": 1}


def test_the_naive_error_skips_blanks_and_falls_back_to_one_step():
    values = np.array([[1, 2, 4, np.nan, 10], [np.nan, np.nan, np.nan, 5, 8]])
    assert seasonal_naive_error(values, 2).tolist() == [(3 + 6) / 2, 3]
    assert seasonal_naive_error(values, 9).tolist() == [1.5, 3]
