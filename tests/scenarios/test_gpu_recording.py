"""Recording NVIDIA GPUs, against the stand-in for CUDA, whose GPU keeps exact times."""

import re
import signal
import sys
from collections import Counter
from pathlib import Path

import pytest
from pytest import approx

from harness import ROOT, SANITIZED, Analysis, assert_valid, measure, near, observe, plain, run
from stand_in_cuda import HAS_HEADERS, REAL_HEADERS, SOURCES, Totals, Trace
from stand_in_cuda import build_cuda, cuda_folder, line_of

BYTES = 8 << 20
LAUNCH, STREAM, EVENT = "waitline::launch", "CUDA_STREAM_REF", "CUDA_EVENT_REF"
FINISH = "void finish<1>()"
CLOCK_SLACK = 20e-6


def use(scenario, status=7, **settings):
    program = build_cuda("uses.c", compiler="gcc")
    result = run(program, scenario, status=status, output="e", **settings)
    assert status != 7 or result.stdout.endswith("done\n")
    if Path("e/traces.otf2").exists():
        assert_valid("e")
    return result


def use_quietly(scenario, **settings):
    assert use(scenario, **settings).stderr == ""
    return Totals()


def assert_work_is_planted(trace, rank):
    first, second, default = (f"CUDA[{rank}:{number}]" for number in (13, 14, 7))
    planted = {
        (default, "[memset]"): (1, BYTES / 1e10),
        (first, "RMA_GET"): (5, BYTES / 1e10),
        (first, "advect(long)"): (5, 0.030 if rank else 0.010),
        (second, "smooth(long)"): (5, 0.005),
        (second, FINISH): (10, 0.001),
        (default, "RMA_PUT"): (5, BYTES / 1e10),
    }
    work = trace.work(rank)
    assert Counter((one.location, one.name) for one in work) == {
        key: count for key, (count, _) in planted.items()
    }
    for one in work:
        assert one.end - one.begin == approx(planted[one.location, one.name][1], rel=1e-3)
        assert one.name[:3] != "RMA" or (one.bytes, one.remote) == (BYTES, "Master thread")
    totals = Totals(rank=rank)
    assert (totals.state, totals.peak_bytes, totals.dropped) == ("recorded", BYTES, 0)
    for copies in [(first, "to device"), (default, "to host")]:
        assert totals.work[copies][:2] == (5, 5 * BYTES)
    visits, _, ticks = totals.work[first, "_Z6advectl"]
    assert (visits, ticks / trace.rate) == (5, approx(0.150 if rank else 0.050, rel=1e-3))


def assert_calls_lead_to_work(trace, rank):
    calls = [one for one in trace.visits if one.name.startswith("cu") and one.rank == rank]
    assert {call.name for call in calls} == {
        f"cuda{name}"
        for name in """MallocHost Malloc Memset StreamBeginCapture LaunchKernel StreamEndCapture
        MemcpyAsync EventRecord StreamWaitEvent GraphLaunch StreamSynchronize Memcpy
        DeviceSynchronize Free""".split()
    }
    launches = {call.attributes[LAUNCH]: call for call in calls if LAUNCH in call.attributes}
    assert len(launches) == 1 + 5 * 5
    origins = {
        "[memset]": ("main", "cudaMemset("),
        "RMA_GET": ("launch_step", "cudaMemcpyAsync("),
        "advect(long)": ("launch_step", "_Z6advectl"),
        "smooth(long)": ("launch_step", "_Z6smoothl"),
        FINISH: ("launch_step", "cudaGraphLaunch("),
        "RMA_PUT": ("collect_step", "cudaMemcpy("),
    }
    for one in trace.work(rank):
        call, (function, text) = launches[one.attributes[LAUNCH]], origins[one.name]
        assert call.site == f"streams.c:{line_of('streams.c', text)} by {function}"
        assert (call.path[0], call.path[-1]) == ("main", function)
        assert call.begin < one.begin + CLOCK_SLACK
    first, second = f"CUDA[{rank}:13]", f"CUDA[{rank}:14]"
    event = trace.of("cudaEventRecord", rank)[0].attributes[EVENT]
    for name, attributes in {
        "cudaEventRecord": {STREAM: first, EVENT: event},
        "cudaStreamWaitEvent": {STREAM: second, EVENT: event},
        "cudaStreamSynchronize": {STREAM: second},
        "cudaMalloc": {"ALLOCATION_SIZE": BYTES},
        "cudaFree": {"DEALLOCATION_SIZE": BYTES},
        "cudaMallocHost": {},
    }.items():
        assert all(call.attributes == attributes for call in trace.of(name, rank))
    for wait, last in zip(trace.of("cudaStreamSynchronize", rank), trace.of(FINISH, rank)[1::2]):
        assert wait.site == f"streams.c:{line_of('streams.c', 'StreamSync')} by collect_step"
        assert wait.end > last.end - CLOCK_SLACK
    lags = [
        wait.end - last.end
        for wait, last in zip(trace.of("cudaMemcpy", rank), trace.of("RMA_PUT", rank))
    ]
    assert near(min(lags), 0)


