"""Stores a tiny model of each built-in algorithm, with its generated input and its predictions.

Run it once for a new format version: python tests/make_saved_models.py. It never replaces a stored version, because
those are what users have.
"""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import fitbook
from fitbook.host.model import FORMAT_VERSION

SERIES = {"series": "store", "window_size": 4, "features": "promo,weather,price"}
FORECAST = SERIES | {"horizon": 3, "known": "promo,weather"}
LSTM = {"units": 3, "epochs": 3}
STUDIES = {
    "lstm-run": (fitbook.run, "lstm", SERIES | LSTM | {"use_attention": True, "attention_key_dim": 2, "num_layers": 2}),
    "lstm-classes": (fitbook.run, "lstm", SERIES | LSTM | {"target": "trade"}),
    "lstm-forecast": (fitbook.forecast, "lstm", FORECAST | LSTM | {"anchor": "profile"}),
    "mlp-run": (fitbook.run, "mlp", {"hidden_layers": 3, "max_iter": 20, "exclude": "trade"}),
    "mlp-classes": (fitbook.run, "mlp", {"hidden_layers": 3, "max_iter": 20, "target": "trade"}),
    "xgboost-run": (fitbook.run, "xgboost", {"n_estimators": 3, "max_depth": 2, "exclude": "trade"}),
    "xgboost-forecast": (fitbook.forecast, "xgboost", FORECAST | {"n_estimators": 5, "max_depth": 2}),
    "naive-run": (fitbook.run, "naive", {"series": "store", "exclude": "trade"}),
    "seasonal-naive-forecast": (fitbook.forecast, "seasonal-naive", FORECAST),
    "linear-forecast": (fitbook.forecast, "linear", FORECAST | {"strategy": "recursive"}),
}


def generated_stores(days=60):
    random, dates = np.random.default_rng(0), pd.date_range("2024-01-01", periods=days + 3)
    frame = pd.MultiIndex.from_product([["north", "south"], dates], names=["store", "date"]).to_frame(index=False)
    frame["promo"], frame["weather"] = random.integers(0, 2, len(frame)), random.choice(["sun", "rain"], len(frame))
    frame["price"] = random.uniform(4, 6, len(frame)).round(1)
    frame["sales"] = random.poisson(40 + 5 * frame["date"].dt.day_of_week + 12 * frame["promo"])
    frame["trade"] = np.array(["slow", "usual", "busy"])[np.digitize(frame["sales"], [55, 68])]
    past = frame["date"] < dates[days]
    return frame[past], frame.loc[~past, ["store", "date", "promo", "weather"]]


def main():
    folder = Path(__file__).parent / "saved_models" / f"v{FORMAT_VERSION}"
    folder.mkdir(parents=True)
    history, future = folder / "generated_history.csv", folder / "generated_future.csv"
    for table, path in zip(generated_stores(), (history, future), strict=True):
        table.to_csv(path, index=False, lineterminator="\n")
    for name, (study, algorithm, settings) in STUDIES.items():
        ahead = {"future": future} if study is fitbook.forecast else {}
        result = study(algorithm, history, **{"target": "sales", "export": "none", "lang": "en"} | settings | ahead)
        with tempfile.TemporaryDirectory() as scratch:
            shutil.copytree(result.export(scratch) / "model", folder / name / "model")
        predicted = result.predict(history, **ahead).filter(regex="^(predicted|lower|upper|probability_)")
        predicted.to_csv(folder / name / "expected.csv", index=False, float_format="%.6g", lineterminator="\n")


if __name__ == "__main__":
    main()
