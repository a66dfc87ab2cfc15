"""Jobs of several programs. The live ones have the same functions, from one source file."""

import shutil
from pathlib import Path

import pytest

from harness import SANITIZED, WAITLINE, Analysis, build, mpirun, near, plain, run
from synthetic import trace


def couple(ocean, air, program=None, prefix=(), **settings):
    """Each of the two gives its number of ranks, and then its arguments."""
    for name in "ocean", "air":
        shutil.copy(program or build("coupled.c"), name)
    mpirun(
        *(ocean[0], *prefix, "./ocean", *ocean[1:]),
        *(":", "-n", air[0], *prefix, "./air", *air[1:]),
        output="e",
        **settings,
    )
    return Analysis(program=SANITIZED)


@pytest.mark.parametrize("mode", ["trace", "profile"])
def test_a_slower_program_is_no_imbalance_of_its_functions(mode):
    analysis = couple((2, 150, 0), (2, 30, 0), mode=mode)
    headline = analysis.data["headline"]
    assert headline.startswith("ocean (ranks 0 and 1) and air (ranks 2 and 3) on 4 ranks")
    first = analysis.findings[0]
    assert first["kind"] == "program imbalance"
    assert first["headline"].startswith("air waits for ocean")
    assert near(first["stake_seconds"], 0.2) and "3 for ocean and 1 for air" in first["next_step"]
    assert "imbalance" not in [finding["kind"] for finding in analysis.findings]
    run(WAITLINE, "report", "e")
    report = Path("e/report.txt").read_text()
    assert "./ocean 150 0 : ./air 30 0" in report and "Programs" in report
    programs = [
        {"name": "ocean", "command": "./ocean 150 0", "ranks": [0, 1]},
        {"name": "air", "command": "./air 30 0", "ranks": [2, 3]},
    ]
    assert analysis.data["run"]["programs"] == programs
    if mode == "trace":
        Path("e/summary.bin").unlink()
        alone = Analysis().data["run"]["programs"]
        assert alone == [{**program, "command": ""} for program in programs]


def test_imbalance_is_sought_within_a_program():
    first = couple((2, 50, 100), (2, 100, 0)).findings[0]
    assert first["headline"].startswith("ocean: solve (coupled.c:") and first["rank"] == 1
    assert near(first["stake_seconds"], 0.2)


def test_programs_under_waitline_run():
    analysis = couple((1, 100, 0), (1, 20, 0), plain("coupled.c"), prefix=(WAITLINE, "run"))
    assert analysis.data["headline"].startswith("ocean (rank 0) and air (rank 1)")
    assert "air waits for ocean" in analysis.findings[0]["headline"]
    assert "give ocean more ranks" in analysis.findings[0]["next_step"]


def write(programs, *phases):
    """A phase gives each rank a function and its time, and ends in a barrier."""
    with trace(len(programs)) as t:
        for rank, program in zip(t.ranks, programs):
            rank.begin(f"/opt/bin/{program}")
        start = 0
        for phase in phases:
            end = start + max(length for _, length in phase)
            for rank, (function, length) in zip(t.ranks, phase):
                rank.call(function, start, start + length)
                rank.collective("Barrier", start + length, end)
            start = end
        for rank, program in zip(t.ranks, programs):
            rank.call("end", start, start + 1e-5)
    return Analysis(program=SANITIZED)


def summary(analysis):
    return [
        (finding["kind"], finding["program"], round(finding["stake_seconds"], 4))
        for finding in analysis.faults
    ]


JOB = ["ocean"] * 4 + ["air"] * 2


def test_a_function_of_one_program_is_no_imbalance():
    analysis = write(JOB, [("waves", 1000)] * 4 + [("winds", 1000)] * 2)
    assert analysis.faults == []
    winds = next(row for row in analysis.data["functions"] if row["function"] == "winds")
    assert (winds["mean_seconds"], winds["imbalance_percent"]) == (1, 0)


def test_waiting_between_programs_is_told_once():
    analysis = write(JOB, [("waves", 1000)] * 4 + [("winds", 300)] * 2)
    assert summary(analysis) == [("program imbalance", "air", 0.2)]
    assert "air waits 700 ms a rank, most in MPI_Barrier" in analysis.told()
    assert "5 for ocean and 1 for air" in analysis.findings[0]["next_step"]
    alone = run(WAITLINE, "analyze", "e").stdout
    assert mpirun(3, WAITLINE, "analyze", "e").stdout == alone


def test_namesakes_are_kept_apart():
    analysis = write(JOB, [("main", time) for time in (900, 900, 900, 900, 600, 1200)])
    assert summary(analysis) == [("imbalance", "air", 0.3)]
    assert "on rank 5 than on average (1.20 s against 900 ms)" in analysis.told()


def test_programs_that_take_turns():
    analysis = write(
        JOB, [("waves", 600)] * 4 + [("winds", 0)] * 2, [("waves", 0)] * 4 + [("winds", 590)] * 2
    )
    assert summary(analysis) == [("programs in turn", "ocean", 0.59)]


def test_a_long_list_of_programs_is_cut():
    analysis = write([f"member{index}" for index in range(30)], [("work", 100)] * 30)
    assert "member2 (rank 2) and 27 more programs on 30 ranks" in analysis.data["headline"]


def test_a_program_with_the_slowest_rank_is_not_said_to_wait():
    analysis = write(JOB, [("waves", time) for time in (50, 400, 50, 50)] + [("winds", 250)] * 2)
    assert summary(analysis)[0][:2] == ("imbalance", "ocean")
    assert "ocean waits for air" not in analysis.told()


def test_programs_side_by_side_do_not_take_turns():
    analysis = write(
        JOB,
        [("waves", 600)] * 4 + [("winds", 450)] * 2,
        [("waves", 450)] * 4 + [("winds", 600)] * 2,
    )
    assert "in turn" not in analysis.told()


def test_an_idle_server_is_no_loss():
    analysis = write(["ocean"] * 15 + ["server"], [("waves", 1000)] * 15 + [("save", 20)])
    assert analysis.faults == []


def test_a_program_without_spare_ranks_stakes_only_its_own_idle_time():
    analysis = write(["ocean", "air"], [("waves", 1000), ("winds", 200)])
    assert summary(analysis) == [("program imbalance", "air", 0.4)]


def test_one_program_is_not_charged_with_the_waits_of_another():
    """Air's ranks are late in turn, in many small functions. Ocean's wait has one cause."""
    with trace(4) as t:
        for rank, program in zip(t.ranks, ["ocean", "ocean", "air", "air"]):
            rank.begin(program)
        for step in range(40):
            start = 100 * step
            for late, early, function in (0, 1, "waves"), (2 + step % 2, 3 - step % 2, f"f{step}"):
                t.ranks[late].call(function, start, start + 99)
                t.ranks[late].send(start + 99, start + 99.01, early)
                t.ranks[early].call(function, start, start + 50)
                t.ranks[early].recv(start + 50, start + 99.01, late)
    # Each alone leaves the job as long as the other.
    (finding,) = Analysis(program=SANITIZED).findings
    assert finding["program"] is None and {"waves", "f0"} <= set(finding["functions"])
    kinds = {entry[:2] for entry in summary(Analysis("e", "--no-causes", program=SANITIZED))}
    assert kinds == {("imbalance", "ocean"), ("waiting", "air")}
