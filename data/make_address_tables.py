"""Make the tables of countries and of networks' owners that ship in transforms/weblog/enrich/tables/.

    PYTHONPATH=transforms python data/make_address_tables.py

It fetches two packages with npm. The same versions, owners.txt and zlib give the same bytes. When you change a version,
read the package's licence files again, and bring NOTICE.txt beside the tables up to date.
"""

import csv
import io
import subprocess
import tarfile
import tempfile
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from weblog.enrich import owners, ranges

# Not geo-whois-asn-country: it mixes in providers' feeds and whois records, whose terms it does not give.
VERSIONS = {"dbip-country": "2.3.2026060120", "asn": "2.3.2026061719"}
TABLES = Path(ranges.__file__).parent / "tables"
Range = tuple[int, int, int]  # first key, last key, value


def records(package: str) -> Iterator[tuple[int, int, list[str]]]:
    with tempfile.TemporaryDirectory() as folder:
        spec = f"@ip-location-db/{package}@{VERSIONS[package]}"
        subprocess.run(["npm", "pack", "--silent", spec], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        with tarfile.open(next(Path(folder).iterdir())) as archive:
            for family, shift in (("ipv4", 0), ("ipv6", 64)):
                file = archive.extractfile(f"package/{package}-{family}-num.csv")
                assert file
                for first, last, *fields in csv.reader(io.StringIO(file.read().decode())):
                    if not shift or int(first) >> 96:  # else it would pass for IPv4
                        yield int(first) >> shift, int(last) >> shift, fields


def countries() -> Iterator[Range]:
    for first, last, (code,) in records("dbip-country"):
        if code != "ZZ":  # unknown
            yield first, last, int.from_bytes(code.encode())


def networks() -> Iterator[Range]:
    kind = cache(owners.kind)
    for first, last, (number, name) in records("asn"):
        if int(number) in owners.listed() or kind(int(number), name):
            yield first, last, int(number)


def starts(found: Iterable[Range]) -> list[tuple[int, int]]:
    """Where the value changes. A gap has the value 0, and of two ranges that overlap the earlier wins."""
    changes, end = {0: 0}, 0
    for first, last, value in sorted(found):
        if last >= end:
            changes[max(first, end)] = value
            end = last + 1
            changes[end] = 0
    pairs = [pair for pair in changes.items() if pair[0] < 1 << 64]
    return [pair for pair, before in zip(pairs, [(0, -1), *pairs], strict=False) if pair[1] != before[1]]


if __name__ == "__main__":
    for table, found in (("countries", countries()), ("owners", networks())):
        size = (TABLES / f"{table}.bin").write_bytes(ranges.packed(starts(found)))
        print(f"{table}.bin: {size:,} bytes")
