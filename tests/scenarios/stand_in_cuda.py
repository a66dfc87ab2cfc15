"""Builds programs against the stand-in for CUDA, and reads the GPU's part of an experiment.

A program finds the stand-in by itself: `measure(build_cuda("streams.c"), ranks=2)`.
"""

import re
import shutil
import struct
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import harness
from harness import PROGRAMS, build, run
from raw import number

SOURCES = PROGRAMS / "cuda"
HEADERS = Path(shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc").resolve().parents[1] / "include"
# The stand-in has the records of CUDA 13.
HAS_HEADERS = (HEADERS / "cupti.h").exists() and "CUpti_ActivityKernel10;" in (
    HEADERS / "cupti_activity.h"
).read_text()
REAL_HEADERS = ["-DREAL_HEADERS", "-isystem", HEADERS]


def cuda_folder(has_real_headers=HAS_HEADERS):
    """Holds libcuda.so.1, libcupti.so.13 and runtime.o."""
    folder = harness.programs_folder / f"cuda-{has_real_headers}"
    if not (folder / "runtime.o").exists():
        folder.mkdir(parents=True, exist_ok=True)
        gcc = ["gcc", "-O1", "-fPIC", "-D_GNU_SOURCE"]
        headers = REAL_HEADERS if has_real_headers else []
        for name, words in {
            "libcuda.so.1": [SOURCES / "driver.c", "-ldl"],
            "libcupti.so.13": [*headers, SOURCES / "cupti.c", folder / "libcuda.so.1"],
        }.items():
            run(*gcc, "-shared", "-pthread", f"-Wl,-soname,{name}", *words, "-o", folder / name)
        run(*gcc, "-c", SOURCES / "runtime.c", "-o", folder / "runtime.o")
    return folder


def build_cuda(source, *flags, has_real_headers=HAS_HEADERS, **how):
    """As harness.build, for a file of tests/programs/cuda."""
    folder = cuda_folder(has_real_headers)
    linked = [folder / "runtime.o", folder / "libcuda.so.1", "-pthread", "-ldl"]
    search = f"-Wl,--disable-new-dtags,-rpath,{folder}"
    return build(SOURCES / source, *flags, f"-I{SOURCES}", *linked, search, **how)


def line_of(source, text):
    lines = (SOURCES / source).read_text().splitlines()
    return next(index for index, line in enumerate(lines, 1) if text in line)


@dataclass
class Visit:
    """Of a region, or a copy, whose name is then RMA_GET or RMA_PUT."""

    name: str
    rank: int
    location: str
    path: list
    begin: float  # these two in seconds
    end: float = 0
    site: str = ""
    bytes: int = 0
    remote: str = ""
    attributes: dict = None


class Trace:
    """What otf2-print shows."""

    def __init__(self, path="e"):
        anchor = Path(path) / "traces.otf2"
        self.definitions = run("otf2-print", "-G", anchor).stdout
        self.rate = int(re.search(r"Ticks per Seconds: (\d+)", self.definitions)[1])
        self.locations = dict(
            re.findall(r'^LOCATION +(\d+) +Name: "(.*?)"', self.definitions, re.M)
        )
        self.sites = dict(
            re.findall(r'^REGION +(\d+) .*called at .*?([^/]*? by .*?)" <', self.definitions, re.M)
        )
        self.visits = []
        self.stacks = defaultdict(list)
        text = run("otf2-print", anchor).stdout
        pattern = r"^(ENTER|LEAVE|RMA_\w+) +(\d+) +(\d+) (.*)(?:\n +ADDITIONAL ATTRIBUTES: (.*))?"
        for event in re.findall(pattern, text, re.M):
            self.add(*event)

    def add(self, kind, location, ticks, rest, attributes):
        stack, time = self.stacks[location], int(ticks) / self.rate
        if kind in ("ENTER", "RMA_GET", "RMA_PUT"):
            path = [outer.name for outer in stack]
            visit = Visit(kind, int(location) % 2**32, self.locations[location], path, time)
            visit.attributes = {}
            if kind == "ENTER":
                visit.name, region = re.search(r'Region: "(.*)" <(\d+)>', rest).groups()
                visit.site = self.sites.get(region, "")
            else:
                visit.bytes = int(re.search(r"Bytes: (\d+)", rest)[1])
                visit.remote = re.search(r'Remote: \d+ \("(.*?)"', rest)[1]
            self.visits.append(visit)
            stack.append(visit)
        else:
            visit = stack.pop()
            visit.end = time
        for name, text, value in re.findall(r'\("(.*?)" <\d+>; \w+; (?:"(.*?)"|(\d+))', attributes):
            visit.attributes[name] = text or int(value)

    def of(self, name, rank=0):
        return [visit for visit in self.visits if visit.name == name and visit.rank == rank]

    def work(self, rank=0):
        return [one for one in self.visits if one.location[:5] == "CUDA[" and one.rank == rank]


class Totals:
    """A rank's GPUs in summary.bin. `work` has visits, bytes and ticks by stream and name."""

    STATES = ["recorded", "no library", "held", "failed"]
    COPIES = [None, "to device", "to host", "on devices"]

    def __init__(self, path="e", rank=0):
        records = self.read((Path(path) / "summary.bin").read_bytes())[rank]

        def each(kind, layout):
            bodies = records[number("record_kind", f"RECORD_{kind}")]
            return [
                (*struct.unpack_from(layout, body), body[struct.calcsize(layout):])
                for body in bodies
            ]

        def text(field):
            return field.split(b"\0")[0].decode()

        self.state = None
        for state, self.peak_bytes, self.dropped, problem in each("GPU", "<I52xQQ8x"):
            self.state, self.problem = self.STATES[state], text(problem)
        names = {region: text(name) for region, name in each("REGION", "<I28x")}
        self.streams = {
            stream: (text(name), text(uuid), text(model), gpus)
            for stream, gpus, name, uuid, model in each("GPU_STREAM", "<I12xI4x40s48s")
        }
        self.work = {
            (self.streams[stream][0], self.COPIES[kind] or names[region]): (visits, size, ticks)
            for stream, kind, region, visits, size, ticks, _ in each("GPU_WORK", "<4xIIIQQ8xQ")
        }

    @staticmethod
    def read(data):
        ranks, offset = [], 0
        while offset < len(data):
            kind, size = struct.unpack_from("<II", data, offset)
            if kind == number("record_kind", "RECORD_PROCESS"):
                ranks.append(defaultdict(list))
            ranks[-1][kind].append(data[offset + 8:offset + size])
            offset += size
        return ranks

    def visits(self, name):
        return sum(totals[0] for key, totals in self.work.items() if key[1] == name)
