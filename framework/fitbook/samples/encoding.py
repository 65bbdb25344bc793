"""One-hot encoding, imputation and scaling, fitted on training rows."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fitbook.data.labels import as_labels, sorted_labels
from fitbook.data.roles import Roles
from fitbook.errors import listing
from fitbook.wording import Text

Scaling = Literal["standard", "minmax", "none"]
MOST_CATEGORIES = 100
_CLOSE = 0.8
_FEWEST_GUIDING_ROWS, _MOST_GUIDING_ROWS, _MOST_GUIDED_COLUMNS = 50, 5_000, 300
# Far beyond real data, and far enough below float32's limit that sums of squares stay finite.
_LARGEST = 1e15


@dataclass(frozen=True)
class Column:
    """A number becomes `(value - center) / scale`. A category becomes one indicator for each of `categories`."""

    name: str
    fill: float = 0.0
    center: float = 0.0
    scale: float = 1.0
    categories: tuple[str, ...] | None = None
    guide: tuple[str, float, float] | None = None
    """A column that tells this one's blanks in a row better than `fill` does, with a slope and an intercept."""

    @classmethod
    def of_numbers(cls, column: pd.Series[float], scaling: Scaling) -> Column:
        values = column.dropna().to_numpy(dtype=np.float64)
        center, scale = {
            "standard": (values.mean(), values.std()),
            "minmax": (values.min(), np.ptp(values)),
            "none": (0.0, 1.0),
        }[scaling]
        return cls(str(column.name), float(np.median(values)), float(center), float(scale) if np.ptp(values) else 1.0)

    @classmethod
    def of_categories(cls, column: pd.Series[str]) -> Column:
        counts = as_labels(column).value_counts().sort_index().sort_values(ascending=False, kind="stable")
        return cls(str(column.name), categories=tuple(sorted_labels(counts.index[:MOST_CATEGORIES])))

    @property
    def names(self) -> list[str]:
        return [self.name] if self.categories is None else [f"{self.name}={label}" for label in self.categories]

    @property
    def encoded_fill(self) -> float:
        return (self.fill - self.center) / self.scale

    def transform(self, column: pd.Series[float]) -> NDArray[np.float32]:
        """One row a value. Blanks are NaN, since how they are filled depends on the kind of sample."""
        if self.categories is None:
            scaled = (column.to_numpy(dtype=np.float64, na_value=np.nan) - self.center) / self.scale
            return np.asarray(scaled.clip(-_LARGEST, _LARGEST), dtype=np.float32)[:, None]
        codes = pd.Index(self.categories).get_indexer(pd.Index(as_labels(column)))
        indicators = np.asarray(codes[:, None] == np.arange(len(self.categories)), dtype=np.float32)
        indicators[column.isna().to_numpy()] = np.nan
        return indicators


@dataclass(frozen=True)
class Encoder:
    """What `preprocess` returns. It is plain data, so that a saved model holds it as JSON."""

    columns: tuple[Column, ...]
    target: Column

    @classmethod
    def fit(
        cls, rows: pd.DataFrame, roles: Roles, inputs: Scaling = "standard", target: Scaling = "standard"
    ) -> Encoder:
        """One-hot encode the categories, and scale the number inputs and the target as asked."""
        columns = tuple(
            Column.of_categories(rows[name]) if name in roles.categorical else Column.of_numbers(rows[name], inputs)
            for name in roles.features
        )
        columns = _with_guides(columns, rows)
        if roles.task == "regression":
            return cls(columns, Column.of_numbers(rows[roles.target], target))
        classes = tuple(sorted_labels(as_labels(rows[roles.target]).dropna().unique()))
        return cls(columns, Column(roles.target, categories=classes))

    @property
    def names(self) -> list[str]:
        return [name for column in self.columns for name in column.names]

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.categories or ()

    def only(self, names: Collection[str]) -> Encoder:
        return replace(self, columns=tuple(column for column in self.columns if column.name in names))

    def notes(self, frame: pd.DataFrame, *, from_past: bool) -> list[str]:
        """What encoding does to these rows beyond the obvious."""
        blanks = {column.name: int(frame[column.name].isna().sum()) for column in self.columns}
        notes: list[str] = []
        if filled := [f"{name} ({count:,})" for name, count in blanks.items() if count]:
            en, zh = (
                ("with the last earlier value", "此前最近的值")
                if from_past
                else (
                    "from a closely related column or the training median, or as no category",
                    "高度相关列的推算值或训练集中位数（类别列视为无类别）",
                )
            )
            where = listing(filled, 10)
            notes.append(Text(f"Filled blank inputs {en}: {where}.", f"空白输入已用{zh}填补：{where}。"))
        for column in self.columns:
            if column.categories is None:
                continue
            labels = pd.Index(as_labels(frame[column.name]).dropna().unique())
            if len(others := labels.difference(list(column.categories))):
                name, count, some = column.name, len(others), listing(others, 3)
                notes.append(
                    Text(
                        f"{count:,} values of {name} ({some}) are rare or unseen in training and count as no category.",
                        f"{name} 中有 {count:,} 个取值（{some}）在训练集中罕见或未出现，按无类别处理。",
                    )
                )
        return notes


def _with_guides(columns: tuple[Column, ...], rows: pd.DataFrame) -> tuple[Column, ...]:
    """Give each number column its closest relative, if it has a close one. A median would contradict that column."""
    names = [column.name for column in columns if column.categories is None]
    if not 1 < len(names) <= _MOST_GUIDED_COLUMNS:
        return columns
    numbers = rows[names].iloc[:: 1 + len(rows) // _MOST_GUIDING_ROWS].astype("float64")
    closeness = numbers.corr(min_periods=_FEWEST_GUIDING_ROWS).abs().where(~np.eye(len(names), dtype=bool)).fillna(0)

    def guided(column: Column) -> Column:
        if column.categories is not None or closeness[column.name].max() < _CLOSE:
            return column
        other = str(closeness[column.name].idxmax())
        x, y = numbers[[other, column.name]].dropna().to_numpy().T
        slope = float((x - x.mean()) @ (y - y.mean()) / (len(x) * x.var()))
        return replace(column, guide=(other, slope, float(y.mean() - slope * x.mean())))

    return tuple(map(guided, columns))
