import pytest
from hypothesis import given
from hypothesis import strategies as st

from weblog.redaction import MARK, redactor
from weblog.settings import Settings, parse

redact = redactor(Settings())
SECRETS = {
    "https://ann:hunter2@intranet.example/wiki": "https://intranet.example/wiki",
    "u=https%3A%2F%2Fann%3Ahunter2%40intranet.example%2Fwiki": "u=https%3A%2F%2Fintranet.example%2Fwiki",
    "token=abc&page=2&Access_Token=a/b": "token=#&page=2&Access_Token=#",
    "email=ann&user%5Bpassword%5D=x&X-Amz-Signature=f00": "email=#&user%5Bpassword%5D=#&X-Amz-Signature=#",
    "/shop;jsessionid=A1B2/cart": "/shop;jsessionid=#/cart",
    "https://a.example/x;jsessionid=A1?PHPSESSID=b&a=1": "https://a.example/x;jsessionid=#?PHPSESSID=#&a=1",
    "code=4/0AX4XfWh&state=CA&sid=12&key=wc_order_Zr9": "code=#&state=CA&sid=12&key=#",
    "next=%2Faccount%3Ftoken%3Dabc%26tab%3D2&a=1": "next=%2Faccount%3Ftoken%3D#%26tab%3D2&a=1",
    "next=/account?token=abc&a=1": "next=/account?token=#&a=1",
    "/unsubscribe/ann.lee+news@example.co.uk/done": "/unsubscribe/#/done",
    "q=order%20for%20ann%2Blee%40example.com": "q=order%20for%20#",
    "utm_campaign=ann%2540example.com&utm_source=mail": "utm_campaign=#&utm_source=mail",
    "q=jos%C3%A9@example.com": "q=#",
    "/password/reset/5f4dcc3b5aa765d61d8327deb882cf99": "/password/reset/#",
    "/invite/3f2504e0-4f89-11d3-9a0c-0305e82c3301/accept": "/invite/#/accept",
    "/reset-password/AbCdEfGh-IjK_lMnO?utm_id=5f4dcc3b5aa765d6": "/reset-password/#?utm_id=5f4dcc3b5aa765d6",
    "/verify.php?t=AbCdEfGh-IjK_lMnOpQrS&lang=en": "/verify.php?t=#&lang=en",
    "/login?next=%2Freset%2F5f4dcc3b5aa765d61d83&a=1": "/login?next=%2Freset%2F#&a=1",
    "/forum.php?s=5f4dcc3b5aa765d61d8327deb882cf99&oobCode=Ab12Cd34": "/forum.php?s=#&oobCode=#",
    "/a&token=b?c=d": "/a&token=#?c=d",
    "/users/ann@example.com.json": "/users/#.json",
    "u=ann%2540example%252Ecom&q=%D0%B8%40%D0%BF%D0%BE.%D1%80%D1%84": "u=#&q=#",
    "/(S(lit3py55t21z5v55vlm25s55))/order.aspx": "/(S(#))/order.aspx",
    "/login/eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln": "/login/#",
}
HARMLESS = [
    "/presets/3f2504e0-4f89-11d3-9a0c-0305e82c3301/brochure@2x.pdf?product_code=AB1234",
    "/npm/chart@latest.min.js?msclkid=5f4dcc3b5aa765d61d8327deb882cf99",
    "/img/logo@2x.png",
    "/npm/chart.js@4.4.1/dist/chart.js",
    "/@ann@social.example/123",
    "https://medium.example/@ann.lee/a-story",
    "/maps/@52.52,13.40,12z",
    "author=3&keyword=passport&hotel=7&gclid=Cj0KCQjw1234567890abcdef&token=",
    "/help/password/how-to-reset-your-password-in-2026",
    "/product/3f2504e0-4f89-11d3-9a0c-0305e82c3301",
]


@pytest.mark.parametrize(("text", "shown"), [*SECRETS.items(), *zip(HARMLESS, HARMLESS, strict=True)])
def test_secrets_go_and_the_rest_stays(text, shown):
    assert redact(text) == shown.replace("#", MARK) == redact(redact(text))


@given(
    st.lists(
        st.sampled_from(["token=", "code=", "a@b.cd", "%40", "%3D", "%26", "/reset/", "aB3" * 6, "://", *"?&;/a1@="])
    )
)
def test_redacting_twice_changes_nothing_more(parts):
    once = redact("".join(parts))
    assert redact(once) == once


@given(st.lists(st.sampled_from(["token=", "token%3D", "a@b.cd", "/reset/", "://", "eyJ", "aB3" * 6, *"?&;/#@"])))
def test_a_query_string_stays_apart_from_its_path(parts):
    """Or else the query would count as unchanged, and be shown as it was sent."""
    url = "/" + "".join(parts)
    assert bool(redact(url).partition("?")[2]) == bool(url.partition("?")[2])


def test_the_settings_add_keys_keep_doubtful_ones_or_turn_it_off():
    own = redactor(parse({"privacy": {"secret_keys": ["PIN"]}, "pages": {"keep_query": ["code", "token"]}}))
    assert own("pin=1&code=SUMMER10&token=a") == f"pin={MARK}&code=SUMMER10&token={MARK}"
    assert redactor(parse({"privacy": {"redact": False}}))("token=a") == "token=a"
