"""CREATE, DROP, SHOW and DESCRIBE, for the tables and views that an analyst adds."""

from pathlib import Path

from sqlglot import exp

from ...common.errors import InputError
from ...common.result import Stream
from ...sql.tables import Table
from . import dialect, writing
from .binding import compile_query
from .session import Session

_HIVE_TYPES = {"INT128": "BIGINT", "UBIGINT": "BIGINT", "USER-DEFINED": "STRING"}


def create(session: Session, statement: exp.Create, hql: str) -> None:
    """The catalog keeps the HQL as it was written."""
    target = statement.this.this if isinstance(statement.this, exp.Schema) else statement.this
    if statement.kind == "FUNCTION" and target.name.lower() in dialect.DECLARABLE:
        return
    if statement.kind in ("DATABASE", "SCHEMA") and (target.db or target.name).lower() == session.database:
        return
    if statement.kind not in ("TABLE", "VIEW"):
        raise InputError(f"the embedded engine cannot CREATE {statement.kind} {target.name}. Use --hive for that.")
    name = session.name_of(target)
    if name in session.catalog.names() and statement.args.get("exists"):
        return
    if name in session.catalog.names() and not (statement.kind == "VIEW" and statement.args.get("replace")):
        raise InputError(f"{name} exists already.")
    unsupported = (exp.LocationProperty, exp.TemporaryProperty, exp.LikeProperty, exp.SerdeProperties)
    if found := statement.find(*unsupported):
        raise InputError(f"the embedded engine cannot CREATE with {found.key.removesuffix('property').upper()}.")
    if statement.expression and (target is not statement.this or statement.find(exp.PartitionedByProperty)):
        raise InputError("the embedded engine takes no column list or partitions in CREATE ... AS SELECT.")
    if not statement.expression:
        columns = statement.this.expressions if statement.kind == "TABLE" else []
        if not columns or not all(column.args.get("kind") for column in columns):
            raise InputError(f"syntax error: {name} needs AS SELECT, or for a table, columns with their types.")
    else:
        staged = session.scratch / "staged"
        with session.reading():
            sql = compile_query(session, statement.expression.copy()).sql
            if name in session.tables_read:
                raise InputError(f"the view {name} would read itself.")
            if statement.kind == "TABLE":
                hql = _store_query(session, name, sql, staged).sql("hive")
            else:
                session.describe(sql)
        if statement.kind == "TABLE":
            if session.root.joinpath(name).exists():
                raise InputError(f"the folder {session.root / name} is in the way of the table {name}.")
            session.commits.commit(staged, [])
    session.catalog.add(name, hql)


def _store_query(session: Session, name: str, sql: str, staged: Path) -> exp.Create:
    types = {
        column: exp.DataType.build(_HIVE_TYPES.get(kind.this.value, kind.sql("hive")), dialect="hive")
        for column, kind in session.describe(sql).items()
    }
    writing.write(session, Table(name, types, {}, {}, is_text=False), dialect.relation(sql, types), {}, staged)
    columns = [exp.ColumnDef(this=exp.to_identifier(c, quoted=True), kind=kind) for c, kind in types.items()]
    return exp.Create(kind="TABLE", this=exp.Schema(this=exp.to_table(name), expressions=columns))


def drop(session: Session, statement: exp.Drop) -> None:
    if statement.kind == "FUNCTION":
        return
    if statement.kind not in ("TABLE", "VIEW"):
        raise InputError(f"the embedded engine cannot DROP {statement.kind}.")
    for name in map(session.name_of, statement.args["tables"]):
        if name in session.catalog.names() or not statement.args.get("exists"):
            is_table = isinstance(session.catalog.find(name), Table)
            if is_table != (statement.kind == "TABLE"):
                raise InputError(f"{name} is not a {statement.kind.lower()}. Nothing was dropped.")
            session.catalog.drop(name)
            session.commits.commit(None, [name] if is_table else [])


def show(session: Session, what: list[str]) -> Stream:
    names = session.catalog.names()
    match what:
        case ["tables"]:
            return Stream(["tab_name"], [[name] for name in names])
        case ["views"]:
            return Stream(["tab_name"], [[n] for n in names if not isinstance(session.catalog.find(n), Table)])
        case ["databases" | "schemas"]:
            return Stream(["database_name"], [[session.database]])
        case ["partitions", name]:
            table = session.catalog.table(name.removeprefix(f"{session.database}."))
            folders = {Path(file).parent.relative_to(session.root / table.name) for file in session.files(table)}
            return Stream(["partition"], [[str(folder)] for folder in sorted(folders) if table.partition_keys])
    raise InputError("the embedded engine can SHOW only DATABASES, TABLES, VIEWS and PARTITIONS table.")


def describe(session: Session, target: exp.Expr) -> Stream:
    found = session.catalog.find(session.name_of(target))
    types = found.types if isinstance(found, Table) else session.describe(compile_query(session, found.copy()).sql)
    comments = found.comments if isinstance(found, Table) else {}
    rows = [[name, kind.sql("hive").lower(), comments.get(name, "")] for name, kind in types.items()]
    return Stream(["col_name", "data_type", "comment"], rows)
