"""Logs in a bucket, and a warehouse in one, on a real S3 server."""

import gzip
import signal
import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from clickcomb.common.errors import Error
from clickcomb.storage import open_storage, s3_lease
from clickcomb.storage.bucket import Bucket, LogObject
from cluster.on_demand.proof import SMALL, Proof
from localhive import hive, process, s3
from support import Site, line

pytestmark = pytest.mark.clusters
# Dies when the first raw file has been copied into place, and its source is not yet deleted.
KILLED_IN_COMMIT = """
import os, signal
from clickcomb.cli import main
from clickcomb.storage import bucket, s3_lease

s3_lease.SECONDS, ask = 3, bucket.Bucket.ask
bucket.Bucket.ask = lambda self, operation, key, **more: (
    os.kill(os.getpid(), signal.SIGKILL)
    if operation == "delete_object" and "/incoming/" in key
    else ask(self, operation, key, **more)
)
main()
"""


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    folder, number = tmp_path_factory.mktemp("s3"), process.free_port()
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.delenv("AWS_PROFILE", raising=False)
            for name, value in s3.start(folder, number).items():
                patch.setenv(name, value)
            Bucket("s3://tests").client.create_bucket(Bucket="tests")
            yield number
    finally:
        process.stop(folder)


@pytest.fixture
def folder(port):
    return f"s3://tests/{uuid.uuid4().hex}"


def test_files_are_written_replaced_moved_and_removed(folder, tmp_path):
    storage, odd = open_storage(folder), "t/a=1/b=2/né à 100% #1?+&.log"
    with storage.writing(0):
        storage.write(odd, b"first")
        first = storage.files("t")
        storage.write(odd, b"other")
        assert storage.files("t") != first
        (tmp_path / "local").write_bytes(large := bytes(range(256)) * 40_000)
        storage.put(tmp_path / "local", "t/a=2/b=1/file")
        storage.write("t/a=1/_hidden/file", b"")
        storage.move("t/a=2/b=1/file", odd)
        assert storage.read(odd) == large
        assert {path: entry.size for path, entry in storage.files("t").items()} == {odd: len(large)}
        assert storage.files("t", lambda path: path != "t/a=1/b=2") == {}
        storage.remove("t/a=1")
        storage.remove("never/there")
    assert storage.files("t") == {}
    with pytest.raises(FileNotFoundError):
        storage.read(odd)


def test_over_1000_objects_are_loaded_and_only_the_new_one_is_fetched_again(folder, site, monkeypatch):
    bucket, fetched, fetch = Bucket(folder), [], LogObject.open

    def ship(name, content):
        bucket.ask("put_object", f"{bucket.prefix}/{name}", Body=content)

    for number in range(1010):
        ship(f"logs/2024/{number}.log.gz", gzip.compress(line("2024-03-03 10:00:00", f"/{number}").encode()))
    ship("logs/ELBAccessLogTestFile", b"Enable AccessLog for ELB")
    for name in ("ELBConnectionLogTestFile", "2024/conn_log_1_app.log.gz", "2024/health_check_log_1_app.log.gz"):
        ship(f"logs/{name}", b"no request")
    ship("logs-of-another-site/1.log", SMALL[0].encode())
    site.run("load", f"{folder}/logs/")
    ship("logs/2024/new.log", SMALL[1].encode())
    monkeypatch.setattr(LogObject, "open", lambda self: fetched.append(str(self)) or fetch(self))
    assert "1,010 already held" in site.run("load", f"{folder}/logs/20*").stderr
    assert fetched == [f"{folder}/logs/2024/new.log"]
    assert site.values("SELECT COUNT(*) FROM dwd_request") == [(1011,)]
    assert len(open_storage(folder).entries("logs/2024")) == 1013
    site.run("unload", fetched[0], "--yes")
    assert site.values("SELECT COUNT(*) FROM dwd_request") == [(1010,)]


@pytest.fixture
def calls(monkeypatch):
    """Records what is asked of the server, and fails the calls in `faults` once each, as only AWS itself would."""
    from botocore.client import BaseClient
    from botocore.exceptions import ClientError

    made, faults, call = [], {}, BaseClient._make_api_call

    def recorded(client, operation, parameters):
        made.append((operation, parameters))
        if code := faults.pop((operation, parameters.get("Key", "").rpartition("/")[2]), None):
            raise ClientError({"Error": {"Code": code}}, operation)
        return call(client, operation, parameters)

    monkeypatch.setattr(BaseClient, "_make_api_call", recorded)
    return made, faults


