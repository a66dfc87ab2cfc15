"""pkg-config and CMake find a tree that was moved. packaged.py has the slower checks."""

import shlex
from pathlib import Path

from harness import need, run
from installed import VERSION, check_kinds, install


def test_pkg_config_finds_the_header_and_the_wrapper() -> None:
    tree = install()

    def ask(option: str) -> list[str]:
        answer = run("pkg-config", option, "waitline", PKG_CONFIG_PATH=tree / "lib/pkgconfig")
        return shlex.split(answer.stdout)

    assert ask("--modversion") == [VERSION] and ask("--libs") == []
    run("gcc", "-fsyntax-only", *ask("--cflags"), "-include", "waitline.h", "-xc", "/dev/null")
    assert Path(*ask("--variable=wrapper")).samefile(tree / "bin/waitline")
    assert Path(*ask("--variable=fortran_source")).is_file()
    assert Path(*ask("--variable=filterdir"), "mpi-only.filter").is_file()


def test_cmake_instruments_only_the_named_targets_and_keeps_ccache() -> None:
    need("ccache")
    cache = str(Path("cache").absolute())
    launcher = "-DCMAKE_C_COMPILER_LAUNCHER=ccache"
    check_kinds(install(), "Ninja", launcher, CCACHE_DIR=cache, CCACHE_LOGFILE=f"{cache}.log")
    lines = Path("cache.log").read_text().splitlines()
    commands = [line for line in lines if "Command line:" in line and "in_c.dir" in line]
    assert any("-finstrument-functions" in command for command in commands)
