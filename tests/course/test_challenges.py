"""Our own challenges, with answers that reach the right data by a wrong way."""

import pytest

from tests.support.lessons import learning
from txshell.course.catalog import find
from txshell.shell.blocks import Verdict

PAY = (
    "redis.call('DECRBY', KEYS[2], ARGV[1]) redis.call('INCRBY', KEYS[1], ARGV[1])"
    " redis.call('HSET', 'receipt:7', 'amount', ARGV[1])"
)
WITHDRAW = ["WATCH balance:u2", "GET balance:u2", "MULTI", "DECRBY balance:u2 30", "EXEC"]


def at_challenge(name):
    _, lesson = find(name)
    talk = learning(name)
    talk(*[":skip"] * (len(lesson.steps) - 1))
    return talk


def has_passed(talk):
    return "Done." in talk.only(Verdict)


@pytest.mark.parametrize(
    ("lesson", "before", "condition", "writes", "arguments", "case"),
    [
        (
            "transfer",
            [],
            "redis.call('GET', KEYS[2]) + 0 >= ARGV[1] + 0",
            PAY,
            "2 balance:bob balance:ann 120",
            "ann has too little",
        ),
        (
            "flash-sale",
            [],
            "redis.call('GET', 'seats') + 0 > 0",
            "redis.call('DECR', 'seats') redis.call('SADD', 'guests', ARGV[1])",
            "0 you",
            "no seat is left",
        ),
        (
            "leaderboard",
            [],
            "redis.call('GET', KEYS[1]) + 0 < 90",
            "redis.call('SET', KEYS[1], 90) redis.call('ZADD', KEYS[2], 90, 'ann')",
            "2 best:ann records",
            "ann has done better before",
        ),
        (
            "lock-or-watch",
            ["SET lock:u2 me NX EX 10", *WITHDRAW, *WITHDRAW],
            "redis.call('GET', KEYS[1]) == ARGV[1]",
            "redis.call('DEL', KEYS[1])",
            "1 lock:u2 me",
            "the lock has passed to somebody else",
        ),
        (
            "contention",
            [],
            "redis.call('GET', KEYS[2]) + 0 > 0",
            "redis.call('DECR', KEYS[2]) redis.call('INCR', KEYS[1])",
            "2 sold tickets",
            "sold out",
        ),
    ],
)
def test_a_script_must_act_on_what_it_reads(lesson, before, condition, writes, arguments, case):
    talk = at_challenge(lesson)
    said = talk(*before, f'EVAL "local ignored = {condition} {writes}" {arguments}')
    assert not has_passed(talk)
    assert case in said
    assert f"EVAL <script> {arguments}" in said
    talk(":retry", *before, f'EVAL "if {condition} then {writes} end" {arguments}')
    assert has_passed(talk)


def test_a_script_that_does_nothing_cannot_stand_in_for_the_one_that_paid():
    talk = at_challenge("transfer")
    talk(f"EVAL \"redis.call('GET', KEYS[2]) {PAY}\" 2 balance:bob balance:ann 120")
    assert "ann has just enough" in talk('EVAL "return 1" 0')
    assert not has_passed(talk)


def test_the_script_that_freed_the_lock_is_the_one_tried():
    talk = at_challenge("lock-or-watch")
    take, read = "SET lock:u2 me NX EX 10", "redis.call('GET', KEYS[1])"
    free = "redis.call('DEL', KEYS[1])"
    talk(take, *WITHDRAW, *WITHDRAW, f'EVAL "{read} {free}" 1 lock:u2')
    talk('EVAL "return 1" 0', f'EVAL "return {read}" 1 lock:u2')
    assert not has_passed(talk)
    talk(take, f'EVAL "if {read} == ARGV[1] then {free} end" 1 lock:u2 me')
    assert has_passed(talk)


def test_a_transfer_credits_what_it_debits():
    talk = at_challenge("acid")
    said = talk("MULTI", "DECRBY acc:x 30", "INCRBY acc:y 1", "EXEC")
    assert not has_passed(talk)
    assert "total" in said
    talk(":retry", "MULTI", "DECRBY acc:x 21", "INCRBY acc:y 21", "EXEC")
    assert has_passed(talk)


def test_the_slow_log_must_show_the_increment():
    talk = at_challenge("observing")
    count = ["MULTI", "INCR hits", "EXEC"]
    threshold = "CONFIG SET slowlog-log-slower-than {}".format
    talk(threshold(9_000_000), *count, threshold(0), "SLOWLOG GET")
    assert not has_passed(talk)
    talk(*count, "SLOWLOG GET")
    assert has_passed(talk)
