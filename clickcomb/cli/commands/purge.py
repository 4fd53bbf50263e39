"""Close old days, and delete their raw lines, requests and pageviews."""

from typing import Any

import click

from ...api import Connection
from .. import options, output


@click.command("purge")
@click.option("--before", metavar="DAY", help="The first day that stays open.")
@click.option("--keep-days", type=click.IntRange(1, 36500), metavar="N", help="Keep N days open, today included.")
@click.option("--visits", is_flag=True, help="Delete the visits of the closed days too.")
@options.confirmed
@options.wait
@click.pass_obj
def command(warehouse: Connection, /, **given: Any) -> None:
    """Close the days before a given one, for good. Their raw lines, requests and pageviews are deleted; their visits
    and summaries stay. A closed day is never built again, and late lines for it are only counted. The last
    closed day keeps its requests, since a visit may continue past midnight.
    """
    output.confirm_hint(warehouse.purge(**given))
