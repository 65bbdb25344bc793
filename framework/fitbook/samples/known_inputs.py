"""What the inputs known in advance say about the target, before any model is trained."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from fitbook.samples.anchors import Floats

_FEWEST_CLOSED = 10
_RARE = 0.1
_SHRINKAGE = 30.0
"""An effect counts half once this many rows show it."""
_LONGEST_SEASON_WITH_OWN_EFFECTS = 48
_MOST_ROWS = 500_000


def plausible_ranges(inputs: Floats, training: NDArray[np.intp]) -> list[tuple[float, float]]:
    """Each column's training range, and as much again on either side. Training says nothing of what lies beyond."""
    ends = ((float(column[training].min()), float(column[training].max())) for column in inputs.T)
    return [(2 * low - high, 2 * high - low) for low, high in ends]


def two_valued(known: Floats) -> tuple[int, ...]:
    low, high = known.min(axis=0, initial=np.inf), known.max(axis=0, initial=-np.inf)
    return tuple(np.flatnonzero(((known == low) | (known == high)).all(axis=0)).tolist())


def fit_closed(known: Floats, target: Floats, flags: tuple[int, ...]) -> tuple[tuple[int, float], ...]:
    """The flag values, such as open = 0, under which the target was zero too often for chance."""
    zero = target == 0
    closed = []
    for column in flags:
        for value in np.unique(known[:, column]):
            rows = known[:, column] == value
            if (
                _FEWEST_CLOSED <= rows.sum() < len(rows)
                and zero[rows].all()
                and zero[~rows].mean() ** rows.sum() < 1e-6
            ):
                closed.append((column, float(value)))
    return tuple(closed)


def rare_values(known: Floats, flags: tuple[int, ...]) -> tuple[tuple[int, float], ...]:
    counted = ((column, *np.unique(known[:, column], return_counts=True)) for column in flags)
    return tuple(
        (column, float(value)) for column, values, counts in counted for value in values[counts < _RARE * len(known)]
    )


def cells_with(known: Floats, values: tuple[tuple[int, float], ...]) -> NDArray[np.bool_]:
    cells = np.zeros(len(known), dtype=bool)
    for column, value in values:
        cells |= known[:, column] == np.float32(value)
    return cells


def fit_effects(
    known: Floats, target: Floats, phase: NDArray[np.integer], season: int
) -> tuple[tuple[float, ...], ...]:
    """A ridge regression over all rows, then for each point of the season one on what that leaves."""
    thinned = slice(None, None, 1 + len(known) // _MOST_ROWS)
    known, target, phase = known[thinned].astype(np.float64), target[thinned], phase[thinned]
    design = np.column_stack([known, np.ones(len(known))])
    # The penalty follows each input's spread, so that it does not depend on how the algorithm scales them.
    penalty = np.diag(np.append(np.maximum(known.var(axis=0) if len(known) else 1, 0.25), 0.1)) * _SHRINKAGE

    def ridge(rows: Floats, values: Floats) -> Floats:
        return np.asarray(np.linalg.solve(rows.T @ rows + penalty, rows.T @ values))

    shared = ridge(design, target)
    if season > _LONGEST_SEASON_WITH_OWN_EFFECTS:
        return (tuple(shared.tolist()),)
    left = target - design @ shared
    return tuple(tuple((shared + ridge(design[phase == p], left[phase == p])).tolist()) for p in range(season))


def effects_on(known: Floats, phase: NDArray[np.integer], effects: tuple[tuple[float, ...], ...]) -> Floats:
    table = np.array(effects, dtype=np.float32)
    phase = phase % len(table)
    effect = table[phase, -1]
    for column in range(known.shape[1]):
        effect += known[:, column] * table[phase, column]
    return np.asarray(effect)
