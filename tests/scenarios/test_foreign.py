"""OTF2 as other tools write it, under ASan and UBSan; and ours as they need it."""

import json
import re
from contextlib import contextmanager
from pathlib import Path

import otf2
import pytest
from otf2 import (
    IoOperationFlag,
    IoOperationMode,
    MetricMode,
    MetricOccurrence,
    Paradigm,
    RegionRole,
)

from harness import BUILD, ROOT, SANITIZED, WAITLINE, Analysis, build, measure, run, table
from synthetic import trace


@contextmanager
def process():
    """Gives the definitions, and the writers of two threads. A tick is a millisecond."""
    with otf2.writer.open("e", timer_resolution=1000) as archive:
        node = archive.definitions.system_tree_node("node")
        group = archive.definitions.location_group("process", system_tree_parent=node)
        yield archive.definitions, *(archive.event_writer(name, group=group) for name in "ab")


def analyse(*options):
    return Analysis("e", *options, program=SANITIZED)


def sums(analysis, metric, scale=1):
    return {row["callpath"]: round(scale * row["value"], 6) for row in analysis.rows(metric)}


def visit(writer, region, enter, leave):
    writer.enter(enter, region)
    writer.leave(leave, region)


@pytest.mark.parametrize("stated", [0, 6, 1000])
def test_a_stated_count_of_events_is_not_believed(stated):
    with process() as (definitions, writer, _):
        for number in range(100):
            visit(writer, definitions.region("task"), 1000 + 10 * number, 1010 + 10 * number)
        writer._location._number_of_events_written = stated
    analysis = analyse()
    assert (analysis.visits("task"), analysis.sum("time"), analysis.notes) == (100, 1, "")
    assert analysis.data["run"]["hosts"] == ["node"]


def test_the_first_event_may_be_at_tick_zero():
    with process() as (definitions, writer, _):
        writer.enter(0, definitions.region("main"))
        visit(writer, definitions.region("setup"), 0, 900)
        writer.leave(1000, definitions.region("main"))
    analysis = analyse()
    assert sums(analysis, "time", 1000) == {"main": 100, "main;setup": 900}
    assert analysis.data["run"]["seconds"] == 1


def test_the_body_of_an_openmp_loop_can_be_the_hot_spot():
    with trace(1) as t:
        (main,) = t.ranks
        main.call("setup", 0, 50)
        with main.region("!$omp parallel", 50, 1000):
            main.call("!$omp for", 50, 1000)
    assert re.match(
        r"Most time goes to the OpenMP loop.*: 950 ms", analyse().findings[0]["headline"]
    )


def test_tasks_may_run_on_other_threads_only():
    with process() as (definitions, _, worker):
        visit(worker, definitions.region("task"), 1000, 3000)
    analysis = analyse()
    assert analysis.data["run"]["seconds"] == 2
    assert analysis.findings[0]["headline"].startswith("Most time goes to task: 2.00 s")


@pytest.mark.parametrize(
    "habit", ["sparse ids", "MPI_Recv", "mpi_recv_", "MPI_Recv() ", "ids again"]
)
def test_the_habits_of_eztrace_and_tau_hide_no_wait(habit):
    with trace(2) as t:
        definitions = t.archive.definitions
        name, paradigm = (habit, Paradigm.USER) if "_" in habit else ("MPI_Recv", Paradigm.MPI)
        recv, send = (definitions.region(name, paradigm=paradigm) for name in (name, "MPI_Send"))
        compute = definitions.region("compute")
        if habit == "sparse ids":
            send._ref, compute._ref = 2**30, 2**30 + 1
        if habit == "ids again":
            t.group([0])._ref = t.world.group._ref
        a, b = t.ranks
        a.writer.enter(a.at(0), recv)
        a.writer.mpi_recv(a.at(810), 1, t.world, 0, 8)
        a.writer.leave(a.at(810), recv)
        visit(b.writer, compute, b.at(0), b.at(800))
        b.writer.enter(b.at(800), send)
        b.writer.mpi_send(b.at(800), 0, t.world, 0, 8)
        b.writer.leave(b.at(810), send)
    analysis = analyse()
    assert sums(analysis, "late_sender") == {"MPI_Recv": 0.8}
    assert sums(analysis, "delay_short") == {"compute": 0.8}
    assert ("1 group of ranks again" in analysis.notes) == (habit == "ids again")


def test_a_call_without_its_message_is_told():
    with trace(2) as t:
        t.ranks[0].call("MPI_Sendrecv", 0, 100)
        t.ranks[1].call("work", 0, 100)
    assert "no record of their messages: they take 50.0 ms" in analyse().notes


def test_leaves_may_be_out_of_order_or_missing():
    with process() as (definitions, writer, _):
        first, second, third = map(definitions.region, ["first", "second", "third"])
        writer.enter(0, first)
        writer.enter(10, second)
        writer.leave(30, first)
        writer.leave(50, third)
        writer.leave(70, second)
        writer.enter(70, third)
        visit(writer, first, 75, 80)
    analysis = analyse()
    times = {"first": 10, "first;second": 20, "second": 40, "third": 5, "third;first": 5}
    assert sums(analysis, "time", 1000) == times and analysis.visits("*second") == 1
    assert analysis.data["left_out"] == {
        "leaves out of order": 1,
        "leaves without an enter": 1,
        "enters without a leave": 1,
    }
    assert len(analysis.data["notes"]) == 3


