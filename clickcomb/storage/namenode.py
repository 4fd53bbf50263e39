"""Requests to WebHDFS, with time-outs, retries and errors in plain words."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, BinaryIO, TypeVar
from urllib.parse import quote, urlsplit

import requests

from ..common import kerberos
from ..common.errors import Error
from ..common.retry import retried
from ..common.urls import Url

T = TypeVar("T")
_ADVICE = {
    "AccessControlException": "Give that user the folder, or name another user in the URL.",
    "StandbyException": "This is a standby name node. Name both, as in webhdfs://HOST1,HOST2/FOLDER.",
    "SafeModeException": "Try again when the name node has left safe mode.",
}


class _Standby(Error):
    pass


class NameNode:
    """The active one of these. A missing path raises FileNotFoundError. Every operation here can be repeated."""

    def __init__(self, urls: Sequence[Url]) -> None:
        self._urls = urls
        self._url = url = urls[0]
        self._gateway = "".join(f"/{name}" for name in url.parameters.get("gateway", "").split("/") if name)
        self._timeout = url.seconds("timeout", 60)
        self._session = requests.Session()
        self._login: dict[str, str] = {}
        self.folder_mode = "700"
        if url.choice("auth", ["SIMPLE", "KERBEROS"]) == "KERBEROS":
            self._session.auth = self._with_ticket
        elif url.password:
            self._session.auth = (url.user.encode(), url.password.encode())  # type: ignore[assignment]
        else:
            self._login = {"user.name": url.user}

    def _with_ticket(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        """A data node needs none: the name node has put a delegation token in its address."""
        if urlsplit(request.url or "").hostname == self._url.host:
            request.headers["Authorization"] = kerberos.authorization("HTTP", self._url.host)
        return request

    def status(self, path: str) -> Any:
        with suppress(FileNotFoundError):
            return self.ask("GET", "GETFILESTATUS", path)["FileStatus"]
        return None

    def make_folder(self, path: str) -> None:
        if not self.ask("PUT", "MKDIRS", path, permission=self.folder_mode)["boolean"]:
            raise self.not_done(f"make the folder {path}")

    def delete(self, path: str) -> None:
        """WebHDFS deletes past the trash."""
        if not self.ask("DELETE", "DELETE", path, recursive="true")["boolean"] and self.status(path):
            raise self.not_done(f"delete {path}")

    def rename(self, source: str, target: str) -> bool:
        """False if the source is still there. HttpFS ignores OVERWRITE, and says no more than that."""
        with suppress(FileNotFoundError):
            reply = self.ask("PUT", "RENAME", source, destination=target, renameoptions="OVERWRITE")
            if reply is None or reply["boolean"]:
                return True
        if self.status(source):
            return False
        if not self.status(target):  # or else an earlier try went through, and its reply was lost
            raise FileNotFoundError(2, "No such file in HDFS", source)
        return True

    def not_done(self, what: str) -> Error:
        return Error(f"HDFS at {self._url.server} did not {what}, and gave no reason.\nRun the command again.")

    def ask(self, method: str, operation: str, path: str, **parameters: object) -> Any:
        def attempt() -> Any:
            reply = self._request(method, operation, path, parameters)
            return reply.json() if reply.content else None

        return self._persist(attempt)

    def download(self, path: str, file: BinaryIO) -> None:
        def attempt() -> None:
            file.seek(0)
            file.truncate()
            with self._request("GET", "OPEN", path, {}, stream=True) as reply:
                file.writelines(reply.iter_content(1 << 20))

        self._persist(attempt)

    def upload(self, file: BinaryIO, path: str) -> None:
        def attempt() -> None:
            file.seek(0)
            data_node = self._request("PUT", "CREATE", path, {"overwrite": "true"}, allow_redirects=False)
            if not data_node.is_redirect:
                raise requests.exceptions.InvalidHeader("it names no data node")
            headers = {"Content-Type": "application/octet-stream"}
            self._send("PUT", data_node.headers["Location"], path, data=file, headers=headers)

        self._persist(attempt)

    def _request(self, method: str, operation: str, path: str, given: dict[str, Any], **how: Any) -> requests.Response:
        parameters = {"op": operation, **self._login, **given}
        base = f"{'https' if self._url.scheme == 'swebhdfs' else 'http'}://{self._url.server}{self._gateway}/webhdfs/v1"
        return self._send(method, base + quote(path, safe="/="), path, params=parameters, **how)

    def _send(self, method: str, address: str, path: str, **how: Any) -> requests.Response:
        reply = self._session.request(method, address, timeout=self._timeout, verify=self._url.ca_file or True, **how)
        if reply.ok:
            return reply
        if reply.status_code == 401:
            raise Error(
                f"WebHDFS at {self._url.server} did not let {self._url.user} in. Add ?auth=KERBEROS and run kinit,"
                f" or put a gateway's password in {self._url.grammar.password_variable}."
            )
        if b'"RemoteException"' not in reply.content:
            reply.raise_for_status()
        remote = reply.json()["RemoteException"]
        if remote["exception"] == "FileNotFoundException":
            raise FileNotFoundError(2, "No such file in HDFS", path)
        said = (remote.get("message") or remote["exception"]).splitlines()[0][:400]
        advice = _ADVICE.get(remote["exception"], "Once that is mended, run the same command again.")
        kind = _Standby if remote["exception"] == "StandbyException" else Error
        raise kind(f"HDFS at {self._url.server} refused {path}: {said}\n{advice}")

    def _on_active(self, attempt: Callable[[], T]) -> T:
        for _ in self._urls[1:]:
            asked = self._url
            with suppress(_Standby, requests.ConnectionError, requests.Timeout):
                return attempt()
            self._url = self._urls[(self._urls.index(asked) + 1) % len(self._urls)]
        return attempt()

    def _persist(self, attempt: Callable[[], T]) -> T:
        try:
            return retried(lambda: self._on_active(attempt), _may_pass)
        except requests.exceptions.SSLError as error:
            problem, advice = _root(error), "Check the scheme and host name, and add ?ca=FILE for a private authority."
        except requests.RequestException as error:
            problem = f"HTTP {error.response.status_code}" if error.response is not None else _root(error)
            advice = "Check that this is the name node's HTTP port, and that the data nodes can be reached too."
        raise Error(f"cannot use WebHDFS at {self._url.server}: {str(problem)[:200]}\n{advice}")


def _may_pass(error: Exception) -> bool:
    if isinstance(error, requests.HTTPError):
        return error.response is not None and error.response.status_code in (502, 503, 504)
    passing = (_Standby, requests.ConnectionError, requests.Timeout, requests.exceptions.ChunkedEncodingError)
    return isinstance(error, passing) and not isinstance(error, requests.exceptions.SSLError)


def _root(error: BaseException) -> str:
    """The innermost cause. The outer ones quote the address, which may hold a token."""
    return _root(error.__context__) if error.__context__ else str(error)
