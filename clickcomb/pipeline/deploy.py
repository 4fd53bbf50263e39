"""Lays out what deploy.sh publishes: the bundle, and the HQL with one site's variables filled in."""

import re
import shlex
from pathlib import Path

from ..common import log
from ..common.files import HQL
from ..engines.hive import catalog
from ..sql.scripts import split
from ..warehouse import dimensions, project_stages
from ..warehouse.schema import Schema
from ..warehouse.session import Warehouse
from . import file_writers, migrate, naming, plan, projects

_EXAMPLES = HQL.parent / "examples"


def publish(warehouse: Warehouse, target: Path, warehouse_uri: str, target_uri: str) -> None:
    database = warehouse.options.database
    variables = {
        "warehouse": warehouse_uri,
        "python": warehouse.options.node_python,
        "bundle_folder": target_uri,
        "bundle": warehouse.bundle.name,
        **warehouse.usual_variables(),
        **dimensions.variables(warehouse.settings),
    }
    sources = [*HQL.rglob("*.hql"), *_EXAMPLES.glob("*.hql")]
    scripts = {str(source.relative_to(HQL.parent)): source.read_text("utf-8") for source in sources}
    scripts |= _of_project(warehouse)
    scripts["hql/create.hql"] = _creation(warehouse.schema)
    for name, script in scripts.items():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (target / name).write_text(_filled_in(script, database, variables), "utf-8")
    (target / warehouse.bundle.name).write_bytes(warehouse.bundle.content())
    for_daily = {
        "warehouse": warehouse_uri,
        "database": database,
        "few_partitions": file_writers.FEW_PARTITIONS,
        "large_day_bytes": plan.LARGE_DAY_BYTES,
        "packing_ratio": plan.PACKING_RATIO,
    }
    (target / "deployed.sh").write_text("".join(f"{k}={shlex.quote(str(v))}\n" for k, v in for_daily.items()))


def _of_project(warehouse: Warehouse) -> dict[str, str]:
    """Without comments, which beeline can misread, and with the last semicolon, which daily.sh needs."""
    files = warehouse.project.files
    asking = {path: files[path] for path in files if path.startswith(("checks/", "reports/"))}
    found = {path[:-4]: "".join(f"{each};\n" for each in split(text)) for path, text in asking.items()}
    found |= {f"daily/{name}": stage.script for name, stage in project_stages.of(warehouse.project).items()}
    return {f"hql/project/{name}.hql": script for name, script in found.items()}


def _creation(schema: Schema) -> str:
    definitions = [definition.text for definition in schema.definitions.values()]
    repairs = [f"MSCK REPAIR TABLE {name};\n" for name, table in schema.tables().items() if table.partition_keys]
    header = "-- Creates the tables and views that are missing, and registers their partitions.\n"
    return "\n".join([header, *definitions, "SET hive.msck.path.validation=ignore;", "".join(repairs)])


def _filled_in(script: str, database: str, variables: dict[str, str]) -> str:
    """The values go below the opening comment, and the rest stays as it was written."""
    used = [f"SET hivevar:{name}={value};\n" for name, value in variables.items() if f"${{hivevar:{name}}}" in script]
    return re.sub(r"\A(--.*\n)*", lambda comment: f"{comment[0]}USE `{database}`;\n{''.join(used)}", script)


def keep_settings(warehouse: Warehouse, dropped: Path) -> None:
    """The warehouse remembers them, for the next deploy.sh and for the runner.

    `dropped` gets a line for each table or view that the project removes or reshapes: its name and its DROP.
    """
    outdated = projects.verify(warehouse, is_deploying=True)
    dropped.write_text("".join(f"{name} {naming.drop(name, each)};\n" for name, each in outdated.items()))
    needs_rebuild = migrate.needs_rebuild(warehouse)
    has_new_project = warehouse.exists and warehouse.project.files != warehouse.state.project
    if needs_rebuild or warehouse.config or not warehouse.exists:
        migrate.run(warehouse, is_deploying=True)
    if needs_rebuild or has_new_project:
        log.info("The build happens at the next `clickcomb run`. With beeline alone, run daily.sh for each raw day.")


def upgrade_script(schema: Schema, listing: str, database: str, warehouse_uri: str) -> str:
    """The HQL that adds what the database lacks. `listing` is what beeline printed for catalog.LISTINGS."""
    live = catalog.parse_listing(listing.splitlines())
    catalog.require_own(live, schema.definitions, database, catalog.in_full(warehouse_uri, listing))
    statements = [f"USE `{database}`", *catalog.alterations(live, schema.definitions, warehouse_uri)]
    return "".join(f"{statement};\n" for statement in statements)
