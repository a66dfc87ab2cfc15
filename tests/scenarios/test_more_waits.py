"""Waits for creations, files, windows, locks and progress, on traces as Score-P writes them."""

import json

import pytest
from otf2.enums import (
    CollectiveOp,
    IoAccessMode,
    IoCreationFlag,
    IoOperationFlag,
    IoOperationMode,
    IoParadigmClass,
    IoParadigmFlag,
    IoStatusFlag,
    LockType,
    Paradigm,
    RmaSyncLevel,
)

from harness import WAITLINE, run
from synthetic import NO_ROOT, trace
from test_metrics import analyse, ms

ALL = 0xFFFFFFFF


def assert_caused(analysis, rank, waiting, length):
    """The function `slow` takes so long, is on the critical path, and causes all the waiting."""
    assert ms(analysis, "delay_short") == ms(analysis, "delay_short", "*slow") == {rank: waiting}
    assert ms(analysis, "critical_path", "*slow") == {rank: length}
    assert "are unknown" not in analysis.notes and not analysis.counts["clock_violations"]


@pytest.mark.parametrize(
    "metric, meet",
    [
        ("wait_create", lambda rank, *times: rank.create(*times)),
        ("wait_fence", lambda rank, *times: rank.fence(*times)),
        (
            "wait_create",
            lambda rank, *times: rank.fence(*times, "MPI_Win_create", CollectiveOp.CREATE_HANDLE),
        ),
    ],
    ids=["communicator", "fence", "window"],
)
def test_all_wait_for_the_last(metric, meet):
    with trace(3) as t:
        for rank, enter, leave in zip(t.ranks, [10, 40, 25], [45, 41, 42]):
            rank.call("slow" if enter == 40 else "work", 0, enter)
            meet(rank, enter, leave)
    analysis = analyse()
    assert ms(analysis, metric) == {0: 30, 2: 15}
    assert_caused(analysis, 1, 45, 40)


def test_a_call_that_does_not_synchronise_has_no_cause_and_moves_no_clock():
    with trace(2, hosts=[0, 1]) as t:
        a, b = t.ranks
        a.create(10, 12, "MPI_Comm_free")
        a.call("long", 12, 90)
        b.call("work", 0, 50)
        b.create(50, 51, "MPI_Comm_free")
    analysis = analyse()
    assert ms(analysis, "wait_create") == {0: 2}
    assert not analysis.counts["clock_violations"] and not analysis.data["clocks"]
    assert not ms(analysis, "delay_short") and ms(analysis, "critical_path") == {0: 80}


def test_a_creation_among_some_misnumbers_nothing():
    with trace(3) as t:
        for index, rank in enumerate(t.ranks):
            if index < 2:
                rank.create(10 * index, 11, "MPI_Comm_create_group")
            rank.create(20 + index, 23)
    analysis = analyse()
    analysis.assert_all_matched()
    assert ms(analysis, "wait_create") == {0: 2, 1: 1}
    assert "The waits in MPI_Comm_create_group are unknown" in analysis.notes


def test_calls_without_events_are_said_to_have_unknown_waits():
    """Earlier releases recorded them so."""
    with trace(2) as t:
        for rank in t.ranks:
            for start, name in enumerate(["Comm_dup", "Win_fence", "Win_wait", "Win_unlock"]):
                rank.call(f"MPI_{name}", 10 * start, 10 * start + 10)
            with rank.region("MPI_File_write_all", 40, 50):
                rank.call("write", 40, 50)
    assert (
        "The waits in MPI_Comm_dup, MPI_Win_fence, MPI_Win_wait, MPI_Win_unlock, "
        "MPI_File_write_all are unknown: such calls take 50.0 ms"
    ) in analyse().notes


