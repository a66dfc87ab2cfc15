"""The report finds source files that are no longer where they were built, or says so."""

import json
import re
import shutil
from pathlib import Path

import otf2
import pytest

from browsing import Page
from harness import SANITIZED, WAITLINE, run

SOLVER = "/* %s */\nvoid solve(void)\n{\n    work();\n}\nvoid later(void) {}\n"
BUILT = "/gone/spack-stage/src/ocean/solver.c"


def record(*functions):
    """Each is a name, a file and a line."""
    with otf2.writer.open("e", timer_resolution=1000) as archive:
        definitions = archive.definitions
        node = definitions.system_tree_node("node")
        process = definitions.location_group("rank", system_tree_parent=node)
        writer = archive.event_writer("thread", group=process)
        for index, (name, file, line) in enumerate(functions):
            region = definitions.region(name, source_file=file, begin_line_number=line)
            writer.enter(1000 * index, region)
            writer.leave(1000 * index + 900 - index, region)


def write(path, text=None):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes((text or SOLVER % path).encode())


def report(*options, **settings):
    """The listings by the file that was read, and what the terminal was told."""
    told = run(SANITIZED, "report", *options, "e", **settings).stderr
    data = json.loads(re.search('id="data">(.*?)</script>', Path("e/report.html").read_text())[1])
    assert data["missingSources"] in told
    return {
        str(Path(source["readFrom"]).relative_to(Path.cwd())): [row[2] for row in source["lines"]]
        for source in data["sources"] or []
    }, told


def test_a_missing_file_is_named_with_the_way_out(browser):
    record(("solve", BUILT, 2))
    listings, told = report()
    assert not listings and BUILT in told and "--source-path DIR" in told
    assert BUILT in Page(browser, "e/report.html").one("#source").text
    assert BUILT in run(SANITIZED, "report", "--print", "e").stdout
    assert report("--no-source") == ({}, "")
    write("here/solver.c")
    report("--source-path", "here")
    text = Page(browser, "e/report.html").one("#source").text
    assert "work();" in text and f"This stands in for {BUILT}" in text


def test_a_map_takes_the_longest_prefix_of_whole_parts():
    record(("solve", BUILT, 2))
    for path in ("short/src/ocean/solver.c", "long/solver.c", "part/ean/solver.c"):
        write(path)
    short, long = "/gone/spack-stage/=short", "/gone/spack-stage/src/ocean=long"
    assert report("--source-map", short, "--source-map", long) == (
        {"long/solver.c": ["void solve(void)", "{", "    work();", "}"]},
        "",
    )
    assert list(report(source_map=f"/other=long:{short}")[0]) == ["short/src/ocean/solver.c"]
    assert not report("--source-map", "/gone/spack-stage/src/oc=part")[0]


def test_a_search_takes_the_longest_suffix_and_never_one_of_two():
    record(("solve", BUILT, 2))
    write("tree/ice/solver.c")
    write("tree/a/ocean/solver.c")
    Path("tree/loop").symlink_to(".")
    assert list(report("--source-path", "tree")[0]) == ["tree/a/ocean/solver.c"]
    shutil.copytree("tree/a", "other/copy")
    assert list(report(source_path="tree:other")[0]) == ["tree/a/ocean/solver.c"]
    write("tree/b/ocean/solver.c")
    listings, told = report("--source-path", "tree")
    assert not listings and "fit equally well" in told and "tree/b/ocean/solver.c" in told


def test_a_namesake_is_not_taken():
    record(("solve", BUILT, 2), ("solve", "/gone/ice/solver.c", 2), ("mix", "/gone/util.c", 1))
    write("tree/ocean/solver.c")
    write("tree/util.c")
    listings, told = report("--source-path", "tree")
    assert list(listings) == ["tree/ocean/solver.c"]
    assert "/gone/ice/solver.c" in told and "tree/util.c has no mix at line 1" in told


def test_only_source_is_read_and_line_ends_do_not_matter():
    record(("solve", "/gone/id_rsa", 2), ("solve", "/gone/a.cu", 2), ("solve", "/gone/b.cuh", 2))
    write("here/id_rsa")
    write("here/a.cu")
    write("here/b.cuh", SOLVER.replace("\n", "\r\n"))
    for options in (["--source-map", "/gone=here"], ["--source-path", "here"]):
        listings = report(*options)[0]
        assert list(listings) == ["here/a.cu", "here/b.cuh"]
        assert listings["here/a.cu"] == listings["here/b.cuh"]


def test_a_python_function_ends_with_its_indentation():
    method = [
        "    @timed",
        "    def step(",
        "        self,",
        "    ):",
        '        """One',
        'step."""',
        "",
        "# print(self)",
        "        return 1",
    ]
    record(("Model.step", "/gone/model.py", 2))
    write("model.py", "\n".join(["class Model:", *method, "", "    def other(self): pass"]))
    assert report("--source-path", ".")[0] == {"model.py": method}


@pytest.mark.parametrize(
    "option, value, words",
    [
        ("--source-path", "nowhere", '"nowhere" is not a directory'),
        ("--source-path", "", '"" is not a directory'),
        ("--source-map", "/gone", "is not OLD=NEW"),
        ("--source-map", "=.", "is not OLD=NEW"),
        ("--source-map", "/gone=nowhere", '"nowhere" is not a directory'),
    ],
)
def test_bad_values(option, value, words):
    told = run(SANITIZED, "report", option, value, "e", status=2).stderr
    assert option in told and words in told


def test_the_variables_serve_waitline_run():
    write("built/app.c", "int main(void)\n{\n    for (volatile long n = 0; n < 1e8;)\n n++;\n}\n")
    run("gcc", "-g", "built/app.c", "-o", "app")
    shutil.move("built", "moved")
    told = run(WAITLINE, "run", "--output", "e", "./app", source_path="nowhere:moved").stderr
    assert told == 'waitline: WAITLINE_SOURCE_PATH: "nowhere" is not a directory\n'
    assert "volatile long" in Path("e/report.html").read_text()
