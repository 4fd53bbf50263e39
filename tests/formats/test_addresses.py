import pytest

from formats.lines import COMBINED, read
from weblog.formats.addresses import canonical, network_name
from weblog.settings import SettingsError

REST = COMBINED.removeprefix("192.0.2.1")


@pytest.mark.parametrize(
    ("written", "address"),
    [
        ("192.0.2.1", "192.0.2.1"),
        ("192.0.2.1:50123", "192.0.2.1"),
        ("2001:0DB8:0000:0000:0000:0000:0000:0007", "2001:db8::7"),
        ("[2001:db8::7]:443", "2001:db8::7"),
        ("2001:db8::7:50123", "2001:db8::7"),
        ("2001:db8::7:443", "2001:db8::7:443"),
        ("fe80::1%12", "fe80::1"),
        ("::FFFF:c000:201", "192.0.2.1"),
        ("Client7.Example.net:80", "client7.example.net"),
    ],
)
def test_one_spelling(written, address):
    assert canonical(written) == address


@pytest.mark.parametrize(
    ("peer", "header", "trusted", "client"),
    [
        ("192.0.2.200", "198.51.100.9, 203.0.113.8", "", "192.0.2.200"),
        ("192.0.2.200", "198.51.100.9, 203.0.113.8", "192.0.2.200", "203.0.113.8"),
        ("192.0.2.200", "198.51.100.9,203.0.113.8", "192.0.2.0/24 203.0.113.0/24", "198.51.100.9"),
        ("192.0.2.201", "203.0.113.8", "192.0.2.200", "192.0.2.201"),
        ("10.0.0.1", "10.0.0.3, 10.0.0.2", "10.0.0.1/8", "10.0.0.3"),
        ("10.0.0.1", "203.0.113.8, unknown, 10.0.0.2", "10.0.0.0/8", "10.0.0.2"),
        ("10.0.0.1", "-", "10.0.0.0/8", "10.0.0.1"),
        ("::ffff:10.0.0.1", "2001:DB8:0::7", "10.0.0.0/8", "2001:db8::7"),
        ("fd00::1", "203.0.113.8", "10.0.0.0/8 fd00::/8", "203.0.113.8"),
        ("unix:", "203.0.113.8", "unix:", "203.0.113.8"),
    ],
)
@pytest.mark.parametrize(
    "layout",
    [
        '{peer}{rest} "{header}"',
        '{peer}{rest} "{header}" "10.9.9.9:8080" 0.003',
        '"{header}" {peer}{rest}',
        "{header} {peer}{rest}",
        "{header}, {peer}{rest}",
    ],
)
def test_the_client_is_the_nearest_hop_that_is_not_trusted(layout, peer, header, trusted, client):
    line = layout.format(peer=peer, header=header, rest=REST)
    assert read(line, trusted_proxies=tuple(trusted.split())).ip == client


@pytest.mark.parametrize("entry", ["proxy.example.com", "10.0.0.0/33", ""])
def test_a_trusted_proxy_must_be_an_address_or_a_range(entry):
    with pytest.raises(SettingsError, match=r"sources\.web\.trusted_proxies"):
        read(COMBINED, trusted_proxies=(entry,))


def test_a_name_stands_for_its_networks():
    assert read(f'172.71.172.86{REST} "203.0.113.8"', trusted_proxies=("cloudflare",)).ip == "203.0.113.8"
    assert read(f'192.0.2.1{REST} "203.0.113.8"', trusted_proxies=("cloudflare",)).ip == "192.0.2.1"
    assert [network_name(ip) for ip in ("2606:4700::1", "10.1.2.3", "192.0.2.1", "")] == [
        *("cloudflare", "private", None, None)
    ]


@pytest.mark.parametrize(
    ("peer", "header", "client"),
    [
        ("172.71.172.86", "198.51.100.9, 203.0.113.8", "203.0.113.8"),
        ("172.71.172.86", "203.0.113.8, 172.71.172.86", "203.0.113.8"),
        ("10.0.0.1", "198.51.100.9, 203.0.113.8, 172.71.172.86, 10.0.0.2", "203.0.113.8"),
        ("192.0.2.1", "203.0.113.8", "192.0.2.1"),
        ("172.71.172.86", "198.51.100.9, 2a06:98c0:3600::103", "2a06:98c0:3600::103"),  # anyone's Worker
        ("172.71.172.86", "198.51.100.9, 10.0.0.2", "10.0.0.2"),
    ],
)
def test_cloudflare_and_private_proxies_are_followed_unless_the_setting_says_no(peer, header, client):
    assert read(f'{peer}{REST} "{header}"').ip == client
    assert read(f'{peer}{REST} "{header}"', trusted_proxies=()).ip == peer


@pytest.mark.parametrize(
    "user", ["198.51.100.9", "(198.51.100.9)", "xff=198.51.100.9", "- xff=198.51.100.9", "[::9] - a"]
)
def test_a_user_name_cannot_pass_for_the_header(user):
    assert read("10.0.0.1" + REST.replace("- -", f"- {user}")).ip == "10.0.0.1"


def test_two_unnamed_fields_that_disagree_are_followed_only_by_a_setting():
    line = f'10.0.0.1{REST} "203.0.113.8" "198.51.100.9"'
    assert (read(line).ip, read(line, trusted_proxies=("10.0.0.1",)).ip) == ("10.0.0.1", "198.51.100.9")
    assert read(f'10.0.0.1{REST} "203.0.113.8, 172.71.172.86" "203.0.113.8"').ip == "203.0.113.8"
