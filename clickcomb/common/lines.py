"""Lines of bytes, as Hadoop cuts them: CR, LF or CRLF ends one."""

from io import BytesIO


def split_lines(block: bytes) -> list[bytes]:
    """With their endings. Where those are all LF, a file finds them four times as fast."""
    return block.splitlines(keepends=True) if b"\r" in block else BytesIO(block).readlines()
