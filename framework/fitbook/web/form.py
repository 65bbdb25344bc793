"""The form, derived from the declarations, and the command line that it amounts to."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from nicegui import run, ui

from fitbook.settings import ColumnSettings, ForecastOnlySettings, OutputSettings, ReadSettings, WorkerSettings
from fitbook.shells import command_line, users_shell
from fitbook.web.draft import COLUMN_SETTINGS, Draft
from fitbook.web.fields import LOOK, Fields
from fitbook.web.order import Command
from fitbook.web.store import Store
from fitbook.web.widgets import button, drop_zone, fold
from fitbook.wording import Language, Text

_COMMANDS = {
    "run": (Text("Run", "训练"), Text("Train and score one model.", "训练并评估一个模型。")),
    "forecast": (
        Text("Forecast", "预测"),
        Text("Backtest, refit, and forecast past the end of the data.", "回测、重新拟合，并预测数据末尾之后的取值。"),
    ),
    "compare": (
        Text("Compare", "比较"),
        Text(
            "Score several models on the same test rows; with a horizon, as forecasts.",
            "在相同的测试行上比较多个模型；填写预测步数后按预测比较。",
        ),
    ),
}
_FOLDS = (
    (Text("More about the columns", "更多列设置"), [*ColumnSettings.declared()]),
    (Text("Backtest and intervals", "回测与预测区间"), [*ForecastOnlySettings.declared()]),
    (Text("Output and processes", "输出与并行"), [*OutputSettings.declared(), *WorkerSettings.declared()]),
)


class Form:
    def __init__(self, draft: Draft, store: Store, say: Language) -> None:
        self._draft, self._store, self._say = draft, store, say
        self._forecasts = draft.forecasts

    @ui.refreshable_method
    def show(self) -> None:
        draft, say = self._draft, self._say
        if draft.preview is None:
            return
        ui.label(say("Model", "模型")).classes("step")
        titles = {command: say(title) for command, (title, _) in _COMMANDS.items()}
        toggle = ui.toggle(titles, value=draft.command, on_change=lambda event: self._choose_command(event.value))
        toggle.props("spread unelevated no-caps").classes("commands")
        ui.label(say(_COMMANDS[draft.command][1])).classes("hint under")
        self._algorithm_choice()
        ui.label(say("Columns", "数据列")).classes("step")
        self._main = ["target", "features", "time", "series", *([] if draft.command == "run" else ["horizon"])]
        self._host_fields(self._main)
        self._details()

    def _algorithm_choice(self) -> None:
        draft, say = self._draft, self._say
        names = {name: say(each.title or name) for name, each in draft.registry.algorithms.items()}
        if draft.command == "compare":
            choice = ui.select(names, label=say("Algorithms", "算法"), value=draft.models, multiple=True)
            choice.props("use-chips").on_value_change(lambda event: self._choose_models(event.value))
        else:
            choice = ui.select(names, label=say("Algorithm", "算法"), value=draft.algorithm)
            choice.props["hint"] = say(draft.algorithms[0].summary)
            choice.on_value_change(lambda event: self._choose_algorithm(event.value))
        choice.props(f"{LOOK} options-dense")

    @ui.refreshable_method
    def _details(self) -> None:
        """What depends on the algorithms, and on whether the study forecasts."""
        draft, say = self._draft, self._say
        self._forecasts = draft.forecasts
        if draft.forecasts:
            self._host_fields(["known"])
            self._future_file()
        ui.label(say("Settings", "设置")).classes("step")
        rest = [name for name in draft.declared() if name not in (*self._main, "known", *ReadSettings.declared())]
        folds = [(title, [name for name in names if name in rest]) for title, names in _FOLDS]
        sampling = [name for name in rest if not any(name in names for _, names in folds)]
        with ui.element().classes("folds"):
            for algorithm in draft.algorithms:
                if own := algorithm.parameters.declared():
                    fields = Fields(say, draft.parameters[algorithm.name], self._changed)
                    title = say(algorithm.title or algorithm.name)
                    with fold(say(f"{title} parameters", f"{title} 参数")):
                        for parameter in own.values():
                            fields.add(parameter, draft.default(parameter, algorithm))
            for title, names in [(say("Window and split", "窗口与数据划分"), sampling), *folds]:
                if names:
                    with fold(say(title)):
                        self._host_fields(names)
            with fold(say("Command line", "等效命令行")):
                self._line = ui.label().classes("command-line")
                button(say("Copy", "复制"), "o_content_copy", self._copy)
        self._changed()

    @ui.refreshable_method
    def _future_file(self) -> None:
        draft, say = self._draft, self._say
        if draft.future is None:
            hint = say("The known columns, for the steps to forecast", "未来已知的列在预测期内的取值")
            drop_zone(say("Add future values", "添加未来取值"), hint, self._take_future).classes("future")
            return
        with ui.element().classes("file"):
            ui.label(say(f"Future values: {draft.future.name}", f"未来取值：{draft.future.name}"))
            button(say("Remove", "移除"), on_click=lambda: self._use_future(None))

    def _host_fields(self, names: Iterable[str]) -> None:
        draft = self._draft
        fields, declared = Fields(self._say, draft.settings, self._changed), draft.declared()
        for name in names:
            default = draft.lang if name == "lang" else draft.default(declared[name])
            fields.add(declared[name], default, draft.columns if name in COLUMN_SETTINGS else ())

    def _changed(self) -> None:
        if self._forecasts != self._draft.forecasts:
            self._details.refresh()
        self._line.text = command_line(self._draft.words(), users_shell())

    def _choose_command(self, command: Command) -> None:
        self._draft.use_command(command)
        self.show.refresh()

    def _choose_algorithm(self, name: str) -> None:
        self._draft.algorithm = name
        self.show.refresh()

    def _choose_models(self, names: list[str]) -> None:
        self._draft.models = names
        self._details.refresh()

    async def _take_future(self, name: str, content: bytes) -> None:
        self._use_future(await run.io_bound(self._store.keep, name, content))

    def _use_future(self, path: Path | None) -> None:
        self._draft.future = path
        self._future_file.refresh()
        self._changed()

    def _copy(self) -> None:
        ui.clipboard.write(self._line.text)
        ui.notify(self._say("Copied", "已复制"))
