"""Score-P's macros, NVTX, Kokkos, OpenMP's loops, scoped regions and the Python module."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from harness import (
    PROGRAMS,
    ROOT,
    WAITLINE,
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

STRICT = ("-Wall", "-Wextra", "-Werror")
HEADERS = f"-I{ROOT}/share/include"
DYNAMIC, PHASE = 4, 8
# Debian's, unless the variable has another build's flags, with its -I first.
KOKKOS = os.environ.get("KOKKOS_FLAGS", "-I/usr/include/trilinos -ltrilinos_kokkoscore").split()


def visits(analysis):
    found = {}
    for row in analysis.data["functions"]:
        found[row["function"]] = found.get(row["function"], 0) + (row["visits"] or 0)
    return found


def inclusive(analysis, name):
    return sum(row["value"] for row in analysis.rows("time") if name in row["callpath"].split(";"))


def step_count(path="e"):
    return len({row["step"] for row in table(path, "steps")})


def scorep(*flags, **how):
    return build("scorep_user.c", *STRICT, *flags, **how)


@pytest.mark.parametrize("compiler", ["mpicc", "mpicxx"])
def test_scorep_macros(compiler):
    analysis = measure(scorep("-DOMPI_SKIP_MPICXX", compiler=compiler), "all_macros")
    assert analysis.output == "10\n"
    assert analysis.visits("*;first;global;annotated*;*annotated*") == 3
    assert analysis.visits("*;first") == 3 and analysis.visits("*;online;attempt") == 1
    assert "renamed" not in analysis.functions() and "ignored" not in analysis.notes
    is_cxx = compiler == "mpicxx"
    assert analysis.visits("*;scoped") == analysis.visits("*;work*") == is_cxx
    assert not analysis.paths("*;scoped;*")


def test_scorep_macros_can_be_left_empty():
    for program in [plain("scorep_user.c", *STRICT, HEADERS), scorep(wrapper=("--nouser",))]:
        assert "waitline_range" not in run("nm", program).stdout
        assert run(program, "all_macros").stdout == "00\n"
    run("gfortran", HEADERS, "-Wall", "-Werror", PROGRAMS / "scorep_user.F")
    assert run("./a.out").stdout == "00\n"


def test_our_scorep_header_comes_before_the_real_one():
    Path("real/scorep").mkdir(parents=True)
    Path("real/scorep/SCOREP_User.h").write_text("#error this one needs Score-P\n")
    run(WAITLINE, "--user", "mpicc", "-I", "real", "-E", PROGRAMS / "scorep_user.c")


@pytest.mark.parametrize("form", [["-ffixed-form"], ["-ffree-form", "-fdefault-integer-8"]])
def test_scorep_macros_in_fortran(form):
    analysis = measure(build("scorep_user.F", *form, "-Wall", "-Werror", compiler="gfortran"))
    assert analysis.output == "10\n" and "ignored" not in analysis.notes
    assert analysis.visits("*;cycle;named;later;*whole") == visits(analysis)["whole"] == 3
    assert analysis.visits("*;a name that fills all its line;attempt") == 1


def test_ranges_outlive_functions_and_cross():
    analysis = measure(scorep(), "crossed")
    assert visits(analysis).items() >= {"a": 1, "b": 1, "timer_start": 2, "timer_stop": 3}.items()
    for path in ["a;work", "a;b;work", "b;work", "work"]:
        assert analysis.visits(f"main;crossed;{path}") == 1
    assert near(inclusive(analysis, "a"), 0.04, 0.5) and near(inclusive(analysis, "b"), 0.04, 0.5)
    assert '"unknown" was ignored' in analysis.notes


def test_a_filter_leaves_a_range_out():
    Path("f").write_text("SCOREP_REGION_NAMES_BEGIN EXCLUDE a SCOREP_REGION_NAMES_END\n")
    analysis = measure(scorep(), "crossed", filter="f")
    assert analysis.visits("main;crossed;b;work") == analysis.visits("main;crossed;work") == 2
    assert '"a"' not in analysis.notes


def test_unbalanced_ranges_and_countless_names():
    analysis = measure(scorep(), "unbalanced", mode="profile")
    assert analysis.visits("main;unbalanced;jumped;work") == 1
    counts = visits(analysis)
    assert counts["never ended"] == 1000 and counts["(other regions)"] == 19000 - 9998
    assert "over 10000 names" in analysis.notes and "ignored" not in analysis.notes


@pytest.mark.parametrize(
    "kind, flag, steps", [(0, "NONE", 10), (DYNAMIC, "DYNAMIC", 30), (PHASE, "PHASE", 30)]
)
def test_a_phase_gives_the_steps(kind, flag, steps):
    analysis = measure(scorep(), "phases", kind, ranks=2)
    assert step_count() == steps
    assert near("pressure" in analysis.faults[0]["headline"], True, 0)
    definitions = run("otf2-print", "-G", "e/traces.otf2").stdout
    assert re.search(rf'REGION .* Name: "cycle".* Flags: \W?{flag}', definitions)
    Path("e/summary.bin").unlink()
    assert step_count() == steps


def test_scoped_regions():
    analysis = measure(build("scopes.cpp", "-O0", *STRICT))
    assert [analysis.visits(f"main;outer;round {round}") for round in range(3)] == [1, 1, 1]
    assert analysis.visits("main;outer") == 3 and analysis.visits("main;work*") == 2
    assert not [name for name in analysis.functions() if "waitline_scope" in name]
    run("g++", HEADERS, "-fsyntax-only", *STRICT, PROGRAMS / "scopes.cpp")


def nvtx_program(*flags, **how):
    nvcc = Path(shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc")
    folder = nvcc.resolve().parents[1] / "include"
    if not (folder / "nvtx3/nvToolsExt.h").exists():
        pytest.skip("NVTX's headers are not installed")
    return build("nvtx.c", f"-I{folder}", "-pthread", *flags, compiler="gcc", **how)


@pytest.mark.parametrize("is_wrapped", [True, False])
def test_nvtx_ranges(is_wrapped):
    alone = nvtx_program(wrapper=None)
    analysis = measure(nvtx_program("-O0")) if is_wrapped else observe(alone)
    output = analysis.output if is_wrapped else analysis.result.stdout
    assert output.startswith(run(alone).stdout)
    top = "main;" * is_wrapped
    for path in ["ascii", "ascii;wide é€", "ascii;wide é€;event", "ascii;solver:sweep"]:
        assert analysis.visits(top + path) == 3
    assert analysis.visits(f"{top}first;solver:event") == analysis.visits(f"{top}handed over") == 1
    assert analysis.paths(f"{top}solver:*") == {f"{top}solver:sweep", f"{top}solver:event"}
    assert near(inclusive(analysis, "handed over") < 0.2, True, 0)
    assert not analysis.paths("*nvtx*") and "had begun none" in analysis.notes


def test_nvtx_keeps_the_users_setting():
    for path in ["absent.so", ""]:
        assert "ascii" not in measure(nvtx_program("-O0"), NVTX_INJECTION64_PATH=path).functions()


def kokkos_program(**how):
    if not Path(KOKKOS[0][2:], "Kokkos_Core.hpp").exists():
        pytest.skip("Kokkos is not installed")
    return build("kokkos.cpp", "-O0", "-DOMPI_SKIP_MPICXX", *KOKKOS, **how)


def assert_kokkos_labels(analysis):
    for label in ["push particles", "energy", "offsets"]:
        assert analysis.visits(f"*step;{label}") == 20
    assert analysis.visits("*section;Unlabelled") == 2 and step_count() == 10
    assert not analysis.paths("*step;*ParallelFor*") | analysis.paths("*Tools::*")


def test_kokkos_labels():
    """One test for all that needs this program, which is slow to compile."""
    program = kokkos_program()
    analysis = measure(program, ranks=2)
    assert analysis.output == "4950\n"
    assert_kokkos_labels(analysis)

    tool = plain("kokkos_tool.c", "-shared", "-fPIC", compiler="gcc")
    for words, settings in [
        ([], {"KOKKOS_PROFILE_LIBRARY": tool}),
        ([], {"TOOL_IN_SOURCE": tool}),
        ([f"--kokkos-tools-library={tool}"], {}),
    ]:
        assert "own tool" in mpirun(1, program, *words, output="own", **settings).stdout
        assert "energy" not in Analysis("own").functions()


def test_kokkos_labels_without_a_rebuild():
    analysis = observe("mpirun", "-n", 2, kokkos_program(wrapper=None))
    assert analysis.result.stdout.startswith("4950\n") and analysis.result.stderr == ""
    assert_kokkos_labels(analysis)
    assert near("push particles" in analysis.faults[0]["headline"], True, 0)
    steps = [float(row["seconds"]) for row in table("e", "steps")]
    assert near(max(steps[-2:]) < 2 * sorted(steps)[10], True, 0)


def test_the_environment_names_no_tool():
    script = "import os; print([name for name in os.environ if name[:4] in ('NVTX', 'KOKK')])"
    alone = run(sys.executable, "-c", script).stdout
    assert observe(sys.executable, "-c", script).result.stdout.startswith(alone)


def test_a_resolver_may_call_getenv():
    library = plain("early_getenv.c", "-DLIBRARY", "-shared", "-fPIC", "-Wl,-z,now", compiler="gcc")
    assert observe(plain("early_getenv.c", library, compiler="gcc")).data["run"]["complete"]


@pytest.mark.parametrize("clang", [False, True])
def test_worksharing_loops(clang):
    analysis = measure(build("openmp.c", "-fopenmp", clang=clang), "worksharing")
    calls = {}
    for row in analysis.rows("visits", "*;work"):
        construct = row["callpath"].split(";")[-2]
        calls[construct] = calls.get(construct, 0) + row["value"]
    by_kind = sorted((name.split()[1], count) for name, count in calls.items())
    # libgomp is not called for the static loop.
    static = [("for", 6), ("parallel", 2)] if clang else [("parallel", 8)]
    assert by_kind == sorted([("for", 4), ("for", 5), ("for", 7), ("sections", 2), *static])
    lines = (PROGRAMS / "openmp.c").read_text().splitlines()
    line = lines.index("#pragma omp for schedule(dynamic) nowait") + 1
    # GCC has no line for the directive, so the loop gets its body's.
    assert visits(analysis)[f"!$omp for @openmp.c:{line if clang else line + 2}"] == 2
    assert not analysis.paths("*!$omp for *;!$omp*")
    definitions = run("otf2-print", "-G", "e/traces.otf2").stdout
    assert re.search(r'Name: "!\$omp for @.* Role: LOOP', definitions)


def test_python_regions():
    script = PROGRAMS / "annotated.py"
    alone = run(sys.executable, "-B", script, PYTHONPATH=ROOT / "share/python")
    assert alone.stdout == "6 Recursive. [0, 1, 2] 42\n" and not os.listdir()
    analysis = observe(sys.executable, "-B", script)
    assert analysis.result.stdout.startswith(alone.stdout)
    assert analysis.visits("outer é;inner") == 3 and inclusive(analysis, "inner") > 0.029
    assert analysis.visits("factorial;factorial;factorial") == analysis.visits("factorial") == 1
    assert analysis.visits("counting") == analysis.visits("awaiting") == 1
