"""A pytest plug-in for tests/matrix/aarch64: the scenarios' programs run on an emulated machine.

Compilers and the analyzer run on this one, which is ten times as fast. So each scenario also shows
that what one processor wrote, with its size of pages, is read by another.
"""

import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

import harness

ROOT = Path(os.environ["EMULATED_ROOT"])
KERNEL = os.environ["EMULATED_KERNEL"]
PROCESSOR = os.environ["EMULATED_PROCESSOR"].split()
NATIVE_WAITLINE = os.environ["NATIVE_WAITLINE"]
TOOLS_HERE = {"otf2-print", *os.listdir(os.environ["CROSS_TOOLS"])}
ANALYSES = {"analyze", "score", "report", "export", "whatif", "diff", "scaling", "place"}
SLOWDOWN = 10


def share(tag: str, path: Path) -> list[str]:
    escaped = str(path).replace(",", ",,")
    return [
        *("-fsdev", f"local,id={tag},path={escaped},security_model=none,multidevs=remap"),
        *("-device", f"virtio-9p-device,fsdev={tag},mount_tag={tag}"),
    ]


class Machine:
    """It has no network, and sees the folders that it shares under their own paths."""

    def __init__(self, work: Path) -> None:
        self.work = work
        for folder in (work / "programs", Path(f"{ROOT}{work}"), Path(f"{ROOT}{harness.BUILD}")):
            folder.mkdir(parents=True, exist_ok=True)
        (work / "places").write_text(json.dumps([str(work), str(harness.BUILD)]))
        options = "root=root rootfstype=9p rootflags=trans=virtio,msize=512000,cache=loose ro quiet"
        options += " console=ttyAMA0 panic=-1 random.trust_cpu=on"
        options += " init=/usr/bin/python3 -- -BS /agent.py"
        self.qemu = subprocess.Popen(
            [
                *("qemu-system-aarch64", "-machine", "virt", *PROCESSOR),
                *("-m", "4G", "-nodefaults", "-display", "none", "-serial", "stdio", "-no-reboot"),
                *("-kernel", KERNEL, "-append", options),
                *share("root", ROOT),
                *share("work", work),
                *share("programs", work / "programs"),
                *share("build", harness.BUILD),
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            errors="replace",
            start_new_session=True,
        )
        self.wait()

    def wait(self) -> None:
        said = ""
        for line in self.qemu.stdout or []:
            if line.strip() == "ready":
                return
            said += line
        pytest.exit(f"the emulated machine has stopped:\n{said}")

    def run(self, job: dict[str, Any]) -> Any:
        (self.work / "job").write_text(json.dumps(job))
        print(file=self.qemu.stdin, flush=True)
        self.wait()
        return json.loads((self.work / "result").read_text())


class Command:
    """What harness.finish needs of a process. It runs only then."""

    def __init__(self, machine: Machine, words: list[str], settings: dict[str, Any]) -> None:
        self.machine, self.args, self.returncode = machine, words, None
        changed = harness.environment(settings).items() - os.environ.items()
        path = f"{harness.BUILD / 'bin'}:/usr/bin"
        self.environment = {**harness.ENVIRONMENT, "PATH": path, "HOME": "/tmp", **dict(changed)}

    def communicate(self, timeout: float) -> tuple[str, str]:
        job = {"words": self.args, "folder": os.getcwd(), "environment": self.environment}
        self.returncode, out, err = self.machine.run({**job, "seconds": SLOWDOWN * timeout})
        assert self.returncode is not None, f"{self.args} timed out"
        return out, err


@pytest.fixture(scope="session", autouse=True)
def emulated_machine(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    machine = Machine(tmp_path_factory.getbasetemp())
    start_here = harness.start

    def start(*given: Any, **settings: Any) -> Any:
        words = list(map(str, given))
        if words[0] in TOOLS_HERE:
            return start_here(*words, **settings)
        if Path(words[0]).name != "waitline" or words[1] == "run":
            return Command(machine, words, settings)
        if words[1] in ANALYSES:
            return start_here(NATIVE_WAITLINE, *words[1:], **settings)
        return start_here("qemu-aarch64", "-cpu", "cortex-a72", "-L", ROOT, *words, **settings)

    harness.start = start
    yield
    machine.qemu.kill()
    machine.qemu.wait()
