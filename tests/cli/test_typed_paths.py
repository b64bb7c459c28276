"""At txshell's prompt there is no system shell to expand `~`, so each :command must."""

from argparse import Namespace

import pytest

from txshell.cli.wiring import make_shell
from txshell.i18n import render
from txshell.shell.blocks import Problem


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    return make_shell(Namespace(language="en"))


@pytest.mark.parametrize("command", [":export", ":aof save"])
def test_a_file_is_written_in_the_home_folder(shell, tmp_path, command):
    for line in ("CONFIG SET appendonly yes", "SET stock 1", f"{command} ~/out.tx"):
        shell.submit(line)
    assert b"stock" in (tmp_path / "out.tx").read_bytes()


@pytest.mark.parametrize("command", [":eval", ":learn", ":quiz"])
def test_a_file_is_read_from_the_home_folder(shell, tmp_path, command):
    (tmp_path / "mine.yaml").write_bytes(b"\xff")
    (problem,) = (b for b in shell.submit(f"{command} ~/mine.yaml") if isinstance(b, Problem))
    assert "not UTF-8" in render(problem.text, "en")
