"""What `tune` proposes, and that following it does what it says."""

import tomllib
from datetime import datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from clickcomb.common.phrases import quoted
from clickcomb.warehouse.settings_text import as_toml
from support import line

SITE = "https://shop.example"
SETTINGS = '[goals]\n"an order" = ["/thanks"]\n[sources.web]\ntrusted_proxies = []\n'


def shopper(number):
    """Their styles are on another host. Each page brings images without an extension, and makes one call."""

    def request(second, url, referrer):
        time = str(datetime(2024, 3, 4, 10, number) + timedelta(seconds=second))
        through = line(time, url, f"162.158.{second // 20}.{number}", referrer=referrer)
        return through.replace("+0000", "+0530").replace("\n", f' "192.0.2.{number}"\n')

    pages = ["/", f"/product/{number % 7}", "/site/terms"]
    for step, (page, referrer) in enumerate(
        zip(pages, ["https://www.bing.com/", *(SITE + page for page in pages)], strict=False)
    ):
        yield request(20 * step, page, referrer)
        if page != "/site/terms":
            yield from (request(20 * step + 1, f"/Image/{number}{n}", SITE + page) for n in range(3))
            yield request(20 * step + 1, f"/site/count?page={step}", SITE + page)


def test_following_tune_gives_the_true_counts_and_ends_its_warnings(site):
    loaded = site.load([request for number in range(1, 13) for request in shopper(number)], settings=SETTINGS)
    assert "`clickcomb tune` prints the setting, sources.web.trusted_proxies" in loaded.stderr
    before = site.files()
    tuned = site.run("tune").stdout
    assert site.files() == before
    settings = tomllib.loads(tuned)
    assert settings == {
        "timezone": "Asia/Kolkata",
        "goals": {"an order": ["/thanks"]},
        "sources": {"web": {"trusted_proxies": ["cloudflare"]}},
    }

    assert "warning" not in site.run("--config", site.write("tuned.toml", tuned), "run").stderr
    assert site.values("SELECT pageviews, is_confirmed, channel FROM dw_visit") == [(3, True, "Organic Search")] * 12
    again = site.run("tune").stdout
    assert again.startswith("# The data calls for no change.")
    assert tomllib.loads(again) == settings


def test_cloudflare_without_the_clients_address_is_warned_of_whatever_the_settings(site):
    edges = [line(f"2024-03-04 10:{n:02}:00", f"/{n}", f"172.68.{n}.1") for n in range(20)]
    said = "100% of pageviews come from Cloudflare's addresses"
    warned = site.load(edges).stderr
    assert said in warned
    assert "The log has no assets to tell people from robots by" in warned
    assert site.run("tune").stdout.startswith("# The data calls for no change.")
    assert "has to log X-Forwarded-For as well." in warned


TEXT = st.text(st.characters(exclude_categories=["Cs"]), max_size=20)
VALUES = TEXT | st.booleans() | st.integers(0, 10**9) | st.floats(0, 100) | st.lists(TEXT, max_size=12)
TABLES = st.dictionaries(TEXT, VALUES | st.dictionaries(TEXT, VALUES, max_size=2))


@given(st.dictionaries(TEXT.filter(lambda key: key != "privacy"), VALUES | TABLES), TEXT)  # that one is a table
def test_any_settings_and_any_text_from_a_log_read_back_as_they_were(settings, text):
    comments = {(key,): [quoted(text)] for key in settings}
    assert tomllib.loads(as_toml("", settings, comments)) == settings
