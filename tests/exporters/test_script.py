import os
import re
import runpy
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import fitbook


def moved(folder, tmp_path):
    return next(shutil.copytree(folder, tmp_path / "新 位置").glob("repro_*.py"))


def exit_status(script):
    with pytest.raises(SystemExit) as stopped:
        runpy.run_path(str(script), run_name="__main__")
    return stopped.value.code


def test_it_reproduces_from_elsewhere_after_the_inputs_are_gone(tmp_path):
    days = pd.date_range("2024-01-01", periods=63)
    frame = pd.DataFrame(
        {"day": days, "promo": np.arange(63) % 5 == 0, "sales": 50 + days.day_of_week + np.arange(63) % 3}
    )
    # Two inputs of one name must not overwrite each other.
    history, future = tmp_path / "inputs" / "table.csv", tmp_path / "inputs" / "ahead" / "table.csv"
    future.parent.mkdir(parents=True)
    frame.head(60).to_csv(history, index=False)
    frame.tail(3).drop(columns="sales").to_csv(future, index=False)
    settings = {"target": "sales", "horizon": 3, "known": "promo", "export": "repro", "lang": "zh", "dpi": 50}
    fitbook.forecast("linear", history, future=future, **settings).export(tmp_path / "results")
    script = moved(tmp_path / "results", tmp_path)
    shutil.rmtree(tmp_path / "inputs")
    shutil.rmtree(tmp_path / "results")

    ascii_console = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run([sys.executable, script], cwd=tmp_path, env=ascii_console, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    stamp = script.stem.removeprefix("repro_linear_")
    assert (script.parent / f"linear_results_{stamp}_repro.xlsx").is_file()
    assert (script.parent / "plots_repro" / "forecast.png").is_file()


@pytest.mark.parametrize("study", ["classification", "comparison", "search"])
def test_it_reproduces_a_study_of_a_data_frame(exported, tmp_path, study):
    assert exit_status(moved(exported(study).folder, tmp_path)) == 0


def test_it_fails_and_names_a_number_that_differs(exported, tmp_path, capsys):
    script = moved(exported("regression").folder, tmp_path)
    altered = re.sub("('test mae': [^,]+)", r"\1 * 1.0001", script.read_text(encoding="utf-8"))
    script.write_text(altered, encoding="utf-8")
    assert exit_status(script) == 1
    assert re.findall(r"test \w+", capsys.readouterr().out) == ["test mae"]


def test_it_lists_every_setting(exported):
    run = exported("regression")
    listed = runpy.run_path(str(next(run.folder.glob("repro_*.py"))))["SETTINGS"]
    assert listed.keys() == run.result.outcome.job.values().keys()


def test_it_brings_a_one_file_plugin_along(tmp_path):
    plugin = tmp_path / "worst.py"
    plugin.write_text(
        "from fitbook.plugin import hookimpl\n"
        "@hookimpl\n"
        "def evaluate(actual, predicted):\n"
        "    return {'worst': float(abs(actual - predicted).max())}\n",
        encoding="utf-8",
    )
    frame = pd.DataFrame({"y": np.random.default_rng(0).normal(size=60)})
    fitbook.run("linear", frame, target="y", plugins=[plugin], export="repro", dpi=50).export(tmp_path / "results")
    plugin.unlink()
    script = moved(tmp_path / "results", tmp_path)
    assert "'test worst'" in script.read_text(encoding="utf-8")
    assert exit_status(script) == 0


def test_inputs_are_copied_after_the_working_folder_has_changed(tmp_path, monkeypatch):
    frame = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=62), "promo": np.arange(62) % 5})
    monkeypatch.chdir(tmp_path)
    frame.head(60).assign(sales=np.arange(60) % 7).to_csv("history.csv", index=False)
    frame.tail(2).to_csv("ahead.csv", index=False)
    settings = {"target": "sales", "horizon": 2, "known": "promo", "export": "repro"}
    result = fitbook.forecast("linear", "history.csv", future="ahead.csv", **settings)
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    copies = result.export("out") / "repro_inputs"
    for name in ("history.csv", "ahead.csv"):
        assert (copies / name).read_bytes() == (tmp_path / name).read_bytes()


def test_it_keeps_the_categories_of_a_data_frame_that_are_numbers(tmp_path):
    shop = np.random.default_rng(0).integers(1, 5, 80)
    frame = pd.DataFrame({"shop": pd.Categorical(shop), "y": shop % 2 + np.linspace(0, 0.5, 80)})
    fitbook.run("mlp", frame, target="y", max_iter=20, export="repro").export(tmp_path / "results")
    assert exit_status(next(tmp_path.glob("results/repro_*.py"))) == 0
