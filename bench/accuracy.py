#!/usr/bin/env python3
"""How often the default settings are right about labelled visits.

    accuracy.py FOLDER [--keep DIR] [--wrong]

FOLDER has a folder for each log, with access.log or access.log.gz, and labels.csv. A label gives the `ip` and
`time_ms` of a visit's first request, and is one of these:

    robot    right if no pageview at that address and time is a person's
    person   right if a person's pageview has that address, then or within 30 minutes
    no_page  right if there is no pageview at that address and time
"""

import argparse
import csv
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import clickcomb

WINDOW_MS = {"robot": 0, "person": 1_800_000, "no_page": 0}
MEASURES = ("robots among people", "among confirmed", "people lost", "non-pages known")


def outcomes(folder: Path, warehouse: Path) -> Iterator[tuple[dict[str, str], list[dict[str, Any]]]]:
    """Each label, with the pageviews that it is about."""
    site = clickcomb.connect(warehouse)
    site.load(*folder.glob("access.log*"))
    views = defaultdict(list)
    for view in site.sql("SELECT ip, time_ms, is_bot, is_confirmed, evidence FROM dw_pageview").records():
        views[view["ip"]].append(view)
    for label in csv.DictReader((folder / "labels.csv").read_text().splitlines()):
        start_ms, window_ms = int(label["time_ms"]), WINDOW_MS[label["label"]]
        yield label, [view for view in views[label["ip"]] if 0 <= view["time_ms"] - start_ms <= window_ms]


def score(folder: Path, warehouse: Path, prints_wrong: bool = False) -> Counter[tuple[str, bool]]:
    """For each measure, how many of the labels in its base count towards it, and how many do not."""
    tally = Counter[tuple[str, bool]]()
    for label, views in outcomes(folder, warehouse):
        truth, people = label["label"], [view for view in views if not view["is_bot"]]
        if truth == "no_page":
            tally["non-pages known", not views] += 1
        elif people:
            tally["robots among people", truth == "robot"] += 1
            if any(view["is_confirmed"] for view in people):
                tally["among confirmed", truth == "robot"] += 1
        if truth == "person":
            tally["people lost", not people] += 1
        if prints_wrong and {"robot": people, "person": not people, "no_page": views}[truth]:
            print(f"wrong: {folder.name} {' '.join(label.values())}: {views[0]['evidence'] if views else 'no page'}")
    return tally


def row(name: str, tally: Counter[tuple[str, bool]]) -> str:
    shares = ((tally[measure, True], tally[measure, True] + tally[measure, False]) for measure in MEASURES)
    cells = (f"{part} of {whole} ({part / whole:.1%})" if whole else "" for part, whole in shares)
    return f"| {name} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the warehouses there, and use them again")
    parser.add_argument("--wrong", action="store_true", help="print each label that is not met, with the evidence")
    args = parser.parse_args()
    logs = sorted(labels.parent for labels in args.folder.glob("*/labels.csv"))
    if not logs:
        parser.error(f"no folder in {args.folder} has a labels.csv")
    with tempfile.TemporaryDirectory() as scratch:
        tallies = {log.name: score(log, (args.keep or Path(scratch)) / log.name, args.wrong) for log in logs}
    print(f"| log | {' | '.join(MEASURES)} |\n|---|{'---:|' * len(MEASURES)}")
    for name, tally in {**tallies, "all": sum(tallies.values(), Counter())}.items():
        print(row(name, tally))


if __name__ == "__main__":
    main()
