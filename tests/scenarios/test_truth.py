"""What is recorded is true."""

import shutil
import signal
from pathlib import Path

import pytest

from harness import (
    BUILD,
    PROGRAMS,
    WAITLINE,
    Analysis,
    build,
    measure,
    mpirun,
    near,
    observe,
    plain,
    run,
    sampled,
    table,
)
from test_functions import AFTER_INLINING, SOURCE, each_hook

HEADER = f"-I{BUILD}/include/waitline"


def both_ways(analysis):
    """From the summary, and from the trace alone."""
    Path("e/summary.bin").unlink()
    return analysis, Analysis()


@pytest.mark.parametrize("by_setcontext", [0, 1])
@each_hook
def test_coroutines_on_stacks_of_their_own(how, by_setcontext):
    for analysis in both_ways(measure(build("truth.c", **how), "coroutines", by_setcontext)):
        assert near(analysis.sum("time", "main;*;heavy"), 0.1)
        assert near(analysis.sum("time", "main;*;medium"), 0.05)
        assert analysis.sum("time", "*;yield") < 0.02
        assert analysis.visits("*;heavy") == analysis.visits("*;medium") == 1
        assert analysis.visits("*;heavy;yield") == analysis.visits("*;medium;yield") == 10
        assert (analysis.visits("*;medium;light"), analysis.visits("*;light")) == (9, 20)
        assert not analysis.paths("*heavy*medium*") and not analysis.paths("*heavy*light*")


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@each_hook
def test_cxx_coroutines(how, level):
    analysis = measure(build("coroutines.cpp", "-std=c++20", level, **how))
    heavy, light = (analysis.sum("time", f"*;{name}()") for name in ("heavy", "light"))
    assert heavy >= 0.095 and light >= 0.0095 and analysis.sum("time", "main") < 0.05
    assert analysis.visits("main;light()") == 10


def test_every_thread_is_sampled_or_named():
    analysis = observe(plain("truth.c", HEADER), "threads")
    functions = sampled(analysis)
    for name in ("plain", "masked", "c11"):
        assert near(functions[name]["max_seconds"], 0.3)
    assert analysis.notes.count("Samples are missing") == 1 and "for thread 3," in analysis.notes


def test_threads_that_start_before_the_runtime():
    Path("main.c").write_text(
        """#include <unistd.h>
        void join_threads(void);
        static volatile int has_ended, sink;
        int go_on(void) { return !has_ended; }
        void busy(void) { for (int count = 0; count < 3000; count++) sink = count; }
        int main(void) { usleep(300000); has_ended = 1; join_threads(); }"""
    )
    run("gcc", "-shared", "-fPIC", PROGRAMS / "early_threads.c", "-o", "libearly.so")
    flags = ["main.c", "-rdynamic", Path("libearly.so").absolute()]
    run(WAITLINE, "gcc", *flags)
    for _ in range(5):
        analysis = measure("./a.out", throttle="off")
        assert analysis.visits("main", thread=0) == 1
        assert all(analysis.visits("busy", thread=thread) for thread in range(1, 5))
    run("gcc", *flags)
    assert sampled(observe("./a.out"))["busy"]["max_seconds"] > 0.05


@pytest.mark.parametrize("wrapper", [(), None], ids=["wrapped", "run"])
def test_messages_from_callbacks(wrapper):
    """Without hooks, the callbacks end in a jump to their MPI call."""
    analysis = observe("mpirun", "-n", 2, build("callbacks.c", wrapper=wrapper), "attributes")
    analysis.assert_all_matched()
    assert analysis.counts["messages_matched"] == 11 and analysis.counts["clock_violations"] == 0
    assert analysis.visits("*;MPI_Comm_delete_attr;MPI_Send") == 1
    assert analysis.visits("*;MPI_Finalize;MPI_Barrier") == 2
    assert near(analysis.sum("late_sender", rank=1), 0.2)


def test_a_wait_within_a_wait():
    analysis = measure(build("callbacks.c"), "wait_within_wait", ranks=2)
    analysis.assert_all_matched()
    inner = analysis.visits("*;MPI_Waitall;MPI_Isend")
    assert inner >= 2 and analysis.counts["messages_matched"] == 2 + inner


def test_handles_that_a_start_replaces():
    analysis = measure(build("callbacks.c"), "replaced_handles", ranks=2)
    analysis.assert_all_matched()
    assert analysis.counts["messages_matched"] == 40
    assert near(analysis.sum("late_sender", "*;ten_late_messages;MPI_Recv", 1), 0.5)


