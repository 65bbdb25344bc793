"""A chart description as an image: the page, the fonts, the axes and the legend."""

from __future__ import annotations

import io
import math
import textwrap
import warnings
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib import dates, font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from fitbook.plugin import Band, Bars, Chart, Dots, Heatmap, Line, Panel, text_width
from fitbook_exporters.marks import INK, draw_mark, shortened

_LATIN_FONT = "DejaVu Sans"
_PAGE_WIDTH = 6.5
_STYLE: dict[str, Any] = {
    "font.size": 9,
    "text.parse_math": False,
    "text.usetex": False,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": "#8A929C",
    "axes.linewidth": 0.7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.axisbelow": True,
    "axes.xmargin": 0.02,
    "grid.color": "#E6E8EB",
    "grid.linewidth": 0.6,
    "xtick.color": "#8A929C",
    "ytick.color": "#8A929C",
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "figure.constrained_layout.h_pad": 0.06,
    "figure.constrained_layout.w_pad": 0.08,
    "agg.path.chunksize": 2_000,
}


def draw(chart: Chart, dpi: int, file_format: str) -> bytes:
    style: Any = _STYLE | _fonts("".join(_texts(chart)))
    buffer = io.BytesIO()
    with matplotlib.rc_context(style), warnings.catch_warnings():
        # A character that neither font has, such as an emoji, becomes a box; the user can do nothing about it.
        warnings.simplefilter("ignore", UserWarning)
        figure = _figure(chart, dpi)
        if file_format == "png":
            # Not savefig, which draws everything twice to lay it out.
            canvas: Any = FigureCanvasAgg(figure)
            canvas.draw()
            image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
            image.save(buffer, "png", dpi=(dpi, dpi), compress_level=3)
        else:
            figure.savefig(buffer, format=file_format)
    return buffer.getvalue()


def warm_up() -> None:
    """Load what a first chart would wait for."""
    values = np.arange(3.0)
    draw(Chart("", "", [Panel([Line(values, values, "a"), Dots(values, values, "b")], "x", "y")]), 50, "png")


def _texts(chart: Chart) -> Iterator[str]:
    for panel in chart.panels:
        yield from (panel.title, panel.x_label, panel.y_label)
        for mark in panel.marks:
            yield getattr(mark, "label", "")
            yield from map(str, (*getattr(mark, "names", ()), *getattr(mark, "texts", ())))


def _fonts(text: str) -> dict[str, Any]:
    if text_width(text) == len(text):
        # Journals want TrueType fonts in a PDF, but the Chinese font is not one.
        return {"font.family": [_LATIN_FONT], "pdf.fonttype": 42}
    return {"font.family": [_LATIN_FONT, _chinese_font()], "pdf.fonttype": 3}


@cache
def _chinese_font() -> str:
    # Only the file is wanted; importing mplfonts would load much else. Our own name for it keeps a system font of the
    # same family from being chosen, so charts look alike everywhere.
    package: Any = find_spec("mplfonts")
    file = Path(package.origin).parent / "fonts" / "NotoSansCJKsc-Regular.otf"
    entry = font_manager.FontEntry(fname=str(file), name="fitbook CJK", size="scalable")
    font_manager.fontManager.ttflist.append(entry)
    return entry.name


def _figure(chart: Chart, dpi: int) -> Figure:
    count, columns = len(chart.panels), chart.columns
    rows = math.ceil(count / columns)
    width, height = _size(chart.panels[0], rows, columns)
    figure = Figure(figsize=(width, height), dpi=dpi, layout="constrained")
    legend: dict[str, Any] = {}
    for index, panel in enumerate(chart.panels):
        axes = figure.add_subplot(rows, columns, index + 1)
        for mark in panel.marks:
            artist = draw_mark(axes, mark)
            if label := getattr(mark, "label", ""):
                legend.setdefault(shortened(label, 48), artist)
        _dress(axes, panel, width / columns, height / rows)
        # An inner panel does not repeat the label that its neighbour already carries.
        below, left = chart.panels[index + columns : index + columns + 1], chart.panels[index - index % columns]
        if not (below and below[0].x_label == panel.x_label):
            axes.set_xlabel(_wrapped(panel.x_label, width / columns))
        if left is panel or left.y_label != panel.y_label:
            axes.set_ylabel(_wrapped(panel.y_label, height / rows - 0.5))
        if left is not panel and _names(panel) and _names(left) == _names(panel):
            axes.tick_params(labelleft=False)
    if legend:
        across = _legend_columns([text_width(label) + 8 for label in legend], width * 15)
        key = figure.legend(legend.values(), legend.keys(), loc="outside upper center", ncols=across, columnspacing=1.6)
        for line in key.get_lines():
            line.set_linewidth(1.4)
    return figure


