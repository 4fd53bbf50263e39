"""The scripts' `weblog` package as `clickcomb.weblog`, so that a user's own weblog.py never meets it.

The runner reads settings and sample lines with it. Import its modules, as in `from ..weblog import formats`. Type
checkers know the package only by its own name, so list each such module below.
"""

from typing import TYPE_CHECKING

from .common.files import TRANSFORMS

__path__ = [str(TRANSFORMS / "weblog")]

if TYPE_CHECKING:
    from weblog import days, enrich, formats, identity, kinds, pauses, percent, redaction, rows, settings, site

    __all__ = [
        "days",
        "enrich",
        "formats",
        "identity",
        "kinds",
        "pauses",
        "percent",
        "redaction",
        "rows",
        "settings",
        "site",
    ]
