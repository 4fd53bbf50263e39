"""Servers as background processes, each known by the process id in its folder."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from xml.sax.saxutils import escape

HOST = "127.0.0.1"
_START_SECONDS = 300
_given_ports: set[int] = set()


class ServerError(RuntimeError):
    pass


def free_port() -> int:
    """Never the same twice, since a caller may choose several before it binds any."""
    while True:
        with socket.create_server((HOST, 0)) as probe:
            port: int = probe.getsockname()[1]
        if port not in _given_ports:
            _given_ports.add(port)
            return port


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def write_configuration(path: Path, values: Mapping[str, object]) -> None:
    """Write a Hadoop *-site.xml file."""
    items = (f"<property><name>{k}</name><value>{escape(str(v))}</value></property>\n" for k, v in values.items())
    path.write_text(f"<configuration>\n{''.join(items)}</configuration>\n")


def launch(folder: Path, command: list[str], port: int, environment: Mapping[str, str], ready_line: str = "") -> None:
    """Start a server, and wait for its port and for that line in its log.

    It works in an empty folder, as Tez deletes files from that one.
    """
    if is_listening(port):
        raise ServerError(f"port {port} is in use already")
    work, log = folder / "work", folder / "server.log"
    work.mkdir(exist_ok=True)
    with log.open("wb") as output:
        server = subprocess.Popen(
            command,
            cwd=work,
            env={**os.environ, **environment},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    (folder / "pid").write_text(str(server.pid))
    deadline = time.monotonic() + _START_SECONDS
    while not (is_listening(port) and ready_line.encode() in log.read_bytes()):
        if server.poll() is not None or time.monotonic() > deadline:
            stop(folder)
            raise ServerError(f"the server did not start; see {log}")
        time.sleep(0.3)


def running(folder: Path) -> int | None:
    """The server's process id, unless it has ended or now belongs to another program."""
    with suppress(FileNotFoundError):
        pid = (folder / "pid").read_text()
        if (
            str(folder)
            in subprocess.run(["ps", "-ww", "-o", "args=", "-p", pid], capture_output=True, text=True).stdout
        ):
            return int(pid)
    return None


def stop(folder: Path) -> bool:
    """Stop the server of that folder, and say whether there was one."""
    pid = running(folder)
    for way in (signal.SIGTERM, signal.SIGKILL):
        if pid and running(folder):
            os.kill(pid, way)
        deadline = time.monotonic() + 15
        while running(folder) and time.monotonic() < deadline:
            time.sleep(0.2)
    (folder / "pid").unlink(missing_ok=True)
    return pid is not None
