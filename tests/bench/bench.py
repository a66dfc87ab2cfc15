"""The benchmarks. Rivals within a row run in turn, round after round, and medians are compared.

Usage: bench.py [ROW...]    with rows among: calls mpi sample workloads compiling startup analyzer
                            scale view jobs ranks gains python gpu diff laws place
"""

import os
import shutil
import statistics
import sys
import tempfile

import comparing
import gpu_launches
import large_jobs
import many_ranks
import overhead
import true_gains
import viewing
from timing import BUILD, HERE, ROUNDS, SAMPLED, race, shell, show

ENVIRONMENT = {
    "WAITLINE_OUTPUT": "out",
    "SCOREP_EXPERIMENT_DIRECTORY": "out",
    "SCOREP_TOTAL_MEMORY": "1G",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}",
}


def python():
    """PYTHON names another interpreter. Each figure is the median of its rounds' own ratios."""
    script = f"{os.environ.get('PYTHON', '/usr/bin/python3')} {HERE}/interpreted.py"
    print("\nPython, by its CPU time (target: 1.05 x plain for a loop)")
    for work in (
        *("loop 0", "loop 30", "loop 90", "loop 30 thread"),
        *("barrier 0", "barrier 10", "barrier 0 thread", "allreduce 0"),
    ):
        commands = {"plain": f"{script} {work}", "measured": f"{SAMPLED} {script} {work}"}
        pairs = [race(commands, 1)[1] for _ in range(ROUNDS)]
        plain = statistics.median(pair["plain"] for pair in pairs)
        ratio = statistics.median(pair["measured"] / pair["plain"] for pair in pairs)
        print(f"  {work:20} {plain:10.0f} ns {ratio:8.3f} x plain {plain * (ratio - 1):+8.0f} ns")


def generate(name, ranks, events):
    shell(f"{BUILD}/tests/generate {name} {ranks} {events} 1")


def analyzer():
    """TRACE names another trace to use in place of the generated one."""
    trace = os.environ.get("TRACE", "base")
    if trace == "base":
        generate("base", 2, 16_000_000)
    seconds, _, megabytes = race(
        {
            "otf2-print": f"otf2-print --silent {trace}/traces.otf2",
            "--no-causes": f"waitline analyze --no-causes {trace}",
            "everything": f"waitline analyze {trace}",
        },
        5,
    )
    show("32 million events", seconds, "s ", "otf2-print", "0.8 and 1.0 x otf2-print")
    show("Their peak memory", megabytes, "MB", "otf2-print", "1 GB")


def scale():
    shutil.rmtree("base", ignore_errors=True)
    for name, ranks, events in (
        ("base", 2, 16_000_000),
        ("long", 2, 160_000_000),
        ("few", 64, 512_000),
        ("many", 16384, 2000),
        ("empty", 16384, 0),
    ):
        generate(name, ranks, events)
    seconds, _, megabytes = race(
        {"32 million": "waitline analyze base", "320 million": "waitline analyze long"}, 3
    )
    show("Ten times the events", seconds, "s ", "32 million", "11 x")
    show("Their peak memory", megabytes, "MB", "32 million", "1 GB")
    limited = "ulimit -n 256 && waitline analyze"
    seconds, _, megabytes = race(
        {
            "64 ranks": f"{limited} few",
            "16,384 ranks": f"{limited} many",
            "16,384 ranks, no events": f"{limited} empty",
        },
        3,
    )
    seconds["16,384 ranks, beyond opening"] = (
        seconds["16,384 ranks"] - seconds["16,384 ranks, no events"]
    )
    show(
        "33 million events on few and on many ranks",
        seconds,
        "s ",
        "64 ranks",
        "2 x, beyond opening",
    )
    show("Their peak memory", megabytes, "MB", "64 ranks", "1 GB")


def main():
    costs = "calls mpi sample workloads compiling startup"
    rows = {name: getattr(overhead, name) for name in costs.split()}
    rows.update(analyzer=analyzer, scale=scale, python=python)
    rows.update(diff=comparing.diff, laws=comparing.laws, place=comparing.place)
    rows["gpu"] = gpu_launches.measure_all
    rows["view"] = viewing.measure_all
    rows["jobs"] = large_jobs.measure_all
    rows["ranks"] = many_ranks.measure_all
    rows["gains"] = true_gains.measure_all
    if not set(sys.argv[1:]) <= set(rows):
        sys.exit(__doc__)
    os.environ.update(ENVIRONMENT)
    with tempfile.TemporaryDirectory(dir=BUILD, prefix="bench-") as folder:
        os.chdir(folder)
        for name in sys.argv[1:] or rows:
            rows[name]()


if __name__ == "__main__":
    main()
