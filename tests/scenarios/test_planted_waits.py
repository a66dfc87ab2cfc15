"""Waits for creations, files, windows, locks and progress, planted in programs that really run."""

from pathlib import Path

import pytest

from harness import Analysis, build, events, measure, near, observe, plain, run
from test_scoring import event_bytes, score

EACH = {
    "wait_create": "MPI_Comm_dup",
    "wait_fence": "MPI_Win_fence",
    "wait_file": "MPI_File_write_all;*",
    "wait_epoch": "MPI_*",
}


def planted(scenario, *arguments, **settings):
    """Left to itself, Open MPI lets each of two ranks do its part of a collective write alone."""
    program = build("more_waits.c")
    return measure(program, scenario, *arguments, ranks=2, OMPI_MCA_fcoll="vulcan", **settings)


def assert_caused_by_dawdling(analysis, **where):
    assert near(analysis.sum("delay_short", "*;dawdle*", **where), 0.3)
    assert near(analysis.sum("critical_path", "*;dawdle*", **where), 0.3)


@pytest.mark.parametrize(
    "scenario, metric, call",
    [
        ("split", "wait_create", "MPI_Comm_split"),
        ("among", "wait_create", "MPI_Comm_create_group"),
        ("bridge", "wait_create", "MPI_Intercomm_create"),
        ("window_create", "wait_create", "MPI_Win_create"),
        ("window_free", "wait_create", "MPI_Win_free"),
        ("file_open", "wait_file", "MPI_File_open;open/close/sync second.dat"),
        ("file_write", "wait_file", "MPI_File_write_all;write shared.dat"),
        ("file_close", "wait_file", "MPI_File_close;open/close/sync second.dat"),
        ("fence", "wait_fence", "MPI_Win_fence"),
        ("late_post", "wait_epoch", "MPI_*"),
        ("late_complete", "wait_epoch", "MPI_Win_wait"),
        ("lock", "wait_lock", "MPI_*"),
        ("lock_all", "wait_lock", "MPI_*"),
        ("remote_lock", "wait_lock", "MPI_*"),
        ("overlap", "wait_progress", "MPI_Wait"),
        ("collective_overlap", "wait_progress", "MPI_Wait"),
    ],
)
def test_a_planted_wait_is_found_with_its_cause(scenario, metric, call):
    analysis = planted(scenario)
    analysis.assert_all_matched()
    assert near(analysis.sum(metric, f"main;{scenario};*{call}", 0), 0.3)
    assert_caused_by_dawdling(analysis, rank=1)
    assert "are unknown" not in analysis.notes and not analysis.counts["clock_violations"]
    seconds = analysis.data["seconds"]
    assert near(seconds["waiting"], 0.15, slack=0.4)
    assert near(0.15 + seconds["io"], 0.15, slack=0.4)


def test_an_epoch_s_end_may_be_polled_for():
    analysis = planted("polled_epoch")
    polling = analysis.sum("time", "*;MPI_Win_test", 0)
    assert polling > 0.05 and near(analysis.sum("wait_epoch", "*;MPI_Win_test", 0), polling)


def test_a_call_that_does_not_synchronise_is_charged_no_more_than_its_time():
    analysis = planted("comm_free")
    path = "*;MPI_Comm_free"
    assert 0 < analysis.sum("wait_create", path, 0) <= analysis.sum("time", path, 0) + 1e-6
    assert not analysis.counts["clock_violations"]
    assert_caused_by_dawdling(analysis, rank=1)


def test_a_pause_misnumbers_nothing():
    analysis = planted("paused", 100)
    for metric, call in EACH.items():
        assert near(analysis.sum(metric, f"main;paused;*{call}", 0), 0.1), metric
    assert analysis.counts["collectives_left_out"] == 5


def test_a_filter_misnumbers_nothing():
    names = "MPI_Comm_free MPI_Win_create MPI_File_open MPI_File_set_view MPI_Win_wait"
    Path("f").write_text(f"SCOREP_REGION_NAMES_BEGIN EXCLUDE {names}")
    analysis = planted("paused", 100, filter="f")
    for metric, call in EACH.items():
        assert near(analysis.sum(metric, f"main;paused;*{call}", 0), 0.1), metric


def test_with_a_rank_absent_no_wait_is_made_up():
    run("mpirun", "-n", 2, build("more_waits.c"), "paused", 1, output="e", ranks="0")
    analysis = Analysis()
    assert not any(analysis.sum(metric) for metric in EACH)
    assert analysis.counts["collectives_left_out"] and not analysis.counts["collectives_matched"]


def test_the_score_knows_the_size_of_the_events_on_windows_and_files():
    planted("many")
    assert event_bytes() <= score()["trace_bytes"] <= 1.25 * event_bytes()
    assert not [end for end in events("e", "MPI_COLLECTIVE_END") if "HANDLE" in end["Operation"]]


@pytest.mark.parametrize("clang", [False, True], ids=["libgomp", "libomp"])
@pytest.mark.parametrize(
    "scenario, call",
    [
        ("critical", "!$omp critical @locks.c:*"),
        ("named", "!$omp critical @locks.c:*"),
        ("lock", "omp_set_lock"),
        ("nested", "omp_set_nest_lock"),
    ],
)
def test_a_wait_for_an_openmp_lock(scenario, call, clang):
    analysis = measure(build("locks.c", "-fopenmp", clang=clang), scenario)
    assert near(analysis.sum("wait_lock", f"*;{scenario};{call}", thread=0), 0.3)
    assert not analysis.sum("wait_lock", thread=1)
    assert_caused_by_dawdling(analysis, thread=1)


def test_a_lock_may_be_polled_for():
    analysis = measure(build("locks.c", "-fopenmp"), "tested")
    polling = analysis.sum("time", "*;omp_test_lock", thread=0)
    assert polling > 0.02 and near(analysis.sum("wait_lock", thread=0), polling)


def test_waits_for_locks_in_fortran():
    analysis = measure(build("locks.f90", "-fopenmp", "-fno-inline"))
    assert near(analysis.sum("wait_lock", "*;omp_set_lock", thread=0), 0.15)
    assert near(analysis.sum("wait_lock", "*;omp_set_nest_lock", thread=0), 0.15)
    assert_caused_by_dawdling(analysis, thread=1)


@pytest.mark.parametrize("clang", [False, True], ids=["libgomp", "libomp"])
def test_acquisitions_are_counted_and_scored(clang):
    measure(build("locks.c", "-fopenmp", clang=clang), "many")
    acquired, released = (
        sorted((event["Lock"], event["Acquisition Order"], event["location"]) for event in found)
        for found in (events("e", "THREAD_ACQUIRE_LOCK"), events("e", "THREAD_RELEASE_LOCK"))
    )
    assert acquired == released and [order for _, order, _ in acquired] == [*range(1, 4001)] * 2
    assert event_bytes() <= score()["trace_bytes"] <= 1.25 * event_bytes()


def test_each_openmp_library_keeps_its_own_locks():
    """Those of libgomp are larger than those of libomp."""
    plugins = [
        str(plain("own_lock.c", "-fopenmp", "-shared", "-fPIC", clang=clang))
        for clang in (False, True)
    ]
    script = f"import ctypes; print([ctypes.CDLL(path).use_lock() for path in {plugins}])"
    assert observe("/usr/bin/python3", "-c", script).result.stdout.startswith("[42, 42]\n")
