"""`waitline run` on binaries that were not rebuilt: sampling, files, memory and counters."""

import os
from pathlib import Path

import pytest

from harness import (
    PROGRAMS,
    ROOT,
    WAITLINE,
    Analysis,
    build,
    denying,
    events,
    finish,
    measure,
    near,
    observe,
    plain,
    run,
    sampled,
    start,
    table,
    undisturbed,
    wait_until,
)

STENCIL = ROOT / "share/examples/stencil/stencil.c"


def files():
    found = {}
    for row in table("e", "files"):
        found[Path(row["path"]).name, int(row["rank"])] = (
            int(row["bytes_read"]),
            int(row["bytes_written"]),
        )
    return found


def line_of(marker):
    lines = (PROGRAMS / "sampled.c").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if marker in line)


def test_waits_and_causes_without_hooks():
    analysis = observe("mpirun", "-n", 4, plain("waits.c"))
    analysis.assert_all_matched()
    assert near(analysis.sum("late_sender", "main;*late_sender;MPI_Recv", 1), 0.06)
    assert near(analysis.sum("wait_nxn", "main;*all_to_all;MPI_Allreduce", 0), 0.04)
    assert near(sampled(analysis)["work"]["max_seconds"], 0.3)
    assert "(waits.c:" in analysis.told() and not analysis.visits("main")


def test_samples_name_the_cause_and_write_a_filter():
    analysis = observe("--sample-hz", 1000, "mpirun", "-n", 2, plain(STENCIL, "-fno-inline"), 1000)
    assert "imbalance" in [found["kind"] for found in undisturbed(analysis).findings]
    found = next(found for found in analysis.findings if found["kind"] == "imbalance")
    assert found["rank"] == 1 and found["headline"].startswith("react (stencil.c:")
    assert analysis.sum("time", "main;exchange_halos") < analysis.sum("time", "main;react") / 20
    run(WAITLINE, "score", "-g", "-o", "f", "e")
    rebuilt = build(STENCIL, wrapper=("--filter", Path("f").absolute()))
    assert {"main", "react", "exchange_halos"} <= measure(rebuilt, 5).functions()
    assert "EXCLUDE *\n" in Path("f").read_text()


def test_a_planted_split_shows_on_the_right_lines():
    observe("--sample-hz", 500, plain("sampled.c"), "split")
    rows = table("e", "lines")
    total = sum(float(row["seconds"]) for row in rows if not row["function"].startswith("("))
    for function, marker, share in (
        ("larger", "larger line", 0.75),
        ("inlined", "smaller line", 0.25),
    ):
        seconds = sum(
            float(row["seconds"])
            for row in rows
            if row["function"] == function and abs(int(row["line"]) - line_of(marker)) <= 1
        )
        nearby = sum(
            float(row["seconds"])
            for row in rows
            if function == "inlined" and row["function"] == "smaller"
        )
        assert (seconds + nearby) / total == pytest.approx(share, abs=0.05) and seconds > nearby


def test_instructions_are_classed():
    functions = sampled(observe("--sample-hz", 1000, plain("sampled.c"), "kinds"))
    for names, kind in (
        (["larger"], "scalar"),
        (["chase"], "memory"),
        ([name for name in functions if name.startswith(("_mm", "vec"))], "vector"),
    ):
        seconds = sum(functions[name]["instruction_seconds"][kind] for name in names)
        assert seconds > 0.6 * sum(functions[name]["max_seconds"] for name in names) > 0, kind


@pytest.mark.parametrize("denied", [False, True])
def test_sleeps_are_whole_and_show(denied):
    prefix = denying("perf") if denied else []
    analysis = observe("--sample-hz", 1000, plain("sampled.c"), "sleeps", prefix=prefix)
    functions = sampled(analysis)
    assert functions["doze"]["max_seconds"] + functions["nap"]["max_seconds"] >= 0.29
    assert functions["larger"]["max_seconds"] > 0.1
    assert not denied or "taken by a timer" in analysis.notes


