"""The raw files of format 1, which were stored whole and plain."""

import hashlib
import json
import zlib
from datetime import datetime, timedelta

import pytest

from clickcomb.warehouse import state
from loader import kills
from support import line
from upgrade.fixture import Format1

START = datetime.fromisoformat("2026-03-10 00:00:00+00:00")
FIRST = [line(str(START + timedelta(minutes=30 * n)), f"/p{n}") for n in range(70)]
AFTER_A_CRASH = [*FIRST[:60], line("2026-03-11 20:00:00", "/later")]


def holding(site, *contents):
    """Adds files as the release's `load` stored them. It kept both versions of a log that a crash had cut short."""
    stored = json.loads((site.warehouse / state.PATH).read_text())
    for content in ("".join(lines).encode() for lines in contents):
        sha256 = hashlib.sha256(content).hexdigest()
        path = f"ods_weblog/datestr=2026-03-10/source=web/20260310T000000-{sha256[:16]}.log"
        site.write(f"warehouse/{path}", content)
        stored["manifest"][sha256] = next(iter(stored["manifest"].values())) | {
            **{"sha256": sha256, "path": path, "length": len(content), "stored_length": len(content)},
            **{"first_ms": int(START.timestamp() * 1000), "head_crc": zlib.crc32(content.splitlines()[0])},
            "is_purged": False,
        }
    (site.warehouse / state.PATH).write_text(json.dumps(stored))
    return site


def test_a_plan_says_that_it_would_migrate(tmp_path):
    old = Format1(tmp_path)
    for command in (["purge", "--before=2026-03-05"], ["forget", "--ip=192.0.2.1"], ["unload", "shipped.log"]):
        assert "from format 1 to 3, and rebuild every open day" in old.run(*command).stderr


@pytest.mark.slow
def test_a_migration_stores_them_as_a_load_would_now_wherever_it_is_killed(tmp_path):
    old, clean = holding(Format1(tmp_path / "old"), FIRST, AFTER_A_CRASH), Format1(tmp_path / "clean")
    clean.run("load", clean.write("a.log", FIRST), clean.write("b.log", AFTER_A_CRASH))
    assert clean.values("SELECT COUNT(*) AS n FROM dwd_request WHERE datestr >= '2026-03-10'") == [(71,)]
    expected, killed = clean.tables(), kills.at_every_step(old, ["run"], tmp_path)
    states = [json.loads((site.warehouse / state.PATH).read_text()) for site in killed]
    cleaning = next(step for step, stored in enumerate(states) if stored["stale_raw_days"])
    assert cleaning > 10
    for site in kills.distinct([*killed[:cleaning:2], killed[-1]]):
        site.run("run")
        assert site.tables() == expected, site.folder
