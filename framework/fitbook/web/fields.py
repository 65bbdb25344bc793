"""The input that a declaration calls for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from nicegui import ui

from fitbook.errors import InputError
from fitbook.parameters import Parameter, as_text
from fitbook.wording import Language, Text

LOOK = "outlined dense stack-label hide-bottom-space"
# The rest go by their own names, which are also those of the flags and the workbook.
_LABELS = {
    "target": Text("Target", "目标列"),
    "features": Text("Features", "特征列"),
    "time": Text("Time", "时间列"),
    "series": Text("Series", "序列标识"),
    "horizon": Text("Horizon", "预测步数"),
    "known": Text("Known in advance", "未来已知的列"),
}
# What an empty input stands for: usually a guess where the default is None, and nothing where it is an empty list.
_GUESSED, _NOT_GUESSED = ("features", "time", "export", "show"), ("target", "horizon", "country", "scheduler")


@dataclass(frozen=True)
class Fields:
    """Inputs that write to `values`. One that is empty, or at its default, leaves no entry."""

    say: Language
    values: dict[str, Any]
    changed: Callable[[], object]

    def add(self, parameter: Parameter, default: Any, columns: Sequence[str] = ()) -> None:
        label, hint = self.say(_LABELS.get(parameter.name, parameter.name)), self.say(parameter.help)
        value = self.values.get(parameter.name)
        is_bool = parameter.item_type is bool and not parameter.many
        field: ui.switch | ui.select | ui.input
        if is_bool and default is not None:
            with ui.element().classes("switch"):
                field = ui.switch(label, value=default if value is None else value).props("dense")
                ui.label(hint).classes("hint")
            field.on_value_change(lambda event: self._set(parameter, None if event.value == default else event.value))
            return
        guessed = parameter.name in _GUESSED or (default is None and parameter.name not in _NOT_GUESSED)
        blank = self.say("automatic", "自动") if guessed else self.say("none", "无")
        blank = blank if default in (None, ()) else as_text(default)
        if options := self._options(parameter, is_bool, columns):
            chosen = list(value or ()) if parameter.many else value
            field = ui.select(options, label=label, value=chosen, multiple=parameter.many, clearable=True)
            field.props("options-dense")
            _show_while_empty(field, blank)
        else:
            field = ui.input(label, value="" if value is None else as_text(value))
            field.props["placeholder"] = blank
            field.validation = lambda text: _fault(parameter, text)
            field.props("no-error-icon")
        field.props(LOOK)
        field.props["hint"] = hint
        field.on_value_change(lambda event: self._set(parameter, event.value))

    def _options(self, parameter: Parameter, is_bool: bool, columns: Sequence[str]) -> dict[Any, str]:
        if is_bool:
            return {True: self.say("yes", "是"), False: self.say("no", "否")}
        return {choice: str(choice) for choice in columns or parameter.choices}

    def _set(self, parameter: Parameter, value: Any) -> None:
        value = value.strip() if isinstance(value, str) else value
        if value in (None, "", []):
            self.values.pop(parameter.name, None)
        else:
            self.values[parameter.name] = value
        self.changed()


def _show_while_empty(select: ui.select, text: str) -> None:
    """Quasar's selects have no placeholder."""

    def update() -> None:
        is_empty = select.value in (None, [])
        select.classes(add="blank" if is_empty else None, remove=None if is_empty else "blank")
        select.props.set_optional("display-value", text if is_empty else None)
        select.props.set_bool("use-chips", select.multiple and not is_empty)

    update()
    select.on_value_change(update)


def _fault(parameter: Parameter, text: str) -> str | None:
    try:
        if text.strip():
            parameter.convert(text.strip())
    except InputError as error:
        return str(error)
    return None
