"""An hour on clocks that wander: each rank's waits are within 1% of the true ones."""

import json

import pytest

from harness import SANITIZED, WAITLINE, Analysis, mpirun, run
from synthetic import trace
from test_graph import report_data
from wandering import both_ways, chain, simulate

WAITS = "late_sender", "late_receiver", "wait_nxn", "late_broadcast"
STEP = 10_000


def lasting(rank, wait):
    return lambda other: wait * (other == rank)


def changing(job, wait):
    return lambda rank: job.dice.uniform(0, 2 * wait)


def collectives(job, wait):
    job.work(STEP, changing(job, wait))
    job.allreduce()


def one_slow_rank_in_collectives(job, wait):
    job.work(STEP, lasting(2, wait))
    job.allreduce()


def neighbours(job, wait):
    job.work(STEP, changing(job, wait))
    job.send(both_ways(chain(len(job.ranks))))


def one_slow_neighbour(job, wait):
    job.work(STEP, lasting(2, wait))
    job.send(both_ways(chain(len(job.ranks))))


def delayed_messages(job, wait):
    job.delayed_share = 0.1
    job.work(STEP / 5, lasting(0, wait))
    job.send(chain(2))


def ring(job, wait):
    job.work(STEP, changing(job, wait))
    job.send(both_ways([*chain(len(job.ranks)), (len(job.ranks) - 1, 0)]))


def halos(job, wait):
    job.work(STEP / 3, changing(job, wait))
    job.exchange(both_ways(chain(len(job.ranks))))


def one_slow_rank_in_halos(job, wait):
    job.work(STEP / 3, lasting(0, wait))
    job.exchange(both_ways(chain(len(job.ranks))))


def long_silences(job, wait):
    job.work(300_000)
    for _ in range(5):
        job.work(100, lasting(1, wait))
        job.allreduce()


def changing_partners(job, wait):
    job.work(STEP / 2, changing(job, wait))
    is_odd = job.now[0] // 600_000 % 2
    job.send(both_ways(chain(4) if is_odd else [(0, 2), (2, 1), (1, 3)]))


def one_way(job, wait):
    job.work(STEP, lasting(0, wait))
    job.send(chain(len(job.ranks)))


def broadcasts(job, wait):
    job.work(STEP, lasting(0, wait))
    job.broadcast()


def late_receivers(job, wait):
    job.work(STEP, lasting(1, wait))
    job.synchronous_send(0, 1)


def write(program, ranks, wait=2, **options):
    return simulate(lambda job: program(job, wait), ranks, **options)


def assert_waits(truth):
    analysis = Analysis("e", program=SANITIZED)
    most = max(truth.values())
    for rank, expected in truth.items():
        found = 1000 * sum(analysis.sum(metric, rank=rank) for metric in WAITS)
        assert abs(found - expected) <= 0.01 * (expected if expected > most / 10 else most), rank
    return analysis


@pytest.mark.parametrize(
    "program, ranks, wait",
    [
        (collectives, 4, 2),
        (collectives, 4, 500),
        (one_slow_rank_in_collectives, 4, 2),
        (neighbours, 12, 2),
        (one_slow_neighbour, 5, 2),
        (one_slow_neighbour, 5, 500),
        (delayed_messages, 2, 1),
        (ring, 5, 2),
        (halos, 3, 2),
        (one_slow_rank_in_halos, 3, 2),
        (long_silences, 4, 2),
        (changing_partners, 4, 2),
        (one_way, 3, 2),
        (broadcasts, 3, 2),
        (late_receivers, 2, 2),
    ],
)
def test_waits_on_wandering_clocks(program, ranks, wait):
    assert len(assert_waits(write(program, ranks, wait)).data["clocks"]) == ranks - 1


def test_several_ranks_on_each_host():
    assert_waits(write(collectives, 6, ranks_per_host=2))


