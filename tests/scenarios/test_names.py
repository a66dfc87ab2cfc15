"""Names that are hard to find or to carry: functions behind the PLT, and paths with a newline."""

import json
import shutil
from pathlib import Path

import pytest

from harness import PROGRAMS, ROOT, SANITIZED, WAITLINE, Analysis, build, measure, need, run, table

LINKS = [
    "-pie",
    "-no-pie -fno-pic",
    "-fcf-protection -Wl,-z,ibtplt",
    "-fno-plt -Wl,-z,now",
    "-fPIC",
    "-fuse-ld=gold",
    "-fuse-ld=lld",
    "-fuse-ld=lld -no-pie -fno-pic",
]


def write_filter(path, rule, block="REGION"):
    Path(path).write_text(f"SCOREP_{block}_NAMES_BEGIN {rule} SCOREP_{block}_NAMES_END")


def line_of(text):
    return (PROGRAMS / "clones.c").read_text().split(text)[0].count("\n") + 1


@pytest.mark.parametrize("flags", LINKS)
def test_clones_count_as_their_function(flags):
    if "-fuse-ld" in flags:
        need("ld." + flags.split()[0].split("=")[1])
    program = build("clones.c", *flags.split(), compiler="gcc", wrapper=["--hooks=source"])
    analysis = measure(program)
    assert analysis.output == "30\n"
    rows = {row["function"]: row for row in analysis.data["functions"]}
    for name in ("norm", "first"):
        assert analysis.visits(f"main;{name}") == 1
        assert rows[name]["file"] == str(PROGRAMS / "clones.c")
        assert rows[name]["line"] == line_of(f'"default"))) {"static " * (name == "first")}double')
    write_filter("f", "EXCLUDE norm")
    assert measure(program, filter="f").functions() == analysis.functions() - {"norm"}
    write_filter("f", "EXCLUDE */clones.c", "FILE")
    assert not measure(program, filter="f").functions() & {"norm", "first"}


def test_a_library_function_whose_address_the_program_takes():
    library = build("clones.c", "-DONLY_LIBRARY", "-shared", "-fPIC", compiler="gcc")
    program = build("clones.c", "-DONLY_MAIN", "-no-pie", "-fno-pic", library, compiler="gcc")
    analysis = measure(program)
    assert analysis.visits("main;twice") == analysis.visits("main;norm") == 1
    write_filter("f", "EXCLUDE twice")
    assert measure(program, filter="f").functions() == analysis.functions() - {"twice"}


def test_paths_with_a_newline(monkeypatch):
    folder = Path("wo\nrk").resolve()
    folder.mkdir()
    source = (ROOT / "tests/released/app.c").read_text().replace('"result.1"', r'"re\nsult"')
    (folder / "ap\np.c").write_text(source)
    write_filter(folder / "fil\nter", "EXCLUDE exchange nothing")
    run(WAITLINE, "mpicc", "-O2", "-g", "-fopenmp", folder / "ap\np.c", "-o", "app")
    monkeypatch.chdir(folder)
    options = ["--output", "e\nx", "--filter", "fil\nter"]
    result = run(WAITLINE, "run", *options, "mpirun", "-n", 2, "../app")
    assert result.stderr == "" and result.stdout.endswith("\nReport: e\\u000ax/report.html\n")
    assert "sink += count" in Path("e\nx/report.html").read_text()
    shutil.move("e\nx", "mo\nved")

    analysis = Analysis("mo\nved", program=SANITIZED)
    assert analysis.visits("main;steps;work") == 120 and not analysis.visits("*;exchange")
    assert f"matched nothing: {folder.parent}/wo\\u000ark/fil\\u000ater:1: EXCLUDE nothing." in (
        analysis.notes
    )
    assert str(folder / "ap\np.c") in {row["file"] for row in analysis.data["functions"]}
    files = run(SANITIZED, "analyze", "--table", "files", "mo\nved").stdout
    assert f'"{folder}/re\nsult",1,0,9,' in files
    assert "main;save;write re\nsult" in {row["callpath"] for row in table("mo\nved", "metrics")}
    notices = run(SANITIZED, "score", "-f", "fil\nter", "mo\nved").stderr.splitlines()
    assert [line.split(": ", 2)[2] for line in notices] == [
        "fil\\u000ater:1: EXCLUDE exchange",
        "fil\\u000ater:1: EXCLUDE nothing",
    ]
    assert "re\\nsult" in json.dumps(json.loads(run(SANITIZED, "export", "mo\nved").stdout))
    stacks = run(SANITIZED, "export", "--format", "folded", "mo\nved").stdout.splitlines()
    assert stacks and all(line.rsplit(" ", 1)[1].isdigit() for line in stacks)
    assert run(SANITIZED, "analyze", "mis\nsing", status=1).stderr.count("\n") == 1
