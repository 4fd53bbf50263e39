"""The storage on a real HDFS, and its lock."""

import signal
import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from clickcomb.common.errors import Error
from clickcomb.common.urls import Url
from clickcomb.storage import open_storage
from clickcomb.storage.namenode import NameNode
from clickcomb.storage.webhdfs import GRAMMAR
from cluster.servers import listening, proxy
from localhive import process
from support import ROOT, Site

NOBODY = f"{process.HOST}:{process.free_port()}"
WRITER = """
import sys
from clickcomb.storage import open_storage

storage = open_storage(sys.argv[1])
with storage.writing(0):
    print("locked", flush=True)
    sys.stdin.readline()
    storage.write("late", b"")
"""


@pytest.fixture
def url(real_hdfs):
    return real_hdfs.url(uuid.uuid4().hex)


@pytest.fixture
def other_writer(url):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", WRITER, f"{url}?lease=4"], text=True, cwd=ROOT, **pipes) as writer:
        assert writer.stdout.readline() == "locked\n"
        yield writer
        writer.kill()


@pytest.fixture(params=["namenode", "httpfs"])
def either_url(request, real_hdfs, httpfs):
    return (httpfs if request.param == "httpfs" else real_hdfs).url(uuid.uuid4().hex)


def test_files_are_written_replaced_moved_and_removed(either_url, tmp_path):
    storage, odd = open_storage(either_url), "t/a=1/b=2/né à 100% #1?+&.log"
    storage.write(odd, b"first")
    storage.write(odd, b"")
    assert storage.read(odd) == b""
    (tmp_path / "local").write_bytes(large := bytes(range(256)) * 10_000)
    storage.put(tmp_path / "local", "t/a=2/b=1/file")
    storage.move("t/a=2/b=1/file", odd)
    assert storage.read(odd) == large
    assert {path: entry.size for path, entry in storage.files("t").items()} == {odd: len(large)}
    storage.remove(odd)
    storage.remove("never/there")
    assert [entry.name for entry in storage.entries("t")] == ["a=2"]
    with pytest.raises(FileNotFoundError):
        storage.read(odd)
    with pytest.raises(FileNotFoundError):
        storage.move("never/there", "anywhere")


def test_new_folders_are_as_writable_as_the_warehouse(either_url):
    namenode, root = NameNode([Url(either_url, GRAMMAR)]), urlsplit(either_url).path
    namenode.make_folder(root)
    namenode.ask("PUT", "SETPERMISSION", root, permission="775")
    open_storage(either_url).write("t/a=1/b=2/file", b"")
    assert {namenode.status(f"{root}/{folder}")["permission"] for folder in ("t", "t/a=1", "t/a=1/b=2")} == {"775"}
    open_storage(either_url).make_private(["t"])
    assert namenode.status(root)["permission"] == "770"


def test_a_folder_that_we_make_is_private(either_url):
    with (storage := open_storage(either_url)).writing(0):
        storage.write("t/file", b"")
    assert NameNode([Url(either_url, GRAMMAR)]).status(urlsplit(either_url).path)["permission"] == "700"


@pytest.mark.parametrize(("renames", "content"), [(1, b"old"), (2, b"new")])
def test_a_replacement_through_httpfs_that_is_cut_off_leaves_one_whole_version(httpfs, monkeypatch, renames, content):
    url, rename, done = httpfs.url(uuid.uuid4().hex), NameNode.rename, []
    storage = open_storage(url)
    storage.write("_clickcomb/state.json", b"old")

    def dying(*arguments):
        if len(done) == renames:
            raise KeyboardInterrupt
        done.append(rename(*arguments))
        return done[-1]

    with monkeypatch.context() as patch:
        patch.setattr(NameNode, "rename", dying)
        with pytest.raises(KeyboardInterrupt):
            storage.write("_clickcomb/state.json", b"new")
    assert storage.exists("_clickcomb/state.json")
    assert storage.read("_clickcomb/state.json") == content
    with storage.writing(0):
        assert [entry.name for entry in storage.entries("_clickcomb")] == ["state.json", "writers"]
        assert storage.read("_clickcomb/state.json") == content


