"""Killed, crashed and hung jobs, windows, bad places and damaged experiments."""

import os
import random
import shutil
import signal
import struct
import time
from pathlib import Path

import pytest

from harness import (
    ROOT,
    SANITIZED,
    WAITLINE,
    Analysis,
    assert_valid,
    build,
    denying,
    events,
    finish,
    measure,
    mpirun,
    near,
    run,
    start,
    wait_until,
)

KILLS = int(os.environ.get("KILL_RUNS", 6))


def progress(rank):
    """The rank's process id and its finished steps, or None."""
    path = Path(f"progress.{rank}")
    data = path.read_bytes() if path.exists() else b""
    return struct.unpack("ll", data) if data else None


def is_alive(pid):
    """mpirun may end before its ranks do."""
    try:
        return " Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


def launch(ranks, *arguments, prefix=(), wrapper=(), **settings):
    program = build("dying.c", wrapper=wrapper)
    job = start(*prefix, "mpirun", "-n", ranks, program, *arguments, output="e", **settings)
    wait_until(lambda: all(map(progress, range(ranks))))
    return job


def recovered():
    analysis = Analysis(program=SANITIZED)
    assert not Path("e/raw").exists()
    if analysis.data["run"]["has_trace"]:
        assert_valid("e")
    return analysis


@pytest.mark.parametrize(
    "how, mode",
    [
        (0, "trace"),
        (1, "trace"),
        (2, "profile"),
        (3, "trace"),
        (4, "trace"),
        (5, "profile"),
        (5, "trace"),
    ],
)
def test_a_rank_that_fails(how, mode):
    plain = mpirun(2, build("dying.c", wrapper=None), "fails", how, status=None)
    result = mpirun(2, build("dying.c"), "fails", how, output="e", mode=mode, status=None)
    assert (result.returncode, result.stdout) == (plain.returncode, plain.stdout)
    assert result.returncode != 0
    analysis = recovered()
    assert not analysis.data["run"]["complete"] and analysis.visits("main;step") == 20
    stops = {
        found["rank"]: found["callpath"]
        for found in analysis.findings
        if found["kind"] == "stopped"
    }
    assert stops[1] == "main;fails;fail" + {0: ";MPI_Abort", 1: ";on_segfault"}.get(how, "")
    if mode == "trace":
        assert len(events("e", "MPI_RECV")) == 20
        assert "INCOMPLETE" in run("otf2-print", "-I", "e/traces.otf2").stdout


def test_fortran_stop():
    flags = [ROOT / "share/include/waitline.F90", "-DUSE_F08", "-fallow-argument-mismatch", "-w"]
    mpirun(2, build("bindings.F90", *flags), "stop", output="e", status=5)
    analysis = recovered()
    assert analysis.visits("*MPI_Sendrecv_replace") == 2
    assert "exited without MPI_Finalize in main / bindings" in analysis.told()


@pytest.mark.parametrize(
    "scenario, ranks, verdict, detail",
    [
        (
            "cycle",
            2,
            "rank 0 waits in MPI_Recv for rank 1, which waits in MPI_Recv for rank 0.",
            "Rank 1 waits for a message from rank 0 with tag 42.",
        ),
        (
            "cycle",
            3,
            "for rank 1, which waits in MPI_Recv for rank 2, which waits in MPI_Recv for rank 0",
            "Ranks 0, 1 and 2 stopped in main / cycle / MPI_Recv",
        ),
        ("request_cycle", 2, "rank 0 waits in MPI_Waitall for rank 1, which", "rank 1 with tag 42"),
        (
            "skipped_barrier",
            4,
            "waits in MPI_Barrier for rank 2, which waits in MPI_Finalize for rank 0",
            "Ranks 0, 1 and 3 wait for rank 2, which never entered it.",
        ),
    ],
)
def test_deadlocks_are_diagnosed(scenario, ranks, verdict, detail):
    # Now and then Open MPI's mpirun hangs after it has killed a rank that is in MPI_Finalize.
    job = launch(ranks, scenario, prefix=["timeout", "-k", 5, 60])
    time.sleep(0.6)
    job.terminate()
    finish(job)
    wait_until(lambda: not any(is_alive(progress(rank)[0]) for rank in range(ranks)))
    analysis = recovered()
    assert analysis.findings[0]["kind"] == "deadlock"
    assert verdict in analysis.findings[0]["headline"] and detail in analysis.told()
    assert "some requests are unknown" not in analysis.notes
    assert "Mismatch" not in analysis.told()


