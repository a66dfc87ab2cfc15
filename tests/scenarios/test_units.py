"""Runs each suite of the Check unit tests, plain and under ASan and UBSan."""

import pytest

from harness import BUILD, ROOT, run

SUITES = sorted(path.stem.removeprefix("test_") for path in (ROOT / "tests/unit").glob("test_*.c"))


@pytest.mark.parametrize("tree", ["", "sanitized"])
@pytest.mark.parametrize("suite", SUITES)
def test_suite(suite, tree):
    output = run(BUILD / tree / "tests/units", CK_RUN_SUITE=suite, CK_DEFAULT_TIMEOUT=60).stdout
    assert "Failures: 0, Errors: 0" in output and "Checks: 0," not in output
