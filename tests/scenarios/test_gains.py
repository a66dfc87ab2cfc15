"""Advice comes true: programs are run as they are, and with the advice really taken."""

import pytest

import harness
from gains import CASES, try_case, whatif
from harness import Analysis, build, measure, near


def live(holds):
    """For what a late sleep can spoil, as for `near`."""
    harness.misses.extend([] if holds else ["live"])
    return holds


@pytest.mark.parametrize("name", CASES)
def test_the_first_finding_and_whatif_come_true(name):
    case = CASES[name]
    analysis, fixed_seconds = try_case(name)
    first, seconds = analysis.findings[0], analysis.data["measured_seconds"]
    assert live((first["kind"], sorted(first["functions"])) == (case.kind, case.functions)), first
    assert live(abs(seconds - first["gain_seconds"] - fixed_seconds) <= 0.05 * seconds)
    assert analysis.data["predicted_seconds"] < seconds
    if case.whatif:
        predicted = whatif(*case.whatif.split())["predicted_seconds"]
        assert live(abs(predicted - fixed_seconds) <= 0.05 * seconds)


def test_imbalances_that_cancel_are_to_be_left():
    analysis, fixed_seconds = try_case("cancelling")
    seconds, outlook = analysis.data["measured_seconds"], analysis.data["outlook"]
    assert live(not analysis.findings), analysis.told()
    assert all(word in outlook for word in ("ocean", "ice", "leave them as they are"))
    predicted = whatif("--balance", "ocean")["predicted_seconds"]
    assert live(abs(predicted - fixed_seconds) <= 0.05 * seconds) and predicted > 1.1 * seconds


@pytest.mark.parametrize("levels", [8, 30])
def test_one_cause_on_many_paths_is_one_finding(levels):
    analysis = measure(build("causes.c"), "many_paths", levels, ranks=2)
    assert live([finding["functions"] for finding in analysis.findings] == [["smooth"]])
    finding = analysis.findings[0]
    assert near(finding["gain_seconds"] / analysis.data["measured_seconds"], 1 / 3)
    assert finding["details"][0].startswith("Rank 1 waits ")
    assert "in halo / MPI_Sendrecv" in finding["details"][0]
    assert all(1e-8 < rank["threads"][0]["loop_seconds"] < 1e-3 for rank in analysis.data["usage"])
    assert near(float(finding["details"][0].split()[3]) / 1000, 0.6)


def test_in_a_profile_the_imbalance_comes_before_the_time_in_mpi():
    analysis = measure(build("causes.c"), "many_paths", 2, ranks=2, mode="profile")
    assert live([finding["functions"] for finding in analysis.findings] == [["smooth"]])
    assert analysis.findings[0]["rank"] == 0 and near(analysis.findings[0]["stake_seconds"], 0.3)


@pytest.mark.parametrize("mode", ["trace", "profile"])
def test_a_hybrid_run_s_figures_agree(mode):
    analysis = measure(build("causes.c", "-fopenmp"), "one_slow_thread", ranks=1, mode=mode)
    efficiency = analysis.data["efficiency"]
    assert near(efficiency["parallel"], 0.5625, 0.03) and near(efficiency["mpi"], 1, 0.03)
    assert efficiency["parallel"] == pytest.approx(efficiency["mpi"] * efficiency["openmp"])
    waiting = f"{100 * (1 - efficiency['parallel']):.0f}% of the"
    assert live(waiting in analysis.data["headline"])
    assert Analysis().findings[0]["kind"] == "thread imbalance"
