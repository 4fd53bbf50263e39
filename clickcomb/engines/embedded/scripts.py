"""Runs a TRANSFORM's script as child processes, each with its share of the rows on standard input."""

import fcntl
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO

from ...common.errors import Error
from . import workers

Feeder = Callable[[IO[bytes]], None]
Child = subprocess.Popen[bytes] | workers.Job


def run(command: str, feeders: Sequence[Feeder], added_files: Mapping[str, Path], scratch: Path) -> list[Path]:
    """One process for each feeder, in a folder that holds the added files. Gives the files that they have written."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    work = folder / "work"
    work.mkdir()
    for name, file in added_files.items():
        (work / name).symlink_to(file)
    program, *arguments = shlex.split(command) or [""]
    program = f"./{program}" if program in added_files else program
    is_ours = workers.can_run([program, *arguments]) and (work / arguments[0]).exists()
    outputs = [folder / f"{number}.out" for number in range(len(feeders))]
    with ExitStack() as pipes, ThreadPoolExecutor(2 * len(feeders) or 1) as pool, ExitStack() as children:
        jobs = []
        for feeder, output in zip(feeders, outputs, strict=True):
            stdin, to_script = map(pipes.enter_context, _pipe())
            if is_ours:
                stdout: IO[bytes] = pipes.enter_context(output.open("wb"))
            else:  # it may open /dev/stdout again, which would empty a file
                from_script, stdout = map(pipes.enter_context, _pipe())
                jobs.append(pool.submit(_copy, from_script, output))
            with stdin, stdout, (log := output.with_suffix(".log")).open("wb") as stderr:
                try:
                    child: Child = (
                        workers.Job(arguments, [stdin.fileno(), stdout.fileno(), stderr.fileno()], work)
                        if is_ours
                        else subprocess.Popen(
                            [program, *arguments], stdin=stdin, stdout=stdout, stderr=stderr, cwd=work
                        )
                    )
                except OSError as error:
                    raise Error(f"the script `{command}` cannot start: {error.strerror}") from None
            children.callback(child.kill)
            jobs.append(pool.submit(_serve, command, child, to_script, feeder, log))
        for job in jobs:
            job.result()
    return [output for output in outputs if output.stat().st_size]


def _pipe() -> tuple[IO[bytes], IO[bytes]]:
    reading, writing = os.pipe()
    with suppress(AttributeError, OSError):  # on Linux, so that a feeder and its script take turns less often
        fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 1 << 20)
    return open(reading, "rb"), open(writing, "wb")


def _copy(pipe: IO[bytes], output: Path) -> None:
    with pipe, output.open("wb") as file:
        shutil.copyfileobj(pipe, file)


def _serve(command: str, child: Child, pipe: IO[bytes], feeder: Feeder, log: Path) -> None:
    try:
        with suppress(BrokenPipeError), pipe:  # a script that stops reading is judged by its exit code
            feeder(pipe)
    finally:
        code = child.wait()
    if code:
        said = "".join(f"\n  {line[:300]}" for line in log.read_text(errors="replace").splitlines()[-4:])
        raise Error(f"the script `{command}` failed with exit code {code}.{said}")
