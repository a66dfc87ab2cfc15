"""Jobs on several nodes, whose locks, clocks and page caches are their own."""

import json
import os
import random
import shutil
import signal
import time
from pathlib import Path

import pytest

from cluster import (
    EXPERIMENT,
    MACHINE_OFFSET,
    ON,
    await_visits,
    let_an_hour_pass,
    nodes,
    path_calls,
    progress,
    send,
    traced_visits,
)
from harness import SANITIZED, WAITLINE, Analysis, build, finish, near, need, run, start, wait_until

RUNS = int(os.environ.get("NODE_RUNS", 8))
FINISHED = ["summary.bin", "traces", "traces.def", "traces.otf2", "waitline.id"]


def visits(analysis, ranks):
    return [analysis.visits("main;visit", rank=rank) for rank in range(ranks)]


def analyse(path=EXPERIMENT):
    return Analysis(path, program=SANITIZED)


def end_well(jobs):
    Path("progress/go").touch()
    for job in jobs:
        result = finish(job)
        assert (result.returncode, result.stderr) == (0, "")


def assert_whole(counts):
    assert not Path(EXPERIMENT, "raw").exists()
    analysis = analyse()
    assert traced_visits(len(counts)) == visits(analysis, len(counts)) == counts
    assert analysis.data["run"]["complete"]


def raw_files(node):
    return {path.name: path.read_bytes() for path in Path(EXPERIMENT).glob(f"raw/*/node{node}*/*")}


@pytest.mark.parametrize("is_tied", [True, False])
@pytest.mark.parametrize("options", [{}, {"LAZY": 1}], ids=["prompt", "late"])
def test_a_slow_node_outlasts_early_ends_and_readers(is_tied, options):
    with nodes(3, **options) as cluster:
        jobs = cluster.spread([2, 2, -100, -100, 2, 2], is_tied)
        await_visits([2, 2, 50, 50, 2, 2])
        wait_until(lambda: not cluster.helpers(0) + cluster.helpers(2))
        snapshot = analyse()
        assert "No end was marked for ranks 2-3 (on node1)" in snapshot.notes
        assert visits(snapshot, 2) == [2, 2] and max(visits(snapshot, 6)) <= 50
        near_by = json.loads(cluster.on(1, WAITLINE, "analyze", "--format", "json", "e").stdout)
        assert near_by["run"]["running"] and "No end" not in " ".join(near_by["notes"])
        end_well(jobs)
        assert sorted(os.listdir(EXPERIMENT)) == FINISHED
        assert_whole([2, 2, 100, 100, 2, 2])


def test_a_suspended_node_loses_nothing_to_a_provisional_result():
    with nodes(2) as cluster:
        jobs = cluster.spread([5, 5, -100, -100])
        await_visits([5, 5, 50, 50])
        wait_until(lambda: not cluster.helpers(0))
        cluster.signal(1, signal.SIGSTOP)
        cluster.on(1, "sync", "-f", ".")
        let_an_hour_pass()
        before = raw_files(1)
        assert "No sign of life comes from ranks 2-3 (on node1)" in analyse().notes
        assert traced_visits(4) == [5, 5, 50, 50] and raw_files(1) == before
        assert Path(EXPERIMENT, "analysis.txt").exists()
        cluster.signal(1, signal.SIGCONT)
        end_well(jobs)
        assert sorted(os.listdir(EXPERIMENT)) == FINISHED
        assert_whole([5, 5, 100, 100])


def test_ranks_that_a_launcher_kills_are_finished_from_elsewhere():
    with nodes(2, LAZY=1) as cluster:
        (job,) = cluster.spread([-20, -40, -60, -80])
        await_visits([10, 20, 30, 40])
        job.terminate()
        finish(job)
        cluster.await_helpers()
        assert not analyse().data["run"]["running"] and not Path(EXPERIMENT, "raw").exists()
        assert traced_visits(4) == [10, 20, 30, 40]


