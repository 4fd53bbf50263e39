"""`serve`: the pages, /api/query and CSV over HTTP, behind the guards."""

import io
import logging
import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import wait
from functools import partial
from typing import Any, TextIO, TypeVar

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
from ..reports.model import known
from ..reports.query import Query
from ..warehouse.session import reading
from . import filtering, guards, lists, page, recent, sections
from .answers import MOST_ROWS, Session
from .scope import Scope
from .view import Parameters, View
from .workers import Overloaded, Workers

PAGE_SECONDS = 1.5  # after which a page is sent with the panels that are ready, and asks again for the rest
GRACE_SECONDS = 5.0  # within which it must ask again, or its queries are cancelled
ROWS_SECONDS = 60.0  # for which /api/query and CSV wait
_REQUEST_THREADS = 32
_STALLED = Notice(
    "load_stalled", "some logs cannot be loaded, so recent figures may be too low. The server's log says why."
)

T = TypeVar("T")


def serve(
    options: Options, host: str, port: int, title: str | None, is_stalled: Callable[[], bool] | None = None
) -> None:
    """With `is_stalled`, the logs are being loaded as they grow, and it tells when that fails."""
    password = os.environ.get(guards.PASSWORD_VARIABLE, "")
    guards.check_address(host, password)
    with reading(options) as warehouse:
        periods.choose(warehouse, None, None)  # a warehouse that is not there is reported now
        title = title or page.site_name(warehouse)
    workers = Workers(options)
    app = create_app(workers, title, password, is_stalled=is_stalled)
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


def create_app(
    workers: Workers,
    title: str,
    password: str = "",
    page_seconds: float = PAGE_SECONDS,
    is_stalled: Callable[[], bool] | None = None,
) -> flask.Flask:
    app = flask.Flask(__name__, static_folder=None)
    app.before_request(lambda: guards.check_request(flask.request, password))
    app.before_request(workers.refresh)
    app.after_request(guards.add_headers)

    def alarm() -> list[Notice]:
        return [_STALLED] if is_stalled and is_stalled() else []

    def answered(key: Hashable, work: Callable[[Session], T]) -> T:
        future = workers.submit(key := (key, workers.memory.version), work, ROWS_SECONDS + 1)  # it outlasts the wait
        if not wait([future], ROWS_SECONDS).done:
            raise GatewayTimeout(f"there is no answer after {ROWS_SECONDS:.0f} seconds. Ask for fewer days.")
        workers.forget(key)
        return future.result()

    @app.get("/", defaults={"place": ""})
    @app.get("/<place>")
    def show(place: str) -> Any:
        if place not in sections.PLACES:
            raise NotFound("there is no such page.")
        pages, version = page.Pages(title, workers.model, is_live=bool(is_stalled)), workers.memory.version
        view = filtering.settled(pages.model, asked := _view(place))
        if asked.draft and not view.slip:
            return flask.redirect(view.url)
        shown = (sections.HEADING, *sections.panels(view, pages.model))
        keys = {panel: (panel.name, view) for panel in shown}

        def make(panel: sections.Panel, session: Session) -> tuple[Markup, str]:
            return pages.panel(panel, session, view), session.memory.version

        def finish(panel: sections.Panel) -> tuple[Markup, str]:
            """Its HTML, and the version of the warehouse that it is of."""
            if (future := futures[panel]) in waiting:
                return pages.unanswered(panel, view), ""
            if error := future.exception():
                workers.forget(keys[panel])
            if isinstance(error, Error) and not isinstance(error, InputError) and panel is not sections.HEADING:
                return pages.unanswered(panel, view, f"The query failed: {error}"), version
            return future.result()

        works: dict[Hashable, Callable[[Session], tuple[Markup, str]]] = {keys[p]: partial(make, p) for p in shown}
        submitted = workers.submit_all(works, page_seconds + GRACE_SECONDS, {("recent", view): recent.minute()})
        futures = dict(zip(shown, submitted, strict=True))
        waiting = wait(futures.values(), page_seconds).not_done
        (heading, *panels), versions = zip(*map(finish, shown), strict=True)
        alarms = alarm()
        common = "" if waiting else _marked(version, alarms) if set(versions) == {version} else "mixed"
        return pages.whole(view, heading, {"": panels}, common, alarms), 400 if view.slip else 200

    @app.get("/version")
    def current_version() -> flask.Response:
        """An open page asks for this alone, until it changes."""
        return flask.Response(_marked(workers.memory.version, alarm()), mimetype="text/plain")

    @app.get("/favicon.ico")
    def icon() -> tuple[str, int]:
        """Firefox asks for it on going back, though the page holds its own."""
        return "", 204

    @app.get("/values")
    def values() -> list[str]:
        """For the form that adds a filter to suggest."""
        view = _view("")
        name, _, typed = view.draft or ("", "", "")
        known(name, filtering.fields(workers.model), "field")
        return answered(("values", view), lambda session: filtering.suggestions(Scope(session, view), name, typed))

    @app.get("/list.csv")
    def download() -> flask.Response:
        view = _view("list")
        result = answered(("csv", view), lambda session: lists.download(Scope(session, view)))
        response = _written(write_csv, result, "text/csv", alarm())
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
        result = answered(asked, lambda each: each.memory.recall(asked, lambda: runner.run(each.warehouse, asked)))
        if len(result.rows) > MOST_ROWS:
            raise InputError(f"the answer has more than {MOST_ROWS:,} rows. Give a limit, or run `clickcomb query`.")
        return _written(write_json, result, "application/json", alarm())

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
        return flask.make_response({"error": message} if is_api else page.refusal(message), status, headers)

    return app


def _marked(version: str, alarms: Sequence[Notice]) -> str:
    """So that an open page asks again when an alarm begins or ends."""
    return "-".join([version, *(each.code for each in alarms)])


def _parameters() -> Parameters:
    given: Mapping[str, list[str]] = flask.request.args.to_dict(flat=False)
    return Parameters(given)


def _view(place: str) -> View:
    view = View.parse(place, given := _parameters())
    given.finish()
    return view


def _written(
    write: Callable[[Result, TextIO], None], result: Result, media_type: str, alarms: list[Notice]
) -> flask.Response:
    """What the command line says on stderr goes into headers."""
    write(result, text := io.StringIO())
    response = flask.Response(text.getvalue(), mimetype=media_type)
    for name, messages in (("Clickcomb-Note", result.notes), ("Clickcomb-Warning", [*alarms, *result.warnings])):
        for message in messages:
            response.headers.add(name, message.encode("unicode_escape").decode())
            if isinstance(message, Notice):
                response.headers.add(f"{name}-Code", " ".join([message.code, *(message.days or ())]))
    return response
