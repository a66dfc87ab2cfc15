"""Cube files, in and out, under ASan and UBSan."""

import gzip
import json
import random
import re
import shutil
import struct
import tarfile
from collections import Counter
from pathlib import Path

import pytest

import cubes
from browsing import Page, copy_waits
from cubes import Metric
from harness import ROOT, SANITIZED, WAITLINE, Analysis, run
from synthetic import trace

TIMES = {
    "app": [0.5, 0.5],
    "app;main": [1, 1],
    "app;main;MPI_Init": [2, 2],
    "app;main;solve": [8, 4],
    "app;main;solve;MPI_Allreduce": [0.25, 4.25],
    "app;main;write<T>": [0, 0],
    "app;main;write<T>;flush": [1, 1],
}
VISITS = Metric("visits", {path: [10, 20] for path in TIMES}, "UINT64", "occ")


def profile(path="p.cubex", *others, scale=1, **form):
    times = {path: [scale * value for value in row] for path, row in TIMES.items()}
    metrics = [Metric("time", times, inclusive=True), VISITS, *others]
    return cubes.pack(path, cubes.members(metrics, 2, **form))


def values(path):
    return {
        (row["metric"], row["callpath"], row["rank"], row["thread"]): row["value"]
        for row in Analysis(path, program=SANITIZED).data["metrics"]
    }


def refusal(path):
    result = run(SANITIZED, "analyze", path, status=1)
    assert result.stdout == "" and str(path) in result.stderr and result.stderr.count("\n") == 1
    return result.stderr


