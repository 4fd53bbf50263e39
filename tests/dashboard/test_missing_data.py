"""What the logs lack is never shown as a finding."""

from datetime import datetime, timedelta

import pytest

from answers import shop
from clickcomb.common.days import DayRange
from clickcomb.dashboard.coverage import Coverage
from dashboard import pages
from dashboard.pages import Page
from support import Site, line, shared_data

START = datetime(2024, 3, 1)
HOLE = (datetime(2024, 3, 9, 13), datetime(2024, 3, 11, 11))  # 46 hours


@pytest.fixture(scope="module")
def steady(tmp_path_factory):
    """One visit and ten requests an hour, up to 10:00 on the 15th, but for the hole."""
    hours = (START + timedelta(hours=hour) for hour in range(14 * 24 + 10))
    log = [
        line(str(hour + timedelta(seconds=second)), "/a.css" if second else "/", ip=f"10.0.{hour.day}.{hour.hour}")
        for hour in hours
        if not HOLE[0] <= hour < HOLE[1]
        for second in range(10)
    ]
    site = Site(tmp_path_factory.mktemp("steady"))
    referrers = ("www.google.com", "https://site.example", "https://site.example/db.php")
    probes = [line("2024-03-14 03:00:00", "/db.php", status=404, referrer=each) for each in referrers]
    site.load([*log, *probes, line("2024-03-14 03:00:00", "/down", status=500, **shop.GOOGLEBOT)])
    with pages.reader(site) as read:
        yield read


def test_a_hole_is_no_fall_in_traffic(steady):
    page = steady("/?from=2024-03-08&to=2024-03-14")
    assert page.texts("#totals .change")[1] == "before: 168"
    assert page.texts(".warning") == [
        "There are no logs for 46 hours (9 Mar 2024 13:00 to 11 Mar 2024 11:00)."
        " Any traffic of that time is missing from the counts."
    ]
    assert page.texts("#scope a") == ["no logs for 46 hours"]
    assert [point["class"][1] for point in page.select(".point")] == [
        *("whole", "part-logged", "missing", "part-logged"),
        *["whole"] * 3,
    ]
    assert page.select("path.now")[0]["d"] == "M0.5,20.0 M4.5,20.0 5.5,20.0 6.5,20.0"


@pytest.mark.parametrize("place", ["list?name=sections&", "visits?"])
def test_a_page_without_totals_has_their_warnings(steady, place):
    assert steady(f"/{place}from=2024-03-08&to=2024-03-14").select("#cautions [data-code=missing_hours]")


def test_a_hole_in_the_period_before_is_no_rise(steady):
    page = steady("/sources?from=2024-03-12&to=2024-03-14")
    assert page.texts("#totals .change")[1] == "before: 26"
    assert page.texts(".warning") == ["The period before has logs for only 26 of 72 hours."]


def test_no_line_is_drawn_across_hours_without_logs(steady):
    page = steady("/?from=2024-03-09&to=2024-03-11&compare=0")
    first, second = (run.split() for run in page.select("path.now")[0]["d"].split("M")[1:])
    assert (first[-1].split(",")[0], second[0].split(",")[0]) == ("11.5", "60.5")
    assert page.points[12:14] == [
        "9 Mar 2024 12:00, 1, The logs begin or end in this hour",
        "9 Mar 2024 13:00, No logs",
    ]
    assert page.link(".point") == "/?from=2024-03-09&to=2024-03-09&filter=hour%3D2024-03-09+00&compare=0"


def test_an_unfinished_day_is_compared_with_as_much_of_the_day_before(steady):
    page = steady("/sources?period=1d")
    assert page.texts("#totals .change")[1] == "no change from 10"
    assert "Compared with 14 Mar 2024, up to the same point." in page.texts("#basis")[0]


def test_errors_that_only_a_robot_saw_are_listed_and_probes_are_no_broken_links(steady):
    page = steady("/problems?include_bots=1")
    assert (page.rows("broken_links"), page.rows("refused")) == ([], ["/db.php | 404 | 3"])
    assert steady("/list?name=server_errors").rows("list") == ["/down | 500 | 1 | 0"]


def test_counts_have_arrows_only_between_periods_that_are_logged_throughout(read):
    assert read("/sources?period=2024-03-05").texts("#totals .change")[1] == "▼ 66.7% from 3"
    assert read("/sources?period=2024-03-02").texts("#totals .change")[1] == "before: 1"


def test_days_without_logs_have_no_figures(served_shop):
    done = served_shop.run("dashboard", "-o", "-", "--period", "2030-W01", "--funnel", "/cart", "--funnel", "/checkout")
    assert "warning: there is no data for 2029-12-31 to 2030-01-06" in done.stderr
    page = Page(done.stdout)
    assert page.select(".value, .point, tbody, .warning") == []
    assert len(page.select(".empty")) == len(page.select(".panel:not([hidden])"))
    assert all(text.startswith("There are no logs for") for text in page.texts(".empty"))


def test_the_usual_period_is_not_called_30_days_where_it_leaps_over_a_gap(site, steady):
    site.load([line("2024-03-04 10:00:00"), line("2024-06-04 10:00:00")])
    with pages.reader(site) as read:
        assert read("/visits").texts("#period summary") == ["Latest days with logs"]
    assert steady("/visits").texts("#period summary") == ["Latest 30 days"]


