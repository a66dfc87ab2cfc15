"""Planted values under the compilers that tests/matrix/compilers installs. It runs this file."""

import os
from pathlib import Path

import pytest

from harness import PROGRAMS, WAITLINE, measure, need, observe, run
from planted import NO_HOOKS, assert_hooked, assert_sampled, build_planted
from stand_in_cuda import SOURCES, Trace, cuda_folder, line_of

MATRIX = Path(os.environ["COMPILER_MATRIX"])
GNU = "bin/x86_64-conda-linux-gnu-"
COMPILERS = {
    "gcc-8": {".c": f"{GNU}gcc", ".cpp": f"{GNU}g++", ".F90": f"{GNU}gfortran"},
    "gcc-16": {".c": f"{GNU}gcc", ".cpp": f"{GNU}g++", ".F90": f"{GNU}gfortran"},
    "clang-9": {".c": "bin/clang", ".cpp": "bin/clang++"},
    "clang-23": {".c": "bin/clang", ".cpp": "bin/clang++"},
    "intel": {".c": "bin/icx", ".cpp": "bin/icpx"},
    "flang": {".F90": "bin/flang"},
}
# Debian's mpif90 insists on libraries of its own.
DRIVERS = {".c": "mpicc", ".cpp": "mpicxx", ".F90": "mpicc"}
WIDE = ["-fdefault-integer-8", "-fdefault-real-8"]
HUGE = ["-mcmodel=medium", "-DHUGE_DATA"]


def having(*suffixes: str) -> list[tuple[str, str]]:
    return [(name, end) for name, known in COMPILERS.items() for end in suffixes if end in known]


def behind_open_mpi(name: str, suffix: str) -> dict[str, object]:
    """These compilers link against an older glibc than the system's MPI was built for."""
    variable = "OMPI_CXX" if suffix == ".cpp" else "OMPI_CC"
    search_path = f"{MATRIX}/gcc-16/lib:{MATRIX / name}/lib"
    folders = run("mpicc", "--showme:libdirs").stdout.split()
    folders.append(f"/usr/lib/{run('gcc', '-print-multiarch').stdout.strip()}")
    libraries = {".c": [], ".cpp": ["mpi_cxx"], ".F90": ["mpi_mpifh"]}[suffix] + ["mpi"]
    paths = [
        next(str(path) for folder in folders if (path := Path(folder, f"lib{library}.so")).exists())
        for library in libraries
    ]
    return {
        variable: MATRIX / name / COMPILERS[name][suffix],
        "OMPI_LDFLAGS": f"-Wl,--allow-shlib-undefined -Wl,-rpath,{search_path}",
        "OMPI_LIBS": " ".join(paths),
    }


@pytest.mark.parametrize("hooks", [(), ("--hooks=source",), ("--hooks=after-inlining",)], ids=str)
@pytest.mark.parametrize("name, suffix", having(".c", ".cpp", ".F90"))
def test_planted_values(name: str, suffix: str, hooks: tuple[str, ...]) -> None:
    flags = ["-O2", "-fno-inline"] if "gcc" in name and suffix == ".F90" else ["-O2"]
    settings = behind_open_mpi(name, suffix)
    said = build_planted(DRIVERS[suffix], suffix, *flags, wrapper=hooks, **settings)
    lacks_them = hooks == ("--hooks=after-inlining",) and name in ("gcc-8", "flang")
    assert said.count("has source hooks") == said.count("waitline:") == lacks_them
    functions = assert_hooked().functions()
    assert {".c": "dawdle", ".cpp": "dawdle(int)", ".F90": "work::dawdle"}[suffix] in functions


@pytest.mark.parametrize("name, suffix", having(".c", ".F90"))
def test_wide_numbers_huge_data_and_traps(name: str, suffix: str) -> None:
    flags = ["-O2", *HUGE, *(WIDE if suffix == ".F90" else [])]
    if "gcc" in name and suffix == ".F90":
        flags += ["-ffpe-trap=invalid,zero,overflow", "-fno-inline"]
    build_planted(DRIVERS[suffix], suffix, *flags, **behind_open_mpi(name, suffix))
    assert_hooked(sample_hz=1000)


@pytest.mark.parametrize("name, suffix", having(".c"))
def test_link_time_optimisation_inline_functions_and_a_filter(name: str, suffix: str) -> None:
    compiler = MATRIX / name / COMPILERS[name][suffix]
    Path("twice.h").write_text("inline int twice(int x) { return 2 * x; }\n")
    Path("use.c").write_text(
        """#include "twice.h"
        volatile int sink;
        __attribute__((noinline)) void kept(void) { sink = twice(sink); }
        __attribute__((noinline)) void dropped(void) { sink *= 3; }
        int main(void) { kept(); dropped(); return sink; }"""
    )
    Path("filter").write_text("SCOREP_REGION_NAMES_BEGIN EXCLUDE dropped SCOREP_REGION_NAMES_END")
    # conda-forge's Clang has no plugin for the linker.
    for flags in [[]] if "clang" in name else [[], ["-flto"]]:
        for step in (["-c", "use.c"], ["use.o"]):
            result = run(WAITLINE, "--filter=filter", compiler, "-O2", "-Werror", *flags, *step)
            assert result.stderr == ""
        assert measure("./a.out").paths() >= {"main;kept"}
        assert "dropped" not in measure("./a.out").functions()


