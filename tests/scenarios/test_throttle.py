"""Throttling, and hooks after inlining."""

from pathlib import Path

import pytest

from harness import PROGRAMS, WAITLINE, build, entered, measure, observe, plain, run
from test_functions import AFTER_INLINING, ON_ARM, SOURCE, each_hook

PROTECTED = ("-mbranch-protection=standard",) if ON_ARM else ("-fcf-protection", "-Wl,-z,ibtplt")


def throttled(analysis):
    return {entry["function"]: entry for entry in analysis.data["throttled"]}


@each_hook
def test_throttled_on_one_rank_is_folded_on_all(how):
    analysis = measure(build("hot.c", **how), "one_rank", ranks=2)
    entry = throttled(analysis)["tiny"]
    assert entry["ranks"] == 1 and 20000 <= entry["calls"] < 500000
    assert "tiny" not in analysis.functions()
    assert analysis.visits("main;one_rank;asks_mpi;MPI_Comm_rank") == 200000
    assert analysis.visits("main;one_rank;loop;slow") == 2
    assert ("--hooks=after-inlining" in analysis.notes) == (how == SOURCE)
    text = Path("e/analysis.txt").read_text()
    assert "after calls" in text and "Overhead:   about" in text


def test_a_trivial_mpi_call_is_counted_and_no_longer_traced():
    analysis = measure(build("hot.c"), "one_rank", ranks=2)
    entry = throttled(analysis)["MPI_Comm_rank"]
    assert entry["calls"] + entry["counted_calls"] == analysis.visits("*MPI_Comm_rank") == 200002
    assert 4000 <= entry["calls"] == entered().count("MPI_Comm_rank") < 100000
    assert throttled(analysis)["tiny"]["counted_calls"] is None
    assert analysis.sum("time", "*MPI_Comm_rank") == 0
    assert "100,001" in Path("e/analysis.txt").read_text()
    for name in ("MPI_Comm_rank", "tiny"):
        refusal = run(WAITLINE, "whatif", "--speed", f"{name}=2", "e", status=1)
        assert f"{name} was throttled" in refusal.stderr
    # Rank 1 has recorded 1,000 calls, and has not throttled it.
    before = throttled(analysis)["tiny"]["calls"] - 1000
    assert f" {before:,} " in Path("e/analysis.txt").read_text()


def test_without_hooks_such_a_call_loses_its_callers_and_not_its_count():
    analysis = observe("mpirun", "-n", 2, plain("hot.c"), "one_rank")
    counted = throttled(analysis)["MPI_Comm_rank"]["counted_calls"]
    assert analysis.visits("(other call paths);MPI_Comm_rank") == counted > 100000
    assert analysis.visits("*;asks_mpi;MPI_Comm_rank") == 200000 - counted


def test_trivial_mpi_calls_are_traced_without_throttling():
    analysis = measure(build("hot.c"), "asking", ranks=1, throttle="off")
    assert not throttled(analysis) and entered().count("MPI_Comm_rank") == 100001


@pytest.mark.parametrize("flags", [(), ("-fno-plt",), PROTECTED])
@each_hook
def test_hooks_leave_the_code_safely_under_threads(how, flags):
    analysis = measure(build("hot.c", *flags, **how), "threads")
    assert analysis.output == run(build("hot.c", wrapper=None), "threads").stdout
    assert throttled(analysis)["tiny"]["calls"] < 1000000
    assert analysis.paths("*slow") == {"loop;slow"} and analysis.visits("loop;slow") == 4


def test_throttling_can_be_switched_off():
    analysis = measure(build("hot.c", **SOURCE), "one_rank", throttle="off", mode="profile")
    assert not throttled(analysis) and analysis.visits("*;tiny") == 2000000


@pytest.mark.parametrize("how", [AFTER_INLINING, {"clang": True}])
def test_arguments_and_results_survive(how):
    analysis = measure(build("registers.c", **how), memory="16k")
    assert analysis.output == run(build("registers.c", wrapper=None)).stdout
    for name in ("doubles", "integers", "extended", "pair", "block", "variadic"):
        assert analysis.visits(f"main;{name}") == 5000


@pytest.mark.parametrize("flags", [("-O0",), ("-fno-inline", "-fno-ipa-sra")])
def test_fortran_internal_procedures_survive(flags):
    analysis = measure(build("internal.f90", *flags, **AFTER_INLINING), memory="16k")
    assert analysis.output == "250500000.0\n"
    assert analysis.visits("*;host;add") == 2000


def test_both_kinds_of_hook_mix():
    Path("main.c").write_text(
        "void first(void), other(void);\n" "int main(void) { first(); other(); first(); }\n"
    )
    for name, hooks in (("first", "source"), ("other", "after-inlining")):
        run(
            WAITLINE,
            f"--hooks={hooks}",
            "gcc",
            "-O2",
            "-c",
            f"-DNAME={name}",
            PROGRAMS / "library.c",
            "-o",
            f"{name}.o",
        )
    run(WAITLINE, "--hooks=after-inlining", "gcc", "-O2", "main.c", "first.o", "other.o")
    analysis = measure("./a.out")
    assert (analysis.visits("main;first;helper"), analysis.visits("main;other;helper")) == (2, 1)


def test_loops_are_still_vectorised_after_inlining():
    Path("sum.cpp").write_text(
        "struct V { float *p; float &at(int i) { return p[i]; } };\n"
        "void scale(V v) { for (int i = 0; i < 1024; i++) v.at(i) *= 3; }\n"
    )
    run(WAITLINE, "g++", "-O3", "-c", "sum.cpp")
    code = run("objdump", "-dr", "sum.o").stdout
    assert ("fmul\tv" if ON_ARM else "mulps") in code and "__return__" in code
