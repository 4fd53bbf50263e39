"""Clickcomb turns web-server logs into pageviews, visits and answers. Start with `connect`."""

from .api import Connection, RefusedFiles, Summary, connect
from .common.errors import Error, InputError
from .common.files import HQL
from .common.result import Notice, Result

__all__ = ["HQL", "Connection", "Error", "InputError", "Notice", "RefusedFiles", "Result", "Summary", "connect"]
