"""What is learned from earlier days does not depend on when those were loaded, nor on how addresses are stored."""

from support import ROOT, Site

LOGS = [
    ROOT / f"tests/cases/default/{case}/access.log" for case in ("2024-01-learned-parts", "2024-03-cache-of-a-week")
]
VERDICTS = "SELECT time_ms, path, step, bot_reason, evidence, is_confirmed FROM dw_pageview"


def test_days_that_come_late_change_the_week_after_them(tmp_path):
    lines = [line for log in LOGS for line in log.read_text().splitlines(keepends=True)]
    early, late = ([line for line in lines if ("[10/" in line) is is_first_day] for is_first_day in (True, False))
    backwards, at_once = Site(tmp_path / "backwards"), Site(tmp_path / "at-once")
    backwards.load(late, "late.log")
    assert backwards.values("SELECT parts FROM dwd_day WHERE parts IS NOT NULL") == []
    backwards.load(early, "early.log")
    files = at_once.write("early.log", early), at_once.write("late.log", late)
    at_once.run(
        "--config", at_once.write("hashed.toml", '[privacy]\naddress_key = "a key of some length"'), "load", *files
    )
    assert backwards.tables(["dwd_day", "dws_hour", "dws_page"]) == at_once.tables(["dwd_day", "dws_hour", "dws_page"])
    assert sorted(backwards.values(VERDICTS), key=repr) == sorted(at_once.values(VERDICTS), key=repr)
