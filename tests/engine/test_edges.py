"""Corners that random commands seldom reach. Each expected value is the real server's answer."""

import math
import struct
from itertools import product
from random import Random

import pytest

from tests.support.likeness import identical, in_any_order
from tests.support.random_commands import words
from txshell.protocol.replies import format_double

NUMBER_TEXTS = [
    *words(
        r"""0 -0 +0 -0.0 00 1 +1 -1 1. .1 . -. 1e3 1E3 1e+3 1e e3 1e1.5 1.2.3 1,5 1_0 --1 +-1 -+1
        ++1 "" " " " 1" "1 " "\t1" "1\n" "1\x00" "1\x002" "\x00" "\xef\xbc\x91" 1f 1d 0b1 0o7
        inf +inf -inf INF Infinity -infinity infi infinityx nan -nan NaN nan(1)
        0x10 0X1F -0x1p-2 0x.8 0x1.8p1 0x 0x1p 0xg 0x1p1024 0x1p-1074 0x1p-1080 0x1p16384
        1e308 1.7976931348623157e308 1.8e308 -1e309 1e-307 1e-310 4.9e-324 2e-324 1e-400 0e999999
        1e4932 1.2e4932 1e4933 1e-4940 1e-4951 1e-4952 1e99999999999999999999 1e-99999999999999999
        0.1 0.30000000000000004 1e-17 5e-18 4e-18 -4e-18 1.5e-17 2.5e-17 1e17 1e21 1e22 1e23
        9007199254740993 9223372036854775807 9223372036854775808 -9223372036854775808
        -9223372036854775809 18446744073709551615 18446744073709551617 2147483648 -2147483649
        10e308 1e-342 1e-343 1.0e-342 9999999999999999999e300 99999999999999999999e300
        0000000000000000000009e308 0.0000000000000000000001e-310
        4294967296 123456789.123456789 ( (1 ((1 (inf (-inf "( 1" [1"""
    ),
    *(b"0." + b"3" * digits for digits in (5116, 5117, 5118)),
    b"1" * 4400,
    b"1e" + b"0" * 4400 + b"1",
]
NUMBER_USES = [
    "SET k 1; INCRBYFLOAT k ?",
    "SET k ?; INCRBYFLOAT k 1; INCRBYFLOAT k ?",
    "HSET k f ?; HINCRBYFLOAT k f 1; HINCRBY k f 1",
    "HINCRBYFLOAT k f ?; EXISTS k",
    "SET k ?; INCR k; DECRBY k ?",
    "ZADD k ? a; ZSCORE k a; ZINCRBY k ? a; ZSCAN k 0",
    "ZINCRBY k ? a; ZSCORE k a",
    "ZADD k -inf a 0 b 1 c inf d; ZCOUNT k ? +inf; ZCOUNT k -inf ?",
    "ZADD k 0 a 2 b; ZUNIONSTORE u 1 k WEIGHTS ?; ZRANGE u 0 -1 WITHSCORES",
    "RPUSH k 0.5 ? -3; SORT k",
    "RPUSH k a b; SET w:a ?; SET w:b 0.5; SORT k BY w:*",
    "RPUSH k a; BLPOP k ?",
    "RPUSH k a b c; LINDEX k ?; LSET k ? x; LRANGE k ? -1; LRANGE k 0 ?; LPOS k a RANK ?",
    "RPUSH k a b c; SORT k ALPHA LIMIT ? 2; SORT k ALPHA LIMIT 1 ?; LREM k ? a; LTRIM k ? -1",
    "ZADD k 1 a 2 b; ZRANGE k ? -1; ZRANGE k 0 9 BYSCORE LIMIT ? 1; ZREMRANGEBYRANK k 0 ?",
    "SET k hello; GETRANGE k ? -1; GETRANGE k 0 ?; GETRANGE k ? ?",
    "SET k v; PEXPIREAT k ?; PEXPIRETIME k; EXPIRETIME k",
    "SET k v; EXPIREAT k ?; PEXPIRETIME k",
    "SADD k 5 1; SSCAN k ?",
    "SET k v; MOVE k ?; COPY k c DB ?; SWAPDB 0 ?; SWAPDB ? 0; SELECT ?",
]


@pytest.mark.parametrize("use", NUMBER_USES)
def test_numbers_are_read_as_redis_reads_them(twins, use):
    for text in NUMBER_TEXTS:
        for line in ["FLUSHALL", "SELECT 0", *use.split("; ")]:
            twins.send(
                tuple(text if word == b"?" else word for word in words(line)), "A", identical
            )