def test_collective_file_io():
    with trace(2) as t:
        definitions = t.archive.definitions
        paradigm = definitions.io_paradigm(
            "MPI-IO", "MPI-IO", IoParadigmClass.PARALLEL, IoParadigmFlag.NONE
        )
        file = definitions.io_regular_file("out.dat", scope=None)
        handle = definitions.io_handle("out.dat", file, paradigm, comm=t.world)
        for rank, late in zip(t.ranks, [0, 1]):
            with rank.region("MPI_File_open", 5 * late, 10) as writer:
                writer.io_create_handle(
                    rank.at(10),
                    handle,
                    IoAccessMode.WRITE_ONLY,
                    IoCreationFlag.NONE,
                    IoStatusFlag.NONE,
                )
            for name, enter, leave, flag in [
                ("MPI_File_write", 10 + late, 12, IoOperationFlag.NONE),
                ("MPI_File_write_all", 20 + 30 * late, 60, IoOperationFlag.COLLECTIVE),
            ]:
                with rank.region(name, enter, leave) as writer:
                    writer.io_operation_begin(
                        rank.at(enter), handle, IoOperationMode.WRITE, flag, 8, 0
                    )
                    writer.io_operation_complete(rank.at(leave), handle, 8, 0)
            with rank.region("MPI_File_close", 77 - 7 * late, 80) as writer:
                writer.io_destroy_handle(rank.at(80), handle)
    analysis = analyse()
    assert ms(analysis, "wait_file", "MPI_File_open") == {0: 5}
    assert ms(analysis, "wait_file", "MPI_File_write*") == {0: 30}
    assert ms(analysis, "wait_file", "MPI_File_close") == {1: 7}


@pytest.mark.parametrize(
    "blocked, ends", [("MPI_Win_start", [41, 42]), ("MPI_Put", [11, 42]), ("*complete", [11, 12])]
)
def test_an_origin_waits_for_the_last_post(blocked, ends):
    with trace(3) as t:
        a, b, c = t.ranks
        a.epoch("start", 10, ends[0], 1, 2)
        a.put(ends[0], ends[1], 1)
        a.epoch("complete", ends[1], 50, 1, 2)
        b.call("slow", 0, 40)
        b.epoch("post", 40, 41, 0)
        c.epoch("post", 5, 6, 0)
    analysis = analyse()
    assert ms(analysis, "wait_epoch") == {0: 30}
    waiting = ms(analysis, "wait_epoch", blocked)[0]
    assert waiting == 30 - sum(end < 40 for end in ends)
    assert_caused(analysis, 1, waiting, 40)


def test_a_target_waits_for_the_last_complete_of_the_same_epoch():
    with trace(3) as t:
        a, b, c = t.ranks
        a.epoch("post", 0, 1, 1)
        a.epoch("test", 1, 2, 1, level=RmaSyncLevel.NONE)
        a.epoch("wait", 5, 6, 1)
        a.epoch("post", 6, 7, 1, 2)
        a.epoch("wait", 10, 60, 1, 2)
        b.epoch("start", 2, 3, 0)
        b.epoch("complete", 3, 4, 0)
        for rank, end in [(b, 50), (c, 30)]:
            rank.epoch("start", 8, 9, 0)
            rank.call("slow", 9, end)
            rank.epoch("complete", end, end + 1, 0)
    analysis = analyse()
    assert ms(analysis, "wait_epoch") == ms(analysis, "wait_epoch", "MPI_Win_wait") == {0: 40}
    assert ms(analysis, "critical_path", "slow") == {1: 41}


@pytest.mark.parametrize(
    "blocked, ends, waiting",
    [("MPI_Win_lock", [41, 42], 30), ("MPI_Put", [11, 42], 29), ("MPI_Win_unlock", [11, 12], 28)],
)
@pytest.mark.parametrize("released", [40.5, 44], ids=["soon", "late"])
def test_a_lock_is_waited_for_where_it_is_really_taken(blocked, ends, waiting, released):
    with trace(3) as t:
        a, b, _ = t.ranks
        b.lock(0, 0, 2)
        b.call("slow", 0, 40)
        b.unlock(40, released, 2)
        a.lock(10, ends[0], 2)
        a.put(ends[0], ends[1], 2)
        a.unlock(ends[1], 43, 2)
        a.call("rest", 43, 50)
    analysis = analyse()
    assert ms(analysis, "wait_lock") == ms(analysis, "wait_lock", blocked) == {0: waiting}
    assert_caused(analysis, 1, waiting, 40)


