"""The writer and the analyzer under `ulimit -v` and `ulimit -f`: one true message, and no loss."""

import json
import os
import shutil
from pathlib import Path

import pytest

from harness import BUILD, WAITLINE, Analysis, build, mpirun, run

WRITER = BUILD / "libexec/waitline/waitline-writer"
ANALYZER = BUILD / "libexec/waitline/waitline-analyzer"
NOT_LOADED = 127


@pytest.fixture
def right():
    """Leaves "killed", with samples and so with names to find, and returns what it holds."""
    mpirun(2, build("dying.c"), "fails", 5, output="killed", sample_hz=500, status=None)
    Path("tmp").mkdir()
    renew()
    return Analysis().data


def renew():
    shutil.rmtree("e", ignore_errors=True)
    shutil.copytree("killed", "e")


def limited(option, limit, *words):
    script = f'ulimit {option} {limit} && exec "$@"'
    return run("bash", "-c", script, "bash", *words, status=None, TMPDIR=Path.cwd() / "tmp")


def least_memory(*words):
    """In kB: just too little for the loader to start the program."""
    low, high = 1000, 200000
    while high - low > 16:
        middle = (low + high) // 2
        started = limited("-v", middle, *words).returncode not in (NOT_LOADED, -11)
        low, high = (low, middle) if started else (middle, high)
    return high


def sweep(limits, attempt, cause, right):
    """`attempt` returns its status and its message. The limits lead from failure to success."""
    statuses = []
    for limit in limits:
        renew()
        status, message = attempt(limit)
        statuses.append(status)
        assert status in (0, 1) and len(message.splitlines()) == status, (limit, status, message)
        assert not status or cause in message and "space" not in message, (limit, message)
        assert not os.listdir("tmp") and not list(Path("e/raw").glob("work-*")), limit
        data = Analysis().data
        # Only a rank's own writer times itself.
        data["run"]["writing_seconds"] = None
        assert data == right, limit
    assert statuses[0] == 1 and statuses[-1] == 0


def growing(first, span):
    return [first + int(span * (step / 40) ** 2.5) for step in range(41)]


def write(option, limit):
    result = limited(option, limit, WRITER, "write", "e", *os.listdir("e/raw/nodes"), 0)
    assert result.stderr == ""
    return result.returncode, result.stdout


def test_the_writer_without_memory(right):
    limits = growing(least_memory(WRITER), 150000)
    sweep(limits, lambda limit: write("-v", limit), "`ulimit -v`", right)


def test_the_writer_at_a_file_size_limit(right):
    sweep([*range(0, 40, 2), 1000], lambda limit: write("-f", limit), "`ulimit -f`", right)


@pytest.mark.parametrize("option, is_snapshot", [("-v", False), ("-v", True), ("-f", False)])
def test_the_analyzer_at_a_limit(right, option, is_snapshot):
    def attempt(limit):
        if is_snapshot:
            Path("e/raw/turn").touch()
        script = f'ulimit {option} {limit} && exec "$0" analyze -j 4 --format json e'
        result = run("bash", "-c", script, ANALYZER, status=None, TMPDIR=Path.cwd() / "tmp")
        assert result.returncode or json.loads(result.stdout) == right, limit
        assert Path("e/raw").exists() or not is_snapshot
        return result.returncode, result.stderr

    limits = growing(least_memory(ANALYZER), 200000) if option == "-v" else range(0, 200, 5)
    sweep(limits, attempt, f"`ulimit {option}`", right)


@pytest.mark.slow
def test_a_large_trace_fits_a_limit_on_memory():
    run(BUILD / "tests/generate", "e", 2, 4000000)
    Path("tmp").mkdir()
    free = Analysis().data
    result = limited("-v", 130000, WAITLINE, "analyze", "-j", 2, "--format", "json", "e")
    assert result.stderr == "" and json.loads(result.stdout)["counts"] == free["counts"]


@pytest.mark.parametrize("blocks", [3, 1000, 1003])
def test_temporary_records_at_a_file_size_limit(blocks):
    Path("tmp").mkdir()
    run(BUILD / "tests/generate", "e", 2, 100000)
    result = limited("-f", blocks, WAITLINE, "analyze", "--memory", "1MB", "e")
    assert result.returncode == 1 and "`ulimit -f`" in result.stderr
    assert "space" not in result.stderr and "room" not in result.stderr


def test_a_report_at_a_file_size_limit(right):
    result = limited("-f", 20, WAITLINE, "report", "e")
    assert result.returncode == 1 and "report.html" in result.stderr
    assert "`ulimit -f`" in result.stderr
