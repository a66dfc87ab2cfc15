"""Many ranks; and sizes at which a cost that outgrows the calls would exceed the timeout."""

import json
import os
import sys
from pathlib import Path

import _otf2
import otf2
import pytest

from harness import BUILD, SANITIZED, WAITLINE, Analysis, run
from raw import Rank
from synthetic import Trace


def unended_regions(count, name):
    rank = Rank()
    rank.main.enter(0, "main")
    for step in range(count):
        rank.main.enter(step / 1000, name(step), kind="USER")
    rank.save(count // 1000, ["EXITED"])


def test_a_million_regions_that_never_end():
    unended_regions(10**6, lambda step: "step")
    for _ in ("with the summary", "the trace alone"):
        analysis = Analysis()
        assert analysis.visits("*step") == 10**6 and analysis.sum("time") == pytest.approx(1)
        run(WAITLINE, "report", "e")
        assert len(json.loads(run(WAITLINE, "export", "e").stdout)["traceEvents"]) > 99
        Path("e/summary.bin").unlink(missing_ok=True)


@pytest.mark.slow
def test_regions_that_never_end_and_all_differ():
    unended_regions(200000, lambda step: f"step {step}")
    for _ in ("with the summary", "the trace alone"):
        text = " ".join(run(WAITLINE, "analyze", "e").stdout.split())
        assert "more than 512 regions deep" in text and "and 199,976 smaller functions" in text
        Path("e/summary.bin").unlink(missing_ok=True)


def generate(path, *arguments):
    """Returns what was planted."""
    planted = json.loads(run(BUILD / "tests/generate_raw", path, *arguments).stdout)
    run(WAITLINE, "score", path)
    return planted


@pytest.mark.parametrize(
    "program",
    [WAITLINE, pytest.param(SANITIZED, marks=pytest.mark.slow)],
    ids=["plain", "sanitized"],
)
def test_more_ranks_than_descriptors_on_several_hosts(program):
    planted = generate("e", 300, 100)
    analysis = Analysis(program=program)
    analysis.assert_all_matched()
    assert analysis.sum("wait_barrier") == pytest.approx(planted["wait_barrier"], rel=0.01)
    finding = analysis.findings[0]
    assert (finding["function"], finding["rank"]) == ("relax", planted["slow_rank"])
    limited = ["sh", "-c", 'ulimit -n 256 && exec "$@"', "sh", program]
    as_json = ["analyze", "--format", "json", "--memory", "256kB", "e"]
    for launcher in ([], ["mpirun", "-n", 3]):
        # MPI leaks.
        settings = {"ASAN_OPTIONS": "detect_leaks=0"} if launcher else {}
        assert json.loads(run(*launcher, *limited, *as_json, **settings).stdout) == analysis.data
    reports = [
        run(*limited, "report", "-j1", "--memory", memory, "-o", "-", "e").stdout
        for memory in ("256kB", "1GB")
    ]
    assert reports[0] == reports[1]


def test_hosts_whose_clocks_are_1000_s_apart():
    planted = generate("e", 300, 500, 1000)
    analysis = Analysis(program=SANITIZED)
    assert analysis.sum("wait_barrier") == pytest.approx(planted["wait_barrier"], rel=0.005)
    assert analysis.counts["clock_violations_after_alignment"] == 0
    ends = [usage["over_time"][-1][0] for usage in analysis.data["usage"]]
    assert ends == [pytest.approx(analysis.data["run"]["seconds"], rel=0.01)] * 300


def test_large_chunks_of_definitions():
    """Rank 1's own definitions do not fit a small chunk, and their end sets its clock."""
    with otf2.writer.open("e", timer_resolution=10**9, chunk_size_definitions=16 << 20) as archive:
        ranks = Trace(archive, 70, 1, {}, [0] * 70).ranks
        for rank in ranks[:1] + ranks[2:]:
            rank.collective("Barrier", 10, 30)
        ranks[1].collective("Barrier", 10, 20)
        for time in range(30_000):
            _otf2.DefWriter_WriteClockOffset(ranks[1].writer._def_handle, time, 0, 0)
        for time in (0, 100):
            _otf2.DefWriter_WriteClockOffset(
                ranks[1].writer._def_handle, ranks[1].at(time), 10**7, 0
            )
    assert Path("e/traces/1.def").stat().st_size > 256 << 10
    os.mkdir("tmp")
    os.utime("tmp", (0, 0))
    analyze = [SANITIZED, "analyze", "--no-clock-repair", "--format", "json", "e"]
    assert run(*analyze, TMPDIR="tmp").stdout == run(*analyze, TMPDIR="missing").stdout
    assert os.stat("tmp").st_mtime > 0 and not os.listdir("tmp")
    assert Analysis("e", "--no-clock-repair").sum("wait_barrier") == pytest.approx(69 * 0.01)


def peak_kb(*words):
    """A process starts with its parent's peak, so the parent is a small one."""
    script = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""
    return int(run(sys.executable, "-S", "-c", script, *words).stdout)


@pytest.mark.slow
def test_memory_keeps_to_its_budget_as_the_ranks_grow():
    """A rank has 15 kB of records, and 10 kB of results."""
    few, many = 200, 1200
    peaks_kb = {}
    for ranks in (few, many):
        generate(f"e{ranks}", ranks, 450)
        for command in (["report"], ["score"], ["analyze", "--format", "csv"]):
            words = [WAITLINE, *command, "-j1", "--memory", "2MB", f"e{ranks}"]
            peaks_kb[ranks, command[0]] = peak_kb(*words)
    for command in ("report", "score", "analyze"):
        assert peaks_kb[many, command] - peaks_kb[few, command] < 4 * (many - few), peaks_kb
