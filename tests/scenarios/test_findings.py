"""Each kind of finding just below and just above the size from which it is shown."""

import pytest
from otf2.enums import Paradigm

from harness import SANITIZED, Analysis
from synthetic import trace


def analyse():
    return Analysis("e", program=SANITIZED)


def kinds():
    return [finding["kind"] for finding in analyse().findings]


@pytest.fixture(params=[0.99, 1.01], ids=["below", "above"])
def edge(request):
    """A threshold is multiplied by this."""
    return request.param


def shown(edge, *kinds):
    return list(kinds) if edge > 1 else []


def write_imbalance(stake, mean, length=1000):
    """`work` takes `stake` more than its mean on rank 0. The rest of the run is even."""
    with trace(2) as t:
        for rank, end in zip(t.ranks, (mean + stake, mean - stake)):
            rank.call("work", 0, end)
            rank.collective("Barrier", end, mean + stake)
            rank.call("even", mean + stake, length)


def test_an_imbalance_needs_2_percent_of_the_run(edge):
    write_imbalance(20 * edge, mean=100)
    assert kinds() == shown(edge, "imbalance")


def test_an_imbalance_needs_5_percent_of_the_code_s_own_time(edge):
    write_imbalance(40 * edge, mean=800)
    assert kinds() == shown(edge, "imbalance")


def test_a_finding_needs_a_millisecond(edge):
    write_imbalance(1 * edge, mean=2, length=5)
    assert kinds() == shown(edge, "imbalance")


def test_serialisation_needs_5_percent(edge):
    turn = 50 * edge
    with trace(2) as t:
        for index, rank in enumerate(t.ranks):
            for step in range(2):
                # A barrier of its own for each turn, so that no one wait stands out.
                if step == index:
                    rank.call("work", step * turn, (step + 1) * turn)
                with rank.region(f"turn{step}", (step + (step == index)) * turn, (step + 1) * turn):
                    rank.collective("Barrier", (step + (step == index)) * turn, (step + 1) * turn)
            rank.call("even", 2 * turn, 1000)
    assert kinds() == shown(edge, "serialisation")


def write_waits(waits, each, calls=1):
    """Rank 1 waits for a different piece of work each time, in `calls` call paths by turns."""
    with trace(2) as t:
        a, b = t.ranks
        for index in range(waits):
            start, end = index * each, (index + 1) * each
            a.call(f"work{index}", start, end)
            a.send(end, end, 1)
            with b.region(f"receive{index % calls}", start, end):
                b.recv(start, end, 0)
        for rank in t.ranks:
            rank.call("even", waits * each, 1000 + (rank is a) * 1e-3)


def test_waiting_needs_5_percent_on_the_mean_rank(edge):
    write_waits(10, 10 * edge)
    assert kinds() == shown(edge, "waiting")


def test_scattered_waiting_needs_20_percent(edge):
    write_waits(20, 20 * edge, calls=20)
    assert kinds() == shown(edge, "scattered waiting")


@pytest.mark.parametrize("call, kind", [("MPI_Pack", "communication"), ("write", "I/O")])
def test_moving_data_needs_10_percent(edge, call, kind):
    with trace(2) as t:
        for rank in t.ranks:
            rank.call(call, 0, 100 * edge)
            rank.call("even", 100 * edge, 1000)
    assert kinds() == shown(edge, kind)


def test_idle_threads_need_5_percent(edge):
    serial = 100 * edge
    with trace(1, threads=2) as t:
        master = t.ranks[0]
        master.call("serial", 0, serial)
        master.writer.thread_fork(master.at(serial), Paradigm.OPENMP, 2)
        for thread in t.threads[0]:
            thread.writer.thread_team_begin(thread.at(serial), t.team)
            thread.call("!$omp parallel", serial, 1000)
            thread.writer.thread_team_end(thread.at(1000), t.team)
    assert kinds() == shown(edge, "idle threads")


@pytest.mark.parametrize("count", [10, 11])
def test_the_ten_largest_findings_are_shown_in_order(count):
    with trace(2) as t:
        start = 0
        for index in range(count):
            t.ranks[0].call(f"work{index}", start, start + 100 + index)
            t.ranks[0].collective("Barrier", start + 100 + index, start + 100 + index)
            t.ranks[1].collective("Barrier", start, start + 100 + index)
            start += 100 + index
        t.ranks[0].call("last", start, start + 1)
    analysis = analyse()
    assert [finding["function"] for finding in analysis.findings] == [
        f"work{count - place}" for place in range(1, 11)
    ]
    assert ("1 smaller finding left out" in analysis.notes) == (count == 11)


def test_start_up_is_noted_from_5_percent(edge):
    with trace(1) as t:
        t.ranks[0].call("MPI_Init", 0, 50 * edge)
        t.ranks[0].call("work", 50 * edge, 1000)
    assert ("MPI_Init and MPI_Finalize take" in analyse().notes) == (edge > 1)
