"""Without hooks, samples share out the time between calls, and a library's time is its caller's."""

import json
import os
from pathlib import Path

import pytest

from harness import (
    SANITIZED,
    WAITLINE,
    Analysis,
    build,
    mpirun,
    near,
    observe,
    plain,
    run,
    sampled,
    table,
    undisturbed,
)
from test_places import line_of, text


def unhooked(scenario, *arguments, ranks=2, options=()):
    program = plain("unhooked.c", "-fopenmp")
    return observe(*options, "mpirun", "-n", ranks, program, scenario, *arguments)


def hot_spots(analysis):
    return [finding for finding in analysis.findings if finding["kind"] == "hot spot"]


def whatif(*options):
    return json.loads(run(SANITIZED, "whatif", "--format", "json", *options, "e").stdout)


def test_the_real_functions_are_the_causes():
    analysis = unhooked("stages")
    assert [finding["functions"] for finding in analysis.findings] == [
        ["force"],
        ["rebuild"],
        ["integrate"],
    ]
    for finding, planted in zip(analysis.findings, (0.6, 0.25, 0.15)):
        path = f"main;run_scenario;stages;{finding['function']}"
        assert finding["rank"] == 0 and finding["estimated"] and finding["callpath"] == path
        assert "as the samples show" in finding["headline"]
        assert near(finding["gain_seconds"], planted / 2)
        for metric in "time", "delay_short", "critical_path":
            assert near(analysis.sum(metric, path, 0), planted)
    assert "after the call" not in analysis.told() and not analysis.visits("*force")
    assert near(whatif("--speed", "force=2")["gain_seconds"], 0.3)
    assert near(whatif("--speed", "stages=2")["gain_seconds"], 0.5)
    assert "estimated from samples" in " ".join(whatif("--balance", "rebuild")["notes"])
    assert Analysis(program=SANITIZED).findings == analysis.findings


def test_sharing_keeps_the_measured_time_on_any_number_of_processes():
    analysis = unhooked("stages")
    together = run(WAITLINE, "analyze", "--format", "csv", "e").stdout
    assert mpirun(2, WAITLINE, "analyze", "--format", "csv", "e").stdout == together
    Path("e/summary.bin").unlink()
    alone = Analysis()
    assert not alone.paths("*force")
    for rank in 0, 1:
        assert analysis.sum("time", "main*", rank) == pytest.approx(
            alone.sum("time", "main*", rank), abs=0.02
        )


def test_a_rare_long_stretch_is_not_spread_over_the_usual_ones():
    analysis = unhooked("rare")
    assert analysis.findings[0]["functions"] == ["checkpoint"]
    assert near(analysis.findings[0]["gain_seconds"], 0.2)
    assert near(analysis.sum("delay_short", "*;checkpoint"), 0.4)
    assert analysis.sum("delay_short", "*;force") < 0.08


def test_phases_are_kept_apart():
    analysis = unhooked("phases")
    assert near(whatif("--speed", "force=2")["gain_seconds"], 0.2)
    assert whatif("--speed", "rebuild=2")["gain_seconds"] < 0.05
    assert near(analysis.sum("delay_short", "*;force"), 0.4)
    assert analysis.sum("delay_short", "*;rebuild") < 0.08


def test_blocked_time_is_charged_to_no_innocent_function():
    analysis = undisturbed(unhooked("blocked"))
    # A function is rightly charged with the time for which it had no core.
    ready = analysis.data["usage"][1]["threads"][0]["ready_seconds"]
    seconds = analysis.sum("time", "*;compute", 1)
    assert near(min(seconds, max(0.25, seconds - ready)), 0.25, slack=0.4)
    assert analysis.sum("time", "*;(code after the call)", 1) > 0.85  # 1 s is planted; load adds
    assert near([finding["functions"] for finding in analysis.faults].count(["compute"]), 0)


def test_a_short_sleep_does_not_turn_the_want_of_a_core_into_blocked_time():
    core = min(os.sched_getaffinity(0))
    analysis = observe(
        "mpirun", "-n", 2, "taskset", "-c", core, plain("unhooked.c", "-fopenmp"), "dozing"
    )
    assert near(analysis.sum("time", "*;compute", 0), analysis.sum("time", "*;compute", 1))


def test_the_headline_tells_of_mpi_on_other_threads():
    output = observe("mpirun", "-n", 2, plain("messages.c"), "threads").result.stdout
    headline = " ".join(output.split("\n\n")[0].split())
    assert "of the main threads' time" in headline and "Other threads spend" in headline
    assert "Parallel efficiency is" not in headline


def test_only_ranks_that_poll_count_as_polling():
    assert "polls again and again" not in unhooked("polling").notes