@pytest.mark.parametrize("is_wrapped", [True, False])
def test_planted_streams(is_wrapped):
    if is_wrapped:
        analysis = measure(build_cuda("streams.c"), ranks=2, SLURM_GPUS_ON_NODE=4)
    else:
        program = build_cuda("streams.c", wrapper=None)
        analysis = observe("mpirun", "-n", 2, program, SLURM_GPUS_ON_NODE=4)
    analysis.assert_all_matched()
    assert analysis.visits("main;collect_step;cudaStreamSynchronize") == 10
    trace = Trace()
    for rank in range(2):
        assert_work_is_planted(trace, rank)
        assert_calls_lead_to_work(trace, rank)
        byte = f"a{rank}"
        uuid = "-".join(["GPU", byte * 4, byte * 2, byte * 2, byte * 2, byte * 6])
        assert (f"CUDA[{rank}:13]", uuid, "Stand-in GPU", 4) in Totals(rank=rank).streams.values()
        for pattern in [
            rf'Type: ACCELERATOR, Parent: .*, Creator: "MPI Rank {rank}"',
            rf'"CUDA\[{rank}:13\]" <\d+>, Type: ACCELERATOR_STREAM, # Events: 20,',
            rf'"CUDA\[{rank}:13\]".*"waitline::device" .*"{uuid}"',
            rf'"CUDA\[{rank}:13\]".*"waitline::device model" .*"Stand-in GPU"',
            rf'"CUDA\[{rank}:13\]".*"waitline::node GPUs" .*Value: 4$',
            rf'"CUDA\[{rank}:13\]".*"waitline::event checksum"',
            r'"advect\(long\)" <\d+> \(Aka. "_Z6advectl".* Paradigm: "CUDA"',
            r'"cudaMemcpy" .* Role: WRAPPER, Paradigm: "CUDA"',
        ]:
            assert re.search(pattern, trace.definitions, re.M), pattern
    groups = re.findall(r'^GROUP.*Paradigm: "(\w+)".*CUDA\[', trace.definitions, re.M)
    assert groups == ["CUDA"] * 3


@pytest.mark.skipif(not HAS_HEADERS, reason="the headers of CUDA 13 are not installed")
def test_declarations_match_the_real_headers():
    run("gcc", "-fsyntax-only", f"-I{ROOT}", *REAL_HEADERS, SOURCES / "layout.c")


def test_functions_are_known_by_cuptis_names():
    """An argument is a letter and its place: stream, event, address, result or bytes."""
    meanings = {
        "__cudaLaunchKernel_ptsz_v13000": "cudaLaunchKernel launches",
        "cuMemcpyHtoDAsync_v2_ptsz": "cuMemcpyHtoDAsync launches",
        "cudaLaunchHostFunc_v10000": "cudaLaunchHostFunc",
        "cudaEventRecord_ptsz_v7000": "cudaEventRecord s1 e0",
        "cuStreamWaitEvent_ptsz": "cuStreamWaitEvent s0 e1",
        "cuMemAlloc_v2": "cuMemAlloc r0 b1",
        "cuMemAlloc": "cuMemAlloc",
        "cudaFree_v99000": "cudaFree",
        "cudaGetLastError_v3020": "-",
        "INVALID": "-",
    }
    processor = run("gcc", "-dumpmachine").stdout.split("-")[0]
    folders = [f"-I{ROOT}", f"-I{ROOT}/runtime/arch/{processor}"]
    table = ROOT / "runtime/gpu/cuda_functions.c"
    program = plain(SOURCES / "functions.c", *folders, table, compiler="gcc")
    assert run(program, *meanings).stdout.splitlines() == list(meanings.values())


