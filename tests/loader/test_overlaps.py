"""Files that are windows on one log: each line counts once, whatever the order of loading."""

import gzip
import random
from collections import Counter
from datetime import timedelta
from itertools import pairwise, permutations

import pytest

from clickcomb.common.files import HQL
from clickcomb.ingest import content, overlaps
from loader.march import START, cri, csv, log, w3c
from loader.storing import outcomes, raw, store, take_back
from support import Site, line, shared_data

LOG = log(0, 400)
THEM = "203.0.113.7"
REAL = ["fensi", *(f"traffic/{name}" for name in (
    "blog-2020", "club-2025", "company-2025", "gym-2024", "magazine-2026", "news-2024", "photos-2025", "shop-2019",
    "static-2024",
))]  # fmt: skip


def stored(site):
    return "".join(raw(site).values()).replace("\r\n", "\n").removeprefix("\ufeff")


def windows(text):
    return "\ufeff" + "".join(text).replace("\n", "\r\n")


def requests(site):
    return site.values("SELECT COUNT(*) AS n, COUNT(DISTINCT path) AS paths FROM dwd_request")[0]


def health(first, last, paths=("/health",), ips=("10.0.0.1", "10.0.0.2"), agent="curl/8"):
    times = (str(START + timedelta(seconds=10 * n)) for n in range(first, last))
    return [line(time, path, ip, agent=agent) for time in times for path in paths for ip in ips]


@pytest.mark.parametrize(
    "files",
    [
        pytest.param([LOG[:200], LOG[197:]], id="three lines"),
        pytest.param([LOG[:200], LOG[100:300], LOG[150:]], id="a chain"),
        pytest.param([LOG[:100], LOG[90:310], LOG[300:]], id="a bridge"),
        pytest.param([LOG[:101], LOG[100:], LOG[99:103]], id="a bridge over one shared line"),
        pytest.param([LOG, LOG[140:150]], id="the middle"),
        pytest.param([LOG[:7], LOG[7:], LOG], id="a concatenation"),
        pytest.param([windows(LOG[:300]), LOG[200:]], id="saved on Windows"),
        pytest.param([windows(LOG), LOG], id="a copy saved on Windows"),
        pytest.param(["".join(LOG[:200])[:-90], "".join(LOG[150:])[3:]], id="readable half lines"),
        pytest.param(["".join(LOG[:200])[:-130], "".join(LOG[150:])[60:], "".join(LOG[9:190])[40:-7]], id="halves"),
    ],
)
def test_they_make_up_the_log_in_any_order(tmp_path, files):
    store(together := Site(tmp_path / "together"), *files)
    assert stored(together) == "".join(LOG)
    for number, order in enumerate(permutations(files)):
        for file in order:
            store(site := Site(tmp_path / str(number)), file)
        assert raw(site) == raw(together)


@pytest.mark.parametrize("written", [log, w3c, csv, cri])
@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 12))])
def test_the_pieces_depend_on_the_windows_held(tmp_path, small_pieces, written, seed):
    """They come, grow and go. Each has the header that a download would have."""
    rng, site, whole, held = random.Random(seed), Site(tmp_path / "lived"), written(0, 120), {}
    step = 3 if written is cri else 1
    rows = [n for n in range(0, len(whole), step) if whole[n][0] not in "#t"]

    def window(first, end):
        header = [each for each in whole[:first] if each.startswith(("#Fields", "time,"))][-1:]
        return header + whole[first:end]

    for _ in range(10):
        first = rng.choice([*held, *rng.sample(rows[:-12], 3)])
        held[first] = max(held.get(first, 0), rng.choice([n for n in rows if n > first + 9]))
        store(site, window(first, held[first]))
        if rng.random() < 0.3 and len(held) > 1:
            take_back(site, window(first := rng.choice(sorted(held)), held.pop(first)))
    store(clean := Site(tmp_path / "clean"), *(window(*each) for each in held.items()))
    assert raw(site) == raw(clean)
    expected = outcomes("".join(window(*each)) for each in held.items())
    found = outcomes(raw(site).values())
    assert found.keys() == expected.keys()
    touching = sum(0 < end - first <= step for first in held for end in held.values())
    assert sum(n - 1 for record, n in found.items() if not isinstance(record, str)) <= touching


def test_taking_one_back_leaves_the_others_as_they_came(tmp_path):
    files = ["".join(LOG[:200])[:-90], "".join(LOG[150:300])[3:-20], "".join(LOG[250:])]
    for number, gone in enumerate(files):
        store(site := Site(tmp_path / str(number)), *files)
        take_back(site, gone)
        store(clean := Site(tmp_path / f"clean{number}"), *(file for file in files if file != gone))
        assert raw(site) == raw(clean)


