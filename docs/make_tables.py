"""Prints docs/tables.md, whose column reference comes from the COMMENTs in hql/tables/."""

import re

from clickcomb.warehouse import DEFINITIONS

INTRODUCTION = """\
# Tables

```
log files ─load─▶ ods_weblog ─clean_log.py─▶ dwd_request, dwd_reject ─▶ dwd_ledger, dwd_visitor, dwd_vote ─▶ dwd_day
  ─follow_trails.py─▶ dwd_revision, dwd_trail ─judge_visitors.py─▶ dwd_verdict
  ─find_visits.py─▶ dw_pageview, dw_event ─describe_visits.py─▶ dw_visit ─▶ dws_* summaries ─▶ reports
```

Raw lines = requests + rejects. Requests of the kind `page`, after `dwd_revision` = pageviews.
A visit's `pageviews` = its rows in `dw_pageview`.

Every table is external, and partitioned first by `datestr` (yyyy-MM-dd). A missing value is NULL, never "-". Control
characters and bytes that are not UTF-8 are spelled `\\xNN`. Instants are epoch milliseconds with a local time as text
beside them, because a Parquet TIMESTAMP shifts with the zone of the JVM that reads it.

This page is made by `python docs/make_tables.py > docs/tables.md`.
"""


def page() -> str:
    parts, views = [INTRODUCTION], ["## The classic views\n\n| view | is | columns |\n|---|---|---|"]
    for name, file in DEFINITIONS.items():
        text = file.read_text()
        purpose = text.splitlines()[0].removeprefix("-- ")
        if file.parent.name == "classic":
            selected = text.partition("SELECT")[2].partition("\nFROM")[0]
            columns = re.findall(r"(?:^  |AS )`?(\w+)`?,?$", selected, re.MULTILINE)
            views.append(f"| `{name}` | {purpose} | `{' '.join(columns)}` |")
            continue
        rows = [f"## {name}\n\n{purpose}\n\n| column | type | is |\n|---|---|---|"]
        for part, note in zip(text.split("PARTITIONED BY"), ("", ", partition"), strict=True):
            found = re.findall(r"^  `?(\w+)`? (\w+)\s+COMMENT '(.*)'", part, re.MULTILINE)
            rows += [f"| `{column}` | {kind}{note} | {comment} |" for column, kind, comment in found]
        parts.append("\n".join(rows) + "\n")
    return "\n".join([*parts, *views]) + "\n"


if __name__ == "__main__":
    print(page(), end="")
