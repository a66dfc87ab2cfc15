"""The build follows what it depends on. Each test makes a few targets in a folder of its own."""

import os
from pathlib import Path

import pytest

from harness import BUILD, ROOT, need, run

OBJECT = "b/obj/runtime/mpi/session.o"
STUB = "b/lib/waitline/link/libwaitline.so.1"


def make(*words, status=0):
    """The targets that were made, below this folder."""
    here = os.getcwd()
    words = [f"{here}/{word}" if word.startswith("b/") else word for word in words]
    output = run("make", "-C", ROOT, f"BUILD={here}/b", *words, status=status).stdout
    return {line.strip().removeprefix(f"{here}/") for line in output.splitlines() if line[0] == " "}


def test_it_rebuilds_for_other_flags_and_needs_no_mpi():
    assert OBJECT in make(OBJECT, "MPICC=false") and make(OBJECT) == set()
    assert OBJECT in make(OBJECT, "CFLAGS=-O1 -DQUOTED='a b'")
    assert "/mpi.h" not in Path(OBJECT).with_suffix(".d").read_text()


def test_the_stub_takes_ldflags():
    make(STUB)
    make(STUB, "LDFLAGS=-Wl,-z,nodelete")
    assert "NODELETE" in run("readelf", "-d", STUB).stdout


def test_a_half_made_target_is_deleted():
    Path("broken").write_text('#!/bin/sh\necho half > "$3/mpi_functions.h"; exit 1\n')
    Path("broken").chmod(0o755)
    make(OBJECT, f"PYTHON={os.getcwd()}/broken", status=2)
    assert not Path("b/obj/mpi_functions.h").exists()


@pytest.mark.parametrize("jobs", ["-j1", "-j8"])
def test_clean_comes_before_the_other_goals(jobs):
    make(OBJECT)
    Path("b/stale").touch()
    assert OBJECT in make(jobs, "clean", OBJECT)
    assert Path(OBJECT).exists() and not Path("b/stale").exists()


@pytest.mark.slow
def test_clang_builds_a_runtime_that_imports_no_public_name():
    need("clang")
    assert "b/lib/waitline/libwaitline.so.1" in make("b/lib/waitline/libwaitline.so.1", "CC=clang")


def test_install_takes_what_was_built():
    """As under sudo, whose environment lacks the user's flags."""
    built = os.path.relpath(BUILD, ROOT)
    plan = run("make", "-n", "-C", ROOT, f"BUILD={built}", "install", "CFLAGS=-DOTHER").stdout
    assert "tar -xf" in plan and "-DOTHER" not in plan
