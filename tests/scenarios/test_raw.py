"""What the writer and the analyzer make of raw files with known contents."""

import json
import signal
from pathlib import Path

import pytest

from harness import SANITIZED, Analysis, assert_valid, run
from raw import Rank


def analyse():
    return Analysis(program=SANITIZED)


def trace_alone():
    assert_valid("e")
    Path("e/summary.bin").unlink()
    return analyse()


def working_rank(*numbers):
    rank = Rank(*numbers)
    rank.main.enter(0, "main")
    rank.main.call(1, 5, "work")
    return rank


@pytest.mark.parametrize("version", [1, 2, 3])
def test_all_versions_are_read_and_give_a_trace_of_version_1(version):
    working_rank().save(10, version=version)
    analysis = analyse()
    assert analysis.visits("main;work") == 1 and analysis.data["format_version"] == 1
    assert b"WAITLINE::FORMAT_VERSION\x001\x00" in Path("e/traces.otf2").read_bytes()


@pytest.mark.parametrize("version", [0, 7])
def test_another_version_is_refused_by_name(version):
    working_rank().save(10, version=version)
    assert f"format version {version}" in run(SANITIZED, "analyze", "e", status=1).stderr
    assert Path("e/raw/0.state").exists()


def test_a_resumed_function_counts_no_visit():
    rank = Rank()
    rank.main.enter(0, "main")
    rank.main.call(1, 3, "generate")
    for start in (10, 20):
        rank.main.enter(start, "generate", event="REENTER")
        rank.main.call(start + 1, start + 2, "helper")
        rank.main.leave(start + 5)
    rank.main.call(30, 31, "phase", kind="USER", event="REENTER")
    rank.main.leave(40)
    rank.save(40, ["EXITED"])
    for analysis in (analyse(), trace_alone()):
        assert analysis.data["run"]["complete"]
        assert analysis.visits("main;generate") == 1 and analysis.visits("*;helper") == 2
        assert analysis.sum("time", "main;generate") == pytest.approx(0.010)
        assert analysis.visits("main;phase") == 0
        assert analysis.sum("time", "main;phase") == pytest.approx(0.001)
    assert run("otf2-print", "e/traces.otf2").stdout.count('"waitline::calls"') == 3


def test_crashed_ranks_come_first_with_their_signals():
    ends = [0, signal.SIGSEGV, signal.SIGSEGV, signal.SIGABRT]
    for index, status in enumerate(ends):
        rank = working_rank(index, len(ends))
        rank.main.enter(6, "fail")
        rank.save(10, ["CRASHED"] if status else [], status)
    stops = [found["headline"] for found in analyse().findings if found["kind"] == "stopped"]
    assert stops == [
        "Rank 3 crashed with SIGABRT (Aborted) in main / fail.",
        "Ranks 1 and 2 crashed with SIGSEGV (Segmentation fault) in main / fail.",
        "Rank 0 stopped in main / fail.",
    ]


@pytest.mark.parametrize(
    "is_known, place", [(True, " in fail."), (False, ", with its main thread in main.")]
)
def test_a_crash_is_not_blamed_on_another_thread(is_known, place):
    rank = working_rank()
    worker = rank.thread()
    worker.enter(2, "fail")
    worker.crashed = is_known
    rank.save(10, ["CRASHED"], signal.SIGBUS)
    assert analyse().told() == "Rank 0 crashed with SIGBUS (Bus error)" + place


CAUSES = {"space": "for lack of space", "limit": "`ulimit -f`", "memory": "for lack of memory"}


@pytest.mark.parametrize(
    "cause, how",
    [
        ("space", {"trace_end": "NO_SPACE"}),
        ("limit", {"trace_end": "FILE_LIMIT"}),
        ("memory", {"trace_end": "NO_MEMORY"}),
        ("space", {"flags": ["STATE_LOST"]}),
        ("limit", {"flags": ["STATE_LOST", "AT_FILE_LIMIT"]}),
        ("memory", {"flags": ["STATE_LOST", "OUT_OF_MEMORY"]}),
    ],
)
def test_an_early_end_is_told_with_its_true_cause(cause, how):
    working_rank().save(10, **how)
    notes = analyse().notes
    assert {name for name, words in CAUSES.items() if words in notes} == {cause}


def test_each_rank_has_its_own_cause():
    working_rank(0, 2).save(10, ["STATE_LOST"])
    working_rank(1, 2).save(10, ["STATE_LOST", "AT_FILE_LIMIT"])
    notes = analyse().notes
    assert "on rank 0, for lack of space" in notes and "on rank 1, at the limit" in notes


def test_growing_a_buffer_is_the_tools_time():
    for index in range(2):
        rank = working_rank(index, 2)
        rank.main.call(10, 10 + 80 * index, "(waitline buffer)", kind="FLUSH")
        rank.main.enter(100, "(waitline buffer)", kind="FLUSH")
        rank.save(100)
    analysis = analyse()
    assert analysis.data["run"]["overhead_seconds"] == pytest.approx(0.080)
    for analysis in (analysis, trace_alone()):
        assert analysis.data["seconds"]["tool"] == pytest.approx(0.040)
        assert analysis.counts["flushes"] == 0 and "lush" not in analysis.notes
        assert "(waitline" not in json.dumps(analysis.findings)
