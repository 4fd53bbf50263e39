"""An S3 bucket, through boto3. Credentials, region and endpoint come from where the AWS tools find them."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, BinaryIO

from ..common.errors import Error, InputError
from ..common.retry import retried
from . import may_be_log

_ADVICE = {
    "NoSuchBucket": "Check the bucket's name, and AWS_ENDPOINT_URL if it is not at AWS.",
    "AccessDenied": "Check the credentials (AWS_PROFILE), and the bucket's policy.",
}


class Conflict(Error):
    """A conditional write found that someone else had written first."""


class _Busy(Conflict):
    """Another write of the same key was under way, so S3 has not tested the condition yet."""


class Archived(InputError):
    """An object has to be restored before it can be read."""


def is_url(name: object) -> bool:
    """A Path has folded the two slashes into one."""
    return bool(re.match(r"s3a?:/", str(name)))


class Bucket:
    def __init__(self, url: str) -> None:
        if not (parts := re.fullmatch(r"(s3a?)://?([\w.-]+)(?:/(.*))?", url, re.ASCII | re.DOTALL)):
            raise InputError("an S3 URL is s3://BUCKET/PREFIX. Keys go in the environment or in ~/.aws, not in it.")
        self.name, self.prefix = parts[2], parts[3] or ""
        self.url = f"{parts[1]}://{self.name}"
        try:
            import boto3
        except ImportError:
            raise InputError("S3 needs the extra `s3`, which is one more package: pip install boto3") from None
        with self.explained(self.prefix):
            self.client: Any = boto3.Session().client("s3")

    @contextmanager
    def explained(self, key: str) -> Iterator[None]:
        """A missing object raises FileNotFoundError. boto3 has repeated what may pass."""
        from boto3.exceptions import Boto3Error
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            yield
        except ClientError as error:
            code, where = error.response["Error"].get("Code", ""), f"{self.url}/{key}"
            if code in ("NoSuchKey", "404"):
                raise FileNotFoundError(2, "No such object in S3", where) from None
            if conflict := {"PreconditionFailed": Conflict, "ConditionalRequestConflict": _Busy}.get(code):
                raise conflict(f"someone else has changed {where}.\nRun the command again to finish.") from None
            if code == "InvalidObjectState":
                raise Archived(f"{where} is archived. To load it, restore it: aws s3api restore-object") from None
            advice = _ADVICE.get(code, "Once that is mended, run the same command again.")
            raise Error(f"S3 refused {where}: {error.response['Error'].get('Message') or code}\n{advice}") from None
        except (BotoCoreError, Boto3Error) as error:
            raise Error(f"cannot use {self.url}: {error}\nOnce that is mended, run the same command again.") from None

    def ask(self, operation: str, key: str, **parameters: object) -> Any:
        def attempt() -> Any:
            with self.explained(key):
                return getattr(self.client, operation)(Bucket=self.name, Key=key, **parameters)

        return retried(attempt, lambda error: isinstance(error, _Busy))

    def pages(self, prefix: str, operation: str = "list_objects_v2", **parameters: object) -> Iterator[Any]:
        with self.explained(prefix):
            listing = self.client.get_paginator(operation)
            yield from listing.paginate(Bucket=self.name, Prefix=prefix, **parameters)

    def objects(self, prefix: str) -> Iterator[Any]:
        return (found for page in self.pages(prefix) for found in page.get("Contents", ()))

    def download(self, key: str) -> tuple[BinaryIO, str]:
        """A local copy, and the ETag of that content."""
        copy, reply = tempfile.TemporaryFile(), self.ask("get_object", key)  # noqa: SIM115
        with self.explained(key):
            copy.writelines(reply["Body"].iter_chunks(1 << 20))
        copy.seek(0)
        return copy, reply["ETag"]


def is_marker(key: str) -> bool:
    """An empty object that stands for a folder."""
    return key.endswith(("/", "_$folder$"))


@dataclass(frozen=True)
class LogObject:
    """A log file in a bucket. Equal statuses mean equal content, so one that is held need not be fetched."""

    bucket: Bucket
    key: str
    status: str

    def __str__(self) -> str:
        return f"{self.bucket.url}/{self.key}"

    def open(self) -> BinaryIO:
        return self.bucket.download(self.key)[0]


def log_objects(url: str) -> list[LogObject]:
    """The objects below that folder, or else the one of that key. With a * at the end, those whose keys begin so.

    A folder is listed with its slash, which IAM's conditions on the prefix and directory buckets need.
    """
    bucket = Bucket(url)
    stem = bucket.prefix.removesuffix("*")
    below = stem if stem != bucket.prefix else f"{stem.rstrip('/')}/".lstrip("/")
    listed = [each for each in bucket.objects(below) if not is_marker(each["Key"])]
    if not listed and below != stem:
        with suppress(FileNotFoundError):
            head = bucket.ask("head_object", stem)
            return [LogObject(bucket, stem, f"{head['ContentLength']} {head['ETag']}")]
    if not listed:
        raise InputError(f"there is nothing at {bucket.url}/{bucket.prefix}. To match the start of a name, add a *.")
    logs = (each for each in listed if may_be_log(each["Key"].rpartition("/")[2]))
    return [LogObject(bucket, each["Key"], f"{each['Size']} {each['ETag']}") for each in logs]
