"""Runs programs on a model of CUDA, in milliseconds, and writes traces as Score-P does."""

from contextlib import contextmanager

from otf2.enums import LocationGroupType, LocationType, Paradigm, RegionRole, Type

from synthetic import trace

CALL = 0.004  # what a call costs its host
LATENCY = 0.003  # from the last thing that work needs to its start, or a call to its return


class Rank:
    """`links` says what ties calls to work: "ids" as Waitline has it, "streams", or "none"."""

    def __init__(self, t, number, streams, links, properties, skew):
        self.trace, self.number, self.links, self.skew = t, number, links, skew
        self.host = t.ranks[number]
        self.definitions = t.archive.definitions
        group = self.definitions.location_group(
            f"CUDA Context {number}",
            location_group_type=LocationGroupType.ACCELERATOR,
            system_tree_parent=t.processes[number].system_tree_parent,
            creating_location_group=t.processes[number],
        )
        self.streams = [
            self.definitions.location(
                f"CUDA[0:{7 + at}]", type=LocationType.ACCELERATOR_STREAM, group=group
            )
            for at in range(streams)
        ]
        for stream in self.streams:
            for name, value in properties.items():
                kind = Type.STRING if isinstance(value, str) else Type.UINT64
                self.definitions.location_property(stream, f"waitline::{name}", kind, value)
        self.now = self.launches = self.waited = 0
        self.ends = [0] * streams  # of the last work, or of what the next must wait for
        self.events = {}

    def attributes(self, stream=None, event=None, launch=None, **sizes):
        given = {
            ("CUDA_STREAM_REF", Type.LOCATION): None
            if stream is None or self.links == "none"
            else self.streams[stream],
            ("CUDA_EVENT_REF", Type.UINT32): None if self.links == "none" else event,
            ("waitline::launch", Type.UINT64): launch if self.links == "ids" else None,
            **{(name, Type.UINT64): size for name, size in sizes.items()},
        }
        return {
            self.definitions.attribute(name, type=kind): value
            for (name, kind), value in given.items()
            if value is not None
        }

    def call(self, name, until=0, **attributes):
        region = self.definitions.region(
            name, paradigm=Paradigm.CUDA, region_role=RegionRole.WRAPPER
        )
        self.host.writer.enter(self.host.at(self.now), region, self.attributes(**attributes))
        self.waited += max(until - self.now, 0)
        self.now = (
            max(until, self.now) + LATENCY if name.endswith("ize") or until else self.now + CALL
        )
        self.host.writer.leave(self.host.at(self.now), region)

    @contextmanager
    def function(self, name, line=7):
        region = self.definitions.region(name, source_file="streams.cu", begin_line_number=line)
        self.host.writer.enter(self.host.at(self.now), region)
        yield
        self.host.writer.leave(self.host.at(self.now), region)

    def compute(self, name, time):
        with self.function(name):
            self.now += time

    def enqueue(self, stream, time):
        start = max(self.now, self.ends[stream]) + LATENCY
        self.ends[stream] = start + time
        writer = self.trace.archive.event_writer_from_location(self.streams[stream])
        return writer, self.host.at(start + self.skew), self.host.at(start + time + self.skew)

    def launch(self, stream, *kernels, call="cudaLaunchKernel"):
        """Each kernel is a name and a time."""
        self.launches += 1
        for name, time in kernels:
            region = self.definitions.region(
                name, paradigm=Paradigm.CUDA, source_file="CUDA_KERNEL"
            )
            writer, start, end = self.enqueue(stream, time)
            writer.enter(start, region, self.attributes(launch=self.launches))
            writer.leave(end, region)
        if call:
            self.call(call, stream=stream, launch=self.launches)

    def copy(self, stream, size, time, way="get", blocks=False, peer=None):
        self.launches += 1
        writer, start, end = self.enqueue(stream, time)
        remote = self.trace.ends.index(
            self.trace.masters[self.number] if peer is None else self.streams[peer]
        )
        getattr(writer, f"rma_{way}")(
            start,
            self.trace.copies,
            remote,
            size,
            0,
            attributes=self.attributes(launch=self.launches),
        )
        writer.rma_op_complete_blocking(end, self.trace.copies, 0)
        name, until = ("cudaMemcpy", self.ends[stream]) if blocks else ("cudaMemcpyAsync", 0)
        self.call(name, until, stream=stream, launch=self.launches)

    def record(self, event, stream):
        self.events[event] = self.ends[stream]
        self.call("cudaEventRecord", stream=stream, event=event)

    def hold(self, stream, event):
        self.ends[stream] = max(self.ends[stream], self.events[event])
        self.call("cudaStreamWaitEvent", stream=stream, event=event)

    def synchronise(self, stream=None, event=None):
        if event is not None:
            self.call("cudaEventSynchronize", self.events[event], event=event)
        elif stream is not None:
            self.call("cudaStreamSynchronize", self.ends[stream], stream=stream)
        else:
            self.call("cudaDeviceSynchronize", max(self.ends))

    def allreduce(self, until):
        self.host.collective("Allreduce", self.now, until)
        self.now = until


def simulate(
    program, ranks=2, streams=2, links="ids", path="e", properties=lambda rank: {}, skew=0
):
    """
    `program` is a generator for one rank, which yields where it needs the time at which all ranks
    have come that far. `skew` is added to the GPUs' clocks. Returns the ranks.
    """
    with trace(ranks, path=path) as t:
        all_ranks = [
            Rank(t, number, streams, links, properties(number), skew) for number in range(ranks)
        ]
        t.ends = t.masters + [stream for rank in all_ranks for stream in rank.streams]
        t.copies = t.archive.definitions.rma_win("CUDA", t.comm("CUDA", Paradigm.CUDA, t.ends))
        runs = [program(rank) or iter(()) for rank in all_ranks]
        latest = None
        while True:
            times = []
            for each in runs:
                try:
                    times.append(each.send(latest) if latest is not None else next(each))
                except StopIteration:
                    pass
            if not times:
                return all_ranks
            latest = max(times)
