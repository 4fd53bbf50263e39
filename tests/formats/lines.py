"""Ways to write a line and to read it, for the tests in this folder."""

from datetime import UTC, datetime

import clean_log
from weblog import formats
from weblog.settings import Settings, Source, parse

START = "192.0.2.1 - - [03/Mar/2024:10:00:00 +0000]"
REQUEST = '"GET /a HTTP/1.1" 200 10'
COMBINED = f'{START} {REQUEST} "http://example.org/" "Demo/1"'


def ms(iso):
    return round(datetime.fromisoformat(iso).timestamp() * 1000)


TEN = ms("2024-03-03T10:00:00Z")


def outcomes(lines, **settings):
    """For each line of one file, its Record or the reason for its reject."""
    given = {key: list(value) if isinstance(value, tuple) else value for key, value in settings.items()}
    source = parse({"sources": {"web": given}}).source("web")
    formats.validate("web", source)
    reader = formats.reader(source)

    def outcome(line):
        try:
            return reader(line)
        except formats.Reject as reject:
            return reject.reason

    return [outcome(line) for line in lines]


def read(text, **settings):
    """The outcome of the text's last line; any lines before it are its header."""
    return outcomes(text.split("\n"), **settings)[-1]


def assert_reads(text, expected, **settings):
    record = read(text, **settings)
    assert isinstance(record, formats.Record), record
    assert {name: getattr(record, name) for name in expected} == expected


def cleaned(lines, source=None):
    """The rows that clean_log.py makes of one file."""
    rows = [f"2024-03-03\tweb\taccess.log\t{at}\t{line}\n" for at, line in enumerate(lines)]
    output = clean_log.clean(rows, Settings(sources={"web": source or Source()}), UTC)
    names = [name for name, _ in clean_log.COLUMNS_OUT]
    return [dict(zip(names, row.encode().decode()[:-1].split("\t"), strict=True)) for row in output]
