"""Stores files and takes them back without building any table, which is quick enough to try thousands of cases."""

import gzip
from collections import Counter

from clickcomb.common.options import Options
from clickcomb.ingest import intake, pieces
from clickcomb.ingest.content import Content
from clickcomb.ingest.loader import Loader
from clickcomb.ingest.sharing import Sharing
from clickcomb.storage import RAW
from clickcomb.transforms.weblog import formats
from clickcomb.transforms.weblog import settings as site_settings
from clickcomb.warehouse import session


def store(site, *contents, paths=()):
    files = [site.write(f"{number}.log", content) for number, content in enumerate(contents)]
    with session.writing(Options(str(site.warehouse))) as warehouse, Loader(warehouse, "web") as loader:
        loader.examine([*files, *paths])
        loader.commit()
        assert loader.receipt.refused == []
    return loader.receipt


def take_back(site, content):
    with session.writing(Options(str(site.warehouse))) as warehouse:
        stored = pieces.Store(warehouse, warehouse.storage.files(RAW))
        del stored.files[intake.sha256(["".join(content).encode()])]
        Sharing(Content(stored)).settle()
        stored.commit()


def raw(site):
    """The text of each piece, in the order of their names."""
    files = sorted(site.warehouse.glob("ods_weblog/*/*/*"), key=lambda file: file.name)
    return {str(file.relative_to(site.warehouse)): gzip.decompress(file.read_bytes()).decode() for file in files}


def outcomes(texts):
    """What a reader makes of each text on its own, but for the headers."""
    found = Counter()
    for text in texts:
        read = formats.reader(site_settings.Source())
        for each in text.splitlines():
            try:
                found[read(each)] += 1
            except formats.Reject as reject:
                found[reject.reason] += reject.reason != "header"
    return +found
