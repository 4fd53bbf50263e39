"""A few threads ask the warehouse for all readers. A request waits for them only so long, and can come back."""

import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, TypeVar

from cachetools import LRUCache

from ..common.days import today
from ..common.errors import Error, InputError
from ..common.options import Options
from ..warehouse import state
from ..warehouse.session import reading
from .answers import Memory, Session

_HIVE_THREADS = 3  # the embedded engine needs one, since it uses every core, and keeps small tables in its session
MOST_WAITING = 400
_KEPT_JOBS = 500
_GRACE_SECONDS = 5  # for a page to ask again for what it still lacks

T = TypeVar("T")


class Overloaded(Error):
    pass


@dataclass
class _Job:
    wanted_until: float = 0
    has_begun: bool = False
    future: Future[Any] = field(init=False)


class Workers:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._cleanup = ExitStack()
        self._watched = self._cleanup.enter_context(reading(replace(options, hive=None)))  # it opens no engine
        self._pool = ThreadPoolExecutor(_HIVE_THREADS if options.hive else 1, "clickcomb-query")
        self._sessions: dict[int, tuple[Session, ExitStack]] = {}  # by thread
        self._lock = threading.Lock()
        self._state_file: list[object] = []
        self._today = date.min
        self._memory = Memory()
        self._jobs: LRUCache[Hashable, _Job] = LRUCache(_KEPT_JOBS)
        self._waiting = threading.Semaphore(MOST_WAITING)

    def refresh(self) -> None:
        """Forget every answer if the warehouse has changed, or the date on which periods such as yesterday depend."""
        folder, _, name = state.PATH.rpartition("/")
        with self._lock:
            state_file: list[object] = [each for each in self._watched.storage.entries(folder) if each.name == name]
            if state_file != self._state_file:
                self._watched.read_state()  # for the time zone
            now = today(self._watched.settings.timezone)
            if (state_file, now) != (self._state_file, self._today):
                self._state_file, self._today, self._memory = state_file, now, Memory()
                for key in [key for key, job in self._jobs.items() if job.has_begun]:
                    del self._jobs[key]

    def submit(self, key: Hashable, work: Callable[[Session], T], seconds: float) -> Future[T]:
        """Readers who ask for the same key share one job. It is dropped if nobody waits for it when its turn comes."""
        with self._lock:
            if (job := self._jobs.get(key)) is None:
                if not self._waiting.acquire(blocking=False):
                    raise Overloaded(f"{MOST_WAITING} questions are waiting already. Try again in a moment.")
                job = self._jobs[key] = _Job()
                job.future = self._pool.submit(self._run, key, job, work)
            job.wanted_until = max(job.wanted_until, time.monotonic() + seconds + _GRACE_SECONDS)
            return job.future

    def forget(self, key: Hashable) -> None:
        """For a failure that has been shown, so that the next request tries again, and for a large answer."""
        with self._lock:
            self._jobs.pop(key, None)

    def _run(self, key: Hashable, job: _Job, work: Callable[[Session], T]) -> T:
        self._waiting.release()
        with self._lock:
            job.has_begun = True
            if time.monotonic() > job.wanted_until:
                self._jobs.pop(key, None)
                raise CancelledError
        session, cleanup = self._sessions.get(threading.get_ident()) or (None, ExitStack())
        if session and session.memory is self._memory:
            try:
                return work(session)
            except InputError:
                raise
            except Error:
                pass  # a server ends a session that has been idle, so a new one gets a try
        self._sessions.pop(threading.get_ident(), None)
        cleanup.close()
        memory = self._memory  # taken first, so that the session is at least as new
        session = Session(cleanup.enter_context(reading(self._options)), memory)
        self._sessions[threading.get_ident()] = session, cleanup
        return work(session)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        for _, cleanup in self._sessions.values():
            cleanup.close()
        self._cleanup.close()
