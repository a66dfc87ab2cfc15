"""Sizes at which a cost that grows faster than the calls would exceed the harness's timeout."""

import json
from pathlib import Path

import pytest

from harness import WAITLINE, Analysis, run
from raw import Rank


def unended_regions(count, name):
    rank = Rank()
    rank.main.enter(0, "main")
    for step in range(count):
        rank.main.enter(step / 1000, name(step), kind="USER")
    rank.save(count // 1000, ["EXITED"])


def test_a_million_regions_that_never_end():
    unended_regions(10**6, lambda step: "step")
    for _ in ("with the summary", "the trace alone"):
        analysis = Analysis()
        assert analysis.visits("*step") == 10**6 and analysis.sum("time") == pytest.approx(1)
        run(WAITLINE, "report", "e")
        assert len(json.loads(run(WAITLINE, "export", "e").stdout)["traceEvents"]) > 99
        Path("e/summary.bin").unlink(missing_ok=True)


def test_regions_that_never_end_and_all_differ():
    unended_regions(200000, lambda step: f"step {step}")
    for _ in ("with the summary", "the trace alone"):
        text = " ".join(run(WAITLINE, "analyze", "e").stdout.split())
        assert "more than 512 regions deep" in text and "and 199,976 smaller functions" in text
        Path("e/summary.bin").unlink(missing_ok=True)
