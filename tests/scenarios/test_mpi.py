"""What the runtime records of MPI."""

import importlib.util
import re
import sys
from pathlib import Path

import pytest

from harness import ROOT, WAITLINE, Analysis, build, events, measure, mpirun, near, run


def messages(scenario, *arguments, ranks=2, **settings):
    return measure(build("messages.c"), scenario, *arguments, ranks=ranks, **settings)


def collectives(scenario, *arguments):
    analysis = measure(build("collectives.c"), scenario, *arguments, ranks=4)
    analysis.assert_all_matched()
    return analysis


def traced_messages():
    """By sender and receiver, as the receivers' events in the trace have them."""
    found = {}
    for line in run("otf2-print", "e/traces.otf2").stdout.splitlines():
        match = re.match(
            r"MPI_I?RECV +(\d+) .*Sender: \d+ \(\"[^\"]*\" <(\d+)>.*Length: (\d+)", line
        )
        if match:
            receiver, sender, size = map(int, match.groups())
            count, total = found.get((sender, receiver % 2**32), (0, 0))
            found[sender, receiver % 2**32] = (count + 1, total + size)
    return found


def both_ways(count, size):
    return {(0, 1): (count, size), (1, 0): (count, size)}


@pytest.mark.parametrize(
    "scenario, expected",
    [
        ("tiny_isends", {(0, 1): (100, 796)}),
        ("test_some", {(0, 1): (5, 200)}),
        ("persistent", both_ways(7, 140)),
        ("cancelled_and_freed", both_ways(1, 8)),
        ("freed_type", both_ways(1, 24)),
        ("errors_return", both_ways(1, 4)),
        ("huge", {(0, 1): (1, 2049 << 20)}),
    ],
)
def test_each_message_appears_once(scenario, expected):
    analysis = messages(scenario)
    analysis.assert_all_matched()
    assert analysis.messages() == traced_messages() == expected
    assert analysis.counts["messages_matched"] == sum(count for count, _ in expected.values())
    assert len(events("e", "MPI_ISEND")) == len(events("e", "MPI_ISEND_COMPLETE"))
    if scenario == "tiny_isends":
        assert [event["Tag"] for event in events("e", "MPI_IRECV")] == list(range(100))
    if scenario == "cancelled_and_freed":
        assert len(events("e", "MPI_REQUEST_CANCELLED")) == 2


@pytest.mark.parametrize("seed", [1, 2])
def test_random_traffic_equals_the_program_s_own_count(seed):
    analysis = messages("random_traffic", seed, ranks=4)
    expected = {}
    for line in analysis.output.splitlines():
        sender, receiver, size = map(int, line.split())
        count, total = expected.get((sender, receiver), (0, 0))
        expected[sender, receiver] = (count + 1, total + size)
    analysis.assert_all_matched()
    assert analysis.messages() == traced_messages() == expected and len(expected) == 16


def test_probes_take_the_wait():
    analysis = messages("probes")
    assert analysis.messages() == traced_messages() == {(0, 1): (3, 48)}
    for call in ("MPI_Probe", "MPI_Mprobe"):
        assert near(analysis.sum("late_sender", f"*;{call}", 1), 0.1)
    assert analysis.sum("late_sender", "*;MPI_Improbe", 1) > 0.02
    assert analysis.sum("late_sender", "*;MPI_*ecv") == 0


def test_failed_polls_merge():
    analysis = messages("polls")
    assert analysis.visits("*;MPI_Test") == int(analysis.output) > 1000
    assert analysis.counts["events"] < 100
    assert analysis.sum("late_sender", "*;MPI_Test", 1) > 0.04
    Path("e/summary.bin").unlink()
    assert Analysis().visits("*;MPI_Test") == int(analysis.output)


def test_threads_keep_their_own_events():
    analysis = messages("threads")
    analysis.assert_all_matched()
    for thread in range(1, 5):
        assert analysis.sum("bytes_sent", "exchange;MPI_Send", 0, thread) == 200 * thread
        assert analysis.sum("bytes_received", "exchange;MPI_Wait", 1, thread) == 200 * thread


