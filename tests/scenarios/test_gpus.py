"""The analysis of GPUs, on generated traces, under ASan and UBSan."""

import json
import random
import re
from pathlib import Path

import pytest
from otf2.enums import LocationType, Paradigm

from browsing import Page
from gpu_traces import simulate
from harness import SANITIZED, WAITLINE, Analysis, run, table
from synthetic import trace

MB = 8 << 20


def exactly(milliseconds):
    return pytest.approx(milliseconds / 1000, abs=2e-7)


def analysed(*options):
    return Analysis("e", *options, program=SANITIZED)


def predicted(*options):
    return json.loads(run(SANITIZED, "whatif", "--format", "json", *options, "e").stdout)[
        "predicted_seconds"
    ]


def end_of(ranks):
    return max(rank.now for rank in ranks)


def streams(advect=lambda rank, step: 30 if rank == 1 else 10, steps=5):
    def program(rank):
        with rank.function("main"):
            rank.call("cudaMalloc", ALLOCATION_SIZE=MB * (rank.number + 1))
            for step in range(steps):
                with rank.function("launch_step", 27):
                    rank.copy(0, MB, 0.5)
                    rank.launch(0, ("advect", advect(rank.number, step)))
                    rank.record(1, 0)
                    rank.hold(1, 1)
                    rank.launch(1, ("smooth", 5))
                    rank.launch(1, ("finish", 1), ("finish", 1), call="cudaGraphLaunch")
                with rank.function("collect_step", 36):
                    rank.synchronise(1)
                    rank.copy(0, MB, 0.5, "put", blocks=True)
                    rank.allreduce((yield rank.now) + 0.01)

    return program


@pytest.mark.parametrize("links", ["ids", "streams", "none"])
def test_a_wait_is_followed_from_mpi_to_the_kernel(links):
    balanced = end_of(simulate(streams(lambda rank, step: 20), path="fixed"))
    ranks = simulate(streams(), links=links)
    analysis = analysed()
    (finding,) = analysis.findings
    assert (
        finding["headline"]
        == "The kernel advect takes 1.5 times longer on rank 1's GPU than on average."
    )
    assert finding["details"] == [
        "Rank 1 waits for it in collect_step (streams.cu:36), "
        "and rank 0 for rank 1 in MPI_Allreduce.",
        "It takes 150 ms there, against 100 ms.",
        "It is launched in launch_step (streams.cu:27).",
    ]
    assert finding["gain_seconds"] == exactly(end_of(ranks) - balanced) == exactly(50)
    for rank in ranks:
        assert analysis.sum("wait_gpu", rank=rank.number) == exactly(rank.waited)
    assert analysis.sum("critical_path") == exactly(end_of(ranks))
    assert analysis.sum("critical_path", "(GPU);advect", rank=1) == exactly(150)
    # On the host stands the waiting in MPI that it causes, and on its stream its host's own.
    assert analysis.sum("delay_short", "(GPU);advect", rank=1, thread=0) == exactly(100)
    assert analysis.sum("delay_short", "(GPU);smooth", thread=0) == 0
    assert analysis.sum("delay_short", "(GPU);advect", rank=1, thread=1) == exactly(150)
    assert ("does not tell which call launched" in analysis.notes) == (links != "ids")


def test_the_table_the_efficiencies_and_a_window():
    end = end_of(simulate(streams()))
    rows = [
        list(row.values()) for row in table("e", "gpu", program=SANITIZED) if row["rank"] == "1"
    ]
    assert list(table("e", "gpu")[0]) == "kind,name,rank,stream,visits,seconds,bytes".split(",")
    assert rows == [
        ["kernel", "advect", "1", "CUDA[0:7]", "5", "0.150000000", "0"],
        ["copy", "device to host", "1", "CUDA[0:7]", "5", "0.002500000", str(5 * MB)],
        ["copy", "host to device", "1", "CUDA[0:7]", "5", "0.002500000", str(5 * MB)],
        ["kernel", "finish", "1", "CUDA[0:8]", "10", "0.010000000", "0"],
        ["kernel", "smooth", "1", "CUDA[0:8]", "5", "0.025000000", "0"],
    ]
    analysis = analysed()
    gpus = analysis.data["gpus"]
    assert gpus["peak_bytes"] == 2 * MB and gpus["busy_share"] == pytest.approx(140 / end)
    assert gpus["efficiency"] == pytest.approx(
        {
            "offload": 0,
            "parallel": 135 / end,
            "load_balance": 135 / 185,
            "communication": 185 / 190,
            "orchestration": 190 / end,
        }
    )
    assert (
        analysis.data["seconds"]["waiting"] == exactly(50) and analysis.data["run"]["threads"] == 2
    )
    window = analysed("--from", "0.005", "--to", "0.025")
    assert (
        window.sum("time", "(GPU);advect", rank=1) == window.sum("wait_gpu", rank=1) == exactly(20)
    )
    assert not window.rows("time", "(GPU)") and window.visits("(GPU);smooth") == 1


