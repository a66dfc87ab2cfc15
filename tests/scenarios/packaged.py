"""The packaging under its real tools. tests/matrix/packaging provides them, and runs this."""

import itertools
import json
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest

from harness import BUILD, ROOT, finish, need, run, start
from installed import (
    VERSION,
    assert_records,
    build_with_cmake,
    check_example,
    check_kinds,
    install,
    make,
    rebuild,
)

TOOLS = Path(os.environ["PACKAGING_TOOLS"])
GENERATORS = ["Unix Makefiles", "Ninja"]
MODULE_COMMANDS = {
    "environment-modules": "usr/lib/*/modulecmd.tcl",
    "lmod": "usr/share/lmod/[0-9]*/libexec/lmod",
}


@pytest.fixture(autouse=True)
def no_other_waitline(monkeypatch: pytest.MonkeyPatch, clean_environment: None) -> None:
    """Lmod drops repeated folders, so there are none to begin with."""
    folders = dict.fromkeys(os.environ["PATH"].split(":"))
    monkeypatch.setenv("PATH", ":".join(name for name in folders if name != f"{BUILD}/bin"))


def make_example(tree: Path) -> None:
    shutil.copytree(tree / "share/waitline/examples/stencil", "stencil")
    run("make", "-C", "stencil", f"CC={tree}/bin/waitline mpicc", f"FC={tree}/bin/waitline mpif90")
    check_example(tree, "stencil")


# CMake 3.14 builds no Fortran with Ninja.
@pytest.mark.parametrize(
    "cmake, generator", [("3.14", GENERATORS[0]), *itertools.product(["system", "4"], GENERATORS)]
)
def test_cmake_versions(cmake: str, generator: str, monkeypatch: pytest.MonkeyPatch) -> None:
    if cmake[0].isdigit():
        Path("bin").mkdir()
        Path("bin/cmake").symlink_to(TOOLS / f"cmake-{cmake}/bin/cmake")
        monkeypatch.setenv("PATH", str(Path("bin").absolute()), prepend=":")
        assert f"version {cmake}." in run("cmake", "--version").stdout
    tree = install()
    check_kinds(tree, generator, "-DCMAKE_BUILD_TYPE=Debug")
    shutil.rmtree("out")
    example = f"{tree}/share/waitline/examples/stencil"
    build_with_cmake(example, f"-G{generator}", f"-DCMAKE_PREFIX_PATH={tree}")
    check_example(tree, "out")


@pytest.mark.parametrize("generator", GENERATORS)
@pytest.mark.parametrize("name", ["ccache", "timer"])
@pytest.mark.parametrize("way", ["rule", "variables"])
def test_cmake_keeps_a_launcher(way: str, name: str, generator: str) -> None:
    """A cache must get the compiler's real command, and any other launcher the wrapper's."""
    launcher = Path("my tools", name).absolute()
    launcher.parent.mkdir()
    launcher.write_text(f'#!/bin/sh\necho "$*" >>{Path.cwd()}/log\nexec "$@"\n')
    launcher.chmod(0o755)
    variables = [f"-DCMAKE_C_{tool}_LAUNCHER={launcher}" for tool in ("COMPILER", "LINKER")]
    check_kinds(install(), generator, *([f'-DRULE="{launcher}"'] if way == "rule" else variables))
    lines = Path("log").read_text().splitlines()
    for step in (r"-o \S*in_c.dir/main.c.o", "-o in_c"):
        command = next(line for line in lines if re.search(step + "( |$)", line))
        assert ("bin/waitline" in command) == (name == "timer")
        assert ("lib/waitline/link" in command) == (name == "ccache")


def write_project(text: str) -> None:
    Path("main.c").write_text("void work(void) {}\nint main(void) { work(); }\n")
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.14)\nproject(app C)\nadd_executable(app main.c)\n" + text
    )


def test_make_rebuilds_a_target_that_becomes_instrumented_or_plain() -> None:
    write_project("find_package(Waitline)\nif(MEASURE)\nwaitline_instrument(app)\nendif()\n")
    build_with_cmake(".", f"-DCMAKE_PREFIX_PATH={install()}")
    build_with_cmake(".", "-DMEASURE=ON")
    assert_records("out/app", "main", "work")
    assert "Building" not in rebuild()
    build_with_cmake(".", "-DMEASURE=OFF")
    assert "cyg_profile" not in run("nm", "out/app").stdout


