"""What the runtime records of functions and threads, under each kind of hook."""

import subprocess
from pathlib import Path

import pytest

from harness import PROGRAMS, ROOT, WAITLINE, Analysis, build, entered, events, measure, near, run

ON_ARM = subprocess.getoutput("gcc -dumpmachine").startswith("aarch64")
SOURCE = {"wrapper": ("--hooks=source",)}
AFTER_INLINING = {"wrapper": ("--hooks=after-inlining",)}
each_hook = pytest.mark.parametrize(
    "how", [SOURCE, AFTER_INLINING, {"clang": True}], ids=["source", "after-inlining", "clang"]
)
each_compiler = pytest.mark.parametrize("clang", [False, True], ids=["gcc", "clang"])


def lifetimes(how, *arguments, **settings):
    return measure(build("lifetimes.c", **how), *arguments, **settings)


@each_hook
def test_longjmp_closes_the_frames_it_skips(how):
    analysis = lifetimes(how, "jumps")
    assert analysis.paths("main*;leaf") == {"main;jumps;leaf"}
    assert analysis.visits("main;jumps;leaf") == 3 and analysis.visits("*;jump") == 6
    assert analysis.visits("before_main;leaf") == analysis.visits("after_main;leaf") == 1


def test_exit_deep_in_the_stack():
    analysis = lifetimes(SOURCE, "exits")
    assert analysis.visits("main;exits;deep;inlined_jumper;quit") == 1
    assert analysis.data["run"]["complete"]


def test_five_thousand_threads_with_few_descriptors():
    analysis = measure(
        "sh", "-c", 'ulimit -n 256 && exec "$0" threads 5000', build("lifetimes.c"), sample_hz=100
    )
    assert analysis.visits("short_thread;deep;inlined_jumper;end_thread") == 5000
    assert analysis.visits("endless_thread;leaf") > 0
    assert analysis.data["usage"][0]["peak_resident_bytes"] < 64 << 20


@each_hook
def test_signal_handlers_and_errno(how):
    analysis = lifetimes(how, "handlers", throttle="off", memory="256k")
    assert analysis.visits("main;handlers;leaf") == 500000
    assert analysis.paths("*on_alarm;*") == analysis.paths("*on_alarm;(waitline *)")


def test_the_program_s_own_malloc():
    analysis = measure(build("own_malloc.c", "-fno-builtin"))
    assert analysis.visits("main;allocate;*take") == 100


@each_hook
def test_deep_recursion_counts_its_time_once(how):
    analysis = lifetimes(how, "recursion")
    assert analysis.visits("*descend") == 100000 and len(analysis.paths()) < 120
    assert 0.1 <= analysis.sum("time", "*descend") <= analysis.data["run"]["seconds"]
    Path("e/summary.bin").unlink()
    assert Analysis().paths("main*") == analysis.paths("main*")


def test_children_leave_the_parent_s_data_whole():
    analysis = lifetimes(SOURCE, "children")
    assert analysis.visits("main;children;leaf") == 5000
    assert len(entered()) == analysis.visits("*")
    assert [path.name for path in Path().iterdir()] == ["e"]


@pytest.mark.parametrize("hooks", ["source", "after-inlining"])
def test_libraries_that_take_turns_at_one_address(hooks):
    for name in ("first", "other"):
        run(
            WAITLINE,
            f"--hooks={hooks}",
            "gcc",
            "-O2",
            "-shared",
            "-fPIC",
            "-Wl,--no-undefined",
            f"-DNAME={name}",
            PROGRAMS / "library.c",
            "-o",
            f"lib{name}.so",
        )
    analysis = lifetimes(SOURCE, "libraries")
    assert analysis.visits("*;call_library;first;helper") == 2
    assert analysis.visits("*;call_library;other;helper") == 1


