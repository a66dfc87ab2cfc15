"""The graph, as a pass that asks for all of it sees it: see tests/passes/list_graph.c."""

import json
import random
import re
from pathlib import Path

import pytest
from otf2.enums import Paradigm

from harness import BUILD, SANITIZED, Analysis, run
from synthetic import NO_ROOT, trace

TINY = 64 << 10
AMPLE = 1 << 30
MS = 10**6


def listed(budget=AMPLE, *window, processes=1):
    """Each line as a tuple. All traces here start at 0 ms."""
    launcher = ["mpirun", "-n", processes] if processes > 1 else []
    run(
        *launcher,
        BUILD / ("" if launcher else "sanitized") / "tests/list_graph",
        "e",
        budget,
        "graph",
        *window,
    )
    text = "".join(Path(f"graph.{process}").read_text() for process in range(processes))
    return [
        tuple(int(word) if word.lstrip("-").isdigit() else word for word in line.split())
        for line in text.replace("!$omp ", "omp_").splitlines()
    ]


def only(lines, *kinds):
    return [line for line in lines if line[0] in kinds]


def edge(kind, call, source, wait=0):
    """A call is a location, a name, an enter and a leave."""
    return (kind, *in_ns(call), source[0], source[2] * MS, wait * MS)


def in_ns(call):
    return (call[0], call[1], call[2] * MS, call[3] * MS)


def write_messages(t, dice, start):
    """One message, with or without a request at each end. Returns its calls and its edges."""
    sender, receiver = dice.sample(range(len(t.ranks)), 2)
    sent, posted = start + dice.randint(0, 20), start + dice.randint(0, 20)
    if dice.random() < 0.5:
        begin = end = (sender, "MPI_Send", sent, sent + dice.randint(1, 20))
        t.ranks[sender].send(*end[2:], receiver)
    else:
        begin = (sender, "MPI_Isend", sent, sent + 1)
        end = (sender, "MPI_Wait", sent + 2, sent + dice.randint(3, 20))
        t.ranks[sender].isend(*begin[2:], receiver, start)
        t.ranks[sender].wait(*end[2:], sends=[start])
    if dice.random() < 0.5:
        post = done = (receiver, "MPI_Recv", posted, start + 45)
        t.ranks[receiver].recv(*done[2:], sender)
    else:
        post = (receiver, "MPI_Irecv", posted, posted + 1)
        done = (receiver, "MPI_Wait", posted + 2, start + 45)
        t.ranks[receiver].irecv(*post[2:], start)
        t.ranks[receiver].wait(*done[2:], [(start, sender, 0)])
    return {begin, end, post, done}, [
        edge("message", done, begin, max(sent - done[2], 0)),
        edge("posting", end, post, posted - end[2] if end[2] < posted < end[3] else 0),
    ]


def write_collective(t, dice, start, number):
    name = dice.choice(["Barrier", "Allreduce", "Bcast", "Reduce", "Scan"])
    root = dice.randrange(len(t.ranks)) if name in ("Bcast", "Reduce") else NO_ROOT
    calls = [
        (rank, f"MPI_{name}", start + dice.randint(0, 20), start + 30)
        for rank in range(len(t.ranks))
    ]
    for call in calls:
        t.ranks[call[0]].collective(name, *call[2:], root)
    return calls, [("member", *in_ns(c), number, len(calls), int(c[0] == root)) for c in calls]


def write_random(seed):
    """Returns what the graph must hold."""
    dice = random.Random(seed)
    expected = []
    with trace(4) as t:
        t.ranks[0].call("begin", 0, 1)
        expected.append(("stretch", 0, "begin", 0, MS))
        for number in range(700):
            start = 100 * (number + 1)
            for calls, edges in (
                write_messages(t, dice, start),
                write_collective(t, dice, start + 50, number),
            ):
                expected += edges + [("stretch", *in_ns(call)) for call in calls]
    return expected


@pytest.mark.parametrize("budget, processes", [(AMPLE, 1), (TINY, 1), (TINY, 3)])
def test_every_edge_is_there_whether_or_not_anyone_waited(budget, processes):
    expected = write_random(processes)
    lines = listed(budget, processes=processes)
    assert sorted(only(lines, "message", "posting", "member", "stretch")) == sorted(expected)
    for kind in ("message", "posting"):
        assert 100 < sum(line[-1] > 0 for line in only(lines, kind)) < 600
    for location in range(4):
        edges = only(lines, "message", "posting", "member", "collective")
        enters = [line[3] for line in edges if line[1] == location]
        assert enters == sorted(enters)


