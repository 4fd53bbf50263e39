"""Referrers, campaigns and channels, through the script that writes them."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import describe_visits
from weblog import rows
from weblog.enrich import campaigns, channels, referrers, sources
from weblog.settings import Settings, parse

KNOWN = sources.Sources(Settings())
origin = referrers.origin_finder(Settings())


def described(settings=None, **row):
    line = "\t".join([*(row.get(name, "") for name in describe_visits.COLUMNS_IN.split()), "rest\n"])
    (out,) = describe_visits.describe_visits([line], parse(settings or {}))
    assert out.endswith("\t" + line)
    return dict(zip(describe_visits.COLUMNS_OUT.split(), out.removesuffix("\t" + line).split("\t"), strict=True))


@pytest.mark.parametrize(
    ("referrer", "host", "kind"),
    [
        ("https://www.google.com/", "google.com", "search"),
        ("HTTPS://me:pw@WWW.Google.co.uk.:443/url?q=x", "google.co.uk", "search"),
        ("www.google.de", "google.de", "search"),
        ("android-app://com.google.android.gm/", "com.google.android.gm", "email"),
        ("https://mail.google.com/mail/", "mail.google.com", "email"),
        ("https://docs.google.com/", "docs.google.com", "referral"),
        ("https://mail2.example.co.uk/", "mail2.example.co.uk", "email"),
        ("https://eu.webmail.example.net/", "eu.webmail.example.net", "email"),
        ("https://www.dailymail.co.uk/", "dailymail.co.uk", "referral"),
        ("https://mail.co.uk/", "mail.co.uk", "referral"),
        ("https://news.mail.ru/", "news.mail.ru", "referral"),
        ("https://gemini.google.com/", "gemini.google.com", "ai"),
        ("https://google.example.com/", "google.example.com", "referral"),
        ("https://notgoogle.com/", "notgoogle.com", "referral"),
        ("https://google.com@example.org/", "example.org", "referral"),
        ("https://uk.search.yahoo.com/", "uk.search.yahoo.com", "search"),
        ("https://search.yahoo.co.jp/", "search.yahoo.co.jp", "search"),
        ("https://m.search.naver.com/", "m.search.naver.com", "search"),
        ("https://tieba.baidu.com/p/1", "tieba.baidu.com", "social"),
        ("https://tongji.baidu.com/", "tongji.baidu.com", "referral"),
        ("https://l.facebook.com/l.php", "l.facebook.com", "social"),
        ("https://t.co/x", "t.co", "social"),
        ("http://[2001:db8::1]:8080/", "[2001:db8::1]", "referral"),
        ("http://[broken", "", ""),
        ("about:blank", "", ""),
        ("file:///home/a.html", "", ""),
        ("/relative", "", ""),
        ("", "", ""),
    ],
)
def test_hosts_and_kinds(referrer, host, kind):
    assert origin(referrer) == (host, kind)


@pytest.mark.parametrize(
    ("referrer", "term"),
    [
        ("https://www.google.com/search?ei=AbC&q=red+shoes#q=other", "red shoes"),
        ("https://www.google.com/url?q=&esrc=s", ""),
        ("https://www.baidu.com/s?wd=%E6%95%B0%E6%8D%AE", "数据"),
        ("http://www.baidu.com/s?ie=gbk&wd=%CA%FD%BE%DD", "数据"),
        ("http://m.baidu.com/s?word=%CA%FD%BE%DD&ie=GB2312", "数据"),
        ("http://www.baidu.com/s?wd=%CA%FD", r"\xCA\xFD"),
        ("http://www.baidu.com/s?ie=gbk&wd=a%CA", r"a\xCA"),
        ("http://www.baidu.com/s?ie=hex&wd=a%20b", "a b"),
        ("https://search.yahoo.co.jp/search?ei=Shift_JIS&p=%83%8D%83O", "ログ"),
        ("https://yandex.ru/search/?text=a%09b%0Ac", r"a\x09b\x0Ac"),
        ("https://www.sogou.com/web?query=logs", "logs"),
        ("https://www.so.com/s?q=logs", "logs"),
        ("https://example.org/?q=logs", ""),
    ],
)
def test_search_terms(referrer, term):
    assert referrers.search_term(referrer, KNOWN.of_host(origin(referrer)[0])) == term


@pytest.mark.parametrize(
    ("query", "host", "channel"),
    [
        ("", "", "Direct"),
        ("utm_source=&id=1", "", "Direct"),
        ("", "example.org", "Referral"),
        ("", "bing.com", "Organic Search"),
        ("", "zhihu.com", "Organic Social"),
        ("", "youtube.com", "Organic Video"),
        ("", "amazon.de", "Organic Shopping"),
        ("", "claude.ai", "AI Assistant"),
        ("", "mail.qq.com", "Email"),
        ("utm_source=chatgpt.com", "", "AI Assistant"),
        ("", "webmail.example.net", "Email"),
        ("", "tpc.googlesyndication.com", "Display"),
        ("utm_source=taboola&utm_medium=cpc", "", "Display"),
        ("gclid=1", "", "Paid Other"),
        ("gclid=1", "facebook.com", "Paid Other"),
        ("gclid=1&utm_source=blog", "", "Paid Other"),
        ("gclid=1&utm_medium=email", "google.de", "Paid Search"),
        ("gclid=1&utm_source=google&utm_medium=cpc", "", "Paid Search"),
        ("gclid=1&utm_source=google&utm_medium=cpc", "youtube.com", "Paid Video"),
        ("gclid=1&utm_source=google&utm_medium=cpc", "example.org", "Display"),
        ("gclid=1&utm_medium=display", "", "Display"),
        ("gclid=1&utm_campaign=spring_shopping", "google.com", "Paid Shopping"),
        ("gclid=1&dclid=1", "", "Display"),
        ("msclkid=1", "bing.com", "Paid Search"),
        ("ttclid=1", "example.org", "Paid Social"),
        ("gclid=", "google.com", "Organic Search"),
        ("dclid=1", "", "Display"),
        ("UTM_SOURCE=Google&utm_medium=CPC", "", "Paid Search"),
        ("utm_medium=cpc", "baidu.com", "Paid Search"),
        ("utm_source=fb&utm_medium=paid_social", "", "Paid Social"),
        ("utm_source=youtube&utm_medium=cpv", "", "Paid Video"),
        ("utm_source=google&utm_medium=cpc&utm_campaign=spring_shop", "", "Paid Shopping"),
        ("utm_source=google&utm_medium=cpc&utm_campaign=workshop", "", "Paid Search"),
        ("utm_source=google&utm_medium=cpc&utm_campaign=cross-network-1", "", "Cross-network"),
        ("utm_source=blog&utm_medium=cpc", "google.com", "Paid Other"),
        ("utm_source=blog&utm_medium=cpm", "", "Display"),
        ("utm_source=blog&utm_medium=social", "", "Organic Social"),
        ("utm_source=blog&utm_medium=organic", "", "Organic Search"),
        ("utm_source=blog&utm_medium=link", "", "Referral"),
        ("utm_source=news&utm_medium=e-mail", "google.com", "Email"),
        ("utm_medium=email", "google.com", "Email"),
        ("utm_source=blog&utm_medium=affiliate", "", "Affiliates"),
        ("utm_source=show&utm_medium=audio", "", "Audio"),
        ("utm_source=sms", "", "SMS"),
        ("utm_source=app&utm_medium=web_push", "", "Mobile Push Notifications"),
        ("utm_source=poster&utm_medium=qr", "", "Unassigned"),
        ("utm_campaign=spring", "", "Unassigned"),
    ],
)
def test_channels(query, host, channel):
    assert channels.channel(campaigns.tags_in(query), host, KNOWN) == channel


@pytest.mark.parametrize(
    ("host", "name"),
    [("google.de", "Google"), ("classroom.google.com", "Google Classroom"), ("keep.google.com", "keep.google.com")],
)
def test_only_its_search_bears_a_search_companys_name(host, name):
    assert KNOWN.of_host(host).name == name


def test_a_campaign_key_ignores_order_and_other_parameters():
    key = campaigns.campaign_key
    assert key("utm_source=a&utm_medium=b") == key("id=7&utm_medium=b&utm_source=a") != key("utm_source=b&utm_medium=a")
    assert "" != key("gclid=1") != key("gclid=2")
    assert key("") == key("q=utm_source") == key("utm_source=") == ""


@given(st.binary(), st.sampled_from(["", "gbk", "big5", "sjis", "euc-jp", "euc-kr", "latin1"]))
def test_decoded_values_hold_no_control_characters(raw, charset):
    value = "".join(f"%{byte:02X}" for byte in raw)
    term = referrers.search_term(f"http://baidu.com/s?ie={charset}&wd={value}", KNOWN.of_host("baidu.com"))
    for text in (term, *campaigns.tags_in(f"utm_source={value}")):
        assert rows.visible(text) == text


@pytest.mark.parametrize(
    ("settings", "row", "channel"),
    [
        ({"site_hosts": ["example.com"]}, {}, "Direct"),
        ({}, {"host": "www.example.com"}, "Direct"),
        ({}, {"site_hosts": "example.com"}, "Direct"),
        ({}, {"host": "shop.example", "site_hosts": "example.com"}, "Referral"),
        ({}, {}, "Referral"),
    ],
)
def test_the_site_is_never_its_own_referral(settings, row, channel):
    visit = described(settings, referrer="https://www.example.com/a", **row)
    assert (visit["channel"], visit["referrer_host"]) == (channel, "example.com" if channel == "Referral" else "")


def test_settings_add_sources_and_overrule_built_in_ones():
    ours = {
        "Finder": {"hosts": ["find.example"], "kind": "search", "search_keys": ["s"]},
        "Code": {"hosts": ["github.com"], "kind": "social"},
    }
    visit = described({"referrers": ours}, referrer="https://eu.find.example/?s=logs")
    assert (visit["channel"], visit["referrer_source"], visit["search_term"]) == ("Organic Search", "Finder", "logs")
    assert described({"referrers": ours}, referrer="https://github.com/")["channel"] == "Organic Social"
    assert described({"referrers": ours}, query="utm_source=finder&utm_medium=cpc")["channel"] == "Paid Search"


def test_tags_keep_their_case_and_goals_are_sorted_once_each():
    visit = described(query="utm_source=A&utm_medium=b+c&utm_campaign=d&utm_term=e&utm_content=f", page_goals="z,a,z")
    assert [value for name, value in visit.items() if name.startswith("utm_")] == ["A", "b c", "d", "e", "f"]
    assert visit["goals"] == "a,z"


def test_the_built_in_list_is_valid_as_settings_and_names_each_host_once():
    entries = [entry for _, entry in sources.built_in()]
    sources.Sources(Settings(referrers={str(number): entry for number, entry in enumerate(entries)}))
    assert max(Counter(host for entry in entries for host in entry.hosts).values()) == 1