def test_static_functions_of_one_name_and_a_stripped_binary():
    Path("main.c").write_text(
        "void first(void);\n\nstatic void helper(void) { first(); }\n"
        "int main(void) { helper(); }\n"
    )
    run(WAITLINE, "gcc", "-pie", "-fPIE", "main.c", PROGRAMS / "library.c", "-o", "app")
    measure("./app")
    Path("app").rename("moved")
    places = {
        (Path(row["file"]).name, row["line"])
        for row in Analysis().data["functions"]
        if row["function"] == "helper"
    }
    assert places == {("main.c", 3), ("library.c", 8)}
    run("strip", "moved")
    names = measure("./moved").functions()
    assert len(names) == 4 and all(name.startswith("moved+0x") for name in names)


@each_hook
def test_exceptions_and_cxx_names(how):
    analysis = measure(build("exceptions.cpp", "-std=c++20", **how))
    assert analysis.output == "thrown\n" * 3
    assert analysis.visits("main;first(int);second(int);third(int)") == 3
    assert analysis.visits("main;afterwards()") == analysis.visits("*afterwards()", thread=0) == 3
    assert analysis.visits("*afterwards()", thread=1) == 1
    assert analysis.visits("main;shapes::Grid<double>::operator[](int)") == 1000


def openmp(scenario, clang):
    analysis = measure(build("openmp.c", "-fopenmp", clang=clang), scenario)
    analysis.assert_all_matched()
    return analysis


@each_compiler
def test_nested_teams(clang):
    analysis = openmp("nested", clang)
    inner = "main;nested;!$omp parallel @openmp.c:*;!$omp parallel @openmp.c:*"
    assert analysis.visits(f"{inner};work") == 8
    assert near(analysis.sum("omp_barrier_wait", f"{inner};*"), 0.24)
    assert len(events("e", "THREAD_FORK")) == len(events("e", "THREAD_JOIN")) == 6
    assert near(analysis.data["run"]["threads"], 4, slack=0)


@each_compiler
def test_teams_of_changing_size(clang):
    analysis = openmp("sizes", clang)
    assert [analysis.visits("main;sizes;*;work", thread=thread) for thread in range(2)] == [6, 5]
    assert analysis.visits("*;work") == 15 and near(analysis.data["run"]["threads"], 4, slack=0)
    assert near(analysis.sum("omp_barrier_wait", thread=0), 0.2)


@each_compiler
def test_tasks_in_a_barrier_are_no_waiting(clang):
    analysis = openmp("tasks", clang)
    assert analysis.visits("*;!$omp task @openmp.c:*;work") == 8
    assert analysis.sum("omp_barrier_wait") < 0.06


@each_compiler
def test_loops_and_critical_sections(clang):
    analysis = openmp("loops", clang)
    assert analysis.output == "9910\n"
    assert analysis.visits("main;loops;!$omp parallel*;!$omp for*;!$omp critical @open*") == 100


def test_outlined_bodies_are_no_functions():
    analysis = measure(build("openmp.c", "-fopenmp", **AFTER_INLINING), "tasks")
    assert {name for name in analysis.functions() if not name.startswith("!$omp")} == {
        "main",
        "tasks",
        "work",
    }


def test_user_regions_and_pauses():
    analysis = measure(build("regions.c"))
    assert analysis.paths("main*") == {
        "main",
        "main;phase",
        "main;phase;work",
        "main;phase;forgetful",
        "main;phase;forgetful;never ended",
        "main;phase;forgetful;never ended;work",
    }
    assert analysis.visits("main;phase;work") == analysis.visits("main;phase") == 1
    assert analysis.sum("time") < 0.25 and "paused" in analysis.notes


def test_user_regions_compile_to_nothing():
    program = build("regions.c", f"-I{ROOT}/share/include", "-Wall", "-Werror", wrapper=None)
    assert "waitline" not in run("nm", program).stdout
    run("gfortran", "-Wall", "-Werror", "-c", ROOT / "share/include/waitline.F90")