def test_a_pause_pairs_no_message_wrongly():
    analysis = messages("paused")
    assert analysis.counts["messages_at_window_edge"] == 3
    assert (analysis.counts["collectives_left_out"], analysis.counts["messages_matched"]) == (1, 2)
    assert near(analysis.sum("late_sender", "main;paused;late;MPI_Sendrecv_replace", 1), 0.1)
    assert analysis.visits("*;MPI_Recv") == 0 and analysis.visits("main", rank=1) == 1


def test_collective_byte_counts():
    collectives("byte_counts")
    found = {}
    for event in events("e", "MPI_COLLECTIVE_END"):
        found.setdefault(event["Operation"], {})[event["location"]] = (
            event["Sent"],
            event["Received"],
        )
    assert {name: [ranks[rank] for rank in range(4)] for name, ranks in found.items()} == {
        "BCAST": [(0, 8), (32, 8), (0, 8), (0, 8)],
        "REDUCE": [(8, 0), (8, 32), (8, 0), (8, 0)],
        "ALLREDUCE": [(32, 32)] * 4,
        "SCAN": [(32, 8), (24, 16), (16, 24), (8, 32)],
        "EXSCAN": [(24, 0), (16, 8), (8, 16), (0, 24)],
        "ALLGATHER": [(24, 24)] * 4,
        "GATHERV": [(0, 36), (8, 0), (12, 0), (16, 0)],
    }


def test_a_nonblocking_collective_waits_where_it_completes():
    analysis = collectives("nonblocking")
    assert near(analysis.sum("wait_nxn", "*;MPI_Waitall", 0), 0.15)
    assert analysis.sum("wait_nxn", rank=2) == 0 and analysis.counts["collectives_matched"] == 2


def test_a_neighbourhood_collective_waits_for_its_sources_only():
    analysis = collectives("neighbours")
    assert near(analysis.sum("wait_nxn", "*;MPI_Neighbor_alltoall", 1), 0.15)
    assert analysis.sum("wait_nxn", rank=3) < 0.05
    assert sorted(event["Sent"] for event in events("e", "MPI_COLLECTIVE_END")) == [12, 12, 24, 24]


def test_every_kind_of_communicator_gives_world_ranks():
    assert collectives("communicators").messages() == {
        (3, 2): (1, 1),
        (0, 1): (1, 2),
        (3, 0): (1, 4),
        (0, 2): (1, 8),
        (1, 3): (1, 8),
        (0, 3): (1, 16),
        (2, 1): (1, 16),
        (2, 3): (1, 32),
    }


def test_ten_thousand_communicators_are_distinct():
    analysis = collectives("many_communicators", 10000)
    assert analysis.messages() == {(0, 1): (10000, 10000), (2, 3): (10000, 10000)}
    definitions = run("otf2-print", "-G", "e/traces.otf2").stdout
    assert len(re.findall(r"^COMM ", definitions, re.MULTILINE)) == 20004


def test_one_sided_transfers():
    analysis = collectives("one_sided")
    assert analysis.sum("bytes_put", "*;MPI_Put", 2) == 12
    assert analysis.sum("bytes_got", "*;MPI_Get", 2) == 20
    assert analysis.sum("bytes_put", "*;MPI_Accumulate") == 16
    assert analysis.sum("bytes_sent") == analysis.sum("bytes_received") == 0
    assert len(events("e", "RMA_OP_COMPLETE_NON_BLOCKING")) == 12


@pytest.mark.parametrize("binding", ["MPIF", "MPI", "F08"])
def test_fortran_bindings(binding):
    program = build(
        "bindings.F90",
        ROOT / "share/include/waitline.F90",
        f"-DUSE_{binding}",
        "-fallow-argument-mismatch",
        "-w",
    )
    analysis = measure(program, ranks=2)
    assert analysis.output.split() == ["2", "40"] * 2
    assert analysis.messages() == both_ways(1, 8)
    assert {
        path.split("bindings;")[1]: analysis.visits(path) for path in analysis.paths("*bindings;*")
    } == {
        "MPI_Init": 2,
        "MPI_Finalize": 2,
        "solver::reduce": 2,
        "solver::reduce;MPI_Comm_rank": 2,
        "solver::reduce;exchange": 2,
        "solver::reduce;exchange;MPI_Allreduce": 2,
        "solver::reduce;MPI_Allgatherv": 2,
        "solver::reduce;MPI_Sendrecv_replace": 2,
    }
    reductions = [
        event for event in events("e", "MPI_COLLECTIVE_END") if event["Operation"] == "ALLREDUCE"
    ]
    assert [event["Sent"] for event in reductions] == [8, 8]


