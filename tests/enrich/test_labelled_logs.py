"""The default settings on real logs, against the model-labelled visits that come with them."""

import runpy
from collections import Counter

import pytest

from support import ROOT, shared_data

pytestmark = pytest.mark.slow
LOGS = ("shop-2019", "blog-2020", "company-2025", "photos-2025", "club-2025")  # bench/accuracy.py runs all nine


def test_people_are_people_and_pages_are_pages(tmp_path):
    score = runpy.run_path(str(ROOT / "bench/accuracy.py"))["score"]
    tally = sum((score(shared_data(f"traffic/{name}"), tmp_path / name) for name in LOGS), Counter())

    def share(measure):
        return tally[measure, True] / (tally[measure, True] + tally[measure, False])

    assert share("robots among people") <= 0.06
    assert share("people lost") <= 0.03
    assert share("non-pages known") >= 0.9
