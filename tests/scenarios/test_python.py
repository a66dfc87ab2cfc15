"""Python's functions and lines. tests/matrix/pythons runs this under every version."""

import functools
import json
import os
import re
import shutil
from pathlib import Path

import pytest

from harness import PROGRAMS, ROOT, WAITLINE, near, observe, plain, run, table

PYTHON = os.environ.get("TESTED_PYTHON", "/usr/bin/python3")
SCRIPT = PROGRAMS / "scripted.py"
AT = {
    line.split("# at ")[1]: number
    for number, line in enumerate(SCRIPT.read_text().splitlines(), 1)
    if "# at " in line
}


@functools.cache
def facts():
    code = """if 1:
        import json, sys, sysconfig
        print(json.dumps({**sysconfig.get_config_vars(), "minor": sys.version_info[1]}))"""
    return json.loads(run(PYTHON, "-c", code).stdout)


def need_module(name):
    code = f"import importlib.util; assert importlib.util.find_spec('{name}')"
    if run(PYTHON, "-c", code, status=None).returncode:
        pytest.skip(f"{name} is not installed")


def need_file(*parts):
    if not Path(*parts).exists():
        pytest.skip(f"{parts[-1]} is not installed")


def with_libpython():
    folder, name = facts()["LIBDIR"], f"libpython{facts()['LDVERSION']}.so"
    need_file(folder, name)
    return Path(folder, name), f"-Wl,-rpath,{folder}"


def method(owner, name):
    return f"{owner}.{name}" if facts()["minor"] >= 11 else name


def stacks():
    """The sampled stacks."""
    lines = run(WAITLINE, "export", "--format", "folded", "e").stdout.splitlines()
    return {line.rsplit(" ", 1)[0] for line in lines}


def seconds_at(line, **columns):
    return sum(
        float(row["seconds"])
        for row in table("e", "lines")
        if int(row["line"]) == line and all(row[name] == text for name, text in columns.items())
    )


def test_the_layout_is_that_of_the_headers():
    headers = facts()["INCLUDEPY"]
    need_file(headers, "Python.h")
    flags = f"-I{ROOT}", f"-I{headers}", f"-I{headers}/internal", ROOT / "runtime/python/layouts.c"
    library = plain("python_layout.c", *flags, "-shared", "-fPIC", compiler="gcc")
    code = f"import ctypes; ctypes.CDLL('{library}').compare()"
    assert run(PYTHON, "-c", code).stdout == "compared\n"


@pytest.mark.parametrize("linking", ["as installed", "shared"])
def test_functions_of_every_shape_have_their_names_and_lines(linking):
    python = PYTHON
    if linking == "shared":
        python = shutil.copy(plain("python_main.c", *with_libpython(), compiler="gcc"), "./python3")
    os.mkdir("π 🐍")
    script = shutil.copy(SCRIPT, "π 🐍/modèle.py")
    analysis = observe(python, "-B", f"./{script}", "shapes", PYTHONHOME=facts()["prefix"])
    assert analysis.result.stdout.startswith("modèle.py")
    assert {
        f"<module>;shapes;{method('Grid', '__init__')};nap",
        f"<module>;shapes;{method('Grid', 'relax')};spin",
        f"<module>;shapes;{method('Grid', 'größe_网格')};nap",
        "<module>;shapes;produce;nap",
        "dive;" * 95 + "nap",
        "dive_through_c;" * 95 + "nap",
        "work_beside;spin",
    } <= stacks()
    assert analysis.visits("<module>;shapes;save;write data.bin", thread=0) == 1
    assert analysis.visits("work_beside;save;write data.bin", thread=1) == 1
    assert not any("_PyEval" in path or "python3" in path for path in stacks() | analysis.paths())
    place = {"function": "spin", "file": os.path.abspath(script)}
    assert near(seconds_at(AT["loop"], **place) + seconds_at(AT["sum"], **place), 0.3, slack=0.2)
    assert seconds_at(AT["sum"], **place) > 0.1 and seconds_at(AT["nap"], function="nap") > 0.014


