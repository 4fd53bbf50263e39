"""What makes a session list a folder again."""

from types import SimpleNamespace

import pytest

from clickcomb.engines.embedded import listings


@pytest.mark.parametrize("change", ["commit", "time", "new folder"])
def test_a_listing_is_kept_only_until_something_may_have_changed(tmp_path, monkeypatch, change):
    clock = SimpleNamespace(time_ns=lambda: 1 << 62, monotonic=lambda: 0)
    monkeypatch.setattr(listings, "time", clock)
    (tmp_path / "t").mkdir()
    (file := tmp_path / "t/rows").write_text("a")
    kept = listings.Listings()

    def sizes():
        return [each.status[2] for each in kept.files("t", str(tmp_path / "t"))]

    assert sizes() == [1]
    file.write_text("ab")
    assert sizes() == [1]
    if change == "commit":
        kept.versions = {"t": b"new"}
    elif change == "time":
        clock.monotonic = lambda: 2
    else:
        (tmp_path / "new").mkdir()
        file.rename(tmp_path / "new/rows")
        (tmp_path / "new").replace(tmp_path / "t")
    assert sizes() == [2]