def test_a_slow_step_is_blamed_on_its_kernel():
    simulate(streams(lambda rank, step: 90 if (rank, step) == (1, 17) else 10, steps=30))
    assert analysed().data["steps"]["count"] == 30
    assert "kernel advect" in analysed().findings[0]["headline"].lower()
    assert analysed().findings[0]["steps"] == [17, 17]


def random_program(seed, speeds):
    """Every kernel's time is divided by its speed."""

    def program(rank):
        chance = random.Random(seed * 10 + rank.number)
        with rank.function("main"):
            for stream in range(3):
                rank.launch(stream, ("first", 1))
                rank.record(stream, stream)
            for _ in range(4):
                for _ in range(25):
                    stream, name, time = (
                        chance.randrange(3),
                        chance.choice("abh"),
                        chance.uniform(0.1, 3),
                    )
                    time /= speeds.get(name, 1)
                    action = chance.randrange(10)
                    if name == "h":
                        rank.compute("h", time / 2)
                    elif action < 4:
                        rank.launch(stream, (name, time))
                    elif action < 6:
                        rank.copy(stream, 8, 0.2, blocks=action == 5)
                    elif action == 6:
                        rank.launch(stream, (name, time))
                        rank.record(stream, stream)
                    elif action == 7:
                        rank.hold(stream, chance.randrange(3))
                        rank.launch(stream, (name, time))
                    else:
                        rank.synchronise(**{"stream" if action == 8 else "event": stream})
                rank.allreduce((yield rank.now) + 0.01)
            rank.synchronise()

    return program


@pytest.mark.parametrize("seed", range(6))
def test_a_replay_gives_what_the_changed_program_takes(seed):
    ranks = simulate(random_program(seed, {}), 3, 3)
    analysis = analysed()
    for rank in ranks:
        assert analysis.sum("wait_gpu", rank=rank.number) == exactly(rank.waited)
    assert analysis.sum("critical_path") == exactly(end_of(ranks))
    for name, speed in ("a", 2), ("b", 0.25), ("h", 8):
        changed = simulate(random_program(seed, {name: speed}), 3, 3, path=name)
        assert predicted("--speed", f"{name}={speed}") == pytest.approx(
            end_of(changed) / 1000, abs=1e-6
        )


@pytest.mark.parametrize("skew", [-0.04, 0.04])
def test_a_replay_bears_a_gpus_clock_that_is_off(skew):
    def program(time):
        def of_rank(rank):
            with rank.function("main"):
                rank.compute("start", 1)
                for _ in range(10):
                    rank.launch(0, ("solve", time))
                    rank.synchronise()

        return of_rank

    simulate(program(10), 1, links="none", skew=skew)
    faster = end_of(simulate(program(5), 1, path="f"))
    assert predicted("--speed", "solve=2") == pytest.approx(faster / 1000, abs=1e-4)


def test_a_kernel_on_several_streams_is_balanced_by_rank():
    def program(times):
        def of_rank(rank):
            with rank.function("main"):
                for step in range(6):
                    rank.launch(step % 2, ("solve", times[rank.number]))
                    rank.synchronise()
                    rank.allreduce((yield rank.now) + 0.01)

        return of_rank

    simulate(program([10, 30]))
    assert predicted("--balance", "solve") == exactly(end_of(simulate(program([20, 20]), path="f")))
    assert analysed().findings[0]["gain_seconds"] == exactly(60)


def looping(step, count=10, **how):
    def program(rank):
        with rank.function("main"):
            for _ in range(count):
                step(rank)
                rank.allreduce((yield rank.now) + how.get("transfer", 0.001))

    simulate(program, properties=how.get("properties", lambda rank: {}))
    return analysed()


