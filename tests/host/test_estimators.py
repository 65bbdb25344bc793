"""The default stages, on scikit-learn's estimators."""

import hashlib
import json
import os

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn import calibration, ensemble, gaussian_process, linear_model, neighbors, svm
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, PolynomialFeatures

import fitbook
from fitbook.plugin import Algorithm, hookimpl

ESTIMATORS = {
    "regression": [
        ensemble.RandomForestRegressor(3),
        ensemble.ExtraTreesRegressor(3),
        ensemble.GradientBoostingRegressor(n_estimators=3),
        ensemble.HistGradientBoostingRegressor(max_iter=3),
        gaussian_process.GaussianProcessRegressor(optimizer=None),
        neighbors.KNeighborsRegressor(),
        svm.SVR(),
        linear_model.Ridge(),
        linear_model.TweedieRegressor(),
        make_pipeline(PolynomialFeatures(), PCA(3), linear_model.Lasso()),
    ],
    "classification": [
        ensemble.RandomForestClassifier(3),
        ensemble.HistGradientBoostingClassifier(max_iter=3),
        neighbors.KNeighborsClassifier(algorithm="ball_tree"),
        svm.SVC(),
        calibration.CalibratedClassifierCV(svm.LinearSVC(), cv=2),
        linear_model.LogisticRegression(),
    ],
}


class Wrapped:
    def __init__(self, estimator):
        self.estimator = estimator

    @hookimpl
    def describe_algorithm(self):
        return Algorithm("wrapped", "Any estimator.")

    @hookimpl
    def build_model(self):
        return self.estimator


def run(estimator, table, **settings):
    return fitbook.run("wrapped", table, target="y", export="none", plugins=[Wrapped(estimator)], **settings)


def load(folder):
    return fitbook.load(folder, plugins=[Wrapped(None)])


@pytest.mark.parametrize(
    ("task", "estimator"),
    [pytest.param(task, each, id=type(each).__name__) for task, many in ESTIMATORS.items() for each in many],
)
def test_an_estimator_is_saved_and_reloaded(make_rows, tmp_path, task, estimator):
    table = make_rows()
    if task == "classification":
        table["y"] = pd.qcut(table["y"], 3, labels=["p", "q", "r"]).astype(str)
    result = run(estimator, table)
    original = result.predictions.sort_values("row", ignore_index=True).filter(regex="predicted|probability")
    again = load(result.export(tmp_path)).predict(table)
    pd.testing.assert_frame_equal(again[original.columns], original, rtol=1e-5)


def test_a_class_that_ends_no_training_window_has_no_probability(make_series):
    table = make_series()
    table["y"] = np.where(table["y"] > 50, "up", "down")
    table.loc[0, "y"] = "first"
    predictions = run(linear_model.LogisticRegression(), table, window_size=7).predictions
    assert (predictions["probability_first"] == 0).all()
    assert (predictions["predicted"] == predictions["actual"]).mean() > 0.8


def doubled(x):
    return 2 * x


def test_an_estimator_with_foreign_code_is_not_saved(make_rows, tmp_path):
    result = run(make_pipeline(FunctionTransformer(doubled), linear_model.Ridge()), make_rows())
    with pytest.raises(fitbook.FitbookError, match=r"doubled cannot be saved safely.*add save_model and load_model"):
        result.export(tmp_path)
    assert (tmp_path / "predictions.csv").exists()


@pytest.mark.parametrize(
    "foreign", [os.getcwd, calibration.calibration_curve, Wrapped(None)], ids=["os", "function", "class"]
)
def test_a_file_that_names_foreign_code_is_refused(make_rows, tmp_path, foreign):
    model = run(linear_model.Ridge(), make_rows()).export(tmp_path) / "model"
    saved = skops.io.dumps(FunctionTransformer(foreign))
    (model / "weights" / "estimator.skops").write_bytes(saved)
    manifest = json.loads((model / "manifest.json").read_text(encoding="utf-8"))
    manifest["sha256"]["weights/estimator.skops"] = hashlib.sha256(saved).hexdigest()
    (model / "manifest.json").write_text(json.dumps(manifest), encoding="utf-8")
    with pytest.raises(fitbook.InputError, match="asks for code to run"):
        load(tmp_path)
