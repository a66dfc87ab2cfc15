"""Builds and runs programs as a user would, and reads what Waitline says of them."""

import csv
import fnmatch
import hashlib
import io
import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "tests/programs"
BUILD = Path(os.environ.get("WAITLINE_BUILD", ROOT / "build"))
WAITLINE = BUILD / "bin/waitline"
SANITIZED = BUILD / "sanitized/bin/waitline"
ENVIRONMENT = {
    "PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_osc": "pt2pt,sm",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMP_WAIT_POLICY": "passive",
    "G_SLICE": "always-malloc",
    "ASAN_OPTIONS": "exitcode=99:allocator_may_return_null=1",
    "UBSAN_OPTIONS": "exitcode=99:print_stacktrace=1",
    "LSAN_OPTIONS": f"suppressions={ROOT / 'tests/leaks.supp'}:print_suppressions=0",
}
COMPILERS = {".c": "mpicc", ".cpp": "mpicxx", ".f90": "mpif90", ".F90": "mpif90"}
CLANG = {"OMPI_CC": "clang", "OMPI_CXX": "clang++"}

programs_folder = None
mpi_name = None  # of the MPI on the PATH, unless it is the usual one
misses = []


def need(tool):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")


def environment(settings):
    """Settings in lower case are Waitline's: mode="profile" sets WAITLINE_MODE."""
    return {
        **os.environ,
        **{
            name if name != name.lower() else f"WAITLINE_{name.upper()}": str(value)
            for name, value in settings.items()
        },
    }


def start(*words, **settings):
    return subprocess.Popen(
        list(map(str, words)),
        env=environment(settings),
        text=True,
        errors="replace",
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )


def finish(process, seconds=90):
    try:
        out, err = process.communicate(timeout=seconds)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        raise
    return subprocess.CompletedProcess(process.args, process.returncode, out, err)


def run(*words, status=0, **settings):
    """With status=None, any exit status will do."""
    result = finish(start(*words, **settings))
    assert (
        status is None or result.returncode == status
    ), f"{words} gave {result.returncode}\n{result.stdout[-2000:]}\n{result.stderr[-4000:]}"
    return result


def mpirun(ranks, *words, **settings):
    return run("mpirun", "-n", ranks, *words, **settings)


def build(source, *flags, wrapper=(), compiler=None, clang=False):
    """`wrapper` holds the wrapper's options; None builds without it."""
    source = PROGRAMS / source
    if clang:
        need("clang")
    key = hashlib.md5(repr((source, flags, wrapper, compiler, clang, mpi_name)).encode())
    program = programs_folder / key.hexdigest() / source.stem
    if not program.exists():
        program.parent.mkdir(parents=True, exist_ok=True)
        prefix = [] if wrapper is None else [WAITLINE, *wrapper]
        modules = ["-J", program.parent] if "90" in source.suffix else []
        run(
            *prefix,
            compiler or COMPILERS[source.suffix],
            "-O2",
            "-g",
            "-D_GNU_SOURCE",
            *modules,
            *[flag for flag in flags if str(flag).endswith("90")],
            source,
            *[flag for flag in flags if not str(flag).endswith("90")],
            "-o",
            program,
            "-lm",
            **(CLANG if clang else {}),
        )
    return program


def denying(what):
    """Words to put before a command; see deny.c."""
    return [build("deny.c", wrapper=None, compiler="gcc"), what]


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)


def table(path, name, *options, program=WAITLINE):
    text = run(program, "analyze", "--format", "csv", "--table", name, *options, path).stdout
    return list(csv.DictReader(io.StringIO(text)))


def assert_valid(path):
    result = run("otf2-print", "-Werror", "--silent", Path(path) / "traces.otf2")
    assert result.stderr == "", result.stderr


def events(path, kind):
    """The lines that otf2-print shows for one kind of event, as dictionaries."""
    found = []
    for line in run("otf2-print", Path(path) / "traces.otf2").stdout.splitlines():
        words = line.split(maxsplit=3)
        if words[:1] == [kind]:
            fields = re.findall(r"([A-Z][\w ]*): (\"[^\"]*\"|\w+)", "".join(words[3:]))
            found.append(
                {
                    "location": int(words[1]),
                    **{
                        name: int(value) if value.isdigit() else value.strip('"')
                        for name, value in fields
                    },
                }
            )
    return found


def entered(path="e"):
    """The regions that the trace enters, without Waitline's own."""
    names = (event["Region"] for event in events(path, "ENTER"))
    return [name for name in names if name != "(waitline buffer)"]


class Analysis:
    """What `waitline analyze` says. Call paths are matched as in a shell, with [ as plain text."""

    def __init__(self, path="e", *options, program=WAITLINE):
        self.path = Path(path)
        self.data = json.loads(run(program, "analyze", "--format", "json", *options, path).stdout)
        self.counts = self.data["counts"]
        self.findings = self.data["findings"]
        self.faults = [finding for finding in self.findings if finding["kind"] != "hot spot"]
        self.notes = " ".join(self.data["notes"])

    def rows(self, metric, path="*", rank=None, thread=None):
        return [
            row
            for row in self.data["metrics"]
            if row["metric"] == metric
            and rank in (None, row["rank"])
            and thread in (None, row["thread"])
            and fnmatch.fnmatchcase(row["callpath"], path.replace("[", "[[]"))
        ]

    def sum(self, *query, **limits):
        return sum(row["value"] for row in self.rows(*query, **limits))

    def visits(self, path, **limits):
        return self.sum("visits", path, **limits)

    def paths(self, path="*"):
        return {row["callpath"] for row in self.rows("time", path) + self.rows("visits", path)}

    def functions(self):
        return {row["function"] for row in self.data["functions"] if row["visits"]}

    def messages(self):
        return {
            (row["sender"], row["receiver"]): (row["messages"], row["bytes"])
            for row in self.data["messages"]
        }

    def told(self):
        """The findings, as one text."""
        return " ".join(
            " ".join([finding["headline"], *finding["details"]]) for finding in self.findings
        )

    def assert_all_matched(self):
        left_out = {
            name: count
            for name, count in self.counts.items()
            if count
            and name.startswith(("messages_", "collectives_"))
            and not name.endswith("_matched")
        }
        assert not left_out, left_out


def measure(program, *arguments, ranks=None, **settings):
    """Runs a program that must succeed quietly, checks its trace, and returns the analysis."""
    launcher = ["mpirun", "-n", ranks] if ranks else []
    result = run(*launcher, program, *arguments, output="e", **settings)
    assert result.stderr == "", result.stderr
    if Path("e/traces.otf2").exists():
        assert_valid("e")
    analysis = Analysis()
    analysis.output = result.stdout
    return analysis


def plain(source, *flags, **how):
    return build(source, *flags, wrapper=None, **how)


def observe(*command, prefix=(), **settings):
    """The same under `waitline run`."""
    result = run(*prefix, WAITLINE, "run", "--output", "e", *command, **settings)
    assert "Report: e/report.html" in result.stdout
    assert_valid("e")
    analysis = Analysis()
    analysis.result = result
    return analysis


def sampled(analysis):
    return {row["function"]: row for row in analysis.data["samples"]["functions"]}


def undisturbed(analysis):
    """For a planted imbalance of computation, which a busy machine can hide."""
    misses.extend(found for found in analysis.findings if found["kind"] in ("starved", "slow core"))
    return analysis


def near(value, planted, slack=0.15):
    """For live runs. A sleep can end late, so conftest.py repeats a test that misses here."""
    is_near = abs(value - planted) <= planted * slack + 0.002
    if not is_near:
        misses.append((value, planted))
    return is_near