def test_calling_contexts_are_calls():
    with process() as (definitions, writer, _):
        main = definitions.calling_context(definitions.region("main"), None, None)
        solve = definitions.calling_context(definitions.region("solve"), None, main)
        inner = definitions.calling_context(definitions.region("solve"), None, solve)
        for time, context in (1000, main), (1100, solve), (1200, inner):
            writer.calling_context_enter(time, context, 2)
        for time, context in (1300, inner), (1900, solve), (2000, main):
            writer.calling_context_leave(time, context)
    analysis = analyse()
    assert sums(analysis, "time") == {"main": 0.2, "main;solve": 0.7, "main;solve;solve": 0.1}
    assert analysis.visits("*") == 3 and analysis.notes == ""


def test_samples_give_estimates_and_leave_mpi_its_time():
    with process() as (definitions, writer, _):
        timer = definitions.interrupt_generator(
            "timer", otf2.InterruptGeneratorMode.TIME, otf2.Base.DECIMAL, -3, 100
        )

        def context(name, parent, paradigm=Paradigm.SAMPLING):
            return definitions.calling_context(
                definitions.region(name, paradigm=paradigm), None, parent
            )

        main = context("main", None)
        solve, halo = context("solve", main), context("halo", main)
        call = context("MPI_Finalize", halo, Paradigm.MPI)
        for time, seen in (0, solve), (100, solve), (200, main), (300, solve):
            writer.calling_context_sample(time, seen, 2, timer)
        writer.calling_context_enter(350, call, 3)
        writer.calling_context_sample(400, context("poll", call), 2, timer)
        writer.calling_context_leave(480, call)
        writer.calling_context_sample(500, main, 1, timer)
    analysis = analyse()
    times = {"main": 100, "main;solve": 250, "main;halo": 20, "main;halo;MPI_Finalize": 130}
    assert sums(analysis, "time", 1000) == times
    solve = analysis.data["functions"][0]
    assert (solve["function"], solve["visits"], solve["estimated"]) == ("solve", None, True)
    assert "estimates from 5 samples" in analysis.notes


