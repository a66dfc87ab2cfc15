"""Each metric on a synthetic trace with an exact answer, under ASan and UBSan."""

import json
import random

import pytest
from otf2.enums import CollectiveOp, Paradigm

from harness import BUILD, SANITIZED, WAITLINE, Analysis, run
from synthetic import NO_ROOT, trace


def analyse(*options):
    return Analysis("e", *options, program=SANITIZED)


def ms(analysis, metric, path="*"):
    """By rank."""
    sums = {}
    for row in analysis.rows(metric, path):
        sums[row["rank"]] = round(sums.get(row["rank"], 0) + 1000 * row["value"], 6)
    return sums


def test_late_sender_and_late_receiver():
    with trace(2) as t:
        a, b = t.ranks
        a.send(30, 31, 1, size=100)
        b.recv(10, 32, 0, size=100)
        a.send(40, 70, 1)
        b.recv(60, 71, 0)
        a.send(80, 81, 1)
        b.recv(90, 91, 0)
    analysis = analyse()
    assert ms(analysis, "late_sender") == {1: 20}
    assert ms(analysis, "late_receiver") == {0: 20}
    assert analysis.sum("bytes_sent", rank=0) == analysis.sum("bytes_received", rank=1) == 116
    assert analysis.messages() == {(0, 1): (3, 116)}


def test_receives_pair_in_posting_order():
    with trace(2) as t:
        a, b = t.ranks
        b.irecv(1, 2, request=1)
        b.irecv(3, 4, request=2)
        a.send(10, 11, 1)
        a.send(50, 51, 1)
        with b.region("second", 5, 52):
            b.wait(5, 52, [(2, 0, 0)])
        b.wait(53, 54, [(1, 0, 0)])
    analysis = analyse()
    assert ms(analysis, "late_sender") == ms(analysis, "late_sender", "second;MPI_Wait") == {1: 45}
    assert ms(analysis, "late_sender_wrong_order") == {1: 45}


def test_waitall_counts_its_longest_wait_once():
    with trace(3) as t:
        a, b, c = t.ranks
        a.irecv(1, 2, 1)
        a.irecv(2, 3, 2)
        a.isend(3, 4, 1, 3)
        a.wait(10, 100, [(1, 1, 0), (2, 2, 0)], [3], name="MPI_Waitall")
        b.send(30, 31, 0)
        b.recv(90, 100, 0)
        c.send(50, 51, 0)
        a.isend(110, 111, 1, 4)
        a.isend(111, 112, 2, 5)
        a.wait(120, 160, sends=[4, 5], name="MPI_Waitall")
        b.recv(130, 131, 0)
        c.recv(150, 151, 0)
    analysis = analyse()
    assert ms(analysis, "late_sender") == {0: 40}
    assert ms(analysis, "late_receiver") == {0: 30}


@pytest.mark.parametrize(
    "name, root, wait, expected, completion",
    [
        ("Barrier", NO_ROOT, "wait_barrier", {0: 30, 2: 20}, "barrier_completion"),
        ("Allreduce", NO_ROOT, "wait_nxn", {0: 30, 2: 20}, "nxn_completion"),
        ("Alltoallv", NO_ROOT, "wait_nxn", {0: 30, 2: 20}, "nxn_completion"),
        ("Bcast", 2, "late_broadcast", {0: 10}, None),
        ("Reduce", 0, "early_reduce", {0: 10}, None),
        ("Scan", NO_ROOT, "early_scan", {2: 20}, None),
    ],
)
def test_collectives(name, root, wait, expected, completion):
    with trace(3) as t:
        for rank, enter, leave in zip(t.ranks, (10, 40, 20), (45, 42, 48)):
            rank.collective(name, enter, leave, root)
    analysis = analyse()
    assert ms(analysis, wait) == expected
    assert not completion or ms(analysis, completion) == {0: 3, 2: 6}


def test_a_rank_that_sends_nothing_is_not_waited_for():
    with trace(3) as t:
        t.ranks[0].collective("Alltoallv", 10, 60)
        t.ranks[1].collective("Alltoallv", 20, 60, received=0)
        t.ranks[2].collective("Alltoallv", 50, 60, sent=0)
    assert ms(analyse(), "wait_nxn") == {0: 10}


