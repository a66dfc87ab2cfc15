"""The explorer's timeline, steps, address and search: in the report, and with `waitline view`."""

import json
import re
from contextlib import ExitStack
from pathlib import Path

import pytest

from browsing import AXIS, DOWN, ENTER, ESCAPE, RIGHT, Page, copy_waits, report, viewing
from harness import BUILD, SANITIZED, WAITLINE, Analysis, build, measure, observe, plain, run
from stepped import write_loop
from synthetic import trace
from test_steps import phases

ROW = AXIS + 10
SECOND_ROW = ROW + 34


@pytest.fixture(params=["report", "view"])
def explore(request, browser):
    with ExitStack() as stack:

        def open_page():
            place = report() if request.param == "report" else stack.enter_context(viewing())
            page = Page(browser, place)
            stack.callback(page.assert_quiet)
            return page

        yield open_page


def test_a_finding_leads_to_its_longest_wait_and_the_critical_path(explore):
    edges = write_loop(40, lambda *at: [("physics", 150 if at == (33, 1) else phases(*at)[0][1])])
    page = explore()
    page.click("#show-critical")
    page.click('[data-moment="0"]')
    wait_start = edges[33] + 5 + 20
    assert page.window() == [wait_start - 65, wait_start + 195]
    assert re.match(
        r"Rank 0: 130 ms .*\nWaiting \(wait at barrier\)", page.point("#timeline", 0.5, ROW)
    )
    assert page.one("#show-critical").is_selected()
    assert "on the critical path\nIn main / physics (app.c:7)" in page.point(
        "#timeline", 0.5, SECOND_ROW
    )
    page.click("#long-waits summary")
    assert len(page.all("#long-waits li")) == 10
    page.click("#long-waits li:nth-child(2) a")
    assert page.window()[0] == edges[30] + 5 + 20 - 50 and page.chosen() == "main;MPI_Barrier"


def test_the_address_holds_the_metric_the_selection_and_the_window(explore):
    copy_waits()
    page = explore()

    def seen():
        page.settle()
        return page.data('#metrics [aria-pressed="true"]'), page.chosen(), page.timeline()

    start = seen()
    page.click('[data-path="main / halo"]')
    page.click('[data-metric="late_sender"]')
    chosen = seen()
    assert chosen[0][0]["metric"] == "late_sender" and chosen[1] == "main;halo" != start[1]
    page.click("#zoom-in")
    zoomed = seen()
    assert zoomed[1] == "main;halo" and zoomed[2] != start[2]
    page.driver.refresh()
    page.arrive()
    assert seen() == zoomed
    page.driver.back()
    assert seen() == chosen
    page.driver.forward()
    page = Page(page.driver, page.driver.current_url)
    assert seen() == zoomed
    page.run("location.hash = 'metric=none&node=%&time=9-1&ranks=x&mark=-&at=%22'")
    assert seen() == start


def test_a_match_opens_by_keyboard(explore):
    name = f"void solve<{'Mesh<double, 3>, ' * 30}Needle>(int)"
    with trace(1) as t:
        (thread,) = t.ranks
        with thread.region("main", 0, 100):
            thread.call("other", 0, 60)
            with thread.region(name, 60, 90):
                thread.call("child", 70, 80)
    page = explore()
    page.click("#search")
    page.press("NEEDLE")
    assert list(page.tree()) == ["main", "main;solve"]
    page.press(DOWN)
    assert page.chosen() == "main;solve"
    page.press(RIGHT)
    page.press(DOWN)
    assert page.chosen() == "main;solve;child"
    page.press(ESCAPE)
    page.press(ENTER)
    assert page.driver.switch_to.active_element.get_attribute("data-path") == "main / solve"


