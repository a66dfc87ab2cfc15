"""`waitline scaling`, on generated runs with known laws."""

import csv
import io
import json
from math import log2
from pathlib import Path

import pytest

from browsing import Page
from harness import SANITIZED, WAITLINE, build, measure, run
from modelled import MODELS, SIZES, true_seconds, write_model, write_runs


def scaling(*words, program=SANITIZED):
    return json.loads(run(program, "scaling", "--format", "json", *words).stdout)


def test_exact_laws_give_exact_figures():
    answer = scaling("--predict", 256, *reversed(write_runs("serial")))
    assert [(each["ranks"], each["seconds"], each["efficiency"]) for each in answer["runs"]] == [
        (
            p,
            pytest.approx(true_seconds("serial", p)),
            pytest.approx(2 * true_seconds("serial", 2) / p / true_seconds("serial", p)),
        )
        for p in SIZES
    ]
    assert answer["runs"][-1]["load_balance"] == pytest.approx((12.5 + 6 / 32) / 18.5)
    assert [(each["function"], each["law"]) for each in answer["limits"]] == [
        ("serial", "constant"),
        ("MPI_Allreduce", "constant"),
        ("solve", "1/p"),
    ]
    assert answer["limits"][0]["lost_seconds"] == pytest.approx(0.018 * 15 / 16)
    assert answer["predicted_seconds"] == pytest.approx(true_seconds("serial", 256))
    # 412.4 / (400 + 6.2 p) falls under 0.7 after 30.5.
    assert answer["most_efficient_ranks"] == 30


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", MODELS)
def test_noisy_laws_are_predicted(name, seed):
    answer = scaling("--predict", 256, *write_runs(name, 0.03, seed), program=WAITLINE)
    truth = true_seconds(name, 256)
    assert answer["limits"][0]["function"] == MODELS[name][0]
    assert answer["predicted_seconds"] == pytest.approx(truth, rel=0.15)
    assert answer["predicted_least_seconds"] < truth < answer["predicted_most_seconds"]


def test_weak_scaling_and_repeats():
    runs = [
        write_model(f"{p}.{ms}", p, lambda *at: [("solve", ms)], 3 * log2(p), steps=2)
        for p in SIZES[:4]
        for ms in (19, 21)
    ]
    answer = scaling("--weak", "--predict", 1024, *runs)
    assert [each["runs"] for each in answer["runs"]] == [2] * 4
    assert answer["runs"][-1]["efficiency"] == pytest.approx(23 / 32) and not answer["notes"][1:-1]
    assert answer["limits"][0]["law"] == "log p" and answer["predicted_seconds"] == pytest.approx(
        0.1
    )
    assert "give --weak" in " ".join(scaling(*runs)["notes"])


def test_too_few_runs_are_refused():
    runs = write_runs("tree", sizes=SIZES[:3])
    refusal = run(SANITIZED, "scaling", "--predict", 64, *runs, status=1).stderr
    assert "at least 4 different counts of ranks, and these have 3" in refusal
    assert "at least 2" in run(SANITIZED, "scaling", runs[0], status=1).stderr
    assert "from 1 to" in run(SANITIZED, "scaling", "--predict", 0, *runs, status=2).stderr
    assert scaling(*runs)["predicted_seconds"] is None


def test_profiles_blame_the_work_and_not_the_wait():
    for ranks in (1, 3):
        measure(build("turns.c"), "serial", ranks=ranks, mode="profile").path.rename(str(ranks))
    answer = scaling(1, 3)
    assert answer["limits"][0]["function"] == "update_boundary"
    assert answer["runs"][1]["serialisation"] is None


def test_the_table_and_the_page(browser):
    name = "=<b>x"
    runs = [
        write_model(str(p), p, lambda *at: [("solve", 99 / p), (name, p)], steps=2) for p in SIZES
    ]

    def rows(*options):
        return list(csv.DictReader(io.StringIO(run(SANITIZED, "scaling", *options, *runs).stdout)))

    assert [row["ranks"] for row in rows("--format", "csv")] == runs
    assert rows("--table", "limits")[4] == {
        "function": "'" + name,
        "ranks": "32",
        "seconds": "0.064000000",
        "lost_seconds": "0.063750000",
    }
    run(SANITIZED, "scaling", "--predict", 100, "--format", "html", "-o", "page.html", *runs)
    page = Page(browser, Path("page.html"), is_explorer=False)
    assert f"{name} limits it most" in page.one("h1").text and not page.all("b, script")
    assert (
        len(page.all("svg")) == 3 and "nan" not in Path("page.html").read_text().split("<main>")[1]
    )
    page.assert_quiet()


def test_a_cost_that_sets_in_late_is_not_dropped():
    for p in SIZES:
        write_model(
            str(p), p, lambda *at: [("solve", 200 / p), ("gather", 2 * p * (p > 8) + 1e-3)], steps=3
        )
    answer = scaling("--predict", 32, *SIZES)
    assert answer["predicted_seconds"] == pytest.approx(answer["runs"][-1]["seconds"], rel=0.01)
    assert 8 <= answer["most_efficient_ranks"] < 16 and "No law fits gather" in " ".join(
        answer["notes"]
    )
