"""A made-up machine, whose energy counters run at known powers."""

import threading
import time
from contextlib import contextmanager
from pathlib import Path

from harness import plain


class Machine:
    """Its `root` is for WAITLINE_ENERGY, and its `library` for LD_LIBRARY_PATH."""

    def __init__(self, name="machine"):
        self.root = Path(name).resolve()
        self.library = self.root / "lib"
        self.library.mkdir(parents=True)
        self.dials = {}
        self.start = time.monotonic()

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_name("new").write_text(text)
        return path.with_name("new").replace(path)

    def dial(self, name, text_at):
        self.dials[name] = text_at
        return self.write(name, text_at(time.monotonic() - self.start))

    def zone(self, zone, name, watts, joules=262143):
        """It wraps at `joules`, and does so first after half a second."""
        folder, span = f"sys/class/powercap/{zone}", joules * 10**6
        self.write(f"{folder}/name", f"{name}\n")
        self.write(f"{folder}/max_energy_range_uj", f"{span}\n")
        return self.dial(
            f"{folder}/energy_uj", lambda now: f"{round(watts * (now - 0.5) * 1e6) % span}\n"
        )

    def cray(self, **watts_by_file):
        self.write("sys/cray/pm_counters/raw_scan_hz", "100\n")
        for name, watts in watts_by_file.items():
            self.dial(
                f"sys/cray/pm_counters/{name}",
                lambda now, watts=watts: f"{10**9 + round(watts * now)} J {round(now * 1e6)} us\n",
            )

    def gpus(self, watts_by_minor, uuid="GPU-{}"):
        for name in ["ctl", *watts_by_minor]:
            self.write(f"dev/nvidia{name}", "")
        lines = [f"{uuid.format(minor)} {watts}\n" for minor, watts in watts_by_minor.items()]
        self.write("lib/libnvidia-ml.so.1.gpus", "".join(lines))
        stand_in = plain("nvml.c", "-shared", "-fPIC", "-ldl", compiler="gcc")
        (self.library / "libnvidia-ml.so.1").symlink_to(stand_in)

    def starts_of_nvml(self):
        """For each, the id and the name of the process."""
        log = self.library / "libnvidia-ml.so.1.log"
        return [line.split() for line in log.read_text().splitlines()] if log.exists() else []

    def settings(self):
        return {"WAITLINE_ENERGY": self.root, "LD_LIBRARY_PATH": self.library}

    @contextmanager
    def running(self):
        stop = threading.Event()

        def turn():
            while not stop.wait(0.005):
                for name, text_at in self.dials.items():
                    self.write(name, text_at(time.monotonic() - self.start))

        thread = threading.Thread(target=turn)
        self.start = time.monotonic()
        for name, text_at in self.dials.items():
            self.write(name, text_at(0))
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()
