"""Every cell of a panel as a forecast sees it. Whatever a cell holds depends on no later target."""

from __future__ import annotations

import copy
import math
import os
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fitbook.data.limits import require_memory
from fitbook.samples.anchors import SEASONS, Floats, History, Lanes, Seasons, median
from fitbook.samples.calendar_inputs import calendar_matrix
from fitbook.samples.dataset import Cells, PanelData, filled_from_past, target_numbers
from fitbook.samples.known_inputs import closed_cells, effects_on, fit_closed, fit_effects, two_valued
from fitbook.samples.sampler import Preparation, empty_matrix, encode_into, slices


def X(name, default):  # EXPERIMENT
    return type(default)(os.environ.get("X_" + name, default))


VALUE, EXPECTED, MISSING, OWN_COLUMNS = 0, 1, 2, 3
"""The first columns of `Panel.matrix`. The first two are in the target's units."""
_LEVEL_STEPS = X("W", 56)
_LONGEST_LEVEL = 400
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
            flags = two_valued(self.known[training, : self.users_known])
            closed = fit_closed(self.known[training], self.history.values[training], flags)
            self.fit = replace(self.fit, flags=flags, closed=closed)
        self.closed = closed_cells(self.known, self.fit.closed)

        self.open_values = np.where(self.closed, np.nan, self.history.values).astype(np.float32)
        self.damped, self.level, self.scale, self.relative = (np.empty(count, dtype=np.float32) for _ in range(4))
        for part in slices(count, self._span, _CACHE_SIZED):
            self._measure(everywhere[part])
        phase = data.grid.phase[everywhere.origin]
        if until is not None:
            usable = training[np.isfinite(self.relative[training])]
            effects = fit_effects(self.known[usable], self.relative[usable], phase[usable], season)
            self.fit = replace(self.fit, effects=effects, typical_scale=float(self.scale[training].mean()) or 1.0)
        self.effect = effects_on(self.known, phase, self.fit.effects)
        for part in slices(count, SEASONS, _CACHE_SIZED):
            self._describe(everywhere[part])

    def _encode(self, data: PanelData, preparation: Preparation, country: str | None) -> None:
        encoder, roles = preparation.encoder, preparation.roles
        past, known = encoder.only(set(roles.features) - set(roles.known)), encoder.only(roles.known)
        calendar = calendar_matrix(data.grid, self.fit.calendar_inputs, country)
        self.users_known, first_known = len(known.names), OWN_COLUMNS + len(past.names)
        self.matrix = empty_matrix(data.grid.rows.size, first_known + self.users_known + calendar.shape[1])
        encode_into(self.matrix[:, OWN_COLUMNS:], past.columns + known.columns, data.table.frame, data)
        self.matrix.reshape(*data.grid.rows.shape, -1)[:, :, first_known + self.users_known :] = calendar
        self.known, self._first_known = self.matrix[:, first_known:], first_known

    def _measure(self, lanes: Lanes) -> None:
        """Each origin's level and scale, from the last few seasons with their outliers damped."""
        recent = lanes.read(self.open_values, lanes.window(self._span))
        known = np.isfinite(recent)
        ordered, count = np.sort(recent, axis=1), known.sum(axis=1)
        # A peak that comes every season is among the two or three largest values, so it sets the bound itself.
        skipped = np.where(count < max(8, 2 * self._season), 0, np.where(count < max(30, 3 * self._season), 1, 2))
        each = np.arange(len(lanes))
        low, high = ordered[each, skipped], ordered[each, count - 1 - skipped]
        margin = np.where(high > low, high - low, np.where(high == 0, np.inf, np.abs(high)))
        damped = np.where(recent == 0, 0, recent.clip((low - margin)[:, None], (high + margin)[:, None]))

        age = np.arange(self._span)[::-1] // self._season * self._season
        decay = (X("DECAY", 0.25) ** (age / self._span)).astype(np.float32)
        total = np.maximum(known @ decay, 1e-9)
        cells = lanes.cells(lanes.origin)
        level = np.where(count, np.where(known, damped, 0) @ decay / total, self.history.filled[cells])
        deviation = np.where(known, np.abs(damped - level[:, None]), 0) @ decay / total
        # A flat or new series has no spread yet.
        scale = np.maximum(deviation, np.abs(level) * np.where(count < 8, 0.2, 1e-4))
        if X("LEVELSCALE", 0):
            scale = np.abs(level) * 0.25
        self.damped[cells], self.level[cells], self.scale[cells] = damped[:, -1], level, scale
        self.relative[cells] = (damped[:, -1] - level) / np.where(scale > 0, scale, 1)

    def _describe(self, lanes: Lanes) -> None:
        """The target's own columns: its value, what the step before expected of it, and whether it is missing."""
        cells = lanes.cells(lanes.origin)
        level, scale = self.level_and_scale(replace(lanes, origin=lanes.origin - 1))
        latest = self.history.seasons.latest(lanes.origin - 1, lanes.origin)
        expected = level + scale * self._like_steps(lanes, lanes.origin, latest, only_typical=True)[:, 0]
        missing = np.isnan(self.damped[cells])
        expected = np.where(lanes.origin > 0, expected, self.level[cells])
        self.matrix[cells, VALUE] = np.where(missing, expected, self.damped[cells])
        self.matrix[cells, EXPECTED] = expected
        self.matrix[cells, MISSING] = missing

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
        summaries = self._like_steps(lanes[lane[first]], step.ravel()[first], latest[first])
        summaries = summaries[inverse].reshape(*step.shape, -1)
        level, scale = self.level_and_scale(lanes)
        summaries[..., 1:3] = np.nan_to_num((summaries[..., 1:3] - level[:, None, None]) / scale[:, None, None])
        return summaries

    def _like_steps(self, lanes: Lanes, step: Cells, latest: Cells, only_typical: bool = False) -> Floats:
        """Summaries of the earlier steps at the same point of the season, adjusted for their known inputs."""
        earlier = self.history.seasons.before(latest)
        effect = self.effect[lanes.start + step]
        gap = effect[:, None] - self.effect[lanes.start[:, None] + np.maximum(earlier, 0)]
        adjusted = lanes.read(self.relative, earlier) + gap
        middle = median(adjusted)
        middle = np.where(np.isnan(middle), effect, middle)
        known = np.isfinite(adjusted)
        adjusted = np.where(known, adjusted, middle[:, None])
        weight = known * np.exp(-X("SIM", 1.0) * np.abs(gap) - X("AGE", 0.08) * np.arange(SEASONS, dtype=np.float32))
        total = weight.sum(axis=1) + 1e-9
        deviation = adjusted - middle[:, None]
        spread = (weight * np.abs(deviation)).sum(axis=1) / total
        bound = X("HUBER", 1.0) * spread[:, None]
        typical = middle + (weight * deviation.clip(-bound, bound)).sum(axis=1) / total
        if only_typical:
            return np.asarray(typical[:, None])
        values = lanes.read(self.damped, earlier)
        mean = (weight * np.nan_to_num(values)).sum(axis=1) / np.where(known.any(axis=1), total, np.nan)
        zeros = (weight * (values == 0)).sum(axis=1) / total
        recent = adjusted[:, :4].mean(axis=1)
        columns = [typical, mean, median(values), middle, adjusted[:, 0], adjusted[:, 1], recent, spread, zeros]
        return np.column_stack([*columns, known.mean(axis=1), effect]).astype(np.float32)

    def recent_errors(self, lanes: Lanes) -> Floats:
        """[lane, 3]: how far the last season and the last few ran above expectation, and the typical miss."""
        cells = lanes.cells(lanes.window(self._span))
        known = (self.matrix[cells, MISSING] == 0) & (lanes.window(self._span) > 0)
        scale = self.level_and_scale(lanes)[1][:, None]
        error = np.where(known, self.matrix[cells, VALUE] - self.matrix[cells, EXPECTED], 0) / scale
        short = slice(-min(max(self._season, 4), self._span), None)
        count = known.sum(axis=1)
        columns = [
            error[:, short].sum(axis=1) / (known[:, short].sum(axis=1) + 1),
            error.sum(axis=1) / (count + 1),
            (np.abs(error).sum(axis=1) + 1) / (count + 1),
        ]
        return np.column_stack(columns).astype(np.float32)

    def with_spare_cells(self, count: int) -> Panel:
        """A copy with room, after the real cells, for the predictions of a recursive forecast."""

        def longer(array: NDArray[Any]) -> NDArray[Any]:
            return np.concatenate([array, np.zeros((count, *array.shape[1:]), dtype=array.dtype)])

        panel = copy.copy(self)
        for name in ("open_values", "damped", "level", "scale", "relative", "matrix"):
            setattr(panel, name, longer(getattr(self, name)))
        panel.history = replace(self.history, values=longer(self.history.values), filled=longer(self.history.filled))
        return panel

    def feed(self, lanes: Lanes, values: Floats) -> None:
        """Take predictions as what happened at each lane's origin."""
        cells, real = lanes.cells(lanes.origin), lanes.start + lanes.origin
        self.history.values[cells] = self.history.filled[cells] = values
        self.open_values[cells] = np.where(self.closed[real], np.nan, values)
        self.matrix[cells] = self.matrix[lanes.cells(lanes.origin - 1)]
        self.matrix[cells, self._first_known :] = self.known[real]
        self._measure(lanes)
        self._describe(lanes)
