"""Undo and redo restore everything: data, queues, watches, scripts, chance and the clock."""

from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.playing import play
from tests.support.talking import Talk
from txshell.session import core, timeline
from txshell.shell.core import Shell

LINES = [
    *("SET k 1", "SET k 2 PX 1500", "INCR k", "DEL k", "RPUSH l x", "SADD s a b c d e", "SPOP s"),
    *("WATCH k", "WATCH s l", "MULTI", "MULTI", "EXEC", "DISCARD", "OOPS", "SELECT 1", "FLUSHALL"),
    "EVAL \"return redis.call('incrby', 'k', math.random(99))\" 0",
    *("SCRIPT LOAD 'return 1'", "HELLO 3", "QUIT", ":sleep 1", ":disconnect", ":reset"),
]
PROBES = ["EXEC", "GET k", "PTTL k", "LRANGE l 0 -1", "SPOP s 2", "TIME", "DBSIZE", "CLIENT ID"]
PROBES += ["EVALSHA e0e1f9fabfc9d4800c877a703b823ac0578ff8db 0", "EVAL 'return math.random(99)' 0"]
PROBING = "\n".join(f"{name}> {line}" for name in "AB" for line in PROBES)

lines = st.builds("{}> {}".format, st.sampled_from("AB"), st.sampled_from(LINES))
scripts = st.lists(lines, min_size=1, max_size=8).map("\n".join)
moves = scripts | st.builds("{} {}".format, st.sampled_from([":undo", ":redo"]), st.integers(1, 9))


@settings(max_examples=150)
@given(st.lists(moves, min_size=4, max_size=12), st.sampled_from([1, 3, 1000]))
def test_it_is_as_if_only_the_steps_that_stand_had_been_typed(typed, spacing):
    shell, standing, undone = Shell(), [], []
    shell.preferences.interactive = False
    with patch.multiple(core, CHECKPOINT_EVERY=spacing, MAX_CHECKPOINTS=1000):
        for move in typed:
            play(move, shell)
            if move.startswith(":"):
                source, target = (standing, undone) if "undo" in move else (undone, standing)
                target += [source.pop() for _ in range(min(int(move[-1]), len(source)))]
            else:
                standing, undone = [*standing, *move.split("\n")], []
    assert shell.session.timeline.position == len(standing)
    assert play("\n".join([*standing, PROBING])).endswith(play(PROBING, shell))


def test_a_class_can_go_back_and_try_the_other_order():
    talk = Talk()
    assert talk("WATCH k", "MULTI", "INCR k", "B> SET k 5", "A> EXEC").startswith("(nil)")
    assert "before step 4: `B> SET k 5`" in talk(":undo 2")
    assert talk("A> EXEC") == "1) (integer) 1"
    assert talk(":redo") == "There is nothing to redo."


def test_undoing_a_sleep_brings_back_the_key_and_its_watch():
    talk = Talk()
    talk("SET k 1 PX 500", "WATCH k", ":sleep 1", ":undo")
    assert talk("MULTI", "PTTL k", "EXEC") == "1) (integer) 500"


@pytest.mark.parametrize(
    ("module", "limits"),
    [(timeline, {"MAX_ENTRIES": 10}), (timeline, {"MAX_BYTES": 2000}), (core, {})],
)
def test_history_is_bounded_and_undo_says_where_it_ends(module, limits):
    talk = Talk()
    with (
        patch.multiple(core, CHECKPOINT_EVERY=4, MAX_CHECKPOINTS=3),
        patch.dict(vars(module), limits),
    ):
        talk("50 INCR n")
        assert len(talk.stage.shell.session.timeline) <= (11 if limits else 50)
        assert "further back than txshell keeps" in talk(":undo 40")
        assert talk(":undo 3", "GET n") == '"47"'