def test_wait_at_finalize():
    with trace(2) as t:
        t.ranks[0].call("MPI_Finalize", 10, 50)
        t.ranks[1].call("MPI_Finalize", 35, 50)
    assert ms(analyse(), "wait_finalize") == {0: 25}


def test_openmp_barrier_less_its_tasks_and_idle_threads():
    with trace(1, threads=2) as t:
        master, worker = t.threads[0]
        with master.region("main", 0, 100):
            master.call("serial", 0, 10)
            master.writer.thread_fork(master.at(10), Paradigm.OPENMP, 2)
            for thread, work in ((master, 20), (worker, 60)):
                thread.writer.thread_team_begin(thread.at(10), t.team)
                with thread.region("!$omp parallel", 10, 61):
                    thread.call("work", 10, work)
                    with thread.region("!$omp barrier", work, 61):
                        if thread is master:
                            thread.call("!$omp task", 30, 45)
                thread.writer.thread_team_end(thread.at(61), t.team)
            master.writer.thread_join(master.at(61), Paradigm.OPENMP)
    analysis = analyse()
    assert ms(analysis, "omp_barrier_wait", "main;!$omp parallel;!$omp barrier") == {0: 25}
    assert analysis.sum("time", "main;!$omp parallel;work", thread=1) == pytest.approx(0.05)
    assert ms(analysis, "omp_idle") == {0: 49}
    assert ms(analysis, "critical_path", "main;serial") == {0: 10}


def write_chain():
    with trace(3) as t:
        for index, rank in enumerate(t.ranks):
            rank.call("MPI_Init", 0, 10)
            rank.call("work", 10, 70 if index == 0 else 20)
            if index > 0:
                rank.recv(20, 70, index - 1)
            if index < 2:
                rank.send(70, 70, index + 1)
            rank.call("finish", 70, 80 + index)
            rank.call("MPI_Finalize", 80 + index, 90)


def test_critical_path_delay_costs_and_efficiencies():
    write_chain()
    analysis = analyse()
    assert ms(analysis, "critical_path", "work") == {0: 60}
    assert ms(analysis, "critical_path", "finish") == {2: 12}
    assert ms(analysis, "critical_path", "MPI_Init") == {0: 10}
    assert ms(analysis, "delay_short") == {0: 50}
    assert ms(analysis, "delay_long", "work") == {0: 50}
    assert analysis.data["efficiency"] == pytest.approx(
        {
            "parallel": 113 / 3 / 72,
            "load_balance": 113 / 3 / 70,
            "communication": 70 / 72,
            "serialisation": 70 / 72,
            "transfer": 1,
            "mpi": 113 / 3 / 72,
            "openmp": None,
        }
    )
    first = analysis.findings[0]
    assert (first["function"], first["rank"]) == ("work", 0)
    assert first["stake_seconds"] == pytest.approx(0.060 - 0.080 / 3)
    assert "work (app.c:7)" in first["headline"] and "MPI_Recv (late sender)" in analysis.told()
    assert not analyse("--no-causes").rows("critical_path")


def test_imbalance_is_craypat_s():
    with trace(4) as t:
        for rank, time in zip(t.ranks, (50, 84, 50, 50)):
            rank.call("work", 0, time)
    row = analyse().data["functions"][0]
    assert (row["mean_seconds"], row["max_seconds"], row["max_rank"]) == (0.0585, 0.084, 1)
    assert row["imbalance_percent"] == pytest.approx(40.5, abs=0.05)


def test_a_balanced_program_is_only_told_where_speed_would_pay():
    noise = random.Random(1)
    with trace(4) as t:
        for step in range(50):
            for rank in t.ranks:
                end = 10 * step + 9.6 + noise.random() * 0.2
                rank.call("work", 10 * step, end)
                rank.collective("Allreduce", end, 10 * step + 10)
    assert "The run is well balanced" in run(SANITIZED, "analyze", "e").stdout
    (finding,) = analyse().findings
    assert (finding["kind"], finding["functions"]) == ("hot spot", ["work"])
    assert finding["gain_seconds"] == pytest.approx(50 * 0.00976 / 2, rel=0.01)


