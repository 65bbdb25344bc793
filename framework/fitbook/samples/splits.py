"""Which samples train, validate and test."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fitbook.data.labels import as_labels
from fitbook.data.stamps import stamps_of
from fitbook.errors import InputError
from fitbook.samples.dataset import Cells, PanelData, RowData
from fitbook.settings import Settings
from fitbook.wording import Text

FEWEST_WINDOWS = 10
FEWEST_ROWS = 5
_SHORTEST_SILENCE = 7
NONE: Cells = np.empty(0, dtype=np.intp)


@dataclass(frozen=True)
class Split:
    train: Cells
    validation: Cells
    test: Cells
    seen: Cells
    """The table rows that preprocessing may learn from."""
    until: int = 0
    """On a time line, the first step that training may not see."""
    stratified: bool = False
    in_time_order: bool = True
    notes: tuple[str, ...] = ()

    @property
    def parts(self) -> dict[str, Cells]:
        named = {"train": self.train, "validation": self.validation, "test": self.test}
        return {name: cells for name, cells in named.items() if len(cells)}


def kept(count: int, held_out: float) -> int:
    """How many of `count` remain when a share, or a number from 1 up, is held out."""
    if held_out >= 1:
        return max(count - int(held_out), 0)
    # Exact arithmetic: in floats, 90 * (1 - 0.3) falls just short of 63.
    return math.floor(count * (1 - Fraction(str(held_out))))


def window_of(settings: Settings) -> int:
    """The window that the split is counted for."""
    return max(settings.window_size or 1, settings.split_window or 1)


def split_rows(data: RowData, settings: Settings) -> Split:
    frame, roles = data.table.frame, data.roles
    needed = [roles.target, *(roles.features if settings.missing == "drop" else ())]
    rows = data.order[frame[needed].notna().all(axis=1).to_numpy()[data.order]]
    notes = []
    if skipped := len(data.order) - len(rows):
        en, zh = ("cell", "单元格") if settings.missing == "drop" else ("target", "目标值")
        notes.append(Text(f"Skipped {skipped:,} rows with a blank {en}.", f"已跳过 {skipped:,} 行含空白{zh}的数据。"))
    if len(rows) < FEWEST_ROWS:
        raise InputError(f"Only {len(rows)} rows can be used, and a model needs at least {FEWEST_ROWS}.")
    stamps = stamps_of(data.table, roles.time).to_numpy() if roles.time else None
    if stamps is not None and stamps[rows[0]] == stamps[rows[-1]]:
        stamps = None
    labels = as_labels(frame[roles.target]).factorize()[0] if roles.task == "classification" else None

    def hold_out(pool: Cells, size: float, flag: str) -> tuple[Cells, Cells, bool]:
        count = kept(len(pool), size)
        if stamps is not None:
            if stamps[pool[0]] == stamps[pool[-1]]:
                raise InputError(
                    "All the training rows have one date, so none are later to validate on; add --no-time."
                )
            count = _at_date_boundary(stamps[pool], count)
        if count < 2:
            raise InputError(f"{flag} {size:g} leaves {count} of {len(pool)} rows to train on; lower it.")
        if stamps is not None:
            return pool[:count], pool[count:], False
        return _draw(pool, count, None if labels is None else labels[pool], settings.random_state)

    train, test, stratified = hold_out(rows, settings.test_size, "--test-size")
    validation = NONE
    if settings.val_size:
        train, validation, _ = hold_out(train, settings.val_size, "--val-size")
    if stamps is not None:
        notes.append(
            Text(
                "The rows are dated, so the latest ones are the test set; --no-time draws it at random.",
                "数据带有时间，因此以最晚的行作为测试集；--no-time 可改为随机划分。",
            )
        )
    return Split(train, validation, test, train, 0, stratified, stamps is not None, tuple(notes))


def _at_date_boundary(stamps: NDArray[Any], count: int) -> int:
    """The nearest cut that keeps each date's rows together, since they share that date's shocks."""
    boundaries = np.flatnonzero(stamps[1:] != stamps[:-1]) + 1
    return int(boundaries[np.abs(boundaries - count).argmin()]) if count else 0


def _draw(pool: Cells, count: int, labels: Cells | None, seed: int) -> tuple[Cells, Cells, bool]:
    from sklearn.model_selection import train_test_split

    if labels is not None:
        sizes = np.unique(labels, return_counts=True)[1]
        if sizes.min() < 2 or len(sizes) > min(count, len(pool) - count):
            labels = None
    first, second = train_test_split(pool, train_size=count, random_state=seed, stratify=labels)
    return np.sort(first), np.sort(second), labels is not None


def split_windows(data: PanelData, settings: Settings) -> Split:
    """Cut the shared time line, so that every series is cut at the same dates."""
    window, horizon = window_of(settings), settings.horizon
    count = data.end - window - horizon + 1
    usable = whole_windows(data, window)
    usable[:, : data.steps - horizon] &= data.observed[:, horizon:]
    usable[:, max(data.end - horizon, 0) :] = False
    if usable.sum() < FEWEST_WINDOWS:
        raise InputError(
            f"{data.end} steps give only {usable.sum()} windows, and at least {FEWEST_WINDOWS} are needed. "
            f"Lower --window-size (now {window}) or --horizon (now {horizon}), or bring more rows."
        )
    test_start = window - 1 + kept(count, settings.test_size)
    validation_start = window - 1 + kept(kept(count, settings.test_size), settings.val_size)
    train = origins(usable, 0, validation_start)
    validation = origins(usable, validation_start, test_start)
    test = origins(usable, test_start, data.steps)
    if len(train) < 2:
        raise InputError("Too few windows with a target are left to train on. Lower --test-size or --val-size.")
    if not len(test):
        raise InputError("The target is blank in all the test rows. Raise --test-size or remove those rows.")
    until = validation_start + horizon
    notes = []
    if blank := int((~data.observed & (data.grid.rows >= 0)).sum()):
        notes.append(
            Text(
                f"Rows with a blank target ({blank:,}) are neither trained on nor scored.",
                f"有 {blank:,} 行的目标值为空，这些行不参与训练和评分。",
            )
        )
    return Split(train, validation, test, data.rows_before(until), until, notes=tuple(notes))


def whole_windows(data: PanelData, window: int) -> NDArray[np.bool_]:
    """The cells at which a series is at least a window long."""
    return np.arange(data.steps) >= data.first_step[:, None] + window - 1


def live_origins(data: PanelData, window: int) -> NDArray[np.bool_]:
    """The cells whose window holds a value of the target."""
    steps = np.arange(data.steps, dtype=np.int32)
    return np.asarray(steps - np.maximum.accumulate(np.where(data.observed, steps, -window), axis=1) < window)


def lookback_of(data: PanelData, settings: Settings) -> int:
    """A series is forecast while it has a value this near. A closed weekend should not end it for a short window."""
    return max(window_of(settings), min(data.grid.calendar.season, _SHORTEST_SILENCE))


def origins(usable: NDArray[np.bool_], start: int, stop: int) -> Cells:
    series, step = np.nonzero(usable[:, start:stop])
    return np.asarray(series * usable.shape[1] + step + start)


def backtest_steps(data: PanelData, settings: Settings) -> int:
    """How many final steps the backtest forecasts: at least one horizon."""
    steps = data.end - kept(data.end, settings.test_size)
    if settings.test_size >= 1 and steps < settings.horizon <= data.end:
        raise InputError(f"--test-size {steps} is shorter than --horizon {settings.horizon}; raise it.")
    return max(steps, settings.horizon)


def split_forecast(data: PanelData, settings: Settings, seen: int, test_origins: int = 0) -> Split:
    """Train on the first `seen` steps, less validation, then forecast from `test_origins` origins in a row."""
    window, horizon = window_of(settings), settings.horizon
    until = min(kept(seen, settings.val_size), seen - horizon) if settings.val_size else seen
    live = live_origins(data, lookback_of(data, settings))
    train = origins(live & whole_windows(data, window), 0, max(until - 1, 0))
    # Each step of the horizon needs an example to learn from.
    if len(train) < FEWEST_WINDOWS or until - window < (1 if settings.strategy == "recursive" else horizon):
        applies = {"--window-size": window > 1, "--horizon": horizon > 1, "--val-size": settings.val_size}
        lower = " or ".join(flag for flag, helps in (applies | {"--test-size": test_origins}).items() if helps)
        ways = [f"lower {lower}"] * bool(lower) + ["skip the backtest with --folds 0"] * bool(test_origins)
        raise InputError(
            f"The {max(until, 0)} steps left for training are too few for a window of {window} and a horizon of "
            f"{horizon}. {', or '.join(['Bring more history', *ways])}."
        )
    validation = origins(live & _followed(data, horizon), until - 1, seen - horizon) if settings.val_size else NONE
    return Split(train, validation, origins(live, seen - 1, seen - 1 + test_origins), data.rows_before(until), until)


def _followed(data: PanelData, horizon: int) -> NDArray[np.bool_]:
    """The cells with a value of the target within the horizon after them."""
    return np.roll(live_origins(data, horizon), -horizon, axis=1)


def backtest_splits(data: PanelData, settings: Settings) -> list[Split]:
    """One split a fold. Together they test every origin whose whole horizon lies in the last `test_size`."""
    if not settings.folds:
        return []
    firsts = np.arange(data.end - backtest_steps(data, settings), data.end - settings.horizon + 1)
    folds = np.array_split(firsts, min(settings.folds, len(firsts)))
    return [split_forecast(data, settings, int(fold[0]), len(fold)) for fold in folds]