def test_a_short_log_that_a_crash_cut(site):
    store(site, LOG[:5], LOG[:3] + LOG[10:12])
    assert Counter(stored(site).splitlines(True)) == Counter(LOG[:5] + LOG[10:12])


@pytest.mark.parametrize(
    "checks",
    [
        health(0, 40),
        health(0, 1, ["/healthz", "/readyz", "/metrics"]),
        health(0, 3, ["/"], [f"192.0.2.{n}" for n in range(16)], "Amazon-Route53-Health-Check-Service"),
        health(0, 9000, ips=["10.0.0.1"])[::10],
    ],
    ids=["two balancers", "three probes", "from outside", "a day of nothing else"],
)
def test_two_servers_keep_their_health_checks(site, checks):
    before = line("2024-02-29 23:59:00")
    files = [[*checks, *log(200, 203, "a")], [*checks, *log(200, 203, "b")], [before, *checks]]
    for file in files:
        store(site, file)
    assert Counter(stored(site).splitlines(True)) == Counter(each for file in files for each in file)


@pytest.mark.parametrize(
    ("ip", "agent"), [("10.0.0.5", "Zabbix"), (THEM, "Zabbix"), (THEM, "Mozilla/5.0 (X11)"), (THEM, "Uptime-Kuma")]
)
def test_two_servers_keep_the_requests_of_an_unknown_monitor(site, small_pieces, ip, agent):
    """The second has nothing else at first, and so looks like the beginning of the other."""
    checks = health(0, 60, ["/", "/login"], [ip], agent)
    files = [[*checks, *log(200, 203, name)] for name in "ab"]
    store(site, files[0], checks)
    store(site, *files)
    assert Counter(stored(site).splitlines(True)) == Counter(files[0] + files[1])


@pytest.mark.parametrize("ends", [(8, 5, 20), (20, 6, 8)], ids=["end and start", "inside"])
@pytest.mark.parametrize("agent", ["curl/8", "Uptime-Kuma"])
def test_an_overlap_may_be_one_client_that_asks_for_one_url(site, ends, agent):
    whole = [*LOG[:2], *health(90, 108, ["/"], [THEM], agent)]
    store(site, whole[: ends[0]], whole[ends[1] : ends[2]])
    assert stored(site) == "".join(whole)


def test_requests_that_a_client_repeats_across_a_rotation_are_kept(site):
    a, b = (line("2024-03-01 01:00:00", path, referrer="https://example.com/") for path in ("/a", "/b"))
    store(site, [*LOG[:5], a, b], [a, b, *LOG[7:9]], LOG[8:12])
    assert len(stored(site).splitlines()) == 15


def test_one_line_in_common_is_enough_where_times_have_milliseconds(site):
    rows = [f"2024-03-01 00:00:0{n}.123,192.0.2.1,/{n},200\n" for n in range(5)]
    header = "time,ip,url,status\n"
    store(site, [header, *rows[:3]], [header, *rows[2:]])
    assert stored(site).replace(header, "") == "".join(rows)


def test_a_tick_reads_only_what_is_near_its_new_lines(site, small_pieces, monkeypatch):
    store(site, LOG[:100], LOG[50:390])
    before, read, crcs = raw(site), set(), content.Content.crcs
    monkeypatch.setattr(content.Content, "crcs", lambda *given: read.add(given[2]) or crcs(*given))
    assert store(site, LOG[:100], LOG[50:]).shared_lines == 0
    assert (len(before.keys() - raw(site).keys()), read) == (1, set())