def test_the_steps_lead_to_the_timeline(explore):
    slow = (1234, 1)
    edges = write_loop(1500, lambda *at: [("compute", 501 if at == slow else 15), ("write", 2)])
    page = explore()
    share = (1234 // 4 + 0.5) / 375
    assert page.point("#step-chart", 0.1, 100).splitlines()[1] == (
        "15.0 ms computation, 1.00 ms MPI, 2.00 ms I/O"
    )
    assert "Longest work: 504 ms, on rank 1" in page.point("#step-map", share, 30)
    assert "Longest: 504 ms, in step 1234 on rank 0" in page.point("#step-chart", share, 100)
    page.point("#step-chart", share, 100, clicks=True)
    assert page.window() == [edges[1234] + 5 - 252, edges[1235] + 5 + 252]
    page.point("#timeline", 0.5, ROW, clicks=True)
    assert page.chosen() == "main;MPI_Barrier"


def write_threads(ranks, threads):
    """The workers work for half of the run, but for one."""
    with trace(ranks, threads) as t:
        for rank, own in enumerate(t.threads):
            own[0].call("main", 0, 100)
            for number, worker in enumerate(own[1:], 1):
                worker.call("help", 0, 99 if (rank, number) == (ranks - 3, threads - 2) else 50)


def test_many_threads_are_chosen_and_the_charts_have_them_all(explore):
    write_threads(20, 10)
    page = explore()
    rows = page.timeline()["rows"].split(",")
    assert len(rows) == 128 and {f"17.{thread}" for thread in range(10)} <= set(rows)
    assert "128 of 200 threads" in page.one("#time-hint").text
    computing = '#strips [aria-label^="Computing"]'
    assert page.point(computing, 0.25, 9).startswith("Mean 100%")
    assert re.match("Mean 1[01]% .* from 10% to 20%", page.point(computing, 0.75, 9))
    page.click("#ranks")
    page.press(f"17, 16{ENTER}")
    assert page.timeline()["rows"].split(",") == [
        f"{rank}.{thread}" for rank in (16, 17) for thread in range(10)
    ]


def test_any_ranks_can_be_drawn(browser):
    write_threads(300, 1)
    assert "100.0" not in Page(browser, report()).timeline()["rows"].split(",")
    assert Page(browser, report("--ranks", "3,100")).timeline()["rows"] == "3.0,100.0"
    assert "which are 0 to 299" in run(WAITLINE, "report", "--ranks", 300, "e", status=2).stderr
    with viewing() as address:
        page = Page(browser, f"{address}#ranks=3,100")
        assert page.timeline()["rows"] == "3.0,100.0" and page.tree() == {"main": 0.2}
        assert [row.text.split("\n")[0] for row in page.all("#spread .row")] == [
            "rank 3",
            "rank 100",
        ]


def test_the_most_is_that_of_one_thread_with_all_that_it_calls(explore):
    """No single call path has its largest value on the rank that has most."""
    with trace(300) as t:
        for rank, thread in enumerate(t.ranks):
            first, second = {7: (30, 1), 8: (1, 30), 201: (20, 20)}.get(rank, (1, 1))
            with thread.region("main", 0, 50), thread.region("outer", 0, first + second):
                thread.call("first", 0, first)
                thread.call("second", first, first + second)
    page = explore()
    page.click('[data-path="main / outer"]')
    assert "The most is 40.0 ms, on rank 201" in page.one("#spread-title").text
    page.click("#longest a")
    assert page.window() == [0, 50] and "7.0" in page.timeline()["rows"].split(",")


def test_a_deep_flame_graph_is_whole(explore):
    with trace(1) as t, ExitStack() as stack:
        for depth in range(70):
            stack.enter_context(t.ranks[0].region(f"level{depth}", depth, 200 - depth))
    assert explore().all("#flame button")[-1].get_attribute("textContent") == "level69"


def test_the_report_has_detail_at_its_findings_and_says_where_it_has_none(browser):
    run(BUILD / "tests/generate", "e", 2, 400_000, 1)
    page = Page(browser, report())
    assert Path("e/report.html").stat().st_size < 3 << 20
    assert "are pooled" in page.one("#time-hint").text
    assert re.search(
        r"pooled: \d+% computation, \d+% MPI, \d+% waiting", page.point("#timeline", 0.5, ROW)
    )
    page.click('[data-moment="0"]')
    assert page.timeline()["resolution"] == "0" and int(page.timeline()["arrows"]) >= 4
    assert "Waiting (late sender)" in page.point("#timeline", 0.5, ROW)
    page.run("location.hash = 'time=2000000000-2000300000'")
    page.settle()
    hint = page.one("#time-hint").text
    assert "`waitline view` shows all, as does `waitline report --from 2 --to 2.0003`" in hint
    run(SANITIZED, "report", "--from", 2, "--to", 2.0003, "-o", "part.html", "e")
    page = Page(browser, "part.html")
    assert page.window() == [2000, 2000.3] and page.timeline()["arrows"] == "12"


def test_view_brings_calls_messages_and_the_profile_back(browser):
    run(BUILD / "tests/generate", "e", 2, 400_000, 1)
    with viewing() as address:
        page = Page(browser, address)
        assert page.timeline()["arrows"] == "0" != page.timeline()["resolution"]
        page.click("#timeline")
        page.press("+" * 12)
        assert page.timeline()["resolution"] == "0" and int(page.timeline()["arrows"]) > 20
        first, last = (f"{edge / 1000:.9f}" for edge in page.window())
        part = Analysis("e", "--from", first, "--to", last)
        shown = {button["metric"]: button["value"] for button in page.data("#metrics button")}
        assert shown["visits"] == "" and "from 1.53" in page.one("#calls-scope").text
        for metric in ("time", "late_sender", "critical_path"):
            assert float(shown[metric]) == pytest.approx(part.sum(metric), abs=2e-9)
        page.assert_quiet()
    page.centred("#zoom-in").click()
    page.wait_for("#trouble:not([hidden])")
    assert "Is it still running" in page.one("#trouble").text


def test_view_shows_the_line_of_a_call(browser):
    measure(build("turns.c"), "phases", ranks=2)
    with viewing() as address:
        page = Page(browser, address)
        page.click('[data-moment="0"]')
        page.point("#timeline", 0.5, ROW, clicks=True)
        line = page.one("#chosen-source .marked").text
        assert "MPI_Sendrecv_replace(" in line and " ms" in line
        page.assert_quiet()


def test_counters_and_memory_are_on_the_time_axis(browser):
    """The program touches 100 MB, and then computes for 200 ms."""
    options = ["--counters", "task-clock,page-faults", "--sample-hz", 1000]
    if "page-faults" in observe(*options, plain("sampled.c"), "memory").notes:
        pytest.skip("perf events are not allowed here")
    page = Page(browser, "e/report.html")
    faults = '#strips [aria-label="Counter page-faults"]'
    usage = json.loads(page.one("#data").get_attribute("textContent"))["usage"]
    rates = [band[1] if band else 0 for band in dict(usage["counters"])["page-faults"]]
    counted = sum(rates) * usage["bin"] / 1e9
    functions = Analysis().data["samples"]["functions"]
    assert counted == pytest.approx(sum(each["counters"]["page-faults"] for each in functions), 0.3)
    assert sum(rates[-40:]) < sum(rates) / 20 and "/s over" in page.point(faults, 0.5, 9)
    assert re.match(r"1\d\d MB", page.point('#strips [aria-label="Resident memory"]', 0.85, 9))
