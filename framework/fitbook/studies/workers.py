"""Runs fits here, in local processes or on a Dask cluster. Each worker gets the study once."""

from __future__ import annotations

import copy
import os
import pickle
import threading
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor, as_completed
from contextlib import ExitStack, suppress
from functools import cached_property
from typing import Any, Self, TypeVar
from weakref import WeakKeyDictionary

from fitbook.errors import FitbookError, InputError, sentence_for
from fitbook.host.training import Monitor
from fitbook.job import Job
from fitbook.studies.study import Study

T = TypeVar("T")
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_CONNECT_SECONDS = 30
_held: Study | None = None


class Workers:
    """A task is a function of `(study, monitor, *arguments)`. Only one that runs here reports its epochs."""

    def __init__(self, study: Study, job: Job, tasks: int, monitor: Monitor, *, threads: bool = False) -> None:
        """With `threads`, two tasks may share this process."""
        self._threads = threads
        self._study, self._job, self._tasks, self._monitor = study, job, tasks, monitor
        self._stack = ExitStack()
        self._submit: Callable[..., Future[Any]] = self._run_here
        self._submit_alone = self._submit
        self._calls = WeakKeyDictionary[Future[Any], tuple[Any, ...]]()
        self.size, self.share_memory = 1, True

    def __enter__(self) -> Self:
        settings = self._job.settings
        if settings.scheduler:
            self._connect(settings.scheduler)
        elif self._tasks > 1 and settings.jobs != 1:
            from loky import cpu_count

            size = min(settings.jobs or cpu_count(), self._tasks)
            # Starting a process and importing its libraries costs more than two fits save.
            if size > 1 and self._tasks > 2:
                self._start_processes(size, max(cpu_count() // size, 1))
            elif size > 1 and self._threads:
                self._start_threads(size)
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def submit(self, task: Callable[..., T], *arguments: Any) -> Future[T]:
        future = self._submit(task, *arguments)
        self._calls[future] = (task, *arguments)
        return future

    def result(self, future: Future[T]) -> T:
        """One task's crash ends every task in flight. Each gets a second run alone, where only the culprit fails."""
        if isinstance(future.exception(), BrokenExecutor):
            future = self._submit_alone(*self._calls[future])
        try:
            return future.result()
        except BrokenExecutor as error:
            raise describe_failure(error) from error

    def map(self, task: Callable[..., T], arguments: Sequence[Sequence[Any]]) -> list[T]:
        if self._submit == self._run_here:
            return [task(self._study, self._monitor, *each) for each in arguments]
        futures, results = [self.submit(task, *each) for each in arguments], {}
        for number, future in enumerate(as_completed(futures), 1):
            results[future] = self.result(future)
            if not self.share_memory:
                self._monitor.finished(number, len(futures))
        return [results[future] for future in futures]

    def _run_here(self, task: Callable[..., T], *arguments: Any) -> Future[T]:
        future: Future[T] = Future()
        try:
            future.set_result(task(self._study, self._monitor, *arguments))
        except Exception as error:
            future.set_exception(error)
        return future

    def _start_threads(self, size: int) -> None:
        pool, stop = self._stack.enter_context(ThreadPoolExecutor(size)), threading.Event()
        self._stack.callback(stop.set)
        monitors = iter([_Stoppable(self._monitor, stop)])
        self.size = size
        self._submit = lambda task, *arguments: pool.submit(
            task, self._study, next(monitors, _Stoppable(Monitor(), stop)), *arguments
        )

    def _start_processes(self, size: int, threads: int) -> None:
        limits = {name: os.environ.get(name, str(threads)) for name in _THREAD_LIMITS}
        self.size, self.share_memory = size, False
        self._submit, self._submit_alone = self._pool(size, limits), self._pool(1, limits)

    def _pool(self, size: int, limits: dict[str, str]) -> Callable[..., Future[Any]]:
        """Submits to processes that start on first use, and again after a crash has taken them down."""
        from loky import ProcessPoolExecutor

        pool: Any = None

        def submit(*call: Any) -> Any:
            nonlocal pool
            if pool is not None:
                with suppress(BrokenExecutor):
                    return pool.submit(_with_held_study, *call)
            pool = ProcessPoolExecutor(size, initializer=_hold, initargs=(self._study,), env=limits)
            self._stack.callback(pool.shutdown, kill_workers=True)
            return pool.submit(_with_held_study, *call)

        return submit

    def _connect(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise FitbookError("--scheduler needs Dask: install fitbook with its `dask` extra.") from None
        try:
            client = self._stack.enter_context(Client(address, timeout=_CONNECT_SECONDS, set_as_default=False))
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask worker could be reached through --scheduler {address}: {error}") from error
        # As a task, which the scheduler can repeat. Scattered data dies with its worker, since Dask drops spare copies.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            study = client.submit(copy.copy, _Parcel(self._study), pure=False)
        executor = client.get_executor(pure=False)
        self._stack.callback(executor.shutdown, wait=False)
        self.size, self.share_memory = self._job.settings.jobs or len(client.nthreads()), False
        self._submit = lambda task, *arguments: executor.submit(_with_parcels, study, _Parcel((task, arguments)))


def describe_failure(error: Exception) -> FitbookError:
    """Why a task failed, in a sentence."""
    if isinstance(error, BrokenExecutor):
        return FitbookError("A worker process crashed or ran out of memory. A lower --jobs needs less of it.")
    return error if isinstance(error, FitbookError) else FitbookError(sentence_for(error))


class _Parcel:
    """Hides its contents from Dask, which takes tuples for tasks and sends a one-file plugin by its name alone."""

    def __init__(self, contents: object) -> None:
        import cloudpickle

        self._packed: bytes = cloudpickle.dumps(contents)

    def __getstate__(self) -> dict[str, bytes]:
        return {"_packed": self._packed}

    @cached_property
    def contents(self) -> Any:
        return pickle.loads(self._packed)


def _with_parcels(study: _Parcel, call: _Parcel) -> Any:
    task, arguments = call.contents
    return task(study.contents, Monitor(), *arguments)


class _Stoppable(Monitor):
    """Ends a thread's training once its result is no longer wanted, as after Ctrl-C."""

    def __init__(self, inner: Monitor, stop: threading.Event) -> None:
        self._inner, self._stop = inner, stop

    def epoch(self, number: int, total: int, loss: float, val_loss: float | None = None) -> None:
        if self._stop.is_set():
            raise FitbookError("Training was stopped.")
        self._inner.epoch(number, total, loss, val_loss)


def _hold(study: Study) -> None:
    import signal

    global _held
    _held = study
    # Ctrl-C reaches every process in the terminal; the main one ends its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _with_held_study(task: Callable[..., T], *arguments: Any) -> T:
    return task(_held, Monitor(), *arguments)
