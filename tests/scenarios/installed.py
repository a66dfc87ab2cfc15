"""An installed tree, and CMake projects that use one, for the tests of the packaging."""

import os
import shutil
from pathlib import Path

from harness import BUILD, PROGRAMS, ROOT, Analysis, mpirun, need, run

FILTER = "SCOREP_REGION_NAMES_BEGIN\nEXCLUDE {}\nSCOREP_REGION_NAMES_END\n"
VERSION = run(BUILD / "bin/waitline", "--version").stdout.split()[1]


def make(*words: str, **settings: str) -> None:
    run("make", "-C", ROOT, f"BUILD={os.path.relpath(BUILD, ROOT)}", *words, **settings)


def install(name: str = "my tree") -> Path:
    """It is staged for one place, and moved to another."""
    make("install", "PREFIX=/opt/w", f"DESTDIR={Path.cwd()}/stage")
    return Path("stage/opt/w").rename(Path.cwd() / name)


def build_with_cmake(source: str, *options: str, **settings: str) -> str:
    need("cmake")
    run("cmake", "-S", source, "-Bout", *options, **settings)
    return rebuild(**settings)


def rebuild(**settings: str) -> str:
    result = run("cmake", "--build", "out", **settings)
    return result.stdout + result.stderr


def check_example(tree: Path, folder: str) -> None:
    """The programs in the folder use this tree, and record each call."""
    for program, function in (("stencil", "react"), ("stencil_f", "plate::react")):
        libraries = run("ldd", f"{folder}/{program}").stdout
        assert f"=> {tree}/lib/waitline/libwaitline.so.1" in libraries, libraries
        assert mpirun(2, f"{folder}/{program}", 20).stdout.startswith("Total heat after 20 steps")
        analysis = Analysis(f"waitline_{program}_2_trace", program=tree / "bin/waitline")
        assert analysis.visits(f"*;{function}") == 40


def assert_records(program: str, *expected: str) -> None:
    assert run(program).stderr.count("linked without") == 0
    (experiment,) = Path().glob("waitline_*_trace")
    functions = Analysis(experiment).functions()
    shutil.rmtree(experiment)
    assert functions == set(expected), functions


def check_kinds(tree: Path, generator: str, *options: str, **settings: str) -> None:
    """Builds tests/programs/cmake, and sees what each of its programs records."""
    need("ninja" if generator == "Ninja" else "make")
    shutil.copytree(PROGRAMS / "cmake", "my project")
    rules = Path("my project/my rules.filter")
    rules.write_text(FILTER.format("second"))
    options = (f"-G{generator}", f"-DCMAKE_PREFIX_PATH={tree}", *options)
    printed = build_with_cmake("my project", *options, **settings)
    assert printed.count(f"{tree}/lib/waitline/link/libwaitline.so.1") == 1, "only one is verbose"

    assert "waitline" not in run("nm", "out/plain").stdout
    assert "libwaitline" not in run("readelf", "-d", "out/plain").stdout
    assert_records("out/in_c", "main", "phase", "first", "part")
    assert_records("out/in_fortran", "main", "in_fortran", "phase", "work")
    # CMake rewrites the search path when it installs.
    run("cmake", "-DCMAKE_INSTALL_PREFIX=installed", "-P", "out/cmake_install.cmake")
    assert_records("installed/in_cxx", "phase", "part")

    rules.write_text(FILTER.format("first"))
    assert "in_fortran.dir/main.f90.o" not in rebuild(**settings)
    assert_records("out/in_c", "main", "phase", "second", "part")
