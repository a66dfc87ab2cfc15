"""`waitline whatif` on synthetic and reference traces, with exact values."""

import json
import math
from pathlib import Path

import pytest
from otf2.enums import Paradigm

import gains
from harness import SANITIZED, WAITLINE, Analysis, build, measure, run
from simulated import FUNCTIONS, changed, random_program, seconds_of, simulate, write_run
from synthetic import trace
from test_reference import copy_of


def whatif(*options, path="e"):
    return gains.whatif("--no-clock-repair", *options, path=path, program=SANITIZED)


def predicted_ms(*options):
    return pytest.approx(1000 * whatif(*options)["predicted_seconds"], abs=1e-3)


@pytest.mark.parametrize("seed", range(12))
def test_a_replay_is_what_a_run_with_the_change_gives(seed):
    program = random_program(seed)
    write_run(simulate(program))
    same = whatif()
    assert same["predicted_seconds"] == same["measured_seconds"] == seconds_of(simulate(program))
    for options, change, latency in [
        ("--balance ocean", {"balance": ["ocean"]}, 0),
        ("--balance *", {"balance": FUNCTIONS}, 0),
        ("--speed ice=3 --speed air=0.5", {"speed": {"ice": 3, "air": 0.5}}, 0),
        ("--balance ice --speed ice=2", {"balance": ["ice"], "speed": {"ice": 2}}, 0),
        ("--speed MPI_Barrier=4", {"speed": {"MPI_Barrier": 4}}, 0),
        ("--no-io", {"speed": {"write": math.inf}}, 0),
        ("--ideal-network", {"ideal": True}, 0),
        ("--latency 2.5ms", {}, 2.5),
        ("--ideal-network --latency 1ms --balance air", {"ideal": True, "balance": ["air"]}, 1),
    ]:
        expected = 1000 * seconds_of(simulate(changed(program, **change), latency))
        assert predicted_ms(*options.split()) == expected, options


@pytest.mark.parametrize("name", ["waits", "hybrid", "cfd", "ping-pong-papi"])
@pytest.mark.parametrize("clocks", [[], ["--no-clock-repair"]])
def test_no_change_gives_the_recorded_time_of_a_reference(name, clocks):
    answer = gains.whatif(*clocks, path=copy_of(name), program=SANITIZED)
    assert answer["predicted_seconds"] == answer["measured_seconds"] > 0


def test_processes_threads_and_memory_change_no_gain():
    write_run(simulate(random_program(20, steps=1500)))
    for command in (["whatif", "--balance", "*", "--speed", "ice=2"], ["analyze"]):
        command += ["--format", "json", "e"]
        first, *others = (
            json.loads(run(*words).stdout)
            for words in (
                [WAITLINE, *command],
                [SANITIZED, *command, "--memory", "64k", "-j3"],
                ["mpirun", "-n", 3, WAITLINE, *command],
            )
        )
        assert first["predicted_seconds"] < first["measured_seconds"]
        for other in others:
            assert other["outlook"] == first["outlook"]
            assert other["predicted_seconds"] == pytest.approx(first["predicted_seconds"])


def test_a_finding_s_gain_is_that_of_whatif():
    program = random_program(3)
    program[0] = [
        call._replace(cost=call.cost * (1 + 4 * (call.name == "ice"))) for call in program[0]
    ]
    write_run(simulate(program))
    analysis = Analysis("e", "--no-clock-repair", program=SANITIZED)
    assert analysis.findings[0]["functions"] == ["ice"]
    assert analysis.findings[0]["gain_seconds"] == pytest.approx(
        whatif("--balance", "ice")["gain_seconds"]
    )


def write_rounds(*rounds):
    """Each round has each rank's visits of `work`, in ms, and ends in a barrier of 1 ms."""
    with trace(len(rounds[0])) as t:
        start = 0
        for visits in rounds:
            end = start + max(map(sum, visits)) + 1
            for rank, own in zip(t.ranks, visits):
                for index, ms in enumerate(own):
                    rank.call("work", start + sum(own[:index]), start + sum(own[:index]) + ms)
                rank.collective("Barrier", start + sum(own), end)
            start = end
        for rank in t.ranks:
            rank.call("MPI_Finalize", start, start + 1)


@pytest.mark.parametrize(
    "rounds, expected",
    [
        ([([30, 30], [10], [20]), ([6], [3, 30], [21])], 31 + 21),
        ([([90], [], []), ([], [60], []), ([30], [], [])], 31 + 21 + 11),
    ],
)
def test_unequal_visits_are_balanced_between_barriers(rounds, expected):
    write_rounds(*rounds)
    assert predicted_ms("--balance", "work") == expected


