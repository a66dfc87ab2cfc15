"""Writes the trace of a main loop with exact times."""

from synthetic import trace


def write_loop(steps, work, ranks=2, before=lambda rank: [], path="e", **options):
    """
    `work` gives a step's calls on a rank, as names and milliseconds; `before`, those of start-up.
    A barrier of 1 ms ends each step. Returns when each step begins, and when the last ends.
    """
    turns = [[before(rank) for rank in range(ranks)]]
    turns += [[work(step, rank) for rank in range(ranks)] for step in range(steps)]
    edges = [0]
    for turn in turns:
        edges.append(edges[-1] + max(sum(ms for _, ms in calls) for calls in turn) + 1)
    with trace(ranks, path=path, **options) as t:
        for rank, thread in enumerate(t.ranks):
            with thread.region("main", -5, edges[-1] + 5):
                thread.call("MPI_Init", -5, 0)
                for index, turn in enumerate(turns):
                    now = edges[index]
                    for name, ms in turn[rank]:
                        thread.call(name, now, now + ms)
                        now += ms
                    thread.collective("Barrier" if index else "Allreduce", now, edges[index + 1])
                thread.call("MPI_Finalize", edges[-1], edges[-1] + 5)
    return edges[1:]
