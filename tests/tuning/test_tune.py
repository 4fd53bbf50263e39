"""What `tune` proposes, and that following it does what it says."""

import tomllib
from datetime import datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

import clickcomb
from clickcomb.common.phrases import quoted
from clickcomb.warehouse.settings_text import as_toml
from support import line

SITE = "https://shop.example"
SETTINGS = '[goals]\n"an order" = ["/thanks"]\n[pages]\nexclude = "*?preview=*"\n'


def shopper(number):
    """Their styles are on another host. Each page brings images without an extension, and makes one call."""

    def request(second, url, referrer):
        time = str(datetime(2024, 3, 4, 10, number) + timedelta(seconds=second))
        through = line(time, url, f"162.158.{second // 20}.{number}", referrer=referrer)
        return through.replace("+0000", "+0530").replace("\n", f' "192.0.2.{number}"\n')

    pages = ["/", f"/product/{number % 7}", "/site/terms"]
    for step, (page, referrer) in enumerate(zip(pages, ["-", *(SITE + page for page in pages)], strict=False)):
        yield request(20 * step, page, referrer)
        if page != "/site/terms":
            yield from (request(20 * step + 1, f"/Image/{number}{n}", SITE + page) for n in range(3))
            yield request(20 * step + 1, f"/site/count?page={step}", SITE + page)


def test_following_tune_gives_the_true_counts_and_ends_its_warnings(site):
    loaded = site.load([request for number in range(1, 13) for request in shopper(number)], settings=SETTINGS)
    assert "`clickcomb tune` prints the setting, kinds.asset" in loaded.stderr
    before = site.files()
    tuned = site.run("tune").stdout
    assert site.files() == before
    settings = tomllib.loads(tuned)
    assert settings["kinds"]["asset"][-2:] == ["*.vtt", "/image/*"]
    assert settings["pages"] == {"exclude": ["*?preview=*", "/site/count", "/site/count?*"]}
    assert (settings["timezone"], settings["site_hosts"]) == ("Asia/Kolkata", ["shop.example"])
    assert settings["goals"] == {"an order": ["/thanks"]}

    assert "warning" not in site.run("--config", site.write("tuned.toml", tuned), "run").stderr
    assert site.values("SELECT pageviews, is_confirmed, channel FROM dw_visit") == [(3, True, "Direct")] * 12
    assert clickcomb.connect(site.warehouse).advice() == []
    again = site.run("tune").stdout
    assert again.startswith("# The data calls for no change.")
    assert tomllib.loads(again) == settings


def test_cloudflare_without_the_clients_address_is_warned_of_whatever_the_settings(site):
    edges = [line(f"2024-03-04 10:{n:02}:00", f"/{n}", f"172.68.{n}.1") for n in range(20)]
    said = "100% of pageviews come from Cloudflare's addresses"
    assert said in site.load(edges).stderr
    site.run("--config", site.write("tuned.toml", site.run("tune").stdout), "run")
    (advice,) = site.connect().advice()
    assert said in advice
    assert advice.endswith("has to log X-Forwarded-For as well.")


def test_two_sites_in_one_log_get_visits_of_their_own(site):
    log = [
        "example.com:443 " + line("2024-03-04 10:00:00"),
        "example.org:443 " + line("2024-03-04 10:01:00", referrer="https://example.com/"),
        "www.example.com:443 " + line("2024-03-04 10:02:00", ip="192.0.2.2"),
    ]
    assert "The log holds 2 sites" in site.load(log).stderr
    assert tomllib.loads(site.run("tune").stdout) == {"visits": {"visitor": ["ip", "user_agent", "host"]}}


def test_a_site_whose_assets_are_elsewhere_is_told_that_it_refers_to_itself(site):
    log = [
        line("2024-03-04 10:00:00", referrer="https://www.google.com/"),
        line("2024-03-04 10:40:00", "/docs", referrer="https://example.com/"),
        line("2024-03-04 10:00:00", "/a", "192.0.2.2", referrer="https://www.example.com/b"),
        line("2024-03-04 11:00:00", "/", "192.0.2.3", referrer="https://forum.example/"),
        line("2024-03-04 11:01:00", "/docs", "192.0.2.3", referrer="https://forum.example/"),
    ]
    said = site.load(log).stderr
    assert "site_hosts" in said
    assert "The log has no assets to tell people from robots by" in said
    assert tomllib.loads(site.run("tune").stdout) == {"site_hosts": ["example.com"]}


def test_real_pages_that_crawlers_fetch_at_once_are_left_alone(site):
    log = []
    for number in range(6):
        at, crawler = f"2024-03-04 10:0{number}:00", f"192.0.2.{number}"
        walk = {"/": "-", "/a": f"{SITE}/", "/b": f"{SITE}/a", "/leaf": f"{SITE}/b", "/other-leaf": f"{SITE}/"}
        log += [line(at, path, crawler, referrer=referrer) for path, referrer in walk.items()]
    site.load(log)
    assert tomllib.loads(site.run("tune").stdout).keys() == {"site_hosts"}


TEXT = st.text(st.characters(exclude_categories=["Cs"]), max_size=20)
VALUES = TEXT | st.booleans() | st.integers(0, 10**9) | st.floats(0, 100) | st.lists(TEXT, max_size=12)


@given(st.dictionaries(TEXT, VALUES | st.dictionaries(TEXT, VALUES | st.dictionaries(TEXT, VALUES, max_size=2))), TEXT)
def test_any_settings_and_any_text_from_a_log_read_back_as_they_were(settings, text):
    comments = {(key,): [quoted(text)] for key in settings}
    assert tomllib.loads(as_toml("", settings, comments)) == settings
