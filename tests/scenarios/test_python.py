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
        "<module>;shapes;" + "dive;" * 46 + "(frames left out);" + "dive;" * 47 + "nap",
        ";".join(
            ["<module>", "shapes", *["dive_through_c"] * 46, "(frames left out)"]
            + [*["dive_through_c"] * 47, "nap"]
        ),
        "work_beside;spin",
    } <= stacks()
    assert analysis.visits("<module>;shapes;save;write data.bin", thread=0) == 1
    assert analysis.visits("work_beside;save;write data.bin", thread=1) == 1
    assert not any("_PyEval" in path or "python3" in path for path in stacks() | analysis.paths())
    place = {"function": "spin", "file": os.path.abspath(script)}
    assert near(seconds_at(AT["loop"], **place) + seconds_at(AT["sum"], **place), 0.3, slack=0.2)
    assert seconds_at(AT["sum"], **place) > 0.1 and seconds_at(AT["nap"], function="nap") > 0.014


@pytest.mark.parametrize(
    "depth, start",
    [
        (92, "<module>;depths;" + "dive;" * 46),
        (93, "<module>;depths;" + "dive;" * 46 + "(frames left out);"),
        (5000, "<module>;depths;" + "dive;" * 46 + "(frames left out);"),
        (12000, "(frames left out);"),
    ],
    ids=["whole", "one more", "deep", "too deep"],
)
def test_a_deep_stack_keeps_both_ends_and_says_what_it_lacks(depth, start):
    analysis = observe(PYTHON, SCRIPT, "depths", depth)
    assert start + "dive;" * 47 + "nap" in stacks()
    if depth < 10000:  # else it depends on whether a sample comes on the way down
        assert ("more than 96 frames deep" in analysis.notes) == (depth > 92)
    assert ("more than 10,000 frames deep" in analysis.notes) == (depth > 10000)


def write_files(texts):
    for path, text in texts.items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text)


def test_deep_imports_need_no_note():
    write_files({f"site-packages/link{at}.py": f"import link{at + 1}" for at in range(40)})
    write_files({"site-packages/link40.py": "import time; time.sleep(0.01)"})
    write_files({"own.py": "import link0"})
    assert "frames deep" not in observe(PYTHON, "own.py", PYTHONPATH="site-packages").notes
    assert "<module>;import" in stacks()


def test_a_wait_for_a_child_belongs_to_its_line():
    output = observe(PYTHON, SCRIPT, "children").result.stdout
    assert output.startswith(run(PYTHON, SCRIPT, "children").stdout) and "no child 0 3" in output
    for call in "run", "wait3", "wait4", "waitid", "system":
        assert near(seconds_at(AT[call], function="children"), 0.1, slack=0.3), call


def test_a_folder_is_mpi4py_by_what_it_holds():
    wait = "import time\ndef wait():\n    time.sleep(0.05)"
    write_files(
        {
            "mpi4py/__init__.py": "",
            "mpi4py/own.py": "from mpi4py import util\nutil.wait()",
            "mpi4py/build/mpi4py/__init__.py": "",
            "mpi4py/build/mpi4py/MPI.pxd": "",
            "mpi4py/build/mpi4py/util.py": wait,
        }
    )
    observe(PYTHON, "mpi4py/own.py", PYTHONPATH=os.path.abspath("mpi4py/build"))
    assert near(seconds_at(2, function="<module>", library_function="wait"), 0.05)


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
    write_files(
        {
            packages / "helper.py": "import time\ndef wait():\n    time.sleep(0.05)",
            packages / "tool/__init__.py": "import helper\ndef solve():\n    helper.wait()",
            packages / "tool/__main__.py": "import tool\ntool.solve()",
            "bin/tool": "import tool\ntool.solve()",
            "own.py": "import tool\ntool.solve()",
        }
    )
    for words, line, function, callee in [
        (["-m", "tool"], 3, "solve", "wait"),
        (["bin/tool"], 3, "solve", "wait"),
        (["own.py"], 2, "<module>", "solve"),
    ]:
        shutil.rmtree("e", ignore_errors=True)
        observe(PYTHON, *words, PYTHONPATH=packages)
        assert near(seconds_at(line, function=function, library_function=callee), 0.05), words


