"""The one source of chart images. Each is drawn once, in a worker process if one was started."""

from __future__ import annotations

import gc
import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

    from fitbook.plugin import Chart

    Order = tuple[Chart, int, str]

_lock = threading.RLock()
_drawn: WeakKeyDictionary[Chart, dict[tuple[int, str], bytes]] = WeakKeyDictionary()
_worker: Connection[Any, Any] | None = None
_ordered: list[Order] = []


def start_worker() -> None:
    """Have another core import matplotlib while this one trains."""
    global _worker
    from loky.backend import get_context

    with _lock, suppress(OSError):
        if _worker is None:
            # A daemon on a bare pipe, because a pool waits for its workers at exit. This one is killed then, and
            # if the command is killed first, the closed pipe ends it.
            context = get_context("loky")
            ours, theirs = context.Pipe()
            context.Process(target=_serve, args=(theirs,), daemon=True, env={"OPENBLAS_NUM_THREADS": "1"}).start()
            theirs.close()
            _worker = ours


def order(charts: Sequence[Chart], dpi: int, file_format: str = "png") -> None:
    """Let the worker start on the charts while the caller does something else."""
    global _worker
    # If another thread holds the lock, it is having the charts drawn already.
    if not _lock.acquire(blocking=False):
        return
    try:
        orders = [(chart, dpi, file_format) for chart in charts if (dpi, file_format) not in _drawn.get(chart, {})]
        if _worker is not None and orders and not _ordered:
            _worker.send(orders)
            _ordered.extend(orders)
    except OSError:
        _worker = None
    finally:
        _lock.release()


def images(charts: Sequence[Chart], dpi: int, file_format: str = "png") -> list[bytes]:
    with _lock:
        _collect()
        order(charts, dpi, file_format)
        _collect()
        for chart in charts:
            if (dpi, file_format) not in _drawn.setdefault(chart, {}):
                from fitbook_exporters.drawing import draw

                _drawn[chart][dpi, file_format] = draw(chart, dpi, file_format)
        return [_drawn[chart][dpi, file_format] for chart in charts]


def _collect() -> None:
    global _worker
    if _worker is None or not _ordered:
        return
    # Until it has answered, the worker is not to be trusted. Without it the charts are drawn here, which also
    # brings the error that ended it to light.
    worker, orders, _worker = _worker, _ordered.copy(), None
    _ordered.clear()
    with suppress(EOFError, OSError):
        for (chart, dpi, file_format), image in zip(orders, worker.recv(), strict=True):
            _drawn.setdefault(chart, {})[dpi, file_format] = image
        _worker = worker


def _serve(connection: Connection[Any, Any]) -> None:
    silence = os.open(os.devnull, os.O_WRONLY)
    os.dup2(silence, 1)
    os.dup2(silence, 2)
    # Nothing that an import makes is garbage, so looking for some only slows the start.
    gc.disable()
    from fitbook_exporters.drawing import draw, warm_up

    warm_up()
    gc.freeze()
    gc.enable()
    while True:
        connection.send([draw(*wanted) for wanted in connection.recv()])