def test_a_node_that_is_lost_for_good():
    with nodes(3, LAZY=1) as cluster:
        # Where there are GPUs, the start of their meter makes FUSE write a rank's pages back.
        (job,) = cluster.spread([-20] * 6, energy="off")
        await_visits([10] * 6)
        cluster.lose(1)
        finish(job)
        cluster.await_helpers()
    assert "rank 2 is running" in run(WAITLINE, "collect", "--ended", EXPERIMENT, status=1).stderr
    let_an_hour_pass()
    for _ in range(2):
        analysis = analyse()
        assert "ranks 2-3 (on node1)" in analysis.notes and not analysis.data["run"]["running"]
        assert [visits(analysis, 6)[rank] for rank in (0, 1, 4, 5)] == [10] * 4
    assert run("mpirun", "-n", 2, WAITLINE, "analyze", EXPERIMENT).stdout.startswith("spread")
    assert "is finished" in run(WAITLINE, "collect", "--ended", EXPERIMENT).stdout
    analysis = analyse()
    assert not Path(EXPERIMENT, "raw").exists() and not analysis.data["run"]["complete"]
    assert "ranks 2 and 3" in analysis.notes.lower()
    assert analysis.data["efficiency"]["parallel"] is None
    assert [traced_visits(6)[rank] for rank in (0, 1, 4, 5)] == [10] * 4


def test_buffers_on_the_nodes_disks_are_collected():
    with nodes(3) as cluster:
        (job,) = cluster.spread([-20] * 6, buffer_dir=cluster.folder / "disk")
        await_visits([10] * 6)
        send(cluster.helpers(1) + cluster.helpers(2), signal.SIGKILL)
        job.terminate()
        finish(job)
        cluster.await_helpers()
        let_an_hour_pass()
        analysis = analyse()
        assert "ranks 2-5 (on node1, node2)" in analysis.notes and "collect job/e" in analysis.notes
        assert visits(analysis, 6) == [10, 10, 0, 0, 0, 0]
        assert "e is finished" in cluster.collect(6).stdout
        assert not list(cluster.folder.glob("disk*/*"))
    assert traced_visits(6) == visits(analyse(), 6) == [10] * 6


def kill_beyond_proof(cluster, **settings):
    """Afterwards no node knows the ranks for its own, as after a reboot."""
    (job,) = cluster.spread([-20] * 4, **settings)
    await_visits([10] * 4)
    # Helpers first: once a rank dies, mpirun ends the others, and their helpers would save them.
    ranks = [progress(rank)[0] for rank in range(4)]
    send(cluster.helpers(0) + cluster.helpers(1) + ranks, signal.SIGKILL)
    finish(job)
    let_an_hour_pass()
    for path in Path(EXPERIMENT).glob("raw/nodes/*/*.state"):
        with path.open("r+b") as state:
            os.pwrite(state.fileno(), b"rebooted", MACHINE_OFFSET)


def test_rebooted_nodes_are_collected_on_the_user_s_word():
    with nodes(2) as cluster:
        kill_beyond_proof(cluster, buffer_dir=cluster.folder / "disk")
        assert "is finished" not in cluster.collect(4).stdout
        assert "e is finished" in cluster.collect(4, "--ended").stdout
        assert not list(cluster.folder.glob("disk*/*"))
    assert traced_visits(4) == [10] * 4


def test_giving_up_a_node_names_its_ranks_and_buffers():
    with nodes(2) as cluster:
        kill_beyond_proof(cluster, buffer_dir=cluster.folder / "disk")
        said = cluster.on(0, WAITLINE, "collect", "--ended", "e").stderr
    assert "Left out for good: ranks 2-3 (on node1). Buffers remain" in said
    assert "damaged" not in said and "Ranks 2 and 3 were not recorded" in analyse().notes


def test_a_new_job_leaves_a_silent_one_in_place():
    with nodes(2) as cluster:
        kill_beyond_proof(cluster)
        os.rename("progress", "earlier")
        assert "recording to" in finish(cluster.spread([3] * 4)[0]).stderr
    assert traced_visits(4, "job/e.1") == [3] * 4 and raw_files(1)


def start_alone(counts):
    Path("progress").mkdir()
    command = [build("spread.c", "-DALONE", "-Wl,--as-needed"), "progress", *counts]
    job = {"PMI_SIZE": len(counts), "PMI_JOBID": 1, "output": "e"}
    return [start(*command, PMI_RANK=rank, **job) for rank in range(len(counts))]


def failing(call, error, path, *words, when="1", **settings):
    need("strace")
    injection = f"inject={call}:error={error}:when={when}"
    return run("strace", "-f", "-o", "log", "-P", path, "-e", injection, *words, **settings)


