"""A study while it runs: its stage and its loss curve."""

from __future__ import annotations

import time
from typing import Any

from nicegui import ui

from fitbook.report.display import number
from fitbook.report.words import EPOCH, HEADERS
from fitbook.web.worker import Progress
from fitbook.wording import Language

_MOST_POINTS = 1000


class ProgressView:
    def __init__(self, progress: Progress, say: Language) -> None:
        self.progress, self._say = progress, say
        with ui.element().classes("sheet progress"):
            self._stage = ui.label().classes("heading")
            self._detail = ui.label().classes("muted under")
            self._bar = ui.linear_progress(show_value=False, size="6px").props("rounded animation-speed=300")
            self._curve = ui.echart(_chart(say), renderer="svg").classes("curve")
        self.update()

    def update(self) -> None:
        progress, say = self.progress, self._say
        losses, count = list(progress.losses), progress.count
        self._stage.text = say("Cancelling", "正在取消") if progress.cancelled_at else say(progress.description)
        details = [", ".join(progress.order.algorithms), progress.order.data.name]
        if count and losses and progress.counts_epochs:
            done, total, loss = *count, number(losses[-1][1])
            details.append(say(f"epoch {done} of {total}, loss {loss}", f"第 {done}/{total} 轮，损失 {loss}"))
        elif count:
            details.append(say(f"{count[0]} of {count[1]} done", f"已完成 {count[0]}/{count[1]}"))
        seconds = int(time.monotonic() - progress.started)
        self._detail.text = " · ".join([*details, f"{seconds // 60}:{seconds % 60:02}"])
        self._bar.props["indeterminate"] = count is None
        self._bar.value = count[0] / max(count[1], 1) if count else 0
        self._curve.visible = bool(losses)
        shown = losses[:: len(losses) // _MOST_POINTS + 1]
        lines = [
            {"type": "line", "name": say(HEADERS[name]), "showSymbol": len(points) == 1, "data": points}
            for place, name in ((1, "loss"), (2, "val_loss"))
            if (points := [[each[0], each[place]] for each in shown if each[place] is not None])
        ]
        if lines != self._curve.options["series"]:
            self._curve.options["series"] = lines


def _chart(say: Language) -> dict[str, Any]:
    return {
        "animation": False,
        "color": ["#0072b2", "#e69f00"],
        "grid": {"left": 8, "right": 16, "top": 40, "bottom": 48},
        "legend": {"top": 0, "right": 8, "icon": "rect", "itemHeight": 3},
        "tooltip": {"trigger": "axis", "renderMode": "richText"},
        "xAxis": {
            "type": "value",
            "name": say(EPOCH),
            "nameLocation": "middle",
            "nameGap": 28,
            "minInterval": 1,
            "splitLine": {"show": False},
        },
        "yAxis": {"type": "value", "scale": True, "splitLine": {"lineStyle": {"color": "#eef1f4"}}},
        "series": [],
    }
