"""Print the settings, with what the data calls for added."""

import click

from ...api import Connection


@click.command("tune")
@click.pass_obj
def command(warehouse: Connection, /) -> None:
    """Print the warehouse's settings as TOML, with what its data calls for added and a comment on each addition.

    It looks for the time zone, and for a proxy that is not trusted. It changes nothing:
    read the result, save it, and apply it with `clickcomb --config FILE run`.
    """
    click.echo(warehouse.tune().encode(), nl=False)
