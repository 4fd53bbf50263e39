"""The options that several commands share. Each has the name of the library's argument."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])


def path(text: str) -> Path:
    """The type of an argument that takes a file or folder."""
    if not text:
        raise ValueError("a path is empty. Is a shell variable unset?")
    return Path(text)


row_format = click.option(
    "--format", "row_format", type=click.Choice(["table", "csv", "json"]), default="table", help="How to print rows."
)
first_day = click.option("--from", "first_day", metavar="DAY", help="The first day, yyyy-MM-dd.")
last_day = click.option("--to", "last_day", metavar="DAY", help="The last day, inclusive.")
period = click.option(
    "--period", metavar="NAME", help="In place of --from and --to: 2026-04, 2026-W14, 7d, yesterday, last-month, all."
)
filters = click.option(
    "--filter",
    "filters",
    multiple=True,
    metavar="NAME=VALUE",
    help="Only what has this value of a dimension. Also !=, *= !*= (contains), ~ !~ (globs), > < >= <=."
    " It can be repeated.",
)
source = click.option(
    "--source", default="web", show_default=True, metavar="NAME", help="The [sources] entry to read by."
)
include_bots = click.option("--include-bots", is_flag=True, help="Count robots as well as people.")
confirmed = click.option("--yes", is_flag=True, help="Do it. Without this, only the plan is shown.")
wait = click.option(
    "--wait",
    type=click.IntRange(min=0),
    default=0,
    metavar="SECONDS",
    help="Wait this long for another writer to finish, instead of leaving at once.",
)
wait_for_rest = click.option(
    "--wait",
    type=click.IntRange(min=0),
    metavar="SECONDS",
    help="Wait this long for a running load to finish, and keep others out meanwhile.",
)
_OF_REPORTS = (
    first_day,
    last_day,
    period,
    click.option("--sort", metavar="NAME[:asc|:desc]", help="Order by this column or, with --compare, by `change`."),
    click.option("--limit", type=click.IntRange(0, 10**9), metavar="ROWS", help="The most rows to print; 0 is all."),
    click.option("--offset", type=click.IntRange(0, 10**9), default=0, metavar="ROWS", help="The rows to skip."),
    include_bots,
    click.option("--compare", is_flag=True, help="Show the period before beside each figure."),
    filters,
    click.option("--show-sql", is_flag=True, help="Print the HQL instead of running it."),
    row_format,
)


def of_reports(command: Command) -> Command:
    for option in reversed(_OF_REPORTS):
        command = option(command)
    return command
