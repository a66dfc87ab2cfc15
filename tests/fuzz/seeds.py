"""Fills corpus/NAME for each fuzzer from real runs: "killed" is raw, and "finished" is its copy."""

import shutil
from pathlib import Path

import cubes

TESTS = Path(__file__).resolve().parents[1]
RELEASED = TESTS / "released/0.1.0"
CHUNK_BYTES = 4096


def trimmed(path):
    """Without the room that the runtime had not used yet."""
    data = path.read_bytes()
    return data[: len(data.rstrip(b"\0")) // 8 * 8 + 256]


def sow(name, seeds):
    folder = Path("corpus", name)
    folder.mkdir(parents=True, exist_ok=True)
    for index, seed in enumerate(seeds):
        (folder / f"seed-{index}").write_bytes(seed)


(node,) = Path("killed/raw/nodes").iterdir()
state = trimmed(node / "0.state")
buffer = (node / "0.buffer").read_bytes()
chunks = [buffer[at:][:CHUNK_BYTES].rstrip(b"\0") for at in range(0, len(buffer), CHUNK_BYTES)]
summary = Path("finished/summary.bin").read_bytes()
shutil.copy(node / "0.state", "seed.state")
sow("records", [state, summary, trimmed(RELEASED / "killed/raw/0.state")])
sow("profile", [state, summary])
sow("events", [b"NEXT CHUNK".join(filter(None, chunks))])
sow("filters", [path.read_bytes() for path in (TESTS.parent / "filters").glob("*.filter")])
traces = [Path("finished"), RELEASED / "trace"]
sow("checksums", [(folder / "traces.otf2").read_bytes() for folder in traces])
sow("experiment", [state + b"BUFFER FOLLOWS" + buffer])

times = {"app": [1] * 4, "app;!$omp parallel": [4, 2, 1, 2], "app;MPI_Recv": [1, 0, 4, 0]}
late = cubes.Metric("mpi_latesender", {"app;MPI_Recv": [0, 0, 3, 0]})
metrics = [cubes.Metric("time", times, inclusive=True, children=[late])]
metrics += [cubes.Metric(name, times, "UINT64", "#") for name in ("visits", "PAPI_TOT_CYC")]
forms = [cubes.members(metrics, 2, 2, *form) for form in [("<",), (">", False), ("<", True, True)]]
parts = [[part for name, data in form.items() for part in (name.encode(), data)] for form in forms]
whole = cubes.pack(Path("seed.cubex"), forms[0]).read_bytes()
sow("cubex", [whole.rstrip(b"\0") + bytes(1024), *map(b"NEXT PART".join, parts)])
