"""--from, --to and --steps."""

import json
import random
from collections import Counter

import pytest

import gains
from harness import SANITIZED, WAITLINE, Analysis, build, measure, observe, plain, run, table
from simulated import random_program, simulate, write_run
from stepped import write_loop
from test_reference import copy_of
from test_steps import phases


def analysed(*options, path="e"):
    return Analysis(path, *options, program=SANITIZED)


def figures(analysis):
    """All that adds up."""
    values = Counter(
        {
            (row["metric"], row["callpath"], row["rank"], row["thread"]): row["value"]
            for row in analysis.data["metrics"]
        }
    )
    for pair, (count, size) in analysis.messages().items():
        values.update({("messages", *pair): count, ("bytes", *pair): size})
    return values


def assert_parts_add_up(cuts, path="e"):
    windows = [["--to", cuts[0]], ["--from", cuts[-1]]]
    windows += [["--from", first, "--to", last] for first, last in zip(cuts, cuts[1:])]
    parts = Counter()
    for window in windows:
        parts.update(figures(analysed(*window, path=path)))
    whole = figures(analysed(path=path))
    assert {"time", "visits", "critical_path"} <= {key[0] for key in whole}
    for key in {*whole, *parts}:
        assert parts[key] == pytest.approx(whole[key], abs=1e-7), key


def random_cuts(seed, count, path="e"):
    seconds = analysed(path=path).data["run"]["seconds"]
    dice = random.Random(seed)
    return sorted(f"{dice.uniform(0.05, 0.95) * seconds:012.6f}" for _ in range(count))


@pytest.mark.parametrize("seed", range(4))
def test_adjacent_windows_add_up(seed):
    write_run(simulate(random_program(seed)))
    assert_parts_add_up(random_cuts(seed, 3))


@pytest.mark.parametrize("name", ["waits", "hybrid"])
def test_the_windows_of_a_reference_add_up(name):
    path = copy_of(name)
    assert_parts_add_up(random_cuts(1, 2, path), path)


def test_the_windows_of_a_live_run_add_up():
    measure(build("turns.c"), "phases", ranks=2)
    assert_parts_add_up(random_cuts(1, 2))


def test_steps_restrict_the_figures_and_the_findings():
    write_loop(40, phases)
    calm, slow = analysed("--steps", "0-29"), analysed("--steps", "30-99")
    assert not calm.faults and calm.sum("time", "*physics") == pytest.approx(1.2)
    assert slow.sum("time", "*physics", rank=1) == pytest.approx(1.2)
    assert slow.visits("*physics") == 20 and slow.sum("wait_barrier") == pytest.approx(1)
    (finding,) = slow.faults
    assert finding["gain_seconds"] == pytest.approx(0.5) and finding["steps"] is None
    assert slow.data["run"]["window"]["steps"] == [30, 39]
    assert {row["step"] for row in table("e", "steps", "--steps", "7")} == {"7"}


def test_a_replay_takes_the_parts_of_calls_that_lie_in_the_window():
    """From 50 ms before the end of step 30's work until 70 ms into step 35."""
    begin = write_loop(40, phases)[30] + 5
    window = ["--from", (begin + 70) / 1000, "--to", (begin + 5 * 121 + 70) / 1000]
    same = gains.whatif(*window, program=SANITIZED)
    assert same["predicted_seconds"] == same["measured_seconds"] == pytest.approx(0.605)
    for change, ms in [("--speed physics=2", 305), ("--balance physics", 355)]:
        answer = gains.whatif(*window, *change.split(), program=SANITIZED)
        assert answer["predicted_seconds"] == pytest.approx(ms / 1000), change


@pytest.mark.parametrize("seed", range(4))
def test_no_change_gives_the_time_of_a_window(seed):
    write_run(simulate(random_program(seed)))
    first, last = random_cuts(seed, 2)
    same = gains.whatif("--from", first, "--to", last, program=SANITIZED)
    assert same["predicted_seconds"] == same["measured_seconds"]
    assert same["measured_seconds"] == pytest.approx(float(last) - float(first))


def test_a_window_is_in_aligned_time():
    begin = write_loop(40, phases, clocks={1: lambda time: time + 700})[30] + 5
    slow = analysed("--from", begin / 1000)
    assert slow.sum("time", "*physics", rank=0) == pytest.approx(0.2, abs=0.002)
    assert slow.sum("time", "*physics", rank=1) == pytest.approx(1.2, abs=0.002)


@pytest.mark.parametrize("window", ["--steps 28-33", "--from 0.5 --to 1"])
def test_processes_and_memory_change_no_window(window):
    write_loop(40, phases, ranks=5)
    first, *others = (
        json.loads(run(*words, "--format", "json", *window.split(), "e").stdout)
        for words in (
            [WAITLINE, "analyze"],
            [SANITIZED, "analyze", "--memory", "64k", "-j3"],
            ["mpirun", "-n", 3, WAITLINE, "analyze"],
        )
    )
    assert first["findings"] and others == [first, first]


def test_exports_take_steps():
    write_loop(40, phases)
    folded = run(SANITIZED, "export", "--format", "folded", "--steps", "30-31", "e").stdout
    assert "main;physics 280000\n" in folded
    events = json.loads(run(SANITIZED, "export", "--steps", "30-31", "e").stdout)["traceEvents"]
    assert sorted(each["dur"] for each in events if each["name"] == "physics") == (
        [20000] * 2 + [120000] * 2
    )


def test_a_window_without_hooks_keeps_its_names_and_the_results_of_the_run():
    observe("mpirun", "-n", 2, plain("turns.c"), "phases")
    whole = run(WAITLINE, "analyze", "e").stdout
    saved = {path: path.read_bytes() for path in Analysis().path.glob("*.*")}
    text = run(SANITIZED, "analyze", "--steps", "30-39", "e").stdout
    assert "steps 30 to 39" in text and "1. push" in text and "All figures are of this" in text
    assert "waitline-report" in run(SANITIZED, "report", "--steps", "30-39", "e").stdout
    assert text != whole and all(path.read_bytes() == old for path, old in saved.items())


@pytest.mark.parametrize(
    "options, message",
    [
        ("--from 2 --to 1", "--from must come before --to"),
        ("--from soon", "--from takes seconds"),
        ("--from 9", "nothing was recorded in this window; the trace ends at 1.85 s"),
        ("--steps 9-3", "--steps takes a step or a range"),
        ("--steps -3", "--steps takes a step or a range"),
        ("--steps 40", "the run has 40 steps, from 0 to 39"),
    ],
)
def test_a_bad_window_is_refused(options, message):
    write_loop(40, phases)
    assert message in run(SANITIZED, "analyze", *options.split(), "e", status=2).stderr


def test_a_window_needs_a_trace_and_steps_need_a_loop():
    measure(build("turns.c"), "steady", ranks=2, WAITLINE_MODE="profile")
    assert "a profile has no times" in run(WAITLINE, "analyze", "--to", 1, "e", status=1).stderr
    write_loop(3, phases, path="short")
    assert "no main loop" in run(WAITLINE, "analyze", "--steps", 1, "short", status=1).stderr
