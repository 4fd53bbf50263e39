"""The channel of a visit, after the default channel groups of Google Analytics 4."""

from __future__ import annotations

import re

from .campaigns import CLICK_IDS, Tags
from .sources import Sources

_PAID_MEDIUM = re.compile(".*cp.*|ppc|retargeting|paid.*")
_SHOPPING_CAMPAIGN = re.compile("(?:[^a-df-z]|^)shop|shopping")
_DISPLAY_MEDIA = ("display", "banner", "expandable", "interstitial", "cpm")
_SOCIAL_MEDIA = ("social", "social-network", "social-media", "sm", "social network", "social media")
_EMAIL = ("email", "e-mail", "e_mail", "e mail")


def channel(tags: Tags, referrer_host: str, sources: Sources) -> str:
    """referrer_host is empty unless it is another site's."""
    source, medium, campaign = tags.source.lower(), tags.medium.lower(), tags.campaign.lower()
    if tags.click_name:
        shown_on = sources.of_host(referrer_host).kind or sources.of_tag(source).kind.replace("referral", "")
        return CLICK_IDS[tags.click_name] or _ad_channel(shown_on, medium, campaign)
    if source in ("", "(direct)") and medium in ("", "(none)", "(not set)") and not (campaign or referrer_host):
        return "Direct"
    is_paid = _PAID_MEDIUM.fullmatch(medium) is not None
    # The referrer stands in for a missing source, except where the medium already says what the link was.
    kind = sources.of_tag(source).kind if source else ""
    if not source and referrer_host and (is_paid or not medium):
        kind, medium = sources.of_host(referrer_host).kind, medium or "referral"
    is_shopping = kind == "shopping" or _SHOPPING_CAMPAIGN.search(campaign) is not None
    in_order = (
        ("Cross-network", "cross-network" in campaign),
        ("Paid Shopping", is_paid and is_shopping),
        ("Paid Search", is_paid and kind == "search"),
        ("Paid Social", is_paid and kind == "social"),
        ("Paid Video", is_paid and kind == "video"),
        ("Display", medium in _DISPLAY_MEDIA or (kind == "ad" and (is_paid or medium in ("", "referral")))),
        ("Paid Other", is_paid),
        ("AI Assistant", kind == "ai" or medium == "ai-assistant"),
        ("Organic Shopping", is_shopping),
        ("Organic Social", kind == "social" or medium in _SOCIAL_MEDIA),
        ("Organic Video", kind == "video" or "video" in medium),
        ("Organic Search", kind == "search" or medium == "organic"),
        ("Email", kind == "email" or source in _EMAIL or medium in _EMAIL),
        ("Affiliates", medium in ("affiliate", "affiliates")),
        ("Referral", medium in ("referral", "app", "link")),
        ("Audio", medium == "audio"),
        ("SMS", "sms" in (source, medium)),
        (
            "Mobile Push Notifications",
            medium.endswith("push") or "mobile" in medium or "notification" in medium or source == "firebase",
        ),
    )
    return next((name for name, holds in in_order if holds), "Unassigned")


def _ad_channel(shown_on: str, medium: str, campaign: str) -> str:
    """Google, Microsoft and Yandex give the same click id to ads in search results, in videos and on others' sites."""
    in_order = (
        ("Cross-network", "cross-network" in campaign),
        ("Display", medium in _DISPLAY_MEDIA),
        ("Paid Video", shown_on == "video" or medium in ("video", "cpv")),
        ("Display", shown_on in ("ad", "referral")),
        ("Paid Shopping", shown_on == "shopping" or _SHOPPING_CAMPAIGN.search(campaign) is not None),
        ("Paid Search", shown_on == "search"),
    )
    return next((name for name, holds in in_order if holds), "Paid Other")