@pytest.mark.parametrize("call", ["openat", "pread64"])
def test_an_error_of_the_file_system_is_no_proof_of_an_end(call):
    jobs = start_alone([-20])
    await_visits([10])
    (state,) = Path("e").absolute().glob("raw/nodes/*/0.state")
    os.utime(state, (0, 0))
    failing(call, "ESTALE", state, WAITLINE, "analyze", state.parents[3])
    end_well(jobs)
    assert traced_visits(1, "e") == [20]


def test_files_that_cannot_be_set_aside_stay():
    jobs = start_alone([5, -20])
    await_visits([5, 10])
    send([progress(1)[0]], signal.SIGKILL)
    list(map(finish, jobs))
    (state,) = Path("e").glob("raw/nodes/*/1.state")
    os.truncate(state, 4096 + 16)
    Path("e/damaged").touch()
    assert "damaged" in run(WAITLINE, "collect", "--ended", "e", status=1).stderr
    assert state.exists() and state.with_suffix(".buffer").exists()


def test_a_late_collector_does_not_replace_the_finished_events():
    need("strace")
    jobs = start_alone([-20, -20])
    await_visits([10, 10])
    send([progress(rank)[0] for rank in range(2)], signal.SIGKILL)
    list(map(finish, jobs))
    tracer = ["strace", "-f", "-o", "log", "-e"]
    late = start(*tracer, "inject=/^rename:delay_enter=2000000:when=1", WAITLINE, "collect", "e")
    wait_until(lambda: list(Path("e").glob("raw/work-*/traces/*.evt")))
    run(*tracer, "inject=syncfs:signal=KILL:when=2", WAITLINE, "collect", "e", status=None)
    finish(late)
    assert visits(analyse("e"), 2) == traced_visits(2, "e") == [10, 10]


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_file_system_that_maps_nothing(is_killed):
    with nodes(2, MOUNT_OPTIONS="direct_io") as cluster:
        jobs = cluster.spread([-40] * 4, memory="16k", throttle="off")
        await_visits([20] * 4)
        node = next(Path(EXPERIMENT, "raw/nodes").iterdir()).name
        assert len(list(Path("/tmp").glob(f"waitline-{node}-*"))) == 4
        if is_killed:
            for index in range(2):
                cluster.signal(index, signal.SIGKILL)
            finish(jobs[0])
            cluster.collect(4)
        else:
            end_well(jobs)
    assert traced_visits(4) == [20 if is_killed else 40] * 4
    assert not list(Path("/tmp").glob(f"waitline-{node}-*"))


def test_ranks_wait_for_a_slow_founder():
    need("strace")
    slowly = ["strace", "-o", "log", "-e", "inject=mkdirat:delay_enter=1200000:when=2..4"]
    Path("progress").mkdir()
    command = [build("spread.c", "-DALONE", "-Wl,--as-needed"), "progress", 3, 4]
    job = {"PMI_SIZE": 2, "PMI_JOBID": 1, "output": "e"}
    founder = start(*slowly, *command, PMI_RANK=0, **job)
    wait_until(Path("e/waitline.id").exists)
    end_well([start(*command, PMI_RANK=1, **job), founder])
    assert traced_visits(2, "e") == [3, 4]


@pytest.mark.parametrize("is_alive", [True, False])
def test_a_new_job_moves_an_old_one_only_if_that_is_over(is_alive):
    with nodes(2) as cluster:
        old = cluster.spread([-10, -10], is_tied=False, NODE=1)
        await_visits([5, 5])
        if not is_alive:
            send([progress(rank)[0] for rank in range(2)], signal.SIGKILL)
            cluster.await_helpers()
        os.rename("progress", "earlier")
        for job in cluster.spread([3] * 4):
            assert finish(job).stderr.count("recording to") == (2 if is_alive else 0)
        end_well(old if is_alive else [])
    (other,) = map(str, Path("job").glob("e.*"))
    new, earlier = (other, EXPERIMENT) if is_alive else (EXPERIMENT, other)
    assert traced_visits(4, new) == [3] * 4
    assert visits(analyse(earlier), 2) == [10 if is_alive else 5] * 2


