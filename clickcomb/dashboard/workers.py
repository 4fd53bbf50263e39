"""A few threads ask the warehouse for all readers, side by side. What nobody waits for any longer is cancelled."""

import threading
import time
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, TypeVar

from cachetools import LRUCache

from ..common.days import today
from ..common.errors import Error, InputError
from ..common.options import Options
from ..reports import model
from ..warehouse import state
from ..warehouse.session import Warehouse, reading
from .answers import Memory, Session, SharingWarehouse

THREADS = 3
MOST_WAITING = 400
LOAD_SECONDS = 30  # for which the answers from before a load are kept while it runs
_KEPT_JOBS = 500
_WATCH_SECONDS = 0.25

T = TypeVar("T")


class Overloaded(Error):
    pass


@dataclass(eq=False)
class _Job:
    key: Hashable
    stamp: object
    wanted_until: float = 0
    is_cancelled: bool = False
    version: str = ""  # of the memory that it ran with
    future: Future[Any] = field(init=False)


class Workers:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._cleanup = ExitStack()
        self._watched = self._cleanup.enter_context(reading(replace(options, hive=None)))  # it opens no engine
        self._pool = ThreadPoolExecutor(THREADS, "clickcomb-query")
        self._idle: list[tuple[SharingWarehouse, ExitStack]] = []
        self._running: dict[_Job, Warehouse] = {}
        self._lock = threading.Condition()
        self._state_file: object = None
        self._remembered: tuple[object, date] | None = None  # the state and the date that the memory is of
        self._current_at = 0.0  # when those last held
        self._jobs: LRUCache[Hashable, _Job] = LRUCache(_KEPT_JOBS)
        self._waiting = threading.Semaphore(MOST_WAITING)
        self._is_closing = self._is_closed = False
        self.memory = Memory()
        threading.Thread(target=self._cancel_unwanted, name="clickcomb-cancel", daemon=True).start()

    @property
    def model(self) -> model.Model:
        with self._lock:
            return model.of(self._watched)

    def refresh(self) -> None:
        """Forget every answer if the warehouse has changed, or the date on which periods such as yesterday depend.

        A load saves the state at each of its steps, so the answers from before it serve until it has finished.
        """
        with self._lock:
            state_file = state.entry(self._watched.storage)
            if state_file != self._state_file:
                self._watched.read_state()
                self._state_file = state_file
            stored, day = self._watched.state, today(self._watched.settings.timezone)
            if (state_file, day) != self._remembered:
                is_loading = bool(stored.moves or stored.stale_raw_days or stored.unbuilt_days())
                if is_loading and self._remembered and time.monotonic() < self._current_at + LOAD_SECONDS:
                    return
                self._remembered, self.memory = (state_file, day), Memory(is_loading)
            self._current_at = time.monotonic()

    def submit(self, key: Hashable, work: Callable[[Session], T], seconds: float, stamp: object = None) -> Future[T]:
        """Readers who ask for the same key share one job. It is cancelled once the seconds of them all are over.

        Its answer holds until the warehouse changes, or the `stamp`.
        """
        with self._lock:
            job = self._jobs.get(key)
            # One that still runs is shared whatever its version, or between two loads a slow page would never be whole.
            if job is None or (job.future.done() and (job.version, job.stamp) != (self.memory.version, stamp)):
                if not self._waiting.acquire(blocking=False):
                    raise Overloaded(f"{MOST_WAITING} questions are waiting already. Try again in a moment.")
                job = self._jobs[key] = _Job(key, stamp)
                job.future = self._pool.submit(self._run, job, work)
            job.wanted_until = max(job.wanted_until, time.monotonic() + seconds)
            return job.future

    def submit_all(
        self, works: Mapping[Hashable, Callable[[Session], T]], seconds: float, stamps: Mapping[Hashable, object]
    ) -> list[Future[T]]:
        """They keep together in the queue. Among those of other pages, each page would be as late as the last."""
        with self._lock:
            return [self.submit(key, work, seconds, stamps.get(key)) for key, work in works.items()]

    def forget(self, key: Hashable) -> None:
        """For a failure that has been shown, so that the next request tries again, and for a large answer."""
        with self._lock:
            self._jobs.pop(key, None)

    def _run(self, job: _Job, work: Callable[[Session], T]) -> T:
        self._waiting.release()
        with self._lock:
            if self._is_unwanted(job):
                raise CancelledError
            opened = self._idle.pop() if self._idle else None  # the latest has the most tables in memory
        if opened:
            try:
                return self._run_on(*opened, job, work)
            except InputError:
                raise
            except Error:  # a server ends a session that has been idle, so a new one gets a try
                if job.is_cancelled:
                    raise
        cleanup = ExitStack()
        try:
            warehouse = SharingWarehouse(self._options, cleanup, None)
        except BaseException:
            cleanup.close()
            raise
        return self._run_on(warehouse, cleanup, job, work)

    def _run_on(self, warehouse: SharingWarehouse, cleanup: ExitStack, job: _Job, work: Callable[[Session], T]) -> T:
        """The session is kept for the next job, unless it has failed or was cancelled."""
        is_sound = True
        try:
            warehouse.memory = self.memory  # taken first, so that the session is at least as new
            job.version = warehouse.memory.version
            warehouse.refresh()
            warehouse.engine  # noqa: B018  # opened here, before another thread can cancel it
            with self._lock:
                self._running[job] = warehouse
                self._lock.notify()
            return work(Session(warehouse, warehouse.memory))
        except Error as error:
            is_sound = isinstance(error, InputError)
            raise
        finally:
            with self._lock:
                self._running.pop(job, None)
                if is_sound := is_sound and not job.is_cancelled:
                    self._idle.append((warehouse, cleanup))
            if not is_sound:
                cleanup.close()

    def _is_unwanted(self, job: _Job) -> bool:
        if self._is_closing or time.monotonic() > job.wanted_until:
            job.is_cancelled = True
            if self._jobs.get(job.key) is job:
                del self._jobs[job.key]
        return job.is_cancelled

    def _cancel_unwanted(self) -> None:
        """It sleeps for as long as nothing runs."""
        with self._lock:
            while not self._is_closed:
                self._lock.wait(_WATCH_SECONDS if self._running else None)
                for job, warehouse in self._running.items():
                    if self._is_unwanted(job):
                        warehouse.engine.cancel()

    def close(self) -> None:
        self._is_closing = True
        self._pool.shutdown(cancel_futures=True)
        with self._lock:
            self._is_closed = True
            self._lock.notify()
        for _, cleanup in self._idle:
            cleanup.close()
        self._cleanup.close()
