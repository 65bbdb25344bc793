"""What the terminal shows when a study ends: the notes, the scores beside the baseline, and the verdict."""

from __future__ import annotations

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from fitbook.report.display import printable
from fitbook.studies.result import Exportable

_SHARES = ("mape", "mpe", "wape")


def print_closing(result: Exportable, folder: Path) -> None:
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    console.width = console.width if console.is_terminal else 200
    for note in result.notes:
        console.print(f"- {printable(note)}", style="yellow" if note.startswith(("Warning", "警告")) else "dim")
    if rows := _scores(result.summary):
        names = list(dict.fromkeys(name for scores in rows.values() for name in scores))
        table = Table("", box=box.SIMPLE_HEAD)
        for name in names:
            table.add_column(name, justify="right", overflow="fold")
        for label, scores in rows.items():
            table.add_row(label, *(_cell(name, scores.get(name)) for name in names))
        console.print(table, soft_wrap=False)
    console.print(printable(result.verdict), style="bold")
    console.print(f"Results: {folder}")


def _scores(summary: Mapping[str, Any]) -> dict[str, Mapping[str, float | None]]:
    if "p_values" in summary:
        return {model: scores | {"p_value": summary["p_values"][model]} for model, scores in summary["metrics"].items()}
    rows = {f"{summary['algorithm']}, {part}": scores for part, scores in summary["metrics"].items()}
    for role in ("anchor", "baseline"):
        if summary[role] and summary[role]["metrics"]:
            rows[f"{role} ({summary[role]['name']}), test"] = summary[role]["metrics"]
    return rows


def _cell(name: str, value: float | None) -> str:
    if value is None or math.isnan(value):
        return ""
    if name in _SHARES:
        return f"{value:.2%}"
    return f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:.4g}"
