"""Settings from a --config file or from the warehouse, checked before anything is changed."""

import difflib
import hashlib
import io
import tomllib
from dataclasses import dataclass, field, replace
from importlib import resources
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from ..common.errors import InputError
from ..transforms.weblog import enrich, formats
from ..transforms.weblog import settings as site_settings
from . import dimensions, project

# The files that settings may name, by the name of their copies in the warehouse and the bundle.
DATABASES = {"geo.mmdb": ("geo", "database"), "asn.mmdb": ("bots", "asn_database")}


@dataclass(frozen=True)
class Config:
    given: dict[str, Any]  # as the user wrote them, which is how the warehouse and the bundle keep them
    settings: site_settings.Settings
    databases: dict[str, bytes] = field(default_factory=dict)  # by their names in DATABASES
    project: dict[str, str] = field(default_factory=dict)  # the text of each of its files


def read(path: Path) -> Config:
    try:
        if not (text := path.read_text(encoding="utf-8-sig")).strip():
            raise InputError(
                f"{path} is empty, as a file is once a shell has opened it for `> {path.name}`. Nothing was changed."
                f"\n`clickcomb settings > {path.name}`, without --config, writes the warehouse's settings to it again."
                " Before the first load there are none, so type them in."
                " To ask for the defaults, give a file that has only a comment."
            )
        given = tomllib.loads(text)
        settings = site_settings.parse(given)
        databases = {}
        for name, (table, key) in DATABASES.items():
            if named := given.get(table, {}).get(key):
                whole_path = (path.parent / Path(named).expanduser()).resolve()
                databases[name], given[table][key] = whole_path.read_bytes(), str(whole_path)
        zone_rules(settings.timezone)
        enrich.validate(settings, *map(databases.get, DATABASES))
        for name, source in settings.sources.items():
            formats.validate(name, source)
        dimensions.validate(settings)
        if settings.project:
            given["project"] = str((path.parent / Path(settings.project.replace("\\", "/")).expanduser()).resolve())
        files = project.read(Path(given["project"])) if settings.project else {}
        return Config(given, site_settings.parse(given), databases, files)
    except OSError as error:
        raise InputError(f"the settings in {path} cannot be used: {error.strerror}: {error.filename}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    except site_settings.SettingsError as error:
        raise InputError(f"{path}: {error}") from None


def keeping_privacy(config: Config, stored: dict[str, Any]) -> Config:
    """The keys that protect people stay as the warehouse has them, until a file names them."""
    kept = {key: value for key, value in stored.get("privacy", {}).items() if key in ("address_key", "secret_keys")}
    given = config.given | ({"privacy": kept | config.given.get("privacy", {})} if kept else {})
    return replace(config, given=given, settings=site_settings.parse(given))


def fingerprint(settings: site_settings.Settings) -> str:
    """Of the settings that shape rows. It hashes their text, because the order of [sections] matters."""
    sources = {name: source for name, source in sorted(settings.sources.items()) if source != site_settings.Source()}
    shaping = replace(settings, sources=sources, checks=site_settings.Checks())
    return hashlib.sha256(ascii(shaping).encode()).hexdigest()[:16]


def zone(name: str) -> ZoneInfo:
    return ZoneInfo.from_file(io.BytesIO(zone_rules(name)))


def zone_rules(name: str) -> bytes:
    """The zone's file from the tzdata package, which is the same on every operating system."""
    package = resources.files("tzdata")
    zones = package.joinpath("zones").read_text().split()
    if name not in zones:
        spellings = {zone.lower(): zone for zone in zones}
        near = difflib.get_close_matches(name.lower(), spellings, 1) or ["europe/paris"]
        raise site_settings.SettingsError(f'timezone {name!r} is not an IANA name such as "{spellings[near[0]]}"')
    return package.joinpath("zoneinfo", *name.split("/")).read_bytes()
