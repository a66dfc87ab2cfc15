"""Ways to compare the times of commands on a noisy machine."""

import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("WAITLINE_BUILD", HERE.parents[1] / "build"))
ROUNDS = int(os.environ.get("ROUNDS", 7))
BALLAST_BYTES = 600 << 20
PRELOAD = f"LD_PRELOAD={BUILD}/lib/waitline/libwaitline.so.1"
# What `waitline run` does before its report.
SAMPLED = f"WAITLINE_SAMPLE_HZ=200 {PRELOAD} WAITLINE_RUN_PID=$$ exec"


def shell(command):
    """Returns the seconds, the peak megabytes and the output."""
    start = time.perf_counter()
    process = subprocess.Popen(
        command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command} failed:\n{output}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024, output


def remove_outputs():
    for stale in Path().glob("out*"):
        shutil.rmtree(stale)


def warm_memory():
    """A virtual machine may hand free pages back to its host, and then pays to touch them again."""
    Path("ballast").write_bytes(bytes(BALLAST_BYTES))
    Path("ballast").unlink()


def duel(commands, rounds=ROUNDS):
    """The CPU seconds of each command in each round. The last experiments stay, as out-N.

    They run at the same time on one core, so the machine's changing speed meets them all alike.
    """
    results = {name: [] for name in commands}
    core = min(os.sched_getaffinity(0))
    for _ in range(rounds):
        remove_outputs()
        processes = {
            name: subprocess.Popen(
                ["taskset", "-c", str(core), "sh", "-c", command],
                stdout=subprocess.DEVNULL,
                env={**os.environ, "WAITLINE_OUTPUT": f"out-{index}"},
            )
            for index, (name, command) in enumerate(commands.items())
        }
        for name, process in processes.items():
            _, status, usage = os.wait4(process.pid, 0)
            if status != 0:
                sys.exit(f"{commands[name]} failed")
            results[name].append(usage.ru_utime + usage.ru_stime)
    return results


def race(commands, rounds=ROUNDS, prepare=lambda: None):
    """The medians of each command: its seconds, its own figure in ns, and its megabytes."""
    results = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            remove_outputs()
            prepare()
            seconds, megabytes, output = shell(command)
            own = re.search(r"^ns (\S+)", output, re.M)
            results[name].append((seconds, float(own[1]) if own else 0, megabytes))
    return [
        {name: statistics.median(row[column] for row in rows) for name, rows in results.items()}
        for column in range(3)
    ]


def show(title, figures, unit, base, target):
    print(f"\n{title} (target: {target})")
    for name, figure in figures.items():
        print(
            f"  {name:36} {figure:10.3f} {unit}  {figure / figures[base]:6.3f} x {base}", flush=True
        )


def if_installed(tool, commands):
    if not shutil.which(tool):
        print(f"({tool} is not installed)")
    return commands if shutil.which(tool) else {}
