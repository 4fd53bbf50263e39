"""find_new_session.py, and the classic job around it."""

import pytest

from find_new_session import COLUMNS_IN, COLUMNS_OUT, find_sessions
from support import ROOT, bag, line, shared_data
from weblog.rows import RowError

JOB = ROOT / "examples/sessions.hql"
SESSION = "session_length, session_clicks_count, session_referrer"


def sessions(*clicks):
    return [row.removesuffix("\n").split("\t") for row in find_sessions("\t".join(map(str, c)) + "\n" for c in clicks)]


def test_only_a_pause_of_more_than_30_minutes_or_another_user_ends_a_session():
    assert sessions(("a", 0, "/1"), ("a", 1800, "/2"), ("a", 3601, "/3"), ("b", 3601, "\\N")) == [
        ["a", "1800", "2", "/1"],
        ["a", "0", "1", "/3"],
        ["b", "0", "1", "\\N"],
    ]


def test_nulls_sort_first_and_a_click_without_a_time_is_left_out():
    assert sessions(("\\N", 5, "-"), ("1", "\\N", "-"), ("1", 7, "/")) == [["\\N", "0", "1", "-"], ["1", "0", "1", "/"]]
    assert sessions() == []


@pytest.mark.parametrize(
    ("clicks", "message"),
    [([("a", 9, "-"), ("a", 8, "-")], "not sorted"), ([("a", "noon", "-")], "row 1"), ([("a", 1)], "row 1")],
)
def test_wrong_input_fails(clicks, message):
    with pytest.raises(RowError, match=message):
        sessions(*clicks)


def test_the_job_names_the_columns_of_the_script():
    job = JOB.read_text()
    assert f"TRANSFORM ({', '.join(COLUMNS_IN.split())})" in job
    assert [column.split()[0] for column in job.rpartition("AS (")[2].split(",")] == COLUMNS_OUT.split()


def test_the_job_can_run_twice(site):
    site.load([line("2024-03-03 10:00:00", referrer="/from"), line("2024-03-03 10:00:07", "/logo.png")])
    for _ in range(2):
        site.run("sql", "-f", JOB)
    assert site.values(f"SELECT {SESSION} FROM click_sessions") == [(7, 2, "/from")]


def test_on_the_real_log_the_job_agrees_with_the_sessions_view(site):
    """The job is given the pageviews alone. Of clicks in one second it takes the least referrer as the first, while
    a visit goes by the order of the log, so the referrers may differ only where a visit begins with such a tie.
    """
    site.run("load", shared_data("fensi/access.log.gz"))
    pages = (ROOT / "hql/classic/apache_logs.hql").read_text().replace("VIEW apache_logs", "VIEW pages")
    pages = pages.replace("ip, time_local", "visitor_id AS ip, time_local")  # a visit goes on at a new address
    script = [pages.replace("FROM dwd_request", "FROM dw_pageview"), JOB.read_text().replace("apache_logs", "pages")]
    site.run("sql", "-f", site.write("job.hql", script))
    found = site.rows(f"SELECT {SESSION} FROM click_sessions")
    view = [
        row | {"session_referrer": row["session_referrer"] or "-"}
        for row in site.rows(f"SELECT {SESSION} FROM sessions")
    ]
    ((ties,),) = site.values(
        "SELECT COUNT(DISTINCT v.visit_id) FROM dw_visit AS v JOIN dw_pageview AS p ON v.visit_id = p.visit_id"
        " WHERE p.time_ms = v.start_ms AND COALESCE(p.referrer, '-') < COALESCE(v.referrer, '-')"
    )
    assert len(found) > 500
    assert bag(found, without=["session_referrer"]) == bag(view, without=["session_referrer"])
    assert (bag(found) - bag(view)).total() <= ties < len(found) / 100
