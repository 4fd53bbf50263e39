"""The workload in other log formats, each as a ratio to Combined."""

import json
import re
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from measuring import Measurement, median

Parts = dict[str, str]
_COMBINED = re.compile(
    r'(?P<ip>\S+) - - \[(?P<time>.*?)\] "(?P<method>\S+) (?P<url>\S+) (?P<protocol>\S+)" (?P<status>\d+) (?P<size>\S+)'
    r' "(?P<referrer>.*?)" "(?P<agent>.*)"'
)


@lru_cache(maxsize=1024)
def _utc(time: str) -> str:
    at = datetime.strptime(time, "%d/%b/%Y:%H:%M:%S %z")
    return f"{at.replace(tzinfo=None) - (at.utcoffset() or at - at):%Y-%m-%dT%H:%M:%S}"


@lru_cache(maxsize=1024)
def _epoch(time: str) -> int:
    return int(datetime.strptime(time, "%d/%b/%Y:%H:%M:%S %z").timestamp())


def _json(line: Parts, number: int) -> str:
    return json.dumps(
        {
            "time_iso8601": f"{_utc(line['time'])}+00:00",
            "remote_addr": line["ip"],
            "remote_user": "",
            "host": "shop.example.com",
            "request": f"{line['method']} {line['url']} {line['protocol']}",
            "status": int(line["status"]),
            "body_bytes_sent": line["size"],
            "request_time": f"0.{number * 7 % 1000:03}",
            "http_referer": line["referrer"],
            "http_user_agent": line["agent"],
        },
        separators=(",", ":"),
    )


def _alb(line: Parts, number: int) -> str:
    time = f"{_utc(line['time'])}.{number * 7919 % 1_000_000:06}Z"
    return (
        f"https {time} app/shop/50dc6c495c0c9188 {line['ip']}:{1024 + number % 60_000} 10.0.0.5:80"
        f" 0.000 0.{number * 7 % 1000:03} 0.000 {line['status']} {line['status']} 412 {line['size']}"
        f' "{line["method"]} https://shop.example.com:443{line["url"]} {line["protocol"]}" "{line["agent"]}"'
        " ECDHE-RSA-AES128-GCM-SHA256 TLSv1.2 arn:aws:elasticloadbalancing:eu-west-1:123456789012:targetgroup/web/73e2"
        f' "Root=1-58337281-{number:024x}" "shop.example.com" "-" 1 {time} "forward" "-" "-"'
        ' "10.0.0.5:80" "200" "-" "-"'
    )


def _with_user(line: Parts, number: int) -> str:
    return line["whole"].replace(" - - ", f" - user{line['ip'].rpartition('.')[2].replace(':', '')} ", 1)


def _recommended(line: Parts, number: int) -> str:
    return (
        f'{line["whole"]} host="shop.example.com" xff="-" request_time=0.{number * 7 % 1000:03}'
        ' content_type="-" fetch_dest="-" purpose="-"'
    )


def _caddy(line: Parts, number: int) -> str:
    headers = {"User-Agent": [line["agent"]], "Accept": ["*/*"], "Referer": [line["referrer"]]}
    if line["referrer"] == "-":
        del headers["Referer"]
    request = {"remote_ip": line["ip"], "remote_port": str(1024 + number % 60_000), "method": line["method"]}
    return json.dumps(
        {
            "ts": _epoch(line["time"]) + (number % 999 + 1) / 1000,
            "request": {**request, "host": "shop.example.com", "uri": line["url"], "headers": headers},
            "duration": (number * 7919 % 1_000_000 + 1000) / 1e6,
            "size": int(line["size"].replace("-", "0")),
            "status": int(line["status"]),
        },
        separators=(",", ":"),
    )


def _layout(text: str) -> Callable[[Parts, int], str]:
    def write(line: Parts, number: int) -> str:
        utc = _utc(line["time"])
        return text.format_map(
            line
            | {
                "request": f"{line['method']} {line['url']} {line['protocol']}",
                "digits": line["size"].replace("-", "0"),
            }
            | {"utc": utc, "clock": utc.replace("T", " "), "stamp": f"{utc}.{number * 7919 % 10**9:09}Z"}
            | {"id": f"{number:032x}", "ms": f"{number * 7 % 1000:03}", "plus": line["agent"].replace(" ", "+")}
            | {"json": json.dumps(line["whole"] + "\n"), "doubled": line["whole"].replace('"', '""')}
        )

    return write


_HEADERS = '"{referrer}" "{agent}"'
WRITERS = {
    "a user name": _with_user,
    "a host before the referrer": _layout('{ip} - - [{time}] "{request}" {status} {size} example.com ' + _HEADERS),
    'no "- -"': _layout('{ip} [{time}] "{request}" {status} {size} ' + _HEADERS + ' "{ip}"'),
    "the recommended line": _recommended,
    "ingress-nginx": _layout("{whole} 450 0.{ms} [web-80] [] 10.0.0.5:80 {size} 0.{ms} {status} {id}"),
    "key=value": _layout('ts={utc}Z ip={ip} request="{request}" status={status} referrer="{referrer}" ua="{agent}"'),
    "CSV": _layout('{clock},{ip},"{request}",{status},{size},"{referrer}","{agent}"'),
    "IIS": _layout("{clock} 10.0.0.5 {method} {url} - 443 - {ip} {plus} {referrer} {status} 0 0 {ms}"),
    "ALB": _alb,
    "HAProxy": _layout(
        "{ip}:50123 [{time:.20}.{ms}] www app/s1 0/0/1/8/{ms} {status} {digits} - - ---- 2/2/0/0/0 0/0"
        ' {{example.com|{referrer}|{agent}}} "{request}"'
    ),
    "JSON": _json,
    "Caddy": _caddy,
    "CRI": _layout("{stamp} stdout F {whole}"),
    "Docker's JSON": _layout('{{"log":{json},"stream":"stdout","time":"{stamp}"}}'),
    "a CSV export": _layout('{clock},"{doubled}"'),
}
_TITLES = {"CSV": "time,ip,request,status,size,referrer,agent\n", "a CSV export": "@timestamp,@message\n"}


def write_as(name: str, combined: Path, target: Path) -> Path:
    with combined.open() as lines, target.open("w") as file:
        file.write(_TITLES.get(name, ""))
        for at, line in enumerate(lines):
            parts = _COMBINED.match(line)
            file.write(f"{WRITERS[name]({**parts.groupdict(), 'whole': parts[0]}, at)}\n" if parts else line)
    return target


def compare(combined: Path, load: Callable[[Path], Measurement], repeats: int) -> dict[str, Measurement]:
    """A load of each format, and of Combined. They take turns, so that a slow minute is shared out."""
    logs = {"Combined": combined}
    logs |= {name: write_as(name, combined, combined.with_name(f"format-{n}.log")) for n, name in enumerate(WRITERS)}
    rounds = [[load(log) for log in logs.values()] for _ in range(repeats)]
    for name in WRITERS:
        logs[name].unlink()
    return dict(zip(logs, map(median, zip(*rounds, strict=True)), strict=True))
