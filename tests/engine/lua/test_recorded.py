"""Each transcript here was recorded from Redis 8.8 through redis-cli."""

from pathlib import Path

import pytest

from tests.support.playing import play

TRANSCRIPTS = sorted(Path(__file__).with_name("transcripts").glob("*.tx"))


@pytest.mark.parametrize("path", TRANSCRIPTS, ids=lambda path: path.stem)
def test_scripts_answer_as_in_redis(path):
    recorded = path.read_text(encoding="utf-8")
    assert play(recorded).splitlines() == recorded.splitlines()[1:]