def test_sections_of_arrays_add_no_calls():
    analysis = measure(build("sections.f90"), ranks=2)
    assert analysis.messages() == both_ways(1, 12)
    calls = "Init Comm_rank Type_contiguous Type_commit Type_free Sendrecv_replace Finalize".split()
    assert {path.split(";")[-1]: analysis.visits(path) for path in analysis.paths("*;MPI_*")} == {
        f"MPI_{call}": 2 for call in calls
    }


def test_a_rank_without_waitline_is_listed():
    mpirun(1, build("messages.c"), "late", ":", "-n", 1, build("messages.c", wrapper=None), "late")
    analysis = Analysis("waitline_messages_2_trace")
    assert analysis.data["run"]["absent_ranks"] == [1]
    assert analysis.counts["messages_with_unrecorded_rank"] == 2
    assert "Rank 1 was not recorded" in analysis.notes


@pytest.mark.parametrize("flags", [[], ["-fvisibility=hidden"]], ids=["whole", "without PMPI"])
def test_an_unknown_mpi_runs_unharmed_with_one_notice(flags):
    """Its handles are neither family's, and its call has arguments on the stack."""
    Path("odd.c").write_text(
        """int PMPI_Get_version(int *major, int *minor) { return *major = *minor = 0; }
        int PMPI_Init(void *count, void *words) { return 0; }
        int PMPI_Sendrecv_replace(long a, long b, long c, long d, long e, long f, long g, long h,
                                  long *i) { *i = a + b + c + d + e + f + g + (h >> 40); return 7; }
        #pragma GCC visibility push(default)
        int MPI_Init() __attribute__((weak, alias("PMPI_Init")));
        int MPI_Sendrecv_replace() __attribute__((weak, alias("PMPI_Sendrecv_replace")));"""
    )
    Path("app.c").write_text(
        """int MPI_Init(), MPI_Sendrecv_replace(), printf(const char *, ...);
        int main(void) { long sum; MPI_Init(0, 0);
            int result = MPI_Sendrecv_replace(1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L << 40, &sum);
            printf("%d %ld\\n", result, sum); }"""
    )
    run("gcc", "-shared", "-fPIC", *flags, "odd.c", "-o", "libodd.so")
    run(WAITLINE, "gcc", "app.c", "./libodd.so", "-o", "app")
    result = mpirun(2, "./app", output="e")
    assert result.stdout == "7 36\n" * 2
    assert result.stderr.count("waitline:") == 1 and "libodd.so" in result.stderr
    analysis = Analysis()
    assert analysis.visits("main") == 2 and "did not reach Waitline" in analysis.notes


def test_a_function_that_the_library_lacks_does_not_seem_to_exist():
    """mpi4py chooses its calls like this."""
    Path("ask.c").write_text(
        """#include <dlfcn.h>
        #include <stdio.h>
        int MPI_Init(void *, void *), MPI_Finalize(void);
        __attribute__((weak)) int MPI_Send(), MPI_Send_c(), MPI_Remove_error_code();
        int main(void) {
            MPI_Init(0, 0);
            printf("%d %d %d", !!MPI_Send, !!MPI_Send_c, !!MPI_Remove_error_code);
            printf(" %d", !!dlsym(RTLD_DEFAULT, "MPI_Recv"));
            printf(" %d", !!dlsym(RTLD_DEFAULT, "MPI_Recv_c"));
            printf(" %d\\n", !!dlsym(RTLD_DEFAULT, "PMPI_Buffer_flush"));
            return MPI_Finalize(); }"""
    )
    run("mpicc", "-D_GNU_SOURCE", "-fPIC", "ask.c", "-o", "ask")
    alone = mpirun(1, "./ask").stdout
    for mode in ("trace", "off"):
        assert mpirun(1, WAITLINE, "run", "--mode", mode, "./ask").stdout.startswith(alone)


