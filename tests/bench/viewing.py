"""How soon `waitline view` answers a pan or a zoom."""

import json
import os
import random
import re
import shutil
import statistics
import subprocess
import time
import urllib.request

from targets import checking
from timing import BUILD, shell

TRACES = {
    "32 million events, 2 ranks": (2, 16_000_000),
    "320 million events, 2 ranks": (2, 160_000_000),
    "320 million events, 1,024 ranks": (1024, 312_500),
}
WINDOWS = 200


def ask(address):
    start = time.perf_counter()
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as response:
        body = response.read()
    return 1000 * (time.perf_counter() - start), body


def time_windows(address, topic, count):
    """Their lengths are spread evenly over the powers of ten, from 10 us to the whole run."""
    span = json.loads(ask(f"{address}scene")[1])["until"]
    dice = random.Random(1)
    times = []
    for _ in range(count):
        length = int(10_000 * (span / 10_000) ** dice.random())
        start = dice.randrange(span - length + 1)
        times.append(ask(f"{address}{topic}?from={start}&until={start + length}&pixels=1200")[0])
    return statistics.median(times), max(times)


def measure(ranks, events):
    shell(f"{BUILD}/tests/generate viewed {ranks} {events} 1")
    start = time.perf_counter()
    viewer = subprocess.Popen(["waitline", "view", "viewed"], stdout=subprocess.PIPE, text=True)
    try:
        printed = "".join(viewer.stdout.readline() for _ in range(5))
        seconds = time.perf_counter() - start
        address = re.search(r"http://\S+", printed)[0]
        scenes = time_windows(address, "scene", WINDOWS)
        profiles = time_windows(address, "profile", WINDOWS // 5)
    finally:
        viewer.terminate()
    megabytes = os.wait4(viewer.pid, 0)[2].ru_maxrss / 1024
    shutil.rmtree("viewed")
    return seconds, scenes, profiles, megabytes


def measure_all():
    print(f"\nThe answers of `waitline view` to {WINDOWS} windows (targets: 200 ms, 1 GB)")
    with checking() as check:
        base = None
        for name, size in TRACES.items():
            seconds, (median, most), profiles, megabytes = measure(*size)
            base = base or median
            check(
                most <= 200 and megabytes <= 1000,
                f"{name:32} ready in {seconds:5.1f} s, {megabytes:4.0f} MB; timeline: median "
                f"{median:.1f} ms ({median / base:.1f} x the first), longest {most:.0f} ms; "
                f"profile: {profiles[0]:.0f} and {profiles[1]:.0f} ms",
            )
