"""Takes secrets and e-mail addresses out of URLs, for everything that is shown or outlives the requests.

Redacting twice gives the same text as redacting once.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from .settings import Settings

MARK = "(redacted)"

# The value of a key with one of these in it is always a secret, as in `access_token` or `X-Amz-Signature`.
_SECRET_KEY = re.compile(
    r"token|secret|passw|passcode|passphrase|sess(?:ion)?[_-]?(?:id|key)|signature|credential|e[_-]?mail|jwt|nonce"
    r"|(?:api|access|auth|private|license|login|reset)[_-]?key|authorization|saml(?:request|response)"
    r"|(?<![a-z])(?:auth|pass|pwd?|otp|sig|ssn|phone|tel)(?![a-z])"
)
# These also name ordinary things, as in `state=CA` or `sid=12`, so only a value that looks made by a machine goes.
_DOUBTFUL_KEY = re.compile(r"(?:.*[_-])?(?:key|sid|sess|session|code|state|ticket|hash|verifier)|(?:os|zen)c?s?id|cfid")
_MACHINE_MADE = re.compile(r"(?=.*\d).{6}|.{20}")

# A URL within a query string has its own separators percent-encoded, once or twice.
_KEY = re.compile(r"(?:^|[?&;#/ ]|%(?:25)?(?:3F|26|23|3B))((?:[\w.\[\]-]|%5[BD]){1,64})(=|%(?:25)?3D)", re.I | re.A)
_VALUE = re.compile(r"[^&#\s\"]*")
_VALUE_IN_A_PATH = re.compile(r"[^&#\s\";/?]*")
_ENCODED_VALUE = re.compile(r"(?:(?!%(?:25)?2[36])[^&#\s\"])*")
_LOGIN = re.compile(r"(?<=://)[^/?#\s]+@|(?<=%3A%2F%2F)(?:(?!%2F)[^/?#&\s]){1,256}%40", re.I)
_AT = re.compile(r"@|%(?:25)?40")
_MAILBOX = re.compile(r"(?:%(?:25)?(?:2B|27|[C-F][\dA-F](?:%(?:25)?[89AB][\dA-F])+)|(?<!%)(?<!%\w)[\w.+'-])+$", re.I)
_DOMAIN = re.compile(r"(?:(?:[\w-]|%[89A-F][\dA-F])+(?:\.|%2E))+([a-z]{2,24})(?![a-z\d])", re.I)
# As in logo@2x.png and chart@latest.js.
_FILE_TYPE = re.compile(r"png|jpe?g|gif|webp|avif|svg|ico|css|m?js|json|map|woff|ttf|mp4|webm", re.I)
_BARE_SECRET = re.compile(
    r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"  # a JSON Web Token
    r"|(?<=\([SF]\()[\w-]{20,}(?=\))",  # ASP.NET's session without a cookie
    re.A,
)
_ONE_TIME_WORDS = "reset|token|verif|confirm|activat|invit|unsubscribe|magic|recover|passw"
# As in /password/reset/5f4dcc3b5aa765d61d8327deb882cf99. The words of a slug are shorter, and have no digit in them.
_ONE_TIME_LINK = re.compile(rf"(/[\w-]{{0,24}}(?:{_ONE_TIME_WORDS})[\w-]{{0,12}}/)([^?#\s\"]+)", re.I | re.A)
_TOKEN = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{16}", re.I)
_LONGEST_MAILBOX = 200


def redactor(settings: Settings) -> Callable[[str], str]:
    """From a path, a query string, a URL or a line to the same text with MARK in place of each secret."""
    if not settings.privacy.redact:
        return str
    own_keys = {key.lower() for key in settings.privacy.secret_keys}
    wanted_keys = {key.lower() for key in (*settings.pages.keep_query, *settings.pages.search_keys)}
    has_one_time_word = re.compile(_ONE_TIME_WORDS).search

    def is_secret(key: str, value: str) -> bool:
        if key in own_keys or _SECRET_KEY.search(key):
            return True
        return bool(_DOUBTFUL_KEY.fullmatch(key) and key not in wanted_keys and _MACHINE_MADE.match(value))

    def redact(text: str) -> str:
        lower = text.lower()
        if "@" in text or "%40" in text or "%2540" in text:
            text = _without_addresses(_LOGIN.sub("", text))
        if "=" in text or "%3d" in lower or "%253d" in lower:
            text = _without_values(text, is_secret)
        if "eyJ" in text or "(" in text:
            text = _BARE_SECRET.sub(MARK, text)
        return _ONE_TIME_LINK.sub(_without_tokens, text) if has_one_time_word(lower) else text

    return redact


def _without_values(text: str, is_secret: Callable[[str, str], bool]) -> str:
    parts, done, query_start = [], 0, text.find("?")
    for key in _KEY.finditer(text):
        if key.start() < done:
            continue
        is_in_path = key[0][0] in ";/" and not 0 <= query_start < key.start()
        value = (_ENCODED_VALUE if key[2] != "=" else _VALUE_IN_A_PATH if is_in_path else _VALUE).match(text, key.end())
        if value and value[0] and is_secret(re.sub("%5[bd]", "_", key[1].lower()), value[0]):
            parts += [text[done : key.end()], MARK]
            done = value.end()
    return "".join([*parts, text[done:]]) if parts else text


def _without_addresses(text: str) -> str:
    parts, done = [], 0
    for at in _AT.finditer(text):
        domain = _DOMAIN.match(text, at.end(), at.end() + 255)
        if domain and not _FILE_TYPE.fullmatch(domain[1]):
            mailbox = _MAILBOX.search(text, max(done, at.start() - _LONGEST_MAILBOX), at.start())
            if mailbox and text[mailbox.start() - 1 : mailbox.start()] != "@":  # /@name@host is a public profile
                parts += [text[done : mailbox.start()], MARK]
                done = domain.end()
    return "".join([*parts, text[done:]])


def _without_tokens(link: re.Match[str]) -> str:
    return link[1] + "/".join(MARK if _TOKEN.search(segment) else segment for segment in link[2].split("/"))
