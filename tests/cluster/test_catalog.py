"""Whose a Hive database is, by where its tables are."""

import pytest

from clickcomb import InputError
from clickcomb.engines.hive import catalog
from clickcomb.warehouse import DEFINITIONS


def require_own(location, uri):
    live = {"dw_visit": catalog.LiveTable(f"{location}/dw_visit", [])}
    catalog.require_own(live, DEFINITIONS, "dw", catalog.in_full(uri, "fs.defaultFS=hdfs://prod:8020\n"))


@pytest.mark.parametrize(
    ("location", "ours", "another"),
    [
        ("s3://lake-prod/x", "s3a://lake-prod/x", "s3://lake-dev/x"),
        ("hdfs://prod:8020/x", "hdfs://PROD/x", "hdfs://prod:9000/x"),
        ("hdfs://prod:8020/x", "hdfs:///x", "file:///x"),
        ("hdfs://dev/x", "hdfs://dev/x", "hdfs:///x"),
        ("file:/x", "file:///x", "s3://lake/x"),
    ],
)
def test_the_same_path_on_another_file_system_is_another_warehouse(location, ours, another):
    require_own(location, ours)
    with pytest.raises(InputError, match="belongs to another warehouse"):
        require_own(location, another)
