"""`serve`: the pages, /api/query and CSV over HTTP, behind the guards."""

import io
import logging
import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import Future, wait
from typing import Any, TextIO

import flask
from markupsafe import Markup
from waitress.server import MultiSocketServer, create_server
from werkzeug.exceptions import GatewayTimeout, HTTPException, NotFound

from ..common import log
from ..common.errors import Error, InputError
from ..common.options import Options
from ..common.result import Notice, Result
from ..common.writers import write_csv, write_json
from ..reports import periods, runner
from ..reports.filters import Filter
from ..reports.query import Query
from ..warehouse.session import reading
from . import guards, lists, page, sections
from .answers import MOST_ROWS, Session
from .scope import Scope
from .view import Parameters, View
from .workers import Overloaded, Workers

PAGE_SECONDS = 1.5  # after which a page is sent with the panels that are ready, and asks again for the rest
ROWS_SECONDS = 60.0  # for which /api/query and CSV wait
_REQUEST_THREADS = 32


def serve(options: Options, host: str, port: int, title: str | None) -> None:
    password = os.environ.get(guards.PASSWORD_VARIABLE, "")
    guards.check_address(host, password)
    with reading(options) as warehouse:
        periods.choose(warehouse, None, None)  # a warehouse that is not there is reported now
        title = title or page.site_name(warehouse)
    workers = Workers(options)
    app = create_app(workers, title, password)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        server = create_server(
            app,
            host=host,
            port=port,
            ident="clickcomb",
            threads=_REQUEST_THREADS,
            connection_limit=500,
            max_request_header_size=guards.MOST_HEADER_BYTES,
            max_request_body_size=guards.MOST_BODY_BYTES,
        )
    except (OSError, ValueError) as error:
        raise Error(f"cannot listen on {host}, port {port}: {error}\nGive another --port or --host.") from None
    bound: Any = (
        server.effective_listen[0][1] if isinstance(server, MultiSocketServer) else vars(server)["effective_port"]
    )
    log.info(f"Serving http://{f'[{host}]' if ':' in host else host}:{bound}/ until Ctrl-C.")
    try:
        server.run()
    finally:
        server.close()
        workers.close()


def create_app(workers: Workers, title: str, password: str = "", page_seconds: float = PAGE_SECONDS) -> flask.Flask:
    app = flask.Flask(__name__, static_folder=None)
    pages = page.Pages(title)
    app.before_request(lambda: guards.check_request(flask.request, password))
    app.before_request(workers.refresh)
    app.after_request(guards.add_headers)

    def rows(key: Hashable, work: Callable[[Session], Result]) -> Result:
        future = workers.submit(key, work, ROWS_SECONDS)
        if not wait([future], ROWS_SECONDS).done:
            raise GatewayTimeout(f"there is no answer after {ROWS_SECONDS:.0f} seconds. Ask again, or for fewer days.")
        workers.forget(key)
        return future.result()

    @app.get("/", defaults={"place": ""})
    @app.get("/<place>")
    def show(place: str) -> str:
        if place not in sections.PLACES:
            raise NotFound("there is no such page.")
        view = _view(place)

        def start(panel: sections.Panel) -> Future[Markup]:
            return workers.submit((panel.name, view), lambda session: pages.panel(panel, session, view), page_seconds)

        def finish(panel: sections.Panel, future: Future[Markup]) -> Markup:
            if future in waiting:
                return pages.unanswered(panel, view)
            if error := future.exception():
                workers.forget((panel.name, view))
                if isinstance(error, Error) and not isinstance(error, InputError) and panel is not sections.HEADING:
                    return pages.unanswered(panel, view, f"The query failed: {error}")
            return future.result()

        shown = (sections.HEADING, *sections.panels(view))
        futures = {
            panel: start(panel) for panel in sorted(shown, key=lambda panel: panel.name == "advice")
        }  # it is slow
        waiting = wait(futures.values(), page_seconds).not_done
        heading, *panels = (finish(panel, futures[panel]) for panel in shown)
        return pages.whole(view, heading, {"": panels}, bool(waiting))

    @app.get("/favicon.ico")
    def icon() -> tuple[str, int]:
        """Firefox asks for it on going back, though the page holds its own."""
        return "", 204

    @app.get("/narrow")
    def narrow() -> Any:
        """The form that adds a filter."""
        given = _parameters()
        place, name, test = given.one("place", sections.PLACES), given.one("field"), given.one("test", page.TESTS)
        value = given.one("value")
        view = View.parse(place, given)
        given.finish()
        added = Filter.parse(f"{name}{test or '='}{f'*{value}*' if '~' in test else value}")
        return flask.redirect(view.but(filters=(*view.filters, added)).url)

    @app.get("/list.csv")
    def download() -> flask.Response:
        view = _view("list")
        listing = lists.named(view.name)
        result = rows(("csv", view), lambda session: lists.download(listing, Scope(session, view)))
        response = _written(write_csv, result, "text/csv")
        response.headers.set("Content-Disposition", "attachment", filename=f"{view.name}.csv")
        return response

    @app.get("/api/query")
    def query() -> flask.Response:
        given = _parameters()
        metrics, by, limit = given.many("metric"), given.many("by"), given.number("limit", 0, MOST_ROWS)
        asked = Query.of(metrics, by).with_options(
            filters=given.many("filter"),
            first_day=given.one("from") or None,
            last_day=given.one("to") or None,
            period=given.one("period") or None,
            sort=given.one("sort") or None,
            include_bots=given.flag("include_bots"),
            compare=given.flag("compare"),
            offset=given.number("offset", 0, 10**8) or 0,
            limit=MOST_ROWS + 1 if limit == 0 else limit,
        )
        given.finish()
        result = rows(asked, lambda session: session.memory.recall(asked, lambda: runner.run(session.warehouse, asked)))
        if len(result.rows) > MOST_ROWS:
            raise InputError(f"the answer has more than {MOST_ROWS:,} rows. Give a limit, or run `clickcomb query`.")
        return _written(write_json, result, "application/json")

    @app.errorhandler(Error)
    @app.errorhandler(HTTPException)
    def refuse(error: Error | HTTPException) -> flask.Response:
        headers: Sequence[tuple[str, str]] = ()
        if isinstance(error, HTTPException):
            status, message, headers = error.code or 500, str(error.description), error.get_headers()[1:]
        else:
            status = 400 if isinstance(error, InputError) else 503 if isinstance(error, Overloaded) else 500
            message = str(error)
        is_api = flask.request.path.startswith("/api/")
        return flask.make_response({"error": message} if is_api else pages.refusal(message), status, headers)

    return app


def _parameters() -> Parameters:
    given: Mapping[str, list[str]] = flask.request.args.to_dict(flat=False)
    return Parameters(given)


def _view(place: str) -> View:
    view = View.parse(place, given := _parameters())
    given.finish()
    return view


def _written(write: Callable[[Result, TextIO], None], result: Result, media_type: str) -> flask.Response:
    """What the command line says on stderr goes into headers."""
    write(result, text := io.StringIO())
    response = flask.Response(text.getvalue(), mimetype=media_type)
    for name, messages in (("Clickcomb-Note", result.notes), ("Clickcomb-Warning", result.warnings)):
        for message in messages:
            response.headers.add(name, message.encode("unicode_escape").decode())
            if isinstance(message, Notice):
                response.headers.add(f"{name}-Code", " ".join([message.code, *(message.days or ())]))
    return response