def test_a_rank_with_none_gets_its_share_where_it_waited():
    with trace(2) as t:
        a, b = t.ranks
        a.call("prepare", 0, 40)
        a.collective("Bcast", 40, 40, root=0)
        b.collective("Bcast", 0, 40, root=0)
        for rank in t.ranks:
            rank.call("solve", 40, 60)
            rank.collective("Barrier", 60, 60)
    assert predicted_ms("--balance", "prepare") == 40


def test_so_does_one_with_next_to_none_in_a_visit():
    with trace(2) as t:
        a, b = t.ranks
        with a.region("step", 0, 100):
            a.send(100, 100, 1)
        with b.region("step", 0, 102):
            b.recv(1, 101, 0)
    assert predicted_ms("--balance", "step") == 51 + 1 + 1


def test_a_master_gets_no_share_of_its_workers_work():
    with trace(3) as t:
        for worker, ms in ((1, 20), (2, 60)):
            t.ranks[worker].call("work", 0, ms)
            t.ranks[worker].send(ms, ms, 0)
        t.ranks[0].recv(0, 20, 1)
        t.ranks[0].recv(20, 60, 2)
    assert predicted_ms("--balance", "work") == 40


def test_a_rank_that_only_gathers_is_no_master():
    with trace(4) as t:
        for index, rank in enumerate(t.ranks):
            if index > 1:
                rank.call("work", 0, 60)
            rank.collective("Barrier", 60 * (index > 1), 60)
            if index:
                rank.send(60, 60, 0)
                t.ranks[0].recv(60, 60, index)
    assert predicted_ms("--balance", "work") == 30


@pytest.mark.parametrize("meets", [True, False], ids=["barrier", "halo"])
def test_a_moving_number_of_calls_is_balanced_step_by_step(meets):
    with trace(2) as t:
        for start in 0, 31, 62, 93:
            for index, rank in enumerate(t.ranks):
                calls = 3 if start % 2 == index else 1
                for call in range(calls):
                    rank.call("cell", start + 10 * call, start + 10 * call + 10)
                end = start + 10 * calls
                if meets:
                    rank.collective("Barrier", end, start + 31)
                else:
                    rank.send(end, end, 1 - index)
                    rank.recv(end, start + 31, 1 - index)
    assert predicted_ms("--balance", "cell") == 4 * 21


@pytest.mark.parametrize("kind", ["window", "critical"])
def test_a_lock_that_is_hardly_held_keeps_no_order(kind):
    with trace(2 if kind == "window" else 1, threads=1 if kind == "window" else 2) as t:
        for index, thread in enumerate(t.ranks if kind == "window" else t.threads[0]):
            ms = 20 if index else 61
            for start in range(0, 6 * ms, ms):
                end = start + ms
                thread.call("work" if index else "slow", start, end - 0.1)
                if kind == "window":
                    thread.lock(end - 0.1, end - 0.05, 0)
                    thread.unlock(end - 0.05, end, 0)
                    continue
                with thread.region("!$omp critical", end - 0.1, end) as writer:
                    writer.thread_acquire_lock(thread.at(end - 0.1), Paradigm.OPENMP, 7, 0)
                    writer.thread_release_lock(thread.at(end), Paradigm.OPENMP, 7, 0)
    assert predicted_ms("--speed", "work=0.5") == 6 * 61


def test_a_function_takes_what_it_calls_along():
    with trace(2) as t:
        for rank, inner in zip(t.ranks, (50, 10)):
            with rank.region("outer", 0, 80):
                rank.call("inner", 20, 20 + inner)
                rank.collective("Barrier", 20 + inner, 80)
    assert predicted_ms("--speed", "outer=2") == 35 + 10
    assert predicted_ms("--speed", "outer=2", "--exclusive") == 60 + 10
    assert predicted_ms("--speed", "outer=2", "--speed", "inner=5") == 20 + 10
    assert predicted_ms("--balance", "outer (app.c:7)") == 50 + 10
    assert predicted_ms("--balance", "outer", "--exclusive") == 70 + 10


def test_the_work_before_mpi_init_is_not_replayed():
    with trace(1) as t:
        t.ranks[0].call("work", 0, 100)
        t.ranks[0].call("MPI_Init", 100, 110)
        t.ranks[0].call("work", 110, 150)
        t.ranks[0].call("MPI_Finalize", 150, 160)
        t.ranks[0].call("work", 160, 300)
    assert whatif()["measured_seconds"] == 0.04
    assert predicted_ms("--speed", "work=2") == 20