def test_code_at_a_reused_address_is_not_taken_for_the_old():
    assert observe(PYTHON, SCRIPT, "reuse").result.stdout.startswith("reused True\n")
    assert {
        (row["function"], int(row["line"]))
        for row in table("e", "lines")
        if row["function"].startswith("made_") and row["line"] != "1"
    } == {(f"made_{name}", line) for name in range(5, 25) for line in (2, 3)}


def test_native_frames_stand_between_those_of_python():
    library = plain("python_library.c", "-shared", "-fPIC", compiler="gcc")
    analysis = observe(PYTHON, SCRIPT, "natives", library)
    assert {"<module>;natives;solve;rest", "<module>;natives;solve;called_back;nap"} <= stacks()
    assert analysis.visits("<module>;natives;solve;called_back;save;write data.bin") == 1
    assert seconds_at(6, function="rest") >= 0.002


def test_a_program_that_embeds_python_keeps_its_own_frames():
    shutil.copy(plain("python_main.c", *with_libpython(), compiler="gcc"), "host")
    analysis = observe("./host", SCRIPT, "imports", PYTHONHOME=facts()["prefix"])
    assert analysis.visits("main;run_script;<module>;imports;save;write data.bin") == 1


def test_a_program_that_only_links_python_is_measured_as_any_other():
    def paths(*flags):
        shutil.rmtree("e", ignore_errors=True)
        analysis = observe("mpirun", "-n", 2, plain("pair.c", *flags))
        return {row["callpath"] for row in analysis.rows("visits", "*MPI_*")}

    assert paths("-Wl,--no-as-needed", *with_libpython()) == paths()


def test_threads_forks_and_the_interpreter_s_end_come_to_no_harm():
    seconds = os.environ.get("STORM_SECONDS", 1)
    analysis = observe("--sample-hz", 5000, PYTHON, "-Wignore", SCRIPT, "storm", seconds)
    assert analysis.result.stdout.startswith("child 7\n") and analysis.data["run"]["complete"]
    assert any(stack.startswith("churn;") for stack in stacks())
    assert not any("churn" in stack and "storm" in stack for stack in stacks())


def test_imports_are_one_frame_and_one_file():
    analysis = observe(PYTHON, SCRIPT, "imports")
    files = {Path(row["path"]).name for row in table("e", "files")}
    assert {"(Python modules)", "data.bin"} <= files
    assert not any(re.search(r"\.pyc?$", name) for name in files)
    assert not analysis.paths("(Python interpreter)*")
    assert analysis.visits("<module>;imports;import;read (Python modules)") > 20


def test_installed_code_is_the_program_only_if_nothing_else_is():
    packages = Path(f"lib/python3.{facts()['minor']}/site-packages").absolute()
    for path, text in {
        packages / "helper.py": "import time\ndef wait():\n    time.sleep(0.05)",
        packages / "tool/__init__.py": "import helper\ndef solve():\n    helper.wait()",
        packages / "tool/__main__.py": "import tool\ntool.solve()",
        Path("bin/tool"): "import tool\ntool.solve()",
        Path("own.py"): "import tool\ntool.solve()",
    }.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    for words, line, function, callee in [
        (["-m", "tool"], 3, "solve", "wait"),
        (["bin/tool"], 3, "solve", "wait"),
        (["own.py"], 2, "<module>", "solve"),
    ]:
        shutil.rmtree("e", ignore_errors=True)
        observe(PYTHON, *words, PYTHONPATH=packages)
        assert near(seconds_at(line, function=function, library_function=callee), 0.05), words


@pytest.mark.parametrize(
    "words, name",
    [
        (["-uW", "ignore", "-Xutf8", "sub/model.py", "-m", "other"], "model.py"),
        (["-Bm", "sub.model"], "sub.model"),
        (["-c", "pass", "sub/model.py"], Path(PYTHON).name),
    ],
)
def test_the_experiment_is_named_after_the_script(words, name):
    os.mkdir("sub")
    Path("sub/model.py").touch()
    assert run(WAITLINE, "run", PYTHON, *words).stdout.startswith(name)
    assert Path(f"waitline_{name}_1_trace").is_dir()


