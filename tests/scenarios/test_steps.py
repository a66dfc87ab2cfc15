"""The main loop's steps, and when each finding holds."""

import json

import pytest

import harness
from harness import SANITIZED, WAITLINE, Analysis, build, measure, mpirun, near, observe, plain
from harness import run, table
from stepped import write_loop
from synthetic import trace

STEP_KINDS = {"slow steps", "periodic steps", "trend"}


def analysed():
    return Analysis(program=SANITIZED)


def phases(step, rank):
    return [("physics", 120 if step >= 30 and rank == 1 else 20)]


def test_a_finding_says_in_which_steps_it_holds():
    write_loop(40, phases)
    analysis = analysed()
    (finding,) = analysis.faults
    assert (finding["steps"], finding["functions"]) == ([30, 39], ["physics"])
    assert finding["details"][0] == (
        "That is in steps 30 to 39 (from 636 ms to 1.85 s), where rank 1 takes 6.0 times as long "
        "as rank 0 (120 ms against 20.0 ms a step)."
    )
    assert analysis.data["steps"]["count"] == 40
    assert analysis.data["steps"]["callpath"] == "main;physics"


def test_the_table_has_each_step_on_each_rank():
    edges = write_loop(40, phases)
    rows = table("e", "steps", "--no-causes", program=SANITIZED)
    assert [(int(row["step"]), int(row["rank"])) for row in rows] == [
        (step, rank) for step in range(40) for rank in range(2)
    ]
    for row in rows:
        step = int(row["step"])
        figures = [
            1000 * float(row[key]) for key in ("begin_seconds", "seconds", "waiting_seconds")
        ]
        waiting = 100 if step >= 30 and row["rank"] == "0" else 0
        assert figures == pytest.approx([edges[step] + 5, edges[step + 1] - edges[step], waiting])


def test_a_lasting_imbalance_holds_throughout():
    write_loop(40, lambda step, rank: [("physics", 20 + 20 * rank)])
    (finding,) = analysed().faults
    assert finding["steps"] is None and finding["phase"] is None


def test_one_slow_step_among_many():
    slow = (1234, 1)
    write_loop(2000, lambda *at: [("compute", 15), ("boundary", 501 if at == slow else 1)])
    finding = analysed().findings[0]
    assert (finding["kind"], finding["steps"], finding["rank"]) == ("slow steps", [1234, 1234], 1)
    assert finding["functions"] == ["boundary"] and finding["stake_seconds"] == pytest.approx(0.5)
    assert "517 ms instead of 17.0 ms: boundary (app.c:7) takes 500 ms more" in finding["headline"]


def test_a_checkpoint_is_periodic():
    write_loop(1000, lambda step, rank: [("compute", 19)] + [("write", 80)] * (step % 100 == 99))
    analysis = analysed()
    (finding,) = analysis.faults
    assert finding["kind"] == "periodic steps" and finding["stake_seconds"] == pytest.approx(0.8)
    assert "Every 100th step, from step 99 on, takes 100 ms instead of 20.0" in finding["headline"]
    assert "file I/O (write" in finding["headline"] and analysis.data["steps"]["count"] == 1000


def test_a_drift_is_a_trend_of_its_imbalance():
    write_loop(200, lambda step, rank: [("push", 10 + rank * step / 20), ("field", 5)])
    (finding,) = analysed().faults
    assert finding["functions"] == ["push"] and finding["kind"] == "imbalance"
    assert "Steps get 53% slower" in finding["details"][-1]
    assert "as the imbalance grows: push (app.c:7) takes 8.75 ms more" in finding["details"][-1]


def test_even_growth_is_a_trend_of_its_own():
    write_loop(200, lambda step, rank: [("push", 10), ("refine", 1 + step / 20)])
    (finding,) = analysed().faults
    assert (finding["kind"], finding["functions"], finding["rank"]) == ("trend", ["refine"], None)


def test_a_short_test_does_not_lead_with_its_start_up():
    write_loop(
        10,
        lambda step, rank: [("solve", 10 + 10 * rank)],
        before=lambda rank: [("read_mesh", 1 if rank else 900)],
    )
    analysis = analysed()
    assert [(found["functions"], found["phase"]) for found in analysis.faults] == [
        (["solve"], None),
        (["read_mesh"], "start-up"),
    ]
    assert "`--steps 0-9`" in analysis.notes


def test_slow_first_steps_are_start_up():
    write_loop(100, lambda step, rank: [("solve", 200 if step < 2 else 10)])
    analysis = analysed()
    assert analysis.data["steps"]["first_steady_step"] == 2 and not analysis.faults


@pytest.mark.parametrize(
    "turn, count, path",
    [
        (lambda step: ["kick", "drift", "force", "kick"], 24, "main;drift"),
        (lambda step: ["flux", "sum"] * 3 + ["update"], 24, "main;update"),
        (lambda step: ["solve", "limit"] + ["norm"] * (step % 3 == 2), 24, "main;solve"),
        (lambda step: ["push", "halo"] + ["apply", "dot"] * (9 + step % 7), 24, "main;push"),
        (lambda step: ["remesh"] * (step % 3 == 0) + ["solve", "limit"], 24, "main;solve"),
        (lambda step: ["prepare", "step"], 24, "main;step"),
    ],
)
def test_a_turn_has_one_step(turn, count, path):
    write_loop(24, lambda step, rank: [(name, 3 if name == "step" else 2) for name in turn(step)])
    steps = analysed().data["steps"]
    assert (steps["count"], steps["callpath"]) == (count, path)


