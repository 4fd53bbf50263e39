"""Each table's folder as a relation that DuckDB can read."""

import glob
import os
from collections.abc import Container, Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

from ...sql.tables import Table
from ...storage import is_hidden
from . import textfiles
from .dialect import literal, spelled

# DuckDB prunes Parquet files too, but only once they have all been listed. For few folders that is the quicker way.
FEW_FOLDERS = 20
# Row groups as small as a partitioned write's batches are encoded while they are still in the processor's cache.
PARQUET = "FORMAT parquet, WRITE_BLOOM_FILTER false, ROW_GROUP_SIZE 30000"


def partition_folders(folder: str, key: str) -> dict[str, str]:
    """The folders directly in a folder, each with its value for the key."""
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    return {f"{folder}/{name}": unquote(name[len(key) + 1 :]) for name in names if name.startswith(f"{key}=")}


def data_files(folder: str, keys: Sequence[str]) -> Iterator[str]:
    """The files in the partition folders below a folder."""
    if keys:
        for partition in partition_folders(folder, keys[0]):
            yield from data_files(partition, keys[1:])
    elif os.path.isdir(folder):
        yield from sorted(entry.path for entry in os.scandir(folder) if entry.is_file() and not is_hidden(entry.name))


def partition_of(file: Path, table: Table) -> list[str]:
    return [unquote(part.partition("=")[2]) for part in file.parts[-1 - len(table.partition_keys) : -1]]


def file_list(files: Sequence[str | Path]) -> str:
    return f"[{', '.join(literal(glob.escape(str(file))) for file in files)}]"


def parquet_scan(table: Table, files: Sequence[str], wanted: Container[str] | None = None) -> str:
    """Columns are found by name, and are NULL in a file that was written before they were added."""
    stored = [name for name in table.columns if wanted is None or name in wanted] or list(table.columns)[:1]
    types = {name: spelled(kind) for name, kind in table.types.items() if name in stored or name not in table.columns}
    nulls = (f'CAST(NULL AS {kind}) AS "{name}"' for name, kind in types.items())
    no_rows = f"SELECT {', '.join(nulls)} WHERE false"
    if not files:
        return no_rows
    keys = (f'CAST("{name}" AS {types[name]}) AS "{name}"' for name in table.partition_keys)
    columns = ", ".join([*(f'"{name}"' for name in stored), *keys])
    # With union_by_name in place of a schema, DuckDB would open every file each time that it binds the query.
    typed = ((literal(name), literal(types[name])) for name in stored)
    schema = ", ".join(f"{name}: {{name: {name}, type: {kind}, default_value: NULL}}" for name, kind in typed)
    options = f"hive_partitioning = {bool(table.partition_keys)}, hive_types_autocast = false"
    return f"SELECT {columns} FROM read_parquet({file_list(files)}, schema = MAP {{{schema}}}, {options})"


def text_scan(table: Table, files: Sequence[Path], copy: Path, with_position: bool) -> str:
    """DuckDB reads only valid UTF-8 and gives no offsets, so the lines go through a CSV copy."""
    longest = 0
    with copy.open("w", encoding="utf-8", newline="") as output:
        for split in textfiles.splits(files):
            constants = [f"file:{split.file}", *partition_of(split.file, table)]
            end = "".join(',"' + value.replace('"', '""') + '"' for value in constants)
            for offsets, lines in textfiles.blocks(split):
                longest = max(longest, *map(len, lines))
                texts = b"".join(lines).replace(b'"', b'""').decode(errors="replace").split("\n")
                output.writelines([f'{at},"{text}"{end}\n' for at, text in zip(offsets, texts, strict=False)])
    names = [textfiles.OFFSET_COLUMN, *table.columns, textfiles.FILE_COLUMN, *table.partition_keys]
    types = {name: "BIGINT" if name == textfiles.OFFSET_COLUMN else "VARCHAR" for name in names}
    shown = ", ".join(f'"{name}"' for name in (names if with_position else table.types))
    return (
        f"SELECT {shown} FROM read_csv({file_list([copy])}, columns = {types}, auto_detect = false, header = false,"
        f" allow_quoted_nulls = false, hive_partitioning = false, max_line_size = {3 * longest + (1 << 20)})"
    )
