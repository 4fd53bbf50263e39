"""Panels and pages as HTML, from one set of templates. A page's own policy forbids every script but its one."""

import base64
import hashlib
import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from ..common import log
from ..common.errors import InputError
from ..common.phrases import count, printable, span
from ..reports import journeys
from ..reports.model import Model
from ..reports.query import Query
from ..warehouse.session import Warehouse
from . import filtering, labels, sections
from .answers import Memory, Session
from .scope import Scope
from .sections import Panel
from .view import TESTS, View

_ASKED_FOR = ("heading", "list", "visit")  # a mistake in these is the request's
_OF_THE_SERVER = "form-action 'self'; connect-src 'self'; img-src 'self' data:"
_FOLDER = Path(__file__).parent
_SCRIPT, _STYLE = (Markup((_FOLDER / name).read_text("utf-8")) for name in ("page.js", "page.css"))


@cache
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
    environment.globals |= {"tabs": sections.tabs, "fields": filtering.fields, "tests": TESTS, "rates": labels.RATES}
    environment.globals |= {"units": labels.UNITS, "script": _SCRIPT, "style": _STYLE}
    return environment


@dataclass(frozen=True)
class Pages:
    title: str
    model: Model
    is_offline: bool = False
    is_live: bool = False

    def panel(self, panel: Panel, session: Session, view: View) -> Markup:
        """A question that has no meaning under the view's filters leaves its panel with the reason."""
        scope = Scope(session, view, self.is_offline, self.is_live)
        try:
            variables = panel.build(scope)
        except InputError as error:
            if panel.name in _ASKED_FOR and not (panel.name == "list" and view.filters):
                raise
            if panel.is_optional:
                return self._render("cautions", view, panel=panel, scope=scope)
            reason = str(error).partition(". ")[0].removesuffix(".")
            if (name := reason.partition(" ")[0]) in (each.name for each in view.filters):
                reason = f"“{labels.heading(name)}”{reason.removeprefix(name)}"
            return self.unanswered(panel, view, f"The filters do not apply here: {reason}.")
        return self._render(panel.template or panel.name, view, panel=panel, scope=scope, **variables)

    def unanswered(self, panel: Panel, view: View, reason: str = "") -> Markup:
        """Without a reason, it is still waited for."""
        template = "heading" if panel is sections.HEADING else "unanswered"
        return self._render(template, view, panel=panel, scope=None, reason=reason)

    def whole(
        self,
        view: View,
        heading: Markup,
        parts: Mapping[str, list[Markup]],
        version: str = "",
        alarms: Sequence[str] = (),
    ) -> str:
        """`version` is that of the warehouse. Without one, a served page has panels that are still to come."""
        return self._render(
            "page", view, heading=heading, parts=parts, version=version, alarms=alarms, policy=policy(self.is_offline)
        )

    def _render(self, template: str, view: View, /, **variables: Any) -> Markup:
        found = _templates().get_template(f"{template}.html")
        return Markup(found.render(variables, view=view, **vars(self)))


def refusal(message: str) -> str:
    return _templates().get_template("refusal.html").render(reason=message, policy=policy(is_offline=False))


def export(warehouse: Warehouse, view: View, title: str | None, is_quiet: bool = False) -> str:
    """The file. What was asked for and is not there gets a warning in the terminal too."""
    scope = Scope(session := Session(warehouse, Memory()), view)
    pages = Pages(title or site_name(warehouse), scope.model, is_offline=True)
    with log.progress(f"dashboard, {span(*scope.days)}"):
        answers = [scope.totals, *([scope.ask(Query(), journeys.funnel, view.steps)] if view.steps else [])]
        heading = pages.panel(sections.HEADING, session, view)
        chosen = sections.offline(view, scope.model)
        parts = {name: [pages.panel(panel, session, view) for panel in panels] for name, panels in chosen.items()}
    warnings = (each for answer in answers for each in answer.warnings if each.code in ("no_data", "no_match"))
    for warning in () if is_quiet else dict.fromkeys(warnings):
        log.warn(warning)
    return str(pages.whole(view, heading, parts))
