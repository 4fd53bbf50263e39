"""`--follow`: loads the files that have changed, round after round. A round is an ordinary load, lock and all."""

import _thread
import logging
import re
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pathlib import Path

from cachetools import TTLCache

from ..common import log
from ..common.errors import Error, InputError, from_os
from ..common.options import Options
from ..common.phrases import count, span
from ..ingest import intake
from ..ingest.watching import Statuses, Watch
from ..storage import Entry, open_storage
from ..warehouse import state
from .load import RefusedFiles
from .summary import Summary

INTERVAL_SECONDS = 2.0
_LONGEST_RETRY_SECONDS = 30
_ADVICE_SECONDS = 60
_IDLE_SHARE = 0.007  # of a core. Folders that take longer to list are listed less often
_FIGURE = re.compile(r"(?<![^\s(])\d[\d,.%]*(?![^\s)])")


class Follower:
    def __init__(
        self,
        options: Options,
        paths: Sequence[Path],
        load: Callable[[list[Path], bool], Summary],
        interval: float,
        stop: threading.Event | None = None,
    ) -> None:
        if not 0 < interval <= 86_400:
            raise InputError(f"--interval is {interval:g}; expected seconds, above 0 and up to 86400.")
        self._options, self._load, self._interval = options, load, interval
        self._stop = stop or threading.Event()
        self._watch = Watch(paths, Path(options.warehouse).resolve())
        self._messages = _Messages()
        self._config_status: str | None = None  # until the first round has ended
        self._failure, self._retry_seconds = "", 0.0
        self._advised_at = 0.0
        self._state_file: Entry | None = None  # as the latest round left it
        self.summary = Summary()  # of the latest round
        for path in self._watch.unmatched():
            log.warn(f"there is no {path} yet. It is loaded when it appears.")

    def is_stalled(self) -> bool:
        """Whether there are logs that it cannot load. Two failures in a row may be a short wait for the lock."""
        return self._retry_seconds >= min(4 * self._interval, _LONGEST_RETRY_SECONDS) or self._watch.misses_lines

    def run(self) -> None:
        """Until `stop` is set. A KeyboardInterrupt comes through once the round has ended."""
        while not self._stop.wait(self.step()):
            pass

    def step(self) -> float:
        """A round, if anything has changed. Gives the seconds until the next."""
        began, listing = time.thread_time(), 0.0
        try:
            changes, config = self._watch.changes(), self._options.config
            config_status = intake.file_status(config) or "unknown" if config else ""
            listing = time.thread_time() - began
            if changes or config_status != self._config_status or self._failure:
                self._round(changes, config_status)
                self._config_status = config_status
        except (Error, OSError) as raised:
            error = from_os(raised) if isinstance(raised, OSError) else raised
            if isinstance(error, InputError) and self._config_status is None:
                raise  # the command itself is wrong
            if _without_figures(str(error)) != self._failure:
                log.error(f"{error}\nNothing new is loaded until that is mended. --follow keeps trying by itself.")
            self._failure = _without_figures(str(error))
            self._retry_seconds = min(2 * self._retry_seconds or self._interval, _LONGEST_RETRY_SECONDS)
        return max(self._interval, self._retry_seconds, listing / _IDLE_SHARE)

    def _round(self, changes: Statuses, config_status: str) -> None:
        """Every file is offered again after new settings, another command's write, or a restore."""
        is_first, stored = self._config_status is None, self._stored()
        if self._state_file and not stored:  # a new one would lack its settings, such as those for privacy
            raise Error(f"the warehouse {self._options.warehouse} has gone. Restore it, or start this command again.")
        is_as_left = (stored, config_status) == (self._state_file, self._config_status)
        files = list(changes) if is_as_left else self._watch.files
        refused: list[Path] = []
        with_advice = any(map(self._watch.is_new, changes)) or time.monotonic() - self._advised_at > _ADVICE_SECONDS
        self._advised_at = time.monotonic() if with_advice else self._advised_at
        with _interrupts_deferred(), self._messages.filtered(is_brief=not is_first or bool(self._failure)):
            try:
                if files or not is_first or self._has_data():
                    self.summary = self._load(files, with_advice)
            except RefusedFiles as error:
                self.summary, refused = error.summary, [file for file in files if str(file) in error.paths]
        self._state_file = self._stored()
        self._watch.note(changes, files, refused)
        if self._failure:
            log.info("Loading again.")
        self._failure, self._retry_seconds, done = "", 0.0, self.summary
        if is_first:
            log.info("Following until Ctrl-C.")
        elif days := done.built_days:
            log.info(
                f"{time.strftime('%H:%M:%S')} Built {span(days[0], days[-1])}:"
                f" {count(done.pageviews, 'pageview')}, {count(done.visits, 'visit')}."
            )

    def _stored(self) -> Entry | None:
        return state.entry(open_storage(self._options.warehouse))

    def _has_data(self) -> bool:
        with suppress(Error, OSError):  # a round says what is wrong
            return bool(open_storage(self._options.warehouse).days("dws_hour"))
        return False

    @contextmanager
    def in_background(self) -> Iterator[None]:
        """Enters once the warehouse has a day to show. A fault that ends the following interrupts the body too."""
        pause = self.step()
        if not self._has_data():
            log.info("The dashboard starts once a request has been loaded.")
        while not self._has_data():
            time.sleep(pause)
            pause = self.step()
        outcome: Future[None] = Future()

        def go_on() -> None:
            try:
                self.run()
                outcome.set_result(None)
            except BaseException as fault:
                outcome.set_exception(fault)
                _thread.interrupt_main(*_stop_signals()[:1])

        threading.Thread(target=go_on, daemon=True).start()
        try:
            yield
        finally:
            self._stop.set()
            outcome.result()


class _Messages(logging.Filter):
    """Lets a warning through once a day, however many rounds repeat it."""

    def __init__(self) -> None:
        self._told: TTLCache[str, bool] = TTLCache(10_000, 86_400)

    @contextmanager
    def filtered(self, is_brief: bool) -> Iterator[None]:
        self._thread, self._is_brief = threading.get_ident(), is_brief
        log.LOGGER.addFilter(self)
        try:
            yield
        finally:
            log.LOGGER.removeFilter(self)

    def filter(self, record: logging.LogRecord) -> bool:
        if record.thread != self._thread:
            return True
        message = record.getMessage()
        if record.levelno < logging.WARNING:
            return not self._is_brief or message.startswith("New settings")
        if _without_figures(message) in self._told:
            return False
        self._told[_without_figures(message)] = True
        return True


def _without_figures(message: str) -> str:
    """What stays the same in a message about a growing file."""
    return _FIGURE.sub("", message.partition("\n")[0])


def _stop_signals() -> list[signal.Signals]:
    """Those that raise KeyboardInterrupt. A shell has its background jobs ignore SIGINT."""
    return [each for each in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(each) is signal.default_int_handler]


@contextmanager
def _interrupts_deferred() -> Iterator[None]:
    """So that a stop leaves no day half built. A second one is heeded at once, and the next load finishes the work."""
    stops = _stop_signals() if threading.current_thread() is threading.main_thread() else []
    received: list[int] = []

    def defer(number: int, _: object) -> None:
        if received:
            raise KeyboardInterrupt
        received.append(number)
        with suppress(RuntimeError):  # stderr is in the middle of another message
            log.warn("stopping after this load. Ctrl-C again stops at once.")

    for number in stops:
        signal.signal(number, defer)
    try:
        yield
    finally:
        for number in stops:
            signal.signal(number, signal.default_int_handler)
        if received:
            raise KeyboardInterrupt
