"""What runs in the worker process: it takes orders from a pipe, and sends back what happens."""

from __future__ import annotations

import multiprocessing
import os
import queue
import signal
import threading
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

import psutil

from fitbook.errors import sentence_for
from fitbook.host.registry import Registry
from fitbook.host.training import Monitor
from fitbook.settings import OutputSettings
from fitbook.studies.folder import ResultsFolder
from fitbook.web.order import Order
from fitbook.wording import Text

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

    import pandas as pd

CANCEL = "cancel"
READING = Text("Reading the data", "正在读取数据")


class Ending(NamedTuple):
    error: str | None = None
    sheet: pd.DataFrame | None = None
    """Future values for the user to fill in."""
    cancelled: bool = False


class _Cancelled(BaseException):
    """Not an `Exception`, which a comparison would take for one model's failure."""


class _Relay(Monitor):
    """Repeats each call to the server's own monitor, and stops the study at the first one after a cancel."""

    def __init__(self, connection: Connection[Any, Any]) -> None:
        self.cancelled = threading.Event()
        self._connection, self._lock = connection, threading.Lock()

    def stage(self, description: str) -> None:
        self._relay("stage", description)

    def epoch(self, number: int, total: int, loss: float, val_loss: float | None = None) -> None:
        self._relay("epoch", int(number), int(total), float(loss), None if val_loss is None else float(val_loss))

    def finished(self, number: int, total: int) -> None:
        self._relay("finished", number, total)

    def _relay(self, *call: Any) -> None:
        if self.cancelled.is_set():
            raise _Cancelled
        with self._lock:
            self._connection.send(call)


def take_orders(connection: Connection[Any, Any]) -> None:
    # Ctrl-C reaches every process in the terminal; the server ends this one.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    orders: queue.SimpleQueue[tuple[Order, ResultsFolder, _Relay]] = queue.SimpleQueue()

    def listen() -> None:
        relay = _Relay(connection)
        try:
            while True:
                if (message := connection.recv()) == CANCEL:
                    relay.cancelled.set()
                else:
                    relay = _Relay(connection)
                    order, folder = message
                    orders.put((order, folder, relay))
        finally:
            # The pipe closes with the server, even one that was killed. A daemon may start no process, which keeps a
            # comparison from replacing the workers that end here.
            multiprocessing.current_process().daemon = True
            end_processes(psutil.Process().children(recursive=True))
            os._exit(0)

    listener = threading.Thread(target=listen, daemon=True)
    listener.start()
    # While the user is still choosing a file.
    import_module("fitbook.studies.result")
    with suppress(ConnectionError):
        while True:
            connection.send(_carry_out(*orders.get()))
    listener.join()


def _carry_out(order: Order, folder: ResultsFolder, monitor: Monitor) -> Ending:
    try:
        monitor.stage(READING)
        Registry(order.plugins).warm_up(OutputSettings(export=order.settings.get("export", ())).export)
        result = order.call(monitor)
        monitor.stage(Text("Writing the results", "正在写入结果"))
        result.export_into(folder)
    except _Cancelled:
        return Ending(cancelled=True)
    except Exception as error:
        return Ending(sentence_for(error), getattr(error, "sheet", None))
    return Ending()


def end_processes(processes: Iterable[psutil.Process]) -> None:
    """Asks first: a resource tracker ignores that, frees the others' semaphores, and then leaves by itself."""
    remaining = list(processes)
    for end in (psutil.Process.terminate, psutil.Process.kill):
        for process in remaining:
            with suppress(psutil.Error):
                end(process)
        remaining = psutil.wait_procs(remaining, timeout=0.5)[1]