def test_a_tag_that_only_the_leaders_pass():
    analysis = measure(build("callbacks.c"), "leaders_tag", ranks=4)
    analysis.assert_all_matched()
    for rank in (0, 1):
        assert near(analysis.sum("wait_barrier", "*;leaders_tag;MPI_Barrier", rank), 0.5)


def test_pending_transfers_cost_no_more_than_their_calls():
    """Were the cost quadratic, this would take a quarter of an hour."""
    analysis = measure(build("callbacks.c"), "pending_transfers", 1500000, ranks=2, mode="profile")
    assert analysis.visits("*;MPI_Win_flush") == 3000000


def test_a_mistyped_end_likewise():
    analysis = measure(build("truth.c"), "mistyped_end", 1000000)
    assert analysis.visits("*;step") == 1000000 and analysis.visits("main;mistyped_end;tiny") == 1
    assert 'region "stpe" was ignored' in analysis.notes


@pytest.mark.parametrize("memory", ["16k", "64M"])
def test_a_flush_does_not_swallow_the_call(memory):
    for analysis in both_ways(measure(build("callbacks.c"), "long_call", ranks=2, memory=memory)):
        analysis.assert_all_matched()
        assert analysis.sum("time", "*;MPI_Waitall") > 0.2
        assert analysis.sum("late_sender", "*;MPI_Waitall") > 0.2


def test_growing_the_buffer_is_the_tool_s_time():
    for analysis in both_ways(measure(build("truth.c"), "many_calls", 1000000, throttle="off")):
        assert analysis.sum("time", "main;many_calls*;(waitline buffer)") > 0.0005
        assert analysis.counts["flushes"] == 0 and analysis.visits("*") == 1000002


def test_descriptors_that_are_closed_unseen():
    measure(build("truth.c"), "stale_descriptors")
    written = {Path(row["path"]).stem: int(row["bytes_written"]) for row in table("e", "files")}
    assert written == dict.fromkeys(["after-pipe", "after-file", "after-folder"], 1 << 20)


@pytest.mark.parametrize("name", ["flux3d", "prune", "sshape", "flux.x"])
def test_a_program_whose_name_starts_as_a_launcher_s(name):
    shutil.copy(plain("truth.c", HEADER), name)
    assert observe(f"./{name}", "many_calls", 1).data["run"]["program"] == name


def test_a_program_under_a_path_with_a_newline():
    Path("two\nlines").mkdir()
    shutil.copy(build("truth.c"), "two\nlines/app")
    assert measure("two\nlines/app", "many_calls", 3).visits("main;many_calls;tiny") == 3


@pytest.mark.parametrize("how", [SOURCE, AFTER_INLINING], ids=["source", "after-inlining"])
@pytest.mark.parametrize("number", [signal.SIGSEGV, signal.SIGABRT, signal.SIGFPE, 0])
def test_a_crash_keeps_its_signal_and_is_shown_with_it(how, number):
    """With 0 the stack overflows, and only a sampled thread has another for the handler."""
    expected = signal.Signals(number or signal.SIGSEGV)
    limits = 'ulimit -c 0 && ulimit -s 8192 && exec "$0" crash "$1"'
    words = ["sh", "-c", limits, build("truth.c", **how), int(number)]
    run(*words, output="e", sample_hz=0 if number else 200, status=-expected)
    assert f"Rank 0 crashed with {expected.name}" in Analysis().findings[0]["headline"]


def test_a_crash_that_mpi_reports_first():
    result = mpirun(2, build("dying.c"), "fails", 2, output="e", status=139)
    assert "Process received signal" in result.stderr
    assert "Rank 1 crashed with SIGSEGV" in Analysis().findings[0]["headline"]


def test_a_function_with_rare_long_calls_is_not_throttled():
    assert measure(build("truth.c"), "rare_long_calls").visits("*;mostly_tiny") == 40000


def test_a_copy_counts_for_both_files():
    measure(build("files.c"), "copy")
    rows = {Path(row["path"]).name: row for row in table("e", "files")}
    assert (rows["from.dat"]["bytes_read"], rows["to.dat"]["bytes_written"]) == ("700", "700")


def test_a_pause_is_no_part_of_the_parallel_time():
    efficiency = measure(build("callbacks.c"), "long_pause", ranks=2).data["efficiency"]
    assert near(efficiency["parallel"], 0.5)


def test_an_earlier_experiment_is_renamed_with_its_date():
    measure(build("truth.c"), "many_calls", 1)
    run("touch", "-d", "2028-03-01 23:59:58 UTC", "e/waitline.id")
    measure(build("truth.c"), "many_calls", 1, TZ="Asia/Tokyo")
    assert len(list(Path().glob("e.20280301-235958-*"))) == 1
