"""Every cell of a panel as a forecast sees it. Whatever a cell holds depends on no later target."""

from __future__ import annotations

import copy
import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fitbook.data.limits import require_memory
from fitbook.samples.anchors import SEASONS, Floats, History, Lanes, Seasons
from fitbook.samples.calendar_inputs import HOLIDAY_COLUMNS, calendar_matrix
from fitbook.samples.dataset import Cells, PanelData, filled_from_past, target_numbers
from fitbook.samples.known_inputs import (
    cells_with,
    effects_on,
    fit_closed,
    fit_effects,
    plausible_ranges,
    rare_values,
    two_valued,
)
from fitbook.samples.profiles import IN_TARGET_UNITS, LikeSteps
from fitbook.samples.sampler import Preparation, empty_matrix, encode_into, slices

VALUE, EXPECTED, MISSING, OWN_COLUMNS = 0, 1, 2, 3
"""The first columns of `Panel.matrix`. The first two are in the target's units."""
FARTHEST = 100
"""Nothing that a model reads or learns lies more scales than this from the level."""
_LEVEL_STEPS = 112
_LONGEST_LEVEL = 400
_OLDEST_WEIGHT = 0.25
_HALF_LIVES = (2, 6, 18)
"""Steps over which a surprise fades, in each of the averages that a model gets."""
_STEPS_TO_TELL_A_BREAK = (7, 48)
_CACHE_SIZED = 250_000


