import numpy as np
import pytest
from xgboost import XGBRegressor

import fitbook


def test_regression_equals_plain_xgboost(make_rows):
    frame = make_rows()
    own = {"n_estimators": 20, "learning_rate": 0.2, "max_depth": 3, "subsample": 1, "colsample_bytree": 1}
    own |= {"min_child_weight": 2, "reg_lambda": 1, "max_bin": 256}
    train = fitbook.run("xgboost", frame, target="y", loss="mse", **own).predictions.query("part == 'train'")
    x = frame.drop(columns="y").iloc[train["row"] - 1]
    np.testing.assert_allclose(train["predicted"], XGBRegressor(**own).fit(x, train["actual"]).predict(x), atol=1e-3)


def test_absolute_error_ignores_the_outliers_that_squared_error_chases(make_rows):
    frame = make_rows(600)
    frame.loc[::10, "y"] += 60

    def bias(loss):
        test = fitbook.run("xgboost", frame, target="y", loss=loss, n_estimators=100, learning_rate=0.1, max_depth=2)
        return (test.predictions["predicted"] - test.predictions["actual"]).median()

    assert abs(bias("mae")) < 1 < 3 < bias("mse")


def test_with_validation_rows_it_keeps_the_best_round(make_rows):
    result = fitbook.run("xgboost", make_rows(), target="y", val_size=0.3, learning_rate=0.8, patience=4, loss="mse")
    curve = result.history["val_loss"]
    assert result.outcome.best_epoch == curve.idxmin() + 1 == len(curve) - 4
    scale = result.predictions.query("part == 'train'")["actual"].std(ddof=0)
    assert result.metrics["validation"]["rmse"] == pytest.approx(curve.min() ** 0.5 * scale, rel=1e-4)