@pytest.mark.parametrize(
    "line, complaint",
    [
        ("waitline_instrument(other)", "there is no target other"),
        ("waitline_instrument(Waitline::waitline)", "compiles nothing"),
        ("waitline_instrument(app FILTER absent)", "no filter file"),
        ("waitline_instrument(app HOOKS some)", "--hooks takes source"),
        ("waitline_instrument(app FILTER)", "Usage:"),
        ("waitline_instrument(app --verbose)", "Usage:"),
        ("waitline_instrument(app)\nwaitline_instrument(app)", "instrumented already"),
        ("find_package(Waitline 99 REQUIRED)", "requested version"),
        (f"find_package(Waitline 0.0.1...<{VERSION} REQUIRED)", "requested version"),
        (f"find_package(Waitline 0.0.1...{VERSION} REQUIRED)", None),
        (f"find_package(Waitline {VERSION} EXACT REQUIRED)", None),
    ],
)
def test_cmake_says_what_is_wrong(line: str, complaint: str | None) -> None:
    write_project(f"find_package(Waitline REQUIRED)\n{line}\n")
    words = ["cmake", "-S.", "-Bout", f"-DCMAKE_PREFIX_PATH={install()}"]
    said = " ".join(run(*words, status=1 if complaint else 0).stderr.split())
    assert complaint in said if complaint else said == ""


def with_modules(tool: str, folder: Path, script: str, **settings: str) -> list[str]:
    """The lines that the script prints."""
    (command,) = (TOOLS / tool).glob(MODULE_COMMANDS[tool])
    opening = f'set -e; module() {{ eval "$({command} bash "$@")"; }}\n'
    result = run("bash", "-c", opening + script, MODULEPATH=folder, HOME=Path.cwd(), **settings)
    return result.stdout.splitlines()


@pytest.mark.parametrize("is_linked", [False, True], ids=["in place", "linked"])
@pytest.mark.parametrize("tool", MODULE_COMMANDS)
def test_the_module_loads_and_unloads(tool: str, is_linked: bool) -> None:
    tree = install("my tree" if is_linked else "tree")
    folder = tree / "share/modulefiles"
    if is_linked:
        Path("site/waitline").mkdir(parents=True)
        Path("site/waitline", VERSION).symlink_to(folder / "waitline" / VERSION)
        folder = Path("site").absolute()
    script = """module load waitline
        command -v waitline; man -w waitline; pkg-config --modversion waitline
        cmake -S "$CMAKE_PREFIX_PATH/share/waitline/examples/stencil" -B out >&2
        module unload waitline
        echo "$PATH|$PKG_CONFIG_PATH|$CMAKE_PREFIX_PATH|$MANPATH" """
    manuals = {"MANPATH": "/usr/share/man"} if is_linked else {}
    assert with_modules(tool, folder, script, **manuals) == [
        f"{tree}/bin/waitline",
        f"{tree}/share/man/man1/waitline.1",
        VERSION,
        f"{os.environ['PATH']}|||{manuals.get('MANPATH', '')}",
    ]
    rebuild()
    check_example(tree, "out")


@pytest.mark.parametrize("tool", MODULE_COMMANDS)
def test_a_copied_module_says_so(tool: str) -> None:
    shutil.copytree(BUILD / "share/modulefiles", "site")
    script = 'module load waitline 2>&1 || true; echo "$PATH"'
    *said, path = with_modules(tool, Path("site").absolute(), script)
    assert "do not copy" in " ".join(" ".join(said).split()) and path == os.environ["PATH"]


def make_deb(*words: str, **settings: str) -> Path:
    make("deb", *words, **settings)
    return max(BUILD.glob("waitline_*.deb"), key=os.path.getmtime).rename(BUILD / "deb/made.deb")


