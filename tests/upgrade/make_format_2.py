"""python make_format_2.py CHECKOUT: writes format_2.tar.gz with the release 7fab797, which CHECKOUT must hold.

The archive is a fixed point, so there is no reason to run this again. It is laid out as format_1.tar.gz is, and has
eight of that script's days. The first three are purged, and an address is forgotten. Its logs are:

    1.log   days 1 to 4, and a visit with secrets in its URL
    2.log   from the middle of day 3 to day 5. The release counted the lines that 1.log has too twice
    3.log   days 5 and 6, saved on Windows, with the same fault
    4.log   the beginning of 2.log and then a line of its own, as after a crash. The release shared their first piece
    7.log   day 7. Its first half was loaded, and the whole is held but was never stored
    8.log   day 8, which is held but was never stored
"""

import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from datetime import datetime
from pathlib import Path

from make_format_1 import SETTINGS, log, visit

SECRETS = "/reset?token=s3cret&to=ann@example.com"
# Ctrl-C between the save of new settings and the storing of the pieces.
STOPPED = (
    "import sys; from clickcomb.cli.main import main; from clickcomb.ingest.loader import Loader;"
    " Loader.commit = lambda _: sys.exit(0); main()"
)


def main(checkout, folder):
    def clickcomb(*arguments, stdin=b"", program=("-m", "clickcomb")):
        command = [sys.executable, "-B", *program, "--warehouse", folder / "warehouse", *arguments]
        return subprocess.run(command, cwd=checkout, input=stdin, stdout=subprocess.PIPE, check=True).stdout

    second = [*log(3)[8:], *log(4), *log(5)]
    texts = {
        1: [*log(1), *visit(datetime(2026, 3, 2, 1), "192.0.2.77", [SECRETS]), *log(2), *log(3), *log(4)],
        2: second,
        3: [line.replace("\n", "\r\n") for line in (*log(5), *log(6))],
        4: [*second[:22], *visit(datetime(2026, 3, 4, 22), "192.0.2.44", ["/after-the-crash"])],
        7: log(7),
        8: log(8),
    }
    logs = folder / "logs"
    logs.mkdir()
    contents = {number: "".join(lines).encode() for number, lines in texts.items()}
    for number, content in contents.items():
        (logs / f"{number}.log").write_bytes(content)
    (settings := logs / "settings.toml").write_text(SETTINGS)
    for content in (*(contents[number] for number in (1, 2, 3, 4)), "".join(log(7)[:8]).encode()):
        clickcomb("--config", settings, "load", "-", stdin=content)  # a pipe, so that the state names no path or host
    clickcomb("purge", "--before", "2026-03-04", "--yes")
    clickcomb("forget", "--ip", "192.0.2.66", "--yes")

    def rows(query):
        return json.loads(clickcomb("sql", query, "--format", "json"))

    tables = {row["tab_name"]: rows(f"SELECT * FROM {row['tab_name']}") for row in rows("SHOW TABLES")}
    (folder / "rows.json").write_text(json.dumps(tables))
    for number in (7, 8):
        settings.write_text(f'{SETTINGS}other = ["/{number}"]\n')
        clickcomb("--config", settings, "load", "-", stdin=contents[number], program=("-c", STOPPED))
    files = [file for name in ("tables", "classic") for file in sorted((checkout / "hql" / name).glob("*.hql"))]
    (folder / "create.hql").write_text("\n".join(file.read_text() for file in files))
    shutil.rmtree(folder / "warehouse/_clickcomb/bundles")
    with tarfile.open(Path(__file__).with_name("format_2.tar.gz"), "w:gz") as archive:
        for path in sorted(folder.iterdir()):
            archive.add(path, path.name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
