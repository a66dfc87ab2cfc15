"""Real jobs on a made-up machine: sysfs is a folder, and NVML a stand-in."""

import os
import signal
import time
from pathlib import Path

import pytest

from harness import (
    WAITLINE,
    Analysis,
    build,
    finish,
    measure,
    near,
    need,
    observe,
    plain,
    run,
    start,
    wait_until,
)
from powered import Machine

# Open MPI's hwloc would load the stand-in too.
QUIET = {"HWLOC_COMPONENTS": "-nvml", "HWLOC_PLUGINS_BLACKLIST": "hwloc_nvml"}


def watts_by_part(energy):
    parts = energy["joules_by_part"].items()
    return {part: joules / energy["seconds"] for part, joules in parts if joules is not None}


def assert_powers(energy, total, **planted):
    found = watts_by_part(energy)
    assert near(len(found), len(planted), 0) and found.keys() == planted.keys(), energy
    assert all([near(found[part], planted[part], 0.05) for part in planted]), found
    assert near(energy["mean_watts"], total, 0.05)


def lacks(energy):
    return {(each["part"], each["reason"]) for each in energy["left_out"]}


def test_each_counter_counts_once_also_after_its_reader_has_ended():
    """Rank 0 comes first, and so reads sysfs. Ranks 1 and 2 see one more GPU, and outlive it."""
    machine, wider = Machine(), Machine("wider")
    machine.zone("intel-rapl:0", "package-0", 100)
    machine.zone("intel-rapl:0:0", "core", 70)
    machine.zone("intel-rapl:0:1", "dram", 20)
    machine.zone("intel-rapl:1", "package-1", 80, joules=65712)
    machine.zone("intel-rapl:2", "psys", 900)
    machine.zone("intel-rapl-mmio:0", "package-0", 100)
    machine.gpus({0: 300})
    wider.gpus({0: 300, 1: 200, 2: 0})
    (wider.root / "sys").symlink_to(machine.root / "sys")
    program = [build("powered.c"), 600, 700]
    first, others = (
        ["env", *(f"{name}={value}" for name, value in each.settings().items())]
        for each in (machine, wider)
    )
    late = ["sh", "-c", 'sleep 0.1; exec "$@"', "sh"]
    with machine.running():
        words = [*first, *program, ":", "-n", 2, *others, *late, *program]
        assert run("mpirun", "-n", 1, *words, output="e", **QUIET).stderr == ""
    analysis = Analysis()
    energy, [node] = analysis.data["energy"], analysis.data["energy_by_node"]
    assert_powers(energy, 700, packages=180, memory=20, gpus=500, platform=900)
    assert energy["covers"] == ["packages", "memory", "gpus"] and energy["gpus"] == 2
    assert lacks(energy) == {("gpus", "unsupported")} and "reset" not in energy["remarks"]
    assert node["ranks"] == 3 and near(energy["read_share"], 1, 0.2)
    assert near(energy["seconds"], analysis.data["run"]["seconds"])
    waiting = analysis.sum("wait_barrier") + analysis.sum("wait_finalize")
    assert near(waiting, 1.2) and "An estimated" in energy["remarks"]
    assert energy["estimated_waiting_joules"] == pytest.approx(energy["mean_watts"] * waiting / 3)
    assert {name for _, name in machine.starts_of_nvml()} == {"waitline-attendant"}
    assert len(machine.starts_of_nvml()) == 1 and len(wider.starts_of_nvml()) in (1, 2)
    assert not Path("e/raw").exists()


def test_a_killed_profile_on_a_cray_keeps_its_energy():
    machine = Machine()
    machine.cray(energy=2000, cpu_energy=300, memory_energy=200, accel0_energy=600)
    machine.cray(accel1_energy=600)
    machine.zone("intel-rapl:0", "package-0", 100)
    machine.gpus({0: 600, 1: 600})
    words = ["mpirun", "-n", 2, build("powered.c"), 60000]
    with machine.running():
        job = start(*words, output="e", mode="profile", **machine.settings(), **QUIET)
        rank = int(job.stdout.readline())
        time.sleep(0.4)
        os.kill(rank, signal.SIGKILL)
        finish(job)
    analysis = Analysis()
    energy = analysis.data["energy"]
    assert not analysis.data["run"]["complete"] and energy["covers"] == ["node"]
    assert_powers(energy, 2000, node=2000, packages=300, memory=200, gpus=1200)
    assert energy["estimated_waiting_joules"] is None and not machine.starts_of_nvml()
    assert "the whole of 1 node, with any other jobs" in energy["remarks"]


def test_a_window_under_waitline_run_has_energy_until_it_closes():
    machine = Machine()
    machine.zone("intel-rapl:0", "package-0", 150)
    words = ["--energy", machine.root, "--stop-after", 0.5, "mpirun", "-n", 2, plain("powered.c")]
    with machine.running():
        energy = observe(*words, 500).data["energy"]
    assert_powers(energy, 150, packages=150)
    assert near(energy["joules"], 75) and "It covers packages" in Path("e/report.txt").read_text()


def test_counters_that_are_roots_alone_are_not_measured_and_it_says_why():
    machine = Machine()
    machine.zone("intel-rapl:0", "package-0", 100)
    machine.zone("intel-rapl:1", "package-1", 100).chmod(0)
    powerless = []
    if os.geteuid() == 0:
        need("setpriv")
        rights = "-dac_override,-dac_read_search"
        powerless = ["setpriv", f"--bounding-set={rights}", f"--inh-caps={rights}"]
    run(*powerless, "mpirun", "-n", 1, build("powered.c"), 0, output="e", energy=machine.root)
    text = " ".join(run(WAITLINE, "analyze", "e").stdout.split())
    assert "Energy: not measured. Left out: packages, since this user has no permission" in text


@pytest.mark.parametrize("trouble", ["hang", "crash"])
def test_a_broken_nvml_harms_nothing(trouble):
    machine = Machine()
    machine.gpus({0: 300}, uuid=trouble)
    began = time.monotonic()
    analysis = measure(build("powered.c"), 50, ranks=1, **machine.settings(), **QUIET)
    energy = analysis.data["energy"]
    assert time.monotonic() - began < 50 and analysis.data["run"]["complete"]
    assert energy["joules"] is None and [part for part, _ in lacks(energy)] == ["gpus"]
    [(meter, _)] = machine.starts_of_nvml()

    def has_ended():
        try:
            return ") Z " in Path(f"/proc/{meter}/stat").read_text()
        except OSError:
            return True

    wait_until(has_ended)


def test_a_machine_without_counters_is_not_measured():
    energy = measure(build("powered.c"), 0, ranks=1, energy=Machine().root).data["energy"]
    assert energy["joules"] is None and energy["left_out"] == []
    assert "Energy:     not measured\n" in Path("e/analysis.txt").read_text()
