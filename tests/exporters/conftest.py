"""Small real results, each trained and exported at most once."""

import json
from functools import cache
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import fitbook

QUICK = {"dpi": 50}


def rows():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"u": random.normal(size=150), "v": random.normal(size=150)})
    return frame.assign(y=1000 + 300 * frame["u"] + 50 * random.normal(size=150))


def labelled():
    frame = rows()
    return frame.assign(y=pd.qcut(frame["y"], 3, labels=["p", "q", "r"]).astype(str))


def daily(shops="a"):
    days = pd.date_range("2024-01-01", periods=90)
    frame = pd.MultiIndex.from_product([list(shops), days], names=["s", "t"]).to_frame(index=False)
    return frame.assign(y=50 + 5 * frame["t"].dt.day_of_week + np.random.default_rng(0).normal(size=len(frame)))


STUDIES = {
    "regression": lambda **given: fitbook.run("mlp", rows(), max_iter=60, importance=True, **given),
    "classification": lambda **given: fitbook.run("mlp", labelled(), max_iter=60, **given),
    "lstm": lambda **given: fitbook.run("lstm", daily(), epochs=2, units=4, use_attention=True, **given),
    "forecast": lambda **given: fitbook.forecast("linear", daily("ab"), series="s", horizon=4, **given),
    "comparison": lambda **given: fitbook.compare(daily(), models=["linear", "seasonal-naive"], horizon=4, **given),
    "search": lambda **given: fitbook.tune("linear", daily(), trials=3, search="random", **given),
}


@pytest.fixture(scope="session")
def exported(tmp_path_factory):
    """`exported(study, lang)` gives that study's result, folder, workbook and summary."""

    @cache
    def export(study, lang="en"):
        result = STUDIES[study](target="y", lang=lang, jobs=1, **QUICK)
        folder = tmp_path_factory.mktemp(study) / "results"
        result.export(folder)
        (workbook,) = folder.glob("*.xlsx")
        summary = json.loads((folder / "summary.json").read_text(encoding="utf-8"))
        return SimpleNamespace(result=result, folder=folder, workbook=workbook, summary=summary)

    return lambda study, lang="en": export(study, lang)
