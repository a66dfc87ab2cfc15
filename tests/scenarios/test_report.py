"""The HTML report in a real browser, the exports, and names that must stay text."""

import csv
import io
import json
from pathlib import Path

import pytest

from browsing import Page, copy_waits, report
from harness import BUILD, SANITIZED, WAITLINE, Analysis, build, measure, run, table

HOSTILE = [
    '</script><img src=x onerror="alert(1)">',
    "a & b, \"c\" 'd'",
    "=SUM(A1)",
    "\x1b[2Jclear",
    "caf\udce9",
    "<!--",
]


def test_the_explorer_agrees_with_the_csv(browser):
    copy_waits()
    page = Page(browser, report())
    rows = table("e", "metrics")

    def total(metric, path=""):
        return pytest.approx(
            sum(
                float(row["value"])
                for row in rows
                if row["metric"] == metric and f"{row['callpath']};".startswith(path)
            ),
            rel=1e-5,
            abs=1e-7,
        )

    shown = {button["metric"]: float(button["value"]) for button in page.data("#metrics button")}
    assert shown == {row["metric"]: total(row["metric"]) for row in rows}

    page.click('[data-metric="late_sender"]')
    assert page.tree()["main;halo"] == total("late_sender", "main;halo;")
    page.click('[data-path="main / halo"] .twisty')
    assert page.tree()["main;halo"] == 0
    page.driver.switch_to.active_element.send_keys("\ue015")
    chosen = page.data('#tree [aria-selected="true"]')[0]
    assert chosen["path"] == "main / halo / MPI_Sendrecv"
    by_rank = {
        int(row["rank"]): float(row["value"])
        for row in rows
        if (row["metric"], row["callpath"]) == ("late_sender", "main;halo;MPI_Sendrecv")
    }
    assert [float(bar["value"]) for bar in page.data("#spread .row")] == pytest.approx(
        [by_rank.get(rank, 0) for rank in range(4)], abs=1e-8
    )

    page.one("#search").send_keys("bcast")
    assert list(page.tree()) == ["main", "main;late_broadcast", "main;late_broadcast;MPI_Bcast"]
    page.click('[data-finding="0"]')
    assert page.data('#tree [aria-selected="true"]')[0]["path"].replace(" / ", ";") == (
        Analysis().findings[0]["callpath"]
    )
    page.assert_quiet()


def test_zooming_shows_messages_and_the_flame_graph_narrows(browser):
    run(BUILD / "tests/generate", "e", 8, 3000, 3)
    page = Page(browser, report())
    whole = page.data("#timeline")[0]
    assert whole["arrows"] == "0" and "Zoom in" in page.one("#time-hint").text
    page.click("#zoom-in")
    page.one("#timeline").send_keys("+++\ue014")
    part = page.data("#timeline")[0]
    assert float(part["end"]) - float(part["start"]) == pytest.approx(float(whole["end"]) / 16)
    assert float(part["start"]) > float(whole["end"]) * 15 / 32 and int(part["arrows"]) > 100
    page.click("#zoom-all")
    assert page.data("#timeline")[0] == whole
    page.click('#flame [title^="exchange"]')
    assert [box.text for box in page.all("#flame button")] == [
        "all",
        "main",
        "exchange",
        "MPI_Sendrecv",
    ]
    page.assert_quiet()


def test_many_ranks_stay_bounded_and_the_hot_one_is_named(browser):
    run(BUILD / "tests/generate", "e", 1000, 4000, 617)
    run(WAITLINE, "report", "e")
    assert Path("e/report.html").stat().st_size < 8 << 20
    page = Page(browser, "e/report.html")
    page.click('[data-finding="0"]')
    assert "on rank 617" in page.one("#spread-title").text
    assert "of 1,000 threads are drawn" in page.one("#time-hint").text
    assert "pooled" in page.one("#time-hint").text


