import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

# Postponed annotations and a class of its own are what a worker, which has no such module, could trip on.
SOURCE = """
from __future__ import annotations

import json
import os
from dataclasses import dataclass
from typing import Literal

from fitbook.plugin import Algorithm, Parameters, Trained, hookimpl, param


class Own(Parameters):
    middle: Literal["mean", "median"] = param("mean", "取哪种平均数。")


@dataclass
class Constant:
    value: float


@hookimpl
def describe_algorithm():
    return Algorithm("constant", "One number.", Own, tasks=("regression",))


@hookimpl
def build_model():
    return Constant(0)


@hookimpl
def train(training, parameters):
    import numpy as np

    return Trained(Constant(float(getattr(np, parameters.middle)(training.y))), notes=[f"In process {os.getpid()}."])


@hookimpl
def predict(model, samples):
    return [model.value] * len(samples.x)


@hookimpl
def save_model(model, folder):
    (folder / "value.json").write_text(json.dumps(model.value), encoding="utf-8")
    return [folder / "value.json"]


@hookimpl
def load_model(folder):
    return Constant(json.loads((folder / "value.json").read_text(encoding="utf-8")))
"""
GIVEN = "data.csv --target y --plugin 我的.py --out out"


@pytest.fixture(autouse=True)
def files(cli, make_series):
    Path("我的.py").write_text(SOURCE, encoding="utf-8")
    make_series().to_csv("data.csv", index=False)


def summary(folder="out"):
    return json.loads(Path(folder, "summary.json").read_text(encoding="utf-8"))


def test_its_parameters_are_flags(cli):
    assert "--middle [mean|median]" in cli("run constant --plugin 我的.py --help").out


def test_its_repro_script_runs_without_the_original_file(cli, tmp_path):
    assert cli(f"run constant {GIVEN} --middle median --export repro --dpi 50").status == 0
    assert summary()["settings"]["middle"] == "median"
    Path("我的.py").unlink()
    (script,) = Path("out").rename(tmp_path / "moved").glob("repro_*.py")
    done = subprocess.run([sys.executable, script], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert "Reproduced" in done.stdout


def test_its_forecast_is_repeated_by_predict_given_the_file(cli):
    assert cli(f"forecast constant {GIVEN} --horizon 3 --export none").status == 0
    without = cli("predict out data.csv --out next.csv")
    assert without.status == 2
    assert "'constant', which is not installed" in without.err
    assert "--plugin" in without.err
    assert cli("predict out data.csv --out next.csv --plugin 我的.py").status == 0
    pd.testing.assert_frame_equal(pd.read_csv("next.csv"), pd.read_csv("out/forecast.csv"))


def test_it_is_compared_in_worker_processes(cli):
    models = "--models constant,naive,linear --set constant.middle=median"
    reply = cli(f"compare {GIVEN} {models} --horizon 3 --jobs 2 --export none")
    assert reply.status == 0, reply.err
    assert not summary()["failures"]
    own = summary("out/constant")
    (note,) = (note for note in own["notes"] if note.startswith("In process"))
    assert note != f"In process {os.getpid()}."
    assert own["settings"]["middle"] == "median"
    assert cli("predict out/constant data.csv --out next.csv --plugin 我的.py").status == 0