def test_a_gpu_idles_while_its_host_works():
    def step(rank):
        rank.launch(0, ("solve", 6))
        rank.synchronise()
        rank.compute("boundaries", 4)

    analysis = looping(step)
    (finding,) = analysis.faults
    assert (
        finding["headline"]
        == "The GPU idles for 40.0 ms on the mean rank "
        "while its host works in boundaries (streams.cu:7)."
    )
    assert finding["stake_seconds"] == exactly(40) and "save up to 40.0 ms" in finding["next_step"]


def test_a_gpu_idles_while_its_host_communicates():
    def step(rank):
        rank.launch(0, ("solve", 20))
        rank.synchronise()

    assert looping(step, transfer=5).findings[0]["kind"] == "idle GPU"
    assert (
        "50.0 ms on the mean rank while its host communicates in main / MPI_Allreduce"
        in analysed().told()
    )


def test_work_that_overlaps_is_no_fault():
    def step(rank):
        rank.launch(0, ("solve", 6))
        rank.copy(1, MB, 3)
        rank.compute("boundaries", 4)
        rank.synchronise()

    analysis = looping(step)
    assert not analysis.faults
    assert (
        analysis.findings[0]["headline"]
        == "Most time goes to the kernel solve: 60.0 ms on the mean rank."
    )
    assert analysis.findings[0]["gain_seconds"] == pytest.approx(0.02, abs=1e-4)


def test_a_hidden_kernel_leaves_nothing_to_overlap():
    def step(rank):
        rank.launch(0, ("solve", 15))
        rank.compute("boundaries", 30)
        rank.synchronise()

    assert [finding["kind"] for finding in looping(step).findings] == ["hot spot"]


def test_a_kernel_that_some_ranks_lack():
    def step(rank):
        rank.launch(0, ("solve", 20) if rank.number else ("other", 0.1))
        rank.synchronise()

    finding = looping(step).findings[0]
    assert finding["function"] == "solve" and "up to 99.5 ms" in finding["next_step"]
    assert (
        "only among the ranks that run it"
        in run(SANITIZED, "whatif", "--balance", "solve", "e").stdout
    )


def test_of_two_ranks_own_kernels_the_awaited_one_is_told():
    def step(rank):
        rank.launch(0, ("fluid", 40) if rank.number else ("solid", 23))
        rank.synchronise()

    (finding,) = looping(step).findings
    assert finding["function"] == "fluid" and "up to 85.0 ms" in finding["next_step"]


def test_several_uneven_kernels_count_only_the_waiting_in_mpi():
    def step(rank):
        rank.launch(0, ("first", 20))
        rank.launch(0, ("second", 1 + 0.6 * rank.number))
        rank.launch(0, ("third", 1 + 0.6 * rank.number))
        rank.synchronise()

    assert "Rank 0 waits 12.0 ms in all for them" in looping(step).told()


def test_an_event_on_an_empty_stream_needs_nothing():
    def program(time):
        def of_rank(rank):
            with rank.function("main"):
                rank.launch(0, ("solve", time))
                rank.record(1, 1)
                rank.compute("early", 20)
                rank.synchronise(event=1)
                rank.compute("late", 20)
                rank.synchronise(0)

        return of_rank

    simulate(program(10), 1)
    assert predicted("--speed", "solve=0.25") == exactly(end_of(simulate(program(40), 1, path="f")))


def test_diff_names_the_kernel():
    simulate(streams(lambda rank, step: 10), path="before")
    simulate(streams(lambda rank, step: 20))
    assert re.search(r"\+50.0 ms.* advect", run(SANITIZED, "diff", "before", "e").stdout)


def test_copies_do_not_overlap():
    def step(rank):
        with rank.function("exchange"):
            rank.copy(0, MB, 2)
            rank.launch(0, ("solve", 6))
            rank.copy(0, MB, 1, "put", blocks=True)

    (finding,) = looping(step).findings
    assert (
        finding["headline"] == "The GPU copies for 30.0 ms on the mean rank while no kernel runs."
    )
    assert finding["stake_seconds"] == pytest.approx(0.03, abs=2e-5) and finding["functions"] == [
        "exchange"
    ]


def test_many_tiny_launches():
    def step(rank):
        for _ in range(100):
            rank.launch(0, ("scale", 0.0005))
        rank.synchronise()

    finding = looping(step).findings[0]
    assert (
        finding["headline"]
        == "Launching 1,000 kernels of 500 ns each takes 4.00 ms on the mean rank."
    )
    assert finding["functions"] == ["scale"]


