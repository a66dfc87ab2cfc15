"""What a released version stored still opens, links and gives the same values."""

import json
import shutil
from pathlib import Path

import pytest

from harness import BUILD, ROOT, SANITIZED, WAITLINE, assert_valid, measure, run

STORED = ROOT / "tests/released/0.1.0"
PROSE = {"headline", "details", "next_step", "notes"}
OBJECTS = ["source-hooks.o", "after-inlining.o"]


def assert_same(now, then, place=""):
    """Keys may be added, and sentences reworded, but no note may come or go."""
    if isinstance(then, dict):
        for key in then.keys() - PROSE:
            assert_same(now[key], then[key], f"{place}/{key}")
        assert len(now.get("notes", [])) == len(then.get("notes", [])), now["notes"]
    elif isinstance(then, list):
        assert len(now) == len(then), place
        for index, pair in enumerate(zip(now, then)):
            assert_same(*pair, f"{place}/{index}")
    else:
        assert now == (pytest.approx(then, rel=1e-9) if isinstance(then, float) else then), place


def as_released(now, then):
    """
    The program has threads, and the release counted only the main ones; in a profile it counted
    barriers as computation. It also ranked findings by their stakes, and not by their gains,
    and told of waiting that the other rank's time in MPI had caused. Its overhead left out
    that four threads shared two cores, and it knew no steps.
    """
    if then["run"]["overhead_seconds"] is not None:
        then["run"]["overhead_seconds"] *= 2
    seconds = now["main_thread_seconds"]
    seconds["computation"] += seconds["openmp_waiting"] if seconds["waiting"] is None else 0
    now["seconds"] = seconds
    now["efficiency"]["parallel"] = now["efficiency"]["mpi"]
    now["notes"] = [note for note in now["notes"] if "savings are upper bounds" not in note]
    by_place = {(found["kind"], found["callpath"]): found for found in now["findings"]}
    kinds_then = {found["kind"] for found in then["findings"]}
    assert {kind for kind, _ in by_place} <= {"idle threads", "slow steps", *kinds_then}
    then["findings"] = [found for found in then["findings"] if found["kind"] != "waiting"]
    now["findings"] = [by_place[found["kind"], found["callpath"]] for found in then["findings"]]


def assert_gives(program, command, name):
    result = run(program, command, "--format", "json", "e")
    assert result.stderr == ""
    now, then = json.loads(result.stdout), json.loads((STORED / name).read_text())
    if command == "analyze":
        as_released(now, then)
    assert_same(now, then)


@pytest.mark.parametrize("program", [WAITLINE, SANITIZED], ids=["plain", "sanitized"])
@pytest.mark.parametrize("name", ["trace", "profile", "killed"])
def test_a_released_experiment_gives_the_same_values(name, program):
    shutil.copytree(STORED / name, "e")
    assert_gives(program, "analyze", f"{name}.json")
    assert_gives(program, "score", f"{name}.score.json")
    assert not Path("e/raw").exists()
    if name != "profile":
        assert_valid("e")


@pytest.mark.parametrize("program", [WAITLINE, SANITIZED], ids=["plain", "sanitized"])
def test_a_released_trace_alone_gives_the_same_values(program):
    shutil.copytree(STORED / "trace", "e", ignore=shutil.ignore_patterns("summary.bin"))
    assert_gives(program, "analyze", "trace-alone.json")


def assert_records_as_released():
    analysis = measure("./app", ranks=2)
    assert analysis.output == "finished\n" * 2
    analysis.assert_all_matched()
    for row in json.loads((STORED / "trace.json").read_text())["metrics"]:
        if row["metric"] in ("visits", "bytes_sent") and row["callpath"].startswith("main;steps"):
            assert analysis.sum(row["metric"], row["callpath"], row["rank"]) == row["value"], row
    assert analysis.visits("main;steps;work") == 120 and analysis.visits("main;save") == 2


@pytest.mark.parametrize("name", OBJECTS)
def test_a_released_object_links(name):
    run(WAITLINE, "mpicc", "-fopenmp", STORED / name, "-o", "app")
    assert_records_as_released()


@pytest.mark.parametrize("name", OBJECTS)
def test_a_released_program_runs_with_this_runtime(name):
    """It is linked as that version's wrapper did it."""
    run(
        "mpicc",
        "-Wl,--push-state,--no-as-needed",
        STORED / "link/libwaitline.so.1",
        f"-Wl,--pop-state,--build-id,-rpath,{BUILD / 'lib/waitline'}",
        STORED / "link/source.o",
        STORED / "link/fentry.o",
        "-fopenmp",
        STORED / name,
        "-o",
        "app",
    )
    assert_records_as_released()
