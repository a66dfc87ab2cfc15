"""`waitline place`."""

import itertools
import json
import math
import os
import random
import re
from collections import Counter
from pathlib import Path

import pytest

from harness import SANITIZED, Analysis, build, measure, run
from synthetic import trace


def write_links(ranks, links, hosts=None, path="e"):
    """Each link is a sender, a receiver and bytes."""
    with trace(ranks, hosts=hosts, path=path) as t:
        now = [0] * ranks
        for rank, thread in enumerate(t.ranks):
            thread.call("work", -1, 0)
        for sender, receiver, size in links:
            start = max(now[sender], now[receiver])
            t.ranks[sender].send(start, start + 1, receiver, size=size)
            t.ranks[receiver].recv(start, start + 2, sender, size=size)
            now[sender] = now[receiver] = start + 2
    return links


def grid_links(sizes, periodic=(), bytes_by_axis=(1000,) * 3, has_corners=False):
    """As MPI_Cart_create numbers them. Each pair has one link."""
    cells = {cell: rank for rank, cell in enumerate(itertools.product(*map(range, sizes)))}
    links = {}
    for cell, move in itertools.product(cells, itertools.product((-1, 0, 1), repeat=len(sizes))):
        other = tuple(
            (at + by) % size if axis in periodic else at + by
            for axis, (at, by, size) in enumerate(zip(cell, move, sizes))
        )
        axes = [axis for axis, by in enumerate(move) if by]
        if cells.get(other, -1) > cells[cell] and (len(axes) == 1 or has_corners):
            links[cells[cell], cells[other]] = bytes_by_axis[axes[0]] if len(axes) == 1 else 8
    return [(*pair, size) for pair, size in links.items()]


