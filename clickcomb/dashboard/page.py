"""Panels and pages as HTML, from one set of templates. A page's own policy forbids every script but its one."""

import base64
import hashlib
import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from ..common import log
from ..common.errors import InputError
from ..common.phrases import count, printable, span
from ..warehouse.session import Warehouse
from . import labels, sections
from .answers import Memory, Session
from .scope import Scope
from .sections import Panel
from .view import View

TESTS = {"=": "is", "!=": "is not", "~": "contains", "!~": "does not contain", ">": "is over", "<": "is under"}
_ASKED_FOR = ("heading", "list", "visit", "funnel")  # a mistake in these is the request's
_OF_THE_SERVER = "form-action 'self'; connect-src 'self'; img-src 'self' data:"
_FOLDER = Path(__file__).parent
_SCRIPT, _STYLE = (Markup((_FOLDER / name).read_text("utf-8")) for name in ("page.js", "page.css"))


def policy(is_offline: bool) -> str:
    digest = base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()
    own = "form-action 'none'; img-src data:" if is_offline else _OF_THE_SERVER
    return f"default-src 'none'; base-uri 'none'; {own}; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"


def site_name(warehouse: Warehouse) -> str:
    return next(iter(warehouse.settings.site_hosts), "Site traffic")


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    wording = inspect.getmembers(labels, lambda member: inspect.getmodule(member) is labels)
    environment.filters |= dict(wording)
    environment.filters |= {"printable": printable, "counted": count}
    environment.globals |= {"sections": sections.SECTIONS, "tests": TESTS, "script": _SCRIPT, "style": _STYLE}
    return environment


@dataclass(frozen=True)
class Pages:
    title: str
    is_offline: bool = False

    def panel(self, panel: Panel, session: Session, view: View) -> Markup:
        """A question that has no meaning under the view's filters leaves its panel with the reason."""
        scope = Scope(session, view, self.is_offline)
        try:
            variables = panel.build(scope)
        except InputError as error:
            if panel.name in _ASKED_FOR:
                raise
            return self.unanswered(panel, view, f"The filters do not apply here: {str(error).partition('. ')[0]}.")
        return self._render(panel.template or panel.name, view, panel=panel, scope=scope, **variables)

    def unanswered(self, panel: Panel, view: View, reason: str = "") -> Markup:
        """Without a reason, it is still waited for."""
        template = "heading" if panel is sections.HEADING else "unanswered"
        return self._render(template, view, panel=panel, scope=None, reason=reason)

    def whole(self, view: View, heading: Markup, parts: Mapping[str, list[Markup]], is_waiting: bool = False) -> str:
        return self._render(
            "page", view, heading=heading, parts=parts, is_waiting=is_waiting, policy=policy(self.is_offline)
        )

    def refusal(self, message: str) -> str:
        return self._render("refusal", View(), reason=message, policy=policy(self.is_offline))

    def _render(self, template: str, view: View, /, **variables: Any) -> Markup:
        found = _templates().get_template(f"{template}.html")
        return Markup(found.render(variables, view=view, title=self.title, is_offline=self.is_offline))


def export(warehouse: Warehouse, view: View, title: str | None) -> str:
    pages, session = Pages(title or site_name(warehouse), is_offline=True), Session(warehouse, Memory())
    with log.progress(f"dashboard, {span(*Scope(session, view).days)}"):
        heading = pages.panel(sections.HEADING, session, view)
        parts = {
            name: [pages.panel(p, session, view) for p in panels] for name, panels in sections.offline(view).items()
        }
    return str(pages.whole(view, heading, parts))