@pytest.mark.parametrize("seed", range(8))
def test_every_form_gives_the_values_that_were_written(seed):
    chance = random.Random(seed)
    paths = ["app"]
    for number in range(30):
        paths.append(f"{chance.choice(paths)};f{number}")

    def metric(name, kind, unit, most):
        rows = {path: [chance.randrange(most) for _ in range(6)] for path in paths}
        rows |= {path: [0] * 6 for path in chance.sample(paths, 10)}
        return Metric(name, rows, kind, unit, inclusive=most > 100 and chance.random() < 0.7)

    metrics = [
        metric("time", "DOUBLE", "sec", 1000),
        metric("visits", "UINT64", "occ", 1000),
        metric("PAPI_TOT_CYC", "UINT64", "#", 10**12),
        *(metric(kind.lower(), kind, "#", 100) for kind in ("INT8", "UINT16", "INT32")),
        metric("max_time", "MAXDOUBLE", "sec", 100),
    ]
    form = {"order": "<>"[seed & 1], "sparse": bool(seed & 2), "packed": bool(seed & 4)}
    cubes.pack("p.cubex", cubes.members(metrics, 3, 2, **form), "w:gz" if seed % 3 else "w")
    assert values("p.cubex") == {
        (metric.name, path, column // 2, column % 2): value
        for metric in metrics
        for path, row in metric.values.items()
        for column, value in enumerate(row)
        if value
    }


def test_a_profile_gets_findings_and_says_what_it_lacks():
    counter = Metric("PAPI_TOT_INS", {"app;main;solve": [800, 400]}, "UINT64", "#", True)
    wrapped = Metric("PAPI_L2_DCM", {"app;main": [2**64 - 5, 7]}, "UINT64", "#")
    odd = Metric("rate", {"app": [1, 1]}, "RATE")
    analysis = Analysis(profile("p.cubex", counter, wrapped, odd), program=SANITIZED)
    assert analysis.data["headline"].startswith(
        "app on 2 ranks, 12.8 s: 21% of the time is spent in MPI"
    )
    assert analysis.findings[0]["headline"].startswith(
        "solve (app.c:7) takes 1.3 times longer on rank 0"
    )
    assert analysis.data["seconds"]["waiting"] is None
    assert analysis.data["run"]["hosts"] == ["n0", "n1"]
    assert analysis.data["functions"][0]["counters"] == {"PAPI_TOT_INS": 1200, "PAPI_L2_DCM": 0}
    for words in "has no wait states", "Counted as zero: 1 value", "by call path: rate.":
        assert words in analysis.notes
    assert re.search(r"solve +1,200 PAPI_TOT_INS", run(WAITLINE, "analyze", "p.cubex").stdout)
    assert not Path("analysis.txt").exists()
    assert "who sent to whom" in run(WAITLINE, "place", "p.cubex", status=1).stderr


def test_the_other_commands_take_a_profile(browser):
    score = json.loads(run(SANITIZED, "score", "--format", "json", profile()).stdout)
    solve = next(row for row in score["regions"] if row["region"] == "solve")
    assert (solve["type"], solve["visits"], solve["seconds"]) == ("COM", 30, 12)
    diff = run(SANITIZED, "diff", "--format", "json", "p.cubex", profile("q.CUBEX", scale=2))
    assert json.loads(diff.stdout)["verdict"] == "slower"
    for ranks in 1, 2, 4:
        Path(f"r{ranks}").mkdir()
        times = {"app": [0] * ranks, "app;work": [8 / ranks] * ranks, "app;setup": [2] * ranks}
        cubes.pack(f"r{ranks}/profile.cubex", cubes.members([Metric("time", times)], ranks))
    scaling = json.loads(run(SANITIZED, "scaling", "--format", "json", "r1", "r2", "r4").stdout)
    assert [row["seconds"] for row in scaling["runs"]] == [10, 6, 4]
    assert scaling["limits"][0]["function"] == "setup"
    counter = Metric("PAPI_TOT_INS", {"app;main;solve": [800, 400]}, "UINT64", "#", True)
    run(SANITIZED, "report", "-o", "r.html", profile("c.cubex", counter))
    page = Page(browser, Path("r.html").resolve().as_uri())
    text = page.run("return document.body.textContent")
    assert "PAPI_TOT_INS" in page.one("#explorer").get_attribute("textContent")
    assert "No point-to-point message was" not in page.one("#messages").get_attribute("textContent")
    assert "solve (app.c:7) takes 1.3 times longer" in text
    page.assert_quiet()


@pytest.mark.parametrize("is_nested", [False, True])
def test_scalascas_waits_are_read(is_nested):
    """Its analyzer writes a flat list, and `square` a tree in which time has the idle threads."""
    call, team = "app;main;MPI_Recv", "app;main;!$omp parallel"
    times = {"app": [0] * 4, "app;main": [1, 0, 5, 0], call: [5, 0, 1, 0], team: [2] * 4}
    idle = {"app;main": [0, 1, 0, 5], call: [0, 5, 0, 1]}
    order = Metric("mpi_lswo_same", {call: [1, 0, 0, 0]})
    late = Metric("mpi_latesender", {call: [4, 0, 0, 0]})
    delays = [
        Metric("delay_latesender", {"app;main": [0, 0, 3, 0]}),
        Metric("delay_barrier", {"app;main": [0, 0, 1, 0]}),
        Metric("delay_latesender_longterm", {"app;main": [0, 0, 2, 0]}),
    ]
    metrics = [Metric("time", times, inclusive=True), late, order, *delays]
    if is_nested:
        late.children = [Metric("mpi_latesender_wo", order.values, children=[order])]
        below = [
            Metric("mpi", {call: times[call]}, children=[late]),
            Metric("omp_idle_threads", idle),
        ]
        both = {
            path: list(map(sum, zip(row, idle.get(path, [0] * 4)))) for path, row in times.items()
        }
        metrics = [Metric("time", both, children=below), Metric("delay", {}, children=delays)]
    Path("e").mkdir()
    profile("e/profile.cubex")
    cubes.pack("e/trace.cubex" if is_nested else "e/scout.cubex", cubes.members(metrics, 2, 2))
    analysis = Analysis("e", program=SANITIZED)
    sums = Counter()
    for row in analysis.data["metrics"]:
        sums[row["metric"]] += row["value"]
    assert sums == {
        "time": 20,
        "omp_idle": 12,
        "late_sender": 4,
        "late_sender_wrong_order": 1,
        "delay_short": 4,
        "delay_long": 2,
    }
    assert analysis.data["main_thread_seconds"]["waiting"] == 2
    assert "need a trace" not in analysis.notes


def test_a_folders_trace_comes_first_and_its_profile_stands_in():
    copy_waits()
    profile("e/profile.cubex")
    assert Analysis().data["run"]["has_trace"]
    Path("e/traces.def").write_text("lost")
    analysis = Analysis(program=SANITIZED)
    assert (
        analysis.sum("time", "app;main;solve") == 12 and "The trace is left out" in analysis.notes
    )


def test_tasks_are_not_counted_twice():
    times = {"app": [1], "app;task": [3], "TASKS": [0], "TASKS;task": [2], "TASKS;task;f": [1]}
    cubes.pack("p.cubex", cubes.members([Metric("time", times, inclusive=True)], 1))
    analysis = Analysis("p.cubex", program=SANITIZED)
    assert analysis.sum("time") == 4 and "3 call paths under TASKS" in analysis.notes


def test_the_checksums_of_cubewriter_4_8_are_taken():
    expected = values(profile())
    data = bytearray(Path("p.cubex").read_bytes())
    with tarfile.open("p.cubex") as archive:
        for at in (member.offset + 148 for member in archive):
            struct.pack_into("8s", data, at, b"%06o" % (int(data[at:][:6], 8) - 32))
    Path("p.cubex").write_bytes(data)
    assert values("p.cubex") == expected


def changed(name, change):
    contents = cubes.members([Metric("time", TIMES)], 2)
    contents[name] = change(contents[name])
    return {name: data for name, data in contents.items() if data is not None}


@pytest.mark.parametrize(
    "name, change, cause",
    [
        ("anchor.xml", lambda text: None, "has no anchor.xml"),
        ("anchor.xml", lambda text: text[:-20], "anchor.xml: "),
        ("anchor.xml", lambda text: text.replace(b">time<", b">tim<"), "named time"),
        ("anchor.xml", lambda text: text.replace(b'calleeId="3"', b""), "not defined"),
        ("anchor.xml", lambda text: text.replace(b'n Id="1"', b'n Id="9"'), "from 0 to 1"),
        ("anchor.xml", lambda text: b"<cube>" + b"<a>" * 5000, "more than 4096 deep"),
        ("anchor.xml", lambda text: gzip.compress(bytes(1 << 20)) * 300, "more than 256 MB"),
        ("0.index", lambda data: None, "no index"),
        ("0.index", lambda data: data[:-1], "index is damaged"),
        ("0.index", lambda data: data[:-4] + b"\7\0\0\0", "index is damaged"),
        ("0.data", lambda data: None, "an index and no values"),
        ("0.data", lambda data: data[:-8], "another size"),
        ("0.data", lambda data: b"Z" + data, "numbers of rows"),
    ],
)
def test_a_damaged_file_is_refused_with_its_cause(name, change, cause):
    assert cause in refusal(cubes.pack("p.cubex", changed(name, change)))


def test_what_is_no_archive_or_too_large_is_refused():
    whole = Path(profile()).read_bytes()
    huge = tarfile.TarInfo("0.data")
    huge.size = 33 << 30
    for data, cause in [
        (b"", "no Cube file"),
        (b"text\n" * 200, "no Cube file"),
        (whole[:1100], "cut short"),
        (gzip.compress(huge.tobuf() + bytes(1 << 20)), "more than 32 GB"),
    ]:
        Path("bad.cubex").write_bytes(data)
        assert cause in refusal("bad.cubex")


def export(source, *options):
    run(SANITIZED, "export", "--format", "cubex", "-o", "out.cubex", *options, source)
    found, parents = cubes.read("out.cubex")
    below = Counter()
    for (name, *place), value in found.items():
        below[parents[name], *place] += value
    # Cube shows what is left of a metric once those below it are taken away.
    assert all(found.get(key, 0) > value - 1e-9 for key, value in below.items() if key[0])
    return found, parents


@pytest.mark.parametrize("name", ["waits", "hybrid", "released"])
def test_an_export_comes_back_unchanged(name):
    released = ROOT / "tests/released/0.1.0/trace"
    shutil.copytree(released if name == "released" else ROOT / "tests/reference" / name, "e")
    export("e")
    assert values("out.cubex") == pytest.approx(values("e"), abs=1e-9)
    assert Analysis("out.cubex").data["run"]["program"] == Analysis().data["run"]["program"]


def test_an_export_has_scalascas_names_and_tree():
    with trace(2, path="app") as t:
        a, b = t.ranks
        a.call('work<a & "b">', 0, 30)
        a.send(30, 31, 1, size=100)
        b.recv(0, 32, 0, size=100)
        a.collective("Barrier", 31, 50)
        b.call("other", 32, 40)
        b.collective("Barrier", 40, 50)
    found, parents = export("app")
    chain = ["mpi_latesender"]
    while parents[chain[-1]]:
        chain.append(parents[chain[-1]])
    assert chain[1:] == ["mpi_point2point", "mpi_communication", "mpi", "execution", "time"]
    assert [found[name, "app;MPI_Recv", 1] for name in chain] == pytest.approx([0.03] + [0.032] * 5)
    assert found["mpi_barrier_wait", "app;MPI_Barrier", 0] == pytest.approx(0.009)
    assert found["comp", 'app;work<a & "b">', 0] == pytest.approx(0.03)
    assert found["bytes", "app;MPI_Send", 0] == found["bytes_sent_p2p", "app;MPI_Send", 0] == 100
    found, _ = export("app", "--from", "0.01")
    assert found["mpi_latesender", "app;MPI_Recv", 1] == pytest.approx(0.02)
    assert "only a part of its run: from 0.01 s" in Analysis("out.cubex").notes
    assert "only a part of its run: from 0.01 s" in run(WAITLINE, "score", "out.cubex").stderr
    refusal = run(WAITLINE, "diff", "app", "out.cubex", status=2).stderr
    assert "app is of the whole run, and out.cubex of from 0.01 s" in refusal
    events = Path("app/traces/0.evt")
    before = events.read_bytes()
    assert "overwrite" in run(WAITLINE, "report", "-o", events, "app", status=2).stderr
    assert events.read_bytes() == before


@pytest.mark.parametrize("command", ["export", "report", "whatif"])
def test_no_output_replaces_what_is_read(command):
    Path("e").mkdir()
    before = Path(profile("e/profile.cubex")).read_bytes()
    for source in "e", "e/profile.cubex":
        assert (
            "overwrite" in run(WAITLINE, command, "-o", "e/profile.cubex", source, status=2).stderr
        )
    assert Path("e/profile.cubex").read_bytes() == before


def test_ranks_keep_their_numbers_and_missing_visits_are_told():
    cubes.pack(
        "p.cubex",
        changed("anchor.xml", lambda text: text.replace(b"1</rank><type>p", b"3</rank><type>p")),
    )
    analysis = Analysis("p.cubex", program=SANITIZED)
    assert analysis.sum("time", "app;main;solve", rank=3) == 4
    assert "Ranks 1 and 2 were not recorded" in analysis.notes
    assert (
        "has no visits" in analysis.notes
        and "has no visits" in run(WAITLINE, "score", "p.cubex").stderr
    )


def test_a_loop_that_polls_through_helpers_is_no_imbalance():
    times = {"app": [0, 0], "app;work": [8, 2], "app;sweep": [0.1, 2], "app;sweep;ready": [0.1, 2]}
    times["app;sweep;ready;MPI_Testany"] = [0.1, 2.3]
    visits = {path: [10**5, 10**7] if "ready" in path else [1, 1] for path in times}
    metrics = [Metric("time", times), Metric("visits", visits, "UINT64", "occ")]
    analysis = Analysis(cubes.pack("p.cubex", cubes.members(metrics, 2)), program=SANITIZED)
    assert [finding["function"] for finding in analysis.faults] == ["work"]
    assert "sweep (app.c:7) polls again and again" in analysis.notes


def test_an_export_keeps_counters_and_adds_no_waits():
    least = Metric("min_time", {"app;main": [0.5, 0.25]}, "MINDOUBLE")
    _, parents = export(profile("p.cubex", least))
    assert "mpi_latesender" not in parents and "critical_path" not in parents
    assert values("out.cubex") == values("p.cubex")


def test_work_between_polls_through_a_helper_can_be_uneven():
    times = {"app": [0, 0], "app;solve": [20, 60], "app;MPI_Wait": [40, 0]}
    times |= {"app;solve;progress": [0.001, 0.003], "app;solve;progress;MPI_Test": [0.002, 0.006]}
    visits = {path: [2000, 6000] if "progress" in path else [10, 10] for path in times}
    metrics = [Metric("time", times), Metric("visits", visits, "UINT64", "occ")]
    analysis = Analysis(cubes.pack("p.cubex", cubes.members(metrics, 2)), program=SANITIZED)
    assert [finding["function"] for finding in analysis.faults] == ["solve"]