@pytest.mark.parametrize(
    "held, wanted, waits",
    [
        ((2, LockType.SHARED), (2, LockType.SHARED), False),
        ((1, LockType.EXCLUSIVE), (2, LockType.EXCLUSIVE), False),
        ((ALL, LockType.SHARED), (ALL, LockType.SHARED), False),
        ((2, LockType.SHARED), (2, LockType.EXCLUSIVE), True),
        ((2, LockType.EXCLUSIVE), (2, LockType.SHARED), True),
        ((ALL, LockType.SHARED), (2, LockType.EXCLUSIVE), True),
        ((2, LockType.EXCLUSIVE), (ALL, LockType.SHARED), True),
    ],
)
def test_only_locks_that_conflict_are_waited_for(held, wanted, waits):
    with trace(3) as t:
        a, b, c = t.ranks
        b.lock(0, 1, *held)
        b.unlock(40, 41, held[0])
        a.lock(10, 42, *wanted)
        a.unlock(43, 44, wanted[0])
        c.lock(60, 61, 0)
    assert ms(analyse(), "wait_lock") == ({0: 30} if waits else {})


def test_a_holder_does_not_wait_for_one_that_queues_in_its_unlock():
    with trace(3) as t:
        a, b, _ = t.ranks
        b.lock(0, 1, 2)
        b.unlock(20, 52, 2)
        a.lock(2, 3, 2)
        a.put(3, 50, 2)
        a.unlock(50, 51, 2)
    assert ms(analyse(), "wait_lock") == {1: 30}


@pytest.mark.parametrize("released, waiting", [(40, 30), (42, 31)], ids=["before", "after"])
def test_a_critical_section(released, waiting):
    """A release that is recorded after the next acquisition cannot have come after it."""
    with trace(1, threads=2) as t:
        first, second = t.threads[0]
        with second.region("!$omp critical", 0, released) as writer:
            writer.thread_acquire_lock(second.at(0), Paradigm.OPENMP, 7, 1)
            second.call("slow", 0, 40)
            writer.thread_release_lock(second.at(released), Paradigm.OPENMP, 7, 1)
        with first.region("!$omp critical", 10, 60) as writer:
            writer.thread_acquire_lock(first.at(41), Paradigm.OPENMP, 7, 2)
            first.call("work", 41, 60)
            writer.thread_release_lock(first.at(60), Paradigm.OPENMP, 7, 2)
    analysis = analyse()
    assert ms(analysis, "wait_lock", "!$omp critical") == {0: waiting}
    assert not analysis.sum("wait_lock", thread=1)
    assert ms(analysis, "critical_path", "*slow") == {0: 40}


def test_a_lock_routine_waits_until_the_holder_s_call_is_entered():
    with trace(1, threads=2) as t:
        for thread, lock, enter, leave, release in [
            (t.threads[0][1], 7, 0, 1, 40),
            (t.threads[0][0], 8, 2, 5, 6),
            (t.threads[0][0], 7, 10, 43, 50),
        ]:
            with thread.region("omp_set_lock", enter, leave) as writer:
                writer.thread_acquire_lock(thread.at(leave), Paradigm.OPENMP, lock, 0)
            with thread.region("omp_unset_lock", release, release + 2) as writer:
                writer.thread_release_lock(thread.at(release + 2), Paradigm.OPENMP, lock, 0)
    assert ms(analyse(), "wait_lock") == {0: 30}


