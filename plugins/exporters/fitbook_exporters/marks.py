"""Lines, dots, bars and the rest, drawn on one pair of axes."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import AxLine
from numpy.typing import NDArray

from fitbook.plugin import Band, Bars, Dots, Guide, Heatmap, Histogram, Line, Mark, Tone, printable, text_width

INK = "#1F2933"
_GREY = "#9AA3AD"
# Okabe and Ito's colours, which readers with any kind of colour blindness can tell apart.
_PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#7A5195")
_MOST_MARKERS = 31
_BUCKETS = 1_500


def shortened(text: object, width: int) -> str:
    """One printable line, cut in the middle, where long names differ least."""
    line = " ".join(printable(text).split())
    if text_width(line) <= width:
        return line
    kept = max(1, (width - 1) * len(line) // text_width(line) // 2)
    return f"{line[:kept]}…{line[-kept:]}"


def draw_mark(axes: Axes, mark: Mark) -> Any:
    """Draw it, and return what stands for it in a legend."""
    match mark:
        case Line():
            return _line(axes, mark)
        case Band():
            return _band(axes, mark)
        case Dots():
            return _dots(axes, mark)
        case Guide():
            return _guide(axes, mark)
        case Bars():
            return _bars(axes, mark)
        case Histogram():
            axes.stairs(mark.counts, mark.edges, fill=True, color=_colour(0), alpha=0.85)
            return axes.vlines(mark.edges, 0, np.append(mark.counts, 0), color="white", linewidth=0.5)
        case Heatmap():
            return _heatmap(axes, mark)


def thinned(y: NDArray[Any]) -> NDArray[Any]:
    """The positions worth drawing: in each sliver of the width, its ends, its extremes and a gap if it has one."""
    if len(y) <= 4 * _BUCKETS:
        return np.arange(len(y))
    size = -(-len(y) // _BUCKETS)
    slivers = np.pad(y, (0, -len(y) % size), mode="edge").reshape(-1, size)
    gaps = np.isnan(slivers)
    lowest, highest = np.where(gaps, np.inf, slivers).argmin(axis=1), np.where(gaps, -np.inf, slivers).argmax(axis=1)
    starts = np.arange(len(slivers)) * size
    kept = np.concatenate([starts + offset for offset in (0, size - 1, lowest, highest, gaps.argmax(axis=1))])
    return np.unique(np.minimum(kept, len(y) - 1))


def _colour(tone: Tone) -> str:
    return _PALETTE[tone % len(_PALETTE)] if isinstance(tone, int) else INK if tone == "actual" else _GREY


def _line(axes: Axes, line: Line) -> Any:
    y = np.asarray(line.y, float)
    kept = thinned(y)
    x, y = np.asarray(line.x)[kept], y[kept]
    present = np.pad(np.isfinite(y), 1)
    # A point between two gaps has no line to show it.
    marked = present[1:-1] if len(y) <= _MOST_MARKERS else present[1:-1] & ~present[:-2] & ~present[2:]
    width = 1.4 if len(y) <= 100 else 1.0 if len(y) <= 500 else 0.6
    return axes.plot(
        x,
        y,
        color=_colour(line.tone),
        linewidth=width,
        linestyle="--" if line.dashed else "-",
        marker="o" if marked.any() else "",
        markevery=marked.tolist() if marked.any() else None,
        markersize=2.4 * width,
        markeredgewidth=0,
    )[0]


def _band(axes: Axes, band: Band) -> Any:
    if len(band.x) == 1:
        return axes.vlines(band.x, band.lower, band.upper, color=_colour(band.tone), alpha=0.25, linewidth=6)
    return axes.fill_between(band.x, band.lower, band.upper, color=_colour(band.tone), alpha=0.2, linewidth=0)


def _dots(axes: Axes, dots: Dots) -> Any:
    count = len(dots.x)
    size, alpha = (5.5, 0.9) if count <= 50 else (4, 0.6) if count <= 1_000 else (2.6, 0.35)
    return axes.plot(dots.x, dots.y, "o", color=_colour(dots.tone), markersize=size, alpha=alpha, markeredgewidth=0)[0]


def _guide(axes: Axes, guide: Guide) -> Any:
    style: dict[str, Any] = {"color": INK, "linewidth": 0.8, "linestyle": (0, (4, 3)), "alpha": 0.7}
    if guide.slope is None:
        return axes.axvline(guide.x, **style)
    if guide.slope == 0:
        return axes.axhline(guide.y, **style)
    # Not axline, which would stretch the axes to take in the point.
    return axes.add_artist(AxLine((guide.x, guide.y), None, guide.slope, **style))


def _bars(axes: Axes, bars: Bars) -> Any:
    positions = range(len(bars.names))
    colours = [_colour(tone) for tone in bars.tones or [0]]
    values = np.nan_to_num(np.asarray(bars.values, float), posinf=0, neginf=0)
    spread = np.zeros(len(values)) if bars.spread is None else np.nan_to_num(bars.spread)
    whiskers = {"ecolor": INK, "elinewidth": 0.8}
    drawn = axes.barh(positions, values, 0.64, color=colours, xerr=spread if spread.any() else None, error_kw=whiskers)
    for position, end, text in zip(positions, np.maximum(values + spread, 0), bars.texts, strict=True):
        axes.annotate(shortened(text, 16), (end, position), (4, 0), textcoords="offset points", va="center", size=8)
    axes.set_yticks(positions, [shortened(name, 40) for name in bars.names])
    axes.tick_params(axis="y", length=0)
    low, high = min(0, (values - spread).min()), max(0, (values + spread).max())
    axes.set(xlim=(low, high + (0.18 * (high - low) or 1)), ylim=(len(values) - 0.5, -0.5))
    return drawn


def _heatmap(axes: Axes, heatmap: Heatmap) -> Any:
    counts, size = np.asarray(heatmap.counts), len(heatmap.names)
    edges, largest = np.arange(size + 1) - 0.5, max(counts.max(), 1)
    mesh = axes.pcolormesh(edges, edges, counts, cmap="Blues", vmin=0, vmax=largest, edgecolors="white", linewidth=1)
    for (row, column), count in np.ndenumerate(counts):
        if count or size <= 10:
            colour = "white" if count > 0.55 * largest else INK if count else _GREY
            style: dict[str, Any] = {"color": colour, "size": 9 if size <= 8 else 6.5, "in_layout": False}
            axes.text(column, row, f"{count:,}", ha="center", va="center", **style)
    names = [shortened(name, 20) for name in heatmap.names]
    crowded = size * (max(map(text_width, names)) + 1) > 40 / axes.get_gridspec().ncols ** 0.5  # type: ignore[union-attr]
    slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    axes.set_xticks(range(size), names, **slant)
    axes.set_yticks(range(size), names)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return mesh
