"""What measuring costs: single calls and samples, whole programs, and their builds."""

import json
import statistics
from pathlib import Path

from timing import HERE, PRELOAD, ROUNDS, SAMPLED
from timing import duel, if_installed, race, shell, show, warm_memory

UFTRACE = "uftrace record --no-event -d out"
UFTRACE_HOOKS = f"{UFTRACE} --no-libcall"
LEAST_HZ = 10  # a run without samples would also save the naming of them
# The suffix of each one's commands in Debian, which is also EZTrace's name for it.
MPIS = {"Open MPI": "openmpi", "MPICH": "mpich"}
WORKLOADS = {
    "stencil.c": "gcc",
    "particles.c": "gcc",
    "mesh.cpp": "g++",
    "contained.f90": "gfortran",
}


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
            **if_installed("uftrace", {"uftrace": f"{UFTRACE_HOOKS} ./hooked calls {count}"}),
            **(
                {
                    "Score-P profile": f"./scorep calls {count}",
                    "Score-P trace": f"SCOREP_ENABLE_TRACING=1 ./scorep calls {count}",
                }
                if build_with_scorep(source)
                else {}
            ),
        },
        prepare=warm_memory,
    )
    base = "two clock reads"
    show("A recorded call", each, "ns", base, "1.3 x")
    show(
        "The same as a whole process",
        {name: 1e9 * seconds / count for name, seconds in whole.items()},
        "ns",
        base,
        "70 ns, at a clock read of 12 ns",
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


def each_mpi():
    """Builds `plain` and `wrapped` with each. Gives its name, its suffix and the build's words."""
    for name, suffix in MPIS.items():
        if if_installed(f"mpicc.{suffix}", {"built": True}):
            source = f"mpicc.{suffix} -O2 -DWITH_MPI {HERE}/calls.c"
            shell(f"{source} -o plain && waitline {source} -o wrapped")
            yield name, suffix, source


def mpi():
    for name, suffix, source in each_mpi():
        start = f"mpirun.{suffix} -n 1"
        has_scorep = suffix == "openmpi" and build_with_scorep(source)
        for title, work, target in (
            ("Irecv, Isend and Waitall on MPI_COMM_SELF", "messages 500000", "2.0 x plain"),
            ("MPI_Comm_rank", "queries 2000000", "none"),
        ):
            eztrace = f"{start} eztrace -t {suffix} -o out ./plain {work}"
            scorep = f"SCOREP_ENABLE_TRACING=1 {start} ./scorep {work}"
            _, each, _ = race(
                {
                    "plain": f"{start} ./plain {work}",
                    "trace": f"{start} ./wrapped {work}",
                    "trace, unwrapped": f"{start} env {PRELOAD} ./plain {work}",
                    **if_installed("eztrace", {"EZTrace": eztrace}),
                    **if_installed(
                        "uftrace", {"uftrace": f"{start} {UFTRACE} --force ./plain {work}"}
                    ),
                    **({"Score-P trace": scorep} if has_scorep else {}),
                },
                prepare=warm_memory,
            )
            show(f"{title}, {name}", each, "ns", "plain", target)


def startup():
    for name, suffix, _ in each_mpi():
        start = f"mpirun.{suffix} -n 2"
        seconds, _, _ = race(
            {"plain": f"{start} ./plain", "trace": f"{start} ./wrapped"}, 3 * ROUNDS
        )
        show(f"An empty program on 2 ranks, {name}", seconds, "s ", "plain", "50 ms more")


def analysis_of(experiment):
    return json.loads(shell(f"waitline analyze --format json {experiment} 2>/dev/null")[2])


def sample():
    shell(f"gcc -O2 {HERE}/calls.c -o plain")
    work = "./plain deep 1000000000"
    print("\nA sample of 20 frames, by the CPU time that it adds (target: 15 us)")
    for hz in (200, 2000):
        seconds = duel(
            {rate: f"{SAMPLED} {work}".replace("HZ=200", f"HZ={rate}") for rate in (LEAST_HZ, hz)}
        )
        few, many = (analysis_of(f"out-{index}")["samples"]["count"] for index in (0, 1))
        count = many - few
        costs = sorted(1e6 * (more - less) / count for less, more in zip(*seconds.values()))
        print(
            f"  at {hz:4} Hz {statistics.median(costs):8.1f} us ({costs[0]:.1f} to {costs[-1]:.1f})"
        )


def stated_ratio(command):
    """From a run of its own, since a rival on the same core would lengthen the tool's time too."""
    race({"alone": command}, 1)
    run = analysis_of("out")["run"]
    whole = run["seconds"] + (run["writing_seconds"] or 0)
    return whole / (run["seconds"] - run["overhead_seconds"])


def workloads():
    for name, compiler in WORKLOADS.items():
        source = f"{compiler} -O3 -g {HERE}/{name} -lm"
        shell(f"{source} -o plain && waitline {source} -o wrapped && {source} -pg -o profiled")
        commands = {
            "plain": "./plain",
            "wrapped": "./wrapped",
            "wrapped, under waitline run": f"{SAMPLED} ./wrapped",
            "plain, under waitline run": f"{SAMPLED} ./plain",
        }
        seconds = duel(commands)
        plain = statistics.median(seconds["plain"])
        print(f"\n{name}, {plain:.2f} s (target: 1.02 x plain, and stated within 2 points)")
        for rival, command in list(commands.items())[1:]:
            ratios = sorted(own / base for own, base in zip(seconds[rival], seconds["plain"]))
            print(
                f"  {rival:28} {statistics.median(ratios):6.3f} x plain"
                f" ({ratios[0]:.3f} to {ratios[-1]:.3f});"
                f" stated {stated_ratio(command):.3f}",
                flush=True,
            )
        # Without the least time it would write gigabytes.
        rivals = if_installed("uftrace", {"uftrace": f"{UFTRACE_HOOKS} -t 10us ./profiled"})
        for rival, (own,) in duel(rivals, 1).items():
            print(f"  {rival + ', one run':28} {own / plain:6.3f} x plain")


def compiling():
    for name, compiler in WORKLOADS.items():
        source = f"{compiler} -O3 -g -c {HERE}/{name}"
        seconds, _, _ = race({"plain": source, "wrapped": f"waitline {source}"}, 3 * ROUNDS)
        show(f"Compiling {name}", seconds, "s ", "plain", "2 x plain")
