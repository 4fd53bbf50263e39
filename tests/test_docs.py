"""The manual says what the code does."""

import re
import runpy
import tomllib

import pytest

from clickcomb.transforms.weblog.settings import Settings, parse
from clickcomb.warehouse.settings import fingerprint
from support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_column_reference_is_current():
    assert (ROOT / "docs/tables.md").read_text() == runpy.run_path(str(ROOT / "docs/make_tables.py"))["page"]()


def test_the_documented_defaults_are_the_defaults():
    first_example = re.search(r"```toml\n(.*?)```", (ROOT / "docs/settings.md").read_text(), re.DOTALL)[1]
    documented = parse(tomllib.loads(first_example))
    assert fingerprint(documented) == fingerprint(Settings())
    assert documented.checks == Settings().checks


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_settings_parse(page):
    text = page.read_text()
    for example in re.findall(r"```toml\n(.*?)```", text, re.DOTALL):
        parse(tomllib.loads(example))
    assert [link for link in re.findall(r"\]\((?!http)([^)#]+)", text) if not (page.parent / link).exists()] == []
