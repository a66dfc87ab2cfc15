"""How often `waitline diff` and `waitline scaling` are right, and how long `waitline place` takes.

COMMAND runs another program, SLOWER the same with a tenth more time, and FUNCTION names where.
"""

import json
import os
import shutil
import sys
import time
from pathlib import Path

from many_ranks import prepare
from targets import checking
from timing import HERE, shell

sys.path.insert(0, str(HERE.parent / "scenarios"))
from modelled import MODELS, true_seconds, write_runs  # noqa: E402

TRIALS = int(os.environ.get("TRIALS", 100))


def answer(command):
    return json.loads(shell(f"waitline {command} --format json 2>/dev/null")[2])


def save_three(name, command):
    for repeat in range(3):
        shell(f"WAITLINE_OUTPUT=run{repeat} {command}")
    shell(f"waitline diff --save {name} run0 run1 run2 && rm -r run0 run1 run2")
    return name


def own_program():
    """Its second argument adds turns to a small function. They are timed first."""
    shell(f"waitline mpicc -O2 {HERE}/regressing.c -o regressing -lm")
    command = "mpirun -n 2 ./regressing"
    save_three("plain", f"{command} 0"), save_three("more", f"{command} 500000")
    trial = answer("diff plain more")
    added = next(each for each in trial["changes"] if each["function"] == "limit")["seconds"]
    return f"{command} 0", f"{command} {500000 * trial['base_seconds'] / 10 / added:.0f}", "limit"


def diff():
    names = ("COMMAND", "SLOWER", "FUNCTION")
    same, slower, function = map(os.environ.get, names) if names[0] in os.environ else own_program()
    before = save_three("first", same)
    alarms, finds, noises = 0, 0, []
    for trial in range(TRIALS):
        found = answer(f"diff {before} {save_three('slower', slower)}")
        finds += found["verdict"] == "slower" and found["changes"][0]["function"] == function
        again = answer(f"diff {before} {save_three(f'base{trial}', same)}")
        alarms += again["verdict"] != "same"
        noises.append(again["detectable_percent"])
        before = f"base{trial}"
    print(f"\nThree runs a side, with a median noise of {sorted(noises)[TRIALS // 2]:.0f}%")
    with checking() as check:
        check(alarms <= 0.05 * TRIALS, f"unchanged: {alarms} of {TRIALS} are not the same")
        check(finds >= 0.95 * TRIALS, f"10% slower: {finds} of {TRIALS} are found, by {function}")


def laws():
    print(f"\n256 ranks, predicted from 2 to 32 with 3% noise, in {TRIALS} trials (target: 15%)")
    for name, (limit, _, _) in MODELS.items():
        firsts = hits = holds = 0
        truth = true_seconds(name, 256)
        for seed in range(TRIALS):
            runs = write_runs(name, 0.03, seed)
            found = answer(f"scaling --predict 256 {' '.join(runs)}")
            firsts += found["limits"][0]["function"] == limit
            hits += abs(found["predicted_seconds"] / truth - 1) <= 0.15
            holds += found["predicted_least_seconds"] < truth < found["predicted_most_seconds"]
            for path in runs:
                shutil.rmtree(path)
        print(f"  {name:8} limit first {firsts:4}, within 15% {hits:4}, in its range {holds:4}")


def place():
    experiment, _ = prepare(100_000)
    start = time.perf_counter()
    found = answer(f"place {experiment}")
    seconds = time.perf_counter() - start
    saved = 1 - found["bytes_between_nodes_after"] / found["bytes_between_nodes_before"]
    print("\nPlacing 100,000 ranks (target: 60 s)")
    with checking() as check:
        check(seconds < 60, f"{seconds:.1f} s; a grid of {found['grid']}, {saved:.0%} less")
    if "EXPERIMENTS" not in os.environ:
        shutil.rmtree(experiment)
        Path(f"{experiment}.json").unlink()