def test_allocations_and_copies_between_devices():
    """The stand-in is built without NVIDIA's headers here."""
    program = build_cuda("uses.c", compiler="gcc", has_real_headers=False)
    run(program, "memory", status=7, output="e")
    totals, trace = Totals(), Trace()
    assert totals.peak_bytes == 1200 and totals.work["CUDA[0:7]", "on devices"][:2] == (2, 70)
    for name, sizes in [("cudaMalloc", [[1000], [200], [], [1100]]), ("cudaFree", [[1000], []])]:
        assert [list(call.attributes.values()) for call in trace.of(name)] == sizes
    assert [(one.name, one.remote, one.bytes) for one in trace.work()] == [
        ("RMA_GET", "CUDA[0:7]", size) for size in (30, 40)
    ]
    launch = trace.of("cudaMemcpyPeerAsync")[0].attributes[LAUNCH]
    assert trace.work()[1].attributes[LAUNCH] == launch


def test_a_graphs_branches_keep_their_times():
    use_quietly("branches")
    trace = Trace()
    assert [one.location for one in trace.of("left")] == ["CUDA[0:13]"] * 2
    assert [one.location for one in trace.of("right")] == ["CUDA[0:13].1"] * 2
    for left, right, call in zip(*map(trace.of, ["left", "right", "cudaGraphLaunch"])):
        assert left.begin == right.begin and right.end - right.begin == approx(0.003, rel=1e-3)
        assert left.attributes == right.attributes == call.attributes
    *captured, recorded = trace.of("cudaEventRecord")
    captured += trace.of("cudaLaunchKernel") + trace.of("cudaStreamWaitEvent")
    assert [call.attributes for call in captured] == [{}] * 6
    assert trace.of("cudaEventSynchronize")[0].attributes == {EVENT: recorded.attributes[EVENT]}


def test_a_loop_of_queries_takes_few_events():
    count = int(use("queries").stdout.split()[0])
    queries = Trace().of("cudaStreamQuery")
    assert len(queries) <= 3 and Analysis().visits("*;cudaStreamQuery") == count
    assert near(len(queries) > 1 and STREAM in queries[-2].attributes, True, 0)


def test_queries_from_two_lines_stay_one_run():
    program = build_cuda("uses.c", compiler="gcc", wrapper=None)
    assert observe(program, "two_queries", status=7).counts["events"] < 100


def test_a_process_ends_with_its_last_thread():
    assert use("main_ends_first", status=0).stdout == "done\nat exit\n"
    assert Totals().visits("work") == 20


def test_threads_with_streams_of_their_own():
    totals = use_quietly("threads", memory="64KB")
    assert [visits for visits, _, _ in totals.work.values()] == [2000] * 4
    trace = Trace()
    waits = {call.location: call.attributes[STREAM] for call in trace.of("cudaStreamSynchronize")}
    assert len(trace.locations) == 1 + 4 + 4 and len(set(waits.values())) == 4
    assert sorted((one.attributes[LAUNCH], one.location) for one in trace.work()) == sorted(
        (call.attributes[LAUNCH], waits[call.location]) for call in trace.of("cudaLaunchKernel")
    )


@pytest.mark.parametrize("settings", [{"mode": "profile"}, {"max_trace": "64KB"}], ids=str)
def test_totals_need_no_trace(settings):
    use("threads", **settings)
    assert Totals().visits("work") == 8000


def test_streams_past_the_limit_are_pooled():
    totals = use_quietly("many_streams")
    assert len(totals.streams) == 257 and totals.work["CUDA[0:others]", "work"][0] == 44


def test_a_child_leaves_the_gpu_to_its_parent():
    assert use_quietly("forks").visits("work") == 20


def test_work_launched_in_a_pause_is_left_out():
    assert {name for _, name in use_quietly("paused").work} == {"before", "after"}


def test_lost_records_are_counted():
    totals = use_quietly("unfinished")
    assert (totals.visits("work"), totals.visits("endless"), totals.dropped) == (10, 0, 1)
    totals = use_quietly("simple", STAND_IN_FAULT="drop")
    assert (totals.visits("work"), totals.dropped) == (5, 5)


def test_a_killed_job_keeps_all_but_its_last_second():
    use("killed", status=-signal.SIGKILL)
    run(SANITIZED, "analyze", "e")
    assert_valid("e")
    trace = Trace()
    assert len(trace.of("cudaEventSynchronize")) == 60
    assert near(len(trace.work()) >= 30, True, 0)
    assert Totals().streams[0][2] == "Stand-in GPU"


