"""A column boiled down to its distinct cells, and the complaint about one that cannot be read."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fitbook.data.cells import Cells, Mask


class Unreadable(Exception):
    """A column that is neither plain text nor safely anything else."""

    def __init__(self, message: str, *, of_dates: bool = False) -> None:
        super().__init__(message)
        self.of_dates = of_dates


@dataclass(frozen=True)
class Distinct:
    """Each cell is parsed once, however many rows hold it."""

    name: str
    cells: Cells
    codes: NDArray[np.intp]
    """Each row's place in `cells`."""
    counts: NDArray[np.intp]
    """The rows that hold each cell; 0 for a mark of a missing value."""
    lines: NDArray[np.intp]

    def rows(self, which: Mask) -> int:
        return int(self.counts[which].sum())

    def first(self, which: Mask) -> tuple[str, str]:
        """The first of these cells, and words that point to it."""
        row = int(np.argmax((which & (self.counts > 0))[self.codes]))
        cell = self.cells[self.codes[row]].as_py()[:40]
        return cell, f"{cell!r} in row {self.lines[row]:,}"

    def only_few(self, strays: Mask) -> bool:
        """Whether the cells that do not fit are slips, rather than categories such as the a and b among 0, a and b."""
        wrong, fitting = self.rows(strays), int((~strays & (self.counts > 0)).sum())
        return (wrong < 0.01 * self.counts.sum() and fitting >= 2) or (wrong <= 2 and fitting >= 8)