def test_a_log_without_agents_or_referrers_and_with_rejects(site):
    common = [line(f"2024-03-04 10:{n:02}:00", ip=f"10.0.0.{n}").partition(' "-" "')[0] + "\n" for n in range(42)]
    site.load([*common, "not a line\n", "nor this\n", "\n"])
    page = Page(site.connect().dashboard())
    assert "people and undetected robots" in page.texts("#scope")[0]
    assert page.texts("#totals .warning") == [
        "4.4% of the log lines (2 of 45) could not be read, so the counts may be too low.",
        "These logs do not record referrers or user agents, so many robots are counted as people.",
    ]
    assert page.texts("#channels .empty, #referrers .empty, #devices .empty, #bots .empty") == [
        f"These logs do not record {header}, so this cannot be told."
        for header in ["referrers"] * 2 + ["user agents"] * 2
    ]
    assert page.texts("#robots .value") == ["unknown"] * 3

    assert page.texts("#extent") == ["logs from 4 Mar 2024 10:00 to 10:41"]
    assert page.texts("#gaps .warning") == ["There are logs for 41 minutes of 24 hours: 4 Mar 2024 10:00 to 10:41."]
    assert page.points[10] == "4 Mar 2024 10:00, 42, Covers only 41 minutes"
    assert (page.texts("#week .shaded"), "A star marks" in page.texts("#week .note")[0]) == (["42*"], True)

    with pages.reader(site) as read:
        mobile, opened = read("/sources?filter=device=mobile"), read("/list?name=pages")
        answer = read.client.get("/api/query?metric=visits&filter=device=mobile")
    assert mobile.select(".value, tbody") == []
    assert set(mobile.texts(".empty")) == {
        "These logs do not record user agents or referrers, so the device cannot be told."
    }
    assert opened.texts("#cautions .warning") == page.texts("#totals .warning")
    assert "agents_unknown 2024-03-04 2024-03-04" in answer.headers.getlist("Clickcomb-Warning-Code")


@pytest.mark.slow
def test_each_panel_says_what_purge_has_taken_from_it(tmp_path):
    site = shop.Shop(tmp_path)
    site.run("purge", "--before", "2024-03-12", "--visits", "--yes")
    with pages.reader(site) as read:
        some, none = read("/?from=2024-03-01&to=2024-03-12"), read("/?from=2024-03-01&to=2024-03-05")
        journeys = read("/journeys?from=2024-03-01&to=2024-03-05&step=/cart&step=/checkout")
    assert (some.texts("#totals .value")[1], none.texts("#totals .value")[1]) == ("9", "6")
    assert some.texts("#channels .warning") == [
        "This covers only 12 Mar 2024. The detail of earlier days has been purged."
    ]
    assert some.select("#pages .warning") == []
    assert none.points[3] == "Mon 4 Mar 2024, 3"
    purged = ["The detail of these days has been purged."]
    assert (
        none.texts("#channels .empty") == journeys.texts("#funnel .empty") == journeys.texts("#flow .empty") == purged
    )


@pytest.mark.slow
def test_the_real_log_is_drawn_by_the_hour(site):
    site.run("load", shared_data("fensi/access.log.gz"))
    with pages.reader(site) as read:
        page = read("/?include_bots=1&metric=pageviews")
    pageviews = [int(point.split(", ")[1]) for point in page.points if "No logs" not in point]
    assert (len(pageviews), sum(pageviews)) == (25, *site.values("SELECT COUNT(*) FROM dw_pageview")[0])
    assert "no earlier logs" in page.texts("#basis")[0]


def holes(requests, zone="UTC"):
    """`requests` gives the count for each day of 25 March to 3 April, and hour."""
    days = [f"{datetime(2024, 3, 25) + timedelta(day):%Y-%m-%d}" for day in range(10)]
    counts = [(day, hour, requests(day, hour)) for day in days for hour in range(24)]
    span = DayRange(days[0], days[-1])
    coverage = Coverage([each for each in counts if each[2]], span, zone, "", "")
    return [(f"{hole.start:%d %H}", hole.hours) for hole in coverage.holes(*coverage.extent)]


def test_a_silence_is_a_hole_only_where_requests_are_usual():
    assert holes(lambda day, hour: 500 * (9 <= hour < 17)) == []
    assert holes(lambda day, hour: 500 * (9 <= hour < 17) * ((day, hour) != ("2024-03-27", 12))) == [("27 12", 1)]
    assert holes(lambda day, hour: 2 * (day != "2024-03-27" or hour < 12)) == []
    assert holes(lambda day, hour: 2 * (day != "2024-03-27")) == [("27 00", 24)]


def test_the_hour_that_summer_time_skips_is_no_hole():
    def requests(day, hour):
        return 500 * ((day, hour) != ("2024-03-31", 2))

    assert (holes(requests, "Europe/Berlin"), holes(requests)) == ([], [("31 02", 1)])


def test_one_long_visit_is_named_on_the_figures_that_it_sways_and_a_scanner_without_a_page_is_a_robot(site):
    times = [str(START + timedelta(seconds=7 * n + n * n % 5)) for n in range(120)]
    reader = [line(time, f"/p{n}") for n, time in enumerate(times)]
    scanner = [line(time, f"/x{n}", ip="192.0.2.66", status=404) for n, time in enumerate(times)]
    site.load([*reader, line(times[0], "/a.css"), *scanner])
    with pages.reader(site) as read:
        assert "One visit made 120 of these 120 pageviews" in " ".join(read("/").texts("#totals .warning"))
        assert read("/robots").texts("td")[:2] == ["120", "0"]  # requests and pageviews
