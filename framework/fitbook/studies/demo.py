"""Generated sample tables, and a study to try on each."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fitbook.report.files import write_csv


class Demo(NamedTuple):
    command: str
    algorithm: str
    file: str
    settings: Mapping[str, Any]
    future: str | None = None


DEMOS = (
    Demo("run", "lstm", "generated_energy.csv", {"target": "demand"}),
    Demo("run", "mlp", "generated_machines.csv", {"target": "condition"}),
    Demo(
        "forecast",
        "lstm",
        "generated_stores.csv",
        {"target": "sales", "time": "date", "series": "store", "horizon": 7, "known": "holiday,promo,weather"},
        future="generated_stores_future.csv",
    ),
)


def write_demo_data(folder: Path) -> None:
    random = np.random.default_rng(0)
    stores = _stores(random)
    ahead = stores["date"] > stores["date"].max() - pd.Timedelta(days=7)
    tables = {
        "generated_energy.csv": _energy(random),
        "generated_machines.csv": _machines(random),
        "generated_stores.csv": stores[~ahead],
        "generated_stores_future.csv": stores[ahead].drop(columns="sales"),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        write_csv(table, folder / name)


def _energy(random: np.random.Generator, days: int = 1096) -> pd.DataFrame:
    """Daily demand: lower at weekends, and higher after a cold or a hot day."""
    dates = pd.date_range("2022-01-01", periods=days)
    weather = pd.Series(random.normal(0, 6, days)).ewm(alpha=0.45).mean().to_numpy()
    temperature = 15 - 11 * np.cos(2 * np.pi * (dates.day_of_year.to_numpy() - 15) / 365) + weather
    demand = 520 + 9 * np.abs(np.roll(temperature, 1) - 17) - 55 * (dates.day_of_week >= 5) + random.normal(0, 9, days)
    return pd.DataFrame({"date": dates, "temperature": temperature.round(1), "demand": demand.round(1)})


def _machines(random: np.random.Generator, rows: int = 900) -> pd.DataFrame:
    """Machines that wear with age, and with heat and vibration together."""
    heat, vibration, age = random.normal(65, 9, rows), random.gamma(4, 0.6, rows), random.uniform(0, 12, rows)
    model = random.choice(["A", "B", "C"], rows)
    wear = (heat - 45) * vibration / 40 + age / 6 + 0.7 * (model == "C") + random.normal(0, 0.15, rows)
    condition = np.array(["good", "worn", "failing"])[np.digitize(wear, [2.1, 3.1])]
    columns = {"temperature": heat.round(1), "vibration": vibration.round(2), "age_years": age.round(1)}
    return pd.DataFrame(columns | {"model": model, "condition": condition})


def _stores(random: np.random.Generator, stores: int = 24, days: int = 188) -> pd.DataFrame:
    """Daily sales with weekday, holiday, promotion and weather effects."""
    dates = pd.date_range("2024-01-01", periods=days)
    holiday = random.random(days) < 0.05
    weather = random.choice(["sun", "rain", "snow"], days, p=[0.65, 0.28, 0.07])
    promo = random.random((stores, days // 7 + 1)).repeat(7, axis=1)[:, :days] < 0.25
    weekday = np.array([0.85, 0.8, 0.85, 0.95, 1.15, 1.4, 1.2]) ** random.uniform(0.5, 1.4, (stores, 1))
    drift = np.exp(random.normal(0, 0.008, (stores, days)).cumsum(axis=1))
    sales = random.lognormal(8, 0.5, (stores, 1)) * weekday[:, dates.day_of_week] * drift
    sales *= (
        np.where(holiday, 1.35, 1)
        * np.where(promo, 1.2, 1)
        * (1 - 0.12 * (weather == "rain") - 0.3 * (weather == "snow"))
    )
    sales *= random.lognormal(0, 0.05, sales.shape)
    return pd.DataFrame(
        {
            "store": np.repeat([f"S{number:02}" for number in range(1, stores + 1)], days),
            "date": np.tile(dates, stores),
            "sales": sales.round().ravel(),
            "holiday": np.tile(holiday, stores).astype(int),
            "promo": promo.ravel().astype(int),
            "weather": np.tile(weather, stores),
        }
    )