GONE_ON = (
    "rank 0 called MPI_Bcast with rank 1 as the root where "
    "rank 1 called MPI_Reduce with rank 0 as the root, as collective number 2 on"
)


@pytest.mark.parametrize(
    "arguments, ranks, mode, verdict",
    [
        (
            ["other_operation"],
            4,
            "trace",
            "Mismatched collectives: rank 1 called MPI_Barrier where ranks 0, 2 and 3 called "
            "MPI_Allreduce, as collective number 2 on MPI_COMM_WORLD.",
        ),
        (
            ["other_root"],
            2,
            "profile",
            "rank 0 called MPI_Bcast with rank 1 as the root where rank 1 called MPI_Bcast with "
            "rank 0 as the root, as collective number 1 on one communicator.",
        ),
        (["gone_on", 0], 2, "trace", GONE_ON),
        (["gone_on", 1], 2, "trace", GONE_ON),
        (["other_form"], 2, "trace", "0 called MPI_Comm_split where rank 1 called MPI_Ibarrier,"),
    ],
    ids=["operation", "root", "finalizing", "at the next", "form"],
)
def test_mismatched_collectives_are_diagnosed(arguments, ranks, mode, verdict):
    job = launch(ranks, *arguments, prefix=["timeout", "-k", 5, 60], mode=mode)
    time.sleep(0.6)
    job.terminate()
    finish(job)
    analysis = recovered()
    assert analysis.findings[0]["kind"] == "mismatch"
    assert verdict in analysis.findings[0]["headline"]
    assert analysis.told().count("Mismatch") == 1


@pytest.mark.parametrize("seed", range(KILLS))
def test_sigkill_at_any_moment_loses_no_finished_step(seed):
    """Every other run is killed while the ranks write their traces."""
    dice = random.Random(seed)
    steps = 20000
    job = launch(2, "steps", steps, memory=dice.choice(["64k", "64M"]), throttle="off")
    goal = steps if seed % 2 else dice.randrange(steps)
    while progress(0)[1] < goal:
        time.sleep(0.001)
    time.sleep(dice.random() * 0.12 * (seed % 2))
    for rank in range(2):
        try:
            os.kill(progress(rank)[0], signal.SIGKILL)
        except ProcessLookupError:
            pass
    finish(job)
    interrupted = start(WAITLINE, "analyze", "e")
    time.sleep(dice.random() * 0.08)
    interrupted.kill()
    finish(interrupted)
    run(WAITLINE, "score", "e")
    assert_valid("e")
    Path("e/summary.bin").unlink()
    analysis = Analysis()
    for rank in range(2):
        assert analysis.sum("bytes_received", "*step;MPI_*", rank) >= 4 * progress(rank)[1]


def stop(job):
    Path("stop").touch()
    result = finish(job)
    assert (result.returncode, result.stdout) == (0, "finished\n" * 2)


def test_a_running_job_is_left_undisturbed():
    job = launch(2, "endless", buffer_dir="local")
    snapshot = Analysis(program=SANITIZED)
    assert snapshot.data["run"]["running"] and snapshot.visits("main;step") == 20
    assert len(list(Path("local").iterdir())) == 4
    stop(job)
    final = recovered()
    final.assert_all_matched()
    assert final.data["run"]["complete"] and not list(Path("local").iterdir())


def test_a_window_is_complete_while_the_job_runs_on():
    job = launch(2, "endless", start_after=1, stop_after=1.6)
    wait_until(Path("e/summary.bin").exists)
    analysis = recovered()
    stop(job)
    assert analysis.data["run"]["complete"] and analysis.visits("main;MPI_Init") == 0
    steps = analysis.visits("main;endless;step", rank=1)
    assert 10 < steps <= 61 and analysis.counts["messages_unmatched"] == 0
    assert near(analysis.sum("late_sender", rank=1) / steps, 0.01)
    assert analysis.counts["clock_violations"] == 0