def test_time_in_numpy_belongs_to_the_line_that_calls_it():
    need_module("numpy")
    observe(PYTHON, SCRIPT, "arrays", OPENBLAS_NUM_THREADS=1)
    assert seconds_at(AT["dot"], function="arrays", library_function="dot") > 0.1
    assert seconds_at(AT["division"], function="arrays", library_function="numpy") > 0.1
    assert seconds_at(AT["sort"], function="arrays", library_function="sort") > 0.1
    # The kernels of OpenBLAS have no unwind data.
    assert seconds_at(AT["product"], function="arrays") > 0.1
    assert any(re.match("<module>;arrays;.*gemm", stack) for stack in stacks())


def mpirun():
    own = Path(PYTHON).with_name("mpirun")
    return own if own.exists() else "mpirun"


@pytest.mark.parametrize("module", [[], ["-m", "mpi4py"]])
def test_a_wait_is_told_by_the_call_that_the_user_wrote(module):
    need_module("mpi4py")
    analysis = observe(mpirun(), "-n", 2, PYTHON, *module, SCRIPT, "exchange")
    step = method("exchange.<locals>", "step")
    first = analysis.findings[0]
    assert (first["functions"], first["file"], first["rank"]) == (["heavy"], str(SCRIPT), 0)
    assert analysis.result.stdout.startswith("scripted.py on 2 ranks")
    assert re.search(
        f"step / allreduce / MPI_Bcast(_c)? at scripted.py:{AT['allreduce']}", analysis.told()
    )
    calls = {
        (row["function"], int(row["line"]), row["call"].removesuffix("_c")): float(
            row["waiting_seconds"]
        )
        for row in table("e", "calls")
        if row["rank"] == "1"
    }
    assert near(calls[step, AT["allreduce"], "allreduce / MPI_Bcast"], 0.5)
    assert near(calls["exchange", AT["recv"], "recv / MPI_Mprobe"], 0.05, slack=0.3)
    assert ("exchange", AT["barrier"], "MPI_Barrier") in calls
    assert not any("+0x" in name for name, _, _ in calls)
    words = "whatif", "--format", "json", "--balance", "heavy", "e"
    answer = json.loads(run(WAITLINE, *words).stdout)
    assert near(answer["measured_seconds"] - answer["predicted_seconds"], 0.25)


def test_calls_keep_their_lines_under_a_filter_and_inside_the_launcher():
    need_module("mpi4py")
    Path("filter").write_text("SCOREP_REGION_NAMES_BEGIN EXCLUDE MPI_Comm_rank")
    words = WAITLINE, "run", "--output", "e", "--filter", "filter", PYTHON, SCRIPT, "exchange"
    run(mpirun(), "-n", 2, *words)
    assert ("exchange", str(AT["barrier"]), "MPI_Barrier") in {
        (row["function"], row["line"], row["call"]) for row in table("e", "calls")
    }


@pytest.mark.parametrize(
    "version, code_size, is_refused",
    [
        ("036300f0", 0, True),
        ("030e00f0", 208, True),
        ("030b00f0", 200, True),
        ("030b00f0", 184, False),
    ],
)
def test_an_interpreter_that_makes_no_sense_gets_native_frames(version, code_size, is_refused):
    flags = "-rdynamic", f"-DHEX_VERSION=0x{version}", f"-DCODE_SIZE={code_size}"
    analysis = observe(shutil.copy(plain("python_unknown.c", *flags, compiler="gcc"), "./host"))
    assert analysis.result.stdout.startswith("done\n")
    note = f"cannot read the stacks of this Python 3.{int(version[2:4], 16)}"
    assert (note in analysis.notes) == is_refused
    assert ("main;_PyEval_EvalFrameDefault" if is_refused else "main") in stacks()


@pytest.mark.skipif("FREE_THREADED_PYTHON" not in os.environ, reason="see tests/matrix/pythons")
def test_a_free_threaded_build_gets_native_frames_and_a_note():
    analysis = observe(os.environ["FREE_THREADED_PYTHON"], SCRIPT, "shapes")
    assert "Python functions are not shown" in analysis.notes
    assert any("_PyEval_EvalFrameDefault" in stack for stack in stacks())
