"""The program's own calls on buffered files are I/O, not computation."""

import shutil
from pathlib import Path

import pytest

from harness import PROGRAMS, Analysis, build, measure, near, observe, plain, run, table


def calls(analysis):
    return {
        Path(row["path"]).name: (row["buffered_read_calls"], row["buffered_write_calls"])
        for row in analysis.data["files"]
    }


def share(analysis, caller, region):
    """Of the caller's time on rank 0, without its other calls."""
    seconds = analysis.sum("time", f"{caller};{region}", rank=0)
    return seconds / (seconds + analysis.sum("time", caller, rank=0))


@pytest.mark.parametrize("mode", ["trace", "profile"])
def test_tiny_writes_are_the_file_s_time(mode):
    analysis = measure(build("buffered.c"), "tiny", ranks=2, mode=mode)
    assert near(share(analysis, "main;tiny", "write out.txt"), 1)
    told = [found["headline"] for found in analysis.findings if found["kind"] != "starved"]
    assert near(len(told), 1) and "5 million writes of 8 bytes to out.txt" in told[0]
    (row,) = table("e", "files")
    assert (row["buffered_write_calls"], row["bytes_written"]) == ("5000000", "40000000")
    assert row["buffered_seconds_estimated"] == "1"
    assert analysis.visits("*;write out.txt") == int(row["write_calls"]) < 20000
    seconds = analysis.sum("time", "*;write out.txt")
    assert seconds == pytest.approx(
        float(row["write_seconds"]) + float(row["buffered_write_seconds"]), rel=0.01
    )
    if mode == "trace":
        assert analysis.counts["events"] < 10000
        shutil.copytree("e", "alone", ignore=shutil.ignore_patterns("summary.bin"))
        assert Analysis("alone").sum("time", "*;write out.txt") == pytest.approx(seconds, rel=0.01)


def test_work_between_bursts_of_writes_stays_the_caller_s():
    analysis = measure(build("buffered.c"), "bursts")
    assert calls(analysis) == {"bursts.dat": (0, 30000)}
    assert near(1 - share(analysis, "main;bursts", "write bursts.dat"), 1, slack=0.1)


@pytest.mark.parametrize("flags", [(), ("-D_FORTIFY_SOURCE=2",), ("-O0",)])
def test_text_is_counted_and_unchanged(flags):
    analysis = measure(build("buffered.c", *flags), "text")
    assert calls(analysis) == {"text.txt": (3000, 3000)} and analysis.output == "2.5\n"


def test_threads_share_many_files_and_a_pause_counts_nothing():
    assert calls(measure(build("buffered.c"), "shared")) == {
        f"part{index}": (0, 3000) for index in range(20)
    }


def test_fortran_statements():
    analysis = measure(build("statements.f90"))
    assert analysis.output == "T\n"
    assert calls(analysis) == {
        "small.bin": (0, 500000),
        "small.txt": (1001, 1000),
        "nested.txt": (0, 1000),
    }
    assert near(share(analysis, "main;statements", "write small.bin"), 1, slack=0.3)


def test_what_a_statement_s_list_computes_is_no_io():
    analysis = observe(plain("odd_statements.f90"), "compute")
    assert calls(analysis) == {"log.txt": (0, 101)}
    assert near(1 - analysis.sum("time", "*write log.txt") / analysis.sum("time"), 1, slack=0.1)


def test_a_statement_may_name_a_closed_unit():
    """The library has since used its number for an internal unit, which has left no stream."""
    assert observe(plain("odd_statements.f90"), "closed").result.stdout.startswith("alive\n")


def test_a_call_for_no_items_needs_no_stream():
    assert calls(measure(build("buffered.c", "-fno-builtin"), "nothing")) == {}


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_cxx_streams(level):
    analysis = observe(plain("file_streams.cpp", level))
    assert analysis.result.stdout.startswith("999500\n")
    assert calls(analysis) == {"small.bin": (0, 500000), "small.txt": (2001, 4000)}


def test_a_second_fortran_library_keeps_its_own_units():
    """Python's wheels each bring one, under a name of their own."""
    original = run("gfortran", "-print-file-name=libgfortran.so.5").stdout.strip()
    Path("libgfortraX.so.5").write_bytes(
        Path(original).read_bytes().replace(b"libgfortran.so.5", b"libgfortraX.so.5")
    )
    for name, library in ("first", original), ("second", "./libgfortraX.so.5"):
        source = PROGRAMS / "statements.f90"
        run("gcc", "-shared", "-fPIC", source, library, "-Wl,-rpath,$ORIGIN", "-o", f"{name}.so")
    script = (
        "import ctypes\n"
        "for name in 'first', 'second': ctypes.CDLL(f'./{name}.so').main(0, None)"
    )
    assert observe("/usr/bin/python3", "-c", script).result.stdout.startswith("T\nT\n")
    assert not list(Path().glob("fort.*"))
