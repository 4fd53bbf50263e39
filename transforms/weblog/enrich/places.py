"""Where an address is, by the site's MaxMind DB file or else the shipped table of countries."""

from __future__ import annotations

import io
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from itertools import islice
from typing import Any

from .. import rows
from ..settings import SettingsError
from . import ranges

Place = tuple[str, str, str]  # country, region, city
NOWHERE: Place = ("", "", "")
_SAMPLED_RECORDS = 100


def locator(database: bytes | None) -> Callable[[str], Place]:
    if database is None:
        return lambda ip: _country(ranges.shipped("countries")(ranges.key(ip) or 0))
    import maxminddb

    file: Any = io.BytesIO(database)
    file.name = "geo.database"
    try:
        reader: Any = maxminddb.Reader(file, maxminddb.MODE_FD)
    except (maxminddb.InvalidDatabaseError, ValueError, TypeError, LookupError):
        raise SettingsError("geo.database is not a .mmdb file. If it is a .gz or .tar.gz, unpack it first.") from None
    if re.search("ASN|ISP$|Anonymous|Domain|Connection", kind := reader.metadata().database_type):
        raise SettingsError(f"geo.database is {rows.visible(kind)}, which has no places. Use a City or Country one.")
    _require_places(reader)
    # Decoding a record, with its names in every language, is most of a look-up, and many addresses share one.
    decode = reader._resolve_data_pointer
    reader._resolve_data_pointer = lru_cache(maxsize=1 << 16)(lambda pointer: place_in(decode(pointer)))

    def locate(ip: str) -> Place:
        try:
            return reader.get(ip) or NOWHERE
        except ValueError:  # a host name, or an IPv6 address and an IPv4 database
            return NOWHERE

    return locate


@cache
def _country(letters: int) -> Place:
    return (letters.to_bytes(2, "big").decode(), "", "") if letters else NOWHERE


def place_in(record: Any) -> Place:
    """Reads the nested records of GeoLite2 and DB-IP, and the flat ones of IPinfo and ip-location-db."""
    codes = (_text(record, "country", "iso_code"), *_texts(record, "country_code countryCode country_iso_code country"))
    regions = (_text(record, "subdivisions", 0, "names", "en"), *_texts(record, "region_name region state1 state"))
    cities = (_text(record, "city", "names", "en"), *_texts(record, "city city_name"))
    country = next((code.upper() for code in codes if len(code) == 2), "")  # `country` may be the name instead
    return country, next(filter(None, regions), ""), next(filter(None, cities), "")


def _texts(record: Any, keys: str) -> list[str]:
    return [_text(record, key) for key in keys.split()]


def _require_places(reader: Any) -> None:
    """A file whose keys are unknown would leave every place empty."""
    records: list[Any] = []
    with suppress(ValueError):  # a network that the library cannot name need not stop look-ups
        records.extend(record for _, record in islice(reader, _SAMPLED_RECORDS))
    if records and all(place_in(record) == NOWHERE for record in records):
        keys = rows.visible(", ".join(map(str, records[0])) if isinstance(records[0], dict) else "none")
        raise SettingsError(
            f"geo.database has no places under the keys that are read. Its keys are: {keys[:200]}."
            " Use a City or Country file of MaxMind, DB-IP, IPinfo or ip-location-db."
        )


def _text(value: Any, *path: str | int) -> str:
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return ""
    return rows.visible(value) if isinstance(value, str) else ""
