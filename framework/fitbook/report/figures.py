"""What a chart shows. Plain arrays and text, so that a process without pandas can draw it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from numpy.typing import NDArray

Tone = int | Literal["actual", "muted"]
"""A position in the palette, the ink of observed values, or the grey of a reference."""


@dataclass(frozen=True)
class Line:
    """`x` holds numbers or dates, ascending. A NaN in `y` breaks the line."""

    x: NDArray[Any]
    y: NDArray[Any]
    label: str = ""
    tone: Tone = 0
    dashed: bool = False


@dataclass(frozen=True)
class Band:
    x: NDArray[Any]
    lower: NDArray[Any]
    upper: NDArray[Any]
    label: str = ""
    tone: Tone = 0


@dataclass(frozen=True)
class Dots:
    x: NDArray[Any]
    y: NDArray[Any]
    label: str = ""
    tone: Tone = 0


@dataclass(frozen=True)
class Guide:
    """A straight line across the panel, through (`x`, `y`). With no slope it is vertical."""

    x: float = 0.0
    y: float = 0.0
    slope: float | None = None
    label: str = ""


@dataclass(frozen=True)
class Bars:
    """Horizontal bars from the top down, each with its name and its value in words."""

    names: Sequence[str]
    values: Sequence[float]
    texts: Sequence[str]
    tones: Sequence[Tone] | None = None
    spread: Sequence[float] | None = None


@dataclass(frozen=True)
class Histogram:
    edges: NDArray[Any]
    counts: NDArray[Any]


@dataclass(frozen=True)
class Heatmap:
    """A square of counts, whose rows and columns have the same names."""

    names: Sequence[str]
    counts: NDArray[Any]


Mark = Line | Band | Dots | Guide | Bars | Histogram | Heatmap


@dataclass(frozen=True)
class Panel:
    marks: Sequence[Mark]
    x_label: str = ""
    y_label: str = ""
    title: str = ""
    log_y: bool = False
    square: bool = False
    """True when both axes measure the same thing and should have the same range."""


@dataclass(frozen=True, eq=False)
class Chart:
    name: str
    """The file's name, without a suffix."""
    caption: str
    panels: Sequence[Panel]
    columns: int = 1
