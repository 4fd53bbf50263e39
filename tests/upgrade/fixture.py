"""Warehouses as the releases dbf64d4 and 7fab797 wrote them. The make_format scripts say what they hold."""

import json
import tarfile
from pathlib import Path

from support import Site

FIRST_OPEN_DAY = "2026-03-04"
FORGOTTEN = "192.0.2.66"


class Released(Site):
    ARCHIVE = ""

    def __init__(self, folder, hive=None):
        super().__init__(folder, hive)
        with tarfile.open(Path(__file__).with_name(self.ARCHIVE)) as archive:
            archive.extractall(self.folder, filter="data")
        self.released_rows = json.loads((self.folder / "rows.json").read_text())
        self.logs = sorted((self.folder / "logs").glob("*.log"))
        self.settings = self.folder / "logs/settings.toml"

    def register(self):
        """Leave Hive and the state as the release's `attach` did."""
        create = (self.folder / "create.hql").read_text()
        tables = [path.name for path in self.warehouse.glob("[do]*_*")]
        with self.connect().session() as hive:
            hive.sql(f"CREATE DATABASE {self.database}; USE {self.database}")
            hive.sql(create, {"warehouse": self.warehouse.as_uri()})
            hive.sql(";".join(f"MSCK REPAIR TABLE {table}" for table in tables))
        path = self.warehouse / "_clickcomb/state.json"
        metastore = f"{self.hive.removeprefix('hive://')}/{self.database} at {self.warehouse.as_uri()}"
        path.write_text(json.dumps(json.loads(path.read_text()) | {"registered_with": metastore}))


class Format1(Released):
    ARCHIVE = "format_1.tar.gz"


class Format2(Released):
    ARCHIVE = "format_2.tar.gz"