def _legend_columns(widths: list[int], room: float) -> int:
    """The fewest rows whose columns, each as wide as its widest entry, fit across the page."""
    for rows in range(1, len(widths)):
        columns = np.array_split(widths, math.ceil(len(widths) / rows))
        if sum(column.max() for column in columns) <= room:
            return len(columns)
    return 1


def _names(panel: Panel) -> list[str]:
    return [name for mark in panel.marks if isinstance(mark, Bars | Heatmap) for name in mark.names]


def _size(panel: Panel, rows: int, columns: int) -> tuple[float, float]:
    """In inches, so that text keeps its size when the chart is placed on a page."""
    names = len(_names(panel))
    if panel.square or any(isinstance(mark, Heatmap) for mark in panel.marks):
        side = min(_PAGE_WIDTH, max(4.4, 1.8 + 0.3 * names) * columns)
        return side, side / columns * rows * 0.94
    if names:
        return _PAGE_WIDTH, (1.0 + 0.3 * max(names, 3)) * rows
    return _PAGE_WIDTH, 3.4 if rows == 1 else 0.6 + 1.6 * rows


def _wrapped(label: str, inches: float) -> str:
    letters = max(12, int(inches * 13))
    label = shortened(label, 2 * letters - 6)
    return textwrap.fill(label, max(1, letters * len(label) // max(1, text_width(label))))


def _dress(axes: Axes, panel: Panel, inches: float, height: float) -> None:
    axes.set_title(shortened(panel.title, int(inches * 12)))
    if any(isinstance(mark, Heatmap) for mark in panel.marks):
        return
    if _names(panel):
        _number_ticks(axes.xaxis, int(inches * 1.2))
        return
    axes.grid(axis="both" if panel.square else "y")
    if panel.log_y:
        axes.set_yscale("log")
        low, high = axes.get_ylim()
        axes.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if high < 1e3 * low else (1,)))
        axes.yaxis.set_minor_locator(ticker.NullLocator())
        axes.yaxis.set_major_formatter("{x:g}")
    else:
        _number_ticks(axes.yaxis, int(inches * 1.35 if panel.square else height * 2.8))
    if panel.square:
        limits = (*axes.get_xlim(), *axes.get_ylim())
        margin = 0.02 * (max(limits) - min(limits))
        axes.set(xlim=(min(limits) - margin, max(limits) + margin), ylim=(min(limits) - margin, max(limits) + margin))
        axes.set_box_aspect(1)
    xs = [np.asarray(mark.x) for mark in panel.marks if isinstance(mark, Line | Dots | Band) and len(mark.x)]
    if xs and xs[0].dtype.kind == "M":
        _date_ticks(axes, np.concatenate(xs), inches)
    else:
        _number_ticks(axes.xaxis, int(inches * 1.35), whole=bool(xs) and xs[0].dtype.kind in "iu")


class _Thousands(ticker.Formatter):
    """Numbers in full, with separators and one count of decimals: no offset or power of ten in a corner."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.format_ticks([x])[0]

    def format_ticks(self, values: Any) -> list[str]:
        largest = max(map(abs, values), default=0)
        if largest and not 1e-4 <= largest < 1e10:
            return [self.fix_minus(f"{value:.4g}") for value in values]
        exact = (places for places in range(10) if np.allclose(np.round(values, places), values, 1e-12, 1e-12))
        decimals = next(exact, 10)
        return [self.fix_minus(f"{value:z,.{decimals}f}") for value in values]


def _number_ticks(axis: Axis, most: int, whole: bool = False) -> None:
    axis.set_major_locator(ticker.MaxNLocator(max(most, 3), steps=[1, 2, 5, 10], integer=whole))
    axis.set_major_formatter(_Thousands())


def _date_ticks(axes: Axes, moments: Any, inches: float) -> None:
    """Dates in figures, which read the same in every language."""
    calendar: Any = dates
    most = max(3, int(inches * 1.1))
    distinct = np.unique(moments)
    if len(distinct) <= most:
        ticks = distinct
    else:
        # Round hours, months and years read best, but round days would put the 29th against the 1st.
        days = (distinct[-1] - distinct[0]) / np.timedelta64(1, "D")
        locator = calendar.AutoDateLocator(minticks=3, maxticks=most, interval_multiples=not 2.5 < days < 125)
        axes.xaxis.set_major_locator(locator)
        low, high = axes.get_xlim()
        found = [tick for tick in locator() if low <= tick <= high]
        ticks = np.array([moment.replace(tzinfo=None) for moment in calendar.num2date(found)], "datetime64[ms]")
    unit: Any = next((unit for unit in "YMDms" if (ticks.astype(f"datetime64[{unit}]") == ticks).all()), "ms")
    if unit in "YM" and len(ticks) < 3:
        unit = "D"
    axes.set_xticks(ticks, [label.replace("T", "\n") for label in np.datetime_as_string(ticks, unit)])
