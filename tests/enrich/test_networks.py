import random
import re
from pathlib import Path

import pytest

from support import line, shared_data
from weblog.enrich import operators, owners, ranges
from weblog.enrich.networks import network_finder

network = network_finder(None)


@pytest.mark.parametrize(
    ("kind", "addresses"),
    [
        ("hosting", "3.80.0.1 34.68.0.1 20.42.0.1 95.216.0.1 2a01:4f8::1 159.65.0.1 66.249.66.1 72.14.202.0"),
        ("relay", "104.28.50.1 172.224.226.1 146.75.223.1 2a09:bac2::1 165.225.0.1"),
        ("prefetch_proxy", "72.14.201.0 72.14.201.255 193.186.4.9 2001:4860:7:303::f0"),
        ("cloudflare", "162.158.0.1 2606:4700::1"),
        ("private", "10.0.0.1 ::1 unix:"),
        ("", "73.0.0.1 136.32.0.1 128.32.0.1 2003:e0::1 98.97.0.1"),  # Comcast, Google Fiber, Berkeley, DTAG, Starlink
        ("", "192.0.2.1 198.51.100.1 203.0.113.1 2001:db8::1 0.0.0.0 255.255.255.255 client7.example.net"),
    ],
)
def test_networks_are_known_with_no_database(kind, addresses):
    assert {ip: network(ip) for ip in addresses.split()} == dict.fromkeys(addresses.split(), kind)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("Example Webhosting Ltd", "hosting"),
        ("Example Cloud GmbH", "hosting"),
        ("St. Cloud State University", ""),
        ("Cloud Valley Wireless", ""),
        ("Telmex Colombia", ""),
        ("Google Fiber Inc.", ""),
    ],
)
def test_an_owner_that_is_not_listed_is_judged_by_its_name(name, kind):
    assert owners.kind(64500, name) == kind


def test_no_number_is_listed_twice():
    text = Path(owners.__file__).with_suffix(".txt").read_text()
    numbers = " ".join(re.findall(r"(?m)^[^#].*:(.*)", text)).split()
    assert len(numbers) == len(owners.listed())


def test_a_users_database_wins_where_it_knows_the_address():
    own = network_finder(shared_data("geo/GeoLite2-ASN-Test.mmdb").read_bytes())
    assert (network("1.0.0.1"), own("1.0.0.1")) == ("relay", "hosting")
    assert own("95.216.0.1") == "hosting"


def test_a_table_gives_back_what_was_packed():
    chance = random.Random(1)
    starts = sorted({0, *(chance.getrandbits(chance.choice((32, 64))) for _ in range(3000))})
    values = [chance.getrandbits(32) for _ in starts]
    lookup = ranges.reader(ranges.packed(list(zip(starts, values, strict=True))))
    assert [lookup(start) for start in starts] == values
    assert [lookup(end - 1) for end in (*starts[1:], 1 << 64)] == values


def test_the_tables_reach_the_scripts(site):
    site.load([line("2024-03-04 10:00:00", ip=ip) for ip in ("95.216.0.1", "73.0.0.1")])
    assert site.values("SELECT network, country FROM dwd_request ORDER BY ip") == [(None, "US"), ("hosting", "FI")]


@pytest.mark.parametrize(
    ("name", "ip", "verified"),
    [
        ("Googlebot", "66.249.66.1", "true"),
        ("Googlebot-Image", "2001:4860:4801:10::1", "true"),
        ("Googlebot", "95.216.0.1", "false"),
        ("Googlebot", "157.55.39.1", "false"),
        ("Googlebot", "34.68.0.1", ""),  # Google Cloud, which anyone can rent and Googlebot uses too
        ("Googlebot", "66.249.93.1", ""),  # Google's proxies pass on any agent
        ("GoogleImageProxy", "66.249.93.1", "true"),
        ("Googlebot", "162.158.0.1", ""),
        ("Googlebot", "10.0.0.1", ""),
        ("Googlebot", "crawl-66-249-66-1.googlebot.com", ""),
        ("bingbot", "157.55.39.1", "true"),
        ("bingbot", "20.42.0.1", ""),
        ("bingbot", "66.249.66.1", "false"),
        ("Applebot", "17.241.75.1", "true"),
        ("YandexBot", "5.255.253.1", "true"),
        ("YandexBot", "51.250.0.1", "false"),  # Yandex Cloud
        ("GPTBot", "95.216.0.1", ""),
        ("", "66.249.66.1", ""),
    ],
)
def test_a_robot_is_verified_only_where_its_address_tells(name, ip, verified):
    assert operators.is_verified(name, ip, network(ip)) == verified


def test_the_table_holds_every_operators_networks():
    assert {number for each in operators.OPERATORS for number in (*each.own, *each.shared)} <= set(owners.listed())
