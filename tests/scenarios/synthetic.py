"""Writes small OTF2 traces with exact times, in milliseconds, through OTF2's own Python module."""

from contextlib import contextmanager
from functools import cached_property

import otf2
from otf2.enums import (
    CollectiveOp,
    GroupType,
    LocationGroupType,
    LockType,
    Paradigm,
    RegionRole,
    RmaSyncLevel,
)

NO_ROOT = 0xFFFFFFFF
GROWTH = "(waitline buffer)"
ROLES = {
    "!$omp parallel": RegionRole.PARALLEL,
    "!$omp for": RegionRole.LOOP,
    "!$omp barrier": RegionRole.BARRIER,
    "!$omp task": RegionRole.TASK,
    "!$omp taskwait": RegionRole.TASK_WAIT,
    "!$omp critical": RegionRole.CRITICAL,
    "write": RegionRole.FILE_IO,
}


class Thread:
    """Each method takes a call's enter and leave times."""

    def __init__(self, trace, location, clock):
        self.trace = trace
        self.writer = trace.archive.event_writer_from_location(location)
        self.clock = clock

    def at(self, time):
        return round(1e9 + self.clock(time) * 1e6)

    @contextmanager
    def region(self, name, enter, leave):
        self.writer.enter(self.at(enter), self.trace.region(name))
        yield self.writer
        self.writer.leave(self.at(leave), self.trace.region(name))

    def begin(self, program):
        self.writer.program_begin(self.at(0), program, [])

    def call(self, name, enter, leave):
        with self.region(name, enter, leave):
            pass

    def send(self, enter, leave, peer, tag=0, size=8, name="MPI_Send"):
        with self.region(name, enter, leave) as writer:
            writer.mpi_send(self.at(enter), peer, self.trace.world, tag, size)

    def recv(self, enter, leave, peer, tag=0, size=8):
        with self.region("MPI_Recv", enter, leave) as writer:
            writer.mpi_recv(self.at(leave), peer, self.trace.world, tag, size)

    def isend(self, enter, leave, peer, request, tag=0):
        with self.region("MPI_Isend", enter, leave) as writer:
            writer.mpi_isend(self.at(enter), peer, self.trace.world, tag, 8, request)

    def irecv(self, enter, leave, request):
        with self.region("MPI_Irecv", enter, leave) as writer:
            writer.mpi_irecv_request(self.at(leave), request)

    def wait(self, enter, leave, receives=(), sends=(), name="MPI_Wait"):
        """`receives` holds a request, a peer and a tag for each."""
        with self.region(name, enter, leave) as writer:
            for request, peer, tag in receives:
                writer.mpi_irecv(self.at(leave), peer, self.trace.world, tag, 8, request)
            for request in sends:
                writer.mpi_isend_complete(self.at(leave), request)

    def collective(self, name, enter, leave, root=NO_ROOT, sent=8, received=8):
        with self.region(f"MPI_{name}", enter, leave) as writer:
            writer.mpi_collective_begin(self.at(enter))
            writer.mpi_collective_end(
                self.at(leave),
                getattr(CollectiveOp, name.upper()),
                self.trace.world,
                root,
                sent,
                received,
            )

    def create(self, enter, leave, name="MPI_Comm_split"):
        with self.region(name, enter, leave) as writer:
            writer.mpi_collective_begin(self.at(enter))
            writer.mpi_collective_end(
                self.at(leave), CollectiveOp.CREATE_HANDLE, self.trace.world, NO_ROOT, 0, 0
            )

    def fence(self, enter, leave, name="MPI_Win_fence", operation=CollectiveOp.BARRIER):
        with self.region(name, enter, leave) as writer:
            writer.rma_collective_begin(self.at(enter))
            writer.rma_collective_end(
                self.at(leave), operation, RmaSyncLevel.PROCESS, self.trace.window, NO_ROOT, 0, 0
            )

    def epoch(self, step, enter, leave, *ranks, level=RmaSyncLevel.PROCESS):
        with self.region(f"MPI_Win_{step}", enter, leave) as writer:
            writer.rma_group_sync(self.at(leave), level, self.trace.window, self.trace.group(ranks))

    def put(self, enter, leave, peer):
        with self.region("MPI_Put", enter, leave) as writer:
            writer.rma_put(self.at(enter), self.trace.window, peer, 8, 0)

    def lock(self, enter, leave, peer, kind=LockType.EXCLUSIVE):
        with self.region("MPI_Win_lock", enter, leave) as writer:
            writer.rma_request_lock(self.at(enter), self.trace.window, peer, 0, kind)

    def unlock(self, enter, leave, peer):
        with self.region("MPI_Win_unlock", enter, leave) as writer:
            writer.rma_release_lock(self.at(leave), self.trace.window, peer, 0)


