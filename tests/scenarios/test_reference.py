"""Score-P's traces against Scalasca's results, and the same programs recorded by Waitline."""

import csv
import io
import os
import shutil
from pathlib import Path

import pytest

from harness import ROOT, SANITIZED, WAITLINE, Analysis, build, measure, near, run

OTHERS = Path(os.environ.get("REFERENCE_TRACES", ROOT.parent / "shared/reference"))
TOLERANCES = {"critical_path": 0.02, "delay_short": 0.1, "delay_long": 0.1}
# Scalasca's time in hybrid includes forking and joining; cfd's clock violations spoil delay_long.
EXCEPTIONS = {("hybrid", "time"): 0.01, ("cfd", "delay_long"): None}


def load(text):
    return {
        (row["metric"], row["callpath"], row["rank"], row["thread"]): float(row["value"])
        for row in csv.DictReader(io.StringIO(text))
    }


def copy_of(name):
    folder = ROOT / "tests/reference" / name
    folder = folder if folder.exists() else OTHERS / name
    if not folder.exists():
        pytest.skip(f"the trace {name} is not part of this repository; set REFERENCE_TRACES")
    shutil.copytree(folder, name, copy_function=shutil.copyfile)
    Path(name).chmod(0o755)
    return Path(name)


@pytest.mark.parametrize("name", ["waits", "hybrid", "cfd", "ping-pong-papi"])
def test_matches_reference(name):
    folder = copy_of(name)
    expected = load(next(folder.glob("*.csv")).read_text())
    found = load(run(SANITIZED, "analyze", "--no-clock-repair", "--format", "csv", folder).stdout)
    for metric in {key[0] for key in expected}:
        tolerance = EXCEPTIONS.get((name, metric), TOLERANCES.get(metric, 0.001))
        keys = {key for key in [*expected, *found] if key[0] == metric}
        error = sum(abs(expected.get(key, 0) - found.get(key, 0)) for key in keys)
        total = sum(expected.get(key, 0) for key in keys)
        assert tolerance is None or error <= tolerance * total, metric


def test_delay_in_a_chain_goes_to_its_origin():
    analysis = Analysis(copy_of("waits"))
    assert analysis.sum("delay_short", "main;chain;work", 0) == pytest.approx(0.060, rel=0.02)
    assert analysis.sum("delay_long", "main;chain;work", 0) == pytest.approx(0.120, rel=0.02)


@pytest.mark.parametrize("name", ["waits", "hybrid"])
def test_processes_threads_and_memory_change_nothing(name):
    folder = copy_of(name)
    command = ["analyze", "--format", "csv", folder]
    expected = run(WAITLINE, *command).stdout
    assert run(SANITIZED, *command, "--memory", "64k", "-j3").stdout == expected
    for processes in (1, 2, 3):
        assert run("mpirun", "-n", processes, WAITLINE, *command).stdout == expected


def test_planted_waits_are_found_live():
    analysis = measure(build("waits.c"), ranks=4)
    analysis.assert_all_matched()
    for metric, path, rank, planted in [
        ("late_sender", "late_sender;MPI_Recv", 1, 0.06),
        ("late_receiver", "late_receiver;MPI_Send", 2, 0.04),
        ("late_sender_wrong_order", "wrong_order;MPI_Recv", 0, 0.06),
        ("late_sender", "wait_for_several;MPI_Waitall", 0, 0.06),
        ("late_sender", "halo;MPI_Sendrecv", 2, 0.04),
        ("late_sender", "chain;MPI_Recv", 3, 0.06),
        ("wait_barrier", "barrier;MPI_Barrier", 0, 0.06),
        ("wait_nxn", "all_to_all;MPI_Allreduce", 0, 0.04),
        ("late_broadcast", "late_broadcast;MPI_Bcast", 3, 0.04),
        ("early_scan", "early_scan;MPI_Scan", 2, 0.04),
        ("late_sender", "split_communicator;MPI_Recv", 1, 0.04),
    ]:
        assert near(analysis.sum(metric, f"main;{path}", rank), planted), (metric, path)
    assert analysis.sum("late_sender", "main;late_sender;*", 0) == 0
    assert "work (waits.c:" in analysis.findings[0]["headline"]
    assert Path("e/analysis.txt").read_text() == run(WAITLINE, "analyze", "e").stdout
    assert "WAITLINE_MEMORY" in Path("e/score.txt").read_text()


@pytest.mark.parametrize("clang", [False, True])
def test_planted_barrier_waits_are_found_live(clang):
    analysis = measure(build("hybrid.c", "-fopenmp", clang=clang), ranks=2)
    team = "main;!$omp parallel @hybrid.c:*;"
    for rank in (0, 1):
        assert near(analysis.sum("omp_barrier_wait", team + "!$omp barrier*", rank, 0), 0.12)
        assert near(analysis.sum("omp_barrier_wait", team + "!$omp barrier*", rank, 1), 0.06)
        assert near(
            analysis.sum("omp_barrier_wait", team + "!$omp implicit*", rank, 2), 0.06 * (1 + rank)
        )
        assert analysis.visits(team + "work", rank=rank, thread=2) == 6
        assert near(analysis.sum("omp_idle", "main;work", rank, 1), 0.06)
    assert "thread imbalance" in [finding["kind"] for finding in analysis.findings]