def test_a_folder_is_listed_with_its_slash_and_an_archived_object_holds_up_no_other(folder, site, calls):
    (made, faults), storage = calls, open_storage(folder)
    for number, text in enumerate(SMALL[:2]):
        storage.write(f"logs/{number}.log", text.encode())
    for code in (2, 0):  # it is news only once
        faults["GetObject", "0.log"] = "InvalidObjectState"
        assert "0.log is archived" in site.run("load", f"{folder}/logs/", code=code).stderr
    assert {given["Prefix"].rpartition("/")[2] for operation, given in made if operation == "ListObjectsV2"} == {""}
    assert "Stored 1 file" in site.run("load", f"{folder}/logs/0.log").stderr


def test_a_write_that_meets_another_is_tried_again(folder, calls):
    storage, faults = open_storage(folder), calls[1]
    with storage.writing(0):
        faults["PutObject", "state"] = "ConditionalRequestConflict"
        storage.write("state", b"ours")
    assert (storage.read("state"), faults) == (b"ours", {})


def test_a_missing_bucket_or_folder_is_named_and_nothing_is_stored(folder, site):
    assert "Check the bucket's name" in site.run("load", "s3://absent/logs", code=1).stderr
    assert "there is nothing at" in site.run("load", folder, code=2).stderr
    assert not site.warehouse.exists()
    with pytest.raises(Error, match="Check the bucket's name"):
        open_storage("s3://absent/w").writing(0).__enter__()


def test_writers_take_turns(folder):
    open_storage(folder).write("count", b"0")

    def add_one(storage):
        with storage.writing(120):
            count = int(storage.read("count"))
            time.sleep(0.2)
            storage.write("count", b"%d" % (count + 1))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, [open_storage(folder) for _ in range(4)]))
    assert open_storage(folder).read("count") == b"4"


def test_a_writer_that_stalled_past_its_lease_changes_nothing(folder, monkeypatch):
    monkeypatch.setattr(s3_lease, "SECONDS", 2)
    monkeypatch.setattr(s3_lease.S3Lease, "_keep_alive", lambda *_: None)
    stalled, other = open_storage(folder), open_storage(folder)
    with stalled.writing(0):
        stalled.write("state", b"old")
        with other.writing(60):
            other.write("state", b"theirs")
        with pytest.raises(Error, match="another Clickcomb took it"):
            stalled.write("state", b"late")
        monkeypatch.setattr(s3_lease.S3Lease, "renew", lambda _: None)  # it stalled just after renewing
        with pytest.raises(Error, match="someone else has changed"):
            stalled.write("state", b"late")
    assert other.read("state") == b"theirs"


@pytest.fixture(scope="module")
def url(java, port, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hive")
    try:
        yield hive.start(folder, process.free_port(), s3.hadoop_settings(port), profile="server,s3")
    finally:
        process.stop(folder)


class TestWarehouse(Proof):
    @pytest.fixture
    def cluster(self, url, folder, tmp_path):
        site = Site(tmp_path, url)
        site.warehouse = folder
        return site

    def test_forget_leaves_no_old_version_and_another_bucket_is_another_warehouse(self, cluster):
        client, name = Bucket(cluster.warehouse).client, f"versioned-{uuid.uuid4().hex}"
        client.create_bucket(Bucket=name)
        client.put_bucket_versioning(Bucket=name, VersioningConfiguration={"Status": "Enabled"})
        elsewhere, cluster.warehouse = cluster.warehouse, cluster.warehouse.replace("tests", name)
        cluster.load([line("2024-03-03 10:00:00", ip=ip) for ip in ("192.0.2.1", "203.0.113.7")])
        cluster.run("forget", "--ip", "203.0.113.7", "--yes")
        old = [each for each in client.list_object_versions(Bucket=name)["Versions"] if not each["IsLatest"]]
        assert {each["Key"].split("/")[1] for each in old} <= {"_clickcomb"}
        for each in old:
            assert (
                b"203.0"
                not in client.get_object(Bucket=name, Key=each["Key"], VersionId=each["VersionId"])["Body"].read()
            )
        assert cluster.values("SELECT ip FROM dw_visit") == [("192.0.2.1",)]
        cluster.warehouse = elsewhere
        assert "belongs to another warehouse" in cluster.load(SMALL[0], code=2).stderr

    def test_a_load_that_is_killed_in_its_commit_is_finished_by_the_next(self, cluster, tmp_path):
        logs, whole = [cluster.write(f"{n}.log", text) for n, text in enumerate(SMALL)], Site(tmp_path / "whole")
        killed = subprocess.run([sys.executable, "-c", KILLED_IN_COMMIT, *cluster.options(), "load", *logs])
        assert killed.returncode == -signal.SIGKILL
        assert len(open_storage(cluster.warehouse).files("ods_weblog")) == 1
        cluster.run("run", "--wait", 60)
        whole.run("load", *logs)
        assert cluster.tables() == whole.tables()
