"""A mistyped subcommand gets a suggestion, and a compiler is never taken for one."""

import os
from pathlib import Path

import pytest

from harness import BUILD, ROOT, SANITIZED, WAITLINE, run


@pytest.mark.parametrize(
    "typed, meant",
    [
        ("anlyze", "analyze"),
        ("analysis", "analyze"),
        ("reprot", "report"),
        ("Report", "report"),
        ("exprot", "export"),
        ("what-if", "whatif"),
        ("rnu", "run"),
        ("coll", "collect"),
        ("hlep", "help"),
    ],
)
def test_the_nearest_command_is_suggested(typed, meant):
    for words in ([typed, "x"], ["help", typed]):
        assert f"did you mean `waitline {meant}`?" in run(SANITIZED, *words, status=2).stderr


def test_compilers_are_not_harmed():
    for missing in ("ftn", "frt", "xlc", "./reprot"):
        assert "cannot run" in run(WAITLINE, missing, "--version", status=127).stderr
    Path("scorep").write_text('#!/bin/sh\necho "ran $*"\n')
    Path("scorep").chmod(0o755)
    path = f"{Path.cwd()}:{os.environ['PATH']}"
    assert run(WAITLINE, "scorep", "--version", PATH=path).stdout == "ran --version\n"
    assert "gcc" in run(BUILD / "bin/waitline-gcc", "help", "-###", status=None).stderr


def test_help_and_the_other_spelling():
    assert run(WAITLINE, "help").stdout == run(WAITLINE, "--help").stdout
    for command in ("analyse", "report", "run", "collect"):
        told = run(WAITLINE, "help", command).stdout
        assert told and told == run(WAITLINE, command, "--help").stdout
    assert run(WAITLINE, "analyse", "--help").stdout == run(WAITLINE, "analyze", "--help").stdout
    assert "no command gcc" in run(WAITLINE, "help", "gcc", status=2).stderr
    assert "options go after" in run(WAITLINE, "--verbose", "report", "e", status=2).stderr


@pytest.mark.parametrize(
    "words, offered", [("hel", "help"), ("help rep", "report"), ("analyse --format c", "csv")]
)
def test_completion(words, offered):
    script = f'''. "$0"; COMP_WORDS=(waitline {words}); COMP_CWORD={len(words.split())}
                 _waitline; echo "${{COMPREPLY[@]}}"'''
    assert run("bash", "-c", script, ROOT / "share/completion/waitline").stdout == offered + "\n"


def test_a_launcher_needs_run_before_it():
    assert "`waitline run`?" in run(SANITIZED, "mpirun", "-n", 1, "./app", status=2).stderr
