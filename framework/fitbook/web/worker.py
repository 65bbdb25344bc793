"""The server's side of the worker process, which stays warm between studies and is replaced after a crash."""

from __future__ import annotations

import multiprocessing
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field

import psutil

from fitbook.errors import FitbookError
from fitbook.host.training import Monitor
from fitbook.studies.folder import SUMMARY, ResultsFolder
from fitbook.web.order import Order
from fitbook.web.store import Store
from fitbook.web.training import CANCEL, READING, Ending, end_processes, take_orders
from fitbook.wording import Text

_POLL_SECONDS = 0.2
# A study that reports nothing for this long after a cancel costs the warm process.
_GRACE_SECONDS = 3
_CRASHED = Text(
    "The training process crashed or ran out of memory. Change a setting and start again.",
    "训练进程崩溃或内存不足。请调整设置后重新开始。",
)


@dataclass(eq=False)
class Progress(Monitor):
    """One study so far. A thread writes it, and every open page reads it."""

    order: Order
    description: str = READING
    losses: list[tuple[int, float, float | None]] = field(default_factory=list)
    """Of the latest fit."""
    count: tuple[int, int] | None = None
    counts_epochs: bool = False
    started: float = field(default_factory=time.monotonic)
    cancelled_at: float | None = None
    key: str | None = None
    """Of its results in the store."""
    ending: Ending | None = None

    def stage(self, description: str) -> None:
        self.description, self.count = description, None

    def epoch(self, number: int, total: int, loss: float, val_loss: float | None = None) -> None:
        if self.losses and number <= self.losses[-1][0]:
            self.losses = []
        self.losses.append((number, loss, val_loss))
        self.count, self.counts_epochs = (number, total), True

    def finished(self, number: int, total: int) -> None:
        self.count, self.counts_epochs = (number, total), False

    def cancel(self) -> None:
        self.cancelled_at = self.cancelled_at or time.monotonic()


class Worker:
    """Runs one study at a time."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.progress: Progress | None = None
        self._follower: threading.Thread | None = None
        self._closing = False
        self._spawn()

    @property
    def busy(self) -> bool:
        return self.progress is not None and self.progress.ending is None

    def start(self, order: Order) -> None:
        if self.busy:
            raise FitbookError("Another study is still running.")
        # Claimed on this side, so that it is cleared away even if the process dies.
        folder = self._store.claim(order.name)
        self.progress = Progress(order)
        self._follower = threading.Thread(target=self._follow, args=(self.progress, folder), daemon=True)
        self._follower.start()

    def close(self) -> None:
        self._closing = True
        if self._follower:
            self._follower.join()
        self._end_process()

    def _spawn(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._connection, theirs = context.Pipe()
        # Not a daemon, which may not start the processes of a comparison.
        self._process = context.Process(target=take_orders, args=(theirs,), name="fitbook-worker")
        self._process.start()
        self._descendants: set[psutil.Process] = set()
        theirs.close()

    def _follow(self, progress: Progress, folder: ResultsFolder) -> None:
        ending = Ending(_CRASHED)
        try:
            with folder:
                ending = self._see_through(progress, folder)
            if (folder.path / SUMMARY).exists():
                progress.key = folder.path.name
        finally:
            progress.ending = ending

    def _see_through(self, progress: Progress, folder: ResultsFolder) -> Ending:
        if not self._process.is_alive():
            self._replace_process()
        told, looked = False, 0.0
        with suppress(EOFError, OSError):
            self._connection.send((progress.order, folder))
            while self._process.is_alive() and not self._closing:
                if time.monotonic() > looked + _POLL_SECONDS:
                    self._note_descendants()
                    looked = time.monotonic()
                if progress.cancelled_at and not told:
                    self._connection.send(CANCEL)
                    told = True
                if progress.cancelled_at and time.monotonic() > progress.cancelled_at + _GRACE_SECONDS:
                    break
                if self._connection.poll(_POLL_SECONDS):
                    if isinstance(message := self._connection.recv(), Ending):
                        return message
                    getattr(progress, message[0])(*message[1:])
        self._replace_process()
        return Ending(cancelled=True) if progress.cancelled_at else Ending(_CRASHED)

    def _note_descendants(self) -> None:
        """Once the process has crashed, nothing says whose children they were."""
        with suppress(psutil.Error):
            if self._process.is_alive():
                self._descendants = set(psutil.Process(self._process.pid).children(recursive=True))

    def _replace_process(self) -> None:
        self._end_process()
        if not self._closing:
            self._spawn()

    def _end_process(self) -> None:
        self._note_descendants()
        self._process.kill()
        self._process.join()
        self._connection.close()
        end_processes(self._descendants)
        self._descendants = set()
