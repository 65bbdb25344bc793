"""A window predicts every step of the horizon: at once, or by feeding each prediction back."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from fitbook.errors import InputError, listing
from fitbook.job import Job
from fitbook.samples.anchors import SEASONS, Floats, Lanes, fit_anchor, median
from fitbook.samples.calendar_inputs import useful_calendar_inputs
from fitbook.samples.dataset import Cells, PanelData
from fitbook.samples.panel import FARTHEST, MISSING, Panel
from fitbook.samples.sampler import Columns, PanelFit, Predictor, Preparation, Sampler, in_chunks, places, slices
from fitbook.samples.samples import Samples
from fitbook.samples.splits import Split, window_of

_MOST_PAIRS = 1_000_000
"""Training keeps a random draw of windows beyond this many sample-and-step pairs."""
_MOST_FLAT_PAIRS = 100_000
_WEIGHT_OF_SIZE = 0.7
_MOST_FLAGS = 8
_LONG_SEASONS = 4
_VALUES_A_PAIR = 2 * SEASONS


class ForecastSampler(Sampler):
    baseline_name = "seasonal-naive"

    def __init__(self, data: PanelData, job: Job, preparation: Preparation, until: int | None = None) -> None:
        self.data, self._job = data, job
        self._panel = Panel(data, preparation, job.settings.country, until)
        self.preparation = replace(preparation, panel=self._panel.fit)
        self._window = job.settings.window_size or 1
        self._horizon = np.arange(1, job.settings.horizon + 1)
        self._leads = self._horizon[:1] if job.settings.strategy == "recursive" else self._horizon

    @classmethod
    def fitted(cls, data: PanelData, job: Job, preparation: Preparation, split: Split) -> ForecastSampler:
        settings, calendar = job.settings, data.grid.calendar
        panel = PanelFit(
            static=_static_inputs(data, job, preparation, split),
            calendar_inputs=useful_calendar_inputs(data.grid, split.until, settings.country),
            long_season=calendar.long_season if split.until > 1.5 * calendar.long_season else 0,
        )
        self = cls(data, job, replace(preparation, panel=panel, calendar=calendar, series=data.grid.names), split.until)
        lanes = Lanes.of(self._thinned(split.train, _MOST_FLAT_PAIRS), data.steps)
        # A baseline algorithm is the textbook formula on the values as they are.
        values = self._panel.damped if job.algorithm.learns else self._panel.history.values
        targets = self._targets(values, lanes, split.until)
        profile = self._profile(self._panel, lanes) if settings.anchor == "auto" else None
        anchor = fit_anchor(settings.anchor, self._panel.history, lanes, self._leads, self._window, targets, profile)
        self.preparation = replace(self.preparation, anchor=anchor)
        return self

    def labelled(self, cells: Cells, until: int | None = None) -> Samples:
        lanes = Lanes.of(self._thinned(cells[self._is_long_enough(cells)], _MOST_PAIRS), self.data.steps)
        targets = self._targets(self._panel.damped, lanes, until or self.data.end)
        useful = np.isfinite(targets).any(axis=1)
        lanes, targets = lanes[useful], targets[useful]
        if not len(lanes):
            raise InputError("No window is followed by a value of the target. Lower --window-size or --test-size.")
        samples, anchor, scale = self._samples(self._panel, lanes)
        known = np.isfinite(targets)
        # Errors are scored in the target's units, so a large series counts for more; so does a recent window.
        weights = known * scale[:, None] ** _WEIGHT_OF_SIZE
        weights = weights * np.exp(lanes.origin / max(lanes.origin.max(), 1))[:, None]
        pairs = np.flatnonzero(known)
        if len(pairs) > _MOST_FLAT_PAIRS:
            pairs = np.sort(self._random().choice(pairs, _MOST_FLAT_PAIRS, replace=False))
        return replace(
            samples,
            targets=np.nan_to_num((targets - anchor) / scale[:, None]).clip(-FARTHEST, FARTHEST).astype(np.float32),
            weights=(weights / weights[known].mean()).astype(np.float32),
            pairs=pairs,
        )

    def predict(self, cells: Cells, model: Predictor) -> Columns:
        recursive = len(self._leads) < len(self._horizon)
        values_each = len(self._leads) * _VALUES_A_PAIR + self._window * self._panel.matrix.shape[1]
        chunk = next(slices(len(cells), values_each))
        panel = self._panel.with_spare_cells(len(cells[chunk]) * len(self._horizon)) if recursive else self._panel

        def predict(origins: Cells) -> Columns:
            lanes = Lanes.of(origins, self.data.steps)
            baseline = panel.history.season(lanes, self._horizon)
            whole = self._is_long_enough(origins)
            columns = {"predicted": baseline.copy()}
            if self.preparation.anchor.name != "none":
                columns["anchor"] = baseline.copy()
            if whole.any():
                step = self._recursive if recursive else self._direct
                for name, values in step(panel, lanes[whole], model).items():
                    columns[name][whole] = values
            noise = panel.recent_errors(lanes)[:, 0] * panel.level_and_scale(lanes)[1]
            columns |= {
                "baseline": baseline,
                "noise": noise[:, None] * ~self._closed(lanes, self._horizon),
                "floor": np.where(panel.never_negative[origins], 0, -np.inf).astype(np.float32)[:, None],
                "by_model": whole[:, None],
            }
            return {name: np.broadcast_to(values, baseline.shape).ravel() for name, values in columns.items()}

        return places(self.data, cells, self._horizon) | in_chunks(cells, values_each, predict)

    def keys(self, points: Columns) -> pd.DataFrame:
        return self.data.grid.labels(points["series"], points["origin"] + points["step"])

    def _direct(self, panel: Panel, lanes: Lanes, model: Predictor) -> Columns:
        samples, anchor, scale = self._samples(panel, lanes)
        if self.preparation.anchor.name == "profile":
            # After a break the anchor has moved already, and a model that reads the same misses would move it again.
            scale = scale * (1 - panel.broken(lanes))
        columns: Columns = {"predicted": anchor + scale[:, None] * model(samples).astype(np.float64)}
        if self.preparation.anchor.name != "none":
            columns["anchor"] = anchor
        floor = np.where(
            panel.never_negative[lanes.start + (lanes.origin if lanes.fork is None else lanes.fork)], 0, -np.inf
        )
        closed = self._closed(lanes, self._leads)
        return {name: np.where(closed, 0, np.maximum(values, floor[:, None])) for name, values in columns.items()}

    def _recursive(self, panel: Panel, lanes: Lanes, model: Predictor) -> Columns:
        """Every origin and series advances together. The anchor is fed its own predictions, to be scored alone."""
        private = self.data.grid.rows.size + np.arange(len(lanes)) * len(self._horizon)
        start = replace(lanes, fork=lanes.origin, private=private)

        def unroll(predictor: Predictor) -> Floats:
            steps: list[Floats] = []
            for lead in self._horizon:
                steps.append(
                    self._direct(panel, replace(start, origin=start.origin + lead - 1), predictor)["predicted"]
                )
                panel.feed(replace(start, origin=start.origin + lead), steps[-1][:, 0])
            return np.hstack(steps)

        if self.preparation.anchor.name == "none":
            return {"predicted": unroll(model)}
        return {"predicted": unroll(model), "anchor": unroll(lambda samples: np.zeros((len(samples), 1)))}

    def _samples(self, panel: Panel, lanes: Lanes) -> tuple[Samples, Floats, Floats]:
        """Also the anchor [lane, lead] and the scale [lane] that turn a model's output into the target's units."""
        level, scale = panel.level_and_scale(lanes)
        ahead, anchor = (
            np.concatenate(parts)
            for parts in zip(
                *(self._ahead(panel, lanes[part]) for part in slices(len(lanes), len(self._leads) * _VALUES_A_PAIR)),
                strict=True,
            )
        )
        shift = np.zeros((len(lanes), panel.matrix.shape[1]), dtype=np.float32)
        gain = np.ones_like(shift)
        shift[:, :MISSING], gain[:, :MISSING] = level[:, None], 1 / scale[:, None]
        matrix, last = panel.matrix, lanes.cells(lanes.origin)
        if lanes.fork is not None:
            # These windows are part real and part predicted, so they are no run of rows.
            matrix = matrix[lanes.cells(lanes.window(self._window)).ravel()]
            last = np.arange(1, len(lanes) + 1) * self._window - 1
        return Samples(matrix, last.astype(np.int32), self._window, ahead=ahead, shift=shift, gain=gain), anchor, scale

    def _ahead(self, panel: Panel, lanes: Lanes) -> tuple[Floats, Floats]:
        """What is known of each predicted step, [lane, lead, column], and its anchor."""
        level, scale = (values[:, None] for values in panel.level_and_scale(lanes))
        summaries = panel.seasonal_summaries(lanes, self._leads)
        anchor: Floats = np.broadcast_to(level, summaries.shape[:2])
        if self.preparation.anchor.name != "none":
            anchor = self.preparation.anchor.values(
                panel.history, lanes, self._leads, level + scale * summaries[..., 0]
            )
        real = (lanes.start + lanes.origin)[:, None] + self._leads
        size = np.abs(level) + scale
        of_origin = np.hstack(
            [panel.recent_errors(lanes), level / size, np.log(scale / panel.fit.typical_scale).clip(-5, 5) / 2]
        )
        flag_columns = list(panel.fit.flags[:_MOST_FLAGS])
        known = panel.known[real]
        # The last step's successor is beyond what the user must know, so the step stands in for it.
        following = np.minimum(np.arange(1, len(self._leads) + 1), len(self._leads) - 1)
        columns = [
            ((anchor - level) / scale)[..., None],
            summaries,
            *self._long_season(panel, lanes),
            of_origin[:, None, :],
            (self._leads / len(self._leads))[None, :, None],
            known,
            panel.known[(real - 1)[..., None], flag_columns],
            known[..., flag_columns][:, following],
        ]
        ahead = np.empty((*real.shape, sum(block.shape[2] for block in columns)), dtype=np.float32)
        start = 0
        for block in columns:
            ahead[..., start : start + block.shape[2]] = block
            start += block.shape[2]
        return ahead.clip(-FARTHEST, FARTHEST, out=ahead), anchor

    def _long_season(self, panel: Panel, lanes: Lanes) -> list[Floats]:
        """The same step in earlier weeks for hourly data, and in earlier years for daily data."""
        if not (length := panel.fit.long_season):
            return []
        back = length * (-(-self._leads // length)[:, None] + np.arange(_LONG_SEASONS))
        steps = (lanes.origin[:, None] + self._leads)[..., None] - back
        earlier = lanes.read(panel.relative, steps)
        effect = panel.effect[lanes.start[:, None, None] + np.maximum(steps, 0)]
        typical = median(earlier)
        return [
            np.nan_to_num(np.stack([typical, median(earlier - effect), earlier[..., 0], np.isnan(typical)], axis=-1))
        ]

    def _profile(self, panel: Panel, lanes: Lanes) -> Floats:
        level, scale = panel.level_and_scale(lanes)
        return level[:, None] + scale[:, None] * panel.seasonal_summaries(lanes, self._leads)[..., 0]

    def _targets(self, values: Floats, lanes: Lanes, until: int) -> Floats:
        steps = lanes.origin[:, None] + self._leads
        return np.where(steps < until, values[lanes.cells(steps)], np.nan)

    def _closed(self, lanes: Lanes, leads: Cells) -> np.ndarray:
        return np.asarray(
            self._panel.closed[(lanes.start + lanes.origin)[:, None] + leads] & self._job.algorithm.learns
        )

    def _is_long_enough(self, cells: Cells) -> np.ndarray:
        series, origin = np.divmod(cells, self.data.steps)
        return np.asarray(origin - self.data.first_step[series] + 1 >= window_of(self._job.settings))

    def _thinned(self, cells: Cells, most_pairs: int) -> Cells:
        most = max(most_pairs // len(self._leads), 1000)
        return cells if len(cells) <= most else np.sort(self._random().choice(cells, most, replace=False))

    def _random(self) -> np.random.Generator:
        return np.random.default_rng(self._job.settings.random_state)


def _static_inputs(data: PanelData, job: Job, preparation: Preparation, split: Split) -> tuple[str, ...]:
    roles = preparation.roles
    unknown = [name for name in roles.features if name not in roles.known]
    series = np.nonzero(data.grid.rows[:, : split.until] >= 0)[0]
    varies = data.table.frame[unknown].take(split.seen).groupby(series).nunique().max() > 1
    past_only = [name for name in unknown if varies[name]]
    if past_only and job.settings.strategy == "recursive":
        raise InputError(
            f"A recursive forecast needs every input at each future step, but {listing(past_only)} "
            "can only be read from the past. Name them in --known or --exclude, or use --strategy direct."
        )
    return tuple(name for name in unknown if name not in past_only)
