"""`unload` takes a log in all its states, and no line that another loaded file has too."""

from types import SimpleNamespace

import pytest

from clickcomb.common.errors import InputError
from clickcomb.common.options import Options
from clickcomb.ingest import rotation
from clickcomb.pipeline import unload
from clickcomb.warehouse import session
from loader.march import drop, log
from loader.storing import raw, store

LOG = log(0, 60)
A, B = LOG[:30], LOG[30:]


@pytest.fixture
def logs(site, small_pieces, monkeypatch):
    """Loads and unloads without building a table."""
    monkeypatch.setattr(unload.build, "run", lambda _: unload.build.Outcome())

    def take_back(name):
        with session.writing(Options(str(site.warehouse))) as warehouse:
            unload.unload(warehouse, [str(site.folder / name)], yes=True)
        return sorted("".join(raw(site).values()).splitlines(True))

    return SimpleNamespace(load=lambda name, lines: store(site, paths=[site.write(name, lines)]), unload=take_back)


@pytest.mark.parametrize("step", [1, -1], ids=["first", "last"])
@pytest.mark.parametrize(
    ("unwanted", "others"),
    [
        pytest.param(LOG, [A, B], id="cat"),
        pytest.param(LOG[:40] + B, [LOG[:40], B], id="joined windows"),
        pytest.param(A, [LOG], id="head"),
        pytest.param(LOG, [LOG[:1]], id="a first line"),
    ],
)
def test_a_file_that_begins_as_another_does(logs, unwanted, others, step):
    for name, lines in [("unwanted.log", unwanted), *zip(["a.log", "b.log"], others, strict=False)][::step]:
        logs.load(name, lines)
    assert logs.unload("unwanted.log") == sorted({each for lines in others for each in lines})


@pytest.mark.parametrize("name", ["access.log", "access.log.1", "access.log-20240301.gz", "old/access.1.log"])
def test_a_log_that_has_grown_goes_whole(logs, name):
    logs.load("access.log", A)
    assert len(logs.load(name, LOG).replaced) == 1
    assert logs.unload(name) == []


@pytest.mark.parametrize("other", ["web2/access.log", "web1/access.log.all", "web1/shop.log"])
def test_names_of_other_logs(other):
    assert not rotation.is_same_log("/logs/web1/access.log", f"/logs/{other}")
    assert not rotation.is_same_log("/logs/web-1.log", "/logs/web-2.log")


def test_a_beginning_that_was_never_loaded_names_no_file(site, logs):
    logs.load("access.log", LOG)
    drop(site, 1, "shipped", shipped := log(0, 9, "shipped"))
    for head in (A, shipped[:5]):
        site.write("head.log", head)
        with pytest.raises(InputError, match="is not held"):
            logs.unload("head.log")


def test_a_copy_is_refused_until_one_of_the_two_has_grown(logs):
    logs.load("access.log", A)
    logs.load("copy.log", A)
    for name in ("access.log", "copy.log"):
        with pytest.raises(InputError, match="has the same lines as"):
            logs.unload(name)
    logs.load("access.log", LOG)
    assert logs.unload("access.log") == sorted(A)
    assert logs.unload("copy.log") == []


def test_a_log_that_has_grown_into_a_copy_of_another(logs):
    logs.load("access.log", A)
    logs.load("copy.log", LOG)
    logs.load("access.log", LOG)
    logs.load("access.log", log(0, 70))
    assert logs.unload("access.log") == sorted(LOG)
    assert logs.unload("copy.log") == []