LONG = "x" * 65
SCRIPTS = [
    r'SET k v "NX\x00junk"; SET k w XX XX GET GET; SET k v EX 1000 EX 2000; SET k v NX IFEQ v',
    "SET k v; SET k w IFEQ x IFEQ v; SET k v IFEQ w IFNE x; SET k v PXAT 1 GET; EXISTS k",
    "SET k v IFNE GET; SET k GET GET; SET k w IFEQ GET; SET k v GET PXAT 5000000000000",
    "SET k v EX 9223372036854775; SET k v PX 9223372036854775807; SET k v EXAT 9223372036854776",
    "SET k v; EXPIRE k -9223372036854776; EXPIRE k -9223372036854775; EXISTS k",
    r'SET k v; EXPIRE k 10 "a\r\nb"; EXPIRE k 10 ""; EXPIRE k 10 "x\n"; EXPIRE k x NX XX',
    "GETEX k EX 0; GETEX k EX x; SET k v; GETEX k EX 0; GETEX k PERSIST PERSIST; GETEX k EXAT 1",
    'SETRANGE k 5 ""; EXISTS k; APPEND k ""; EXISTS k; SETRANGE k 3 a; APPEND k b; GET k; INCR k',
    'SETRANGE k 536870912 x; SETRANGE k 536870912 ""; SETRANGE k 9223372036854775807 x',
    "APPEND k 1; APPEND k 2; COPY k c; APPEND c 3; MGET k c; INCR k; RENAME c d; GETDEL d",
    'SET "" ""; GET ""; KEYS *; KEYS **; KEYS ""; KEYS ?; SCAN 0 MATCH ""; SCAN 0 MATCH *',
    "RPUSH k a; LMOVE k k LEFT RIGHT; PEXPIREAT k 5000000000000; RPOPLPUSH k k; PEXPIRETIME k",
    "SADD k a; PEXPIREAT k 5000000000000; SMOVE k k a; SUNIONSTORE k k; PEXPIRETIME k",
    "SADD k 5 007 1; SMEMBERS k; SADD j 5 -9223372036854775808 1; SADD j 9223372036854775808 0",
    "SADD k 3 1 2; SADD k a; SREM k a; SADD k 0; SMEMBERS k; SINTERSTORE d k k; SMEMBERS d",
    "SADD k 3 a 1; SMEMBERS k; SREM k a; SUNIONSTORE d k; SMEMBERS d; COPY k c; SMEMBERS c",
    "SADD k 9 8 7 6 5 4 3 a; SADD a 1; SADD b a; SDIFFSTORE d k a b a b a b; SMEMBERS d",
    "SADD k 3 1; SADD j 2 0; SUNION k j; SDIFF k j; SDIFF k k; SRANDMEMBER k 9; SPOP k 9",
    "HSET k a 1 b 2 c 3; HDEL k a; HSET k a 4 b 5; HGETALL k; HSCAN k 7 COUNT 1 NOVALUES",
    "HSETEX k KEEPTTL FIELDS 2 a 1 b 2; HSETEX k FIELDS 1 a 3; HGETALL k; SET s v;"
    " HSETEX s FIELDS 1 a 3",
    f"ZADD k -0 {LONG}; ZSCORE k {LONG}; ZADD k 0 {LONG}; ZSCORE k {LONG}; ZADD k -0 a; ZSCORE k a",
    f"ZADD k 0.1 {LONG}; ZSCAN k 0; ZADD k inf {LONG}; ZSCAN k 0; ZADD k 1e17 {LONG}; ZSCAN k 0",
    "ZADD k inf a; ZINCRBY k -inf a; ZADD k NX INCR -inf a; ZADD k GT INCR 0 a; ZINCRBY k NX a",
    "ZADD a inf m; ZADD b -inf m; ZUNIONSTORE u 2 a b; ZSCORE u m;"
    " ZINTERSTORE u 2 a b WEIGHTS 1 0; ZSCORE u m;"
    " ZINTERSTORE u 2 a b WEIGHTS 1 0 AGGREGATE MIN; ZSCORE u m",
    "ZADD k 3 a 1 d 2 b 4 c; ZRANGE k - + BYLEX; ZRANGE k [b [d BYLEX; ZRANGE k + [b BYLEX REV;"
    " ZRANGE k [a [d BYLEX LIMIT 1 2; ZRANGE k [d - BYLEX REV",
    "ZADD k 1 a 2 b 3 c; ZRANGE k 0 -1 LIMIT 1 -1; ZRANGEBYSCORE k 0 9 LIMIT -1 2;"
    " ZREVRANGE k 0 1 REV; ZRANGE k 0 1 REV REV; ZRANGEBYSCORE k 0 9 LIMIT 1 -5",
    "SADD k c a b; SORT k BY nosort; SORT k BY nosort DESC STORE d; LRANGE d 0 -1;"
    " EVAL \"return redis.call('SORT', 'k', 'BY', 'nosort')\" 0; MULTI; SORT k BY nosort; EXEC",
    "RPUSH k c a b d; MSET w:a x w:b x; SORT k BY w:* ALPHA; SORT k BY w:* ALPHA DESC;"
    " SORT k BY w:* BY nosort; SORT k BY nosort BY w:*; SORT k BY # ALPHA",
    r'RPUSH k "a\x00b" "a\x00a" B a; SORT k ALPHA; SORT k ALPHA STORE d; LRANGE d 0 -1',
    'RPUSH k a; HSET a f 1 "" 2; SET a-> 3; SORT k ALPHA GET *->f GET *-> GET ->* GET "#\\x00"',
    "WATCH k; SWAPDB 0 1; MULTI; EXEC; SET k v; WATCH k; SWAPDB 0 0; MULTI; EXEC;"
    " WATCH k; SWAPDB 0 1; MULTI; EXEC; WATCH k; SWAPDB 0 1; MULTI; EXEC",
    "MULTI; SELECT 1; SET k v; SWAPDB 0 1; GET k; MOVE k 2; FLUSHDB; EXEC; SELECT 0; GET k",
    r'"" a; "get\x00" k; "a\r\nb" "c\nd"; "\xff" "\xfe"; ' + f"{LONG * 3} {LONG} {LONG} {LONG}",
]