def write_flush():
    with trace(2) as t:
        a, b = t.ranks
        with a.region("work", 0, 100):
            a.writer.buffer_flush(a.at(20), a.at(90))
        a.send(100, 101, 1)
        b.call("work", 0, 25)
        b.recv(25, 102, 0)


def test_flushes_are_the_tool_s():
    write_flush()
    analysis = analyse()
    assert ms(analysis, "time", "work") == {0: 30, 1: 25}
    assert ms(analysis, "flush_wait") == {1: 65}
    assert ms(analysis, "late_sender") == {1: 10}
    assert all(finding["stake_seconds"] < 0.006 for finding in analysis.faults)
    assert "Flushes took 70.0 ms" in analysis.notes


@pytest.mark.parametrize("offset, drift", [(5, 1e-4), (-5, -2e-4), (-5, 0)])
def test_a_host_s_clock_is_aligned(offset, drift):
    with trace(2, clocks={1: lambda time: time * (1 + drift) + offset}) as t:
        a, b = t.ranks
        for start in range(100, 10100, 100):
            a.send(start, start + 0.005, 1)
            b.recv(start, start + 0.01, 0)
            b.send(start + 1, start + 1.005, 0)
            a.recv(start + 1, start + 1.01, 1)
            a.send(start + 22, start + 22.005, 1)
            with b.region("planted", start + 20, start + 22.01):
                b.recv(start + 20, start + 22.01, 0)
    analysis = analyse()
    assert ms(analysis, "late_sender", "planted;*")[1] == pytest.approx(200, rel=0.01)
    assert analysis.counts["clock_violations"] >= 100
    assert analysis.counts["clock_violations_after_alignment"] == 0
    assert analysis.data["clocks"][0]["drift"] == pytest.approx(-drift, abs=2e-6)
    assert "aligned" in analysis.notes
    raw = analyse("--no-clock-repair")
    assert not raw.data["clocks"] and raw.counts["clock_violations_after_alignment"] >= 100


def test_barriers_alone_show_a_clock_s_offset():
    with trace(2, clocks={1: lambda time: time - 5}) as t:
        for start in range(100, 1100, 100):
            t.ranks[0].collective("Barrier", start, start + 20.01)
            t.ranks[1].collective("Barrier", start + 20, start + 20.01)
    assert ms(analyse(), "wait_barrier")[0] == pytest.approx(200, rel=0.01)


def test_what_has_no_partner_is_counted():
    with trace(2) as t:
        t.ranks[0].send(1, 2, 1, tag=9)
        t.ranks[0].send(30, 31, 1)
        t.ranks[0].collective("Barrier", 40, 50)
        t.ranks[1].recv(10, 32, 0)
    analysis = analyse()
    assert (analysis.counts["messages_unmatched"], analysis.counts["collectives_left_out"]) == (
        1,
        1,
    )
    assert ms(analysis, "late_sender") == {1: 20} and "1 unmatched message" in analysis.notes


@pytest.mark.parametrize("seed", range(4))
def test_random_messages_against_a_plain_model(seed):
    dice = random.Random(seed)
    ranks = dice.randint(2, 5)
    expected = {}
    with trace(ranks) as t:
        for start in range(0, 60000, 100):
            sender, receiver = dice.sample(range(ranks), 2)
            posted = [(request, sender, dice.randint(0, 2)) for request in range(start, start + 3)]
            sent = sorted(dice.sample(range(start + 10, start + 80), 3))
            for request, _, _ in posted:
                t.ranks[receiver].irecv(start, start, request)
            for (_, _, tag), time in zip(posted, sent):
                t.ranks[sender].send(time, time, receiver, tag)
            now = start + 1
            for index in dice.sample(range(3), 3):
                end = max(now, sent[index]) + 1
                expected[receiver] = expected.get(receiver, 0) + max(sent[index] - now, 0)
                t.ranks[receiver].wait(now, end, [posted[index]])
                now = end
    assert ms(analyse(), "late_sender") == expected
    command = ["analyze", "--format", "csv", "e"]
    whole = run(WAITLINE, *command).stdout
    assert run(SANITIZED, *command, "--memory", "64k").stdout == whole
    assert run("mpirun", "-n", 2 + seed % 2, WAITLINE, *command, "--memory", "64k").stdout == whole


