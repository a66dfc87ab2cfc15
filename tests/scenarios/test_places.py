"""Every MPI call has its line, and a shortened call path keeps what tells it from others."""

import shutil
from pathlib import Path

import pytest

from harness import (
    PROGRAMS,
    ROOT,
    SANITIZED,
    Analysis,
    build,
    measure,
    mpirun,
    near,
    observe,
    plain,
    run,
    table,
)


def line_of(mark, source="places.c"):
    lines = (PROGRAMS / source).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if mark in line)


def calls(name, rank=0, path="e"):
    return {
        int(row["line"]): row
        for row in table(path, "calls", program=SANITIZED)
        if row["call"] == name and int(row["rank"]) == rank
    }


def text():
    return " ".join(run(SANITIZED, "analyze", "e").stdout.split())


@pytest.mark.parametrize("hooks", ["source", "after-inlining", None])
def test_two_calls_in_one_function_are_two_places(hooks):
    if hooks:
        analysis = measure(build("places.c", wrapper=(f"--hooks={hooks}",)), "two_lines", ranks=2)
    else:
        analysis = observe("mpirun", "-n", 2, plain("places.c"), "two_lines")
    first, second = line_of("first swap"), line_of("second swap")
    rows = calls("MPI_Sendrecv_replace")
    assert list(rows) == [first, second]
    for line, planted in (first, 0.06), (second, 0.24):
        assert rows[line]["function"] == "two_lines" and rows[line]["visits"] == "3"
        assert rows[line]["file"] == str(PROGRAMS / "places.c")
        assert near(float(rows[line]["waiting_seconds"]), planted)
        assert float(rows[line]["seconds"]) >= float(rows[line]["waiting_seconds"])
    assert f"two_lines / MPI_Sendrecv_replace at places.c:{second} and {first}" in analysis.told()
    assert analysis.findings[0]["wait"]["line"] == second
    assert len(analysis.rows("visits", "*MPI_Sendrecv_replace", 0)) == 1
    functions = [row["function"] for row in analysis.data["functions"]]
    assert functions.count("MPI_Sendrecv_replace") == 1


def test_the_lines_are_in_the_trace_and_the_same_on_several_processes():
    measure(build("places.c"), "two_lines", ranks=2)
    whole = calls("MPI_Sendrecv_replace", rank=1)
    together = run(SANITIZED, "analyze", "--table", "calls", "e").stdout
    assert mpirun(2, "waitline", "analyze", "--table", "calls", "e").stdout == together
    Path("e/summary.bin").unlink()
    alone = calls("MPI_Sendrecv_replace", rank=1)
    assert [(line, row["visits"], row["file"]) for line, row in alone.items()] == [
        (line, row["visits"], row["file"]) for line, row in whole.items()
    ]


def test_a_profile_has_the_lines_and_no_waiting():
    measure(build("places.c"), "two_lines", ranks=2, mode="profile")
    row = calls("MPI_Sendrecv_replace")[line_of("second swap")]
    assert near(float(row["seconds"]), 0.24) and row["waiting_seconds"] == ""
    assert f"MPI_Sendrecv_replace at places.c:{line_of('second swap')}" in text()


@pytest.mark.parametrize("binding", ["MPIF", "MPI", "F08"])
def test_fortran_calls_have_their_lines(binding):
    module = ROOT / "share/include/waitline.F90"
    flags = (f"-DUSE_{binding}", "-fallow-argument-mismatch", "-w")
    measure(build("bindings.F90", module, *flags), ranks=2)
    for name in "MPI_Allreduce", "MPI_Comm_rank", "MPI_Init", "MPI_Finalize":
        assert list(calls(name)) == [line_of(f"call {name}(", "bindings.F90")]


def test_a_shortened_path_keeps_what_distinguishes_it():
    analysis = measure(build("places.c"), "namesakes", ranks=2)
    end = f"/ ... / wrap / MPI_Sendrecv_replace at places.c:{line_of('wrapped swap')}"
    for function in "momentum", "energy":
        finding = next(found for found in analysis.findings if found["functions"] == [function])
        assert f"in {function} {end}" in " ".join(finding["details"])
        assert f"late sender {function} {end}" in text()
    assert calls("MPI_Sendrecv_replace")[line_of("wrapped swap")]["visits"] == "10"


@pytest.mark.parametrize("has_summary", [True, False])
def test_inlined_callers_are_in_the_path_without_hooks(has_summary):
    observe("mpirun", "-n", 2, plain("places.c", "-Dnoinline=always_inline", "-w"), "namesakes")
    if not has_summary:
        Path("e/summary.bin").unlink()
    analysis = Analysis(program=SANITIZED)
    for rank, function, planted in (1, "momentum", 0.3), (0, "energy", 0.2):
        path = f"main;*;{function};exchange;relay;wrap;MPI_Sendrecv_replace"
        assert near(analysis.sum("late_sender", path, rank), planted)
        assert analysis.visits(path) == 10


def test_polls_from_two_lines_stay_one_wait():
    analysis = measure(build("places.c"), "polls", ranks=2)
    polling = analysis.sum("time", "*;MPI_Test", 0)
    assert polling > 0.05 and near(analysis.sum("late_sender", "*;MPI_Test", 0), polling)
    assert analysis.counts["events"] < 200


def test_file_io_has_its_own_callers_without_hooks():
    analysis = observe("mpirun", "-n", 2, plain("places.c"), "saving")
    assert analysis.paths("*write state.dat") == {"main;run_scenario;saving;save;write state.dat"}


def test_a_call_on_a_file_has_the_time_of_its_io():
    analysis = measure(build("places.c"), "shared_file", ranks=2)
    row = calls("MPI_File_write_at_all")[line_of("/* write */")]
    assert row["visits"] == "25"
    seconds = analysis.sum("time", "*MPI_File_write_at_all*", 0)
    assert float(row["seconds"]) == pytest.approx(seconds, abs=1e-8)


def test_a_trace_without_lines_gives_the_callers_and_says_so():
    shutil.copytree(ROOT / "tests/reference/waits", "e")
    result = run(SANITIZED, "analyze", "--table", "calls", "e")
    assert "lines of calls were not recorded" in result.stderr
    rows = table("e", "calls")
    assert {row["line"] for row in rows} == {"0"} and all(row["function"] for row in rows)
    assert sum(float(row["waiting_seconds"]) for row in rows if row["call"] == "MPI_Recv") == (
        pytest.approx(Analysis().sum("late_sender", "*;MPI_Recv"), abs=1e-7)
    )
