"""The wrapper in real builds."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import BUILD, CLANG, PROGRAMS, ROOT, WAITLINE, Analysis, build, measure, need, run

HELLO = """#include <mpi.h>
#include <stdio.h>
__attribute__((noinline)) void greet(void) { puts("hello"); }
int main(void) { MPI_Init(0, 0); greet(); MPI_Finalize(); }
"""


@pytest.fixture(autouse=True)
def sources(own_directory):
    Path("hello.c").write_text(HELLO)
    Path("plain.c").write_text("int main(void) { return 0; }\n")


def assert_hello(program="./a.out"):
    analysis = measure(program)
    assert analysis.output == "hello\n"
    assert analysis.visits("main;greet") == analysis.visits("main;MPI_Init") == 1


@pytest.mark.parametrize(
    "arguments",
    [
        "-E hello.c",
        "-M hello.c",
        "-S -O2 plain.c -o -",
        "--version",
        "--showme",
        "--showme:link",
        "-c missing.c",
        "-dumpversion",
        "",
    ],
)
def test_queries_and_failures_are_the_compiler_s_own(arguments):
    ours, theirs = (
        run(*prefix, "mpicc", *arguments.split(), status=None) for prefix in ([WAITLINE], [])
    )
    assert (ours.returncode, ours.stdout, ours.stderr) == (
        theirs.returncode,
        theirs.stdout,
        theirs.stderr,
    )


@pytest.mark.parametrize("compiler", [{}, CLANG], ids=["gcc", "clang"])
def test_awkward_arguments(compiler):
    need(compiler.get("OMPI_CC", "gcc"))
    Path("my dir").mkdir()
    Path("my dir/a $(b).c").write_text(HELLO.replace('"hello"', "WORDS"))
    Path("empty.s").write_text('.section .note.GNU-stack,"",@progbits\n')
    Path("options").write_text("-Werror\r\n'my dir/a $(b).c' -o a.o\r\n")
    run(
        WAITLINE,
        "mpicc",
        "-c",
        "@options",
        "-O2",
        "-pipe",
        '-DWORDS="hel" "lo"',
        "-MD",
        "-MF",
        "a.d",
        **compiler,
    )
    run(WAITLINE, "mpicc", "-c", "-Werror", "empty.s", **compiler)
    result = run(WAITLINE, "mpicc", "-Werror", "a.o", "empty.o", "-l", "m", **compiler)
    assert result.stderr == "" and Path("a.d").read_text().startswith("a.o: my")
    assert_hello()


def test_source_from_stdin():
    subprocess.run([WAITLINE, "mpicc", "-O2", "-x", "c", "-"], input=HELLO, text=True, check=True)
    assert_hello()


@pytest.mark.parametrize(
    "flags",
    [
        "-O2 -flto",
        "-Wl,--as-needed",
        "-no-pie -fno-pie",
        "-O2 -D_FORTIFY_SOURCE=2",
        "-pg",
        "-ffunction-sections -Wl,--gc-sections",
    ],
)
@pytest.mark.parametrize("hooks", ["source", "after-inlining"])
def test_link_flags(flags, hooks):
    run(WAITLINE, f"--hooks={hooks}", "mpicc", *flags.split(), "-c", "hello.c")
    run(WAITLINE, f"--hooks={hooks}", "mpicc", *flags.split(), "hello.o")
    assert_hello()


def test_mpi_by_hand_and_no_mpi_at_all():
    flags = run("mpicc", "--showme").stdout.split()[1:]
    run(WAITLINE, "gcc", "hello.c", *flags)
    assert_hello()
    run(WAITLINE, "gcc", "plain.c", "-o", "plain")
    assert "libmpi" not in run("ldd", "plain").stdout
    subprocess.run(["./plain"], env={}, check=True)
    assert Analysis("waitline_plain_1_trace").visits("main") == 1


def test_mpi_called_only_from_a_library_that_was_not_wrapped():
    run("mpicc", "-shared", "-fPIC", "-Dmain=inner", "hello.c", "-o", "libinner.so")
    Path("outer.c").write_text("int inner(void);\nint main(void) { inner(); }\n")
    run(WAITLINE, "gcc", "outer.c", "-L.", "-linner", "-Wl,-rpath,$ORIGIN")
    assert measure("./a.out").visits("main;MPI_Init") == 1


def test_only_a_library_is_wrapped():
    run(WAITLINE, "mpicc", "-shared", "-fPIC", "-Dmain=inner", "hello.c", "-o", "libinner.so")
    Path("outer.c").write_text("int inner(void);\nint main(void) { inner(); }\n")
    run("gcc", "outer.c", "-L.", "-linner", "-Wl,-rpath,$ORIGIN")
    analysis = measure("./a.out")
    assert analysis.visits("inner;greet") == analysis.visits("inner;MPI_Init") == 1


@pytest.mark.parametrize(
    "words", [["--hooks=source", "gcc"], ["--hooks=after-inlining", "gcc"], ["clang"]]
)
def test_linking_without_the_wrapper_says_so(words):
    need(words[-1])
    run(WAITLINE, *words, "-c", "plain.c", PROGRAMS / "library.c")
    run(words[-1], "plain.o", "library.o")
    assert run("./a.out").stderr.count("linked without it") == 1


def test_static_linking_says_so():
    assert "-static" in run(WAITLINE, "gcc", "-static", "plain.c").stderr
    run("./a.out")
    assert not list(Path().glob("waitline_*"))


def test_what_links_without_the_wrapper_links_with_it():
    Path("inline.c").write_text(
        """#include <immintrin.h>
        #include <string.h>
        inline int twice(int x) { return 2 * x; }
        int main(int count, char **words) { char copy[4096]; strcpy(copy, words[0]);
            return twice(_mm_cvtsi128_si32(_mm_set1_epi32(count - 1))) + !*copy; }"""
    )
    run(WAITLINE, "gcc", "-std=c99", "-O2", "-D_FORTIFY_SOURCE=2", "inline.c")
    assert measure("./a.out").functions() == {"main"}
    assert measure(build("exceptions.cpp", "-std=c++20", "-O0")).visits("*;third(int)") == 3


def test_autoconf_and_ccache():
    need("autoconf")
    need("ccache")
    Path("configure.ac").write_text(
        """AC_INIT([hello], [1])
        AC_PROG_CC
        AC_CHECK_FUNC([MPI_Init], [], [AC_MSG_ERROR([no MPI])])
        AC_CHECK_FUNC([GOMP_barrier], [AC_MSG_ERROR([OpenMP from nowhere])])
        AC_RUN_IFELSE([AC_LANG_PROGRAM()], [], [AC_MSG_ERROR([cannot run])])
        AC_CONFIG_FILES([Makefile])
        AC_OUTPUT""".replace(
            "\n        ", "\n"
        )
    )
    Path("Makefile.in").write_text(
        "a.out: hello.c\n\t./config.status --recheck\n"
        "\t@CC@ @CFLAGS@ -c hello.c\n\t@CC@ hello.o\n"
    )
    run("autoconf")
    cache = {"CCACHE_DIR": Path("cache").absolute()}
    run("./configure", "CC=waitline ccache mpicc", **cache)
    run("make", **cache)
    assert not list(Path().glob("waitline_*"))
    assert_hello()


def test_cmake_with_a_one_word_compiler():
    need("cmake")
    Path("CMakeLists.txt").write_text(
        """cmake_minimum_required(VERSION 3.13)
        project(hello C)
        find_package(MPI REQUIRED)
        try_run(STATUS BUILT ${CMAKE_BINARY_DIR} ${CMAKE_SOURCE_DIR}/plain.c)
        add_executable(hello hello.c)
        target_link_libraries(hello MPI::MPI_C)"""
    )
    run("cmake", "-S.", "-Bout", "-DCMAKE_C_COMPILER=waitline-mpicc")
    os.utime("CMakeLists.txt")
    run("cmake", "--build", "out")
    assert not list(Path().rglob("waitline_*"))
    assert_hello("out/hello")


def test_options_and_usage():
    assert run(WAITLINE, "--version").stdout.startswith("waitline 0.")
    for command in ([], ["analyze"], ["score"], ["report"], ["export"], ["run"]):
        assert "Usage:" in run(WAITLINE, *command, "--help").stdout
        assert run(WAITLINE, *command, status=2).stderr.count("\n") == 1
        assert run(WAITLINE, *command, "--nonsense", "x", status=2).stderr.count("\n") == 1
    assert "cannot run no-such-cc" in run(WAITLINE, "no-such-cc", "plain.c", status=127).stderr
    assert "-finstrument-functions" in run(WAITLINE, "--dry-run", "gcc", "plain.c").stdout
    assert not Path("a.out").exists()
    verbose = run("waitline-gcc", "plain.c", wrapper_options="--verbose --hooks=none").stderr
    assert "libwaitline" in verbose and "-finstrument" not in verbose


def test_an_installed_tree_can_be_moved():
    run(
        "make",
        "-C",
        ROOT,
        f"BUILD={os.path.relpath(BUILD, ROOT)}",
        "install",
        "PREFIX=/opt/w",
        f"DESTDIR={Path.cwd()}/stage",
    )
    shutil.move("stage/opt/w", "moved")
    waitline = Path("moved/bin/waitline").absolute()
    shutil.copytree("moved/share/waitline/examples/stencil", "stencil")
    run("make", "-C", "stencil", f"CC={waitline} mpicc", f"FC={waitline} mpif90")
    assert str(BUILD) not in run("ldd", "stencil/stencil").stdout
    for program, cause in (("stencil", "react"), ("stencil_f", "plate::react")):
        output = run("mpirun", "-n", 4, f"stencil/{program}", 300).stdout
        assert output.startswith("Total heat after 300 steps: ")
        analysis = Analysis(f"waitline_{program}_4_trace", program=waitline)
        assert (cause, 2) in [(found["function"], found["rank"]) for found in analysis.findings]
