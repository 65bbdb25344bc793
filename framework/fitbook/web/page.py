"""The page: the choices on the left, and the data or the results on the right."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from nicegui import run, ui

from fitbook.errors import sentence_for
from fitbook.studies.demo import DEMOS, Demo, write_demo_data
from fitbook.web.data_view import show_data
from fitbook.web.draft import Draft, Preview
from fitbook.web.form import Form
from fitbook.web.progress_view import ProgressView
from fitbook.web.results_view import show_earlier, show_ending, show_report
from fitbook.web.store import Store
from fitbook.web.training import Ending
from fitbook.web.widgets import button, drop_zone
from fitbook.web.worker import Worker
from fitbook.wording import Language, Text

_SAMPLE_NAMES = {
    "generated_energy.csv": Text("Energy", "用电量"),
    "generated_machines.csv": Text("Machines", "设备状态"),
    "generated_stores.csv": Text("Stores", "门店销量"),
}
_TABS = {"data": Text("Data", "数据"), "results": Text("Results", "结果"), "earlier": Text("Earlier", "历史结果")}
_UPDATE_SECONDS = 0.3


class Page:
    def __init__(self, draft: Draft, store: Store, worker: Worker) -> None:
        self._draft, self._store, self._worker = draft, store, worker
        self._say = Language(draft.lang)
        self._form = Form(draft, store, self._say)
        self._live: ProgressView | None = None
        self._ending: Ending | None = None
        self._readings = 0
        self._show()
        ui.timer(_UPDATE_SECONDS, self._follow)
        if draft.data and not (draft.preview or draft.unreadable):
            # The page was reloaded while it read the file.
            ui.timer(0, self._read, once=True)

    @ui.refreshable_method
    def _show(self) -> None:
        draft, say = self._draft, self._say
        # The tag picks the Chinese forms of characters that Japanese shares.
        with ui.element().classes("page").props(f"lang={'zh-CN' if draft.lang == 'zh' else 'en'}"):
            with ui.element("aside"):
                with ui.element("header"):
                    ui.label("fitbook").classes("brand")
                    button("English" if draft.lang == "zh" else "中文", "translate", self._switch_language)
                with ui.element().classes("choices"):
                    self._source()
                    self._form.show()
                with ui.element("footer"):
                    self._action()
            with ui.element("main"):
                with ui.tabs().props("no-caps align=left").bind_value(draft, "tab") as self._tabs:
                    for name, title in _TABS.items():
                        ui.tab(name, say(title))
                with ui.tab_panels(self._tabs, value=draft.tab, keep_alive=False):
                    for name, view in (("data", self._data), ("results", self._results), ("earlier", self._earlier)):
                        with ui.tab_panel(name):
                            view()
                self._tabs.on_value_change(lambda event: self._earlier.refresh() if event.value == "earlier" else None)

    def _source(self) -> None:
        say = self._say
        title, hint = (
            say("Drop a table here", "将表格拖到这里"),
            say("or click to choose: CSV, Excel", "或点击选择：CSV、Excel"),
        )
        drop_zone(title, hint, self._take_upload)
        with ui.element().classes("samples"):
            ui.label(say("Samples", "示例数据")).classes("hint")
            for demo in DEMOS:
                button(say(_SAMPLE_NAMES.get(demo.file, demo.file)), on_click=partial(self._take_demo, demo))

    @ui.refreshable_method
    def _action(self) -> None:
        say, progress = self._say, self._worker.progress
        if progress and progress.ending is None:
            ui.button(say("Cancel", "取消"), on_click=progress.cancel).props("outline no-caps")
        else:
            start = ui.button(say("Start", "开始"), on_click=self._start).props("unelevated no-caps")
            start.enabled = self._draft.preview is not None

    @ui.refreshable_method
    def _data(self) -> None:
        show_data(self._draft, self._say, lambda: self._read())

    @ui.refreshable_method
    def _results(self) -> None:
        progress, self._live = self._worker.progress, None
        if progress and progress is not self._draft.seen and self._draft.opened is None:
            self._live = ProgressView(progress, self._say)
            return
        if self._worker.busy:
            back = self._say("Back to the running study", "返回正在进行的训练")
            button(back, "arrow_back", lambda: self._open(None)).classes("back")
        if self._ending:
            show_ending(self._ending, self._say)
        if self._draft.opened or not self._ending:
            show_report(self._store, self._draft.opened, self._say)

    @ui.refreshable_method
    def _earlier(self) -> None:
        show_earlier(self._store, self._say, lambda key: self._open(key))

    def _switch_language(self) -> None:
        self._draft.lang = self._say.code = "en" if self._draft.lang == "zh" else "zh"
        self._show.refresh()

    async def _take_upload(self, name: str, content: bytes) -> None:
        try:
            await self._take(await run.io_bound(self._store.keep, name, content))
        except OSError as error:
            ui.notify(sentence_for(error), type="negative")

    async def _take_demo(self, demo: Demo) -> None:
        folder = self._store.uploads / "samples"
        try:
            if not all((folder / name).exists() for name in (demo.file, demo.future) if name):
                await run.io_bound(write_demo_data, folder)
        except OSError as error:
            ui.notify(sentence_for(error), type="negative")
        else:
            await self._take(folder / demo.file, demo)

    async def _take(self, path: Path, demo: Demo | None = None) -> None:
        self._draft.use_file(path)
        self._tabs.value = "data"
        self._show_table()
        await self._read(demo)

    async def _read(self, demo: Demo | None = None) -> None:
        draft = self._draft
        assert draft.data is not None
        self._readings = mine = self._readings + 1
        read: Preview | str
        try:
            read = await run.io_bound(Preview.of, draft.data, dict(draft.reading))
        except Exception as error:
            read = sentence_for(error)
        if mine != self._readings:
            return  # A later file has overtaken this one.
        if isinstance(read, str):
            draft.preview, draft.unreadable = None, read
        else:
            draft.use_preview(read)
            if demo:
                draft.use_demo(demo, draft.data.parent)
        self._show_table()

    def _show_table(self) -> None:
        for part in (self._data, self._form.show, self._action):
            part.refresh()

    def _start(self) -> None:
        try:
            if not self._worker.busy:
                self._worker.start(self._draft.order())
        except Exception as error:
            self._open(None, Ending(sentence_for(error)))
        else:
            self._follow()

    def _follow(self) -> None:
        """Keep up with the study, whichever browser tab started it."""
        progress, draft = self._worker.progress, self._draft
        if progress is None or progress is draft.seen:
            return
        if ending := progress.ending:
            draft.seen = progress
            self._open(progress.key, ending if ending.error or ending.cancelled else None)
        elif progress is not draft.watched:
            draft.watched = progress
            self._open(None)
        elif self._live:
            self._live.update()

    def _open(self, key: str | None, ending: Ending | None = None) -> None:
        self._draft.opened, self._ending, self._tabs.value = key, ending, "results"
        self._results.refresh()
        self._action.refresh()