def test_a_gateways_path_goes_before_each_request():
    asked = []
    with listening(lambda client: asked.append(client.recv(1 << 16))) as port, pytest.raises(Error):
        open_storage(f"webhdfs://{process.HOST}:{port}/w?gateway=gateway/default/")
    assert asked[0].startswith(b"GET /gateway/default/webhdfs/v1/w?op=")


def test_a_request_that_breaks_off_is_repeated(real_hdfs, url):
    operations = [b"op=CREATE", b"op=RENAME", b"op=OPEN"]

    def cuts(request):
        return bool(operations) and operations[0] in request and operations.pop(0)

    with proxy(real_hdfs.web_port, cuts) as port:
        storage = open_storage(url.replace(f":{real_hdfs.web_port}/", f":{port}/"))
        storage.write("file", b"content")
        assert storage.read("file") == b"content"
    assert not operations


def test_a_user_without_permission_is_told_so(real_hdfs):
    with pytest.raises(Error, match=r"(?s)Permission denied: user=guest.*name another user"):
        open_storage(real_hdfs.url("theirs", user="guest")).write("file", b"")


def test_a_writer_that_stores_nothing_leaves_no_trace(url):
    storage = open_storage(url)
    with storage.writing(0):
        assert storage.exists("")
    assert not storage.exists("")


def test_a_live_writer_keeps_its_lock_for_longer_than_one_lease(url, other_writer):
    with pytest.raises(Error, match=rf"process {other_writer.pid} .* holds the lock"):
        open_storage(url).writing(6).__enter__()


def test_the_lock_of_a_dead_writer_runs_out(url, other_writer):
    other_writer.kill()
    storage = open_storage(url)
    with storage.writing(120):
        assert len(storage.entries("_clickcomb/writers")) == 1


def test_a_writer_that_has_lost_its_lock_changes_nothing_more(url, other_writer):
    other_writer.send_signal(signal.SIGSTOP)
    storage = open_storage(url)
    with storage.writing(120):
        other_writer.send_signal(signal.SIGCONT)
        assert "another Clickcomb took it" in other_writer.communicate("\n")[1]
        assert not storage.exists("late")


def test_writers_take_turns(url):
    open_storage(url).write("count", b"0")

    def add_one(_):
        storage = open_storage(url)
        with storage.writing(120):
            count = int(storage.read("count"))
            time.sleep(0.2)
            storage.write("count", b"%d" % (count + 1))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, range(4)))
    assert open_storage(url).read("count") == b"4"


@pytest.mark.parametrize(
    ("location", "message"),
    [
        (f"hdfs://{NOBODY}/w", "webhdfs://"),
        (f"webhdfs://{NOBODY}/", "needs a folder"),
        (f"webhdfs://me:hush@{NOBODY}/w", "CLICKCOMB_HDFS_PASSWORD"),
        (f"webhdfs://{NOBODY}/w?fs=hdfs://name/path", "without a path"),
    ],
    ids=lambda value: value.replace(NOBODY, "server"),
)
def test_a_malformed_url_is_bad_usage(tmp_path, location, message):
    site = Site(tmp_path)
    site.warehouse = location
    said = site.run("status", code=2).stderr
    assert message in said
    assert "hush" not in said


@pytest.mark.parametrize("reply", [b"", b"HTTP/1.1 404 Not Found\r\n\r\n", b"HTTP/1.1 200 OK\r\n\r\n<html>"])
def test_a_port_that_is_not_webhdfs(tmp_path, reply):
    site = Site(tmp_path)
    with listening(lambda client: (client.recv(1 << 16), client.sendall(reply))) as port:
        site.warehouse = f"webhdfs://{process.HOST}:{port}/w"
        assert "name node's HTTP port" in site.run("status", code=1).stderr
