"""The analysis of generated experiments of many ranks. A target that is missed ends the run.

RANKS lists the sizes. An experiment named after its size in the folder EXPERIMENTS is kept there,
and used again.
"""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from targets import checking

BUILD = Path(os.environ.get("WAITLINE_BUILD", Path(__file__).resolve().parents[2] / "build"))
MOST_MEGABYTES = 2000
MOST_REPORT_MEGABYTES = 3
# Of the CPU time for each rank, from one size to the next. A square's would be tenfold.
MOST_GROWTH = 2
COMMANDS = {
    "analyze": "waitline analyze -j2 {}",
    "report": "waitline report -j2 {}",
    "score": "waitline score -j2 {}",
    "csv": "waitline analyze -j2 --format csv {}",
    "json": "waitline analyze -j2 --format json {}",
    "csv, 4 processes": "mpirun -n 4 waitline analyze -j1 --memory 256MB --format csv {}",
}


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    main_thread_seconds: float
    megabytes: float  # of the largest process, mapped files included
    output: list  # its checksum and its size


def measure(command):
    start = time.perf_counter()
    process = subprocess.Popen(
        f"ulimit -n 256 && exec {command} 2>notes", shell=True, stdout=subprocess.PIPE
    )
    output = subprocess.check_output("cksum", stdin=process.stdout).split()
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    main_thread_ns = int(Path(f"/proc/{process.pid}/schedstat").read_text().split()[0])
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command} failed:\n{Path('notes').read_text()}")
    seconds, cpu_seconds = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    return Cost(seconds, cpu_seconds, main_thread_ns / 1e9, usage.ru_maxrss / 1024, output)


def serial_share(cost):
    """Two threads share alike what processes would share. The main one also does the rest."""
    return (2 * cost.main_thread_seconds - cost.cpu_seconds) / cost.cpu_seconds


def prepare(count):
    """Returns the finished experiment, and what was planted in it."""
    experiment = Path(os.environ.get("EXPERIMENTS", ".")) / str(count)
    planted = experiment.with_suffix(".json")
    if not planted.exists():
        output = subprocess.check_output([BUILD / "tests/generate_raw", experiment, str(count)])
        subprocess.check_output(["waitline", "score", experiment])
        planted.write_bytes(output)
    return experiment, json.loads(planted.read_text())


def barrier_wait(experiment):
    command = ["waitline", "analyze", "--format", "csv", experiment]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        rows = (row for row in process.stdout if row.startswith(b"wait_barrier,"))
        return sum(float(row.rsplit(b",", 1)[1]) for row in rows)


def measure_size(count, check):
    experiment, planted = prepare(count)
    print(f"\n{count:,} ranks of 500 events (target: under {MOST_MEGABYTES} MB, 256 descriptors)")
    # This comes first, so that no command that is timed finds the page cache cold.
    error = barrier_wait(experiment) / planted["wait_barrier"] - 1
    check(abs(error) < 0.01, f"The planted wait is found to {error:+.4%}")
    costs = {}
    for name, command in COMMANDS.items():
        cost = costs[name] = measure(command.format(experiment))
        figures = f"{cost.seconds:8.2f} s {cost.cpu_seconds:8.2f} s of CPU {cost.megabytes:6.0f} MB"
        check(cost.megabytes < MOST_MEGABYTES, f"{name:18}{figures}")
    first = (experiment / "analysis.txt").read_text().partition("\n1. ")[2].partition("\n")[0]
    is_found = first.startswith("relax") and f"rank {planted['slow_rank']} " in first
    check(is_found, "The first finding is the planted one")
    is_same = costs["csv"].output == costs["csv, 4 processes"].output
    check(is_same, "One process and four give the same values")
    megabytes = (experiment / "report.html").stat().st_size / 2**20
    check(megabytes < MOST_REPORT_MEGABYTES, f"The report has {megabytes:.2f} MB")
    print(f"  The serial share of analyze is {serial_share(costs['analyze']):.0%}")
    return costs


def measure_sizes(check):
    counts = sorted(map(int, os.environ.get("RANKS", "1000 10000 100000").split()))
    costs = {count: measure_size(count, check) for count in counts}
    for fewer, more in zip(counts, counts[1:]):
        print(f"\nCPU time a rank, {more:,} against {fewer:,} (target: under {MOST_GROWTH} x)")
        for name in COMMANDS:
            growth = costs[more][name].cpu_seconds / costs[fewer][name].cpu_seconds * fewer / more
            check(growth < MOST_GROWTH, f"{name:18}{growth:8.2f} x")


def measure_all():
    with checking() as check:
        measure_sizes(check)
