"""Writes runs whose functions take known times, with seeded noise."""

import random
from math import log2, sqrt

from synthetic import trace


def write_model(path, ranks, work, reduce_ms=1, steps=20, noise=0, seed=0):
    """
    `work` gives a rank's calls in a step: each a path with slashes, and its milliseconds. A
    reduction ends the step. Each function has the noise once for the run, and again in each step.
    """
    dice = random.Random(f"{path} {seed}")
    factors = {}

    def noisy(name, ms):
        return ms * factors.setdefault(name, dice.gauss(1, noise)) * dice.gauss(1, noise / 3)

    turns = [
        [[(name, noisy(name, ms)) for name, ms in work(step, rank)] for rank in range(ranks)]
        for step in range(steps)
    ]
    edges = [0]
    for turn in turns:
        longest = max(sum(ms for _, ms in calls) for calls in turn)
        edges.append(edges[-1] + longest + noisy("reduce", reduce_ms))

    def call(thread, names, start, end):
        with thread.region(names[0], start, end):
            if names[1:]:
                call(thread, names[1:], start, end)

    with trace(ranks, path=path) as t:
        for rank, thread in enumerate(t.ranks):
            with thread.region("main", -50, edges[-1] + 5):
                thread.call("MPI_Init", -50, 0)
                for turn, now, end in zip(turns, edges, edges[1:]):
                    for name, ms in turn[rank]:
                        call(thread, name.split("/"), now, now + ms)
                        now += ms
                    thread.collective("Allreduce", now, end)
                thread.call("MPI_Finalize", edges[-1], edges[-1] + 5)
    return path


SIZES = (2, 4, 8, 16, 32)

# The limiting function, each function's law, and the reduction's.
MODELS = {
    "serial": ("serial", {"solve": lambda p: 400 / p, "serial": lambda p: 6}, lambda p: 0.2),
    "tree": ("MPI_Allreduce", {"solve": lambda p: 400 / p}, lambda p: 2 * log2(p)),
    "gather": ("gather", {"solve": lambda p: 400 / p, "gather": lambda p: 0.3 * p}, lambda p: 1),
    "halo": ("halo", {"solve": lambda p: 400 / p, "halo": lambda p: 60 / sqrt(p)}, lambda p: 0.2),
    "root": ("search", {"solve": lambda p: 400 / p, "search": lambda p: 2 * sqrt(p)}, lambda p: 1),
    "mixed": ("solve", {"solve": lambda p: 5 + 400 / p, "push": lambda p: 99 / p}, lambda p: 0.2),
}


def write_runs(name, noise=0, seed=0, sizes=SIZES):
    """`serial` runs on rank 0 alone, and the others wait for it."""
    _, laws, reduction = MODELS[name]
    return [
        write_model(
            f"{name}{seed}-{p}",
            p,
            lambda step, rank: [
                (f, law(p)) for f, law in laws.items() if f != "serial" or not rank
            ],
            reduction(p),
            steps=3,
            noise=noise,
            seed=seed,
        )
        for p in sizes
    ]


def true_seconds(name, ranks):
    _, laws, reduction = MODELS[name]
    return 3 * (sum(law(ranks) for law in laws.values()) + reduction(ranks)) / 1000