def test_page_faults_belong_to_the_function_that_causes_them():
    analysis = undisturbed(unhooked("faults", ranks=1))
    assert analysis.sum("time", "*;faults") > 0.4
    if "taken by a timer" not in analysis.notes:
        assert sampled(analysis)["faults"]["library_calls"][0]["function"] == "the kernel"


def test_a_profile_has_the_real_functions():
    program = plain("unhooked.c", "-fopenmp")
    run(WAITLINE, "run", "--mode", "profile", "mpirun", "-n", 2, program, "stages", output="e")
    analysis = Analysis()
    assert analysis.findings[0]["functions"] == ["force"]
    assert near(analysis.sum("time", "*;force", 0), 0.6)


def test_the_code_after_a_call_is_for_where_there_are_no_samples():
    analysis = unhooked("stages", options=("--sample-hz", 0))
    line = line_of("static void forward", "unhooked.c") + 2
    assert analysis.findings[0]["headline"].startswith("The code after the call in ")
    assert f"in forward (unhooked.c:{line})" in analysis.told()
    assert not analysis.paths("*force") and not analysis.findings[0]["estimated"]


def test_a_killed_job_keeps_its_last_stretch():
    program = plain("unhooked.c", "-fopenmp")
    run(WAITLINE, "run", "mpirun", "-n", 2, program, "endless", output="e", status=None)
    analysis = Analysis()
    assert near(max(analysis.sum("time", "*;force", rank) for rank in (0, 1)), 0.3, slack=0.5)


def test_a_hung_rank_is_found_in_its_function():
    program = plain("unhooked.c", "-fopenmp")
    run(WAITLINE, "run", "mpirun", "-n", 1, program, "spinning", output="e", status=None)
    assert "spinning / compute, as the samples show, with no event" in Analysis().told()


def test_time_in_a_library_belongs_to_the_line_that_called_it():
    analysis = undisturbed(unhooked("library", ranks=1))
    spots = hot_spots(analysis)
    assert [finding["function"] for finding in spots] == ["table", "compute"]
    assert spots[0]["headline"].startswith("Most time goes to table (unhooked.c:")
    line = line_of("calls libm", "unhooked.c")
    for name in "pow", "sin":
        assert f"in {name} at unhooked.c:{line}" in spots[0]["details"][0]
    (row,) = [row for row in table("e", "lines") if int(row["line"]) == line]
    assert row["function"] == "table" and row["library_function"] in ("pow", "sin")
    assert near(float(row["seconds"]), 0.4, slack=0.25)
    assert near(float(row["library_seconds"]), 0.4, slack=0.25)
    own = sampled(analysis)["table"]
    assert {call["function"] for call in own["library_calls"][:2]} == {"pow", "sin"}
    assert near(own["cpu_seconds"], 0.4, slack=0.25) and "of that in sin" in text()
    assert "table;sin" in run(SANITIZED, "export", "--format", "folded", "e").stdout
    refusal = run(SANITIZED, "whatif", "--speed", "sin=2", "e", status=1).stderr
    assert "counts as its callers'" in refusal


def test_a_hooked_function_names_what_was_inlined_into_it():
    program = build("sampled.c", wrapper=("--hooks=after-inlining",))
    analysis = observe("--sample-hz", 500, program, "split")
    finding = next(found for found in analysis.findings if found["function"] == "smaller")
    assert "% in inlined (sampled.c:" in finding["details"][0]
    assert "Put `waitline run` before" not in analysis.notes


def test_cpu_time_stands_beside_wall_time():
    analysis = unhooked("stages")
    force = sampled(analysis)["force"]
    assert near(force["seconds"], 0.6) and force["cpu_seconds"] < 0.1
    assert "sleeps for the rest" in analysis.told() and "mean CPU max" in text()


@pytest.mark.parametrize("scenario", ["idle_thread", "busy_thread"])
def test_most_time_goes_to_the_thread_that_works(scenario):
    analysis = undisturbed(unhooked(scenario, ranks=1))
    (spot,) = hot_spots(analysis)
    assert spot["headline"].startswith("Most time goes to compute (") and "helper" not in text()
    assert (spot["gain_seconds"] is None) == (scenario == "busy_thread")
    assert analysis.sum("time", f"*;{scenario}") < 0.1


def test_functions_within_a_parallel_region():
    analysis = unhooked("team", ranks=1)
    for thread in 0, 1:
        assert near(analysis.sum("time", "main;*team;!$omp parallel*;force", 0, thread), 0.2)
        assert near(analysis.sum("time", "main;*team;!$omp parallel*;integrate", 0, thread), 0.05)
    assert hot_spots(analysis)[0]["headline"].startswith("Most time goes to force (")
