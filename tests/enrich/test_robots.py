import pytest

from weblog.enrich.robots import PERSON, client_rule
from weblog.settings import Bots

FIREFOX = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"
CUBOT = "Mozilla/5.0 (Linux; Android 10; CUBOT_X30) AppleWebKit/537.36 Chrome/120.0.0.0 Mobile Safari/537.36"
WEBVIEW = (
    "Mozilla/5.0 (Linux; Android 16; Pixel 9 Build/CP1A.260305.018; wv) AppleWebKit/537.36 (KHTML, like Gecko)"
    " Version/4.0 Chrome/146.0.7680.174 Mobile Safari/537.36"
)
default_rule = client_rule(Bots())


def judge(agent, ip="192.0.2.1", **bots):
    return (client_rule(Bots(**bots)) if bots else default_rule)(ip, agent, True)


@pytest.mark.parametrize(
    ("agent", "robot"),
    [
        ("Mozilla/5.0 (compatible; Googlebot/2.1)", ("known_agent", "Googlebot", "search")),
        ("Mozilla/5.0 (compatible; YandexBot/3.0; +http://yandex.com/bots)", ("known_agent", "YandexBot", "search")),
        ("Mozilla/5.0 (compatible; GPTBot/1.2)", ("known_agent", "GPTBot", "AI")),
        ("Mozilla/5.0 (compatible; UptimeRobot/2.0)", ("known_agent", "UptimeRobot", "monitor")),
        ("Mozilla/5.0 (compatible; AhrefsBot/7.0)", ("known_agent", "AhrefsBot", "SEO")),
        ("WordPress/6.8; https://site.example", ("known_agent", "WordPress", "tool")),
        ("curl/8.5.0", ("known_agent", "curl", "tool")),
        (CUBOT + " Googlebot/2.1", ("known_agent", "Googlebot", "search")),
        (FIREFOX + " QuuxSpider/2", ("agent_word", "QuuxSpider", "other")),
        ("Quux-Monitor/1.0", ("agent_word", "Quux-Monitor", "monitor")),
        ("Quux Feed Reader", ("agent_word", "Quux", "other")),
        ("Quux/1.0 (+https://quux.example/about)", ("agent_contact", "Quux", "other")),
        (FIREFOX + " (ops@quux.example)", ("agent_contact", "quux.example", "other")),
        (FIREFOX + " quux.io", ("agent_contact", "quux.io", "other")),
        (WEBVIEW + " (compatible; Googlebot/2.1)", ("known_agent", "Googlebot", "search")),
        ("Mozilla/5.0 (compatible; Quux/1.0)", ("bare_agent", "Quux", "tool")),
        ("Quux/1.0", ("bare_agent", "Quux", "tool")),
        (FIREFOX + " (compatible; Quux-User/1.0)", ("bare_agent", "Quux-User", "AI")),
        ("QuuxAIBot/1.0", ("agent_word", "QuuxAIBot", "AI")),
        ("QUUXMAILBot/1.0", ("agent_word", "QUUXMAILBot", "other")),
        ("Java/21.0.2", ("bare_agent", "Java", "tool")),
        ("Mozilla/4.0", ("bare_agent", "", "tool")),
        ("Mozilla/4.0 (compatible;)", ("bare_agent", "", "tool")),
        ("", ("empty_agent", "", "")),
    ],
)
def test_robots(agent, robot):
    assert judge(agent) == robot


@pytest.mark.parametrize(
    "agent",
    [
        FIREFOX,
        CUBOT,
        CUBOT.replace("CUBOT_X30", "Quux Spider 2"),
        WEBVIEW + " MetaIAB Facebook",
        WEBVIEW + " Viber/22.1",
        WEBVIEW + " Quux.com/4",
        "Quux/4 CFNetwork/1490.0.4 Darwin/23.2.0",
        "Mozilla/4.0 (compatible; MSIE 8.0; Windows NT 6.1; .NET CLR 2.0)",
        "Mozilla/5.0",
        "Lynx/2.9.0 libwww-FM/2.14 SSL-MM/1.4.1 GNUTLS/3.8.3",
        "Mozilla/5.0 (Linux; Android 9) AppleWebKit/537.36 Chrome/68.0 Mobile Safari/537.36 SogouMobileBrowser/5.28",
        "Mozilla/5.0 (iPhone; CPU iPhone OS 17_1 like Mac OS X) Mobile/15E148 Shop/4.1 (390x844@3x)",
    ],
)
def test_people(agent):
    assert judge(agent) == PERSON


def test_a_format_without_agents_has_no_empty_ones():
    assert default_rule("192.0.2.1", "", False) == PERSON


@pytest.mark.parametrize(
    ("agent", "off"),
    [
        (FIREFOX + " Chrome-Lighthouse", {"known_agents": False}),
        ("QuuxSpider", {"agent_words": ()}),
        ("Quux (https://quux.example)", {"agent_contact": False}),
        ("Java/21", {"bare_agent": False}),
        ("", {"empty_agent": False}),
        ("okhttp/4.12 OurApp/3", {"human_agents": ("ourapp/",)}),
    ],
)
def test_each_rule_can_be_turned_off(agent, off):
    assert judge(agent) != PERSON
    assert judge(agent, **off) == PERSON


@pytest.mark.parametrize(
    ("ip", "reason"),
    [
        ("192.0.2.7", "staff"),
        ("192.0.2.8", ""),
        ("198.51.100.200", "staff"),
        ("2001:db8::9", "staff"),
        ("client7.example.net", ""),
        ("", ""),
    ],
)
def test_staff_addresses(ip, reason):
    assert judge(FIREFOX, ip, staff_addresses=("192.0.2.7", "198.51.100.0/24", "2001:db8::/32"))[0] == reason


def test_staff_agents_match_in_any_case_and_a_blank_one_matches_nothing():
    assert judge(FIREFOX + " Office/1", staff_agents=("OFFICE/",))[0] == "staff"
    assert judge(FIREFOX, staff_agents=("",)) == PERSON
