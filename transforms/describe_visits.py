"""Says of each visit what it was made with, where it came from and which goals it reached.

In:  COLUMNS_IN and then any others, in any order. `page_goals` is the goals of its pages, joined by commas.
Out: COLUMNS_OUT, followed by the row as it came in.

    printf 'curl/8.5.0\\thttps://www.bing.com/search?q=logs\\t\\t\\t\\t\\n' | python3 describe_visits.py
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from weblog import rows, site
from weblog.enrich import apps, campaigns, channels, devices, hosts, referrers
from weblog.enrich.sources import Sources
from weblog.settings import Settings

COLUMNS_IN = "user_agent referrer query host site_hosts page_goals"
COLUMNS_OUT = (
    "browser browser_version os device channel referrer_host referrer_source search_term"
    " utm_source utm_medium utm_campaign utm_term utm_content goals"
)
remember = lru_cache(maxsize=1 << 15)


def describe_visits(lines: Iterable[str], settings: Settings) -> Iterator[str]:
    describe = devices.describer()
    made_with = remember(lambda agent: "\t".join(describe(agent)))
    app_of = remember(apps.named_in_agent)
    came_from = _origin_columns(settings)
    reached = remember(lambda goals: ",".join(sorted(set(goals.split(",")) - {""})))
    for row in lines:
        agent, referrer, query, host, site_hosts, goals = row.removesuffix("\n").split("\t", 6)[:6]
        app_host = "" if referrer else app_of(agent) or apps.named_in_query(query)
        origin = came_from(referrer, campaigns.tags_in(query), host, site_hosts, app_host)
        yield f"{made_with(agent)}\t{origin}\t{reached(goals)}\t{row}"


def _origin_columns(settings: Settings) -> Callable[..., str]:
    sources = Sources(settings)
    is_outside = hosts.outside_test(settings)
    channel = remember(lambda tags, referrer_host: channels.channel(tags, referrer_host, sources))

    @remember
    def columns(referrer: str, tags: campaigns.Tags, host: str, site_hosts: str, app_host: str) -> str:
        referrer_host = hosts.host_of(referrer)
        if not is_outside(referrer_host, host, site_hosts) or sources.of_host(referrer_host).kind == "detour":
            referrer_host = ""
        sender = referrer_host or app_host
        source = sources.of_host(sender)
        term = referrers.search_term(referrer, source)
        utm = tags.source, tags.medium, tags.campaign, tags.term, tags.content
        return "\t".join((channel(tags, sender), referrer_host, source.name, term, *utm))

    return columns


if __name__ == "__main__":
    rows.pipe("describe_visits.py", lambda lines: describe_visits(lines, site.settings()))
