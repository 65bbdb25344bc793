"""The common face of rows, windows and forecasts: make samples, and turn a model's output back into predictions."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fitbook.data.grid import Calendar
from fitbook.data.limits import require_memory
from fitbook.data.roles import Roles
from fitbook.samples.anchors import Anchor, Floats
from fitbook.samples.dataset import Cells, PanelData, filled_from_past
from fitbook.samples.encoding import Column, Encoder
from fitbook.samples.samples import Samples

Predictor = Callable[[Samples], Floats]
"""The model: [sample, step] scaled values, or [sample, class] probabilities."""
Columns = dict[str, NDArray[Any]]
_VALUES_AT_ONCE = 8_000_000


@dataclass(frozen=True)
class PanelFit:
    """What a forecast learns from the training rows before any model does."""

    static: tuple[str, ...] = ()
    """Inputs that are constant for each series."""
    calendar_inputs: tuple[str, ...] = ()
    flags: tuple[int, ...] = ()
    """Which encoded known inputs have two values, and so may matter on the steps around them."""
    closed: tuple[tuple[int, float], ...] = ()
    """Encoded known inputs, each with the value at which the target was always zero."""
    events: tuple[tuple[int, float], ...] = ()
    """Likewise, their rare values."""
    ranges: tuple[tuple[float, float], ...] = ()
    """What each encoded input is held within: the past-only ones, then the known ones."""
    effects: tuple[tuple[float, ...], ...] = ()
    """For each point of the season, how far each known input moves the target."""
    typical_scale: float = 1.0
    long_season: int = 0


@dataclass(frozen=True)
class Preparation:
    """Everything fitted apart from the model. A saved model holds it as JSON."""

    roles: Roles
    encoder: Encoder
    typical: float = 0.0
    """The training mean, or the commonest class's code."""
    anchor: Anchor = field(default_factory=Anchor)
    calendar: Calendar | None = None
    series: tuple[str, ...] = ()
    panel: PanelFit = field(default_factory=PanelFit)


class Sampler(ABC):
    preparation: Preparation
    baseline_name: str

    @abstractmethod
    def labelled(self, cells: Cells, until: int | None = None) -> Samples:
        """Samples to learn from. No target is taken from step `until` or later."""

    @abstractmethod
    def predict(self, cells: Cells, model: Predictor) -> Columns:
        """One entry a predicted point: `predicted` (or `probabilities`), `baseline`, and where and when it is."""

    @abstractmethod
    def keys(self, points: Columns) -> pd.DataFrame:
        """The user's series and time columns for these points."""

    def processed(self) -> pd.DataFrame | None:
        """The encoded inputs, indexed by table row."""
        return None

    def restored(self, output: Floats, anchor: Floats | None = None) -> Columns:
        """A model's output in the target's own units."""
        target = self.preparation.encoder.target
        if target.categories is not None:
            return {"probabilities": output, "predicted": output.argmax(axis=1)}
        base = target.center if anchor is None else anchor
        return {"predicted": (output.astype(np.float64) * target.scale + base).ravel()}

    def scaled(self, targets: Floats, anchor: Floats | None = None) -> dict[str, Any]:
        """The fields of `Samples` that hold the targets; the inverse of `restored`."""
        target = self.preparation.encoder.target
        scaled = (targets - (target.center if anchor is None else anchor)) / target.scale
        return {
            "targets": scaled.astype(np.float32),
            "weights": np.ones(scaled.shape, dtype=np.float32),
            "classifies": target.categories is not None,
        }


def in_chunks(cells: Cells, values_each: int, predict: Callable[[Cells], Columns]) -> Columns:
    """Predict a few thousand samples at a time, so that memory stays flat."""
    chunks = [predict(cells[part]) for part in slices(len(cells), values_each)]
    return {name: np.concatenate([chunk[name] for chunk in chunks]) for name in chunks[0]}


def slices(count: int, values_each: int, at_once: int = _VALUES_AT_ONCE) -> Iterator[slice]:
    size = max(at_once // max(values_each, 1), 1)
    return (slice(start, start + size) for start in range(0, count, size))


def empty_matrix(rows: int, columns: int) -> NDArray[np.float32]:
    require_memory(4 * rows * columns, "The encoded inputs", "Use fewer inputs, or leave out text with many values.")
    return np.zeros((rows, columns), dtype=np.float32)


def encode_into(
    matrix: NDArray[np.float32], columns: tuple[Column, ...], frame: pd.DataFrame, panel: PanelData | None = None
) -> None:
    """Write the encoded columns side by side: row by row, or cell by cell with blanks filled from the past."""
    start = 0
    names = {column.name for column in columns}
    for column in columns:
        values = frame[column.name]
        if panel is None and column.guide and column.guide[0] in names and values.hasnans:
            other, slope, intercept = column.guide
            values = values.astype("float64").fillna(frame[other].astype("float64") * slope + intercept)
        encoded: Floats = column.transform(values)
        if panel is not None:
            encoded = filled_from_past(panel.spread(encoded)).reshape(-1, encoded.shape[1])
        stop = start + encoded.shape[1]
        matrix[: len(encoded), start:stop] = np.nan_to_num(encoded, nan=column.encoded_fill, copy=False)
        start = stop


def places(data: PanelData, cells: Cells, leads: Cells) -> Columns:
    """Where each predicted point lies, origin by origin."""
    series, origin = (np.repeat(part, len(leads)).astype(np.int32) for part in np.divmod(cells, data.steps))
    step = np.tile(leads.astype(np.int32), len(cells))
    return {
        "series": series,
        "time": data.grid.times.to_numpy()[origin + step],
        "origin": origin,
        "step": step,
        "position": data.grid.rows[series, origin + step],
    }