@pytest.mark.parametrize(
    "scenario, settings, state, words",
    [
        ("simple", {"cupti": "absent.so"}, "no library", "cannot load WAITLINE_CUPTI=absent.so"),
        ("simple", {"cupti": "libm.so.6"}, "no library", "libm.so.6 lacks cupti"),
        ("held", {}, "held", "another tool holds CUPTI"),
        ("simple", {"CUDA_INJECTION64_PATH": "libm.so.6"}, "held", "names another tool, libm.so.6"),
        ("simple", {"STAND_IN_FAULT": "refuse"}, "failed", "15 (CUPTI_ERROR_NOT_INITIALIZED)"),
        ("simple", {"STAND_IN_FAULT": "hang"}, "failed", "did not hand over its last records"),
    ],
)
def test_the_program_runs_on_with_one_notice(scenario, settings, state, words):
    notice, totals = use(scenario, **settings).stderr, Totals()
    assert notice.count("\n") == 1 and words in notice
    assert (totals.state, totals.work) == (state, {}) and words in totals.problem


def test_ranks_share_the_notice():
    result = run("mpirun", "-n", 2, build_cuda("streams.c"), 1, output="e", cupti="absent.so")
    assert result.stderr.count("waitline:") == 1 and Totals(rank=1).state == "no library"


@pytest.mark.parametrize("scenario, settings", [("unused", {}), ("held", {"gpu": "off"})])
def test_cupti_is_left_alone(scenario, settings):
    assert use_quietly(scenario, **settings).state is None
    assert "CUDA" not in Trace().definitions


@pytest.mark.parametrize("is_late", [False, True])
def test_python_loads_the_driver(is_late):
    """Under a launcher, Python is recorded only once it has started MPI."""
    folder = cuda_folder()
    command = [sys.executable, SOURCES / "loaded.py", folder / "libcuda.so.1"]
    if is_late:
        pytest.importorskip("mpi4py")
        command = ["mpirun", "-n", 1, *command, "late"]
    observe(*command, cupti=folder / "libcupti.so.13")
    assert near(Totals().visits("work"), 3, 0)
    site = f"loaded.py:{line_of('loaded.py', 'cuLaunchKernel')} by step"
    assert [call.site for call in Trace().of("cuLaunchKernel")] == [site] * 3


@pytest.mark.parametrize("is_wrapped", [True, False])
def test_the_analysis_names_the_planted_kernel(is_wrapped):
    program = build_cuda("streams.c", wrapper=() if is_wrapped else None)
    analysis = measure(program, ranks=2) if is_wrapped else observe("mpirun", "-n", 2, program)
    finding = next(one for one in analysis.findings if "advect" in one["headline"])
    line = line_of("streams.c", "cudaStreamSynchronize")
    assert [finding["headline"], finding["details"][0]] == [
        "The kernel advect takes 1.5 times longer on rank 1's GPU than on average.",
        f"Rank 1 waits for it in collect_step (streams.c:{line}), "
        "and rank 0 for rank 1 in MPI_Allreduce.",
    ]
    assert near(finding["gain_seconds"], 0.05) and "launch" not in analysis.notes
    assert analysis.data["gpus"]["peak_bytes"] == BYTES
    for rows in analysis.data["gpu"], Analysis("e", "--from", "0", program=SANITIZED).data["gpu"]:
        assert {
            (row["name"], row["stream"], row["visits"], row["bytes"])
            for row in rows
            if row["rank"] == 1
        } == {
            ("[memset]", "CUDA[1:7]", 1, 0),
            ("host to device", "CUDA[1:13]", 5, 5 * BYTES),
            ("advect(long)", "CUDA[1:13]", 5, 0),
            ("smooth(long)", "CUDA[1:14]", 5, 0),
            (FINISH, "CUDA[1:14]", 10, 0),
            ("device to host", "CUDA[1:7]", 5, 5 * BYTES),
        }


def test_a_profile_shows_a_crowded_gpu():
    analysis = measure(build_cuda("streams.c"), 5, 1, ranks=2, mode="profile", SLURM_GPUS_ON_NODE=2)
    assert re.search(r"2 ranks share 1 GPU on \S+, while 1 more is free", analysis.told())
    assert analysis.sum("time", "(GPU);advect*", rank=1) == approx(0.150, rel=1e-3)
