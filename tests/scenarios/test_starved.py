"""Threads that lack a core. A busy machine only adds to that; the unit tests have exact values."""

import os
from pathlib import Path

import pytest

from harness import WAITLINE, Analysis, build, measure, near, run, start
from test_machines import elsewhere

CORES = sorted(os.sched_getaffinity(0))
ON_ONE = ["taskset", "-c", CORES[0]]
ON_TWO = ["taskset", "-c", ",".join(map(str, CORES[:2]))]

pytestmark = pytest.mark.skipif(
    not Path("/proc/self/schedstat").exists(), reason="this kernel has no schedstat"
)
needs_two_cores = pytest.mark.skipif(len(CORES) < 2, reason="it needs two cores")


def program():
    return build("starved.c", "-fopenmp")


def threads(analysis, rank=0):
    return analysis.data["usage"][rank]["threads"]


def starvation(analysis):
    """The words of that finding, or nothing."""
    return " ".join(
        " ".join([finding["headline"], *finding["details"]])
        for finding in analysis.findings
        if finding["kind"] == "starved"
    )


def test_cpu_time_is_that_of_the_recorded_parallel_phase():
    main, ended = threads(measure(*ON_ONE, program(), "phases"))
    assert near(main["cpu_seconds"], 0.1) and near(ended["cpu_seconds"], 0.05)
    assert main["allowed_cores"] == ended["allowed_cores"] == str(CORES[0])
    assert near(ended["cpu_seconds"] + ended["ready_seconds"], ended["seconds"])


def test_without_mpi_the_whole_run_counts():
    analysis = measure(build("truth.c"), "coroutines")
    assert near(threads(analysis)[0]["seconds"], analysis.data["run"]["seconds"], slack=0.3)


def test_a_killed_rank_keeps_the_monitor_s_reading():
    run(program(), "killed", output="e", status=None)
    (main,) = threads(Analysis())
    assert near(main["cpu_seconds"], 0.1) and main["seconds"] > 0.3


def test_a_program_that_pauses_all_the_time_is_given_up():
    assert threads(measure(program(), "restless", mode="profile")) == []


def test_nothing_is_claimed_where_the_kernel_tells_nothing():
    Path("zeros").write_text("0 0 0\n")
    hidden = elsewhere("mount --bind zeros /proc/$$/task/$$/schedstat")
    analysis = measure(*hidden, *ON_ONE, program(), "apart", ranks=2)
    assert threads(analysis) == [] and not starvation(analysis)
    assert "2 ranks share 1 core" in analysis.notes


def beside_loops(count, scenario, **settings):
    command = [*ON_TWO, program(), scenario]
    loops = [start(*ON_TWO, "timeout", 60, "sh", "-c", "while :; do :; done") for _ in range(count)]
    try:
        return measure(*command, ranks=2, **settings)
    finally:
        for loop in loops:
            loop.terminate()
            loop.communicate()


@needs_two_cores
@pytest.mark.parametrize("yields", [0, 1])
def test_beside_busy_loops(yields):
    told = starvation(beside_loops(4, "exchange", OMPI_MCA_mpi_yield_when_idle=yields))
    assert near(bool(told), 1) and "other programs" in told and "Nothing in the code" in told
    assert f"lacked a core on {os.uname().nodename}" in told
    export = run(WAITLINE, "export", "--format", "cubex", "-o", "e.cubex", "e")
    assert "lacked cores" in export.stderr and "lacked cores" in Analysis("e.cubex").notes


def test_long_waits_do_not_hide_what_is_lost_at_work():
    """The rank that waits spins, and so takes half of the core from the other."""
    spinning = {"OMPI_MCA_mpi_yield_when_idle": 0}
    analysis = measure(*ON_ONE, program(), "turns", ranks=2, mode="profile", **spinning)
    for rank in 0, 1:
        off_core = analysis.sum("time", "main;*turns;work", rank=rank) - 0.2
        assert near(threads(analysis, rank)[0]["ready_outside_mpi_seconds"], off_core, slack=0.25)
    assert starvation(analysis)


@needs_two_cores
@pytest.mark.parametrize("mode", ["trace", "profile"])
def test_ranks_bound_to_one_core(mode):
    analysis = measure(*ON_ONE, program(), "apart", ranks=2, mode=mode)
    assert f"ranks 0 and 1 are bound to core {CORES[0]}," in starvation(analysis)
    assert "oversubscribed" not in analysis.notes


@needs_two_cores
@pytest.mark.parametrize("policy", ["active", "passive"])
def test_a_team_bound_to_one_core(policy):
    analysis = measure(*ON_ONE, program(), "team", OMP_WAIT_POLICY=policy)
    assert f"2 threads of rank 0 are bound to core {CORES[0]}," in starvation(analysis)


def test_starved_ranks_are_not_told_to_move_work():
    analysis = measure(*ON_ONE, program(), "lopsided", ranks=2)
    steps = [found["next_step"] for found in analysis.findings if found["kind"] == "imbalance"]
    assert near(len(steps), 1) and starvation(analysis) and "measure again with enough" in steps[0]


def test_ranks_that_lack_a_core_only_while_they_wait_lose_nothing():
    analysis = measure(*ON_TWO, program(), "sleepy", ranks=4)
    assert near(bool(starvation(analysis)), 0)
