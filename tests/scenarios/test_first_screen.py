"""The first screen agrees with itself, and says only what was measured and what applies."""

import re
from pathlib import Path

import pytest

from browsing import Page
from harness import SANITIZED, Analysis, build, measure, observe, plain, run, table, undisturbed
from synthetic import trace


def screens():
    """The report's text, and that of the analysis."""
    printed = run(SANITIZED, "report", "--print", "e").stdout
    return " ".join(Path("e/report.txt").read_text().split()), " ".join(printed.split())


def test_exact_bytes_and_one_rate(browser):
    measure(build("places.c"), "shared_file", ranks=4)
    summary, printed = screens()
    slowest = max(float(row["write_seconds"]) for row in table("e", "files"))
    rate, unit = re.search(r"Write rate ([\d.]+) ([kMG])B/s", summary).groups()
    scale = {"k": 1e3, "M": 1e6, "G": 1e9}[unit]
    assert float(rate) * scale == pytest.approx(1e8 / slowest, rel=0.006)
    assert "100 MB (100,000,000 bytes)" in summary and f"100,000,000 {rate} {unit}B/s" in printed
    page = Page(browser, "e/report.html")
    assert f"{rate} {unit}B/s" in page.one("#files tbody").text
    assert "100 MB" in page.one("#files tbody").text
    assert page.all('#files td span[title="100,000,000 bytes"]')
    for words in summary, printed, page.one(".panels").text, page.one("#files").text:
        assert "A rate is all ranks' bytes over the slowest rank's time" in words


def steps(work, sending=0.1):
    """Ten steps, in which each rank works as long as the list says, and then all meet."""
    with trace(len(work)) as made:
        length = max(work) + sending
        for rank, own in enumerate(work):
            thread = made.ranks[rank]
            with thread.region("main", 0, 10 * length):
                for start in (step * length for step in range(10)):
                    thread.call("solve", start, start + own)
                    thread.collective("Allreduce", start + own, start + length)


@pytest.mark.parametrize(
    "work, sending, verdict, share, kind",
    [
        ([100, 100], 0.1, "Bound by computation", "Computation 1.00 s 100%", "hot spot"),
        ([100, 20], 0.1, "40% of the time goes to waiting", "Waiting 400 ms 40%", "imbalance"),
        ([100, 5, 5, 5], 0.1, "Bound by waiting", "Waiting 712 ms 71%", "imbalance"),
        ([60, 60], 40, "40% of the time goes to MPI", "MPI 400 ms 40%", "communication"),
        ([75, 5], 25, "35% of the time goes to waiting", "Waiting 350 ms 35%", "imbalance"),
    ],
)
def test_the_verdict_the_bar_and_the_findings_tell_one_story(work, sending, verdict, share, kind):
    steps(work, sending)
    summary, _ = screens()
    assert f" {verdict} Computation" in summary and share in summary
    assert Analysis().findings[0]["kind"] == kind
    assert "I/O not measured" in summary


def test_a_profile_has_no_zeros_for_what_it_cannot_see(browser):
    measure(build("places.c"), "namesakes", ranks=2, mode="profile")
    summary, _ = screens()
    assert "Waiting not measured" in summary and "Waiting in both not measured" in summary
    assert "Send less" not in summary and "Rate" not in summary
    assert "Waiting: not measured" in Page(browser, "e/report.html").one("header").text


def test_a_short_serial_run_has_no_ranks_no_microseconds_and_no_advice_on_filters():
    undisturbed(observe(plain("sampled.c"), "split"))
    summary, printed = screens()
    for words in summary, printed:
        assert not re.search(r"\branks?\b|imbalance|filter|\b0\.0%", words), words
    assert not re.search(r"\d [un]s\b", printed.split("Efficiency:")[0]), printed
    assert "with a filter" not in Path("e/score.txt").read_text()
