"""Writes the raw files of a killed job with exact times, in milliseconds, as the runtime would."""

import functools
import re
import struct
from pathlib import Path

from harness import ROOT

NO_ID = 0xFFFFFFFF
CHUNK_BYTES = 4096
FOLD_DEPTH = 100
RECORDS = (ROOT / "runtime/format/records.h").read_text()
EVENTS = re.findall(r"^    X\((\w+),", (ROOT / "runtime/format/events.h").read_text(), re.M)


@functools.cache
def number(enumeration, name):
    body = re.search(rf"enum {enumeration} {{(.*?)}}", RECORDS, re.S)[1]
    return re.findall(r"\b[A-Z]+_[A-Z_]+\b", re.sub(r"/\*.*?\*/", "", body)).index(name)


def flag(name):
    return 1 << int(re.search(rf"PROCESS_{name} = 1 << (\d+)", RECORDS)[1])


def record(kind, layout, *values):
    body = struct.pack("<" + layout, *values)
    body += bytes(-len(body) % 8)
    return struct.pack("<II", number("record_kind", f"RECORD_{kind}"), 8 + len(body)) + body


def ticks(time):
    return round(1e9 + time * 1e3)


class Thread:
    def __init__(self, rank):
        self.rank = rank
        self.id = len(rank.threads)
        self.stack = [rank.node(NO_ID, NO_ID, self.id)]
        self.now = ticks(0)
        self.chunks = []
        self.crashed = False

    def emit(self, time, kind, *fields):
        if not self.chunks or len(self.chunks[-1]) > CHUNK_BYTES - 64:
            self.chunks.append(
                bytearray(struct.pack("<IIQ", self.id + 1, len(self.chunks), self.now))
            )
        head = ticks(time) - self.now << 6 | EVENTS.index(kind)
        self.chunks[-1] += struct.pack(f"<{1 + len(fields)}I", head, *fields)
        self.stack[-1]["ticks"] += ticks(time) - self.now
        self.now = ticks(time)

    def enter(self, time, name, kind="FUNCTION", event="ENTER"):
        region = self.rank.regions.setdefault((name, kind), len(self.rank.regions))
        self.emit(time, event, region)
        top = self.stack[-1]
        is_folded = len(self.stack) > FOLD_DEPTH and top["region"] == region
        self.stack.append(top if is_folded else self.rank.node(top["id"], region, self.id))
        self.stack[-1]["visits"] += event == "ENTER"

    def leave(self, time):
        self.emit(time, "LEAVE")
        self.stack.pop()

    def call(self, enter, leave, name, **how):
        self.enter(enter, name, **how)
        self.leave(leave)


class Rank:
    def __init__(self, rank=0, size=1):
        self.rank, self.size = rank, size
        self.regions, self.nodes, self.threads = {}, {}, []
        self.main = self.thread()

    def thread(self):
        self.threads.append(Thread(self))
        return self.threads[-1]

    def node(self, parent, region, thread):
        new = {"id": len(self.nodes), "region": region, "visits": 0, "ticks": 0}
        return self.nodes.setdefault((parent, region, thread), new)

    def save(self, end, flags=(), status=0, trace_end="WHOLE", version=2):
        readings = [ticks(0), 10**9, 10**18, *[ticks(end), 10**9 + end * 10**6, 10**18] * 2]
        state = [
            record(
                "PROCESS",
                "8s10I9QQ208x112s",
                b"WAITLINE",
                *(version, sum(map(flag, ["HAS_HOOKS", *flags])), self.rank, self.size, self.size),
                *(0, status, number("trace_end", f"TRACE_{trace_end}"), 0, 0),
                *readings,
                ticks(end),
                b"node",
            )
        ]
        for (name, kind), region in self.regions.items():
            fields = (region, number("region_kind", f"REGION_{kind}"), 0, 0, NO_ID, 0, 0)
            state.append(record("REGION", f"6IQ{len(name) + 2}s", *fields, name.encode()))
        for (parent, region, thread), node in self.nodes.items():
            fields = (node["id"], parent, region, thread, node["visits"], node["ticks"])
            state.append(record("NODE", "4I2Q56x", *fields))
        for thread in self.threads:
            place = (thread.id, thread.id, thread.stack[-1]["id"], 0, thread.now, 0, NO_ID)
            counts = (len(thread.chunks), thread.crashed)
            state.append(record("THREAD", "4I2QI52xQI28x", *place, *counts))
        Path("e/raw").mkdir(parents=True, exist_ok=True)
        Path("e/waitline.id").write_text("waitline experiment 1\njob 0\n")
        Path(f"e/raw/{self.rank}.state").write_bytes(b"".join(state))
        Path(f"e/raw/{self.rank}.buffer").write_bytes(
            b"".join(
                chunk.ljust(CHUNK_BYTES, b"\0")
                for thread in self.threads
                for chunk in thread.chunks
            )
        )
