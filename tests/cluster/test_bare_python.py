"""The bundle on a node that has Python 3.9 and nothing else."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from clickcomb.cli.main import clickcomb
from clickcomb.engines.embedded.engine import EmbeddedEngine
from clickcomb.warehouse import settings
from clickcomb.warehouse.bundle import Bundle
from support import ROOT, Site, unavailable

pytestmark = pytest.mark.slow  # for the time that its loads take


def candidates():
    yield os.environ.get("CLICKCOMB_TEST_PYTHON39")
    yield shutil.which("python3.9")
    if shutil.which("pyenv"):
        root = subprocess.run(["pyenv", "root"], capture_output=True, text=True).stdout.strip()
        yield from Path(root).glob("versions/3.9*/bin/python")


@pytest.fixture(scope="module")
def bare_python():
    """-I and -S keep every installed package out of its sight."""
    for python in filter(None, candidates()):
        if subprocess.run([python, "-V"], capture_output=True, text=True).stdout.startswith("Python 3.9."):
            return f"{python} -I -S"
    return unavailable("there is no Python 3.9 on the PATH or in pyenv; name one in CLICKCOMB_TEST_PYTHON39")


@pytest.mark.parametrize(
    "settings", sorted(ROOT.glob("tests/cases/*/settings.toml")), ids=lambda path: path.parent.name
)
def test_every_script_gives_the_same_rows(bare_python, tmp_path, monkeypatch, settings):
    usual, bare = Site(tmp_path / "usual"), Site(tmp_path / "bare")
    load = ["--config", str(settings), "load", *map(str, sorted(settings.parent.glob("*/*.log")))]
    job = ["sql", "-f", str(ROOT / "examples/sessions.hql")]
    monkeypatch.setattr(EmbeddedEngine, "python", bare_python)
    for arguments in (load, job):
        code = usual.run(*arguments, code=None).returncode
        with pytest.raises(SystemExit) as end:
            clickcomb([*bare.options(), *arguments])
        assert end.value.code == code
    names = ["dwd_request", "dwd_reject", "dw_pageview", "dw_visit", "click_sessions"]
    built = bare.tables(names)
    assert built["dw_visit"]
    assert built == usual.tables(names)


def test_the_node_check_passes(bare_python, tmp_path):
    bundle = Bundle(settings.read(ROOT / "tests/cases/tuned/settings.toml"))
    (tmp_path / bundle.name).write_bytes(bundle.content())
    command = [*bare_python.split(), bundle.name, "check_node.py"]
    assert subprocess.check_output(command, cwd=tmp_path, env={}, input="", text=True).startswith("Python 3.9.")
