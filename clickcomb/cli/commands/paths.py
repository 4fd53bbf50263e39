"""Show how visits move from page to page."""

from typing import Any

import click

from ...api import Connection
from ...reports.journeys import DEFAULT_LENGTH
from .. import options, output


@click.command("paths")
@click.option(
    "--length",
    type=click.IntRange(2, 100),
    metavar="PAGES",
    help=f"The most pages in a sequence; {DEFAULT_LENGTH} by default.",
)
@click.option("--page", metavar="PAGE", help="Show what comes before and after this path, in which * is any text.")
@click.option("--visit", metavar="ID", help="Show this visit click by click. `report visits` gives ids.")
@click.option("--visitor", metavar="ID", help="Show this visitor click by click.")
@options.of_reports
@click.pass_obj
def command(warehouse: Connection, /, row_format: str, **given: Any) -> None:
    """Show the commonest sequences of pages that visits begin with. Reloads count as one page."""
    output.show_answer(warehouse.paths(**given), row_format, given["show_sql"])