def test_planted_waits_across_clocks_that_differ_by_1000_s():
    with nodes(2) as cluster:
        program = [ON, build("across.c")]
        cluster.run("mpirun", "-n", 1, *program, ":", "-n", 1, "env", "NODE=1", *program)
        planted = [float(word) for word in Path("job/planted").read_text().split()]
    analysis = analyse()
    assert len(analysis.data["run"]["hosts"]) == 2
    assert near(analysis.sum("late_sender", rank=0), planted[0], 0.01)
    assert near(analysis.sum("wait_barrier", "*uneven*", rank=1), planted[1], 0.01)


def strike(cluster, dice, spared):
    """Returns the node that is lost, or None."""
    node = dice.randrange(3)
    blow = dice.choice(["none", "rank", "node", "lost", "lost"])
    if blow == "rank":
        send([progress(2 * node)[0]], signal.SIGKILL)
    elif blow == "node":
        cluster.signal(node, signal.SIGKILL)
    elif blow == "lost" and node != spared:
        cluster.lose(node)
        return node
    return None


@pytest.mark.parametrize("seed", range(RUNS))
def test_no_completed_event_of_a_surviving_node_is_lost(seed):
    dice = random.Random(seed)
    options = dice.choice([{}, {"LAZY": 1}, {"MOUNT_OPTIONS": "direct_io"}])
    with nodes(3, **options) as cluster:
        settings = {"memory": dice.choice(["16k", "64M"]), "throttle": "off"}
        if dice.random() < 0.3 or "MOUNT_OPTIONS" in options:
            settings["buffer_dir"] = cluster.folder / "disk"
        counts = [dice.choice([1, 10, 40, 100]) for _ in range(6)]
        jobs = cluster.spread(counts, is_tied=dice.random() < 0.6, **settings)
        await_visits([0] * 6)
        spared = dice.randrange(3)
        loop = 'until [ -e "$0" ]; do "$1" analyze "$2" >/dev/null; echo $?; done'
        reading = ["sh", "-c", loop, Path("stop").absolute(), WAITLINE]
        readers = [start(*reading, EXPERIMENT), cluster.start(ON, *reading, "e", NODE=spared)]
        time.sleep(dice.random() * 0.4)
        lost = strike(cluster, dice, spared)
        for job in jobs:
            finish(job)
        cluster.await_helpers()
        Path("stop").touch()
        for result in map(finish, readers):
            assert set(result.stdout.split()) <= {"0", "1"}
            assert all("no recorded rank" in line for line in result.stderr.splitlines())
        for node in {0, 1, 2} - {lost}:
            cluster.on(node, WAITLINE, "collect", "e")
    assert lost is not None or not Path(EXPERIMENT, "raw").exists()
    let_an_hour_pass()
    profiled = visits(analyse(), 6)
    run(WAITLINE, "collect", "--ended", EXPERIMENT)
    for rank, traced in enumerate(traced_visits(6)):
        done = progress(rank)[1]
        least = 0 if rank // 2 == lost else done
        assert least <= traced <= done + 1 and least <= profiled[rank] <= done + 1, rank
    shutil.rmtree("job")


def traced_calls(ranks, *words, **settings):
    need("strace")
    tracer = ["strace", "-f", "-y", "-e", "trace=%file,fcntl,flock", "-o", "log"]
    run(*tracer, "mpirun", "-n", ranks, *words, output="counted", **settings)
    return path_calls("log", "counted")


def test_a_rank_makes_few_calls_that_name_a_path_and_takes_no_lock():
    calls = traced_calls(12, build("dying.c"), "quiet", 2000, throttle="off")
    assert not [call for call in calls if "flock(" in call or "LK" in call]
    assert 8 * 12 < len([call for call in calls if "fcntl(" not in call]) <= 20 * 12


def test_one_process_of_a_node_reads_debug_information():
    Path("filter").write_text("SCOREP_REGION_NAMES_BEGIN\nEXCLUDE tiny\nSCOREP_REGION_NAMES_END\n")
    program = build("dying.c")
    traced_calls(4, program, "quiet", 20, filter="filter")
    log = Path("log").read_text().splitlines()
    writers = {line.split()[0] for line in log if 'execve("' in line and 'writer", [' in line}
    readers = {line.split()[0] for line in log if f'"{program}", O_RDONLY' in line} & writers
    assert len(writers) == 4 + 1 and len(readers) == 2
    assert Analysis("counted").functions() >= {"main", "step"}
    assert "tiny" not in Analysis("counted").functions()
