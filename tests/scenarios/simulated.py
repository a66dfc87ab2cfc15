"""
Random MPI programs, and a simulator that runs them by the manual's rules for a replay. Running one
again with a change made gives what a replay of its first run must predict.
"""

import math
import random
from typing import NamedTuple

from otf2.enums import CollectiveOp

from synthetic import NO_ROOT, trace

FUNCTIONS = ["ocean", "ice", "air", "write"]


class Call(NamedTuple):
    name: str
    cost: float
    sources: tuple = ()  # the keys of calls, each with its hops
    key: object = None
    details: tuple = ()


def add_message(ranks, dice, number):
    sender, receiver = dice.sample(range(len(ranks)), 2)
    send, post = ("send", number), ("post", number)
    needs_post = dice.random() < 0.3
    # Any send that takes time depends on a receive that is posted meanwhile.
    cost, posting = (dice.randint(1, 3), ((post, 1),)) if needs_post else (0, ())
    later = []
    if needs_post or dice.random() < 0.5:
        name = "MPI_Ssend" if needs_post else "MPI_Send"
        ranks[sender].append(Call(name, cost, posting, send, (receiver, number)))
    else:
        ranks[sender].append(Call("MPI_Isend", 1, (), send, (receiver, number)))
        later.append((sender, Call("MPI_Wait", 0, details=((), [number]))))
    if dice.random() < 0.5:
        call = Call("MPI_Recv", dice.randint(1, 3), ((send, 1),), post, (sender, number))
        ranks[receiver].append(call)
    else:
        ranks[receiver].append(Call("MPI_Irecv", 1, (), post, (number,)))
        call = Call("MPI_Wait", 2, ((send, 1),), details=([(number, sender, number)], ()))
        later.append((receiver, call))
    return later


def add_collective(ranks, dice, number):
    name = dice.choice(["Barrier", "Allreduce", "Bcast", "Reduce", "Scan", "Iallreduce"])
    everyone, hops = range(len(ranks)), math.ceil(math.log2(len(ranks)))
    root = dice.choice(everyone) if name in ("Bcast", "Reduce") else NO_ROOT
    later = []
    for rank in everyone:
        peers = {
            "Bcast": [root] if rank != root else [],
            "Reduce": set(everyone) - {root} if rank == root else [],
            "Scan": range(rank),
        }.get(name, everyone)
        sources = tuple(((number, peer), hops) for peer in peers)
        if name == "Iallreduce":
            ranks[rank].append(Call("MPI_Iallreduce", 1, (), (number, rank), (number,)))
            sources += tuple(((number, peer, "end"), hops) for peer in peers)
            later.append((rank, Call("MPI_Waitall", 1, sources, (number, rank, "end"), (number,))))
        else:
            call = Call(f"MPI_{name}", dice.randint(1, 3), sources, (number, rank), (root,))
            ranks[rank].append(call)
    return later


def random_program(seed, steps=150):
    """Each rank's calls. Times are whole milliseconds, so that many events tie."""
    dice = random.Random(seed)
    ranks = [[] for _ in range(dice.randint(2, 7))]
    pending = []
    for number in range(steps):
        function = dice.choice(FUNCTIONS)
        for calls in ranks if dice.random() < 0.7 else []:
            calls.append(Call(function, dice.randint(1, 12)))
        pending += dice.choice([add_message, add_message, add_collective])(ranks, dice, number)
        if dice.random() < 0.4 or number == steps - 1:
            for rank, call in pending:
                ranks[rank].append(call)
            pending = []
    return ranks


def changed(ranks, balance=(), speed={}, ideal=False):
    def cost(rank, call, visit):
        ms = call.cost
        if call.name in balance:
            ms = sum(visits[call.name][visit] for visits in costs) / len(ranks)
        return 0 if ideal and call.name.startswith("MPI_") else ms / speed.get(call.name, 1)

    costs = [
        {name: [call.cost for call in calls if call.name == name] for name in FUNCTIONS}
        for calls in ranks
    ]
    result = []
    for rank, calls in enumerate(ranks):
        visits = dict.fromkeys({call.name for call in calls}, 0)
        result.append([])
        for call in calls:
            result[-1].append(call._replace(cost=cost(rank, call, visits[call.name])))
            visits[call.name] += 1
    return result


def simulate(ranks, latency=0):
    """Each rank's calls with their enters and leaves."""
    enters, times = {}, [[] for _ in ranks]
    while any(len(done) < len(calls) for done, calls in zip(times, ranks)):
        for done, calls in zip(times, ranks):
            while len(done) < len(calls):
                call, now = calls[len(done)], done[-1][2] if done else 0
                enters[call.key] = now
                if not all(key in enters for key, _ in call.sources):
                    break
                ready = max([now, *(enters[key] + hops * latency for key, hops in call.sources)])
                done.append((call, now, ready + call.cost))
    return times


def seconds_of(times):
    return max(calls[-1][2] for calls in times) / 1000


def write_call(t, rank, call, enter, leave):
    if call.name in ("MPI_Send", "MPI_Ssend"):
        rank.send(enter, leave, *call.details, name=call.name)
    elif call.name == "MPI_Isend":
        rank.isend(enter, leave, *call.details, tag=call.details[1])
    elif call.name in ("MPI_Recv", "MPI_Irecv", "MPI_Wait"):
        getattr(rank, call.name[4:].lower())(enter, leave, *call.details)
    elif call.name == "MPI_Iallreduce":
        with rank.region(call.name, enter, leave) as writer:
            writer.non_blocking_collective_request(rank.at(enter), *call.details)
    elif call.name == "MPI_Waitall":
        with rank.region(call.name, enter, leave) as writer:
            writer.non_blocking_collective_complete(
                rank.at(leave), CollectiveOp.ALLREDUCE, t.world, NO_ROOT, 8, 8, *call.details
            )
    elif call.name.startswith("MPI_"):
        rank.collective(call.name[4:], enter, leave, *call.details)
    else:
        rank.call(call.name, enter, leave)


def write_run(times):
    with trace(len(times)) as t:
        for rank, calls in zip(t.ranks, times):
            rank.call("MPI_Init", -5, 0)
            for call, enter, leave in calls:
                write_call(t, rank, call, enter, leave)
            rank.call("MPI_Finalize", calls[-1][2], 1000 * seconds_of(times) + 5)
