"""Notes on results that look better than they are."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fitbook.errors import listing
from fitbook.host.model import Model
from fitbook.samples.dataset import Dataset, PanelData, RowData
from fitbook.studies.points import last_values, losses
from fitbook.wording import Text

_MOST_POINTS = 20_000
_FEWEST_POINTS = 20
_MOST_COLUMNS = 300
_EXACT = 1e-8
_GIVEAWAY = 0.02
"""An input gives the target away when it alone leaves this share of the baseline's error."""


def cautions(model: Model, data: Dataset, values: pd.DataFrame) -> Iterator[str]:
    """`values` are the scored points of every part."""
    if not model.job.algorithm.learns or values.empty:
        return
    test = values[values["part"] == "test"]
    own, baseline = (losses(model, test["actual"], test[column]).mean() for column in ("predicted", "baseline"))
    if own >= baseline:
        yield Text(
            "Warning: on the test rows the model does no better than the baseline.",
            "警告：在测试集上，模型并不优于基线。",
        )
    if not isinstance(data, RowData) and _trails(model, data, test):
        yield Text(
            "Warning: the predictions mostly repeat the last known value, so they trail the truth. "
            "The curves look close, but the model foresees little.",
            "警告：预测值基本是在重复最近的已知值，因而滞后于真实值。曲线看似吻合，但模型几乎没有预见能力。",
        )
    values = values.iloc[:: 1 + len(values) // _MOST_POINTS]
    inputs = _inputs_seen(model, data, values)
    alone = list(_giveaways(model, inputs, values))
    if not alone and len(parts := _parts_of_target(model, inputs, values)) > 1:
        yield Text(
            f"Warning: the inputs {listing(parts)} together give the target away. "
            "If they are not known beforehand, name them in --exclude.",
            f"警告：输入 {listing(parts)} 共同泄露了目标值。若事先无法得知这些列，请用 --exclude 排除。",
        )
    for name in alone:
        yield Text(
            f"Warning: the input {name} gives the target away. If it is not known beforehand, add --exclude {name}.",
            f"警告：输入 {name} 泄露了目标值。若事先无法得知该列，请加上 --exclude {name}。",
        )


def _trails(model: Model, data: PanelData, test: pd.DataFrame) -> bool:
    if model.problem.classes:
        return bool((test["predicted"] == test["baseline"]).all() and (test["actual"] != test["baseline"]).any())
    test = test[test["step"] == test["step"].min()]
    last = last_values(data, test)
    from_last, error, change = (
        float((difference**2).mean())
        for difference in (test["predicted"] - last, test["predicted"] - test["actual"], test["actual"] - last)
    )
    return from_last < 0.1 * error and error > 0.9 * change


def _inputs_seen(model: Model, data: Dataset, values: pd.DataFrame) -> dict[str, pd.Series[float]]:
    """For each point, the newest value of each input that the model could read."""
    roles, frame, inputs = model.preparation.roles, data.table.frame, {}
    for name in roles.features:
        rows = values["row"].to_numpy() - 1
        if not isinstance(data, RowData) and name not in roles.known:
            rows = data.grid.rows[values["series"], values["origin"]]
        inputs[name] = pd.Series(frame[name].array.take(rows, allow_fill=True), values.index)
    return inputs


def _parts_of_target(model: Model, inputs: dict[str, pd.Series[float]], values: pd.DataFrame) -> list[str]:
    """The few inputs of which the target is exactly a weighted sum, as a total is of its parts."""
    numbers = {name: given for name, given in inputs.items() if name not in model.preparation.roles.categorical}
    if model.problem.classes or not 1 < len(numbers) <= _MOST_COLUMNS:
        return []
    table = pd.DataFrame(numbers, dtype="float64").dropna()
    actual = values["actual"][table.index]
    if len(table) < max(_FEWEST_POINTS, 3 * len(numbers)) or not actual.std():
        return []
    design = ((table - table.mean()) / table.std()).fillna(0).to_numpy()
    target = (actual - actual.mean()) / actual.std()
    weights = np.linalg.lstsq(design.T @ design, design.T @ target.to_numpy())[0]
    exact = np.mean((design @ weights - target) ** 2) < _EXACT
    return list(table.columns[np.abs(weights) > _EXACT**0.25]) if exact else []


def _giveaways(model: Model, inputs: dict[str, pd.Series[float]], values: pd.DataFrame) -> Iterator[str]:
    roles = model.preparation.roles
    for name, column in inputs.items():
        points, given = values[column.notna()], column.dropna()
        if len(points) < max(_FEWEST_POINTS, len(values) / 2):
            continue
        guessed = _best_guess(given, points["actual"], name in roles.categorical, bool(model.problem.classes))
        left, baseline = (losses(model, points["actual"], guess).mean() for guess in (guessed, points["baseline"]))
        if left < baseline * (_GIVEAWAY if model.problem.classes or model.job.forecasts else _GIVEAWAY**2):
            yield name


def _best_guess(
    given: pd.Series[float], actual: pd.Series[float], categorical: bool, classes: bool
) -> pd.Series[float]:
    """The target as told by one input: a straight line, or the neighbour's in the input's order."""
    if not categorical and not classes:
        centred = given.astype("float64") - given.astype("float64").mean()
        return centred * float(centred @ actual / (centred @ centred or 1.0)) + float(actual.mean())
    # A row never sees its own target, so a column with many values gains nothing from them.
    shuffled = given.sample(frac=1, random_state=0)
    ordered = actual[shuffled.sort_values(kind="stable").index]
    within = ordered.groupby(given)
    neighbours = within.shift().fillna(within.shift(-1)).fillna(ordered.shift()).bfill()
    return neighbours.reindex(actual.index)