def test_counters_are_by_call_path_and_over_time():
    with process() as (definitions, writer, _):

        def member(name, mode=MetricMode.ACCUMULATED_START, **more):
            return definitions.metric_member(
                name, metric_mode=mode, value_type=otf2.Type.UINT64, **more
            )

        members = [member("PAPI_TOT_CYC"), member("PAPI_TOT_INS", MetricMode.ACCUMULATED_LAST)]
        members += [
            member("time", exponent=-3, unit="s"),
            member("heat", MetricMode.ABSOLUTE_POINT),
        ]
        counters = definitions.metric_class(members, MetricOccurrence.SYNCHRONOUS_STRICT)
        main, solve = definitions.region("main"), definitions.region("solve")
        for write, region, time, cycles, instructions in [
            (writer.enter, main, 0, 0, 0),
            (writer.enter, solve, 100, 1, 1),
            (writer.leave, solve, 900, 4001, 2000),
            (writer.leave, main, 1000, 4003, 1),
        ]:
            writer.metric(time, counters, [2**60 + cycles, instructions, time // 2, 70])
            write(time, region)
    analysis = analyse()
    assert sums(analysis, "PAPI_TOT_CYC") == {"main": 3, "main;solve": 4000}
    assert sums(analysis, "counter:time") == {"main": 0.1, "main;solve": 0.4}
    assert "by call path: heat." in analysis.notes
    assert sums(analyse("--from", "0.7"), "PAPI_TOT_CYC") == {"main": 2, "main;solve": 1000}
    assert (
        "2,000 PAPI_TOT_INS, 400 ms counter:time, CPI 2.00" in run(WAITLINE, "analyze", "e").stdout
    )
    run(SANITIZED, "report", "e")
    rates = re.search(r'\["PAPI_TOT_CYC",(\[\[.*?\]\])\]', Path("e/report.html").read_text())
    assert json.loads(rates[1])[100] == [5000] * 3


def test_io_records_give_the_table_of_files():
    with process() as (definitions, writer, _):
        posix = definitions.io_paradigm(
            "POSIX", "POSIX", otf2.IoParadigmClass.SERIAL, otf2.IoParadigmFlag.OS
        )
        file = definitions.io_regular_file("/data/out", None)
        outer, inner = (definitions.io_handle(name, file, posix) for name in ("stream", "fd"))
        opening, write = definitions.region("fopen"), definitions.region("fwrite")
        writer.enter(0, opening)
        writer.io_create_handle(
            5, outer, otf2.IoAccessMode.READ_WRITE, otf2.IoCreationFlag.NONE, otf2.IoStatusFlag.NONE
        )
        writer.leave(7, opening)
        writer.enter(10, write)
        for time, handle in (10, outer), (20, inner):
            writer.io_operation_begin(
                time, handle, IoOperationMode.WRITE, IoOperationFlag.NONE, 5000, 1
            )
        for time, handle in (100, inner), (110, outer):
            writer.io_operation_complete(time, handle, 4096, 1)
        writer.leave(110, write)
        writer.io_operation_begin(
            200, inner, IoOperationMode.READ, IoOperationFlag.NON_BLOCKING, 10, 2
        )
        writer.io_operation_issued(203, inner, 2)
        writer.io_operation_complete(900, inner, 10, 2)
        writer.io_operation_complete(900, inner, 77, 3)
    (row,) = table("e", "files", program=SANITIZED)
    expected = {"bytes_written": 4096, "write_calls": 1, "write_seconds": 0.1}
    expected |= {
        "bytes_read": 10,
        "read_seconds": 0.003,
        "metadata_calls": 1,
        "metadata_seconds": 0.007,
    }
    assert row["path"] == "/data/out" and {key: float(row[key]) for key in expected} == expected
    analysis = analyse()
    assert analysis.data["seconds"]["io"] == pytest.approx(0.107)
    assert "1 operation with no begin or no end" in analysis.notes
    assert (
        run("mpirun", "-n", 2, WAITLINE, "analyze", "--table", "files", "e").stdout.count(
            "/data/out"
        )
        == 1
    )


def test_what_is_left_out_is_counted():
    with process() as (definitions, writer, _):
        main = definitions.region("main", region_role=RegionRole.FUNCTION)
        definitions.location("power", type=otf2.LocationType.METRIC, group=writer._location.group)
        definitions.callpath(None, main)
        writer.enter(0, main)
        for time in 1, 2:
            writer.parameter_int(time, definitions.parameter("size", otf2.ParameterType.INT64), 5)
        writer.thread_acquire_lock(3, Paradigm.PTHREAD, 1, 1)
        writer.thread_fork(4, Paradigm.OPENMP, 2)
        writer.leave(10, main)
    assert analyse().data["notes"] == [
        "Left out: 1 location with metrics only.",
        "Left out: 2 ParameterInt and 1 ThreadAcquireLock records.",
        "Not needed for any figure: 1 record and 2 definitions, which `--format json` lists.",
    ]


@pytest.mark.parametrize("reader", ["Evt", "GlobalDef"])
def test_every_kind_of_record_is_used_or_counted(reader):
    Path("all.c").write_text("#include <otf2/otf2.h>\n")
    flags = run("pkg-config", "--cflags", "otf2").stdout.split()
    setter = rf"OTF2_{reader}ReaderCallbacks_Set(\w+)Callback"
    kinds = re.findall(setter, run("gcc", "-E", *flags, "all.c").stdout)
    linked = run("nm", "-u", BUILD / "libexec/waitline/waitline-analyzer").stdout
    assert len(kinds) > 30 and set(kinds) == set(re.findall(setter, linked))


def definitions_of(folder):
    """Without strings, and with what Scalasca tells regions by."""
    text = run("otf2-print", "-A", Path(folder) / "traces.otf2").stdout.split("=== Events")[0]
    regions = re.findall(
        r'^REGION .*?Name: "(.*?)".*Role: (\w+), Paradigm: "?(\w+).*File: "?(\w+)', text, re.M
    )
    properties = dict(re.findall(r"Property name +(OTF2::\w+)\nProperty value +(\w+)", text))
    return text, {name: rest for name, *rest in regions}, properties


def test_our_definitions_are_as_scalasca_needs_them():
    program = build("waits.c")
    measure(program, ranks=4)
    text, regions, properties = definitions_of("e")
    reference, their_regions, their_properties = definitions_of(ROOT / "tests/reference/waits")
    begun = re.search(r'PROGRAM_BEGIN.*Name: "(.*?)"', run("otf2-print", "e/traces.otf2").stdout)[1]
    assert len(re.findall(rf'REGION .*Name: "waits" <\d+> \(Aka. "{re.escape(begun)}"', text)) == 1
    shared = [name for name in regions if name == "waits" or name.startswith("MPI_")]
    assert len(shared) > 10
    assert {name: regions[name] for name in shared} == {
        name: their_regions[name] for name in shared
    }
    assert len(properties) == 3 and properties.items() <= their_properties.items()
    kinds, their_kinds = (set(re.findall(r"^([A-Z_]+) ", one, re.M)) for one in (text, reference))
    assert their_kinds - kinds == {
        "CALLPATH",
        "CART_COORDINATE",
        "CART_DIMENSION",
        "CART_TOPOLOGY",
        "METRIC_MEMBER",
        "SYSTEM_TREE_NODE_PROPERTY",
    }
    run("mpirun", "-n", 4, program, output="some", ranks="0-1")
    assert definitions_of("some")[2]["OTF2::MPI_COMMUNICATION_COMPLETE"] == "false"
