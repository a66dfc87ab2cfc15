"""The benchmarks. Rivals within a row run in turn, round after round, and medians are compared.

Usage: bench.py [ROW...]    with rows among: calls mpi workloads startup analyzer scale jobs ranks
                            gains python
"""

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import large_jobs
import many_ranks
import true_gains

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("WAITLINE_BUILD", HERE.parents[1] / "build"))
WAITLINE = BUILD / "bin/waitline"
ROUNDS = int(os.environ.get("ROUNDS", 7))
UFTRACE = "uftrace record --no-libcall --no-event -d out"
ENVIRONMENT = {
    "WAITLINE_OUTPUT": "out",
    "SCOREP_EXPERIMENT_DIRECTORY": "out",
    "SCOREP_TOTAL_MEMORY": "1G",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}",
}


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


def race(commands, rounds=ROUNDS):
    """The medians of each command: its seconds, its own figure in ns, and its megabytes."""
    results = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            for stale in Path().glob("out*"):
                shutil.rmtree(stale)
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


def build_with_scorep(arguments):
    return if_installed("scorep", {"built": True}) and shell(f"scorep {arguments} -o scorep")


def calls():
    source = f"gcc -O2 {HERE}/calls.c"
    shell(f"{source} -o plain && {source} -finstrument-functions -o hooked")
    shell(f"waitline {source} -o source")
    shell(f"waitline --hooks=after-inlining {source} -o after")
    count = 10_000_000
    whole, each, _ = race(
        {
            "two clock reads": f"./plain clock {count}",
            "trace": f"WAITLINE_THROTTLE=off ./source calls {count}",
            "trace, after inlining": f"WAITLINE_THROTTLE=off ./after calls {count}",
            "profile": f"WAITLINE_THROTTLE=off WAITLINE_MODE=profile ./source calls {count}",
            **if_installed("uftrace", {"uftrace": f"{UFTRACE} ./hooked calls {count}"}),
            **(
                {
                    "Score-P profile": f"./scorep calls {count}",
                    "Score-P trace": f"SCOREP_ENABLE_TRACING=1 ./scorep calls {count}",
                }
                if build_with_scorep(source)
                else {}
            ),
        }
    )
    base = "uftrace" if "uftrace" in each else "two clock reads"
    show("A recorded call", each, "ns", base, "0.5 x uftrace")
    show(
        "The same as a whole process",
        {name: 1e9 * seconds / count for name, seconds in whole.items()},
        "ns",
        base,
        "1.25 x uftrace",
    )
    Path("filter").write_text("SCOREP_REGION_NAMES_BEGIN EXCLUDE callee")
    count = 300_000_000
    _, each, _ = race(
        {
            "plain": f"./plain calls {count}",
            "throttled": f"./source calls {count}",
            "throttled, after inlining": f"./after calls {count}",
            "filtered": f"WAITLINE_FILTER=filter ./source calls {count}",
        }
    )
    show("A call that is switched off", each, "ns", "plain", "within 1 ns of plain")


def build_mpi():
    source = f"mpicc -O2 -DWITH_MPI {HERE}/calls.c"
    shell(f"{source} -o plain && waitline {source} -o wrapped")
    return source


def mpi():
    source = build_mpi()
    work = "messages 500000"
    _, each, _ = race(
        {
            "plain": f"mpirun -n 1 ./plain {work}",
            "trace": f"mpirun -n 1 ./wrapped {work}",
            **if_installed(
                "eztrace", {"EZTrace": f"mpirun -n 1 eztrace -t openmpi -o out ./plain {work}"}
            ),
            **(
                {"Score-P trace": f"SCOREP_ENABLE_TRACING=1 mpirun -n 1 ./scorep {work}"}
                if build_with_scorep(source)
                else {}
            ),
        }
    )
    show("Irecv, Isend and Waitall on MPI_COMM_SELF", each, "ns", "plain", "2.5 x plain")


def startup():
    build_mpi()
    seconds, _, _ = race(
        {"plain": "mpirun -n 2 ./plain", "trace": "mpirun -n 2 ./wrapped"}, 3 * ROUNDS
    )
    show("An empty MPI program on 2 ranks", seconds, "s ", "plain", "50 ms more")


def workloads():
    for name, compiler in (("particles.c", "gcc"), ("mesh.cpp", "g++")):
        source = f"{compiler} -O3 -g {HERE}/{name}"
        shell(f"{source} -o plain -lm && waitline {source} -o wrapped -lm")
        shell(f"waitline --hooks=after-inlining {source} -o after -lm")
        seconds, _, _ = race(
            {
                "plain": "./plain",
                "trace": "./wrapped",
                **({"trace, after inlining": "./after"} if compiler == "gcc" else {}),
                "sampled at 200 Hz": (
                    f"WAITLINE_SAMPLE_HZ=200 LD_PRELOAD={BUILD}/lib/waitline/libwaitline.so.1 "
                    "WAITLINE_RUN_PID=$$ exec ./plain"
                ),
            }
        )
        show(f"{name} as a whole process", seconds, "s ", "plain", "1.03 x plain; sampled 1.02")


def python():
    """PYTHON names another interpreter. Each figure is the median of its rounds' own ratios."""
    script = f"{os.environ.get('PYTHON', '/usr/bin/python3')} {HERE}/interpreted.py"
    measured = (
        f"WAITLINE_SAMPLE_HZ=200 LD_PRELOAD={BUILD}/lib/waitline/libwaitline.so.1 "
        "WAITLINE_RUN_PID=$$ exec"
    )
    print("\nPython, by its CPU time (target: 1.05 x plain for a loop)")
    for work in (
        *("loop 0", "loop 30", "loop 90", "loop 30 thread"),
        *("barrier 0", "barrier 10", "barrier 0 thread", "allreduce 0"),
    ):
        commands = {"plain": f"{script} {work}", "measured": f"{measured} {script} {work}"}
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
    show("32 million events", seconds, "s ", "otf2-print", "0.8 and 1.5 x otf2-print")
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
    show("Ten times the events", seconds, "s ", "32 million", "12 x")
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
    rows = {row.__name__: row for row in (calls, mpi, workloads, startup, analyzer, scale, python)}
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
