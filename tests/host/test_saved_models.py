import json
import pickletools
import subprocess
import sys
import zipfile
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import fitbook
from fitbook import InputError
from fitbook.host.registry import Registry

QUICK = {"lstm": {"epochs": 2, "units": 4}, "mlp": {"max_iter": 5}, "xgboost": {"n_estimators": 5}}
CASES = [
    (plugin.name, task)
    for plugin in Registry().plugins
    if plugin.origin == "fitbook" and plugin.algorithm
    for task in (*plugin.algorithm.tasks, "forecast")
]
PREDICT_ALL = """
import pathlib, sys, fitbook
for folder in pathlib.Path(sys.argv[1]).iterdir():
    fitbook.load(folder).predict(folder / "data.parquet").to_parquet(folder / "again.parquet")
"""


@pytest.fixture(scope="module")
def reloaded(tmp_path_factory, make_series, make_stores):
    root, series = tmp_path_factory.mktemp("models"), make_series(120)
    tables = {
        "regression": series,
        "classification": series.assign(y=pd.qcut(series["y"], 3, labels=["低", "mid", "High"]).astype(str)),
        "forecast": make_stores().rename(columns={"sales": "y"}),
    }
    results = {}
    for name, task in CASES:
        given = {"target": "y", "export": "none", **QUICK.get(name, {})}
        if task == "forecast":
            # A network's backtest would be a second compilation, and its intervals are stored as the others' are.
            folds = 0 if name == "lstm" else 1
            result = fitbook.forecast(name, tables[task], series="store", horizon=3, folds=folds, **given)
        else:
            result = fitbook.run(name, tables[task], **given)
        tables[task].to_parquet(result.export(root / "first" / f"{name} {task}") / "data.parquet")
        results[name, task] = result
    moved = (root / "first").rename(root / "我的 模型")
    done = subprocess.run([sys.executable, "-c", PREDICT_ALL, moved], capture_output=True, errors="replace")
    assert done.returncode == 0, done.stderr
    return {case: SimpleNamespace(result=result, folder=moved / " ".join(case)) for case, result in results.items()}


@pytest.mark.parametrize("case", CASES, ids=" ".join)
def test_a_moved_model_gives_the_original_numbers_in_a_new_process(reloaded, case):
    result, again = reloaded[case].result, pd.read_parquet(reloaded[case].folder / "again.parquet")
    if case[1] == "forecast":
        pd.testing.assert_frame_equal(again, result.forecast, rtol=1e-6, check_dtype=False)
        return
    original = result.predictions.set_index("date").filter(regex="predicted|probability")
    assert len(original) > 100
    pd.testing.assert_frame_equal(again.set_index("date").loc[original.index, original.columns], original, rtol=1e-6)


def is_pickle(data):
    try:
        return len(list(pickletools.genops(data))) > 1
    except ValueError:
        return False


@pytest.mark.parametrize("case", CASES, ids=" ".join)
def test_a_model_holds_a_manifest_and_no_pickle(reloaded, case):
    folder = reloaded[case].folder / "model"
    manifest = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
    assert (manifest["format_version"], manifest["algorithm"], manifest["columns"]["target"]) == (1, case[0], "y")
    assert manifest["versions"]["fitbook"] == fitbook.__version__
    assert sorted(manifest["classes"]) == (["High", "mid", "低"] if case[1] == "classification" else [])
    for path in folder.rglob("*.*"):
        assert not is_pickle(path.read_bytes())
        if zipfile.is_zipfile(path):
            with np.load(path, allow_pickle=False) as arrays:
                assert all(array.dtype.kind == "f" for array in arrays.values())


@pytest.fixture
def rows(make_rows):
    return make_rows().assign(colour=["red", "blue"] * 100)


@pytest.fixture
def folder(rows, tmp_path):
    return fitbook.run("mlp", rows, target="y", max_iter=5, export="none").export(tmp_path / "saved")


def test_columns_are_matched_in_any_order_and_case(folder, rows):
    model, other = fitbook.load(folder), rows.drop(columns="y").iloc[:, ::-1].rename(columns=str.upper)
    assert model.predict(other.assign(extra=1))["predicted"].equals(model.predict(rows)["predicted"])


@pytest.mark.parametrize(
    ("name", "read"), [("p.csv", pd.read_csv), ("p.xlsx", partial(pd.read_excel, engine="openpyxl"))]
)
def test_the_command_writes_the_rows_with_their_predictions(folder, rows, cli, name, read):
    rows.to_csv("new.csv", index=False)
    assert cli("predict", folder, "new.csv", "--out", name).status == 0
    pd.testing.assert_frame_equal(read(name), fitbook.load(folder).predict(rows), rtol=1e-5)


def test_a_missing_column_is_named(folder, rows):
    with pytest.raises(InputError, match="colour"):
        fitbook.load(folder).predict(rows.drop(columns="colour"))


def test_an_unseen_category_is_noted(folder, rows):
    model = fitbook.load(folder)
    assert np.isfinite(model.predict(rows.replace("red", "绿"))["predicted"]).all()
    assert any("colour (绿)" in note and "unseen" in note for note in model.notes)


def test_a_forecast_follows_newer_history_and_takes_an_unseen_series(make_stores, tmp_path):
    newer = make_stores(stores=3, days=140)
    older = newer[(newer["date"] < "2023-05-01") & (newer["store"] != "s2")]
    given = {"target": "sales", "series": "store", "horizon": 7, "export": "none"}
    model = fitbook.load(fitbook.forecast("seasonal-naive", older, **given).export(tmp_path))
    ahead = model.predict(newer)
    last_week = newer.groupby("store").tail(7)
    assert list(ahead["store"]) == list(last_week["store"])
    assert list(ahead["date"]) == list(last_week["date"] + pd.Timedelta(days=7))
    np.testing.assert_allclose(ahead["predicted"], last_week["sales"], rtol=1e-5)
    assert (ahead["lower"] < ahead["upper"]).all()
    assert any("training" in note and "s2" in note for note in model.notes)


def manifest_with(**changes):
    def change(model):
        path = model / "manifest.json"
        path.write_text(json.dumps(json.loads(path.read_text(encoding="utf-8")) | changes), encoding="utf-8")

    return change


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda model: next((model / "weights").iterdir()).write_bytes(b"cut"), "damaged: weights/"),
        (lambda model: (model / "preprocessing.json").unlink(), "damaged: preprocessing.json is missing"),
        (lambda model: (model / "manifest.json").write_bytes(b"{"), "damaged"),
        (lambda model: (model / "manifest.json").write_bytes(b"[]"), "damaged"),
        (lambda model: (model / "manifest.json").unlink(), "holds no saved model"),
        (manifest_with(format_version=2), "Upgrade fitbook"),
        (manifest_with(algorithm="gone"), "'gone', which is not installed"),
    ],
)
def test_a_model_that_cannot_be_used_says_why(folder, rows, cli, harm, message):
    rows.to_csv("new.csv", index=False)
    harm(folder / "model")
    reply = cli("predict", folder, "new.csv", "--out", "p.csv")
    assert reply.status == 2
    assert message in reply.err