def test_work_that_keeps_time_with_the_tick_is_sampled_fairly():
    analysis = observe(plain("sampled.c"), "paced")
    if "taken by a timer" in analysis.notes:
        pytest.skip("perf events are denied")
    first, second = (
        sampled(analysis)[f"{name}_half"]["max_seconds"] for name in ("first", "second")
    )
    assert near(first / (first + second), 0.5, slack=0.3)


def test_sampling_through_the_loader_malloc_and_throws():
    run("gcc", "-shared", "-fPIC", PROGRAMS / "library.c", "-o", "libfirst.so")
    analysis = observe("--sample-hz", 1000, plain("churn.cpp"))
    assert analysis.result.stdout.startswith("100002\n") and analysis.data["samples"]["count"] > 50
    assert files() == {("stream.txt", 0): (100003, 100003)}


def test_bad_unwind_tables_do_no_harm():
    assert sampled(observe(plain("sampled.c"), "bad_tables"))["sloppy"]["max_seconds"] > 0.1


def test_samples_show_the_time_of_throttled_functions():
    analysis = observe("--sample-hz", 5000, build("hot.c"), "threads")
    assert "tiny" in sampled(analysis) and "tiny" not in analysis.functions()


@pytest.mark.parametrize("attempt", range(6))
def test_samples_while_mpi_unloads_its_plugins_do_not_hang(attempt):
    analysis = observe("--sample-hz", 10000, build("hot.c"), "threads")
    assert analysis.visits("main;MPI_Finalize") == 1 and "MPI_Init" in sampled(analysis)


def test_memory_and_counters():
    """The faults after `touch`'s last sample go to the next function, so it needs many."""
    options = ["--counters", "cycles,page-faults", "--sample-hz", 4000]
    analysis = observe(*options, plain("sampled.c"), "memory")
    usage = analysis.data["usage"][0]
    assert 100 << 20 < usage["peak_resident_bytes"] < 140 << 20
    assert usage["over_time"][0][1] < usage["mean_resident_bytes"] < usage["over_time"][-1][1]
    counters = sampled(analysis)["touch"]["counters"]
    for name in ("cycles", "page-faults"):
        assert name in counters or name in analysis.notes
    if (
        "page-faults" in counters
        and "[always]" not in Path("/sys/kernel/mm/transparent_hugepage/enabled").read_text()
    ):
        assert counters["page-faults"] == pytest.approx(25600, rel=0.15)


def test_oversubscription_is_named():
    core = min(os.sched_getaffinity(0))
    analysis = observe("mpirun", "-n", 2, "taskset", "-c", core, plain("messages.c"), "late")
    assert "2 ranks share 1 core" in analysis.notes


@pytest.mark.parametrize("flags", [(), ("-D_FORTIFY_SOURCE=2", "-D_FILE_OFFSET_BITS=64")])
def test_posix_and_stdio_bytes_are_exact(flags):
    observe(plain("files.c", *flags), "posix")
    assert files() == {("posix.dat", 0): (2020, 1425), ("other.dat", 0): (0, 7)}
    assert len(events("e", "IO_OPERATION_COMPLETE")) == 10
    measure(build("files.c", *flags), "streams", mode="profile")
    assert files() == {("stdio.txt", 0): (18000, 18000), ("unclosed.txt", 0): (0, 9)}


def test_fortran_bytes_are_exact():
    observe(plain("internal.f90"))
    assert files() == {("formatted.txt", 0): (0, 10000), ("unclosed.bin", 0): (0, 8000)}


@pytest.mark.parametrize("component", ["ompio", "romio321"])
def test_mpi_io_is_counted_once(component):
    if component not in run("ompi_info").stdout:
        pytest.skip(f"this Open MPI has no {component}")
    observe("mpirun", "-n", 2, "--mca", "io", component, plain("files.c"), "parallel")
    assert files() == {("shared.dat", 0): (800, 4500), ("shared.dat", 1): (800, 4501)}


