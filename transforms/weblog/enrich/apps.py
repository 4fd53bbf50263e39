"""Where a visit without a referrer came from: the app that its agent names, or the site that marked its URL."""

from __future__ import annotations

import re

from .queries import parameters

# The first that matches wins: Threads and Instagram also carry Facebook's marks.
_IN_AGENT = {
    "threads.net": r"\bBarcelona \d",
    "instagram.com": r"\bInstagram \d|\bMetaIAB Instagram",
    "facebook.com": r"\bFB(?:AN|AV|_IAB)/|\bMetaIAB Facebook",
    "linkedin.com": r"\[LinkedInApp\]",
    "tiktok.com": r"\b(?:musical_ly|trill_\d|TikTok \d)",
    "snapchat.com": r"\bSnapchat/\d",
    "pinterest.com": r"\[Pinterest/",
    "x.com": r"\bTwitter(?: for |Android)",
    "reddit.com": r"\bReddit/Version",
    "t.me": r"\bTelegram-Android/",
    "weixin.qq.com": r"\bMicroMessenger/",
    "weibo.com": r"__weibo__",
    "line.me": r"\bLine/\d",
    "kakao.com": r"\bKAKAOTALK\b",
    "naver.com": r"\bNAVER\(inapp",
    "google.com": r"\bGSA/\d",
}
_ANY_APP = re.compile("|".join(pattern.replace(r"\b", "") for pattern in _IN_AGENT.values()))
_IN_QUERY = {"fbclid": "facebook.com", "igshid": "instagram.com", "srsltid": "google.com"}
_ANY_MARK = re.compile("|".join(_IN_QUERY))


def named_in_agent(agent: str) -> str:
    """The host of the app whose built-in browser this is."""
    if not _ANY_APP.search(agent):
        return ""
    return next((host for host, pattern in _IN_AGENT.items() if re.search(pattern, agent)), "")


def named_in_query(query: str) -> str:
    """The host that adds such a parameter to every link, paid or not."""
    given = parameters(query) if _ANY_MARK.search(query) else {}
    return next((host for name, host in _IN_QUERY.items() if given.get(name)), "")
