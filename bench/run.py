"""The benchmarks. Each figure is a ratio to a peer, or to another load, measured in the same run."""

import argparse
import gzip
import os
import shutil
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Generator
from contextlib import closing
from datetime import UTC, datetime
from functools import cache, partial
from itertools import islice
from pathlib import Path

import following
import log_formats
import servers
import serving
from make_log import stamp
from measuring import Measurement, measure, median, together
from queries import time_queries

MILLION = 1_000_000
FILES = 20_000
CLICKCOMB = [sys.executable, "-P", "-m", "clickcomb"]  # without -P, another checkout's Python would import ours
REAL_FORMATS = {"news-2024": "COMBINED", "magazine-2026": '%h [%d:%t %^] "%r" %s %b "%R" "%u" "%^"'}


class Bench:
    def __init__(self, folder: Path, given: argparse.Namespace) -> None:
        self.folder, self.traffic = folder, Path(given.traffic)
        self.lines, self.repeats, self.rounds = int(given.lines), int(given.repeats), int(given.rounds)
        self.releases = {"ours": sys.executable} | {str(other): f"{other}/.venv/bin/python" for other in given.against}
        self.log = cache(self._log)
        self.one_day = cache(lambda: self.fresh_load(self.log(self.lines), "day"))
        self.year = cache(lambda: self.fresh_load(self.log(self.lines, days=365), "year"))

    def _log(self, lines: int, days: int = 1, start: str = "2026-03-01") -> Path:
        path = self.folder / f"{lines}-{days}-{start}.log"
        options = [str(lines), "--days", str(days), "--start", start]
        with path.open("wb") as file:
            subprocess.run([sys.executable, Path(__file__).with_name("make_log.py"), *options], stdout=file, check=True)
        return path

    def median(self, attempt: Callable[[], Measurement], repeats: int = 0) -> Measurement:
        return median([attempt() for _ in range(repeats or self.repeats)])

    def clickcomb(self, warehouse: str, *arguments: str | Path, python: str = sys.executable) -> Measurement:
        return measure([python, *CLICKCOMB[1:], "--warehouse", self.folder / warehouse, *arguments])

    def fresh_load(
        self, log: Path, warehouse: str = "warehouse", onto: str = "", repeats: int = 0, python: str = sys.executable
    ) -> Measurement:
        """A load into an empty warehouse, or into a copy of another."""

        def attempt() -> Measurement:
            shutil.rmtree(self.folder / warehouse, ignore_errors=True)
            if onto:
                shutil.copytree(self.folder / onto, self.folder / warehouse)
            os.sync()  # or the load's own flush would wait for those files too
            return self.clickcomb(warehouse, "load", log, python=python)

        return self.median(attempt, repeats)

    def _beside(self, logs: dict[Path, str], with_webalizer: bool = False) -> None:
        """First loads of these logs, each with GoAccess's format. All take turns, to share out a slow minute."""

        def goaccess(log: Path) -> Measurement:
            options = [f"--log-format={logs[log]}", "--date-format=%d/%b/%Y", "--time-format=%T"]
            return measure(["goaccess", log, "--no-global-config", *options, "-o", self.folder / "goaccess.json"])

        def webalizer(log: Path) -> Measurement:
            return measure(["webalizer", "-Q", "-i", "-N", "0", "-n", "shop.example.com", "-o", self.folder, log])

        sides: dict[str, Callable[[Path], Measurement]] = {
            name: partial(self.fresh_load, repeats=1, python=python) for name, python in self.releases.items()
        }
        for peer in (goaccess, webalizer)[: 1 + with_webalizer]:
            if shutil.which(peer.__name__):
                sides[peer.__name__] = peer
            else:
                print(f"{peer.__name__} is not installed, so there is no ratio to it")
        rounds = [[together(list(map(side, logs))) for side in sides.values()] for _ in range(self.repeats)]
        ours, *others = map(median, zip(*rounds, strict=True))
        show(f"load of {' and '.join(log.stem for log in logs)}", ours)
        show_stages(ours)
        for name, theirs in zip(list(sides)[1:], others, strict=True):
            show(name, theirs, f"Clickcomb takes {ratio(ours, theirs, 'that')}")

    def peers(self) -> None:
        self._beside({self.log(self.lines): "COMBINED"}, with_webalizer=True)

    def small(self) -> None:
        self._beside({self.log(5): "COMBINED"})

    def real(self) -> None:
        if logs := self._real_logs(*REAL_FORMATS):
            self._beside(dict(zip(logs, REAL_FORMATS.values(), strict=True)))

    def _real_logs(self, *names: str) -> list[Path]:
        """Unpacked, as a server has them."""
        packed = [self.traffic / name / "access.log.gz" for name in names]
        if absent := [file for file in packed if not file.exists()]:
            print(f"skipped, since there is no {absent[0]}. Give the real logs' folder with --traffic")
            return []
        logs = [self.folder / f"{name}.log" for name in names]
        for log, file in zip(logs, packed, strict=True):
            log.write_bytes(gzip.decompress(file.read_bytes()))
        return logs

    def follow(self) -> None:
        for log in self._real_logs("club-2025"):
            following.ticks([*CLICKCOMB, "--warehouse", self.folder / "followed"], log, self.folder / "followed.log")

    def endurance(self) -> None:
        log = self.log(following.NEW_LINES * (self.rounds + 10), days=self.rounds // 100 + 1)
        command = [*CLICKCOMB, "--warehouse"]
        following.endurance([*command, self.folder / "endured"], log, self.folder / "endured.log", self.rounds)

    def hive(self) -> None:
        self._on_servers(servers.on_hive(self.folder / "servers"))

    def spark(self) -> None:
        self._on_servers(servers.on_spark(self.folder / "servers"))

    def _on_servers(self, setups: Generator[tuple[str, str], None, None]) -> None:
        """The first load only warms a server up."""
        embedded = self.one_day()
        with closing(setups):
            for name, url in setups:
                self._on_server(url, f"{name}_warm_up", self.lines // 100, sys.executable)
                run = self._on_server(url, name, self.lines, sys.executable)
                show(f"the lines on {name}", run, ratio(run, embedded, "embedded"))
                show_stages(run)
                few = self._on_server(url, f"{name}_few", self.lines // 1000, sys.executable)
                show("a thousandth of them", few, f"the fixed cost is {few.seconds / run.seconds:.0%} of the load")
                for number, (other, python) in enumerate(list(self.releases.items())[1:]):
                    theirs = self._on_server(url, f"{name}_{number}", self.lines, python)
                    show(other, theirs, f"Clickcomb takes {ratio(run, theirs, 'that')}")
                for table in sorted((self.folder / name).glob("[a-z]*")):
                    sizes = [file.stat().st_size for file in table.rglob("[!._]*") if file.is_file()]
                    print(f"  {table.name:<42}{sum(sizes) / 1e6:7.1f} MB in {len(sizes)} files")

    def _on_server(self, url: str, name: str, lines: int, python: str) -> Measurement:
        load = partial(self.clickcomb, name, "--hive", url, "--database", name, "load", self.log(lines), python=python)
        return servers.with_the_machines_cpu(load)

    def scale(self) -> None:
        large = self.fresh_load(log := self.log(10 * self.lines), repeats=1)
        log.unlink()
        show(f"{10 * self.lines:,} lines in one day", large, ratio(large, self.one_day(), "a tenth of them"))

    def one_visitor(self) -> None:
        start, runs = int(datetime(2026, 3, 1, tzinfo=UTC).timestamp()), []
        for pages in (self.lines, 2 * self.lines):
            with (log := self.folder / "one-visitor.log").open("w") as file:
                for page in range(pages):
                    time = stamp(start + page * 86_400 // pages)
                    file.write(f'192.0.2.1 - - [{time}] "GET /p{page} HTTP/1.1" 200 9 "-" "Firefox/128.0"\n')
            runs.append(self.fresh_load(log, repeats=1))
        show(f"one visitor, {2 * self.lines:,} pageviews", runs[1], ratio(runs[1], runs[0], "half as many"))

    def spread(self) -> None:
        show("the lines over 365 days", self.year(), ratio(self.year(), self.one_day(), "one day"))
        (parts := self.folder / "parts").mkdir()
        with self.log(self.lines).open("rb") as file:
            for number in range(5000):
                (parts / f"{number}.gz").write_bytes(gzip.compress(b"".join(islice(file, self.lines // 5000))))
        first = self.fresh_load(parts)
        show("the lines in 5,000 gzip files", first, ratio(first, self.one_day(), "one file"))
        again = self.median(lambda: self.clickcomb("warehouse", "load", parts))
        show("those files again", again, ratio(again, first, "their first load"))

    def incremental(self) -> None:
        self.year()
        self.fresh_load(self.log(self.lines * 30 // 365, days=30, start="2027-01-30"), "month", repeats=1)
        day = self.log(self.lines // 365, start="2027-03-01")
        rounds = [[self.fresh_load(day, onto=o, repeats=1) for o in ("", "month", "year")] for _ in range(self.repeats)]
        empty, *others = map(median, zip(*rounds, strict=True))
        show("one day, into an empty warehouse", empty)
        for onto, more in zip(("month", "year"), others, strict=True):
            show(f"that day, into a {onto}'s", more, ratio(more, empty, "an empty one"))

    def grown(self, log: Path, more: Path) -> Path:
        with (path := self.folder / "grown.log").open("wb") as file:
            for part in (log, more):
                with part.open("rb") as lines:
                    shutil.copyfileobj(lines, file)
        return path

    def last_lines(self, log: Path, lines: int) -> Path:
        """Further requests at the times of the log's last lines."""
        with log.open("rb") as file:
            (path := self.folder / "more.log").write_bytes(
                b"".join(deque(file, lines)).replace(b'"GET /', b'"GET /v2/')
            )
        return path

    def growth(self) -> None:
        """What a tick of cron costs."""
        first, log = self.one_day(), self.log(self.lines)
        show(f"load of {self.lines:,} lines", first)
        size = sum(file.stat().st_size for file in (self.folder / "day").rglob("*") if file.is_file())
        packed = len(subprocess.check_output(["gzip", "-c", log]))
        print(f"its warehouse is {size / 1e6:.0f} MB, {size / packed:.1f} times the gzipped log")
        more = self.last_lines(log, self.lines // 100)
        for name, file in (("appended", self.grown(log, more)), ("as a new file", more)):
            run = self.fresh_load(file, onto="day")
            show(f"1% more, {name}", run, ratio(run, first, "the first load"))
        show("the lines over 365 days", self.year(), ratio(self.year(), first, "one day"))
        log = self.log(self.lines, days=365)
        run = self.fresh_load(self.grown(log, self.last_lines(log, 100)), onto="year")
        show("100 more, appended to that", run, ratio(run, self.year(), "its first load"))

    def many_files(self) -> None:
        """A load balancer's file every five minutes, for ten weeks."""
        (folder := self.folder / "balancer").mkdir()
        with self.log(FILES * 3 + 3, days=70).open("rb") as file:
            for number in range(FILES + 1):
                (newest := folder / f"{number}.log.gz").write_bytes(gzip.compress(b"".join(islice(file, 3))))
        aside = newest.rename(self.folder / newest.name)
        show(f"load of {FILES:,} files", self.fresh_load(folder, "held", repeats=1))
        show("an idle tick over them", self.median(lambda: self.clickcomb("held", "load", folder)))
        empty, named = self.fresh_load(aside), self.fresh_load(aside, onto="held")
        aside.rename(newest)
        show("one new file, into an empty warehouse", empty)
        for name, run in (("by its name", named), ("in their folder", self.fresh_load(folder, onto="held"))):
            show(f"that file beside those, {name}", run, ratio(run, empty, "an empty one"))

    def formats(self) -> None:
        runs = log_formats.compare(self.log(self.lines), lambda log: self.fresh_load(log, repeats=1), self.repeats)
        combined = runs.pop("Combined")
        for name, run in runs.items():
            show(f"the lines with {name}", run, ratio(run, combined, "Combined"))

    def queries(self) -> None:
        self.fresh_load(log := self.log(10 * self.lines, days=378), "ten", repeats=1)  # make_log fills 97% of its days
        log.unlink()
        time_queries(self.folder / "ten", self.repeats)

    def serve(self) -> None:
        medians = {}
        for name, python in self.releases.items():
            print(name)
            self.fresh_load(self.log(self.lines, days=365), "served", repeats=1, python=python)
            clickcomb: list[str | Path] = [python, *CLICKCOMB[1:], "--warehouse", self.folder / "served"]
            serving.clicks(clickcomb)
            medians[name] = serving.readers(clickcomb, self.log(self.lines // 10, days=30, start="2027-03-01"))
        ours = medians.pop("ours")
        for name, (page, first) in medians.items():
            print(f"the median page takes {ours[0] / page:.2f} times that of {name}; a first one {ours[1] / first:.2f}")

    def answers(self) -> None:
        self.year()
        year = ["--from", "2026-03-01", "--to", "2027-02-28"]
        show("--help", self.median(lambda: measure([*CLICKCOMB, "--help"])))
        for report in ("overview", "pages", "channels"):
            show(
                f"report {report}, over the year", self.median(partial(self.clickcomb, "year", "report", report, *year))
            )
        page = self.folder / "dashboard.html"
        show("dashboard, over the year", self.median(lambda: self.clickcomb("year", "dashboard", "-o", page, *year)))


def ratio(one: Measurement, other: Measurement, other_name: str) -> str:
    cpu = f" (CPU {one.cpu_seconds / other.cpu_seconds:.2f})" if other.cpu_seconds else ""  # too short to count
    return f"{one.seconds / other.seconds:.2f}{cpu} times {other_name}"


def show(name: str, run: Measurement, note: str = "") -> None:
    written = f"{run.written_mb:7.1f} MB written, {run.kept_mb:.1f} to disk"
    print(
        f"{name:<44}{run.seconds:7.2f} s {run.cpu_seconds:6.2f} CPU-s {run.peak_mib:6,} MiB {written}  {note}",
        flush=True,
    )


def show_stages(run: Measurement) -> None:
    for stage, seconds in run.stages.items():
        print(f"  {stage:<42}{seconds:7.2f} s")


def main() -> None:
    names = [
        "peers",
        "real",
        "small",
        "follow",
        "scale",
        "one_visitor",
        "spread",
        "incremental",
        "growth",
        "many_files",
        "formats",
        "answers",
        "queries",
        "serve",
    ]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help=f"{', '.join(names)}; or hive, spark and endurance, which only run by name",
    )
    parser.add_argument("--lines", type=int, default=MILLION)
    parser.add_argument("--repeats", type=int, default=3, help="each figure is the median of this many runs")
    parser.add_argument("--rounds", type=int, default=2000, help="of endurance")
    parser.add_argument("--traffic", metavar="DIR", default=Path(__file__).parents[2] / "shared/data/traffic")
    parser.add_argument(
        "--against",
        metavar="CHECKOUT",
        action="append",
        default=[],
        help="another release with its .venv, which peers, real, small, serve, hive and spark then run too",
    )
    args = parser.parse_args()
    if unknown := set(args.names) - {*names, "hive", "spark", "endurance"}:
        parser.error(f"there is no benchmark {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), args)
        for name in args.names or names:
            getattr(bench, name)()


if __name__ == "__main__":
    main()
