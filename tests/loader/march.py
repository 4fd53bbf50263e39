"""Lines and raw folders on the days of March 2024."""

from datetime import datetime, timedelta

from support import line

START = datetime(2024, 3, 1)


def log(first, last, name="p", minutes=10):
    """Those lines of a steady log, each with a path of its own."""
    return [line(str(START + timedelta(minutes=minutes * n)), f"/{name}{n}") for n in range(first, last)]


def noon(day, **fields):
    return line(f"2024-03-{day:02} 12:00:00", **fields)


def drop(site, day, name, content):
    return site.write(f"warehouse/ods_weblog/datestr=2024-03-{day:02}/source=flume/{name}", content)


def w3c(first, last, name="p"):
    """The order of the fields changes every 45 lines."""
    lines = []
    for n in range(first, last):
        at, is_turned = START + timedelta(minutes=30 * n), n // 45 % 2
        if n % 45 == 0:
            lines += [
                "#Version: 1.0\n",
                f"#Fields: date time {'c-ip s-ip' if is_turned else 's-ip c-ip'} cs-uri-stem\n",
            ]
        lines.append(f"{at} 192.0.2.1 192.0.2.2 /{name}{n}\n")
    return lines


def csv(first, last, name="p"):
    rows = [f"{START + timedelta(minutes=30 * n)},192.0.2.1,/{name}{n},200\n" for n in range(first, last)]
    return ["time,ip,url,status\n", *rows] if not first else rows


def cri(first, last, name="p"):
    """Each line comes in two parts, with a line of the other stream between them."""
    parts = ((f"stdout P {text[:50]}\n", "stderr F oops\n", f"stdout F {text[50:]}") for text in log(first, last, name))
    return [f"2024-03-01T00:00:00Z {part}" for three in parts for part in three]