def test_the_deb_is_clean_and_repeatable() -> None:
    words = ["DEB_VERSION=1.2-3site"]
    builder = {"DEBFULLNAME": "Site's builder", "DEBEMAIL": "builder@site.example"}
    first = make_deb(*words, **builder).read_bytes()
    usual = os.umask(0o077)
    deb = make_deb(*words, **builder)
    os.umask(usual)
    assert deb.read_bytes() == first
    fields = run("dpkg-deb", "--field", deb).stdout
    assert "Version: 1.2-3site\n" in fields and "Site's builder <builder@site.example>" in fields
    assert "libopen-trace-format2" in fields and "libglib2.0" in fields
    for line in run("dpkg-deb", "--contents", deb).stdout.splitlines():
        assert " root/root " in line and "modulefiles" not in line
    # The source has no such notice to pass on.
    known = "--suppress-tags=copyright-without-copyright-notice"
    assert run("lintian", "--fail-on=error,warning", known, make_deb()).stdout == ""


@pytest.fixture
def installed_deb() -> Iterator[None]:
    if os.getuid() != 0 or run("dpkg", "--status", "waitline", status=None).returncode == 0:
        pytest.skip("this needs root, on a system without Waitline's package")
    apt = ["apt-get", "--yes", "-o", "DPkg::Lock::Timeout=60"]
    run(*apt, "install", make_deb())
    yield
    run(*apt, "purge", "waitline")
    assert not [*Path("/usr").glob("*/waitline*"), *Path("/usr/share").glob("*/waitline*")]


def test_the_deb_runs_the_example(installed_deb: None) -> None:
    make_example(Path("/usr"))
    assert run("pkg-config", "--modversion", "waitline").stdout == f"{VERSION}\n"
    run("make", "-B", "-C", "stencil", "stencil")
    assert "react (stencil.c:" in run(*"waitline run mpirun -n 2 stencil/stencil".split()).stdout
    for experiment in Path().glob("waitline_*"):
        shutil.rmtree(experiment)
    build_with_cmake("stencil")
    check_example(Path("/usr"), "out")


def configure_spack() -> None:
    """Spack gets every dependency from the system, and has nowhere to download from."""
    debian_names = {
        "capstone": "libcapstone-dev",
        "elfutils": "libdw-dev",
        "glib": "libglib2.0-dev",
        "gmake": "make",
        "jansson": "libjansson-dev",
        "libarchive": "libarchive-dev",
        "libiberty+pic": "libiberty-dev",
        "libmicrohttpd": "libmicrohttpd-dev",
        "metis": "libmetis-dev",
        "otf2": "libopen-trace-format2-dev",
        "pkgconf": "pkg-config",
        "python": "python3",
        "xxhash": "libxxhash-dev",
        "zlib": "zlib1g-dev",
    }
    packages: dict[str, object] = {
        virtual: {"buildable": False} for virtual in ("pkgconfig", "zlib-api")
    }
    for spec, package in debian_names.items():
        whole = run("dpkg-query", "-W", "-f", "${source:Upstream-Version}", package).stdout
        version = re.findall(r"\d+(?:\.\d+)*", whole)[0]
        external = {"spec": f"{spec}@={version}", "prefix": "/usr"}
        packages[spec.split("+")[0]] = {"buildable": False, "externals": [external]}
    here = Path.cwd()
    sections = {
        "packages": packages,
        "bootstrap": {"enable": False},
        "config": {"install_tree": {"root": f"{here}/store"}, "build_stage": [f"{here}/stage"]},
    }
    Path("settings").mkdir()
    for name, section in sections.items():
        Path(f"settings/{name}.yaml").write_text(json.dumps({name: section}))
    Path("settings/mirrors.yaml").write_text("mirrors:: {}\n")


def test_spack_installs_the_branch_main() -> None:
    need("spack")
    configure_spack()

    def spack(*words: object) -> str:
        places = {"SPACK_USER_CONFIG_PATH": "settings", "SPACK_USER_CACHE_PATH": "cache"}
        settings = {name: Path(place).absolute() for name, place in places.items()}
        result = finish(start("spack", *words, **settings), seconds=1200)
        assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
        return str(result.stdout)

    spack("repo", "add", ROOT / "share/packaging/spack")
    spack("compiler", "find")
    spack("audit", "packages", "waitline")
    assert "libmicrohttpd" in spack("spec", "waitline")
    spack("install", "--no-cache", "waitline~view%gcc")
    tree = Path(spack("location", "--install-dir", "waitline").strip())
    assert not (tree / "libexec/waitline/waitline-viewer").exists()
    make_example(tree)