def place(links, per_node, *options):
    answer = json.loads(run(SANITIZED, "place", "--format", "json", *options, "e").stdout)
    nodes = answer["nodes"]
    ranks = sum(map(len, nodes))
    assert sorted(itertools.chain(*nodes)) == list(range(ranks))
    assert [len(own) for own in nodes[:-1]] == [per_node] * ((ranks - 1) // per_node)
    node_of = {rank: node for node, own in enumerate(nodes) for rank in own}
    cut = sum(size for first, second, size in links if node_of[first] != node_of[second])
    assert cut == answer["bytes_between_nodes_after"] <= answer["bytes_between_nodes_before"]
    return answer


@pytest.mark.parametrize(
    "sizes, periodic, per_node, cut_links",
    [
        ((12,), (0,), 4, 3),
        ((8, 8), (), 16, 16),
        ((4, 16), (0, 1), 16, 16),
        ((6, 10), (1,), 4, 50),
        ((4, 4, 4), (), 8, 48),
        ((4, 6, 8), (0, 1, 2), 8, 288),
    ],
)
def test_a_grid_is_named_and_cut_into_the_best_blocks(sizes, periodic, per_node, cut_links):
    links = write_links(math.prod(sizes), grid_links(sizes, periodic))
    answer = place(links, per_node, "--ranks-per-node", per_node)
    assert answer["grid"] == list(sizes)
    assert answer["periodic"] == [axis in periodic for axis in range(len(sizes))]
    assert answer["bytes_between_nodes_after"] == 1000 * cut_links


def test_heavy_faces_and_light_corners():
    links = write_links(64, grid_links((4, 4, 4), (), (100_000, 1000, 1000), has_corners=True))
    answer = place(links, 4, "--ranks-per-node", 4)
    assert answer["grid"] == [4, 4, 4] and answer["nodes"][0] == [0, 16, 32, 48]
    text = run(SANITIZED, "place", "--ranks-per-node", 4, "e").stdout
    assert "3-D grid of 4 x 4 x 4, not periodic" in text and "--distribution=arbitrary" in text


def test_a_shuffled_grid_is_no_grid_and_is_still_placed():
    names = random.Random(1).sample(range(64), 64)
    links = write_links(64, [(names[a], names[b], size) for a, b, size in grid_links((8, 8))])
    answer = place(links, 16, "--ranks-per-node", 16)
    assert answer["grid"] is None and answer["bytes_between_nodes_after"] == 16000


@pytest.mark.parametrize("seed", range(8))
def test_any_network_fills_the_nodes_exactly(seed):
    dice = random.Random(seed)
    ranks = dice.randrange(3, 60)
    per_node = dice.randrange(1, ranks // 2 + 2)
    links = [
        (*dice.sample(range(ranks), 2), 10 ** dice.randrange(12))
        for _ in range(dice.randrange(1, 4 * ranks))
    ]
    place(write_links(ranks, links), per_node, "--ranks-per-node", per_node)


def test_all_to_all_keeps_its_placement():
    links = write_links(9, [(a, b, 8) for a, b in itertools.permutations(range(9), 2)])
    answer = place(links, 3, "--ranks-per-node", 3)
    assert answer["grid"] is None and "keep the ranks in their order" in answer["headline"]


def test_the_run_s_own_nodes_are_the_start_and_analyze_tells():
    links = grid_links((4, 4), bytes_by_axis=(10**6,) * 2)
    write_links(16, links, hosts=[rank % 4 for rank in range(16)])
    answer = place(links, 4)
    assert (answer["bytes_between_nodes_before"], answer["bytes_between_nodes_after"]) == (
        12e6,
        8e6,
    )
    assert "would send 33% less between nodes" in Analysis().notes
    write_links(16, links, [rank // 8 * 2 + rank % 4 // 2 for rank in range(16)], "best")
    assert "placement" not in Analysis("best").notes


def test_the_launchers_files():
    nodes = place(write_links(16, grid_links((4, 4))), 4, "--ranks-per-node", 4)["nodes"]
    node_of = {rank: node for node, own in enumerate(nodes) for rank in own}

    def written(kind, *options, status=0):
        words = ["--ranks-per-node", 4, "--format", kind, *options, "e"]
        return run(SANITIZED, "place", *words, status=status)

    cray = written("cray")
    assert cray.stdout.split() == [",".join(map(str, own)) for own in nodes]
    assert "MPICH_RANK_REORDER_METHOD=3 srun -n 16" in cray.stderr
    slurm = written("slurm", "--hosts", "a\r\nb, c\n\nd,e\n", "-o", "my hosts")
    assert Path("my hosts").read_text().split() == ["abcd"[node_of[rank]] for rank in range(16)]
    assert "SLURM_HOSTFILE='my hosts' srun -n 16 --distribution=arbitrary" in slurm.stderr
    assert "scontrol show hostnames" in written("slurm", "--hosts", "n[1-4]", status=2).stderr
    assert "names 2 nodes" in written("slurm", "--hosts", "a,b,a", status=2).stderr
    lines = re.findall(r"rank (\d+)=\+n(\d) slot=(\d)\n", written("rankfile").stdout)
    assert [(int(rank), int(node)) for rank, node, _ in lines] == sorted(node_of.items())
    assert set(Counter(line[1:] for line in lines).values()) == {1}


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="two ranks a node need two cores")
@pytest.mark.parametrize("is_in_job", [False, True])
def test_mpirun_follows_the_rankfile(is_in_job):
    """Its two nodes are stand-ins: the agent starts each one's daemon here."""
    write_links(4, [(0, 2, 900), (1, 3, 900), (0, 1, 1)])
    words = ["--ranks-per-node", 2, "--format", "rankfile", "-o", "ranks", "e"]
    words += [] if is_in_job else ["--hosts", "one,two"]
    job = {"SLURM_JOBID": 1, "SLURM_NODELIST": "one,two", "SLURM_TASKS_PER_NODE": "2(x2)"}
    command = run(SANITIZED, "place", *words).stderr.split("use it with: ")[1].split()
    Path("agent").write_text('#!/bin/sh\nexport NODE=$1; shift; exec sh -c "$*"\n')
    Path("agent").chmod(0o755)
    printed = run(
        *command[:-1],
        *("--use-hwthread-cpus", "sh", "-c", "echo $NODE $PMIX_RANK"),
        OMPI_MCA_plm_rsh_agent=Path("agent").absolute(),
        OMPI_MCA_if_base_do_not_resolve=1,
        OMPI_MCA_plm="rsh",
        **(job if is_in_job else {}),
    ).stdout
    nodes = dict(reversed(line.split()) for line in printed.splitlines())
    assert nodes["0"] == nodes["2"] != nodes["1"] == nodes["3"]


def test_what_cannot_be_placed():
    write_links(4, grid_links((4,)))
    assert "with --ranks-per-node" in run(SANITIZED, "place", "e", status=2).stderr
    assert "from 1 on" in run(SANITIZED, "place", "--ranks-per-node", 0, "e", status=2).stderr
    write_links(4, [], path="silent")
    refusal = run(SANITIZED, "place", "--ranks-per-node", 2, "silent", status=1).stderr
    assert "no point-to-point bytes" in refusal


def test_a_live_profile_is_placed():
    measure(build("turns.c"), "steady", ranks=2, mode="profile")
    assert place([(0, 1, 3200)], 1, "--ranks-per-node", 1)["nodes"] == [[0], [1]]


def test_a_gather_does_not_make_a_grid_periodic():
    links = write_links(8, grid_links((8,)) + [(rank, 0, 20) for rank in range(1, 8)])
    assert place(links, 2, "--ranks-per-node", 2)["periodic"] == [False]


def test_an_axis_of_two_does_not_show_whether_it_wraps():
    links = write_links(12, grid_links((2, 6), (0, 1)))
    assert place(links, 4, "--ranks-per-node", 4)["periodic"] == [None, True]
