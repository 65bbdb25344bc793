"""Finished studies: why one ended as it did, its report, and the list of earlier ones."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import quote

import pandas as pd
from nicegui import ui

from fitbook.report.files import write_table
from fitbook.report.words import TASK_NAMES
from fitbook.web.store import REPORT, Store
from fitbook.web.training import Ending
from fitbook.web.widgets import button, empty, notice
from fitbook.wording import Language

FILES, ZIPS = "/results", "/zip"


def show_ending(ending: Ending, say: Language) -> None:
    with ui.element().classes("sheet"):
        if ending.error:
            notice(say(ending.error), "error")
        else:
            notice(say("Cancelled. Nothing was saved.", "已取消，未保存任何结果。"), "note")
        if ending.sheet is not None:
            ui.label(
                say(
                    "Fill in the blanks of this sheet, add it under “Add future values”, and start again.",
                    "请填写此表中的空白，在“添加未来取值”处上传，然后重新开始。",
                )
            )
            button(say("Download the sheet", "下载待填表格"), "o_file_download", partial(_download, ending.sheet))


def _download(sheet: pd.DataFrame) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "future_to_fill.xlsx")
        write_table(sheet, path)
        ui.download.content(path.read_bytes(), path.name)


def show_report(store: Store, key: str | None, say: Language) -> None:
    folder = store.folder(key) if key else None
    if key is None or folder is None:
        empty(
            "o_insights",
            say("No results yet", "还没有结果"),
            say("The loss curve, and then the report, appear here.", "损失曲线和随后生成的报告将显示在这里。"),
        )
        return
    address, has_report = f"{FILES}/{quote(key)}/{REPORT}", (folder / REPORT).exists()
    with ui.element().classes("toolbar"):
        ui.label(key).classes("muted")
        if has_report:
            button(say("Open in a new tab", "在新标签页打开"), "open_in_new").props.update(
                href=address, target="_blank"
            )
        download = partial(ui.download.from_url, f"{ZIPS}/{quote(key)}")
        button(say("Download zip", "下载压缩包"), "o_file_download", lambda: download())
    if has_report:
        ui.element("iframe").classes("report").props.update(src=address, title=say("Report", "报告"))
    else:
        empty(
            "o_folder_zip",
            say("These results have no report", "这份结果没有报告"),
            say("The zip holds everything that was exported.", "导出的全部文件都在压缩包中。"),
        )


def show_earlier(store: Store, say: Language, choose: Callable[[str], object]) -> None:
    if not (finished := store.finished()):
        empty(
            "history",
            say("Nothing here yet", "暂无历史结果"),
            say("Every finished study is kept, and listed here.", "每次完成的结果都会保存并列在这里。"),
        )
        return
    with ui.element().classes("sheet"), ui.list().props("separator").classes("earlier"):
        for each in finished:
            kind = say("Forecast", "预测") if each.forecasts else say(TASK_NAMES.get(each.task, each.task))
            with ui.item(on_click=partial(choose, each.key)):
                with ui.item_section():
                    ui.item_label(each.target).classes("title")
                    ui.item_label(f"{kind} · {each.algorithms} · {each.key}").props("caption")
                ui.item_section(f"{each.time:%Y-%m-%d %H:%M}").props("side")