def test_a_call_before_the_loop_is_no_step():
    write_loop(
        24, lambda *at: [("solve", 2), ("swap", 5)], before=lambda rank: [("swap", 5), ("plan", 1)]
    )
    assert analysed().data["steps"]["count"] == 24


def test_the_output_of_a_short_test_is_no_main_loop():
    with trace(1) as t, t.ranks[0].region("main", 0, 1000):
        for step in range(10):
            t.ranks[0].call("solve", 2 * step, 2 * step + 2)
        with t.ranks[0].region("save", 20, 1000):
            for piece in range(1, 98):
                t.ranks[0].call("write", 20 + 10 * piece, 25 + 10 * piece)
    assert analysed().data["steps"]["count"] == 10


def test_a_checkpoint_that_others_wait_for_in_their_next_step_is_told_once():
    with trace(4) as t:
        for rank, thread in enumerate(t.ranks):
            with thread.region("main", 0, 3300):
                now = 0
                for step in range(205):
                    end = 11 * (step + 1) + 100 * (step // 20)
                    thread.call("push", now, now + 10)
                    thread.collective("Allreduce", now + 10, end)
                    now = end + 100 * (rank == 0 and step % 20 == 19)
                    if now > end:
                        thread.call("output", end, now)
    analysis = analysed()
    assert [found["functions"] for found in analysis.faults] == [["output"]]
    assert "Every 20th step, from step 19 on, takes 111 ms instead of 11.0 ms" in analysis.told()


def test_a_lasting_jump_is_told():
    write_loop(120, lambda step, rank: [("push", 17 if step >= 60 else 9)])
    (finding,) = analysed().faults
    assert (finding["steps"], finding["functions"]) == ([60, 119], ["push"])


def test_without_a_common_loop_there_are_no_steps():
    with trace(2) as t:
        for rank, thread in enumerate(t.ranks):
            for task in range(20 + rank):
                thread.call("task", task, task + 1)
    assert analysed().data["steps"] is None
    assert "Steps:      none found" in run(WAITLINE, "analyze", "e").stdout
    result = run(WAITLINE, "analyze", "--table", "steps", "e")
    assert len(result.stdout.splitlines()) == 1 and "No main loop was found" in result.stderr


def test_processes_threads_and_memory_change_no_step():
    write_loop(
        1500, lambda step, rank: [("a", 9 if step > 1200 and rank == 3 else 1), ("b", 1)], ranks=5
    )
    for options in (["--format", "json"], ["--table", "steps"]):
        first, *others = (
            run(*words, *options, "e").stdout
            for words in (
                [WAITLINE, "analyze"],
                [SANITIZED, "analyze", "--memory", "64k", "-j3"],
                ["mpirun", "-n", 3, WAITLINE, "analyze"],
            )
        )
        if "json" in options:
            first, *others = (
                [(found["steps"], found["details"]) for found in json.loads(text)["findings"]]
                for text in (first, *others)
            )
            assert first[0][0] == [1201, 1499]
        assert others == [first, first]


def live(scenario, is_wrapped=True):
    if is_wrapped:
        return measure(build("turns.c"), scenario, ranks=2)
    return observe("mpirun", "-n", 2, plain("turns.c"), scenario)


def holds(condition):
    """A busy machine can plant slow steps of its own, so a miss is repeated."""
    harness.misses.extend([] if condition else [condition])
    return condition


@pytest.mark.parametrize("is_wrapped", [True, False])
def test_live_phases(is_wrapped):
    analysis = live("phases", is_wrapped)
    assert analysis.data["steps"]["count"] == 40
    assert holds(analysis.findings[0]["steps"] == [30, 39])
    assert analysis.findings[0]["functions"] == ["push"]


@pytest.mark.parametrize("is_wrapped", [True, False])
def test_a_live_slow_step(is_wrapped):
    analysis = live("one_slow_step", is_wrapped)
    assert holds(analysis.data["steps"]["count"] == 2000)
    found = [each for each in analysis.faults if each["functions"] == ["update_boundary"]]
    assert holds([each["steps"] for each in found] == [[1234, 1234]])
    rows = [row for row in table("e", "steps") if row["step"] == "1234"]
    assert near(float(rows[0]["waiting_seconds"]), 0.2) and near(float(rows[1]["seconds"]), 0.2)


def test_a_slow_thread_is_the_cause_and_not_its_barrier():
    analysis = measure(build("turns.c", "-fopenmp"), "slow_thread", ranks=1)
    assert holds([found["functions"] for found in analysis.faults] == [["push"]])
    assert holds(analysis.faults[0]["steps"] == [30, 39]) and "slowest thread" in analysis.told()


def test_the_last_step_of_a_killed_job_is_not_slow():
    mpirun(2, build("turns.c"), "killed", output="e", status=None)
    analysis = analysed()
    assert analysis.data["steps"]["count"] >= 40
    assert holds(not [each for each in analysis.findings if each["kind"] in STEP_KINDS])


def test_a_live_drift():
    assert holds("slower" in live("drift").told())


def test_a_noisy_steady_run_has_no_story():
    analysis = live("steady")
    assert analysis.data["steps"]["count"] == 200
    assert holds(not [each for each in analysis.findings if each["kind"] in STEP_KINDS])
