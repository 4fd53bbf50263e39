"""Raw lines to requests and rejects: exactly one row out for each row in.

In:  COLUMNS_IN, each file's lines in their order. `file` may be a whole URI.
Out: COLUMNS_OUT. A reject has a reason and its line; a request has neither, and has all the rest.

    awk '{ print "2026-03-01\\tweb\\taccess.log\\t" NR "\\t" $0 }' access.log | python3 clean_log.py
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from datetime import tzinfo

from weblog import days, formats, identity, redaction, rows, site
from weblog.enrich import networks, operators, places, referrers, robots
from weblog.events import EventRules
from weblog.formats import plain
from weblog.kinds import Classifier
from weblog.memo import Memo
from weblog.pages import PageRules
from weblog.settings import Settings

COLUMNS_IN = "raw_datestr source file file_offset line"
COLUMNS_OUT = (
    "raw_datestr source file_name file_offset time_ms time_local"
    " ip user_name cookie_id host user_agent visitor_id bot_reason bot_name bot_class country region city logs_headers"
    " method path query status section kind goals bytes_sent referrer referrer_host referrer_kind redacted_referrer"
    " reason line page site_search events role content_type fetch_dest redacted_path redacted_query"
    " network is_bot_verified client_id response_ms"
)
_BEFORE_REASON = "\t" * (COLUMNS_OUT.split().index("reason") - 4)
_AFTER_LINE = "\t" * COLUMNS_OUT.split()[::-1].index("line")
LONGEST_REJECT = 1 << 16
Parts = tuple[str, str]  # the columns before `reason`, and those after `line`
Client = tuple[str, str, str, str, str, bool, bool]


def clean(
    lines: Iterable[str],
    settings: Settings,
    zone: tzinfo,
    geo_database: bytes | None = None,
    asn_database: bytes | None = None,
) -> Iterator[str]:
    when, client = _time_columns(zone), _client_columns(settings, geo_database, asn_database)
    target, came_from = _target_columns(settings), _referrer_columns(settings)
    # The columns are worked out once for each distinct part of a plain line, or of any other line's record.
    plain_times: Memo[str, str] = Memo(lambda part: when(plain.time_ms(part)))
    plain_clients: Memo[tuple[str, str], Parts] = Memo(lambda parts: client(_plain_client(*parts)))
    plain_targets: Memo[str, Parts] = Memo(lambda part: target(*plain.method_url_and_status(part)))
    plain_origins: Memo[str, str] = Memo(lambda part: came_from(plain.header(part)))
    targets: Memo[tuple[str, ...], Parts] = Memo(lambda fields: target(*fields))
    clients, origins = Memo(client), Memo(came_from)
    redact, current_file = redaction.redactor(settings), None
    for row in lines:
        raw_datestr, source, file, offset, line = row.split("\t", 4)
        if file != current_file:
            current_file, origin = file, f"{raw_datestr}\t{source}\t{rows.visible(file.rpartition('/')[2])}"
            cut, read = plain.cutter(settings.source(source)), formats.reader(settings.source(source), zone)
        if parts := cut(line):
            who, time, request, size, referrer, agent = parts.groups("")
            try:
                (what, meaning), (by, via) = plain_targets[request], plain_clients[who, agent]
                yield (
                    f"{origin}\t{offset}\t{plain_times[time]}\t{by}\t"
                    f"{what}\t{size}\t{plain_origins[referrer]}\t\t\t{meaning}\t{via}\t\n"
                )
                continue
            except plain.NotPlain:
                pass
        line = line.removesuffix("\n")
        try:
            record = read(line)
        except formats.Reject as reject:
            text = "" if settings.privacy.address_key else redact(rows.visible(line[:LONGEST_REJECT]))
            yield f"{origin}\t{offset}\t{_BEFORE_REASON}{reject.reason}\t{text}{_AFTER_LINE}\n"
        else:
            ms, ip, user, cookie, host, method, url, status, size, referrer, agent, *logged = record[:13]
            by, via = clients[ip, user, cookie, host, agent, logged[0], logged[1]]
            what, meaning = targets[method, url, status, record.content_type, record.fetch_dest, record.fetch_purpose]
            yield (
                f"{origin}\t{offset}\t{when(ms)}\t{by}\t"
                f"{what}\t{size}\t{origins[referrer]}\t\t\t{meaning}\t{via}\t{record.response_ms}\n"
            )


def _plain_client(who: str, agent: str) -> Client:
    ip, user, host = plain.ip_user_and_host(who)
    return ip, user, "", host, plain.header(agent), True, True


def _time_columns(zone: tzinfo) -> Callable[[int], str]:
    local_time = days.clock(zone)
    return lambda ms: f"{ms}\t{local_time(ms // 1000)}"


def _client_columns(
    settings: Settings, geo_database: bytes | None, asn_database: bytes | None
) -> Callable[[Client], Parts]:
    robot = robots.client_rule(settings.bots)
    place, network = places.locator(geo_database), networks.network_finder(asn_database)
    key, visitor = settings.privacy.address_key, identity.visitor_rule(settings)
    has_identities = not {"user_name", "cookie_id"}.isdisjoint(settings.visits.visitor)

    def columns(client: Client) -> Parts:
        ip, user, cookie, host, agent, has_agent, has_referrer = client
        address = identity.stored_address(ip, key)
        subscriber = identity.stored_address(identity.subscriber(ip), key) if ":" in ip else address
        who = address, user, cookie, host, agent, visitor(subscriber, user, cookie, host, agent)
        client_id = visitor(subscriber, "", "", host, agent) if has_identities else ""
        logs_headers = rows.TRUE if has_agent and has_referrer else rows.FALSE
        bot, via = robot(ip, agent, has_agent), network(ip)
        where = places.NOWHERE if via == "cloudflare" else place(ip)  # a CDN's place is not its visitor's
        is_verified = operators.is_verified(bot[1], ip, via)
        return "\t".join((*who, *bot, *where, logs_headers)), f"{via}\t{is_verified}\t{client_id}"

    return columns


def _target_columns(settings: Settings) -> Callable[..., Parts]:
    classifier, pages, event_rules = Classifier(settings), PageRules(settings), EventRules(settings)
    redact = redaction.redactor(settings)

    def columns(
        method: str, url: str, status: str, content_type: str = "", fetch_dest: str = "", fetch_purpose: str = ""
    ) -> Parts:
        path, _, query = url.partition("?")
        safe_path, safe_query = redact(path), query and redact(query)
        redacted = f"{safe_path if safe_path != path else ''}\t{safe_query if safe_query != query else ''}"
        kind, role = classifier.kind_and_role(method, url, status, content_type, fetch_dest, fetch_purpose)
        if kind == "asset" and not settings.events:
            return (
                f"{method}\t{path}\t{query}\t{status}\t{pages.section(safe_path)}\tasset\t",
                f"\t\t\t{role}\t{content_type}\t{fetch_dest}\t{redacted}",
            )
        page = "" if kind == "asset" else pages.page(safe_path, safe_query)
        may_be_page = kind == "page" or role in ("route", "prefetch")
        search = pages.site_search(safe_query) if may_be_page else ""
        goals = pages.goals(path, page) if settings.goals and may_be_page else []
        events = event_rules.matching(method, url, status) if settings.events else []
        reached = (
            ",".join(sorted({*goals, *(name for name, _, is_goal in events if is_goal)})) if goals or events else ""
        )
        named = ",".join(f"{name}={value}" for name, value, _ in events) if events else ""
        return (
            f"{method}\t{path}\t{query}\t{status}\t{pages.section(safe_path)}\t{kind}\t{reached}",
            f"{page}\t{search}\t{named}\t{role}\t{content_type}\t{fetch_dest}\t{redacted}",
        )

    return columns


def _referrer_columns(settings: Settings) -> Callable[[str], str]:
    origin, redact = referrers.origin_finder(settings), redaction.redactor(settings)

    def columns(referrer: str) -> str:
        safe = redact(referrer)
        return "\t".join((referrer, *origin(safe), safe if safe != referrer else ""))

    return columns


if __name__ == "__main__":
    rows.pipe(
        "clean_log.py",
        lambda lines: clean(lines, site.settings(), site.zone(), site.read(site.GEO), site.read(site.ASN)),
    )
