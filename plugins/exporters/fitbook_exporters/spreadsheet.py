"""The workbook."""

import io
from dataclasses import replace
from pathlib import Path
from typing import Any

from fitbook import plugin
from fitbook.plugin import MOST_SHEET_ROWS, PREVIEW_ROWS, Destination, Report, Sheet
from fitbook_exporters.images import images, order

_SCREEN_DPI = 96
_POINTS_A_PIXEL = 0.75
_TALLEST_ROW_PIXELS = 540  # Excel allows 409 points.
_GAP_PIXELS = 12


def write(report: Report, destination: Destination) -> list[Path]:
    # Ordered before openpyxl loads, so that the charts are drawn while the cells are written.
    order(report.charts, destination.dpi)
    book, paths = plugin.new_workbook(), [destination.workbook(report)]
    for sheet in report.sheets:
        if len(sheet.frame) > MOST_SHEET_ROWS:
            paths.append(paths[0].with_name(f"{paths[0].stem}_{sheet.key}.csv"))
            plugin.write_csv(sheet.frame, paths[-1])
            shortened = replace(sheet, frame=sheet.frame.head(PREVIEW_ROWS), whole_rows=sheet.rows)
            _add_table(book, report, replace(shortened, whole_in=paths[-1].name))
        elif not sheet.charts:
            _add_table(book, report, sheet)
    # Last, to give the charts time; each index then takes its place in the order.
    for position, sheet in enumerate(report.sheets):
        if sheet.charts:
            page = _add_index(book, report, sheet, destination)
            book.move_sheet(page.title, position - book.index(page))
    book.save(paths[0])
    return paths


def _add_table(book: Any, report: Report, sheet: Sheet) -> None:
    shown, rows, file = len(sheet.frame), sheet.rows, sheet.whole_in
    remark = report.say(
        f"The first {shown:,} of {rows:,} rows. All are in {file}.",
        f"此处为 {rows:,} 行中的前 {shown:,} 行，完整数据见 {file}。",
    )
    plugin.add_sheet(book, sheet, remark if shown < rows else "")


def _add_index(book: Any, report: Report, sheet: Sheet, destination: Destination) -> Any:
    from openpyxl.drawing.image import Image
    from openpyxl.utils import get_column_letter

    files = [f"{destination.plots.name}/{chart.name}.png" for chart in sheet.charts]
    frame = sheet.frame.assign(**{report.say("File", "文件"): files})
    pictures = [Image(io.BytesIO(image)) for image in images(sheet.charts, destination.dpi)]
    for picture in pictures:
        scale = min(_SCREEN_DPI / destination.dpi, (_TALLEST_ROW_PIXELS - _GAP_PIXELS) / picture.height)
        picture.width, picture.height = picture.width * scale, picture.height * scale
    heights = [(picture.height + _GAP_PIXELS) * _POINTS_A_PIXEL for picture in pictures]
    page = plugin.add_sheet(book, replace(sheet, frame=frame), heights=heights)
    for row, picture in enumerate(pictures, 2):
        page.add_image(picture, f"{get_column_letter(frame.shape[1] + 1)}{row}")
    return page
