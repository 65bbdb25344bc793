"""What earlier steps at the same point of the season say about a step to be forecast."""

from __future__ import annotations

import numpy as np

from fitbook.samples.anchors import SEASONS, Floats, median

IN_TARGET_UNITS = slice(1, 4)
"""These summaries are not yet in scales from the level."""
_AGAINST_TODAY = 0.65
"""A value is measured partly against today's level, and partly against that of its own day, which follows a drift."""
_SIMILARITY = 2.0
_RECENCY = np.exp(-0.05 * np.arange(SEASONS, dtype=np.float32))
_OUTLYING = 1.5
"""In mean deviations from the median."""
_ENOUGH = 8
"""Known steps are counted up to here. A count that kept rising would tell a model the date, to be memorised."""


class LikeSteps:
    """Each row is one step to forecast, and each column an earlier step like it, newest first."""

    def __init__(
        self, values: Floats, relative: Floats, level: Floats, scale: Floats, effects: Floats, effect: Floats
    ) -> None:
        """`relative` measures `values` against their own days; `effects` and `effect` are those of known inputs."""
        self._values, self._effect = values, effect
        self._known = np.isfinite(values)
        above = np.where(self._known, values - level[:, None], 0)
        # After a long flat stretch the scale is tiny, and would make the values before it look enormous.
        scale = np.maximum(scale, _sums(np.abs(above)) / (3 * SEASONS))
        gap = effect[:, None] - effects
        adjusted = above * (_AGAINST_TODAY / scale[:, None]) + (1 - _AGAINST_TODAY) * relative + gap
        middle = median(np.where(self._known, adjusted, np.nan))
        self._middle = np.where(np.isnan(middle), effect, middle)
        self._deviation = np.where(self._known, adjusted - self._middle[:, None], 0)
        # Steps whose known inputs were alike count for more, which catches a series' own response to them.
        weight = self._known * _RECENCY / np.exp(np.minimum(_SIMILARITY * np.abs(gap), 12))
        self._weight = weight / np.maximum(_sums(weight), 1e-12)[:, None]
        self._level, self._scale, self._last_gap = level, scale, gap[:, 0]
        self._spread = self._mean(np.abs(self._deviation))

    @property
    def typical(self) -> Floats:
        """The profile: a weighted mean that outliers cannot pull far, in scales from the level."""
        bound = _OUTLYING * self._spread[:, None]
        return self._middle + self._mean(np.minimum(np.maximum(self._deviation, -bound), bound))

    @property
    def last(self) -> Floats:
        """The newest of them, adjusted for its known inputs, in the target's units. NaN where it is missing."""
        return np.asarray(self._values[:, 0] + self._scale * self._last_gap)

    def summaries(self) -> Floats:
        middle, deviation = self._middle, self._deviation
        mean = self._mean(np.where(self._known, self._values, 0))
        typical = self.typical
        columns = [
            typical,
            np.where(self._known[:, 0], self.last, self._level + self._scale * typical),
            np.where(self._known.any(axis=1), mean, np.nan),
            median(self._values),
            middle,
            middle + deviation[:, 1],
            middle + deviation[:, :4].mean(axis=1),
            self._spread,
            self._mean(self._values == 0),
            self._known[:, :_ENOUGH].mean(axis=1),
            self._effect,
        ]
        return np.stack(columns, axis=1, dtype=np.float32)

    def _mean(self, values: np.ndarray) -> Floats:
        return _sums(self._weight * values)


def _sums(values: Floats) -> Floats:
    # Several times as fast as `sum` on short rows.
    return np.asarray(np.einsum("ij->i", values))