def test_one_hot_rank_of_a_thousand_with_few_open_files():
    run(BUILD / "tests/generate", "e", 1000, 1000, 617)
    text = run("sh", "-c", 'ulimit -n 32 && exec "$0" analyze e', WAITLINE).stdout
    assert "1. compute (model.c:10) takes" in text and "on rank 617 than on average" in text


def test_a_full_temporary_directory_is_an_error():
    run(BUILD / "tests/generate", "e", 4, 20000)
    result = run(SANITIZED, "analyze", "--memory", "64k", "e", status=1, TMPDIR="missing")
    assert "Set TMPDIR" in result.stderr and result.stdout == ""


def test_start_up_is_kept_apart():
    with trace(2) as t:
        for index, rank in enumerate(t.ranks):
            rank.call("MPI_Init", 300 * index, 900)
            rank.call("work", 900, 950)
            rank.call("MPI_Finalize", 950, 951)
    analysis = analyse()
    assert not analysis.faults and analysis.data["efficiency"]["parallel"] == 1
    assert "MPI_Init and MPI_Finalize take 751 ms" in analysis.notes


def test_one_sided_bytes_are_not_sent_or_received():
    with trace(2) as t:
        a, b = t.ranks
        window = t.archive.definitions.rma_win("window", t.world)
        with a.region("MPI_Put", 1, 2) as writer:
            writer.rma_put(a.at(1), window, 1, 100, 1)
        with a.region("MPI_Get", 3, 4) as writer:
            writer.rma_get(a.at(3), window, 1, 30, 2)
        a.send(5, 6, 1)
        b.recv(5, 6, 0)
    analysis = analyse()
    names = ("bytes_put", "bytes_got", "bytes_sent", "bytes_received")
    assert [analysis.sum(name) for name in names] == [100, 30, 8, 8]


@pytest.mark.parametrize("overtakers", [100, 101])
def test_wrong_order_looks_back_100_waits(overtakers):
    with trace(2) as t:
        a, b = t.ranks
        a.send(0, 1, 1, tag=1)
        for start in range(10, 10 * overtakers + 1, 10):
            a.send(start + 2, start + 3, 1)
            b.recv(start, start + 4, 0)
        b.recv(2000, 2001, 0, tag=1)
    analysis = analyse()
    assert ms(analysis, "late_sender") == {1: 2 * overtakers}
    assert ms(analysis, "late_sender_wrong_order") == {1: 200}


def test_a_call_does_not_wait_while_it_flushes():
    with trace(2) as t:
        a, b = t.ranks
        a.send(100, 101, 1)
        with b.region("MPI_Recv", 10, 102) as writer:
            writer.buffer_flush(b.at(20), b.at(50))
            writer.mpi_recv(b.at(102), 0, t.world, 0, 8)
    assert ms(analyse(), "late_sender") == {1: 60}


def test_efficiencies_leave_flushes_out():
    with trace(2) as t:
        for rank, flush in zip(t.ranks, (0, 40)):
            with rank.region("work", 0, 90 + flush):
                if flush:
                    rank.writer.buffer_flush(rank.at(10), rank.at(10 + flush))
            rank.call("MPI_Pack", 90 + flush, 100 + flush)
    efficiency = analyse().data["efficiency"]
    assert (efficiency["parallel"], efficiency["load_balance"]) == pytest.approx((0.9, 1))


def test_taking_turns_is_serialisation_and_not_transfer():
    with trace(2) as t:
        a, b = t.ranks
        a.call("work", 0, 40)
        a.send(40, 50, 1)
        a.call("MPI_Pack", 50, 100)
        b.recv(0, 50, 0)
        b.call("work", 50, 100)
    efficiency = analyse().data["efficiency"]
    assert (efficiency["serialisation"], efficiency["transfer"]) == pytest.approx((50 / 90, 0.9))