def test_the_edges_that_made_nobody_wait_change_no_wait():
    write_random(7)
    sums = {name: ns for _, name, ns in only(listed(), "sum")}
    analysis = Analysis("e", "--no-causes", program=SANITIZED)
    assert min(sums[name] for name in ("late_sender", "late_receiver", "wait_nxn")) > 0
    for name in sums.keys() - {"visits", "bytes_sent", "bytes_received"}:
        assert sums[name] == round(1e9 * analysis.sum(name)), name


@pytest.mark.parametrize("budget", [AMPLE, TINY])
def test_a_seek_passes_over_what_is_before_its_time(budget):
    expected = write_random(5)
    since = 60_010 * MS
    lines = listed(budget, since)
    edges = ("message", "posting", "member")
    assert sorted(only(lines, *edges)) == sorted(
        line for line in only(expected, *edges) if line[3] >= since
    )
    stretches = set(only(lines, "stretch"))
    assert {line for line in only(expected, "stretch") if line[4] > since} <= stretches
    assert stretches <= set(expected) and min(line[3] for line in stretches) > since / 2


@pytest.mark.parametrize("offset", [-40_000, 40_000])
def test_a_window_is_in_aligned_time(offset):
    with trace(2, clocks={1: lambda time: time + offset}) as t:
        for start in range(50_000, 150_000, 100):
            for rank in t.ranks:
                rank.call("work", start, start + 90)
                rank.collective("Barrier", start + 90, start + 90.01)
    origin = min(offset, 0) / 1000 + 50
    window = ["--from", 100 - origin, "--to", 101 - origin]
    events = json.loads(run(SANITIZED, "export", *window, "e").stdout)["traceEvents"]
    work = [event["pid"] for event in events if event["name"] == "work"]
    assert work == [1] * 10 + [2] * 10


def test_a_send_that_never_completes_waits_for_nobody():
    with trace(2) as t:
        t.ranks[0].isend(0, 1, 1, request=1)
        t.ranks[1].recv(5, 6, 0)
    assert only(listed(), "message", "posting") == [
        edge("message", (1, "MPI_Recv", 5, 6), (0, "MPI_Isend", 0, 1))
    ]


def test_a_worker_depends_on_its_fork_and_its_team():
    with trace(1, threads=2) as t:
        master, worker = t.threads[0]
        master.call("serial", 0, 10)
        master.writer.thread_fork(master.at(10), Paradigm.OPENMP, 2)
        for thread, arrival in ((master, 20), (worker, 30)):
            thread.writer.thread_team_begin(thread.at(10), t.team)
            thread.call("!$omp barrier", arrival, 31)
            thread.writer.thread_team_end(thread.at(31), t.team)
    lines = listed()
    assert [(line[1], *line[-3:]) for line in only(lines, "fork")] == [(1, 0, 10 * MS, 0)]
    assert [(line[1], line[3], line[6]) for line in only(lines, "member")] == [
        (0, 20 * MS, 2),
        (1, 30 * MS, 2),
    ]
    assert only(lines, "collective") == [
        edge("collective", (0, "omp_barrier", 20, 31), (1, "", 30, 31), 10)
    ]


def report_data():
    html = run(SANITIZED, "report", "-o", "-", "e").stdout
    return json.loads(re.search(r'id="data">(.*?)</script>', html).group(1))


def test_the_time_line_has_the_waits_the_critical_path_and_every_message():
    with trace(2) as t:
        a, b = t.ranks
        a.send(0, 1, 1, tag=1)
        a.call("work", 1, 30)
        a.send(30, 31, 1)
        b.recv(10, 32, 0)
        b.recv(32, 40, 0, tag=1)
    data = report_data()
    whole = data["timeline"]["scenes"][0]

    def pieces(row):
        """Each has its length, whether it waits, and whether it is on the critical path."""
        lengths, _, codes = (row["segments"][start::3] for start in range(3))
        return [(ns / MS, code % 8 == 2, code // 8 % 2) for ns, code in zip(lengths, codes)]

    assert [(row["start"], pieces(row)) for row in whole["rows"]] == [
        (0, [(1, False, 1), (29, False, 1), (1, False, 0)]),
        (10 * MS, [(20, True, 0), (2, False, 1), (8, False, 1)]),
    ]
    arrows = whole["arrows"]
    assert sorted(arrows[start:start + 4] for start in range(0, len(arrows), 4)) == [
        [0, 40 * MS, 0, 1],
        [30 * MS, 2 * MS, 0, 1],
    ]
    # The message that made nobody wait still shows that the other one overtook it.
    sums = {
        metric["name"]: metric["series"][0][1] for metric in data["calls"]["profile"]["metrics"]
    }
    assert sums["late_sender_wrong_order"] == pytest.approx(0.020)