class Trace:
    def __init__(self, archive, ranks, threads, clocks, hosts):
        self.archive = archive
        definitions = archive.definitions
        machine = definitions.system_tree_node("machine")
        nodes = {
            host: definitions.system_tree_node(f"host{host}", parent=machine)
            for host in sorted(set(hosts))
        }
        locations = []
        for rank in range(ranks):
            process = definitions.location_group(
                f"MPI Rank {rank}",
                location_group_type=LocationGroupType.PROCESS,
                system_tree_parent=nodes[hosts[rank]],
            )
            locations.append(
                [
                    definitions.location(f"Thread {thread}", group=process)
                    for thread in range(threads)
                ]
            )
        self.world = self.comm("MPI_COMM_WORLD", Paradigm.MPI, [own[0] for own in locations])
        if threads > 1:
            self.team = self.comm("team", Paradigm.OPENMP, locations[0])
        self.threads = [
            [Thread(self, location, clocks.get(rank, lambda time: time)) for location in own]
            for rank, own in enumerate(locations)
        ]
        self.ranks = [own[0] for own in self.threads]
        self.processes = [own[0].group for own in locations]
        self.masters = [own[0] for own in locations]

    @cached_property
    def window(self):
        return self.archive.definitions.rma_win("window", self.world)

    def group(self, ranks):
        return self.archive.definitions.group(
            f"ranks {ranks}",
            group_type=GroupType.COMM_GROUP,
            paradigm=Paradigm.MPI,
            members=[self.masters[rank] for rank in ranks],
        )

    def comm(self, name, paradigm, members):
        definitions = self.archive.definitions
        definitions.group(
            f"{name} locations",
            group_type=GroupType.COMM_LOCATIONS,
            paradigm=paradigm,
            members=members,
        )
        return definitions.comm(
            name,
            group=definitions.group(
                name, group_type=GroupType.COMM_GROUP, paradigm=paradigm, members=members
            ),
        )

    def region(self, name):
        paradigm = (
            Paradigm.MPI
            if name.startswith("MPI_")
            else Paradigm.OPENMP
            if name.startswith(("!$omp", "omp_"))
            else Paradigm.MEASUREMENT_SYSTEM
            if name == GROWTH
            else Paradigm.COMPILER
        )
        return self.archive.definitions.region(
            name,
            paradigm=paradigm,
            region_role=ROLES.get(name, RegionRole.FUNCTION),
            source_file="MPI" if paradigm == Paradigm.MPI else "app.c",
            begin_line_number=7,
        )


@contextmanager
def trace(ranks, threads=1, clocks=None, path="e", hosts=None):
    """
    `clocks` maps ranks to what their clock shows at a true time. They are on a second host, unless
    `hosts` gives each rank's number of one.
    """
    clocks = clocks or {}
    hosts = hosts or [int(rank in clocks) for rank in range(ranks)]
    with otf2.writer.open(path, timer_resolution=10**9) as archive:
        yield Trace(archive, ranks, threads, clocks, hosts)
