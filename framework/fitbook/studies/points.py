"""A model's predictions as one long frame, beside what really happened."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from fitbook.data.labels import as_labels
from fitbook.host.model import Model
from fitbook.results import Points
from fitbook.samples.dataset import Cells, Dataset, PanelData, filled_from_past, target_column, target_numbers
from fitbook.samples.sampler import Sampler

PROBABILITY = "probability_"


def predict_points(model: Model, sampler: Sampler, data: Dataset, cells: Cells, *, scored: bool) -> Points:
    """With `scored`, only the points whose actual value is known."""
    columns = sampler.predict(cells, model)
    roles, classes = model.preparation.roles, model.preparation.encoder.classes
    target = target_column(data.table, roles)
    if scored:
        known = np.append(target.notna().to_numpy(), False)[columns["position"]]
        for name in columns:
            columns[name] = columns[name][known]
    keys = sampler.keys(columns)
    position, probabilities = columns.pop("position"), columns.pop("probabilities", None)
    values = pd.DataFrame(columns, copy=False)
    values["row"] = position + 1
    target = as_labels(target) if classes else target.astype("float64")
    values["actual"] = target.array.take(position, allow_fill=True)
    if probabilities is not None:
        labels = pd.array(classes, dtype="str")
        for name in ("predicted", "baseline"):
            values[name] = labels.take(columns[name].astype(int))
        values = pd.concat([values, pd.DataFrame(probabilities, columns=[PROBABILITY + c for c in classes])], axis=1)
    return Points(keys, values)


def joined(parts: list[Points]) -> Points:
    if len(parts) == 1:
        return parts[0]
    return Points(*(pd.concat([getattr(p, side) for p in parts], ignore_index=True) for side in ("keys", "values")))


def named(points: Points, part: str) -> Points:
    return Points(points.keys, points.values.assign(part=part))


def evaluate(model: Model, values: pd.DataFrame, column: str = "predicted") -> Mapping[str, float]:
    """The metrics of the core, the algorithm and every metric plugin, for one column of predictions."""
    classes, probabilities = model.preparation.encoder.classes, None
    if classes and column == "predicted":
        probabilities = values[[PROBABILITY + label for label in classes]].set_axis(list(classes), axis=1)
    elif classes:
        probabilities = pd.DataFrame({label: (values[column] == label).astype(float) for label in classes})
    actual, predicted = values["actual"].to_numpy(), values[column].to_numpy()
    return model.stages.evaluate(actual, predicted, probabilities, model.problem.task)


def losses(model: Model, actual: pd.Series[float], predicted: pd.Series[float]) -> pd.Series[float]:
    """Point by point: 0 or 1 for classes, absolute error for forecasts, else squared error."""
    if model.problem.classes:
        return (actual != predicted).astype(float)
    return (actual - predicted).abs() ** (1 if model.job.forecasts else 2)


def last_values(data: PanelData, values: pd.DataFrame) -> pd.Series[float]:
    """Point by point, the latest value of a number target that its origin knew."""
    filled = filled_from_past(data.spread(target_numbers(data.table, data.roles, ())))
    return pd.Series(filled[values["series"], values["origin"]], values.index)


def error_name(model: Model) -> str:
    return "error_rate" if model.problem.classes else "mae" if model.job.forecasts else "rmse"


def error_on(model: Model, sampler: Sampler, data: Dataset, cells: Cells) -> float:
    values = predict_points(model, sampler, data, cells, scored=True).values
    mean = float(losses(model, values["actual"], values["predicted"]).mean())
    return mean**0.5 if error_name(model) == "rmse" else mean


def forecast_table(future: Points) -> pd.DataFrame:
    """`method` appears only when some series got the baseline instead of the model."""
    mixed = "by_model" in future.values and not future.values["by_model"].all()
    return future.table("step", "predicted", "lower", "upper", *(["method"] if mixed else []))


def with_typed_labels(
    table: pd.DataFrame, classes: Sequence[str], names: Iterable[str] = ("actual", "predicted")
) -> pd.DataFrame:
    """Classes are handled as text; give them back as the numbers or booleans that they were."""
    typed: dict[str, Any]
    if classes and set(classes) <= {"True", "False"}:
        typed = {"True": True, "False": False}
    elif classes and all(re.fullmatch(r"0|-?[1-9]\d{0,14}", label) for label in classes):
        typed = {label: int(label) for label in classes}
    else:
        return table
    columns = [name for name in names if name in table and table[name].dropna().isin(typed).all()]
    converted = {name: table[name].map(typed) for name in columns}
    return table.assign(**{name: c.convert_dtypes() if c.hasnans else c for name, c in converted.items()})