def test_nor_to_a_plug_in_that_brings_mpi_with_it():
    Path("plugin.c").write_text(
        """int MPI_Initialized(int *);
        __attribute__((weak)) int MPI_Send(), MPI_Buffer_flush();
        int ask(void) { MPI_Initialized(&(int){0}); return !!MPI_Send + 2 * !!MPI_Buffer_flush; }"""
    )
    run("mpicc", "-shared", "-fPIC", "plugin.c", "-o", "plugin.so")
    script = "import ctypes; print(ctypes.CDLL('./plugin.so').ask())"
    assert run(WAITLINE, "run", sys.executable, "-c", script).stdout.startswith("1\n")


def test_another_tool_gets_all_arguments_of_pcontrol():
    Path("tool.c").write_text(
        """int puts(const char *), PMPI_Pcontrol(int, ...);
        int MPI_Pcontrol(int level, const char *name) {
            puts(name); return PMPI_Pcontrol(level); }"""
    )
    Path("app.c").write_text(
        """#include <mpi.h>
        int main(void) { MPI_Init(0, 0); MPI_Pcontrol(2, "phase"); return MPI_Finalize(); }"""
    )
    run("mpicc", "-shared", "-fPIC", "tool.c", "-o", "tool.so")
    run(WAITLINE, "mpicc", "app.c", "./tool.so", "-o", "app")
    analysis = measure("./app", ranks=1)
    assert analysis.output == "phase\n" and analysis.visits("main;MPI_Pcontrol") == 1


def test_waits_that_cannot_be_seen_are_named():
    analysis = collectives("unseen_waits")
    assert near(analysis.sum("wait_fence", "*;MPI_Win_fence", 0), 0.2)
    assert "MPI_Win_fence" not in analysis.notes
    assert "The waits for some requests are unknown" in analysis.notes


def test_every_function_is_in_the_table_as_mpi_h_declares_it():
    spec = importlib.util.spec_from_file_location("generate", ROOT / "runtime/mpi/generate.py")
    generate = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(generate)
    functions, kinds = generate.read_table((ROOT / "runtime/mpi/functions.table").read_text())
    listed = {function.name: function for function in functions}
    assert len(listed) == len(functions)
    types = {
        **dict.fromkeys(["int", "count", "peer", "tag"], r"(const )?int( \w+)?"),
        "large": r"MPI_Count( \w+)?",
        "handle": r"MPI_(Comm|Datatype|Win|Op|Request|Group)( \w+)?",
        "file": r"MPI_File( \w+)?",
        "buffer": r"(const )?void ?\*.*",
        "pointer": r"(const )?(int|char|MPI_\w+) ?(\*.*|\w+\[\])",
        "ints": r"int ?(\*.*|\w+\[\])",
        **dict.fromkeys(["status", "statuses"], r"MPI_Status ?(\*.*|\w+\[\])"),
    }
    Path("all.c").write_text("#include <mpi.h>\n")
    header = run("mpicc", "-E", "-P", "all.c").stdout
    declared = re.findall(r"\bint\s+PMPI_(\w+)\s*\(([^()]*)\)", header)
    assert len(declared) > 380
    for name, text in declared:
        if re.search(r"_(c2f|f2c|c2f08|f082c|f082f|f2f08|toint)$|^Abi_", name):
            continue
        parameters = [" ".join(part.split()) for part in text.split(",")]
        parameters = [part for part in parameters if part != "void"]
        assert len(listed[name].parameters) == len(parameters) + 4 * ("..." in parameters), name
        for ours, theirs in zip(listed[name].parameters, parameters):
            if ours in kinds:
                kind = generate.kind_of(listed[name], ours, kinds)
                assert re.fullmatch(types[kind], theirs), name
            if ours.endswith("counts"):
                assert ("MPI_Count" in theirs) == listed[name].is_large(), name
