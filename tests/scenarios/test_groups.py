"""Groups of a large job, whose ranks run one by one against a stand-in for MPI."""

import re
from pathlib import Path

import pytest

from harness import SANITIZED, WAITLINE, Analysis, assert_valid, build, plain, run

SIZE = 2000
SHAPES = {
    "column": [index * 10 for index in range(SIZE // 10)],
    "block": [index // 5 * 50 + index % 5 for index in range(SIZE // 10)],
    "scattered": [index * 10 + index * index % 7 for index in range(SIZE // 10)],
}


def run_rank(rank, size, *shapes):
    library = plain("vast_job.c", "-DLIBRARY", "-shared", "-fPIC", compiler="gcc")
    program = build("vast_job.c", library, compiler="gcc")
    return run(program, *shapes, PMI_RANK=rank, PMI_SIZE=size, PMI_JOBID=1, output="e")


def used_bytes(pattern):
    return [len(path.read_bytes().rstrip(b"\0")) for path in sorted(Path("e").glob(pattern))]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.slow
def test_a_group_is_stored_once_and_comes_back_whole(shape):
    members = SHAPES[shape]
    for rank in (members[0], members[10]):
        assert run_rank(rank, SIZE, shape).stderr == ""
    assert len(used_bytes("raw/groups/*")) == (shape == "scattered")
    analysis = Analysis(program=SANITIZED)
    assert analysis.messages() == {(members[at], members[1]): (1, 1) for at in (0, 10)}
    assert_valid("e")
    definitions = run("otf2-print", "-G", "e/traces.otf2").stdout
    groups = re.findall(r"^GROUP.*COMM_GROUP.*", definitions, re.M)
    assert members in [list(map(int, re.findall(r'(\d+) \("Master', line))) for line in groups]
    listed = b"".join(member.to_bytes(4, "little") for member in members)
    assert Path("e/summary.bin").read_bytes().count(listed) == (shape == "scattered")


def test_a_list_that_cannot_be_read_is_kept_and_a_lost_one_is_told():
    run_rank(0, SIZE, "scattered")
    (path,) = Path("e/raw/groups").iterdir()
    path.unlink()
    path.mkdir()
    assert str(path) in run(WAITLINE, "analyze", "e", status=1).stderr and path.exists()
    path.rmdir()
    notes = Analysis(program=SANITIZED).notes
    assert "list of a communicator's members was lost" in notes and "damaged" not in notes


def test_a_rank_s_records_do_not_grow_with_the_job():
    sizes = []
    for size in (1000, 1000000):
        run_rank(0, size, *SHAPES)
        sizes += used_bytes("raw/nodes/*/0.state")
    assert abs(sizes[1] - sizes[0]) < 64
