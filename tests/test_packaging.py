"""The wheel, and pip from a git URL, give a clickcomb that works away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile

import pytest

from support import ROOT, line, unavailable

pytestmark = pytest.mark.slow


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def assert_loads(environment, folder):
    clickcomb = environment / "bin" / "clickcomb"
    run(clickcomb, "load", "-", input=line("2024-03-03 10:00:00"), cwd=folder)
    rows = run(clickcomb, "sql", "SELECT entry_path FROM dw_visit", "--format", "json", cwd=folder)
    assert json.loads(rows) == [{"entry_path": "/"}]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("wheel")
    copy = tmp_path / "repository"
    ignored = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "target", "demo")
    shutil.copytree(ROOT, copy, symlinks=True, ignore=ignored)
    run("git", "init", "--quiet", copy)
    run("git", "add", ".", cwd=copy)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message=test", cwd=copy)
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, f"git+{copy.as_uri()}")
    (wheel,) = tmp_path.glob("*.whl")
    names = set(zipfile.ZipFile(wheel).namelist())
    assert {name.split("/")[0] for name in names if ".dist-info" not in name} == {"clickcomb"}
    for file in run("git", "ls-files", "clickcomb", "hql", "transforms", cwd=copy).split():
        assert (copy / file).is_symlink() or f"clickcomb/{file.removeprefix('clickcomb/')}" in names
    shutil.rmtree(copy)
    return wheel


def test_a_wheel_built_from_a_git_url_works_on_its_own(wheel, tmp_path):
    environment = tmp_path / "environment"
    # The dependencies are borrowed by path, which leaves out the checkout's own editable install.
    venv.create(environment, with_pip=True)
    run(environment / "bin" / "pip", "install", "--no-deps", wheel)
    next(environment.glob("lib/*/site-packages")).joinpath("borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert_loads(environment, tmp_path)


def test_it_loads_on_the_newest_python(wheel, tmp_path):
    if not (python := os.environ.get("CLICKCOMB_TEST_NEWEST_PYTHON")):
        unavailable("name the newest Python in CLICKCOMB_TEST_NEWEST_PYTHON")
    run(python, "-m", "venv", environment := tmp_path / "environment")
    run(environment / "bin" / "pip", "install", "--no-compile", wheel)
    assert_loads(environment, tmp_path)
