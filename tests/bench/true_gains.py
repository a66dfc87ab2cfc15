"""Sets what the first finding and `whatif` predict against really making the fix."""

import os
import shutil
import statistics
import sys
from pathlib import Path

import targets

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "scenarios"))
import gains  # noqa: E402
import harness  # noqa: E402

ROUNDS = 5


def try_once(name):
    shutil.rmtree("e", ignore_errors=True)
    analysis, fixed = gains.try_case(name)
    measured, options = analysis.data["measured_seconds"], gains.CASES[name].whatif.split()
    found = measured - analysis.findings[0]["gain_seconds"]
    return measured, fixed, found, gains.whatif(*options)["predicted_seconds"] if options else found


def measure_all():
    os.environ.update(harness.ENVIRONMENT)
    harness.programs_folder = Path("programs").absolute()
    print("Milliseconds: as it is, really fixed, by the first finding, by whatif; target 5%")
    with targets.checking() as check:
        for name, case in gains.CASES.items():
            rounds = [try_once(name) for _ in range(ROUNDS)]
            measured, fixed, found, asked = (1000 * statistics.median(row) for row in zip(*rounds))
            error = max(abs(found - fixed), abs(asked - fixed)) / measured
            asked = f"{asked:.0f}" if case.whatif else "-"
            check(
                error <= 0.05,
                f"{name:28} {measured:5.0f} {fixed:5.0f} {found:5.0f} {asked:>5} {error:6.1%}",
            )
