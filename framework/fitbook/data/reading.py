"""The one reader behind every command: a file or a DataFrame in, a typed table and notes out."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from fitbook.data.cells import Sheet
from fitbook.data.clean_files import read_clean
from fitbook.data.columns import ColumnReader
from fitbook.data.frames import frame_body, read_parquet
from fitbook.data.layout import Body, find_body
from fitbook.data.limits import require_memory, require_size
from fitbook.data.names import distinct_names, match_name
from fitbook.data.table import Table
from fitbook.data.text_files import parse_text
from fitbook.errors import InputError
from fitbook.parameters import flag_of
from fitbook.settings import ColumnSettings, ReadSettings
from fitbook.wording import Text

_ZIP, _OLD_OFFICE, _PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"


def read_table(
    source: str | Path | pd.DataFrame,
    settings: ReadSettings,
    *,
    text: Collection[str] = (),
    numbers: Collection[str] = (),
) -> Table:
    """`text` and `numbers` name columns whose type is already known, so that a short file is typed like a long one."""
    if isinstance(source, pd.DataFrame):
        path, sheet, body = None, Sheet([]), frame_body(source)
    elif isinstance(source, str | Path):
        path = Path(source).expanduser()
        sheet, body = _read_file(path, settings, text)
    else:
        raise InputError(f"The data must be a file's path or a DataFrame, not a {type(source).__name__}.")
    names, naming_notes = distinct_names(body.header)
    reader = ColumnReader(dict(zip(names, body.columns, strict=True)), body.lines, settings, sheet.separator)
    reader.remarks.add("missing", *body.marks)
    texts, amounts, categories = (
        {match_name(name, names) for name in group} for group in (text, numbers, _named_as_categories(settings))
    )
    columns = {
        name: reader.read(name, text=name in texts, numbers=name in amounts, may_be_text=name in categories)
        for name in names
    }
    if len(names) > 1 and not body.header[0] and names[0] not in reader.problems and _are_row_names(columns[names[0]]):
        del columns[names[0]]
        naming_notes = [
            Text("The unnamed first column holds row names and was left out.", "无列名的第一列是行名，未予使用。"),
            *(naming_notes if names[1:] != body.header[1:] else []),
        ]
    return Table(
        pd.DataFrame(columns, copy=False),
        path,
        sheet.encoding,
        (*sheet.notes, *_idle_options(sheet, settings), *body.notes, *naming_notes, *reader.remarks.notes()),
        reader.problems,
        frozenset(reader.unread_dates),
        {setting: next(iter(values)) for setting, values in reader.remarks.conventions.items() if len(values) == 1},
    )


def _read_file(path: Path, settings: ReadSettings, text: Collection[str]) -> tuple[Sheet, Body]:
    if not path.is_file():
        raise InputError(f"{path} is a folder, not a file." if path.is_dir() else f"There is no file {path}.")
    try:
        require_size(path.stat().st_size, path.name)
        with path.open("rb") as file:
            signature = file.read(4)
        if not signature:
            raise InputError(f"{path.name} is empty.")
        # The content decides, since stock terminals save text under the name .xls.
        if signature == _PARQUET or path.suffix.lower() == ".parquet":
            return Sheet([]), frame_body(read_parquet(path))
        if signature in (_ZIP, _OLD_OFFICE) or path.suffix.lower() in (".xlsx", ".xlsm", ".ods"):
            from fitbook.data.workbooks import read_workbook

            sheet = read_workbook(path, settings.sheet)
        else:
            require_memory(5 * path.stat().st_size, f"Reading {path.name}", "Keep fewer rows or columns.")
            if clean := read_clean(path, settings, text):
                return clean
            sheet = parse_text(path.read_bytes(), path.name, settings)
    except OSError as error:
        raise InputError(
            f"{path} cannot be read ({error.strerror}). If another program has it open, close it."
        ) from error
    return sheet, find_body(sheet, settings)


def _idle_options(sheet: Sheet, settings: ReadSettings) -> list[str]:
    """A note on the options for another kind of input. They are no error, since one config may serve several."""
    is_text, has_cells = bool(sheet.encoding), bool(sheet.columns)
    applies = {"sheet": has_cells and not is_text, "header_row": has_cells, "encoding": is_text, "separator": is_text}
    idle = ", ".join(flag_of(name) for name in applies if getattr(settings, name) and not applies[name])
    note = Text(
        f"Options that do not apply to this kind of input were ignored: {idle}.",
        f"已忽略不适用于此类输入的选项：{idle}。",
    )
    return [note] if idle else []


def _named_as_categories(settings: ReadSettings) -> list[str]:
    """Columns in which words among numbers are no mistake."""
    if not isinstance(settings, ColumnSettings):
        return []
    classes = [settings.target] if settings.target and settings.task == "classification" else []
    return [*settings.categorical, *settings.series, *classes]


def _are_row_names(column: pd.Series) -> bool:
    if column.dtype.kind == "i":
        return column.is_unique and not column.between(1800, 2200).all()
    return column.dtype == "str" and column.is_unique
