import os

import pytest

import harness


@pytest.fixture(autouse=True)
def own_directory(tmp_path, tmp_path_factory, monkeypatch):
    """Each test runs in an empty directory. Programs are built once for each worker."""
    harness.programs_folder = tmp_path_factory.getbasetemp() / "programs"
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session", autouse=True)
def clean_environment():
    for name in list(os.environ):
        if name.startswith(("WAITLINE_", "SCOREP_", "OMP_", "MAKE", "MFLAGS", "WERROR")):
            del os.environ[name]
    os.environ.update(harness.ENVIRONMENT)


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter is None or hasattr(config, "workerinput"):
        return
    passed, failed, errors, skipped = (
        len(reporter.stats.get(kind, [])) for kind in ("passed", "failed", "error", "skipped")
    )
    print(
        f"{passed} passed, {failed + errors} failed" + (f", {skipped} skipped" if skipped else "")
    )
