"""The site's own names, and logs that hold several sites."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ...common.phrases import quoted
from ...warehouse.session import Warehouse
from ...weblog import enrich, formats
from ...weblog import settings as site_settings
from .sample import Proposal, Sample

_ENOUGH_VISITORS = 3
_A_SITE = 0.05  # of the pageviews


def proposals(warehouse: Warehouse, sample: Sample) -> Iterator[Proposal]:
    yield from _own_hosts(warehouse, sample)
    yield from _several_sites(warehouse.settings, sample)


def _own_hosts(warehouse: Warehouse, sample: Sample) -> Iterator[Proposal]:
    """A host is this site's if visitors fetch a page here, and then give that page, under that host, as referrer."""
    citing, chaining, proving = defaultdict(set), defaultdict(set), defaultdict(set)
    for requests in sample.visitors:
        sent_by: dict[str, str] = {}  # each page so far, and the host that first sent them to it
        for request in requests:
            host = request.referrer_host
            if request.referrer_kind == "referral":
                citing[host].add(request.visitor_id)
                path = enrich.hosts.path_of(request.referrer)
                if path in sent_by and path != request.path and (path != "/" or sent_by[path] != host):
                    chaining[host].add(request.visitor_id)
                    if path != "/" or request.kind == "asset":  # any site has a home page that can link here
                        proving[host].add(request.visitor_id)
            if request.kind == "page":
                sent_by.setdefault(request.path, host)
    configured = warehouse.settings.site_hosts
    known = {enrich.hosts.host_of(host) for host in (*configured, *{page.host for page in sample.pages})}
    # site_hosts replaces each day's guess from the assets, so it must have what that would find.
    assets = Counter(r.referrer_host for requests in sample.visitors for r in requests if r.kind == "asset")
    commonest = max(sorted(citing), key=lambda host: len(citing[host]), default="")
    found = [
        host
        for host, visitors in sorted(chaining.items())
        if host not in known and formats.addresses.parse(host) is None
        if len(proving[host]) >= max(1, len(citing[host]) / 50)
        or assets[host] * 5 > assets.total()
        or (len(visitors) * 2 >= len(citing[host]) > 1 and (len(visitors) >= _ENOUGH_VISITORS or host == commonest))
    ]
    if not found:
        return
    rows = warehouse.run("ops/tune_referrals", **sample.days.variables())
    referred = Counter({row["referrer_host"]: row["visits"] for row in rows})
    everyone = max([1, *(row["all_visits"] for row in rows)])
    for host in found:
        evidence = (
            f"{quoted(host)} seems to be this site: {len(chaining[host]):,} of the sampled visitors went on from a page"
            " here with it as their referrer."
        )
        effect = f"It now counts as the source of {referred[host] / everyone:.0%} of people's visits."
        yield Proposal(("site_hosts",), (host,), configured, evidence, effect, referred[host] / everyone)


def _several_sites(settings: site_settings.Settings, sample: Sample) -> Iterator[Proposal]:
    pageviews = Counter(_site(page.host) for page in sample.pages)
    own = {_site(host) for host in settings.site_hosts}
    sites = [site for site, views in pageviews.most_common() if site and views >= _A_SITE * len(sample.pages)]
    if len(sites) < 2 or own.issuperset(sites) or "host" in settings.visits.visitor:
        return
    seen = [{_site(r.host) for r in requests if r.kind == "page"}.intersection(sites) for requests in sample.visitors]
    share = sum(len(theirs) > 1 for theirs in seen) / sum(map(bool, seen))
    yield Proposal(
        ("visits", "visitor"),
        ("host",),
        settings.visits.visitor,
        f"The log holds {len(sites)} sites, {' and '.join(map(quoted, sites[:2]))} first, and a visit runs on from one"
        " to another.",
        f'With "host" in visits.visitor each has its own, which parts the visits of {share:.0%} of visitors.',
        share,
    )


def _site(host: str) -> str:
    return "" if formats.addresses.parse(host) else enrich.hosts.host_of(host)