@pytest.mark.parametrize(
    "devices, gpus, is_told", [("aa", 4, True), ("ab", 4, False), ("aa", 1, False)]
)
def test_ranks_crowd_one_gpu(devices, gpus, is_told):
    def step(rank):
        rank.launch(0, ("solve", 6))
        rank.synchronise()

    analysis = looping(step, properties=lambda rank: {"device": devices[rank], "node GPUs": gpus})
    told = [finding["headline"] for finding in analysis.faults]
    assert told == ["2 ranks share 1 GPU on host0, while 3 more are free."] * is_told


def test_a_copy_between_devices_and_work_with_no_launch():
    def step(rank):
        rank.copy(0, MB, 1, peer=1)
        rank.launch(0, ("solve", 6), call=None)
        rank.synchronise()

    assert "lacks the launch of 20" in looping(step).notes
    assert {row["name"] for row in table("e", "gpu")} == {"device to device", "solve"}


def test_launches_are_guessed_past_lost_kernels():
    def program(rank):
        with rank.function("main"):
            for step in range(20):
                rank.copy(0, 8, 0.05)
                for name in "first", "second":
                    with rank.function(f"start_{name}"):
                        rank.launch(0, *[(name, 2)] * (step != 3))
                rank.synchronise()
                rank.compute("check", 0.2)

    simulate(program, 1, links="none")
    told = {finding["function"]: finding["details"] for finding in analysed().findings}
    assert told == {
        name: [f"It is launched in start_{name} (streams.cu:7)."] for name in ("first", "second")
    }


def test_a_stream_without_its_hosts_calls():
    with trace(1) as t:
        definitions = t.archive.definitions
        stream = definitions.location(
            "stream", type=LocationType.ACCELERATOR_STREAM, group=t.processes[0]
        )
        writer = t.archive.event_writer_from_location(stream)
        host = t.ranks[0]
        host.call("main", 0, 1000)
        kernel, inner = (
            definitions.region(name, paradigm=Paradigm.CUDA) for name in ("kernel", "inner")
        )
        writer.enter(host.at(50), kernel)
        writer.enter(host.at(60), inner)
        writer.leave(host.at(70), inner)
        writer.leave(host.at(950), kernel)
    analysis = analysed()
    assert (analysis.visits("(GPU);kernel"), analysis.sum("time", "(GPU);*")) == (1, exactly(900))
    assert (
        "calls for their GPUs were not recorded" in analysis.notes
        and "1 region within other work" in analysis.notes
    )
    assert analysis.data["gpus"]["waiting_seconds"] is None
    assert "kernel" in run(SANITIZED, "score", "-r", "e").stdout


def test_streams_in_the_report_perfetto_and_cube(browser):
    simulate(streams())
    events = json.loads(run(SANITIZED, "export", "e").stdout)["traceEvents"]
    names = {
        (event["pid"], event["tid"]): event["args"]["name"]
        for event in events
        if event["name"] == "thread_name"
    }
    kernels = [event for event in events if event["name"] == "advect" and event["pid"] == 2]
    assert [(names[2, event["tid"]], event["dur"], event["cat"]) for event in kernels] == [
        ("CUDA[0:7]", 30000, "kernel")
    ] * 5
    assert not any(event["name"] == "(GPU)" for event in events)
    run(SANITIZED, "export", "--format", "cubex", "-o", "out.cubex", "e")
    back, analysis = Analysis("out.cubex", program=SANITIZED), analysed()
    assert back.sum("wait_gpu") == pytest.approx(analysis.sum("wait_gpu"))
    assert [row["bytes"] for row in back.data["gpu"]] == [
        row["bytes"] for row in analysis.data["gpu"]
    ]
    run(SANITIZED, "report", "-o", "r.html", "e")
    page = Page(browser, Path("r.html").resolve().as_uri())
    text = page.run("return document.body.textContent")
    for words in "Accelerators", "Busy74%", "To the GPU83.9 MB at 16.8 GB/s", "16.8 MB on rank 1":
        assert words in text
    assert "0.2.CUDA[0:8]" in page.timeline()["rows"]
    page.assert_quiet()


def test_several_processes_give_the_same():
    simulate(random_program(1, {}), 4, 3)
    alone = run(WAITLINE, "analyze", "e").stdout
    assert run("mpirun", "-n", 3, WAITLINE, "analyze", "e").stdout == alone
