"""Each kind of finding just below and just above the size from which it is shown."""

import pytest
from otf2.enums import Paradigm

from harness import SANITIZED, Analysis
from synthetic import trace


def analyse():
    return Analysis("e", program=SANITIZED)


def kinds():
    return [finding["kind"] for finding in analyse().faults]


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


def test_an_imbalance_needs_10_percent_of_the_code_s_own_time(edge):
    write_imbalance(80 * edge, mean=800)
    assert kinds() == shown(edge, "imbalance")
    outlook = analyse().data["outlook"]
    assert ("well balanced" in outlook and "most in work (app.c:7), cost 79.2 ms" in outlook) == (
        edge < 1
    )


def write_steps(*steps):
    """Each step has each rank's ms in `work`. The rest of a second is even."""
    with trace(len(steps[0])) as t:
        start = 0
        for step in steps:
            for rank, ms in zip(t.ranks, step):
                rank.call("work", start, start + ms)
                rank.collective("Barrier", start + ms, start + max(step))
            start += max(step)
        for rank in t.ranks:
            rank.call("even", start, 1000)


def test_a_moving_imbalance_needs_5_percent(edge):
    write_steps(*[(10 + 10 * edge, 10), (10, 10 + 10 * edge)] * 5)
    assert kinds() == shown(edge, "moving imbalance")


def test_a_moving_imbalance_needs_30_percent_of_the_code_s_own_time(edge):
    write_steps(*[(50 + 15 * edge, 50 - 15 * edge), (50 - 15 * edge, 50 + 15 * edge)] * 5)
    assert kinds() == shown(edge, "moving imbalance")
    assert all("less of this work" not in finding["next_step"] for finding in analyse().findings)


def write_phases(*functions):
    """Each is a name and each rank's ms in it. One barrier follows them all."""
    with trace(4) as t:
        ends = [0] * 4
        for name, lengths in functions:
            for index, ms in enumerate(lengths):
                t.ranks[index].call(name, ends[index], ends[index] + ms)
                ends[index] += ms
        for rank, end in zip(t.ranks, ends):
            rank.collective("Barrier", end, max(ends))
    return analyse()


def gains_of(analysis):
    return [(each["functions"], round(1000 * each["gain_seconds"], 3)) for each in analysis.faults]


def test_imbalances_that_hide_each_other_are_one_finding():
    analysis = write_phases(("ocean", [300, 100, 100, 100]), ("ice", [100, 290, 100, 100]))
    assert gains_of(analysis) == [(["ocean", "ice"], 400 - 297.5)]
    assert analysis.data["predicted_seconds"] == pytest.approx(0.2975)


def test_imbalances_that_cancel_are_no_finding():
    analysis = write_phases(("ocean", [300, 100, 100, 100]), ("ice", [50, 250, 250, 250]))
    assert not analysis.findings and "leave them as they are" in analysis.data["outlook"]
    assert "would cost up to 150 ms" in analysis.data["outlook"]


def test_an_imbalance_behind_another_is_told_as_the_next_step():
    analysis = write_phases(("ocean", [500, 100, 100, 100]), ("ice", [100, 180, 100, 100]))
    assert gains_of(analysis) == [(["ocean"], 600 - 380)]
    assert "balancing ice (app.c:7) would save 60.0 ms more" in analysis.data["outlook"]


def test_the_total_has_all_the_listed_fixes():
    analysis = write_phases(("ocean", [300, 100, 100, 100]), ("ice", [200, 100, 100, 100]))
    assert gains_of(analysis) == [(["ocean"], 150), (["ice"], 75)]
    outlook = analysis.data["outlook"]
    assert "With both fixes below, the 500 ms of the run would become 275 ms" in outlook


def test_many_small_imbalances_are_one_finding():
    parts = [(f"part{n}", [40, 20, 20, 20]) for n in range(5)]
    analysis = write_phases(*parts, ("even", [800] * 4))
    assert gains_of(analysis) == [([f"part{n}" for n in range(5)], 75)]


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


def write_turns(places, each):
    """The ranks work in turn, and pass the turn on in one of `places` functions."""
    with trace(2) as t:
        for index in range(2 * places):
            start, end = index * each, (index + 1) * each
            worker, waiter = t.ranks[index % 2], t.ranks[1 - index % 2]
            worker.call("work", start, end)
            worker.send(end, end, 1 - index % 2)
            with waiter.region(f"receive{index // 2}", start, end):
                waiter.recv(start, end, index % 2)
        for rank in t.ranks:
            rank.call("even", 2 * places * each, 1000)


def test_a_wait_needs_5_percent(edge):
    write_turns(1, 50 * edge)
    assert kinds() == shown(edge, "serialisation")


def test_scattered_waiting_needs_20_percent(edge):
    write_turns(20, 10 * edge)
    assert kinds() == shown(edge, "scattered waiting")


def test_a_wait_is_not_its_own_cause():
    with trace(2) as t:
        a, b = t.ranks
        a.send(0, 110, 1)
        a.call("work", 110, 210)
        b.call("work", 0, 100)
        b.recv(100, 110, 0)
    (finding,) = analyse().faults
    assert finding["gain_seconds"] == pytest.approx(0.1)
    assert "cause is MPI" not in " ".join(finding["details"])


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


def test_a_rank_without_its_share_is_named_and_is_the_one_that_waits():
    with trace(12) as t:
        for index, rank in enumerate(t.ranks):
            ms = 120 - index / 100 if index else 0
            rank.call("work", 0, ms)
            rank.collective("Barrier", ms, 120)
    (finding,) = analyse().faults
    assert finding["rank"] == 0 and "give rank 0 its share" in finding["next_step"]
    assert finding["details"][0].startswith("Rank 0 waits")


def test_a_loop_of_polls_cancels_no_imbalance():
    with trace(2) as t:
        slow, fast = t.ranks
        slow.call("work", 0, 100)
        fast.call("work", 0, 20)
        with fast.region("spin", 20, 100):
            for start in range(21, 100):
                fast.call("MPI_Test", start, start + 0.01)
        for rank in t.ranks:
            rank.collective("Barrier", 100, 100)
    analysis = analyse()
    (finding,) = analysis.faults
    assert finding["functions"] == ["work"] and "up to 40.0 ms" in finding["next_step"]
    assert "spin (app.c:7) polls again and again" in analysis.notes
    assert "cancel" not in analysis.data["outlook"]


def test_a_wait_for_tasks_is_no_work_and_is_not_replayed():
    with trace(1, threads=2) as t:
        t.ranks[0].writer.thread_fork(t.ranks[0].at(0), Paradigm.OPENMP, 2)
        for thread, ms in zip(t.threads[0], (20, 100)):
            thread.writer.thread_team_begin(thread.at(0), t.team)
            with thread.region("!$omp parallel", 0, 100):
                thread.call("work", 0, ms)
                thread.call("!$omp taskwait", ms, 100)
                thread.call("!$omp barrier", 100, 100)
            thread.writer.thread_team_end(thread.at(100), t.team)
    analysis = analyse()
    assert analysis.data["efficiency"]["parallel"] == pytest.approx(0.6)
    assert [(found["functions"], found["gain_seconds"]) for found in analysis.faults] == [
        (["work"], None)
    ]
    assert "wait for OpenMP tasks" in analysis.notes


def test_without_a_replay_balancing_saves_no_more_than_the_ranks_wait():
    write_phases(("ocean", [40, 40, 0, 0]), ("air", [0, 0, 40, 40]))
    assert Analysis("e", "--no-causes", program=SANITIZED).faults == []
