"""Each file was recorded from Redis 8.8 through redis-cli. These tests need no server."""

import pytest

from tests.support.playing import ROOT
from txshell.cli.main import main

TRANSCRIPTS = sorted((ROOT / "tests/transcripts").glob("*/*.tx"))


def test_the_recordings_are_there():
    assert len(TRANSCRIPTS) >= 99


@pytest.mark.parametrize("path", TRANSCRIPTS, ids=lambda path: path.stem)
def test_run_prints_the_recording_byte_for_byte(path, capsysbinary):
    assert main(["run", str(path)]) == 0
    assert capsysbinary.readouterr() == (path.read_bytes(), b"")
