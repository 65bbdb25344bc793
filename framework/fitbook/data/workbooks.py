"""The cells of one sheet of an Excel or OpenDocument workbook."""

from __future__ import annotations

import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from fitbook.data.cells import Sheet, to_cells
from fitbook.data.limits import require_memory, require_size, require_width
from fitbook.data.names import match_name, quoted
from fitbook.errors import InputError, nearest
from fitbook.wording import Text

_ADVICE = "Save the sheet as CSV, or keep fewer rows."


def read_workbook(path: Path, wanted: str | None) -> Sheet:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                unpacked = sum(member.file_size for member in archive.infolist())
            require_size(unpacked, f"Unpacked, {path.name}")
            require_memory(3 * unpacked, f"Reading {path.name}", _ADVICE)
        # Given a file and not a path, calamine goes by the content, so a wrong extension does no harm.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            sheet, notes = _choose_sheet(workbook, wanted)
            last_row, last_column = sheet.end or (0, 0)
            require_width(sheet.width)
            require_memory(80 * (last_row + 1) * (last_column + 1), f"The sheet {sheet.name!r}", _ADVICE)
            rows = sheet.to_python(skip_empty_area=False)
            notes += _fill_merged_cells(sheet, rows)
    except PasswordError:
        raise InputError(f"{path.name} is protected by a password. Save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile) as error:
        if "limit" in str(error):
            raise InputError(
                f"A sheet of {path.name} spans too many cells. Delete stray cells far from the table."
            ) from error
        raise InputError(
            f"{path.name} is damaged, protected by a password or not a workbook. "
            "Open it and save it again as .xlsx or CSV."
        ) from error
    return Sheet([to_cells(column) for column in zip(*rows, strict=True)], notes)


def _choose_sheet(workbook: CalamineWorkbook, wanted: str | None) -> tuple[CalamineSheet, tuple[str, ...]]:
    names = workbook.sheet_names
    if wanted is not None:
        name = match_name(wanted, names) or {str(number): name for number, name in enumerate(names, 1)}.get(wanted)
        if name is None:
            raise InputError(f"--sheet: there is no sheet {wanted!r}. {nearest(wanted, names)}")
        sheet = _load(workbook, name)
        if not sheet.height:
            raise InputError(f"The sheet {name!r} is empty. Choose another with --sheet.")
        return sheet, ()
    shown = [
        about.name
        for about in workbook.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
    ]
    filled = []
    for sheet in (_load(workbook, name) for name in shown):
        if sheet.height:
            filled.append(sheet)
        # A cover sheet has a line or two, or one column of remarks.
        if sheet.height > 2 and sheet.width > 1:
            break
    else:
        if not filled:
            raise InputError("The workbook is empty.")
        sheet = max(filled, key=lambda candidate: candidate.height * candidate.width)
    others = quoted(name for name in names if name != sheet.name)
    note = Text(
        f"The sheet {sheet.name!r} was read; --sheet chooses another ({others}).",
        f"已读取工作表 {sheet.name!r}，可用 --sheet 改选（{others}）。",
    )
    return sheet, (note,) if others else ()


def _load(workbook: CalamineWorkbook, name: str) -> CalamineSheet:
    with suppress(MergedCellsNotSupported):
        return workbook.get_sheet_by_name(name, load_merged_cells=True)
    return workbook.get_sheet_by_name(name, load_merged_cells=False)


def _fill_merged_cells(sheet: CalamineSheet, rows: list[list[Any]]) -> tuple[str, ...]:
    """A cell merged down several rows, as a store's name often is, is stored in the first of them only."""
    filled = 0
    with suppress(MergedCellsNotSupported):
        for (top, left), (bottom, right) in sheet.merged_cell_ranges:
            if left == right < len(rows[0]):
                for row in rows[top + 1 : bottom + 1]:
                    row[left] = rows[top][left]
                    filled += 1
    note = Text(
        "Cells merged down a column were repeated in each of their rows.", "纵向合并的单元格已填充到其所跨的每一行。"
    )
    return (note,) if filled else ()