@pytest.mark.parametrize("protocol", [2, 3])
@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script[:50])
def test_a_script_gets_the_very_same_replies(twins, script, protocol):
    twins.speak(protocol)
    for line in script.split("; "):
        twins.send(words(line), compare=identical)
    twins.check_data()


def test_every_short_pattern_matches_what_it_does_in_redis(twins):
    names = [b"", *map(bytes, product(b"ac-]\\^[\xff", repeat=1)), b"b", b"ab", b"a]", b"aca", b"*"]
    twins.send((b"SADD", b"k", *names))
    dice = Random(1)
    patterns = [bytes(p) for size in (1, 2, 3) for p in product(b"ac*?[]^-\\", repeat=size)]
    patterns += [
        bytes(dice.choices(b"ac*?[[]]^--\\\xff", k=dice.randint(4, 8))) for _ in range(3000)
    ]
    for pattern in patterns:
        twins.send((b"SSCAN", b"k", b"0", b"MATCH", pattern), compare=identical)


@pytest.mark.parametrize("stars", [999, 1000, 1001, 1002, 50_000])
def test_too_many_stars_match_nothing(twins, stars):
    twins.send((b"SET", b"a" * 50_000, b"1"))
    for pattern in b"*?" * stars, b"*?" * stars + b"*":
        twins.send((b"KEYS", pattern))


def test_scores_are_printed_as_redis_prints_them(twins):
    dice = Random(2)
    scores = [struct.unpack("d", dice.randbytes(8))[0] for _ in range(3000)]
    scores += [
        float(f"{dice.randrange(10**digits)}e{power}")
        for digits in range(1, 18)
        for power in range(-26, 26)
        for _ in range(4)
    ]
    scores += [2.0**power for power in range(-1074, 1024)]
    scores = [score for score in scores if not math.isnan(score)]
    members = [b"%d" % number for number in range(len(scores))]
    ask = twins.observer.ask
    ask(b"ZADD", b"k", *(w for s, m in zip(scores, members, strict=True) for w in (b"%a" % s, m)))
    printed = zip(map(format_double, scores), ask(b"ZMSCORE", b"k", *members), strict=True)
    assert [(ours, real) for ours, real in printed if ours != real] == []


def test_long_doubles_round_as_in_redis(twins):
    dice = Random(3)
    for _ in range(1000):
        amount = f"{dice.randint(-(10**20), 10**20)}e{dice.randint(-40, 2)}"
        twins.type(f"INCRBYFLOAT k{dice.randrange(300)} {amount}")


@pytest.mark.parametrize("size", [127, 128, 129, 511, 512, 513, 3000])
def test_collections_around_the_sizes_at_which_redis_changes_their_form(twins, size):
    numbers = [b"%d" % number for number in Random(size).sample(range(10**6), size)]
    doubled = [word for number in numbers for word in (number, number)]
    twins.send((b"SADD", b"integers", *numbers))
    twins.send((b"SADD", b"texts", *(b"n" + number for number in numbers)))
    twins.send((b"HSET", b"hash", *doubled))
    twins.send((b"ZADD", b"sorted", *doubled))
    twins.send((b"RPUSH", b"list", *numbers))
    for line, packed_up_to in (
        ("SMEMBERS integers", 512),
        ("SMEMBERS texts", 128),
        ("HKEYS hash", 512),
    ):
        twins.send(words(line), compare=identical if size <= packed_up_to else in_any_order)
    for line in (
        *("ZRANGE sorted 100 -3 REV", "ZRANGE sorted (5000 900000 BYSCORE LIMIT 50 60"),
        *("ZREMRANGEBYRANK sorted 5 -9", "ZPOPMAX sorted 3", "LRANGE list -40 -2"),
        *("SORT list DESC LIMIT 3 9", "LTRIM list 60 -60", "LRANGE list 0 -1"),
        *(f"SPOP texts {size // 2}", "SRANDMEMBER texts 5", "SRANDMEMBER texts -9"),
    ):
        twins.type(line)