def test_a_subset_of_ranks():
    analysis = measure(build("dying.c"), "quiet", 10, ranks=4, WAITLINE_RANKS="1-2")
    assert analysis.data["run"]["absent_ranks"] == [0, 3] and analysis.data["run"]["complete"]
    assert analysis.counts["messages_matched"] == 10
    assert analysis.counts["messages_with_unrecorded_rank"] == 20


def test_a_buffer_that_fills_before_mpi_init():
    analysis = measure(build("uneven.c"), ranks=2, memory="8k")
    assert analysis.visits("main;init_mesh*flush)") > 0
    assert sum(event["Region"] == "init" for event in events("e", "ENTER")) == 6000


def assert_unharmed(result, cause):
    assert result.stdout == "finished\n" * 2
    assert result.stderr.count("waitline:") == 1 and cause in result.stderr


def test_a_full_disk():
    assert_unharmed(
        mpirun(2, *denying("space"), build("dying.c"), "quiet", 5000, output="e"),
        "No space left",
    )
    analysis = recovered()
    assert analysis.visits("*;step") == 10000 and "for lack of space" in analysis.notes


@pytest.mark.parametrize("blocks", [1, 200])
def test_a_limit_on_file_size(blocks):
    limited = f'ulimit -f {blocks} && exec "$0" quiet 5000'
    assert_unharmed(
        mpirun(
            2,
            "sh",
            "-c",
            limited,
            build("dying.c"),
            output="e",
            OMPI_MCA_btl="self,tcp",
            OMPI_MCA_btl_tcp_if_include="lo",
        ),
        "too large",
    )
    if blocks > 1:
        assert recovered().visits("*;step") == 10000


def test_one_rank_cannot_write():
    Path("file").touch()
    command = [build("dying.c"), "quiet", 20]
    assert_unharmed(
        mpirun(1, *command, ":", "-n", 1, "env", "WAITLINE_OUTPUT=file/e", *command, output="e"),
        "Rank 1 is not recorded",
    )
    assert recovered().data["run"]["absent_ranks"] == [1]


def test_no_earlier_data_is_lost():
    measure(build("dying.c"), "quiet", 11, ranks=2)
    job = launch(2, "endless")
    assert_unharmed(mpirun(2, build("dying.c"), "quiet", 12, output="e"), "recording to")
    stop(job)
    assert Analysis(next(Path().glob("e.*-*"))).visits("*;step") == 22
    assert Analysis("e.1").visits("*;step") == 24 and Analysis().visits("*;endless") == 2
    Path("mine").mkdir()
    Path("mine/thesis").write_text("text")
    mpirun(2, build("dying.c"), "quiet", 12, output="mine")
    assert os.listdir("mine") == ["thesis"]


@pytest.mark.parametrize("name", ["missing", "folder", "notes.txt", "fake.otf2"])
def test_what_is_no_experiment_gets_one_line(name):
    Path("folder").mkdir()
    Path("notes.txt").write_text("text")
    Path("fake.otf2").write_bytes(random.Random(1).randbytes(300))
    result = run(SANITIZED, "analyze", name, status=1)
    assert result.stdout == "" and result.stderr.count("\n") == 1 and name in result.stderr


@pytest.mark.parametrize("scenario", [["quiet", 3000], ["fails", 5]], ids=["finished", "killed"])
def test_damage_to_any_one_file(scenario):
    mpirun(
        2,
        build("dying.c"),
        *scenario,
        output="whole",
        status=None,
        throttle="off",
        memory="4k" if scenario[0] == "fails" else "1M",
        sample_hz=100,
    )
    shutil.copytree("whole", "e")
    whole = Analysis()
    dice = random.Random(1)
    for path in sorted(path for path in Path("whole").rglob("*") if path.is_file()):
        for size in (None, 0, dice.randrange(path.stat().st_size), path.stat().st_size - 3):
            shutil.rmtree("e")
            shutil.copytree("whole", "e")
            damaged = "e" / path.relative_to("whole")
            damaged.unlink() if size is None else os.truncate(damaged, size)
            result = run(SANITIZED, "report", "--print", "e", status=None)
            assert result.returncode in (0, 1), (damaged, size, result.stderr)
            assert result.stderr.count("\n") == result.returncode, (damaged, size, result.stderr)
            if path.suffix == ".evt":
                assert "missing or damaged" in result.stdout
                assert Analysis().counts["messages_matched"] <= whole.counts["messages_matched"]
