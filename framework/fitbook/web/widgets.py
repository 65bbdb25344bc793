"""Small pieces that several parts of the page share. Text goes in as text, never as HTML or a props string."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import Literal

from nicegui import ui
from nicegui.events import UploadEventArguments


def button(text: str, icon: str | None = None, on_click: Callable[..., object] | None = None) -> ui.button:
    return ui.button(text, icon=icon, on_click=on_click).props("flat dense no-caps").classes("quiet")


def notice(text: str, kind: Literal["error", "note"]) -> None:
    ui.label(text).classes(f"notice {kind}").props("role=alert" if kind == "error" else "role=status")


def empty(icon: str, title: str, text: str) -> None:
    with ui.element().classes("empty"):
        ui.icon(icon)
        ui.label(title).classes("title")
        ui.label(text)


def fold(title: str, *, opened: bool = False) -> ui.expansion:
    return ui.expansion(title, value=opened).props("dense").classes("fold")


def drop_zone(title: str, hint: str, take: Callable[[str, bytes], Awaitable[None]]) -> ui.upload:
    async def uploaded(event: UploadEventArguments) -> None:
        # The uploader would otherwise pass over a second file of the same name and size.
        upload.reset()
        await take(event.file.name, await event.file.read())

    upload = ui.upload(auto_upload=True, on_upload=uploaded).props("flat").classes("drop")
    with upload.add_slot("header"), ui.element().classes("drop-face"):
        ui.icon("o_upload_file")
        with ui.element():
            ui.label(title).classes("title")
            ui.label(hint).classes("hint")
        ui.element("q-uploader-add-trigger").props["aria-label"] = title
    return upload
