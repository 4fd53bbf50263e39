"""The signs for and against a person. docs/make_signs.py copies them into the manual and the report on robots."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

ROBOT_FROM = 3  # a visitor whose signs add up to this is a robot
CONFIRMED_FROM = -3  # and down to this, with a proof among them, a confirmed person
Verdict = tuple[str, str, bool, str]  # bot_reason, evidence, is_confirmed, weights


class Sign(NamedTuple):
    weight: int  # above 0 is against a person
    meaning: str  # for the owner of a site
    detail: str = ""  # what the manual adds


# In order of precedence: of two that weigh the same, the earlier is the bot_reason.
SIGNS = {
    "automated": Sign(8, "its browser said that a program drives it", "by the beacon; it cancels a person's signs"),
    "never_used": Sign(
        7,
        "went through pages without touching one",
        "three pages, where most visitors touch them; it too cancels a person's signs",
    ),
    "no_assets": Sign(3, "fetched no style, script or image, though browsers here do", "less where fewer do"),
    "no_fetch_headers": Sign(
        7, "lacked a header that its browser always sends", "Sec-Fetch-Dest, unless on plain HTTP"
    ),
    "hosting": Sign(7, "came from a hosting company", "unless nearly all readers do, as behind a CDN"),
    "probe": Sign(6, "looked for secrets or weak software", "`/.env`, a missing `/wp-login.php`"),
    "ancient_browser": Sign(6, "its browser was over six years out of date"),
    "forged_agent": Sign(5, "its browser name is fake", "`Mozlila`, Chrome 126 on Windows 7"),
    "browser_fleet": Sign(
        5, "one of many alike that load pages but not the icon", "ten or more in the week; no phones"
    ),
    "old_and_direct": Sign(4, "an old browser that is new here, came by no link and followed none", "and no icon"),
    "long_visit": Sign(3, "read many pages without a style, script or image", "`no_assets_long_visit`, 10"),
    "burst": Sign(3, "opened several links at once, as a mail scanner does", "four in two seconds, not from the site"),
    "idle_referrer": Sign(
        3, "named an unknown site as its referrer and did nothing more, as spam does", "where browsers fetch assets"
    ),
    "search_fleet": Sign(
        3, "one of several from a search engine whose visitors do not fetch the icon", "four in the week; no phones"
    ),
    "no_icon": Sign(3, "did not fetch the icon of the site, though new visitors here do", "no phones"),
    "forged_referrer": Sign(
        2, "its referrer is fake", "a bare address, a host without its slash, google.com without www"
    ),
    "old_browser": Sign(2, "its browser was years out of date", "over two years, or three if the log has no assets"),
    "fleet": Sign(2, "one of many alike that fetch no style, script or image", "ten or more that day"),
    "rotating_agents": Sign(2, "one of several browsers at an address that fetches no style, script or image"),
    "probing_address": Sign(2, "a scanner used the same address"),
    "one_url": Sign(2, "asked for one page again and again", "ten times"),
    "blind_post": Sign(2, "posted a form without coming from its page"),
    "only_errors": Sign(2, "got nothing but errors"),
    "script_not_run": Sign(2, "fetched the script of the beacon, but sent none", "never the reason, unless `hurried`"),
    "no_beacon": Sign(1, "sent no beacon from a page on which most people do", "only beside a heavier sign"),
    "hurried": Sign(1, "left each page at once", "only beside `script_not_run`, when its assets no longer count"),
    "unused": Sign(1, "ran the script, but did not touch the page", "where most people do"),
    "relay": Sign(1, "came through a VPN or a privacy relay"),
    "few_assets": Sign(1, "fetched few of the styles, scripts and images", "under a quarter of the usual number"),
    "stray_assets": Sign(1, "fetched styles, scripts or images, but not for a page", "by their referrers"),
    "assets_elsewhere": Sign(1, "another address fetched the styles, scripts or images of its page"),
    "outdated_browser": Sign(1, "its browser was over six months out of date"),
    "not_a_browser": Sign(1, "its agent names no browser"),
    "self_referrer": Sign(1, "gave the page as its own referrer"),
    "robots_txt": Sign(1, "read robots.txt"),
    "mostly_errors": Sign(1, "guessed at URLs", "three or more errors, and more than pages"),
    "no_referrer": Sign(1, "came by no link", "only where assets or the icon are lacking"),
    "used_page": Sign(-9, "used a page with a pointer, a key or a finger", "by the beacon; it overrides `pace`"),
    "ran_script": Sign(-3, "sent a beacon", "in place of assets"),
    "assets": Sign(-3, "fetched the styles, scripts and images of its pages"),
    "earlier_days": Sign(-3, "fetched styles, scripts and images on an earlier day", "one of the six before"),
    "login": Sign(-3, "logged in", "where browsers do, or the log has no assets"),
    "form": Sign(-2, "took time over a form, and followed its redirect"),
    "calls": Sign(-2, "its pages kept calling the server", "three times or more"),
    "known_source": Sign(-2, "came from a search engine, an app or another known site"),
    "campaign": Sign(-1, "came by a link with a campaign tag"),
    "revalidated": Sign(-1, "had the page in its cache", "a 304 or a service worker; it overrides `no_assets`"),
    "followed_link": Sign(-1, "followed a link after a pause", "two seconds or more"),
    "inner_referrer": Sign(-1, "came from a page of the site that was still open"),
    "referred": Sign(-1, "came from another site"),
    "icon": Sign(-1, "fetched the icon of the site"),
    "headers_not_logged": Sign(0, "the log has no agents or referrers to judge by"),
    "assets_not_logged": Sign(0, "the log has too few assets to judge by"),
}
WEIGHTS = {name: sign.weight for name, sign in SIGNS.items()}
# What a robot seldom troubles to fake. A referrer costs nothing to send, so it is no proof.
PROOFS = frozenset(("used_page", "assets", "earlier_days", "login", "form", "revalidated"))
# Search engines fetch assets and revalidate too, and only their agents give them away.
PROOFS_WITHOUT_AGENTS = frozenset(("used_page", "login", "form"))
# What a robot that drives a real browser shows, so that no proof but real use is enough beside it.
DOUBTS = frozenset((
    "hosting", "probe", "forged_agent", "ancient_browser", "old_browser", "browser_fleet", "not_a_browser",
    "script_not_run", "unused",
))  # fmt: skip


def weigh(signs: Mapping[str, int]) -> Verdict:
    """From each sign's weight to the verdict."""
    present = [name for name in WEIGHTS if name in signs]
    total = sum(signs.values())
    # These two only ever add to no_assets, which is the plainer reason.
    reasons = (name for name in present if name not in ("long_visit", "fleet") or "no_assets" not in signs)
    reason = max(reasons, key=signs.__getitem__) if total >= ROBOT_FROM else ""
    proofs = PROOFS_WITHOUT_AGENTS if "headers_not_logged" in signs else PROOFS
    return (
        reason,
        ",".join(present),
        total <= CONFIRMED_FROM and not proofs.isdisjoint(signs) and (DOUBTS.isdisjoint(signs) or "used_page" in signs),
        ",".join(str(signs[name]) for name in present),
    )
