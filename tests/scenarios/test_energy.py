"""What the analyzer makes of energy records with known contents."""

import json
import re
from pathlib import Path

from pytest import approx

from browsing import Page
from harness import SANITIZED, WAITLINE, Analysis, run, table
from raw import Rank, record, ticks

NODE, PACKAGES, MEMORY, GPUS, PLATFORM = range(5)
DENIED, UNREADABLE, RESET, MAY_HAVE_WRAPPED, NO_LIBRARY = (1 << bit for bit in range(5))


def counter(part, *spells, start=0, name="", faults=0, gpus=0, update_ms=1):
    """A spell is its milliseconds, and its watts; with None it could not be counted."""
    points = [(ticks(start), 0, 0)]
    for milliseconds, watts in spells:
        now, counted, microjoules = points[-1]
        span = 1000 * milliseconds
        points.append(
            (now + span, counted + span * (watts is not None), microjoules + span * (watts or 0))
        )
    numbers = [number for point in [points[-1], (0, 0, 0), *points] for number in point]
    return record(
        "ENERGY",
        f"4IQ2I96s{len(numbers)}Q{24 * (128 - len(points))}x",
        *(part, faults, 1, gpus, update_ms * 10**6, len(points), 0, name.encode(), *numbers),
    )


def job(*ranks, name="e", end=10000):
    """A rank is its host, in four letters, and its records."""
    for number, (host, *records) in enumerate(ranks):
        rank = Rank(number, len(ranks))
        rank.main.call(0, end, "main")
        rank.save(end, ["EXITED"], version=6)
        state = Path(f"e/raw/{number}.state")
        state.write_bytes(state.read_bytes().replace(b"node", host.encode()) + b"".join(records))
    return Path("e").rename(name)


def energy_of(*ranks, **how):
    data = Analysis(job(*ranks, **how), program=SANITIZED).data
    return data["energy"], data["energy_by_node"]


def said(*words):
    return " ".join(run(SANITIZED, *words).stdout.split())


def two_nodes():
    """On ant1 two ranks read the packages in turn, and both read one of the GPUs."""
    gpu = counter(GPUS, (10000, 300), name="A", gpus=1, update_ms=100)
    return [
        ("ant1", counter(PACKAGES, (6000, 200), start=4000), gpu),
        ("ant1", counter(PACKAGES, (4000, 100)), gpu, counter(PLATFORM, (10000, 999))),
        ("bee2", counter(PACKAGES, (10000, 50)), gpu, counter(GPUS, (10000, 50), name="B", gpus=2)),
        ("cat3",),
    ]


def test_nodes_and_gpus_count_once_in_every_format():
    energy, (ant, bee, cat) = energy_of(*two_nodes())
    assert (energy["joules"], energy["mean_watts"], energy["gpus"]) == approx((8600, 860, 3))
    assert (ant["joules"], bee["joules"], cat["joules"]) == (approx(4600), approx(4000), None)
    assert [watts for _, _, watts in ant["over_time"]] == approx([400] * 40 + [500] * 60)
    assert energy["measured_nodes"] == 2 and cat["over_time"] == []
    text = " ".join(Path("e/analysis.txt").read_text().split())
    assert (
        "Energy: 8.60 kJ, at a mean of 860 W. It covers packages (2.10 kJ) and 3 GPUs (6.50 kJ) on "
        "2 of the 3 nodes, with any other jobs there. The platform's counter (psys), which is not "
        "added, has 9.99 kJ. energy mean power waiting node 4.60 kJ 460 W - ant1"
    ) in text
    columns = "host ranks joules packages_joules memory_joules gpus".split()
    assert [[row[name] for name in columns] for row in table("e", "energy", program=SANITIZED)] == [
        ["ant1", "2", "4600.000000", "1600.000000", "", "1"],
        ["bee2", "1", "4000.000000", "500.000000", "", "2"],
        ["cat3", "1", "", "", "", "0"],
    ]
    window = Analysis("e", "--from", 1, "--to", 2).data["energy"]
    assert window["joules"] is None and "only for the whole run" in window["remarks"]