def test_many_calls_and_files_stay_bounded():
    analysis = measure(build("files.c"), "many")
    found = files()
    assert found["tiny.dat", 0] == (0, 200000) and len(found) < 4200
    assert sum(written for _, written in found.values()) == 260000
    assert analysis.counts["events"] < 60000 and len(analysis.paths()) < 600


def test_a_wait_for_another_rank_s_io_names_the_file():
    findings = measure(build("files.c"), "slow_writer", ranks=2).findings
    first = next(found for found in findings if found["kind"] != "starved")
    assert near("write checkpoint.dat" in first["headline"], 1) and first["rank"] == 1
    assert "MPI_Barrier" in " ".join(first["details"])


def test_scripts_and_other_preloads():
    Path("job.sh").write_text(
        f'#!/bin/sh\nls >/dev/null\nmpirun -n 2 sh -c \'echo "$LD_PRELOAD"; '
        f'cat job.sh >/dev/null; {plain("messages.c")} late\'\nexit 3\n'
    )
    Path("job.sh").chmod(0o755)
    result = run(WAITLINE, "run", "./job.sh", status=3, LD_PRELOAD="libm.so.6")
    assert result.stdout.count("libm.so.6:") == 2 and "messages on 2 ranks" in result.stdout
    assert sorted(os.listdir()) == ["job.sh", "waitline_messages_2_trace"]


def test_settings_reach_another_node():
    """The other node is this one, reached through an agent that keeps no environment."""
    Path("agent").write_text('#!/bin/sh\nshift\nexec env -i PATH="$PATH" HOME="$HOME" sh -c "$*"\n')
    Path("agent").chmod(0o755)
    Path("apps").write_text(f"-n 2 --host other-node:2 -x HOME {plain('messages.c')} late\n")
    run(
        WAITLINE,
        "run",
        "--mode",
        "profile",
        "mpirun",
        "--app",
        "apps",
        OMPI_MCA_plm_rsh_agent=Path("agent").absolute(),
        OMPI_MCA_oob_tcp_if_include="lo",
        OMPI_MCA_if_base_do_not_resolve=1,
        OMPI_MCA_orte_leave_session_attached=1,
    )
    assert Analysis("waitline_messages_2_profile").messages()[0, 1] == (1, 4)


def test_inside_the_launcher():
    command = [plain("messages.c"), "late"]
    output = run("mpirun", "-n", 2, WAITLINE, "run", *command, output="e").stdout
    assert output.count("messages on 2 ranks") == 1
    run("mpirun", "-n", 1, *command, ":", "-n", 1, WAITLINE, "run", *command, output="e")
    assert Analysis().data["run"]["absent_ranks"] == [0]


def test_a_job_that_is_killed_is_still_explained():
    job = start(WAITLINE, "run", "mpirun", "-n", 2, plain("dying.c"), "fails", 5)
    result = finish(job)
    assert result.returncode == 137 and "Rank 0 stopped in main" in result.stdout
    assert "Rank 1 stopped after a call in main" in result.stdout
    job = start(WAITLINE, "run", "mpirun", "-n", 2, plain("dying.c"), "cycle")
    wait_until(Path("progress.1").exists)
    job.terminate()
    assert "tag 42" in finish(job).stdout
    assert "cannot run" in run(WAITLINE, "run", "./missing", status=127).stderr


def test_stop_after_on_an_endless_job():
    job = start(
        WAITLINE,
        "run",
        "--output",
        "e",
        "--stop-after",
        1,
        "mpirun",
        "-n",
        2,
        plain("dying.c"),
        "endless",
    )
    wait_until(Path("e/report.html").exists)
    facts = Analysis().data["run"]
    assert job.poll() is None and facts["complete"] and near(facts["seconds"], 1)
    Path("stop").touch()
    result = finish(job)
    assert result.returncode == 0 and result.stdout.count("Report: ") == 1
