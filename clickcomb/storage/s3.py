"""A warehouse in an S3 bucket. There is no rename, so conditional writes guard the lock and the state."""

import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import accumulate
from pathlib import Path
from typing import Any, BinaryIO

from ..common.errors import Error, InputError
from . import HOME, Entry, Storage, is_hidden
from .bucket import Bucket, is_marker
from .s3_lease import S3Lease

_KEYS_A_DELETE = 1000


class S3Storage(Storage):
    def __init__(self, location: str) -> None:
        self._bucket = Bucket(location)
        self._root = self._bucket.prefix.rstrip("/")
        if {"", ".", ".."} & set(self._root.split("/")) or "?" in self._root:
            raise InputError("--warehouse needs a folder in the bucket, as in s3://BUCKET/clickcomb.")
        self.name = self.uri = f"{self._bucket.url}/{self._root}"
        self._lease: S3Lease | None = None
        self._etags: dict[str, str] = {}  # of what this writer has read or written; "" for what it found absent

    def _key(self, path: str) -> str:
        return f"{self._root}/{path}".rstrip("/")

    def _before_change(self, *paths: str) -> None:
        if self._lease:
            self._lease.renew()
        for path in paths:
            self._etags.pop(path, None)

    def exists(self, path: str) -> bool:
        with suppress(FileNotFoundError):
            return bool(self._bucket.ask("head_object", self._key(path)))
        if next(self._bucket.pages(f"{self._key(path)}/", MaxKeys=1)).get("Contents"):
            return True
        self._etags.setdefault(path, "")
        return False

    def entries(self, folder: str) -> list[Entry]:
        found = []
        for page in self._bucket.pages(f"{self._key(folder)}/", Delimiter="/"):
            found += [Entry(each["Prefix"].split("/")[-2], True, 0, 0) for each in page.get("CommonPrefixes", ())]
            found += [_entry(each) for each in page.get("Contents", ()) if not is_marker(each["Key"])]
        return sorted(found)

    def files(self, folder: str, wanted: Callable[[str], bool] = lambda _: True) -> dict[str, Entry]:
        """One listing, instead of one for each partition."""
        found, prefix = {}, f"{self._key(folder)}/"
        for each in self._bucket.objects(prefix):
            names = each["Key"].removeprefix(prefix).split("/")
            *folders, path = list(accumulate([folder, *names], "{}/{}".format))[1:]
            if not is_marker(each["Key"]) and not any(map(is_hidden, names)) and all(map(wanted, folders)):
                found[path] = _entry(each)
        return found

    def open(self, path: str) -> BinaryIO:
        copy, self._etags[path] = self._bucket.download(self._key(path))
        return copy

    def write(self, path: str, content: bytes) -> None:
        """Only over the version that this writer knows, so one that stalled past its lease undoes nobody's state."""
        known = self._etags.get(path) if self._lease else None
        condition = {} if known is None else {"IfMatch": known} if known else {"IfNoneMatch": "*"}
        self._before_change()
        self._etags[path] = self._bucket.ask("put_object", self._key(path), Body=content, **condition)["ETag"]

    def put(self, local: Path, path: str) -> None:
        self._before_change(path)
        with self._bucket.explained(key := self._key(path)):
            self._bucket.client.upload_file(str(local), self._bucket.name, key)
        local.unlink()

    def move(self, source: str, target: str) -> None:
        """The target appears in one step. A kill leaves the source too, and the move is then repeated."""
        self._before_change(source, target)
        with self._bucket.explained(key := self._key(source)):
            self._bucket.client.copy({"Bucket": self._bucket.name, "Key": key}, self._bucket.name, self._key(target))
        self._bucket.ask("delete_object", key)

    def remove(self, path: str) -> None:
        self._before_change(*(known for known in self._etags if f"{known}/".startswith(f"{path}/")))
        key = self._key(path)
        self._delete([key, *(each["Key"] for each in self._bucket.objects(f"{key}/")), f"{key}/", f"{key}_$folder$"])
        while "=" in (path := path.rpartition("/")[0]).rpartition("/")[2] and not self.entries(path):
            self._delete([f"{self._key(path)}/", f"{self._key(path)}_$folder$"])

    def restrict(self, folder: str) -> bool:
        """Objects are private unless the bucket's policy says otherwise."""
        return True

    def remove_old_versions(self) -> None:
        self._before_change()
        for page in self._bucket.pages(f"{self._root}/", "list_object_versions"):
            old = [each for each in page.get("Versions", ()) if not each["IsLatest"]]
            self._delete_objects([{"Key": each["Key"], "VersionId": each["VersionId"]} for each in old])

    def _delete(self, keys: list[str]) -> None:
        self._delete_objects([{"Key": key} for key in dict.fromkeys(keys)])

    def _delete_objects(self, objects: list[dict[str, str]]) -> None:
        for start in range(0, len(objects), _KEYS_A_DELETE):
            batch = objects[start : start + _KEYS_A_DELETE]
            with self._bucket.explained(batch[0]["Key"]):
                reply = self._bucket.client.delete_objects(Bucket=self._bucket.name, Delete={"Objects": batch})
            for refusal in reply.get("Errors", ()):
                raise Error(
                    f"S3 did not delete {self._bucket.url}/{refusal['Key']}: {refusal['Message']}"
                    "\nOnce that is mended, run the same command again."
                )

    @contextmanager
    def writing(self, wait_seconds: int) -> Iterator[Path]:
        lease = S3Lease(self._bucket, self._key(f"{HOME}/writer.lock"), self.name)
        with lease.held(wait_seconds), tempfile.TemporaryDirectory(prefix="clickcomb-") as scratch:
            self._lease, self._etags = lease, {}
            try:
                yield Path(scratch)
            finally:
                self._lease = None


def _entry(listed: Any) -> Entry:
    """S3 dates an object to the second, so the ETag tells two writes in one second apart."""
    modified = int(listed["LastModified"].timestamp()) << 32 | zlib.crc32(listed["ETag"].encode())
    return Entry(listed["Key"].rpartition("/")[2], False, listed["Size"], modified)
