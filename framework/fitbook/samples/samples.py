"""What an algorithm is given."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fitbook.data.limits import require_memory
from fitbook.descriptors import Kind
from fitbook.settings import Task


@dataclass(frozen=True)
class Problem:
    """The shape of what is to be learned."""

    task: Task
    kind: Kind
    seed: int
    inputs: int
    """Columns at each step of a window, or in a row."""
    window: int = 1
    steps: int = 1
    """Values predicted from one window; above 1 only in a direct forecast."""
    inputs_ahead: int = 0
    """Columns for each predicted step of a forecast."""
    classes: int = 0
    anchored: bool = False
    """True if the target is what an anchor leaves, so that zero is a good first guess."""
    epochs: int | None = None
    """In a refit, the length of training that validation settled."""


@dataclass(frozen=True)
class Samples:
    """Encoded samples, with no blanks.

    `x`, `y` and `weight` are the flat view that scikit-learn estimators take. `arrays` and `gather` give sequences.
    """

    matrix: NDArray[np.float32]
    """Rows or time steps, encoded once. A window is a run of its rows."""
    last: NDArray[np.int32]
    """Each sample's last row in `matrix`."""
    window: int = 1
    targets: NDArray[np.float32] | None = None
    """[sample, step]: scaled values or class codes. None when predicting."""
    weights: NDArray[np.float32] | None = None
    """[sample, step]: how much each target counts, 0 for an unknown one."""
    ahead: NDArray[np.float32] | None = None
    """[sample, step, column]: in a forecast, what is known of each predicted step."""
    shift: NDArray[np.float32] | None = None
    """[sample, column]: in a forecast, a window is `(rows - shift) * gain`, which frees it of its series' size."""
    gain: NDArray[np.float32] | None = None
    classifies: bool = False
    pairs: NDArray[np.intp] | None = None
    """Which of the sample-and-step pairs the flat view holds; by default all, sample by sample."""

    def __len__(self) -> int:
        return len(self.last)

    @property
    def steps(self) -> int:
        return 1 if self.ahead is None else int(self.ahead.shape[1])

    @property
    def arrays(self) -> dict[str, NDArray[Any]]:
        """The arrays that `gather` reads."""
        named = {"matrix": self.matrix, "last": self.last, "ahead": self.ahead, "shift": self.shift, "gain": self.gain}
        return {name: array for name, array in named.items() if array is not None}

    def gather(self, index: Any, arrays: Mapping[str, Any] | None = None, take: Any = np.take) -> list[Any]:
        """The windows [sample, step, column] at `index` and, in a forecast, their `ahead`.

        A compiled loop passes its own copies of `arrays`, and a `take` that works on them.
        """
        arrays = arrays or self.arrays
        rows = take(arrays["last"], index, axis=0)[:, None] + np.arange(1 - self.window, 1, dtype=np.int32)
        past = take(arrays["matrix"], rows, axis=0)
        if self.ahead is None:
            return [past]
        shift, gain, ahead = (take(arrays[name], index, axis=0) for name in ("shift", "gain", "ahead"))
        return [(past - shift[:, None]) * gain[:, None], ahead]

    @cached_property
    def x(self) -> NDArray[np.float32]:
        """One row a prediction: a table row, or a flattened window.

        In a forecast, one row for each step ahead: the target's window, the other inputs at the origin, and `ahead`.
        """
        count, columns = len(self), self.matrix.shape[1]
        if self.ahead is None or self.shift is None or self.gain is None:
            require_memory(4 * count * self.window * columns, "The flattened windows", "Lower --window-size.")
            return np.asarray(self.gather(np.arange(count))[0].reshape(count, -1))
        history = self.matrix[self.last[:, None] + np.arange(1 - self.window, 0), 0]
        history = (history - self.shift[:, :1]) * self.gain[:, :1]
        origin = np.hstack([history, (self.matrix[self.last] - self.shift) * self.gain])
        sample, step = np.divmod(self._pairs, self.steps)
        return np.hstack([origin[sample], self.ahead[sample, step]])

    @property
    def y(self) -> NDArray[Any]:
        """The target for each row of `x`: a scaled value, or a class code from 0."""
        return self._flat(self.targets).astype(np.int64 if self.classifies else np.float32)

    @property
    def weight(self) -> NDArray[np.float32]:
        return self._flat(self.weights)

    @property
    def _pairs(self) -> NDArray[np.intp]:
        return np.arange(len(self) * self.steps) if self.pairs is None else self.pairs

    def _flat(self, by_step: NDArray[np.float32] | None) -> NDArray[np.float32]:
        if by_step is None:
            raise AttributeError("Samples given to predict have no targets.")
        return by_step.ravel()[self._pairs]
