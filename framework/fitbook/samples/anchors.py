"""Cheap forecasts from the past alone. They are the anchors, the baselines and the baseline algorithms."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from fitbook.samples.dataset import Cells
from fitbook.settings import AnchorName

SEASONS = 26
"""How many past seasons a forecast's profile looks at."""
_PLAIN_PROFILE_SEASONS = 12
Floats = NDArray[np.floating[Any]]
_MOST_FITTED_VALUES = 20_000_000


@dataclass(frozen=True)
class Lanes:
    """Where each sample finds its series' past, in arrays that hold one value a cell.

    A recursive forecast reads the real past up to `fork`, and its own predictions, stored from `private` on, after.
    """

    start: Cells
    origin: Cells
    fork: Cells | None = None
    private: Cells | None = None

    @classmethod
    def of(cls, cells: Cells, steps: int) -> Lanes:
        origin = cells % steps
        return cls(cells - origin, origin)

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, index: Any) -> Lanes:
        return Lanes(*(None if array is None else array[index] for array in vars(self).values()))  # type: ignore[arg-type]

    def cells(self, step: Cells) -> Cells:
        """`step` has one row a lane. A step before the first counts as the first."""
        shape = (-1, *[1] * (step.ndim - 1))
        cells = self.start.reshape(shape) + np.maximum(step, 0)
        if self.fork is None or self.private is None:
            return cells
        beyond = step - self.fork.reshape(shape)
        return np.where(beyond > 0, self.private.reshape(shape) + beyond - 1, cells)

    def read(self, values: Floats, step: Cells) -> Floats:
        """As `cells`, but their values, and NaN before the first step."""
        found = values[self.cells(step)]
        found[step < 0] = np.nan
        return found

    def recent(self, values: Floats, length: int) -> Floats:
        """What `read` gives for `window(length)`. Real cells lie in a row, and copying rows is much faster."""
        predicted = 0 if self.fork is None else int((self.origin - self.fork).max(initial=0))
        if predicted >= length or len(values) < length:
            return self.read(values, self.window(length))
        first = self.start + self.origin - length + 1
        found = np.asarray(sliding_window_view(values, length)[np.maximum(first, 0)])
        np.copyto(found, np.nan, where=np.arange(length) < (length - 1 - self.origin)[:, None])
        clipped = self[first < 0]
        found[first < 0] = clipped.read(values, clipped.window(length))
        if predicted:
            found[:, -predicted:] = self.read(values, self.window(predicted))
        return found

    def window(self, length: int) -> Cells:
        return self.origin[:, None] + np.arange(1 - length, 1)


class Seasons:
    """Finds the earlier steps at the same point of the season, which a closed market day shifts."""

    def __init__(self, phase: NDArray[np.integer]) -> None:
        earlier = pd.Series(np.arange(len(phase))).groupby(phase).shift(fill_value=-1).to_numpy()
        # The extra entry makes -1 lead to -1.
        self._previous = np.append(earlier, -1)
        chain = [np.append(np.arange(len(phase)), -1)]
        while len(chain) < SEASONS:
            chain.append(self._previous[chain[-1]])
        self._chain = np.stack(chain, axis=1)

    def latest(self, origin: Cells, step: Cells) -> Cells:
        """For each step, the last one like it that is not after the origin, or -1."""
        while (later := step > origin).any():
            step = np.where(later, self._previous[step], step)
        return step

    def before(self, latest: Cells) -> Cells:
        """Adds an axis: that step and those like it before, newest first."""
        return np.asarray(self._chain[latest])


