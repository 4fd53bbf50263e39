"""Judges how a file was read, and proposes settings. This is advice: no row depends on it."""

from .findings import Finding, propose, review, signature
from .sample import service_of

__all__ = ["Finding", "propose", "review", "service_of", "signature"]
