import inspect
import os
import tempfile

import pytest

import browsing
import harness

ATTEMPTS = 6


@pytest.fixture(autouse=True)
def own_directory(tmp_path, tmp_path_factory, monkeypatch):
    """Each test runs in an empty directory. Programs are built once for each worker."""
    harness.programs_folder = tmp_path_factory.getbasetemp() / "programs"
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session", autouse=True)
def clean_environment(tmp_path_factory):
    for name in list(os.environ):
        if name.startswith(("WAITLINE_", "SCOREP_", "OMP_", "MAKE", "MFLAGS", "WERROR")):
            del os.environ[name]
    os.environ.update(harness.ENVIRONMENT, XDG_CACHE_HOME=str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="module")
def browser():
    driver = browsing.start_browser()
    yield driver
    driver.quit()


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Noise spoils a live time now and then, and a fault spoils it every time."""
    names = inspect.signature(pyfuncitem.obj).parameters
    folder = os.getcwd()
    for attempt in range(1, ATTEMPTS + 1):
        harness.misses.clear()
        try:
            pyfuncitem.obj(**{name: pyfuncitem.funcargs[name] for name in names})
            return True
        except AssertionError:
            if not harness.misses or attempt == ATTEMPTS:
                raise
        os.chdir(tempfile.mkdtemp(dir=folder))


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
