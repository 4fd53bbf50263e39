import os
import signal
import sys
from urllib.parse import urlsplit

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("support")

from localhive import hive, jars, process  # noqa: E402
from support import Site, unavailable  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
for variable in ("CLICKCOMB_HIVE", "CLICKCOMB_WAREHOUSE"):
    os.environ.pop(variable, None)
# Hive starts `python3` for every task, and a version manager's shim would take longer than the script.
os.environ["PATH"] = os.pathsep.join([os.path.join(sys.base_prefix, "bin"), os.environ["PATH"]])
# A shell has its background jobs ignore Ctrl-C, and the commands that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_make_parametrize_id(val, argname):
    """Keep bytes out of a test's name. Every worker must find the same names, and an archive holds the time."""
    return argname if isinstance(val, bytes) else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Two workers have half of the Hive tests each, with a server. The rest go a file at a time, to share fixtures."""
    for item in items:
        if {"hive_url", "java"} & set(item.fixturenames):
            item.add_marker(pytest.mark.hive)
        half = "hive_1" if item.path.parent.name in ("answers", "cluster", "upgrade") else "hive_2"
        item.add_marker(pytest.mark.xdist_group(half if item.get_closest_marker("hive") else item.path.stem))


@pytest.fixture(scope="session")
def hive_url(tmp_path_factory):
    """One real HiveServer2 for all the tests of a worker, or the one that CLICKCOMB_TEST_HIVE names.

    It is made to use several reducers, since one reducer would hide a missing DISTRIBUTE BY.
    """
    if url := os.environ.get("CLICKCOMB_TEST_HIVE"):
        assert urlsplit(url).hostname == process.HOST, "the tests write to the server, so it has to be a local one"
        yield url
        return
    if missing := jars.missing_tools():
        unavailable(f"the Hive tests need Java 17 and Maven; missing: {', '.join(missing)}")
    folder = tmp_path_factory.mktemp("hive")
    try:
        yield hive.start(folder, process.free_port(), {"mapreduce.job.reduces": 3})
    finally:
        process.stop(folder)


@pytest.fixture(scope="session", params=["embedded", pytest.param("hive", marks=pytest.mark.hive)])
def engine(request):
    """Each engine in turn, as the second argument of Site."""
    return request.getfixturevalue("hive_url") if request.param == "hive" else None


@pytest.fixture
def site(tmp_path):
    """A new warehouse on the embedded engine."""
    return Site(tmp_path)
