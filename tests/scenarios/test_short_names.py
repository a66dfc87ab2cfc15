"""People read the shortest name that is unique in the run; CSV and JSON keep the full ones."""

import json
import shutil
import time
from pathlib import Path

import pytest

from browsing import Page, report
from harness import PROGRAMS, ROOT, SANITIZED, WAITLINE
from harness import Analysis, build, measure, observe, plain, run
from synthetic import trace

APPLY = "physics::solvers::Stencil<double, 3>::apply(int)"


def functions_shown(path="e"):
    text = run(SANITIZED, "analyze", path).stdout
    rows = text.split("Time by function")[1].split("\n\n")[0].splitlines()[2:]
    return {row.split("  ")[-1] for row in rows} - {"(outside functions)"}


def all_names():
    """The score has the functions that are too small for the analysis, but no places."""
    text = run(SANITIZED, "score", "-r", "e").stdout
    return {row.split("  ")[-1] for row in text.split("\n\n")[2].splitlines()}


def line_of(program, text):
    return (PROGRAMS / program).read_text().split(text)[0].count("\n") + 1


def whatif(name, *launcher):
    words = ["whatif", "--format", "json", "--speed", f"{name}=2", "e"]
    data = json.loads(run(*launcher, WAITLINE if launcher else SANITIZED, *words).stdout)
    return data["measured_seconds"] - data["predicted_seconds"]


@pytest.mark.parametrize("clang", [False, True])
def test_templates(clang):
    analysis = measure(build("templates.cpp", "-std=c++17", clang=clang), ranks=2)
    shown = functions_shown()
    assert all_names() >= {
        "Cache::rebuild_index",
        "Cache::evict_oldest",
        "Stencil<float, 2>::apply",
        "Stencil<double, 3>::apply",
        "reduce_all<int>",
        "reduce_all<double>",
    }
    assert f"lambda in step (templates.cpp:{line_of('templates.cpp', 'auto rest')})" in shown
    finding = analysis.findings[0]
    assert (finding["functions"], finding["function"]) == (["Stencil<double, 3>::apply"], APPLY)
    assert analysis.visits(f"main;step(int);{APPLY}") == 8
    assert "physics" not in run(SANITIZED, "analyze", "e").stdout

    gain = whatif(APPLY)
    place = next(name for name in shown if name.startswith("Stencil<double"))
    for name in (*finding["functions"], place, APPLY[:-5], "*Stencil<double*"):
        assert whatif(name) == gain > 0.1
    assert whatif("Stencil::apply") == whatif("*::apply*") > gain
    assert whatif("Stencil<double, 3>::apply", "mpirun", "-n", 2) == gain


def test_the_report_has_the_full_name_one_step_away(browser):
    measure(build("templates.cpp", "-std=c++17"), ranks=2)
    page = Page(browser, report())
    page.click('[data-finding="0"]')
    row = page.one('#tree [aria-selected="true"]')
    assert row.text.startswith("Stencil<double, 3>::apply") and row.get_attribute("title") == APPLY
    assert APPLY in page.one("#spread-title").text
    box = page.one('#flame [title^="Stencil<double, 3>::apply:"]')
    assert box.text == "Stencil<double, 3>::apply" and APPLY in box.get_attribute("title")
    assert "physics" not in page.one("#score").text
    for wanted in (">::evict_oldest()", "cache::evict"):
        page.one("#search").clear()
        page.one("#search").send_keys(wanted)
        assert list(page.tree())[-1] == "main;step;Cache::evict_oldest"
    page.assert_quiet()


def test_fortran_as_it_was_typed():
    shutil.copy(PROGRAMS / "spelling.f90", ".")
    run(WAITLINE, "gfortran", "-g", "spelling.f90", "-o", "app")
    assert "ocean::relaxfield" in measure("./app").functions()
    typed = {"HeatFlow", "RelaxField", "HaloSwap", "Ocean::Init", "SeaIce::INIT"}
    assert all_names() - {"(waitline buffer)"} == typed | {"main"}
    Path("spelling.f90").unlink()
    assert all_names() - {"(waitline buffer)"} == {*map(str.lower, typed), "main"}
    assert whatif("RelaxField") == whatif("relaxfield") == whatif("ocean::relaxfield")


@pytest.mark.parametrize("is_wrapped", [True, False])
def test_an_openmp_region_is_named_by_its_function(is_wrapped):
    if is_wrapped:
        analysis = measure(build("one_region.c", "-fopenmp"), ranks=1)
        assert analysis.findings[0]["functions"] == ["kernel"]
    else:
        analysis = observe("mpirun", "-n", 1, plain("one_region.c", "-fopenmp"))
    (place,) = {
        function.split("@")[1] for function in analysis.functions() if "omp parallel" in function
    }
    name = f"parallel region in kernel ({place})"
    assert name in functions_shown() and place.startswith("one_region.c:")
    assert whatif(name) == whatif("parallel region in kernel") > 0.15


def test_score_p_s_openmp_regions():
    shutil.copytree(ROOT / "tests/reference/hybrid", "e")
    assert "OpenMP barrier in main (hybrid.c:21)" in functions_shown()
    assert "parallel region in main" in all_names()


def test_regions_that_are_never_entered_spoil_no_name_on_any_process():
    with trace(2) as made:
        made.region("void idle::work(int)")
        for rank, name in enumerate(["void ice::step(int)", "void air::step(int)"]):
            thread = made.threads[rank][0]
            thread.call(name, 0, 10)
            thread.call("double ocean::work(int)", 10, 30)
    assert functions_shown() == {f"{name} (app.c:7)" for name in ("ice::step", "air::step", "work")}
    assert whatif("work") == whatif("work", "mpirun", "-n", 2) == pytest.approx(0.01)
    refusal = run(SANITIZED, "whatif", "--balance", "idle::work", "e", status=1).stderr
    assert "no function" in refusal


def test_nothing_is_cut_before_the_difference(browser):
    names = [f"phase {'x' * 300} {middle} {'y' * 300}" for middle in ("one", "two")]
    measure(build("regions.c"), *names)
    assert set(names) <= all_names()
    page = Page(browser, report())
    page.one("#search").send_keys("x two y")
    assert list(page.tree()) == ["main", f"main;{names[1]}"]
    name = page.all("#tree .name")[1]
    assert name.get_property("scrollWidth") <= name.get_property("clientWidth")


@pytest.mark.slow
def test_many_namesakes():
    """Comparing each with each would take hours."""
    count = 30000
    with trace(1) as made:
        for index in range(count):
            name = f"void grid::Kernel<std::pair<grid::Tag<{index}>, double> >::run(int)"
            made.threads[0][0].call(name, index, index + 1 - index / count / 2)
    start = time.monotonic()
    assert "  Kernel<pair<Tag<0>, double>>::run (" in run(WAITLINE, "analyze", "e").stdout
    assert time.monotonic() - start < 20
    assert len(Analysis(program=SANITIZED).functions()) == count


def test_most_time_goes_to_an_openmp_region_or_loop():
    headline = measure(build("one_region.c", "-fopenmp"), ranks=1).findings[0]["headline"]
    assert headline.startswith("Most time goes to the parallel region in kernel (one_region.c:")
    with trace(1, path="loop") as made:
        main = made.ranks[0]
        with main.region("main", 0, 1000):
            main.call("setup", 0, 50)
            with main.region("!$omp parallel", 50, 1000):
                main.call("!$omp for", 50, 1000)
    headline = Analysis("loop").findings[0]["headline"]
    assert headline == "Most time goes to the OpenMP loop in main (app.c:7): 950 ms."
