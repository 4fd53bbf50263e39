"""Copies the signs of transforms/weblog/enrich/signs.py into the manual and the report on robots."""

import re
from pathlib import Path

from clickcomb.transforms.weblog import enrich

ROOT = Path(__file__).parent.parent


def files() -> dict[Path, str]:
    """Each file as it should be."""
    signs, table, cases = enrich.signs, "", ""
    for name, sign in signs.SIGNS.items():
        proof, detail = "*proof*: " * (name in signs.PROOFS), f" ({sign.detail})" * bool(sign.detail)
        table += f"| `{name}` | {sign.weight:+} | {proof}{sign.meaning}{detail} |\n".replace("+0", "0")
        cases += f"    WHEN '{name}' THEN '{sign.meaning}'\n" * (sign.weight > 0)
    places = {
        ROOT / "docs/enrichment.md": (r"(\| sign \| weight .*\n.*\n)(?:\|.*\n)*", table),
        ROOT / "hql/reports/bots.hql": (r"(.*make_signs\.py.*\n)(?: +WHEN .*\n)*", cases),
    }
    return {file: re.sub(pattern, rf"\g<1>{text}", file.read_text()) for file, (pattern, text) in places.items()}


if __name__ == "__main__":
    for path, content in files().items():
        path.write_text(content)
