"""Files that cannot be read are kept, and a changed byte never gives a wrong number."""

import json
import random
import shutil
from pathlib import Path

import pytest

from harness import ROOT, SANITIZED, WAITLINE, Analysis, assert_valid, run

KILLED = ROOT / "tests/released/0.1.0/killed"


def values(data):
    return {
        (row["metric"], row["callpath"], row["rank"], row["thread"]): row["value"]
        for row in data["metrics"]
    }


def contents(folder, pattern="*"):
    return {path.name: path.read_bytes() for path in Path(folder).glob(pattern)}


@pytest.fixture
def whole():
    """The experiment "whole", with its checksums, and what it gives."""
    shutil.copytree(KILLED, "whole")
    return Analysis("whole")


@pytest.mark.parametrize("obstacle", ["link", "loop", "folder"])
@pytest.mark.parametrize("name", ["1.buffer", "1.spill", "1.state"])
def test_a_raw_file_that_cannot_be_read_is_kept(whole, name, obstacle):
    shutil.copytree(KILLED, "e")
    path = Path("e/raw", name)
    path.rename("away")
    if obstacle == "folder":
        path.mkdir()
    else:
        path.symlink_to(name if obstacle == "loop" else Path.cwd() / "other-node" / name)
    analysis = Analysis(program=SANITIZED)
    assert name in analysis.notes and "kept" in analysis.notes
    assert analysis.data["run"]["absent_ranks"] == [1]
    assert name in run(SANITIZED, "score", "e").stderr
    path.rmdir() if obstacle == "folder" else path.unlink()
    Path("away").rename(path)
    assert contents("e/raw", "1.*") == contents(KILLED / "raw", "1.*")
    assert Analysis(program=SANITIZED).data == whole.data and not Path("e/raw").exists()


def test_buffers_without_their_state_are_kept():
    shutil.copytree(KILLED, "e")
    Path("e/raw/1.state").unlink()
    assert "1.state" in Analysis(program=SANITIZED).notes
    assert contents("e/raw", "1.*").keys() == {"1.buffer", "1.spill"}


def test_the_only_rank_cannot_be_read():
    shutil.copytree(KILLED, "e", ignore=shutil.ignore_patterns("1.*", "0.spill"))
    Path("e/raw/0.spill").mkdir()
    result = run(SANITIZED, "analyze", "e", status=1)
    assert result.stderr.count("\n") == 1 and "0.spill" in result.stderr
    assert Path("e/raw/0.buffer").exists()


def test_buffers_that_are_read_only_in_part_are_kept():
    shutil.copytree(KILLED, "e")
    spill = Path("e/raw/1.spill")
    spill.write_bytes(spill.read_bytes()[:4096])
    before = contents("e/raw", "1.*")
    for _ in range(2):
        assert "kept in e/damaged" in Analysis(program=SANITIZED).notes
    assert contents("e/damaged") == before


def flipped(name, bit, with_summary=True):
    shutil.rmtree("e", ignore_errors=True)
    shutil.copytree("whole", "e")
    if not with_summary:
        Path("e/summary.bin").unlink()
    data = bytearray(Path("e", name).read_bytes())
    data[bit // 8] ^= 1 << bit % 8
    Path("e", name).write_bytes(data)


FILES = ["traces.otf2", "traces.def", "traces/0.evt", "traces/1.def", "traces/4294967297.evt"]


@pytest.mark.parametrize(
    "name, with_summary",
    [(name, kept) for name in FILES for kept in (True, False)] + [("summary.bin", True)],
)
def test_a_flipped_bit_is_named_and_gives_no_wrong_number(whole, name, with_summary):
    shutil.copytree("whole", "alone", ignore=shutil.ignore_patterns("summary.bin"))
    right = values((whole if with_summary and name != "summary.bin" else Analysis("alone")).data)
    bits = 8 * Path("whole", name).stat().st_size
    for bit in [0, bits - 1, *random.Random(1).sample(range(bits), 10)]:
        flipped(name, bit, with_summary)
        result = run(SANITIZED, "analyze", "--format", "json", "e", status=None)
        if result.returncode:
            assert result.returncode == 1 and result.stderr.count("\n") == 1, result.stderr
            assert f"e/{name}" in result.stderr
            continue
        data = json.loads(result.stdout)
        assert f"e/{name}" in " ".join(data["notes"]), bit
        assert values(data).items() <= right.items(), bit


@pytest.mark.parametrize("command", ["score", "report", "export", "export --format folded"])
def test_every_command_tells_of_damage(whole, command):
    flipped("traces/1.evt", 4000, with_summary=False)
    sources = ["--source-path", KILLED.parents[1]] if command == "report" else []
    result = run(SANITIZED, *command.split(), *sources, "e")
    assert result.stderr.count("\n") == 1 and "e/traces/1.evt" in result.stderr


def test_export_tells_why_there_is_no_trace(whole):
    flipped("traces.def", 4000)
    assert "e/traces.def" in run(SANITIZED, "export", "e", status=1).stderr


def test_damage_to_all_ranks_is_named(whole):
    flipped("traces/1.evt", 4000, with_summary=False)
    shutil.copy("whole/traces/1.evt", "e/traces/0.evt")
    result = run(SANITIZED, "analyze", "e", status=1)
    assert "e/traces/0.evt" in result.stderr and "e/traces/1.evt" in result.stderr


def test_all_processes_of_an_analysis_check_their_files(whole):
    assert_valid("whole")
    flipped("traces/1.evt", 4000)
    result = run("mpirun", "-n", 2, WAITLINE, "analyze", "--format", "json", "e")
    assert json.loads(result.stdout) == Analysis().data and "e/traces/1.evt" in result.stdout
