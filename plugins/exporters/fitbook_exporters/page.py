"""report.html, and the summary that a notebook shows."""

from __future__ import annotations

import base64
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from fitbook.plugin import Chart, Destination, Report, Sheet, columns_of, printable
from fitbook_exporters.images import images, order

_ROWS_SHOWN = 100
_COLUMNS_SHOWN = 40
_PREVIEW_DPI = 150
_SCREEN_DPI = 115


def write(report: Report, destination: Destination) -> list[Path]:
    order(report.charts, destination.dpi)
    path = destination.folder / "report.html"
    text = _render("report.html", report, report.charts, destination.dpi, destination.workbook(report).name)
    path.write_text(text, encoding="utf-8")
    return [path]


def preview(report: Report) -> str:
    return _render("preview.html", report, report.charts[:1], _PREVIEW_DPI, None)


@cache
def _environment() -> Any:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    return Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )


def _render(template: str, report: Report, charts: Sequence[Chart], dpi: int, workbook: str | None) -> str:
    page = _environment().get_template(template)
    pictures = {chart: _picture(image, dpi) for chart, image in zip(charts, images(charts, dpi), strict=True)}
    text: str = page.render(
        report=report, say=report.say, pictures=pictures, table_of=lambda sheet: _table(report, sheet, workbook)
    )
    return text


def _picture(png: bytes, dpi: int) -> dict[str, Any]:
    width = int.from_bytes(png[16:20])  # The first field of a PNG file's header chunk.
    return {"data": base64.b64encode(png).decode("ascii"), "width": round(width * _SCREEN_DPI / dpi)}


def _table(report: Report, sheet: Sheet, workbook: str | None) -> dict[str, Any]:
    columns = columns_of(sheet, _ROWS_SHOWN)[:_COLUMNS_SHOWN]
    rows = list(zip(*(column.texts() for column in columns), strict=True))
    remark, say = "", report.say
    if len(rows) < sheet.rows or len(columns) < sheet.frame.shape[1]:
        remark = say(
            f"The first {len(rows):,} of {sheet.rows:,} rows.", f"此处为 {sheet.rows:,} 行中的前 {len(rows):,} 行。"
        )
        # An algorithm's layout may keep a table out of the workbook.
        if file := workbook if sheet in report.sheets and not sheet.whole_rows else sheet.whole_in:
            remark += say(f" The whole table is in {file}.", f"完整表格见 {file}。")
    return {"columns": columns, "rows": rows, "remark": remark}
