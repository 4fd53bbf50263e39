"""The Pythons that stay, to run the bundle's scripts."""

import os
import subprocess
import sys
import zipfile

import pytest

from clickcomb.common.errors import Error
from clickcomb.engines.embedded import scripts

MAIN = """
import os, sys, helper
row = sys.stdin.readline().strip()
if row == "fail":
    sys.exit("out of cheese")
if row == "grow":
    helper.kept = b"x" * (120 << 20)
print(os.getpid(), helper.WORD, row, *sys.argv[1:])
"""


def bundle(folder, word):
    path = folder / f"clickcomb-{word * 16}.pyz"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("__main__.py", MAIN)
        archive.writestr("helper.py", f"WORD = {word!r}")
    return path


def run(path, rows):
    feeders = [lambda stdin: stdin.write(rows.encode())]
    files = scripts.run(f'"{sys.executable}" {path.name} it.py', feeders, {path.name: path}, path.parent)
    return [word for file in files for word in file.read_text().split()]


def test_a_bundle_keeps_its_process_and_shares_it_with_no_other(tmp_path):
    one, other = bundle(tmp_path, "a"), bundle(tmp_path, "b")
    pid, *said = run(one, "first\nleft unread\n")
    assert said == ["a", "first", "it.py"]
    other_pid, word, *_ = run(other, "first\n")
    assert (word, other_pid != pid) == ("b", True)
    assert run(one, "second\n") == [pid, "a", "second", "it.py"]


def test_one_that_has_failed_or_grown_is_not_used_again(tmp_path):
    path = bundle(tmp_path, "c")
    first = run(path, "row\n")[0]
    with pytest.raises(Error, match=r"exit code 1\.\n  out of cheese"):
        run(path, "fail\n")
    grown = run(path, "grow\n")[0]
    assert len({first, grown, run(path, "row\n")[0]}) == 3


@pytest.mark.slow
def test_a_worker_ends_with_a_parent_that_is_killed(tmp_path):
    """Each process of the test holds the pipe, so its end is the end of them all."""
    path, (reading, writing) = bundle(tmp_path, "d"), os.pipe()
    (tmp_path / "sitecustomize.py").write_text(f"held = open('/proc/{os.getpid()}/fd/{writing}', 'w')")
    code = f"import os, test_workers as t; t.run(t.scripts.Path({str(path)!r}), 'row'); os.kill(os.getpid(), 9)"
    environment = os.environ | {"PYTHONPATH": f"{tmp_path}:{os.path.dirname(__file__)}"}
    assert subprocess.run([sys.executable, "-c", code], env=environment, timeout=120).returncode == -9
    os.close(writing)
    assert subprocess.run(["cat"], stdin=reading, timeout=120).returncode == 0
    os.close(reading)
