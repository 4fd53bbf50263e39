"""`--follow`: what a round costs, how soon it is on the page, and whether anything grows over many rounds."""

import re
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import requests
from measuring import cpu_seconds, measure, resident_kib

NEW_LINES = 15
_ROUNDS = 7
_IDLE_SECONDS = 20
_ROUNDS_A_PAGE = 20
Command = Sequence[str | Path]


@contextmanager
def _running(command: Command) -> Iterator[tuple[int, Callable[[str], str]]]:
    """Its process id, and a function that waits for its next message with this pattern."""
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process.pid, lambda said: next(m[0] for line in process.stderr or () if (m := re.search(said, line)))
        finally:
            process.terminate()


def _growing(whole: Path, log: Path, steps: int) -> Callable[[], None]:
    """Writes all but the last lines of a log. Each call then adds some."""
    lines = whole.read_bytes().splitlines(keepends=True)
    log.write_bytes(b"".join(lines[: -steps * NEW_LINES]))
    del lines[: -steps * NEW_LINES]

    def grow() -> None:
        with log.open("ab") as file:
            file.write(b"".join(lines[:NEW_LINES]))
        del lines[:NEW_LINES]

    return grow


def ticks(clickcomb: Command, whole: Path, log: Path) -> None:
    """A follower and one-off loads take turns. The one-off has a copy of the log and of the warehouse."""
    *program, warehouse = clickcomb
    grow = _growing(whole, log, 2 * _ROUNDS + 1)
    with _running([*clickcomb, "load", "--follow", log]) as (pid, heard):
        heard("Following")
        subprocess.run(["cp", "-a", warehouse, other := f"{warehouse}-one-off"], check=True)
        followed, alone = [], []
        for _ in range(_ROUNDS):
            before = cpu_seconds(pid)
            grow()
            heard(r"\d Built")
            followed.append(cpu_seconds(pid) - before)
            alone.append(measure([*program, other, "load", log]).cpu_seconds)
        before = cpu_seconds(pid)
        time.sleep(_IDLE_SECONDS)
        idle = (cpu_seconds(pid) - before) / _IDLE_SECONDS
    print(
        f"{NEW_LINES} new lines: {median(followed):.2f} CPU-s under --follow and {median(alone):.2f} as a one-off load,"
        f" which is {median(followed) / median(alone):.2f}. Idle: {idle:.2%} of a core"
    )
    with _running([*clickcomb, "serve", "--port", "0", "--follow", log]) as (_, heard):
        url, waits = heard(r"http://\S+/"), []

        def count() -> str:
            return requests.get(f"{url}api/query?metric=requests&include_bots=1&period=all", timeout=60).text

        for _ in range(_ROUNDS):
            old, began = count(), time.perf_counter()
            grow()
            heard(r"\d Built")
            while count() == old or 'aria-busy="true"' in requests.get(url, timeout=60).text:
                time.sleep(0.2)
            waits.append(time.perf_counter() - began)
    print(f"from the log to the whole page: {median(waits):.1f} s, and {max(waits):.1f} s at the most")


def endurance(clickcomb: Command, whole: Path, log: Path, rounds: int) -> None:
    """The log's days are all alike, so memory that grows is a leak. A reader asks for the page now and then."""
    grow = _growing(whole, log, rounds)
    with _running([*clickcomb, "serve", "--port", "0", "--follow", "--interval", "0.1", log]) as (pid, heard):
        url = heard(r"http://\S+/")
        for number in range(1, rounds + 1):
            grow()
            heard(r"\d Built")
            while number % _ROUNDS_A_PAGE == 0 and 'aria-busy="true"' in requests.get(url, timeout=60).text:
                pass
            if number % max(1, rounds // 10) == 0:
                files = sum(1 for _ in Path(clickcomb[-1]).rglob("*"))
                held = sum(1 for _ in Path(f"/proc/{pid}/fd").iterdir())
                memory = resident_kib(pid) // 1024
                print(f"after {number:,} rounds: {memory} MiB, {files} files and folders, {held} open", flush=True)