def test_names_stay_text_everywhere(browser):
    analysis = measure(build("regions.c"), *HOSTILE, LC_ALL="de_DE.UTF-8")
    names = [name.replace("\udce9", "\ufffd") for name in HOSTILE]
    assert set(names) <= analysis.functions()
    assert {f"main;{name}" for name in names} <= {row["callpath"] for row in table("e", "metrics")}
    text = run(SANITIZED, "analyze", "e", LC_ALL="de_DE.UTF-8").stdout
    assert "\x1b" not in text and "\\u001b[2Jclear" in text
    exported = json.loads(run(SANITIZED, "export", "e").stdout)
    assert set(names) <= {event["name"] for event in exported["traceEvents"]}
    page = Page(browser, report())
    page.one("#search").send_keys("script")
    assert list(page.tree()) == ["main", f"main;{names[0]}"] and not page.all("img")
    assert names[0] in page.one("header").text
    page.assert_quiet()


def test_a_formula_at_the_start_of_a_field_is_defused():
    measure(build("regions.c", wrapper=("--hooks=none",)), "=SUM(A1)")
    text = run(SANITIZED, "analyze", "--format", "csv", "e").stdout
    assert "'=SUM(A1)" in [row[1] for row in csv.reader(io.StringIO(text))]


def test_not_measured_is_no_zero_and_thin_data_gives_no_advice(browser):
    measure(build("lifetimes.c"), "jumps", mode="profile")
    page = Page(browser, report())
    text = Path("e/report.txt").read_text()
    for words in (
        "Not measured: the run was not sampled",
        "No MPI call was recorded",
        "No file was read or written",
        "Bound by computation",
    ):
        assert words in text and words in page.one("main").text
    assert "Efficiency: not measured" in text and not page.all(".advice")
    assert "needs a trace" in page.one("#time").text
    page.assert_quiet()
    data = Analysis().data
    assert data["samples"] is data["efficiency"]["parallel"] is data["seconds"]["waiting"] is None
    assert "has no trace" in run(SANITIZED, "export", "e", status=1).stderr


def test_source_lines_and_advice(browser):
    run(
        WAITLINE,
        "run",
        "--output",
        "e",
        "--sample-hz",
        500,
        build("sampled.c", wrapper=None),
        "split",
    )
    page = Page(browser, "e/report.html")
    line = next(row.text for row in page.all("#source .row") if "the larger line" in row.text)
    assert " ms" in line and "larger (sampled.c:" in page.one(".advice").text
    page.assert_quiet()
    assert "the larger line" not in Path(report("--no-source")).read_text()


def test_the_first_screen_needs_no_script():
    copy_waits()
    run(SANITIZED, "report", "-o", "out.html", "e")
    static = Path("out.html").read_text().split("<noscript>")[0]
    assert "<script" not in static and "Bound by waiting" in static
    assert Analysis().findings[0]["headline"] in static and "Load balance" in static


def test_perfetto_export_of_a_window():
    copy_waits()
    everything = json.loads(run(SANITIZED, "export", "e").stdout)["traceEvents"]
    analysis = Analysis()
    assert sum(event["ph"] == "X" for event in everything) == analysis.visits("*")
    assert sum(event["ph"] == "f" for event in everything) == analysis.counts["messages_matched"]
    run(SANITIZED, "export", "--from", 0.3, "--to", 0.45, "--ranks", "0-1", "-o", "part.json", "e")
    part = json.loads(Path("part.json").read_text())["traceEvents"]
    slices = [event for event in part if event["ph"] == "X"]
    assert {event["pid"] for event in part} == {1, 2}
    assert all(
        300000 <= event["ts"] <= event["ts"] + event["dur"] <= 450000.001 for event in slices
    )
    flows = [event for event in part if event["ph"] in "sf"]
    assert [
        next(
            found["name"]
            for found in slices
            if found["pid"] == flow["pid"]
            and found["ts"] <= flow["ts"] < found["ts"] + found["dur"]
        )
        for flow in flows
    ] == ["MPI_Send", "MPI_Recv"]


def test_folded_stacks():
    copy_waits()
    lines = run(SANITIZED, "export", "--format", "folded", "--ranks", 0, "e").stdout.splitlines()
    stacks = {line.rsplit(" ", 1)[0]: int(line.rsplit(" ", 1)[1]) for line in lines}
    assert stacks["main;chain;work"] == round(1e6 * Analysis().sum("time", "main;chain;work", 0))
