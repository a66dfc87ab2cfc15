"""MPI calls that run other code: callbacks with calls of their own, or Waitline's own work."""

import json

import pytest
from otf2.enums import CollectiveOp

from synthetic import GROWTH, NO_ROOT, trace
from test_metrics import analyse, ms


def test_a_callback_that_sends():
    with trace(2) as t:
        a, b = t.ranks
        with a.region("MPI_Comm_free", 10, 50), a.region("forget", 12, 45):
            a.send(30, 31, 1, size=100)
        b.recv(20, 32, 0, size=100)
    analysis = analyse()
    analysis.assert_all_matched()
    assert ms(analysis, "late_sender") == {1: 10}
    assert ms(analysis, "time", "MPI_Comm_free") == {0: 7} and ms(analysis, "time")[0] == 40
    assert analysis.sum("bytes_sent", "MPI_Comm_free;forget;MPI_Send") == 100


def test_the_outer_receive_was_posted_first_and_waits_only_in_its_own_time():
    with trace(2) as t:
        a, b = t.ranks
        a.send(30, 31, 1)
        a.send(60, 61, 1)
        with b.region("MPI_Recv", 10, 70) as writer:
            b.recv(25, 62, 0)
            writer.mpi_recv(b.at(70), 0, t.world, 0, 8)
    analysis = analyse()
    assert ms(analysis, "late_sender", "MPI_Recv") == {1: 15}
    assert ms(analysis, "late_sender", "MPI_Recv;MPI_Recv") == {1: 35}


def test_the_outer_send_was_made_first():
    with trace(2) as t:
        a, b = t.ranks
        with a.region("MPI_Send", 20, 50) as writer:
            a.send(40, 41, 1)
            writer.mpi_send(a.at(50), 1, t.world, 0, 8)
        with b.region("first", 10, 22):
            b.recv(10, 22, 0)
        b.recv(35, 42, 0)
    analysis = analyse("--no-clock-repair")
    assert ms(analysis, "late_sender", "first;MPI_Recv") == {1: 10}
    assert ms(analysis, "late_sender", "MPI_Recv") == {1: 5}
    assert analysis.counts["clock_violations"] == 0


def test_a_send_still_waits_after_an_inner_region():
    with trace(2) as t:
        a, b = t.ranks
        with a.region("MPI_Send", 10, 50) as writer:
            writer.mpi_send(a.at(10), 1, t.world, 0, 8)
            a.call(GROWTH, 11, 14)
        b.recv(40, 51, 0)
    assert ms(analyse(), "late_receiver") == {0: 27}


def test_a_collective_within_a_collective():
    with trace(2) as t:
        for rank, enter in zip(t.ranks, (10, 20)):
            with rank.region("MPI_Allreduce", enter, 60) as writer:
                writer.mpi_collective_begin(rank.at(enter))
                rank.collective("Barrier", enter + 20, 45)
                writer.mpi_collective_end(
                    rank.at(60), CollectiveOp.ALLREDUCE, t.world, NO_ROOT, 8, 8
                )
    analysis = analyse()
    assert analysis.counts["collectives_matched"] == 2
    assert ms(analysis, "wait_nxn") == ms(analysis, "wait_barrier") == {0: 10}
    assert ms(analysis, "time", "MPI_Allreduce") == {0: 35, 1: 35}


def test_completion_leaves_an_inner_region_out():
    with trace(2) as t:
        a, b = t.ranks
        a.collective("Barrier", 10, 21)
        with b.region("MPI_Barrier", 20, 40) as writer:
            writer.mpi_collective_begin(b.at(20))
            b.call(GROWTH, 25, 39)
            writer.mpi_collective_end(b.at(40), CollectiveOp.BARRIER, t.world, NO_ROOT, 0, 0)
    assert ms(analyse(), "barrier_completion") == {1: 5}


def test_a_barrier_within_finalize():
    with trace(2) as t:
        for rank, end in zip(t.ranks, (20, 50)):
            rank.call("MPI_Init", 0, 10)
            rank.call("work", 10, end)
            with rank.region("MPI_Finalize", end, 70):
                rank.collective("Barrier", end + 2, 53)
    analysis = analyse()
    assert ms(analysis, "wait_barrier") == {0: 30} and ms(analysis, "wait_finalize") == {0: 2}
    assert ms(analysis, "delay_short") == ms(analysis, "delay_short", "work") == {1: 30}
    assert ms(analysis, "critical_path") == {1: 50}
    assert analysis.data["run"]["startup_seconds"] == pytest.approx(0.045)
    assert analysis.data["seconds"]["computation"] == pytest.approx(0.025)
    assert analysis.data["efficiency"]["load_balance"] == pytest.approx(25 / 40)


@pytest.mark.parametrize("own_ms", [0, 30])
def test_growing_a_buffer_is_never_the_culprit(own_ms):
    with trace(2) as t:
        a, b = t.ranks
        a.call(GROWTH, 0, 70)
        a.call("MPI_Comm_dup", 70, 70 + own_ms)
        a.send(70 + own_ms, 71 + own_ms, 1)
        b.recv(0, 71 + own_ms, 0)
    findings = analyse().findings
    assert GROWTH not in json.dumps(findings)
    assert bool(analyse().faults) == bool(own_ms)