@pytest.mark.parametrize("words", [["own.py"], ["-m", "own"], ["-m", "tool"], ["bin/tool"]])
def test_a_library_that_a_thread_starts_in_stays_a_library(words):
    packages = Path(f"lib/python3.{facts()['minor']}/site-packages").absolute()
    spin = "import time\ndef {}():\n    while time.thread_time() < 0.1: pass\n"
    start = "import helper, threading\nfor work in helper.assist, solve:\n"
    start += "    threading.Thread(target=work).start()"
    write_files(
        {
            packages / "helper.py": spin.format("assist"),
            packages / "tool.py": spin.format("solve") + start,
            "bin/tool": "import tool",
            "own.py": spin.format("solve") + start,
        }
    )
    analysis = observe(PYTHON, *words, PYTHONPATH=packages)
    assert any("assist" in stack.split(";") for stack in stacks())
    assert analysis.paths("*solve") and not analysis.paths("*assist")


def test_the_workers_of_a_pool_do_not_take_mpi4py_for_the_program():
    need_module("mpi4py")
    Path("own.py").write_text(
        """if __name__ == "__main__":
        import time, mpi4py.futures
        with mpi4py.futures.MPIPoolExecutor() as pool:
            pool.submit(time.sleep, 0.1).result()"""
    )
    analysis = observe(mpirun(), "-n", 2, PYTHON, "-m", "mpi4py.futures", "own.py")
    assert any("MPI_Iprobe" in row["call"] for row in table("e", "calls"))
    assert not any("/mpi4py/" in (row["file"] or "") for row in analysis.data["functions"])


def test_a_library_s_function_is_called_by_its_bare_name():
    wrapper = 'exec(compile("def solve(): inner.solve()", "<made internals>", "exec"))'
    write_files(
        {
            "site-packages/inner.py": "import time\ndef solve():\n    time.sleep(0.2)",
            "site-packages/outer.py": f"import inner\n{wrapper}",
            "own.py": "import outer\ndef solve():\n    outer.solve()\nsolve()",
        }
    )
    text = observe(PYTHON, "own.py", PYTHONPATH=os.path.abspath("site-packages")).result.stdout
    assert "solve, calling solve\n" in text and "internals" not in text
    answer = json.loads(run(WAITLINE, "whatif", "--format", "json", "--speed=solve=2", "e").stdout)
    assert near(answer["gain_seconds"], 0.1)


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


def test_time_without_samples_is_told_by_the_user_s_function():
    need_module("mpi4py")
    analysis = observe(mpirun(), "-n", 2, PYTHON, SCRIPT, "unexplained")
    place = f"unexplained (scripted.py:{AT['rank']})"
    assert analysis.findings[0]["headline"].startswith(f"The code after the call in {place}")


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


@pytest.mark.parametrize("symbol", ["PyEval_EvalFrameEx", "pypy_main_startup"])
def test_python_2_and_pypy_get_a_note(symbol):
    flags = "-rdynamic", f"-D_PyEval_EvalFrameDefault={symbol}", "-DPy_Version=unused"
    analysis = observe(shutil.copy(plain("python_unknown.c", *flags, compiler="gcc"), "./host"))
    assert "cannot read the stacks of this Python." in analysis.notes


@pytest.mark.skipif("FREE_THREADED_PYTHON" not in os.environ, reason="see tests/matrix/pythons")
def test_a_free_threaded_build_gets_native_frames_and_a_note():
    analysis = observe(os.environ["FREE_THREADED_PYTHON"], SCRIPT, "shapes")
    assert "Python functions are not shown" in analysis.notes
    assert any("_PyEval_EvalFrameDefault" in stack for stack in stacks())