@dataclass(frozen=True)
class History:
    """The target, one value a cell."""

    values: Floats
    filled: Floats
    """With each blank filled from the past."""
    seasons: Seasons

    def last(self, lanes: Lanes, leads: Cells) -> Floats:
        return np.repeat(self.filled[lanes.cells(lanes.origin)][:, None], len(leads), axis=1)

    def season(self, lanes: Lanes, leads: Cells) -> Floats:
        """The latest value at the same point of the season."""
        steps = self._latest(lanes, leads)
        values = lanes.read(self.values, steps)
        lane, lead = np.nonzero(np.isnan(values))
        earlier = lanes[lane].read(self.values, self.seasons.before(steps[lane, lead]))
        values[lane, lead] = earlier[np.arange(len(lane)), np.isfinite(earlier).argmax(axis=1)]
        return np.where(np.isnan(values), self.last(lanes, leads), values)

    def profile(self, lanes: Lanes, leads: Cells) -> Floats:
        earlier = self.seasons.before(self._latest(lanes, leads))[..., :_PLAIN_PROFILE_SEASONS]
        typical = median(lanes.read(self.values, earlier))
        return np.where(np.isnan(typical), self.last(lanes, leads), typical)

    def window(self, lanes: Lanes, length: int) -> Floats:
        return self.filled[lanes.cells(lanes.window(length))]

    def _latest(self, lanes: Lanes, leads: Cells) -> Cells:
        return self.seasons.latest(lanes.origin[:, None], lanes.origin[:, None] + leads)


@dataclass(frozen=True)
class Anchor:
    name: AnchorName = "none"
    coefficients: tuple[tuple[float, ...], ...] = ()
    """For `linear`, one row a step ahead: a weight for each step of the window, then the intercept."""

    def values(self, history: History, lanes: Lanes, leads: Cells, profile: Floats | None = None) -> Floats:
        """[lane, lead]. A forecast passes its own `profile`, which allows for the known inputs."""
        if self.name == "linear":
            rows = np.array(self.coefficients)
            return np.asarray(history.window(lanes, rows.shape[1] - 1) @ rows[:, :-1].T + rows[:, -1])
        if self.name == "profile" and profile is not None:
            return profile
        method: Callable[[Lanes, Cells], Floats] = getattr(history, self.name)
        return method(lanes, leads)


def fit_anchor(
    name: AnchorName,
    history: History,
    lanes: Lanes,
    leads: Cells,
    window: int,
    targets: Floats,
    profile: Floats | None = None,
) -> Anchor:
    """Fit on training windows, whose unknown `targets` are NaN. `auto` takes the best on their last third."""
    if name == "auto":
        early = lanes.origin <= np.quantile(lanes.origin, 2 / 3, method="lower")
        late = ~early if not early.all() else early
        names: Sequence[AnchorName] = ("profile", "linear", "season", "last")

        def error(name: AnchorName) -> float:
            anchor = fit_anchor(name, history, lanes[early], leads, window, targets[early])
            values = anchor.values(history, lanes[late], leads, None if profile is None else profile[late])
            return float(np.nansum(np.abs(values - targets[late])))

        name = min(names, key=error)
    if name != "linear":
        return Anchor(name)
    thinned = slice(None, None, 1 + len(lanes) * window // _MOST_FITTED_VALUES)
    return Anchor(name, _autoregression(history.window(lanes[thinned], window), targets[thinned], lanes.start[thinned]))


def _autoregression(past: Floats, targets: Floats, series: Cells) -> tuple[tuple[float, ...], ...]:
    # Each series counts alike whatever its size; for one series this is ordinary least squares.
    size = pd.Series(np.abs(past).mean(axis=1)).groupby(series).transform("mean").to_numpy()
    weight = 1 / np.maximum(size, size.mean() / 100 or 1.0) ** 2
    rows = []
    past = past.astype(np.float64)
    center = np.average(past, axis=0, weights=weight)
    scale = float(np.sqrt(np.average((past - center) ** 2, axis=0, weights=weight).mean())) or 1.0
    design = np.column_stack([(past - center) / scale, np.ones(len(past))])
    weighted = design * weight[:, None]
    gram = weighted.T @ design
    for target in targets.T:
        unknown = np.isnan(target)
        own_gram = gram - weighted[unknown].T @ design[unknown]
        solution = np.linalg.lstsq(own_gram, weighted.T @ np.nan_to_num(target), rcond=1e-11)[0]
        slopes = solution[:-1] / scale
        rows.append((*slopes.tolist(), float(solution[-1] - slopes @ center)))
    return tuple(rows)


def median(values: Floats) -> Floats:
    """Along the last axis, ignoring NaN. Several times as fast as `np.nanmedian` on short rows."""
    ordered = np.sort(values, axis=-1)
    count = np.isfinite(ordered).sum(axis=-1, keepdims=True)
    low, high = (np.take_along_axis(ordered, rank, axis=-1)[..., 0] for rank in ((count - 1) // 2, count // 2))
    return np.asarray((low + high) / 2)