@pytest.mark.parametrize(
    "program", [one_slow_rank_in_collectives, one_slow_neighbour, one_way, broadcasts]
)
def test_clocks_that_agree_are_untouched(program):
    analysis = assert_waits(write(program, 3, wanderers=[]))
    assert analysis.data["clocks"] == [] and "clock" not in analysis.notes


@pytest.mark.parametrize("program, bad", [(collectives, 0), (neighbours, 1), (ring, 2)])
def test_only_the_bad_clock_is_changed(program, bad):
    analysis = assert_waits(write(program, 5, wanderers=[bad]))
    assert [clock["rank"] for clock in analysis.data["clocks"]] == [bad]


def test_the_notes_tell_what_was_corrected_and_what_is_uncertain():
    analysis = assert_waits(write(long_silences, 3, wanderers=[1]))
    (clock,) = analysis.data["clocks"]
    assert clock["offset_seconds"] == pytest.approx(-1000, abs=1)
    assert clock["pieces"] > 10 and clock["wander_seconds"] > 0.01
    assert 1e-6 < clock["uncertainty_seconds"] < 50e-6
    for words in "rank 1's, by up to -1000 s", "pieces", "is uncertain by", "For up to 300 s":
        assert words in analysis.notes


def test_a_clock_that_no_wait_pins_down_is_called_a_guess():
    with trace(2, clocks={1: lambda time: time - 500}) as t:
        for start in range(1000, 2000, 100):
            t.ranks[0].send(start, start + 0.002, 1)
            t.ranks[1].recv(start + 50, start + 50.002, 0)
    analysis = Analysis("e", program=SANITIZED)
    assert analysis.counts["clock_violations_after_alignment"] == 0
    assert analysis.data["clocks"][0]["uncertainty_seconds"] is None
    assert "could only be kept from violations" in analysis.notes


def test_threads_and_processes_give_the_same_clocks():
    write(ring, 7)
    command = WAITLINE, "analyze", "--format", "json"
    alone = run(*command, "-j", 1, "e").stdout
    assert run(*command, "-j", 5, "--memory", "1MB", "e").stdout == alone
    assert mpirun(3, *command, "e").stdout == alone


def test_an_unmeasured_latency_does_not_override_exits():
    """The broadcast's root takes as long as the others, so no call shows what it costs."""
    with trace(2, clocks={1: lambda time: time + 1}) as t:
        for start in range(0, 200, 10):
            for rank, thread in enumerate(t.ranks):
                thread.collective("Bcast", start + 0.1 * (1 - rank), start + 0.25, root=0)
                thread.collective("Barrier", start + 1 + 5 * rank, start + 6.15)
    analysis = Analysis("e", program=SANITIZED)
    assert analysis.sum("wait_barrier", rank=0) == pytest.approx(0.1, rel=0.005)


def test_late_exits_that_messages_contradict_change_no_clock():
    with trace(2, hosts=[0, 1]) as t:
        for start in range(0, 200, 10):
            for rank, thread in enumerate(t.ranks):
                thread.collective("Barrier", start, start + 0.01 + 3 * rank)
                thread.send(start + 5, start + 5.002, 1 - rank)
                thread.recv(start + 5.002, start + 5.045, 1 - rank)
    assert Analysis("e", program=SANITIZED).data["clocks"] == []


@pytest.mark.parametrize("ahead", [0, 1])
def test_time_counts_from_the_aligned_start(ahead):
    with trace(2, clocks={ahead: lambda time: time + 1_000_000}) as t:
        for start in range(0, 3000, 500):
            for thread in t.ranks:
                thread.call(f"step{start}", start, start + 400)
                thread.collective("Barrier", start + 400, start + 400.01)
    exported = json.loads(run(SANITIZED, "export", "--from", 1.01, "--to", 1.3, "e").stdout)
    names = [event["name"] for event in exported["traceEvents"] if event["ph"] == "X"]
    assert names == ["step1000"] * 2
    whole = report_data()["timeline"]["scenes"][0]
    assert whole["until"] - whole["from"] == pytest.approx(2.9e9, rel=0.001)
