"""How files are cut into pieces. Most of it needs no tables, so it stores files without building any."""

import json
import random
from collections import Counter

import pytest

from clickcomb.ingest import cutting
from clickcomb.warehouse import state
from loader.march import cri, csv, log, w3c
from loader.storing import outcomes, raw, store, take_back
from support import Site, line


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_each_day_is_a_piece_of_its_own(site, ending):
    days = ["".join(log(day * 144, (day + 1) * 144)).replace("\n", ending) for day in range(3)]
    store(site, days)
    assert {path.split("/")[1]: text for path, text in raw(site).items()} == {
        f"datestr=2024-03-0{number}": text for number, text in enumerate(days, 1)
    }


def test_strays_and_disorder_make_few_pieces(site):
    shuffled = random.Random(1).sample(log(0, 3000, minutes=100), 3000)
    with_strays = [text for each in log(0, 100, "s") for text in (each, line("2099-01-01 00:00:00"))]
    store(site, shuffled, with_strays[:22] + log(100, 140, "s"))
    assert len(raw(site)) < 15
    assert not any("2099" in path.split("/")[1] for path in raw(site))


def test_growth_rewrites_only_the_last_piece(site, small_pieces):
    store(site, log(0, 200))
    before = raw(site)
    store(site, log(0, 201))
    assert before.keys() - raw(site).keys() == {list(before)[-1]}
    assert "".join(raw(site).values()) == "".join(log(0, 201))


@pytest.mark.parametrize("written", [w3c, csv, cri])
def test_a_piece_reads_as_it_did_in_its_file(site, small_pieces, written):
    whole, other = written(0, 300), written(0, 110) + written(110, 125, "other")
    store(site, whole)
    assert len(raw(site)) > 4
    assert outcomes(raw(site).values()) == outcomes(["".join(whole)])
    store(site, other)
    requests = {record: n for record, n in outcomes(raw(site).values()).items() if not isinstance(record, str)}
    assert Counter(requests.values()) == {1: 315}
    assert requests.keys() <= outcomes(["".join(whole), "".join(other)]).keys()


@pytest.mark.parametrize("written", [log, w3c, cri])
@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2))])
def test_the_pieces_depend_on_the_content_alone(tmp_path, small_pieces, written, seed):
    """A log grows, is cut short by crashes, and has old versions loaded and taken back."""
    rng, site, live, versions, held = random.Random(seed), Site(tmp_path / "lived"), "".join(written(0, 3)), [], set()
    for step in range(14):
        if rng.random() < 0.35:
            live = live[: max(400, len(live) - rng.randrange(4000))] + "\0" * rng.choice([0, 0, 9])
        live += "".join(written(step * 40 + 3, step * 40 + 3 + rng.choice([1, 5, 40]), f"s{step}-"))
        versions.append(live[: len(live) - rng.choice([0, 0, 7])])
        offered = [versions[-1], *rng.sample(versions, rng.randrange(2))]
        store(site, paths=[site.write(f"access.log.{number}", text) for number, text in enumerate(offered)])
        held = {one for one in {*held, *offered} if not any(o != one and o.startswith(one) for o in {*held, *offered})}
        if rng.random() < 0.2 and len(held) > 1:
            held.remove(unwanted := rng.choice(sorted(held)))
            take_back(site, unwanted)
    store(clean := Site(tmp_path / "clean"), *sorted(held))
    assert raw(site) == raw(clean)


@pytest.mark.parametrize("start", [b"", b"\0" * 5000], ids=["in-place", "copied"])
def test_a_large_file_is_read_where_it_lies_and_may_be_truncated_meanwhile(site, small_pieces, monkeypatch, start):
    live, cuts = site.write("live.log", start + "".join(log(0, 100)).encode()), cutting.cuts
    monkeypatch.setattr(cutting, "cuts", lambda *given: (live.write_text("".join(log(200, 300))), cuts(*given))[1])
    receipt = store(site, paths=[live])
    assert (receipt.rotating, "".join(raw(site).values())) == ((0, "".join(log(0, 100))) if start else (1, ""))


def test_the_state_stays_small_however_many_files_are_held(site, monkeypatch):
    monkeypatch.setattr(state, "MOST_CHANGES", 10)
    for first in range(0, 40, 5):
        assert len(store(site, *(log(n, n + 1) for n in range(first + 5))).stored) == 5
    assert store(site, *(log(n, n + 1) for n in range(40))).held == 40
    stored = json.loads((site.warehouse / state.PATH).read_text())
    assert sum(map(len, stored["changes"].values())) <= 10
    assert len(list(site.warehouse.glob("_clickcomb/manifest-*"))) == 2
    (site.warehouse / "_clickcomb" / stored["snapshot"]).unlink()
    assert "is lost or damaged" in site.run("run", code=1).stderr