# Built by that Clang 9, the program crashes in std::thread even without Waitline.
@pytest.mark.parametrize("name", [name for name, _ in having(".cpp") if name != "clang-9"])
def test_exceptions(name: str) -> None:
    settings = behind_open_mpi(name, ".cpp")
    run(WAITLINE, "mpicxx", "-pthread", "-O2", PROGRAMS / "exceptions.cpp", **settings)
    assert measure("./a.out").visits("*;third(int)") == 3


def test_intel_keeps_its_optimisation_and_its_processor_flags() -> None:
    settings = behind_open_mpi("intel", ".c")
    assert "waitline:" not in build_planted("mpicc", ".c", "-xHost", **settings)
    assert "__cyg_profile_func_enter" in run("nm", "planted.o").stdout
    assert "-g1" not in run(WAITLINE, "--dry-run", "mpicc", "-c", "planted.c", **settings).stdout


def test_intel_keeps_its_own_mathematics() -> None:
    Path("root.c").write_text("#include <math.h>\nint main(int n, char **w) { return cbrt(n); }\n")
    run(WAITLINE, MATRIX / "intel/bin/icx", "-O2", "root.c")
    assert "cbrt@GLIBC" not in run("nm", "a.out").stdout
    run("./a.out", status=1)


def test_intel_with_code_for_a_device() -> None:
    Path("kernel.cpp").write_text(
        """#include <sycl/sycl.hpp>
        __attribute__((noinline)) void launch() { sycl::queue().single_task([] {}).wait(); }
        __attribute__((noinline)) int host(int count) { return count - 1; }
        int main(int count, char **) { if (count > 1) launch(); return host(count); }"""
    )
    folder = MATRIX / "intel"
    run(WAITLINE, folder / "bin/icpx", "-fsycl", "-O2", "kernel.cpp", f"-Wl,-rpath,{folder}/lib")
    assert measure("./a.out").visits("main;host(int)") == 1


def test_a_flang_without_hooks() -> None:
    need("flang-new-19")
    settings = {**behind_open_mpi("flang", ".F90"), "OMPI_CC": "flang-new-19"}
    assert build_planted("mpicc", ".F90", "-O2", *WIDE, **settings).count(NO_HOOKS) == 1
    assert_sampled()


@pytest.mark.parametrize("flags", ["-O0", "-O2 -rdc=true -ccbin g++"])
def test_nvcc(flags: str) -> None:
    need("nvcc")
    mpi = [word for word in run("mpicxx", "--showme").stdout.split() if word[:2] in "-I -L -l"]
    Path("kernel.h").write_text("__global__ void kernel(int *cell) { *cell = 1; }\n")
    assert build_planted("nvcc", ".cu", *flags.split(), "-include", "kernel.h", *mpi) == ""
    assert_hooked()


@pytest.mark.parametrize("wrapper", [[WAITLINE], []], ids=["wrapped", "plain"])
@pytest.mark.parametrize("flags", ["-O0", "-O2 -ccbin mpicxx"])
def test_nvcc_launches_have_the_programs_lines(flags: str, wrapper: list[Path]) -> None:
    need("nvcc")
    folder = cuda_folder()
    linker = f"{folder}/libcuda.so.1,--disable-new-dtags,-rpath={folder}"
    stand_in = ["-cudart", "none", folder / "runtime.o", "-Xlinker", linker]
    run(*wrapper, "nvcc", "-g", *flags.split(), SOURCES / "stubs.cu", *stand_in, "-o", "app")
    analysis = measure("./app") if wrapper else observe("./app")
    assert analysis.visits("main;step();cudaLaunchKernel") == 3
    calls = ["cudaMalloc", "cudaLaunchKernel", "cudaDeviceSynchronize"]
    assert [call.site for call in Trace().visits if call.name in calls] == [
        f"stubs.cu:{line_of('stubs.cu', text)} by step()"
        for text in ["cudaMalloc", "plain<<<", "hidden<<<", "fixed<1><<<", "cudaDeviceSync"]
    ]


@pytest.mark.parametrize("name", ["gcc-16", "intel"])
@pytest.mark.parametrize("mpi, variable", [("mpich", "MPICH_CXX"), ("openmpi", "OMPI_CXX")])
def test_other_mpi_drivers(mpi: str, variable: str, name: str) -> None:
    Path("rank.cpp").write_text(
        """#include <mpi.h>
        __attribute__((noinline)) int ask() { int rank;
        #ifdef MPICH
            rank = MPI::COMM_WORLD.Get_rank();
        #else
            MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        #endif
            return rank; }
        int main() { MPI_Init(0, 0); int rank = ask(); MPI_Finalize(); return rank; }"""
    )
    settings = {variable: MATRIX / name / COMPILERS[name][".cpp"]}
    level = "-O2" if name == "intel" else "-O0"
    assert not run(WAITLINE, MATRIX / mpi / "bin/mpicxx", level, "rank.cpp", **settings).stderr
    analysis = measure("./a.out", OMPI_MCA_osc="sm", OMPI_MCA_btl="self")
    assert analysis.visits("main;ask()") == 1 and not analysis.paths("*Get_rank*")
    assert analysis.visits("main;ask();MPI_Comm_rank") == 1
