"""Print the settings in force."""

import click

from ...api import Connection


@click.command("settings")
@click.pass_obj
def command(warehouse: Connection, /) -> None:
    """Print the warehouse's settings as TOML, without the address key. Those left out have their defaults.

    To change one, save the result, edit it, and apply it with `clickcomb --config FILE run`.
    """
    click.echo(warehouse.settings().encode(), nl=False)
