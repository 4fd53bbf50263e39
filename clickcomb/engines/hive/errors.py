"""Hive's error messages, cut down to what a user can act on."""

import re

from ...common.errors import Error, InputError

_PREFIX = re.compile(r"^Error while (compiling|processing) statement: (FAILED: )?|^[\w.]+: Error running query: ")
_CAUSE = re.compile(r"^Caused by: (?:[\w$]+\.)*(.+)", re.MULTILINE)
_SCRIPT_FAILED = re.compile(r"\[Error 2000[0-3]\]")
_WAY_IN = "To do without, load without --hive, and copy and register the tables with `clickcomb attach --from FOLDER`."


class ScriptError(Error):
    """A TRANSFORM script failed."""


class LockedSetting(InputError):
    """The server's whitelist refuses a SET."""


def failure(message: str, sql_state: str | None) -> Error:
    if locked := re.search(r"Cannot modify (\S+) at runtime", message):
        return LockedSetting(
            f"this Hive does not let a session set {locked[1]}, as under Ranger and SQL-standard authorization."
            f"\nAdd it to hive.security.authorization.sqlstd.confwhitelist.append. {_WAY_IN}"
        )
    if "transform clause is disallowed" in message or "privileges for operation ADD " in message:
        return Error(
            "this Hive forbids TRANSFORM or ADD FILE, as Ranger and SQL-standard authorization do, so it cannot build"
            " the tables."
            f"\n{_WAY_IN}"
        )
    if _SCRIPT_FAILED.search(message):
        return ScriptError("a TRANSFORM script failed on the cluster, and gave no message. Look in the task's log.")
    if exited := re.search(
        r"Subprocess exited with status \d+\. Error: (.*?)(\n\.|\n\tat |\Z)", message, re.DOTALL
    ):  # Spark
        said = "".join(f"\n  {line[:300]}" for line in exited[1].splitlines()[-4:])
        return Error(f"a TRANSFORM script failed on the cluster.{said}")
    if "Too many counters" in message:
        return Error(
            "Hive stopped the statement, which has more steps than Tez may count."
            "\nRaise tez.counters.max on the server, or ask for fewer metrics and filters at once."
        )
    said = re.sub(r"Exception: *\n", "Exception: ", _PREFIX.sub("", message)).splitlines()[0]  # Spark breaks it there
    if "Vertex failed" in said:  # Tez puts the reason last, below pages of stack
        said = next(reversed(_CAUSE.findall(message)), said)
    did_not_compile = (sql_state or "").startswith("42")
    return (InputError if did_not_compile else Error)(f"Hive: {said[:600]}")
