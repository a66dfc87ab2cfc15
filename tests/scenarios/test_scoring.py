"""Profile mode, the scorer and filters."""

import json
from pathlib import Path

import pytest

from harness import (
    BUILD,
    ROOT,
    SANITIZED,
    WAITLINE,
    Analysis,
    build,
    entered,
    events,
    measure,
    mpirun,
    run,
)

STENCIL = ROOT / "share/examples/stencil/stencil.c"
FILTERS = BUILD / "share/waitline/filters"


def write_filter(rules, name="f"):
    Path(name).write_text(f"SCOREP_REGION_NAMES_BEGIN\n{rules}\nSCOREP_REGION_NAMES_END\n")
    return name


def score(*options, path="e"):
    return json.loads(run(SANITIZED, "score", "--format", "json", *options, path).stdout)


def event_bytes():
    return sum(path.stat().st_size for path in Path("e/traces").glob("*.evt"))


@pytest.mark.parametrize(
    "source, steps, rules, throttle",
    [
        pytest.param(STENCIL, 400, "", "on", marks=pytest.mark.slow),
        ("uneven.c", 1500, "", "off"),
        ("uneven.c", 4000, "", "on"),
        ("uneven.c", 1500, "EXCLUDE tiny init", "on"),
    ],
)
def test_estimates_hold(source, steps, rules, throttle):
    def record(**settings):
        return measure(build(source), steps, ranks=4, throttle=throttle, **settings)

    record(mode="profile")
    estimates = score("-f", write_filter(rules))
    whole = record(filter="f", memory=estimates["memory_bytes"])
    assert whole.counts["flushes"] == 0
    assert event_bytes() <= estimates["trace_bytes"] <= 1.25 * event_bytes()
    flushed = record(filter="f", memory=estimates["memory_bytes"] // 4)
    assert flushed.counts["flushes"] > 0 and "would have been enough" in flushed.notes
    flushed.assert_all_matched()
    throttled = {entry["function"] for entry in flushed.data["throttled"]}
    assert sum(name not in throttled for name in entered()) == whole.visits("*")


def test_a_profile_does_not_grow_with_the_run():
    sizes = []
    for steps in (100, 10000):
        analysis = measure(build("uneven.c"), f"{steps:05}", ranks=2, SCOREP_ENABLE_TRACING="false")
        sizes.append(
            sum(path.stat().st_size for path in Path("e").iterdir() if path.suffix != ".txt")
        )
        assert analysis.visits("main;step;MPI_Allreduce") == 2 * steps
    assert sizes[0] == sizes[1]
    assert "need a trace" in analysis.notes and 0 < analysis.data["efficiency"]["load_balance"] <= 1
    assert analysis.visits("finish;MPI_Finalize") == analysis.visits("finish;tiny") == 2


def test_the_profile_outlasts_a_trace_at_its_limit():
    result = mpirun(2, build("uneven.c"), 5000, output="e", max_trace="128k")
    assert result.stderr.count("WAITLINE_MAX_TRACE") == 1
    analysis = Analysis()
    assert 0 < len(events("e", "MPI_COLLECTIVE_END")) < 10000 == analysis.visits("*MPI_Allreduce")
    assert "cover the whole run" in analysis.notes and "cover its first" in analysis.notes


def test_the_score_table():
    measure(build("uneven.c"), 100, ranks=2)
    lines = run(SANITIZED, "score", "-r", "-f", write_filter("EXCLUDE init nothing"), "e")
    rows = {words[-1]: words for words in map(str.split, lines.stdout.splitlines()) if words}
    assert rows["init"][:4] == ["+", "USR", "36,000", "6,000"] and rows["FLT"][3] == "6,000"
    assert rows["step"][:2] == ["-", "COM"] and "nothing" in lines.stderr
    assert Path("e/score.txt").read_text() == lines.stdout
    ours = score()
    Path("e/summary.bin").unlink()
    assert score()["trace_bytes"] == pytest.approx(ours["trace_bytes"], rel=0.01)


@pytest.mark.parametrize(
    "rules, left",
    [
        ("EXCLUDE init", {"init_mesh", "tiny"}),
        ("EXCLUDE init_mesh *in?", {"init"}),
        ("EXCLUDE *ini* INCLUDE init", {"init", "tiny"}),
        ("EXCLUDE *init*", {"tiny"}),
    ],
)
def test_runtime_scorer_and_wrapper_agree(rules, left):
    def kept(names):
        return set(names) & {"init", "init_mesh", "tiny"}

    name = Path(write_filter(rules)).absolute()
    assert kept(measure(build("uneven.c"), SCOREP_FILTERING_FILE=name).functions()) == left
    measure(build("uneven.c"))
    assert (
        kept(row["region"] for row in score("-f", name)["regions"] if not row["excluded"]) == left
    )
    for hooks in ("source", "after-inlining"):
        program = build("uneven.c", wrapper=("--filter", name, f"--hooks={hooks}"))
        assert kept(measure(program).functions()) == left


def test_the_wrapper_leaves_hooks_out_where_it_can():
    command = run(
        WAITLINE,
        "--dry-run",
        "--filter",
        write_filter("EXCLUDE init tiny"),
        "mpicc",
        "-c",
        ROOT / "tests/programs/uneven.c",
    ).stdout
    assert "exclude-function-list=tiny " in command
    command = run(
        WAITLINE,
        "--dry-run",
        "--filter",
        FILTERS / "mpi-only.filter",
        "mpicc",
        "-c",
        ROOT / "tests/programs/uneven.c",
    ).stdout
    assert "-finstrument" not in command


@pytest.mark.parametrize("source", [STENCIL, STENCIL.with_suffix(".f90")])
def test_a_filter_removes_a_function_and_an_mpi_call(source):
    analysis = measure(
        build(source), 50, ranks=2, filter=write_filter("EXCLUDE react MPI_Sendrecv")
    )
    names = {name.split("::")[-1] for name in analysis.functions()}
    assert "diffuse" in names and not names & {"react", "MPI_Sendrecv"}
    assert "The filter left out MPI_Sendrecv" in analysis.notes


def test_no_message_is_paired_across_a_filtered_call():
    analysis = measure(
        build("messages.c"), "random_traffic", 1, ranks=2, filter=write_filter("EXCLUDE MPI_Issend")
    )
    assert (
        analysis.counts["messages_matched"] == 0 < analysis.counts["messages_near_filtered_calls"]
    )


def test_a_proposed_filter_removes_exactly_its_functions():
    program = build("exceptions.cpp")
    before = measure(program).functions()
    Path("waitline.filter").write_text("mine")
    proposed = {row["region"] for row in score("-g")["regions"] if row["excluded"]}
    assert proposed == {
        "shapes::Grid<double>::operator[](int)",
        "shapes::Grid<double>::operator*(double) const",
    }
    assert Path("waitline.filter").read_text() == "mine"
    assert measure(program, filter="waitline.1.filter").functions() == before - proposed


def test_filters_as_people_save_them():
    Path("f").write_bytes(b"\xef\xbb\xbf# note\r\n\r\nscorep_region_names_begin\r\n\tEXCLUDE\ttiny")
    assert "tiny" not in measure(build("uneven.c"), filter="f").functions()
    for ready_made in FILTERS.iterdir():
        assert "MPI_Init" in measure(build("uneven.c"), filter=ready_made).functions()
    assert measure(build("uneven.c"), filter=FILTERS / "mpi-only.filter").paths("*;*") == set()


def test_ten_thousand_rules():
    rules = "\n".join(f"EXCLUDE name{number} *part{number}*" for number in range(5000))
    analysis = measure(build("uneven.c"), filter=write_filter(rules + " tiny"))
    assert "tiny" not in analysis.functions() and "and 9995 more" in analysis.notes


def test_bad_filters_and_settings_are_named_and_harm_nothing():
    Path("bad").write_text("SCOREP_REGION_NAMES_BEGIN\n\n  tiny\n")
    result = mpirun(3, build("uneven.c"), output="e", filter="bad", memory="lots")
    assert result.stdout == "done\n" * 3 and len(result.stderr.splitlines()) == 2
    assert "bad:3: " in result.stderr and "WAITLINE_MEMORY=lots" in result.stderr
    assert "tiny" in Analysis().functions()
    assert "bad:3: " in run(SANITIZED, "score", "-f", "bad", "e", status=1).stderr
    assert "bad:3: " in run(WAITLINE, "--filter", "bad", "gcc", "-c", "x.c", status=1).stderr
    assert "bad:3: " in run(WAITLINE, "run", "--filter", "bad", "touch", "ran", status=2).stderr
    assert "MEMORY" in run(WAITLINE, "run", "--memory", "x", "touch", "ran", status=2).stderr
    assert "16" in run(SANITIZED, "score", "-f", "/dev/zero", "e", status=1).stderr
    assert not Path("ran").exists()
