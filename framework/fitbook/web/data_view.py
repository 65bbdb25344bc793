"""The table as it was read, with the options that change how."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence

from nicegui import ui

from fitbook.data.labels import as_labels
from fitbook.report.display import printable
from fitbook.settings import ReadSettings
from fitbook.web.draft import Draft, Preview
from fitbook.web.fields import Fields
from fitbook.web.widgets import button, empty, fold, notice
from fitbook.wording import Language

_MOST_COLUMNS, _LONGEST_CELL = 200, 80


def show_data(draft: Draft, say: Language, read_again: Callable[[], object]) -> None:
    if draft.data is None:
        empty(
            "o_table_chart",
            say("Start with a table", "从一张表格开始"),
            say(
                "Drop in a file, or try one of the samples. It stays on this computer.",
                "拖入一个文件，或试用示例数据。数据不会离开这台电脑。",
            ),
        )
        return
    with ui.element().classes("sheet"):
        ui.label(draft.data.name).classes("heading")
        if draft.preview:
            _about(draft.preview, say)
        elif draft.unreadable:
            notice(draft.unreadable, "error")
        else:
            ui.spinner(size="md")
            return
        with fold(say("Reading options", "读取选项"), opened=bool(draft.unreadable or draft.reading)).classes("boxed"):
            with ui.element().classes("field-grid"):
                for parameter in ReadSettings.declared().values():
                    Fields(say, draft.reading, lambda: None).add(parameter, parameter.default)
            button(say("Read again", "重新读取"), "refresh", read_again)
        if draft.preview:
            _tables(draft.preview, say)


def _about(preview: Preview, say: Language) -> None:
    rows, columns = preview.rows, len(preview.columns)
    size = say(f"{rows:,} rows, {columns:,} columns", f"{rows:,} 行，{columns:,} 列")
    ui.label(" · ".join(filter(None, [size, preview.encoding]))).classes("muted under")
    for problem in preview.problems:
        notice(say(problem), "error")
    for note in preview.notes:
        notice(say(note), "note")


def _tables(preview: Preview, say: Language) -> None:
    head = preview.head.iloc[:, :_MOST_COLUMNS]
    if len(preview.columns) > _MOST_COLUMNS:
        notice(say(f"The first {_MOST_COLUMNS} columns are shown.", f"仅显示前 {_MOST_COLUMNS} 列。"), "note")
    ui.label(say("Columns", "各列概况")).classes("subheading")
    headers = [say("Column", "列名"), say("Type", "类型"), say("Blanks", "空值数"), say("Values", "取值")]
    _table(headers, ([say(text) for text in column] for column in preview.columns[:_MOST_COLUMNS]), right=[2])
    ui.label(say("First rows", "前几行")).classes("subheading")
    cells = zip(*(as_labels(column).fillna("") for _, column in head.items()), strict=True)
    _table(list(head.columns), cells, right=[place for place, kind in enumerate(head.dtypes) if kind.kind in "if"])


def _table(headers: Sequence[str], rows: Iterable[Iterable[str]], right: Collection[int]) -> None:
    # Keyed by place, since a user's column name could be one that Quasar or NiceGUI gives a meaning to.
    columns = [
        {"name": f"c{n}", "field": f"c{n}", "label": printable(header), "align": "right" if n in right else "left"}
        for n, header in enumerate(headers)
    ]
    records = [
        {"id": number} | {f"c{n}": _shortened(cell) for n, cell in enumerate(row)} for number, row in enumerate(rows)
    ]
    ui.table(columns=columns, rows=records).props("flat dense")


def _shortened(cell: str) -> str:
    return printable(cell[:_LONGEST_CELL]) + ("…" if len(cell) > _LONGEST_CELL else "")
