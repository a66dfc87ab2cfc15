"""Jobs in which only some ranks record."""

import time
from pathlib import Path

import pytest

from harness import (
    SANITIZED,
    WAITLINE,
    Analysis,
    build,
    finish,
    mpirun,
    near,
    plain,
    run,
    start,
    wait_until,
)
from test_dying import progress


def assert_whole_without(absent):
    analysis = Analysis(program=SANITIZED)
    assert analysis.data["run"]["complete"] and analysis.data["run"]["absent_ranks"] == absent
    assert set(analysis.data["efficiency"].values()) == {None}
    assert "not recorded" in analysis.notes and "need all ranks" in analysis.notes
    assert analysis.findings[0]["kind"] == "hot spot" or analysis.findings[1]["kind"] == "hot spot"
    run(WAITLINE, "report", "e")
    report = Path("e/report.txt").read_text()
    for words in "incomplete", "ended normally", "efficiency is", "spent waiting":
        assert words not in report
    assert "Waiting not measured" in " ".join(report.split())
    return analysis


def hot_spot(analysis):
    return next(finding for finding in analysis.findings if finding["kind"] == "hot spot")


@pytest.mark.parametrize("rank", [0, 2])
def test_one_rank_under_waitline_run(rank):
    command = [plain("coupled.c"), 50, 0, "spin"]
    parts = [[1, WAITLINE, "run", "--output", "e", *command], [2, *command]]
    first, second = reversed(parts) if rank else parts
    mpirun(*first, ":", "-n", *second)
    analysis = assert_whole_without([other for other in range(3) if other != rank])
    assert f"rank {rank}, the only one recorded, spends" in analysis.data["headline"]
    assert hot_spot(analysis)["headline"].startswith("Most time goes to solve (coupled.c:")
    assert hot_spot(analysis)["rank"] == rank and hot_spot(analysis)["function"] == "solve"


@pytest.mark.parametrize("mode", ["trace", "profile"])
def test_ranks_that_were_chosen(mode):
    mpirun(4, build("coupled.c"), 50, 0, output="e", mode=mode, WAITLINE_RANKS="1,3")
    analysis = assert_whole_without([0, 2])
    assert analysis.data["seconds"]["waiting"] == (0 if mode == "trace" else None)
    assert "the 2 recorded ranks spend" in analysis.data["headline"]
    assert hot_spot(analysis)["callpath"] == "main;solve"
    assert near(hot_spot(analysis)["stake_seconds"], 0.1)


def test_a_wait_between_recorded_ranks_is_counted_and_told_once():
    mpirun(3, build("pair.c"), output="e", WAITLINE_RANKS="0-1")
    analysis = assert_whole_without([2])
    assert near(analysis.data["seconds"]["waiting"], 0.2)
    kinds = [finding["kind"] for finding in analysis.findings]
    assert "imbalance" in kinds and "waiting" not in kinds


@pytest.mark.parametrize(
    "scenario, recorded, detail",
    [
        ("cycle", "0-1", "a message from rank 2, of which nothing is known, with tag 42."),
        ("skipped_barrier", "0-1", "Ranks 0 and 1 wait for rank 2, of which nothing is known."),
    ],
)
def test_a_killed_job_blames_no_absent_rank(scenario, recorded, detail):
    command = "timeout", "-k", 5, 60, "mpirun", "-n", 3, build("dying.c"), scenario
    job = start(*command, output="e", WAITLINE_RANKS=recorded)
    wait_until(lambda: all(map(progress, range(3))))
    time.sleep(0.6)
    job.terminate()
    finish(job)
    analysis = Analysis(program=SANITIZED)
    assert not analysis.data["run"]["complete"] and detail in analysis.told()
    assert "Deadlock" not in analysis.told() and "never entered" not in analysis.told()
