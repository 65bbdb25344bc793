"""The exporters that ship with fitbook. Each loads its libraries only when it runs."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from fitbook.plugin import Exporter, Text, hookimpl

if TYPE_CHECKING:
    from pathlib import Path

    from fitbook.plugin import Destination, Report


class _Plugin:
    def __init__(self, module: str, descriptor: Exporter) -> None:
        self._module, self._descriptor = module, descriptor

    @hookimpl
    def describe_exporter(self) -> Exporter:
        return self._descriptor

    @hookimpl
    def export(self, report: Report, destination: Destination) -> Sequence[Path]:
        paths: Sequence[Path] = import_module(f"{__name__}.{self._module}").write(report, destination)
        return paths


def _start_drawing() -> None:
    from fitbook_exporters.images import start_worker

    start_worker()


def _preview(report: Report) -> str:
    from fitbook_exporters.page import preview

    return preview(report)


excel = _Plugin(
    "spreadsheet",
    Exporter(
        "excel",
        Text("A workbook of every table and chart.", "包含全部表格和图表的工作簿。"),
        True,
        _start_drawing,
        runs_first=True,
    ),
)
charts = _Plugin(
    "plots", Exporter("charts", Text("The charts as image files.", "图表的图片文件。"), True, _start_drawing)
)
repro = _Plugin("script", Exporter("repro", Text("A script that repeats the result.", "可复现结果的脚本。"), True))
html = _Plugin(
    "page",
    Exporter("html", Text("A tabbed report in one file.", "单文件的分页签报告。"), True, _start_drawing, _preview),
)
docx = _Plugin(
    "paper",
    Exporter(
        "docx",
        Text("Paragraphs, tables and figures for a paper.", "可用于论文的段落、表格和插图。"),
        True,
        _start_drawing,
    ),
)
