"""The report as Markdown."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from fitbook.plugin import Exporter, Text, hookimpl

if TYPE_CHECKING:
    from pathlib import Path

    from fitbook.plugin import Destination, Language, Report, Sheet

ROWS_SHOWN = 20


@hookimpl
def describe_exporter() -> Exporter:
    return Exporter("markdown", Text("The report as Markdown.", "Markdown 格式的报告。"))


@hookimpl
def export(report: Report, destination: Destination) -> list[Path]:
    say = report.say
    blocks = [f"# {literal(report.title)}", literal(report.verdict)]
    blocks.append("\n".join(f"- {literal(label)}: {literal(value)}" for label, value in report.facts))
    blocks += [f"## {say('Method', '方法')}", *map(literal, report.method)]
    for tab in report.tabs:
        blocks += [f"## {literal(tab.title)}", *(table(sheet, say) for sheet in tab.sheets)]
    # The `charts` exporter draws the images, before or after this one runs.
    blocks.append(f"## {say('Charts', '图表')}")
    blocks += [f"![{literal(chart.caption)}]({destination.plots.name}/{chart.name}.png)" for chart in report.charts]
    if report.notes:
        blocks += [f"## {say('Notes', '说明')}", "\n".join(f"- {literal(note)}" for note in report.notes)]
    path = destination.folder / "report.md"
    path.write_text("\n\n".join(blocks) + "\n", encoding="utf-8")
    return [path]


def table(sheet: Sheet, say: Language) -> str:
    from fitbook.plugin import columns_of

    columns = [
        [literal(column.name), "--:" if column.numeric else "---", *map(literal, column.texts())]
        for column in columns_of(sheet, ROWS_SHOWN)
    ]
    lines = [f"| {' | '.join(row)} |" for row in zip(*columns, strict=True)]
    if sheet.rows > (shown := len(lines) - 2):
        lines += ["", say(f"The first {shown} of {sheet.rows:,} rows.", f"此处为 {sheet.rows:,} 行中的前 {shown} 行。")]
    return "\n".join(lines)


def literal(text: str) -> str:
    """The user's names and labels stay text: on one line, with Markdown's and HTML's marks escaped."""
    from fitbook.plugin import printable

    return re.sub(r"[\\`*_\[\]<>|&#~$]", r"\\\g<0>", " ".join(printable(text).split()))
