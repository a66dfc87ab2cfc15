"""The default hooks stay out of small functions in loops, and in all others."""

import re
from pathlib import Path

import pytest

from harness import PROGRAMS, ROOT, SANITIZED, WAITLINE, build, measure, run

BENCH = ROOT / "tests/bench"
HELPERS = {"element", "magnitude", "forced"}
OTHERS = {"main", "update", "kept_apart", "open_loop", "long_loop", "long_copy", "outside_loops"}
OTHERS |= {"meet", "above_mpi"}


def functions(program):
    return {name for name in measure(program).functions() if not name.startswith(("MPI_", "("))}


def vectorised(*command):
    said = run(*command, "-O3", "-c", "-fopt-info-vec-optimized").stderr
    return set(re.findall(r":(\d+):\d+: optimized: loop vectorized", said))


def excluded(*command, program=WAITLINE):
    words = run(program, "--dry-run", *command).stdout
    return set(",".join(re.findall(r"exclude-function-list=(\S+)", words)).split(",")) - {""}


@pytest.mark.parametrize("compiler, source", [("gcc", "stencil.c"), ("gfortran", "contained.f90")])
def test_loops_are_vectorised_as_in_production(compiler, source):
    plain = vectorised(compiler, BENCH / source)
    assert plain - vectorised(WAITLINE, "--hooks=source", compiler, BENCH / source)
    assert plain <= vectorised(WAITLINE, compiler, BENCH / source)


@pytest.mark.parametrize("level", ["-O1", "-O2", "-O3", "-Os"])
def test_only_helpers_lose_their_hooks(level):
    assert functions(build("helpers.c", level)) == OTHERS


@pytest.mark.parametrize("flags, wrapper", [(["-O0"], []), ([], ["--hooks=source"])])
def test_other_settings_keep_every_function(flags, wrapper):
    assert functions(build("helpers.c", *flags, wrapper=wrapper)) == OTHERS | HELPERS


def test_a_filter_keeps_the_helper_that_it_names():
    Path("filter").write_text("SCOREP_REGION_NAMES_BEGIN EXCLUDE * INCLUDE main magnitude")
    wrapper = ["--filter", Path("filter").resolve()]
    assert functions(build("helpers.c", wrapper=wrapper)) == {"main", "magnitude"}


@pytest.mark.parametrize("level", ["-O2", "-O3"])
def test_a_helper_whose_name_is_part_of_another_takes_no_other_hook_along(level):
    analysis = measure(build("helpers.c", "-DELEMENT=at", level, "-Winline", "-Werror"))
    assert {name for name in analysis.functions() if "MPI_" not in name} == OTHERS
    assert analysis.visits("main") == analysis.visits("main;update") == 1
    assert analysis.visits("main;update;above_mpi;meet;MPI_Barrier") == 10
    assert analysis.visits("main;update;kept_apart") == 10


def test_the_wrapper_tells_where_it_cannot_keep_a_name():
    result = run(WAITLINE, "mpicc", "-O2", "-c", "-DELEMENT=mee", PROGRAMS / "helpers.c")
    assert "meet may count as its caller" in result.stderr and "rename mee" in result.stderr


def test_built_in_functions_are_small_and_rare_calls_are_not():
    Path("rare.c").write_text(
        """struct point { double x, y, z; };
        __attribute__((cold)) void checkpoint(void);
        static int bits(int x) { return __builtin_expect(x < 0, 0) ? 0 : __builtin_popcount(x); }
        static void clear(struct point *point) { *point = (struct point){0}; }
        static void seldom(int step) { if (step % 10 == 0) checkpoint(); }
        int all(struct point *points, int count) {
            int sum = 0;
            for (int i = 0; i < count; i++) { sum += bits(i); clear(points + i); seldom(i); }
            return sum;
        }"""
    )
    assert excluded("gcc", "-O2", "-c", "rare.c") == {"bits", "clear"}


def test_such_a_helper_is_still_vectorised():
    words = ["gcc", "-Dcell=wee", BENCH / "stencil.c"]
    assert vectorised(*words) <= vectorised(WAITLINE, *words) != set()


def test_a_contained_procedure_with_real_work_keeps_its_name():
    run(WAITLINE, "gfortran", "-O3", BENCH / "contained.f90", "-o", "contained")
    analysis = measure("./contained", 7)
    assert analysis.visits("*advance*") == 7 and not analysis.paths("*upwind*")


def test_each_source_of_a_command_is_asked_about():
    sources = [BENCH / "stencil.c", BENCH / "particles.c"]
    found = excluded("gcc", "-O2", "-c", *sources, program=SANITIZED)
    assert found == {"place", "cell", "neighbours", "coordinate", "interpolate"}


def test_whole_arrays_are_real_work():
    Path("arrays.f90").write_text(
        """module arrays
          real(8) :: a(100000), b(100000)
        contains
          subroutine wipe(); a = 0; end subroutine
          subroutine keep(); b = a; end subroutine
          subroutine fill(x); real(8) x(100000); x = 0; end subroutine
          subroutine three(x, y); real(8) x(3), y(3); x = y; end subroutine
          subroutine steps(n)
            do i = 1, n; call wipe(); call keep(); call fill(a); call three(a(i:), b); end do
          end subroutine
        end module
        """
    )
    assert excluded("gfortran", "-O2", "-c", "arrays.f90") == {"three"}


def test_asking_leaves_no_file_and_no_message():
    flags = ["-O2", "-Wall", "-MD", "-fstack-usage", "--coverage", "-save-temps=cwd"]
    assert run(WAITLINE, "gcc", *flags, "-c", BENCH / "stencil.c").stderr == ""
    assert {path.suffix for path in Path().iterdir()} == {".o", ".d", ".su", ".gcno", ".i", ".s"}
    assert {path.stem for path in Path().iterdir()} == {"stencil"}