def test_the_tables_are_those_of_the_whole_log(site, engine):
    """All of a visit's pages are in one second, so their order comes from the files alone."""
    whole = [line(str(START + timedelta(hours=n // 10)), f"/p{n}") for n in range(300)]
    parts = [whole[195:], windows(whole[95:205]), whole[:105]]
    twice = site.write("twice.log", [each.replace("Mar", "Apr") for each in visitors(9) for _ in "12"])
    files = [site.write(f"{n}.log", part) for n, part in enumerate(parts)]
    said = site.run("load", *files, twice, code=3).stderr
    assert f"18 requests in a row of {twice} count twice" in said
    assert "20 lines that another file has too" in said
    clean = Site(site.folder / "clean")
    clean.run("load", clean.write("whole.log", whole), twice, code=3)
    names = ["dw_pageview", "dw_visit", "dws_hour", "dws_page", "dws_visit"]
    assert site.tables(names) == clean.tables(names)
    checked = site.json("check", code=3)
    assert site.on(engine).json("check", code=3) == checked


@pytest.mark.slow
def test_unload_of_a_window_that_stores_nothing_and_of_one_that_lends(site):
    site.load(LOG[:30], "whole.log")
    site.load(LOG[10:20], "part.log")
    site.load(LOG[12:40], "late.log")
    (site.folder / "part.log").unlink()
    assert "No day needed" in site.run("unload", site.folder / "part.log", "--yes").stderr
    assert "has too stay" in site.run("unload", site.folder / "whole.log", "--yes").stderr
    assert requests(site) == (28, 28)
    site.run("check")


@pytest.mark.slow
@pytest.mark.parametrize("first", [0, 1], ids=["the earlier is purged", "the later is purged"])
def test_a_window_that_reaches_back_over_purged_days(site, first):
    files = [LOG[:350], LOG[100:]]
    site.load(files[first], "first.log")
    site.run("purge", "--before", "2024-03-03", "--yes")
    said = site.load(files[1 - first], "second.log").stderr
    assert site.values("SELECT COUNT(*) AS n FROM dw_pageview") == [(112,)]
    assert ("`purge` has closed" in said) == bool(first)
    site.run("unload", site.folder / "second.log", "--yes")
    assert site.values("SELECT COUNT(*) AS n FROM dw_pageview") == [(112 if first else 62,)]
    site.run("check")


@pytest.mark.slow
@pytest.mark.parametrize("before", [0, 1, 3], ids=lambda n: f"{n} loaded before")
def test_erased_lines_change_no_overlap(site, before):
    """The first two files are left with one line in common."""
    theirs = {3, 12, 18, 19, 27}
    whole = [each.replace("192.0.2.1", THEM) if n in theirs else each for n, each in enumerate(LOG[:40])]
    files = [
        site.write(f"{n}.log", part) for n, part in enumerate([whole[:20], whole[17:30], whole[10:16], whole[26:]])
    ]
    site.run("load", site.write("empty.log", ""), *files[:before])
    site.run("forget", "--ip", THEM, "--yes")
    site.run("load", *files)
    assert requests(site) == (35, 35)
    site.run("unload", files[0], "--yes")
    assert stored(site) == "".join(whole[n] for n in (*range(10, 16), *range(17, 40)) if n not in theirs)


@pytest.mark.slow
def test_lines_that_were_borrowed_from_a_lost_piece_are_stored_by_loading_either_file(site):
    site.run("load", early := site.write("early.log", LOG[:300]), late := site.write("late.log", LOG[100:]))
    sound = raw(site)
    next(site.warehouse.glob("ods_weblog/*03-02/*/*")).unlink()
    site.run("run", code=3)
    assert "a raw file of 2024-03-02 is lost" in site.run("report", "pages").stderr
    site.run("load", late)
    assert requests(site) == (400, 400)
    assert raw(site) == sound
    site.run("load", early)
    assert raw(site) == sound


@pytest.mark.parametrize(
    ("held", "window", "is_mended"),
    [
        pytest.param([LOG[:300]], LOG[140:290], True, id="a new window"),
        pytest.param([windows(LOG[:300])], LOG[140:290], True, id="saved on Windows"),
        pytest.param([LOG[:288], LOG[144:]], LOG[144:], True, id="the borrower"),
        pytest.param([LOG[150:280]], LOG, True, id="all of a file"),
        pytest.param([LOG[:300]], LOG[100:280], False, id="a part of the piece"),
        pytest.param([LOG[:300]], LOG[100:200] + log(200, 300, "other"), False, id="other lines"),
    ],
)
def test_a_lost_piece_comes_back_from_any_file_that_has_all_its_lines(site, held, window, is_mended):
    store(site, *held)
    text = (lost := next(site.warehouse.glob("ods_weblog/*03-02/*/*"))).read_bytes()
    lost.unlink()
    store(site, paths=[site.write("window.log", window)])
    store(clean := Site(site.folder / "clean"), *held, window)
    assert (raw(site) == raw(clean)) == is_mended
    assert not lost.exists() or lost.read_bytes() == text


def visitors(count):
    return [each.replace("192.0.2.1", f"192.0.2.{n % 7}") for n, each in enumerate(LOG[:count])]


@pytest.mark.parametrize(
    ("doubled", "cause"),
    [
        pytest.param(
            [each for each in visitors(9) for _ in "12"],
            "has them twice",
            id="every line twice",
            marks=pytest.mark.slow,
        ),
        pytest.param(visitors(60)[::5], "good.log has them too", id="grep", marks=pytest.mark.slow),
        pytest.param(visitors(60)[::-1], "good.log has them too", id="sorted", marks=pytest.mark.slow),
        pytest.param(visitors(100) + visitors(140)[62:], "has them twice", id="cat", marks=pytest.mark.slow),
    ],
)
def test_what_cannot_be_resolved_fails_the_load_and_holds_up_purge(site, doubled, cause):
    if "good.log" in cause:
        site.load(visitors(60), "good.log")
    assert cause in site.load(doubled, code=3).stderr
    assert "No day was closed" in site.run("purge", "--before", "2024-03-05", "--yes", code=3).stderr
    site.run("unload", site.folder / "access.log", "--yes")
    site.run("purge", "--before", "2024-03-05", "--yes")


@pytest.mark.slow
def test_two_formats_that_log_each_request(site):
    own = '[01/Mar/2024:00:{:02}:00 +0000] - 200 200 - GET https a.example "/p{}" [Client 192.0.2.{}] [Length 10]'
    agent = LOG[0].split('"')[-2]
    rest = f' [Gzip -] [Sent-to 10.0.0.2] "{agent}" "-"\n'
    both = [own.format(10 * n, n, n) + rest + each for n, each in enumerate(visitors(3))]
    assert "in one format or two" in site.load(both, code=3).stderr


@pytest.mark.slow
def test_purge_can_be_told_that_an_alarm_is_false(site):
    site.load([each for each in visitors(9) for _ in "12"], code=3)
    purge = ["purge", "--before", "2024-03-05", "--yes"]
    assert "purge_repeats = true" in site.run(*purge, code=3).stderr
    site.run("--config", site.write("site.toml", "[checks]\npurge_repeats = true"), *purge)
    assert list(site.warehouse.glob("ods_weblog/*/*/*")) == []


@pytest.mark.slow
def test_a_log_in_both_common_and_combined(site):
    site.load(visitors(30), "combined.log")
    common = [each.rsplit(' "', 2)[0] + "\n" for each in visitors(30)]
    assert "combined.log has them too" in site.load(common, code=3).stderr


@pytest.mark.slow
def test_health_checks_are_no_cause_for_alarm(site):
    probes = health(0, 30, ["/healthz", "/readyz", "/livez", "/metrics", "/api/status"])
    outside = health(40, 45, ["/"], [f"192.0.2.{n}" for n in range(16)], "Amazon-Route53-Health-Check-Service")
    site.write("logs/busy.log", [line("2024-02-29 23:59:00"), *probes, *outside, *LOG[1:5]])
    site.write("logs/standby.log", probes + outside)
    site.run("load", site.folder / "logs")
    assert requests(site)[0] == 2 * len(probes + outside) + 5


def test_browsers_that_share_an_address_and_load_a_page_at_once_are_no_cause_for_alarm(site):
    assets = [line("2024-03-01 12:00:00", f"/{n}.css", agent=f"Firefox/12{m}.0") for n in range(9) for m in range(4)]
    site.load([*LOG[:3], *assets])


def test_a_doubled_burst_behind_a_proxy_is_found(site):
    burst = [line(f"2024-03-01 12:00:0{n % 5}", f"/{n % 4}", "10.0.0.1", agent=f"Firefox/{n}.0") for n in range(100)]
    assert "has them twice" in site.load([*LOG[:3], *burst, *burst], code=3).stderr


def test_a_run_is_found_among_chance_repeats_that_are_spread_over_days(site):
    """They fill more minutes than one query can name, and the run's lines are longer than the others."""
    repeated = [line(str(START + timedelta(minutes=n)), "/poll") for n in range(600) for _ in "12"]
    long = [each.replace("Mar", "Apr").replace(" HTTP", f"?{'x' * 200} HTTP") for each in visitors(40)]
    assert "has them twice" in site.load([*repeated, *LOG[200:210], *long, *long], code=3).stderr


def test_the_check_knows_health_checks_by_the_same_paths():
    assert f"'{overlaps.HEALTH_PATH}'" in (HQL / "checks/raw_files_disjoint.hql").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("name", REAL)
def test_a_real_log_in_rotated_parts_loses_nothing_and_in_windows_gains_nothing(tmp_path, name):
    lines = gzip.decompress((shared_data(name) / "access.log.gz").read_bytes()).splitlines(True)[:30_000]
    ends = [0, *sorted(random.Random(1).sample(range(0, len(lines), 50), 12)), len(lines)]
    for kind, reach in (("parts", 0), ("windows", 700)):
        store(site := Site(tmp_path / kind), *(b"".join(lines[first : end + reach]) for first, end in pairwise(ends)))
        pieces = (gzip.decompress(piece.read_bytes()) for piece in site.warehouse.glob("ods_weblog/*/*/*"))
        assert Counter(each for piece in pieces for each in piece.splitlines()) == Counter(map(content.body, lines))