def test_the_report_draws_power_over_time(browser):
    run(SANITIZED, "report", job(*two_nodes()))
    page = Page(browser, "e/report.html")
    assert re.search(r"8\.60 kJ.*bee2\s+4\.00 kJ\s+400 W", page.one("#energy").text, re.S)
    chart = '#strips [aria-label^="Power of a node"]'
    assert re.match("Mean 450 W .* nodes have from 400 W to 500 W", page.point(chart, 0.8, 9))
    page.assert_quiet()


def test_time_without_readings_is_taken_at_the_mean_power_and_told():
    spells = (4000, 100), (2000, None), (4000, 200)
    energy, [node] = energy_of(
        ("node", counter(PACKAGES, *spells, faults=RESET | MAY_HAVE_WRAPPED))
    )
    assert (energy["joules"], energy["read_share"]) == approx((1500, 0.8))
    assert len(node["over_time"]) == 80
    assert re.search("was reset.* have wrapped.* Up to 20% of the time has no", energy["remarks"])


def test_a_slow_counter_makes_no_ripple():
    """Read every 250 ms, it has moved two or three times."""
    spells = [(250, 400), (250, 600)] * 20
    energy, [node] = energy_of(("node", counter(NODE, *spells, update_ms=100)))
    assert [watts for _, _, watts in node["over_time"]] == approx([500] * 100)


def test_counters_that_would_mislead_are_left_out():
    energy, nodes = energy_of(
        ("slow", counter(NODE, (900, 500), update_ms=100)),
        ("dead", counter(PACKAGES, (900, 100)), counter(MEMORY)),
        ("gone", counter(PACKAGES, (300, 100), faults=UNREADABLE)),
        ("bare", counter(GPUS, faults=NO_LIBRARY, gpus=1), counter(PACKAGES, faults=DENIED)),
        end=900,
    )
    assert [node["joules"] for node in nodes] == [None, approx(90), None, None]
    assert {(each["part"], each["reason"]) for each in energy["left_out"]} == {
        ("node", "too_short"),
        ("memory", "stood_still"),
        ("packages", "unread"),
        ("packages", "permission"),
        ("gpus", "no_library"),
    }


def test_damaged_records_give_no_figure():
    sound = counter(PACKAGES, (10000, 100))
    damaged = [sound[:at] + b"\xff" * 4 + sound[at + 4 :] for at in (8, 32, 36)]  # noqa: E203
    energy, _ = energy_of(("node", *damaged, record("ENERGY", "4I", PACKAGES, 0, 1, 0)))
    assert energy["joules"] is None


def test_runs_are_compared_only_if_they_cover_the_same():
    def node(host, watts, *more, end=10000):
        return (host, counter(PACKAGES, (end, watts)), *more)

    job(node("ant1", 100), name="one")
    job(node("ant1", 120, end=5000), node("bee2", 120, end=5000), name="two", end=5000)
    job(node("ant1", 100, counter(MEMORY, (10000, 10))), name="more")
    job(node("ant1", 100), ("bee2",), name="half")
    run(WAITLINE, "diff", "--save", "base.json", "one")
    assert (
        "Energy: 1.20 kJ against 1.00 kJ before, 20% more; a mean of 240 W against 100 W. It "
        "covers packages, on 2 nodes against 1 node before, with any other jobs there, from start "
        "to exit: 5.00 s against 10.0 s."
    ) in said("diff", "base.json", "two")
    alike = json.loads(said("diff", "--format=json", "one", "two"))["energy"]
    assert (alike["base_joules"], alike["new_watts"], alike["percent"]) == approx((1000, 240, 20))
    unlike = json.loads(said("diff", "--format=json", "one", "more"))
    note = "Energy is not compared: one covers packages, and more covers packages and memory."
    assert unlike["energy"] is None and note in unlike["notes"]
    assert "2 1.20 kJ 1.20 5.00 s 240 W 2 nodes" in said("scaling", "one", "two")
    assert said("scaling", "--format=csv", "one", "two").endswith(",1200.000000000,240.000000000")
    partial = json.loads(said("scaling", "--format=json", "one", "half"))
    assert [each["joules"] for each in partial["runs"]] == [None, None]
    assert "half covers packages only in part" in " ".join(partial["notes"])
    Path("bad.json").write_text(Path("base.json").read_text().replace('"parts": 2', '"parts": 64'))
    assert "damaged" in run(SANITIZED, "diff", "bad.json", "two", status=1).stderr
