"""The programs of gains.c: what each one's first finding must be, and how to ask for its fix."""

import json
from typing import NamedTuple

from harness import WAITLINE, build, measure, mpirun, run


class Case(NamedTuple):
    kind: str
    functions: list
    whatif: str = ""  # none can ask for a wait's removal


CASES = {
    "one_slow_rank": Case("imbalance", ["ocean"], "--balance ocean"),
    "hiding_each_other": Case("imbalance", ["ice", "ocean"], "--balance ocean --balance ice"),
    "halo": Case("imbalance", ["solve"], "--balance solve"),
    "halo_with_second_rank": Case("imbalance", ["solve"], "--balance solve"),
    "overlapped_reduction": Case("imbalance", ["solve"], "--balance solve"),
    "overlap_without_progress": Case("waiting", ["overlap_without_progress"]),
    "pipeline_with_slow_stage": Case("imbalance", ["solve"], "--balance solve"),
    "pipeline_in_turn": Case("serialisation", ["pipeline_in_turn", "solve"]),
    "uneven_workers": Case("imbalance", ["solve"], "--balance solve"),
    "serial_master": Case("imbalance", ["prepare"], "--balance prepare"),
    "moving_imbalance": Case("moving imbalance", ["solve"], "--balance solve"),
    "moving_in_halo": Case("moving imbalance", ["solve"], "--balance solve"),
    "more_cells": Case("imbalance", ["solve"], "--balance solve"),
    "balanced": Case("hot spot", ["solve"], "--speed solve=2"),
    "uneven_threads": Case("thread imbalance", ["solve"], "--balance solve"),
    "uneven_loop": Case("thread imbalance", ["solve"], "--balance solve"),
    "idle_threads": Case("idle threads", ["prepare"], "--speed prepare=2"),
    "long_critical_section": Case("waiting", ["long_critical_section"]),
}


def whatif(*options, path="e", program=WAITLINE):
    return json.loads(run(program, "whatif", "--format", "json", *options, path).stdout)


def try_case(name):
    """Returns the analysis of the program as it is, and its seconds once it is really fixed."""
    program = build("gains.c", "-fopenmp")
    fixed = float(mpirun(4, program, name, 1, mode="off").stdout)
    return measure(program, name, ranks=4), fixed