class Panel:
    """Pass `until` to fit the effects of known inputs on the steps before it; otherwise the preparation has them."""

    def __init__(self, data: PanelData, preparation: Preparation, country: str | None, until: int | None = None):
        self.fit, self.steps = preparation.panel, data.steps
        season, count = data.grid.calendar.season, data.grid.rows.size
        self._season = season
        self._span = min(season * max(2, math.ceil(_LEVEL_STEPS / season)), _LONGEST_LEVEL)
        self._encode(data, preparation, country)
        require_memory(48 * count, "The panel", "Forecast fewer series or a shorter history at once.")

        values = data.spread(target_numbers(data.table, preparation.roles, ()))
        filled = np.nan_to_num(filled_from_past(values), nan=preparation.encoder.target.fill)
        self.history = History(values.ravel(), filled.ravel(), Seasons(data.grid.phase))
        self.never_negative = ~np.logical_or.accumulate(values < 0, axis=1).ravel()
        everywhere = Lanes.of(np.arange(count), data.steps)
        training = np.flatnonzero((everywhere.origin < (until or 0)) & data.observed.ravel())
        if until is not None:
            ranges = (
                *plausible_ranges(self.matrix[:, OWN_COLUMNS:], training),
                *plausible_ranges(self.known[:, : self.users_known], training),
            )
            flags = two_valued(self.known[training, : self.users_known])
            holiday_columns = range(self.known.shape[1] - HOLIDAY_COLUMNS * bool(country), self.known.shape[1])
            closed = fit_closed(self.known[training], self.history.values[training], flags)
            events = rare_values(self.known[training], (*flags, *holiday_columns))
            self.fit = replace(self.fit, flags=flags, closed=closed, events=events, ranges=ranges)
        inputs = (*self.matrix.T[OWN_COLUMNS:], *self.known.T[: self.users_known])
        for column, (low, high) in zip(inputs, self.fit.ranges, strict=True):
            column.clip(low, high, out=column)
        self.closed, self._eventful = (cells_with(self.known, values) for values in (self.fit.closed, self.fit.events))

        self.ordinary = np.where(self.closed | self._eventful, np.nan, self.history.values).astype(np.float32)
        self.damped, self.level, self.scale, self.relative = np.empty((4, count), dtype=np.float32)
        self.surprise, self.change = np.empty((2, count), dtype=np.float32)
        for part in slices(count, self._span, _CACHE_SIZED):
            self._measure(everywhere[part])
        phase = data.grid.phase[everywhere.origin]
        if until is not None:
            usable = training[np.isfinite(self.relative[training])]
            effects = fit_effects(self.known[usable], self.relative[usable], phase[usable], season)
            scales = self.scale[training]
            typical = float(np.median(scales[scales > 0])) if scales.any() else 1.0
            self.fit = replace(self.fit, effects=effects, typical_scale=typical)
        self.effect = effects_on(self.known, phase, self.fit.effects)
        for part in slices(count, SEASONS, _CACHE_SIZED):
            self._describe(everywhere[part])

    def _encode(self, data: PanelData, preparation: Preparation, country: str | None) -> None:
        encoder, roles = preparation.encoder, preparation.roles
        past, known = encoder.only(set(roles.features) - set(roles.known)), encoder.only(roles.known)
        calendar = calendar_matrix(data.grid, self.fit.calendar_inputs, country)
        count, self.users_known = data.grid.rows.size, len(known.names)
        # Windows leave the known inputs out: in a row, they would tell a model the date, and it would memorise it.
        self.matrix = empty_matrix(count, OWN_COLUMNS + len(past.names))
        encode_into(self.matrix[:, OWN_COLUMNS:], past.columns, data.table.frame, data)
        self.known = empty_matrix(count, self.users_known + calendar.shape[1])
        encode_into(self.known, known.columns, data.table.frame, data)
        self.known.reshape(*data.grid.rows.shape, -1)[:, :, self.users_known :] = calendar

    def _measure(self, lanes: Lanes) -> None:
        """Each origin's level and scale, from the ordinary steps of the last few seasons, with outliers damped."""
        recent = lanes.recent(self.ordinary, self._span)
        known = np.isfinite(recent)
        ordered, count = np.sort(recent, axis=1), known.sum(axis=1)
        # A peak that comes every season is among the two or three largest values, so it sets the bound itself.
        skipped = np.where(count < max(8, 2 * self._season), 0, np.where(count < max(30, 3 * self._season), 1, 2))
        each = np.arange(len(lanes))
        low, high = ordered[each, skipped], ordered[each, count - 1 - skipped]
        margin = np.where(high > low, high - low, np.where(high == 0, np.inf, np.abs(high)))
        damped = np.where(recent == 0, 0, recent.clip((low - margin)[:, None], (high + margin)[:, None]))

        age = np.arange(self._span)[::-1] // self._season * self._season
        decay = (_OLDEST_WEIGHT ** (age / self._span)).astype(np.float32)
        total = np.maximum(known @ decay, 1e-9)
        cells = lanes.cells(lanes.origin)
        level = np.where(count, np.where(known, damped, 0) @ decay / total, self.history.filled[cells])
        deviation = np.where(known, np.abs(damped - level[:, None]), 0) @ decay / total
        # A flat or new series has no spread yet.
        scale = np.maximum(deviation, np.abs(level) * np.where(count < 8, 0.2, 1e-4))
        # What a rare known input explains, such as a holiday's rush, is there to be learned.
        real = lanes.start + lanes.origin
        value = np.where(self._eventful[real] & ~self.closed[real], self.history.values[cells], damped[:, -1])
        self.damped[cells], self.level[cells], self.scale[cells] = value, level, scale
        self.relative[cells] = ((value - level) / np.where(scale > 0, scale, 1)).clip(-FARTHEST, FARTHEST)

    def _describe(self, lanes: Lanes) -> None:
        """The target's own columns: its value, what the step before expected of it, and whether it is missing."""
        cells = lanes.cells(lanes.origin)
        level, scale = self.level_and_scale(replace(lanes, origin=lanes.origin - 1))
        latest = self.history.seasons.latest(lanes.origin - 1, lanes.origin)
        like = self._like_steps(lanes, lanes.origin, latest)
        expected = level + scale * like.typical
        self.change[cells] = self.damped[cells] - like.last
        missing = np.isnan(self.damped[cells])
        expected = np.where(lanes.origin > 0, expected, self.level[cells])
        self.matrix[cells, VALUE] = np.where(missing, expected, self.damped[cells])
        self.matrix[cells, EXPECTED] = expected
        self.matrix[cells, MISSING] = missing
        self.surprise[cells] = np.where(lanes.origin > 0, self.damped[cells] - expected, np.nan)

    def level_and_scale(self, lanes: Lanes) -> tuple[Floats, Floats]:
        cells = lanes.cells(lanes.origin)
        scale = self.scale[cells]
        return self.level[cells], np.where(scale > 0, scale, np.float32(self.fit.typical_scale * 1e-3))

    def seasonal_summaries(self, lanes: Lanes, leads: Cells) -> Floats:
        """[lane, lead, summary], in scales from the level. The first summary is the profile."""
        step = lanes.origin[:, None] + leads
        latest = self.history.seasons.latest(lanes.origin[:, None], step).ravel()
        lane = np.repeat(np.arange(len(lanes)), len(leads))
        # Neighbouring origins look at the same earlier steps, so each set is summarised once.
        key = lanes.cells(step).ravel() * (self.steps + 1) + latest + 1
        _, first, inverse = np.unique(key, return_index=True, return_inverse=True)
        lanes_once, steps, latest = lanes[lane[first]], step.ravel()[first], latest[first]
        parts = slices(len(first), SEASONS, _CACHE_SIZED)
        summaries = np.concatenate([self._like_steps(lanes_once[p], steps[p], latest[p]).summaries() for p in parts])
        summaries = summaries[inverse].reshape(*step.shape, -1)
        level, scale = (values[:, None, None] for values in self.level_and_scale(lanes))
        summaries[..., IN_TARGET_UNITS] = np.nan_to_num((summaries[..., IN_TARGET_UNITS] - level) / scale)
        summaries[..., 0] += self.broken(lanes)[:, None] * (summaries[..., 1] - summaries[..., 0])
        return summaries

    def broken(self, lanes: Lanes) -> Floats:
        """From 0 to 1: how far the last season should replace the profile, having lately been much the better guide.

        A profile needs months to follow a store that has doubled. One odd week misleads both, and changes nothing.
        """
        length = int(np.clip(self._season, *_STEPS_TO_TELL_A_BREAK))
        surprise = np.abs(lanes.recent(self.surprise, length))
        changes = np.abs(lanes.recent(self.change, max(self._span, length)))
        both = np.isfinite(surprise + changes[:, -length:])
        missed, changed = _mean(surprise, both), _mean(changes[:, -length:], both)
        # Sparse demand often repeats a week by chance, so the last season is not rated far above its long record.
        changed = np.maximum(changed, _mean(changes, np.isfinite(changes)) / 2)
        share = (missed / np.maximum(changed, 1e-3 * missed + 1e-30) - 1.5) / 1.5
        return np.asarray(share.clip(0, 1) * (2 * both.sum(axis=1) > length))

    def _like_steps(self, lanes: Lanes, step: Cells, latest: Cells) -> LikeSteps:
        earlier = self.history.seasons.before(latest)
        cells, real = lanes.cells(earlier), lanes.start[:, None] + np.maximum(earlier, 0)
        values = self.damped[cells]
        values[earlier < 0] = np.nan
        level, scale = self.level_and_scale(replace(lanes, origin=latest))
        return LikeSteps(values, self.relative[cells], level, scale, self.effect[real], self.effect[lanes.start + step])

    def recent_errors(self, lanes: Lanes) -> Floats:
        """[lane, column], in scales: the typical miss, then how far recent steps ran above what was expected."""
        surprise = lanes.recent(self.surprise, self._span)
        known = np.isfinite(surprise)
        error = np.where(known, surprise, 0) / self.level_and_scale(lanes)[1][:, None]
        age = np.arange(self._span)[::-1, None]
        flat = (age < np.array([max(self._season, 4), self._span])).astype(np.float32)
        fading = (0.5 ** (age / np.array(_HALF_LIVES))).astype(np.float32)
        counts = known.astype(np.float32) @ np.hstack([flat, fading]) + 1
        miss = (np.abs(error).sum(axis=1) + 1) / counts[:, 1]
        # Clipped errors are smaller, and are brought back to the size of the other inputs.
        return np.column_stack([miss, np.hstack([error @ flat, 3 * error.clip(-1, 1) @ fading]) / counts])

    def with_spare_cells(self, count: int) -> Panel:
        """A copy with room, after the real cells, for the predictions of a recursive forecast."""

        def longer(array: NDArray[Any]) -> NDArray[Any]:
            return np.concatenate([array, np.zeros((count, *array.shape[1:]), dtype=array.dtype)])

        panel = copy.copy(self)
        for name in ("ordinary", "damped", "level", "scale", "relative", "surprise", "change", "matrix"):
            setattr(panel, name, longer(getattr(self, name)))
        panel.history = replace(self.history, values=longer(self.history.values), filled=longer(self.history.filled))
        return panel

    def feed(self, lanes: Lanes, values: Floats) -> None:
        """Take predictions as what happened at each lane's origin."""
        cells, real = lanes.cells(lanes.origin), lanes.start + lanes.origin
        self.history.values[cells] = self.history.filled[cells] = values
        self.ordinary[cells] = np.where(self.closed[real] | self._eventful[real], np.nan, values)
        self.matrix[cells] = self.matrix[lanes.cells(lanes.origin - 1)]
        self._measure(lanes)
        self._describe(lanes)


def _mean(values: Floats, counted: NDArray[np.bool_]) -> Floats:
    return np.asarray(np.where(counted, values, 0).sum(axis=1) / np.maximum(counted.sum(axis=1), 1), dtype=np.float32)