def test_a_wait_is_no_longer_than_its_call():
    with trace(2) as t:
        t.ranks[0].send(50, 51, 1)
        t.ranks[1].recv(10, 30, 0)
    analysis = analyse("--no-clock-repair")
    assert ms(analysis, "late_sender") == {1: 20} and "cut to the length" in analysis.notes


def test_a_scatter_that_brings_nothing_is_not_waited_for():
    with trace(3) as t:
        t.ranks[0].collective("Scatterv", 40, 50, root=0)
        t.ranks[1].collective("Scatterv", 10, 50, root=0, received=0)
        t.ranks[2].collective("Scatterv", 20, 50, root=0)
    assert ms(analyse(), "late_broadcast") == {2: 20}


def test_a_gather_waits_for_the_first_that_sends_something():
    with trace(3) as t:
        t.ranks[0].collective("Gatherv", 10, 50, root=0)
        t.ranks[1].collective("Gatherv", 15, 50, root=0, sent=0)
        t.ranks[2].collective("Gatherv", 40, 50, root=0)
    assert ms(analyse(), "early_reduce") == {0: 30}


def test_a_non_blocking_collective_waits_from_its_completing_call():
    with trace(2) as t:
        for rank, start, wait in zip(t.ranks, (0, 50), (30, 52)):
            with rank.region("MPI_Iallreduce", start, start + 1) as writer:
                writer.non_blocking_collective_request(rank.at(start), 1)
            with rank.region("MPI_Wait", wait, 60) as writer:
                writer.non_blocking_collective_complete(
                    rank.at(60), CollectiveOp.ALLREDUCE, t.world, NO_ROOT, 8, 8, 1
                )
    analysis = analyse()
    assert ms(analysis, "wait_nxn") == ms(analysis, "wait_nxn", "MPI_Wait") == {0: 20}


def test_a_scan_passes_on_no_cost():
    with trace(2) as t:
        a, b = t.ranks
        a.call("work", 0, 50)
        a.collective("Scan", 50, 50)
        b.collective("Scan", 0, 50)
        b.call("more", 50, 60)
        b.send(60, 60, 0)
        a.recv(50, 60, 1)
    analysis = analyse()
    assert ms(analysis, "early_scan") == {1: 50}
    # The time in the scan is then rank 1's own, and takes its share of the blame for the message.
    assert ms(analysis, "delay_short", "MPI_Scan") == {1: pytest.approx(10 * 50 / 60)}
    assert not analysis.rows("delay_long")


def test_leaving_a_barrier_late_is_a_cause():
    with trace(2) as t:
        a, b = t.ranks
        a.collective("Barrier", 0, 40)
        b.collective("Barrier", 0, 10)
        a.send(40, 41, 1)
        b.recv(10, 41, 0)
    assert ms(analyse(), "delay_short", "MPI_Barrier") == {0: 30}


def test_a_finding_names_only_the_ranks_that_wait_mostly_for_it():
    with trace(3) as t:
        a, b, c = t.ranks
        a.call("work", 0, 100)
        a.call("other", 100, 600)
        a.collective("Barrier", 600, 600)
        b.call("other", 0, 500)
        b.collective("Barrier", 500, 600)
        c.call("work", 0, 90)
        c.collective("Barrier", 90, 600)
    (finding,) = [finding for finding in analyse().findings if finding["function"] == "work"]
    assert finding["details"][0].startswith("Rank 1 waits ")


def test_processes_add_up_their_counts():
    with trace(3) as t:
        for index, rank in enumerate(t.ranks):
            rank.send(0, 1, (index + 1) % 3, size=10**index)
            rank.recv(1, 2, (index - 1) % 3)
            rank.collective("Barrier", 2, 3)
    shared = json.loads(run("mpirun", "-n", 3, WAITLINE, "analyze", "--format", "json", "e").stdout)
    assert sum(shared["message_sizes"]) == shared["counts"]["messages_matched"] == 3
    assert shared == analyse().data