@pytest.mark.parametrize("visits", [([60], [20], [10]), ([30, 30], [10, 5, 15], [])])
@pytest.mark.parametrize("early", [0, 1])
def test_threads(visits, early):
    """A worker may be recorded as starting `early`, before the thread that forks it."""
    with trace(1, threads=3) as t:
        master = t.ranks[0]
        master.call("serial", 0, 40)
        master.writer.thread_fork(master.at(40), Paradigm.OPENMP, 3)
        for thread, own in zip(t.threads[0], visits):
            start = 40 if thread is master else 40 - early
            thread.writer.thread_team_begin(thread.at(start), t.team)
            with thread.region("!$omp parallel", start, 102):
                for index, ms in enumerate(own):
                    thread.call("work", 40 + sum(own[:index]), 40 + sum(own[:index]) + ms)
                thread.call("!$omp barrier", 40 + sum(own), 102)
            thread.writer.thread_team_end(thread.at(102), t.team)
    assert predicted_ms("--balance", "work") == 40 + 30 + 2
    assert predicted_ms("--speed", "serial=8") == 5 + 60 + 2


@pytest.mark.slow
def test_very_many_visits_are_balanced_in_blocks():
    run(SANITIZED.parents[2] / "tests/generate", "e", 2, 8_000_000, 1)
    answer = gains.whatif("--balance", "compute")
    steps = 8_000_000 // 13
    # The generator leaves a gap in each step that no reduction closes, which is time outside MPI.
    assert answer["gain_seconds"] == pytest.approx(steps * 30e-6, rel=0.05)


def test_the_text_and_the_file():
    write_rounds(([59], [19]))
    text = "With work (app.c:7) balanced, the 60.0 ms of the run would become 40.0 ms (33% less).\n"
    assert run(SANITIZED, "whatif", "--balance", "w?rk", "e").stdout == text
    assert run(SANITIZED, "whatif", "--balance=work", "-o", "answer", "e").stdout == ""
    assert Path("answer").read_text() == text


@pytest.mark.parametrize(
    "options, status, words",
    [
        (["--balance", "wrok"], 1, 'no function of this run is called "wrok"'),
        (["--balance", "MPI_Barrier"], 2, "MPI_Barrier cannot be balanced"),
        (["--speed", "work"], 2, "FUNCTION=FACTOR"),
        *((["--speed", f"work={bad}"], 2, "FUNCTION=FACTOR") for bad in "0 -2 nan inf 2,5".split()),
        (["--speed", "work=2", "--speed", "w*=4"], 2, "given twice for work"),
        (["--balance", ""], 1, "no function of this run"),
        *((["--latency", bad], 2, "--latency takes") for bad in ("-1us", "5 apples", "61s", "")),
    ],
)
def test_a_bad_question_is_refused(options, status, words):
    write_rounds(([60], [20]))
    result = run(SANITIZED, "whatif", *options, "e", status=status)
    assert words in result.stderr and result.stdout == ""


@pytest.mark.parametrize(
    "settings, words", [({"mode": "profile"}, "no trace"), ({"ranks": "0"}, "lacks some ranks")]
)
def test_what_cannot_be_replayed_is_refused_and_has_only_bounds(settings, words):
    environment = {f"WAITLINE_{name.upper()}": value for name, value in settings.items()}
    analysis = measure(build("planted.c"), ranks=2, **environment)
    assert words in run(SANITIZED, "whatif", "e", status=1).stderr
    assert analysis.findings and analysis.data["predicted_seconds"] is None
    for finding in analysis.findings:
        assert finding["gain_seconds"] is None and "would save up to" in finding["next_step"]
    assert "The savings are upper bounds" in analysis.notes


def fenced(a, b):
    a.fence(10, 42)
    b.fence(40, 41)


def created(a, b):
    a.create(10, 42)
    b.create(40, 41)


def posted(a, b):
    a.epoch("start", 10, 42, 1)
    b.epoch("post", 40, 41, 0)


def locked(a, b):
    a.lock(10, 42, 1)
    b.unlock(40, 41, 1)


def stalled(a, b):
    a.recv(10, 42, 1)
    b.wait(40, 41, sends=[1])


@pytest.mark.parametrize("meet", [fenced, created, posted, locked, stalled])
def test_every_kind_of_wait_shrinks_with_its_cause(meet):
    with trace(2) as t:
        a, b = t.ranks
        if meet is locked:
            b.lock(0, 0, 1)
        if meet is stalled:
            b.isend(0, 0, 0, 1)
        a.call("work", 0, 10)
        b.call("slow", 0, 40)
        meet(a, b)
        a.call("rest", 42, 100)
    assert predicted_ms("--speed", "slow=2") == 80
    assert predicted_ms("--speed", "slow=40") == 70
    assert predicted_ms("--speed", "slow=0.5") == 140
