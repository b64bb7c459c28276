"""Our quoting and layout, against the real redis-cli on a terminal."""

from contextlib import closing
from random import Random

import pytest

from tests.support.playing import ROOT, play
from tests.support.real_redis import real_redis
from tests.support.recorder import RedisCli, record
from txshell.protocol.layout import format_reply
from txshell.protocol.quoting import BadQuoting, split_line
from txshell.protocol.transcript import INVALID_ARGUMENTS

LUA_REPLIES = [
    "{}",
    "{{}, {{}}, {1, {2, {3, {}}}}}",
    "{1,2,3,4,5,6,7,8,9,{1,2,3,4,5,6,7,8,9,{'a','b'}},11}",
    "{redis.status_reply('fine'), redis.error_reply('NO good'), false, true, 2.9}",
    "{map={}}",
    "{set={}}",
    "{map={a=1}}",
    "{map={a={}}}",
    "{map={a={1}}}",
    "{map={a={{1}}}}",
    "{map={a={{1,2}}}}",
    "{map={a={1,2}}}",
    "{map={a={map={b={}}}}}",
    "{map={a={map={b=1}}}, 2}",
    "{{1}, {map={a={set={}}}}}",
    "{map={a={map={b=1}}}}",
    "{map={a={map={b={1,2}}}}}",
    "{map={a={set={b=true}}}}",
    "{map={[{1,2}]={3,4}}}",
    "{1, {map={a={1,{2,3}}}}, {set={x=true}}}",
    "{{double=1.5}, {double=1e100}, {double=1/0}, {double=-1/0}, {double=3}}",
    "{verbatim_string={format='txt', string='plain'}}",
    "{1, {verbatim_string={format='txt', string='plain'}}}",
]


@pytest.mark.parametrize("protocol", [2, 3])
def test_replies_are_laid_out_as_by_redis_cli(protocol):
    every_byte = "".join(f"\\x{code:02x}" for code in range(256))
    lines = [
        f'ECHO "{every_byte}"',
        "RPUSH list " + " ".join(map(str, range(101))),
        *("LRANGE list 0 -1", "LPOP none 1", "GET none", "TYPE list", "INCR list"),
        *("HSET h " + " ".join(map(str, range(22))), "HGETALL h", "HGETALL none"),
        *("SADD s " + " ".join(map(str, range(11))), "SMEMBERS s", "SMEMBERS none"),
        *("ZADD z 1.5 a inf b 1e-7 c", "ZRANGE z 0 -1 WITHSCORES", "ZPOPMIN z"),
        *("MULTI", "HGETALL h", "SMEMBERS s", "INCR h", "EXEC", "MULTI", "EXEC"),
        *(f'EVAL "redis.setresp(3) return {reply}" 0' for reply in LUA_REPLIES),
    ]
    script = f"HELLO {protocol}\nPING\n" + "\n".join(lines)
    ours, real = (text.partition("A> PING")[2] for text in (play(script), record(script)))
    assert ours.splitlines() == real.splitlines() != []


def test_lines_are_split_as_by_redis_cli():
    pieces = ['"', '"', "'", "'", "\\", "\\", " ", " ", "\t", "\v", "\f", *"xnabt41G", "明"]
    dice = Random(0)
    with real_redis() as path, closing(RedisCli(path)) as real:
        for _ in range(1500):
            line = 'EVAL "return ARGV" 0 ' + "".join(dice.choices(pieces, k=dice.randint(1, 9)))
            try:
                ours = format_reply(split_line(line).argv[3:])
            except BadQuoting:
                ours = INVALID_ARGUMENTS
            assert ours + "\n" == real.type(line), line


def test_the_recorder_repeats_a_recording():
    """One with two clients and a disconnection."""
    recordings = (path.read_text("utf-8") for path in sorted(ROOT.glob("tests/transcripts/*/*.tx")))
    recording = next(text for text in recordings if "B> " in text and ":disconnect" in text)
    assert record(recording) == recording
