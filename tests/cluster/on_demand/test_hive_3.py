"""Hive 3.1.3, on Java 8."""

import shutil

import pytest

from clickcomb.pipeline import plan
from cluster.deployment import Deployment
from cluster.on_demand.proof import SMALL, OtherEngineProof
from localhive import hive, process
from support import Site, line

pytestmark = pytest.mark.clusters


@pytest.fixture(scope="module")
def url(java, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hive3")
    try:
        yield hive.start_hive_3(folder, process.free_port())
    finally:
        process.stop(folder)


@pytest.fixture
def cluster(url, tmp_path):
    return Site(tmp_path, url)


class TestWithLargeDays(OtherEngineProof):
    @pytest.fixture(autouse=True)
    def _large_days(self, monkeypatch):
        monkeypatch.setattr(plan, "LARGE_DAY_BYTES", 100_000)


def test_doctor_names_the_server(cluster):
    assert cluster.json("doctor")[0]["detail"].startswith("Apache Hive 3.1.3 at ")


def test_daily_stops_where_hive_is_down_for_one_stage_and_its_flags_fail_when_they_should(
    url, hadoop_clients, tmp_path
):
    site, whole = Deployment(tmp_path / "daily", url), Site(tmp_path / "whole")
    site.deploy()
    for day, lines in (("2024-03-03", SMALL[:1]), ("2024-03-04", SMALL[1:])):
        site.ship(day, "access.log", lines)
    assert (
        "datestr=2024-03-05/source=*/ has no file"
        in site.daily("--require-files", "2024-03-03", "2024-03-05", code=1).stderr
    )

    down = site.beeline_that(
        "TABLE dw_pageview", f'set -- -u jdbc:hive2://{process.HOST}:{process.free_port()}/ "${{@:3}}"'
    )
    said = site.daily("2024-03-03", "2024-03-04", code=1, PATH=down).stderr
    assert "did not run the script" in said
    assert "Built" not in said

    late = site.warehouse / "ods_weblog/datestr=2024-03-04/source=web/late.log"
    intruding = site.beeline_that(
        "check lines_accounted", f"cp {site.write('late.log', line('2024-03-04 12:00:00'))} {late}"
    )
    said = site.daily("2024-03-03", "2024-03-04", "--check", "--require-files", code=3, PATH=intruding).stderr
    assert said.endswith("checks failed.\nlines_accounted: 2024-03-04\tweb\t3\t2\t2\n")

    late.unlink()
    shutil.copytree(site.warehouse / "ods_weblog", whole.warehouse / "ods_weblog")
    whole.run("run")
    assert site.embedded.tables() == whole.tables()
