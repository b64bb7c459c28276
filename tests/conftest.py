import io
import os
import re
import signal

import pytest
from hypothesis import HealthCheck, settings

from txshell.cli.main import main

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A script's background job ignores Ctrl-C, and the programs that tests interrupt would inherit it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the developer's own progress, history or locale."""
    folder = tmp_path / "home"
    monkeypatch.setenv("TXSHELL_HOME", str(folder))
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.delenv("NO_COLOR", raising=False)
    return folder


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs `txshell WORD...` in this process. Gives its exit code, and its output unwrapped."""

    def cli(*words, stdin=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        code = main([str(word) for word in words])
        return code, " ".join(re.sub(r"(?m)^\| ?", "", "".join(capsys.readouterr())).split())

    return cli


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI everything is installed, so a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("TXSHELL_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"skipped in CI: {report.longrepr}"
    return report