@pytest.mark.parametrize(
    "leave, progress",
    [(55, {1: 30}), (80, {}), (45, {})],
    ids=["apparent overlap", "mostly transfer", "real overlap"],
)
def test_progress_is_waited_for_after_the_sender(leave, progress):
    with trace(2) as t:
        a, b = t.ranks
        a.call("prepare", 0, 20)
        a.isend(20, 20, 1, 1)
        a.call("slow", 20, 50)
        a.wait(50, 51, sends=[1])
        b.recv(5, leave, 0)
    analysis = analyse()
    assert ms(analysis, "late_sender") == {1: 15} and ms(analysis, "wait_progress") == progress
    assert ms(analysis, "delay_short", "prepare") == {0: 15}
    if progress:
        assert ms(analysis, "delay_short", "slow") == {0: 30}
        assert ms(analysis, "critical_path", "slow") == {0: 30}


def test_a_sender_that_is_still_starting_its_send_makes_progress():
    with trace(2) as t:
        a, b = t.ranks
        a.isend(20, 45, 1, 1)
        a.wait(50, 51, sends=[1])
        b.recv(5, 52, 0)
    assert not ms(analyse(), "wait_progress")


@pytest.mark.parametrize("sent, progress", [(30, {0: 20}), (47, {}), (52, {})])
def test_progress_counts_from_the_end_of_the_call_s_other_waits(sent, progress):
    with trace(3) as t:
        a, b, c = t.ranks
        a.irecv(0, 1, 1)
        a.irecv(1, 2, 2)
        a.wait(10, 55, [(1, 1, 0), (2, 2, 0)], name="MPI_Waitall")
        b.isend(3, 4, 0, 1)
        b.wait(50, 51, sends=[1])
        c.send(sent, sent + 1, 0)
    analysis = analyse()
    assert ms(analysis, "late_sender") == {0: sent - 10}
    assert ms(analysis, "wait_progress") == progress


@pytest.mark.parametrize(
    "operation, root, other",
    [
        ("Allreduce", NO_ROOT, "wait_nxn"),
        ("Bcast", 0, "late_broadcast"),
        ("Reduce", 1, "early_reduce"),
        ("Scan", NO_ROOT, "early_scan"),
    ],
)
def test_a_nonblocking_collective_waits_for_progress(operation, root, other):
    with trace(2) as t:
        for rank, start, wait in zip(t.ranks, [15, 1], [50, 10]):
            with rank.region(f"MPI_I{operation.lower()}", start, start + 1) as writer:
                writer.non_blocking_collective_request(rank.at(start), 1)
            with rank.region("MPI_Wait", wait, 55) as writer:
                writer.non_blocking_collective_complete(
                    rank.at(55), getattr(CollectiveOp, operation.upper()), t.world, root, 8, 8, 1
                )
    analysis = analyse()
    assert ms(analysis, other) == {1: 5} and ms(analysis, "wait_progress") == {1: 35}


def test_processes_and_memory_change_nothing():
    with trace(4) as t:
        for start in range(0, 20000, 100):
            for index, rank in enumerate(t.ranks):
                before, after = (index - 1) % 4, (index + 1) % 4
                rank.fence(start + index, start + 5)
                rank.epoch("post", start + 10 + index, start + 11 + index, before)
                rank.epoch("start", start + 11 + index, start + 16, after)
                rank.epoch("complete", start + 20 + index, start + 21 + index, after)
                rank.epoch("wait", start + 21 + index, start + 26, before)
                rank.lock(start + 30, start + 31 + 10 * index, 0)
                rank.unlock(start + 40 + 10 * index, start + 41 + 10 * index, 0)
    analysis = analyse("--memory", "64k")
    assert ms(analysis, "wait_lock") == {1: 2000, 2: 4000, 3: 6000}
    assert ms(analysis, "wait_epoch") == {0: 400}
    shared = run("mpirun", "-n", 3, WAITLINE, "analyze", "--format", "json", "e")
    assert json.loads(shared.stdout)["metrics"] == analysis.data["metrics"]
