"""The search's short cuts against an enumerator that has none."""

import os
import re
from random import Random
from textwrap import dedent

import pytest

from tests.race import making
from tests.race.brute_force import ending, enumerate_orderings
from txshell.race.bounds import Bounds
from txshell.race.playback import Playback
from txshell.race.program import Program
from txshell.race.search import search
from txshell.session.core import Session

SEEDS = int(os.environ.get("TXSHELL_RACE_SEEDS", 120))

# Each with the steps that it takes. `v` is the client's variable, and KEY one of two keys.
FRAGMENTS = [
    (1, "v = int(r.get(KEY) or 0)"),
    (1, "v += r.incr(KEY)"),
    (1, "r.set(KEY, v + 1)"),
    (1, "r.delete(KEY)"),
    (1, "v += bool(r.set(KEY, 5, nx=True))"),
    (1, "if v % 2: r.decr(KEY)"),
    (1, "v += r.sadd('set', v)"),
    (1, "v += len(r.keys()[:1] == ['x'] and 'x' or '')"),
    (1, "v += r.pipeline().incr('x').get('y').execute()[0]"),
    (1, "v += r.eval(\"return redis.call('incrby', KEYS[1], 2)\", 1, KEY)"),
    (1, "v += 6 // (2 - int(r.get(KEY) or 0))"),
    (1, "r.rpush('log', me)"),
    (1, "r.set(KEY, 7 if me == 'B' and v else 1)"),
    (1, "if me != 'A': r.incr(KEY)"),
    (1, "v += r.incr(KEY) * random.randrange(2)"),
    (2, "v += sum(r.pipeline(transaction=False).incr('x').incr('y').execute())"),
    (2, "v = int(r.get('x') or 0) + 2 * int(r.get('y') or 0)"),
    (2, "for _ in [1, 1]:\n    n = 0\n    while n < 1:\n        r.incr(KEY)\n        n += 1"),
    (
        2,
        "p = r.pipeline()\np.watch(KEY)\np.multi()\n"
        "try: p.incr('x').execute()\nexcept redis.WatchError: v = -1",
    ),
    (
        3,
        "p = r.pipeline()\np.watch(KEY)\nv = int(r.get('x') or 0)\np.multi()\n"
        "try: p.set('x', v + 1).execute()\nexcept: v = -1",
    ),
    (3, "r.transaction(lambda p: (p.multi(), p.incr('x')), KEY)"),
    (
        4,
        "with r.pipeline() as p:\n  while True:\n    try:\n      p.watch(KEY)\n"
        "      v = int(p.get('x') or 0)\n      p.multi()\n      p.set('x', v + 1).execute()\n"
        "      break\n    except redis.WatchError:\n      continue",
    ),
]
WAITS = [
    "while not r.set('lock', 1, nx=True):\n    time.sleep(1)\nBODY\nr.delete('lock')",
    "while r.exists('lock'):\n    v = 3\nr.set('lock', me)\nBODY\nr.delete('lock')",
    "while not r.set('lock', me, nx=True):\n    v = 1 - v\nBODY\nr.delete('lock')",
]
RETURNS = ["v", "v", "v > 1", "None", "[v]", "{'v': v}", "(me, v)"]
CHECKS = [
    "assert int(r.get('x') or 0) != 2",
    "assert int(r.get('x') or 0) >= int(r.get('y') or 0)",
    "assert results['A'] == results['B']",
    "assert repr(results['A']) <= repr(results['B'])",
    "assert len(set(map(repr, results.values()))) > 1",
    "assert r.lindex('log', 0) != 'B' and '2' not in repr(results['B'])",
]


def generated(seed, waiting=False):
    chance = Random(seed)
    clients = 2 if waiting else chance.choice([2, 2, 3])
    room, lines = 1 if waiting else {2: 5, 3: 2}[clients], []
    while fitting := [entry for entry in FRAGMENTS if entry[0] <= room]:
        steps, text = chance.choice(fitting)
        room -= steps
        lines.append(re.sub(r"\bKEY\b", repr(chance.choice("xxy")), text))
    body = "\n".join(lines)
    body = chance.choice(WAITS).replace("BODY", body) if waiting else body
    client = f"v = 0\n{body}\nreturn {chance.choice(RETURNS)}"
    setup = chance.choice(["pass", "r.set('x', 1)"])
    return making.program(client, chance.choice(CHECKS), setup, clients=clients)


def searched(program, monkeypatch):
    """The outcome, and every ending that `check` was asked about."""
    endings, check = set(), program.check

    def spy(send, name, results):
        [engine] = [cell.cell_contents for cell in send.__closure__]
        endings.add(ending(engine, results))
        return check(send, name, results)

    with monkeypatch.context() as patch:
        patch.setattr(program, "check", spy)
        return search(program, Bounds()), endings


def assert_same_failure(program, outcome, tally):
    assert (None if outcome.failure is None else len(outcome.failure)) == tally.shortest
    if outcome.failure is not None:
        assert Playback(program, Session()).play(outcome.failure).ending().failure


@pytest.mark.parametrize("seed", range(SEEDS))
def test_counts_endings_and_shortest_failure_are_those_of_brute_force(seed, monkeypatch):
    program = generated(seed)
    (outcome, endings), tally = searched(program, monkeypatch), enumerate_orderings(program)
    assert (outcome.orderings, outcome.failing) == (tally.orderings, tally.failing), program.source
    assert endings == tally.endings
    assert_same_failure(program, outcome, tally)


@pytest.mark.parametrize("seed", range(SEEDS // 8))
def test_a_waiting_loop_has_the_endings_of_its_unrolled_form(seed, monkeypatch):
    program = generated(seed, waiting=True)
    outcome, endings = searched(program, monkeypatch)
    tally = enumerate_orderings(program, longest=10)
    assert (outcome.bound, outcome.orderings) == (None, None), program.source
    assert endings == tally.endings
    assert_same_failure(program, outcome, tally)


def test_the_generated_programs_are_of_every_kind():
    outcomes = [search(generated(seed), Bounds()) for seed in range(40)]
    assert len({(found.interchangeable, found.holds) for found in outcomes}) == 4


@pytest.mark.parametrize(
    ("name", "clients"),
    [
        ("fails_oversell", 3),
        ("fails_watch_on_the_client", 3),
        ("holds_lua_debit", 3),
        ("holds_watch_retry", 2),
    ],
)
def test_the_example_programs_agree_with_brute_force(name, clients):
    program = Program.load(making.PROGRAMS / f"{name}.py", clients=clients)
    outcome, tally = search(program, Bounds()), enumerate_orderings(program)
    assert (outcome.orderings, outcome.failing) == (tally.orderings, tally.failing)
    assert outcome.holds == name.startswith("holds")


HIDDEN_STATE = {
    "a for loop's iterator": """
        for _ in [0, 0, 0]:
            if not r.get("go"): continue
            return "went"
        return "gave up"
    """,
    "an iterator in a variable": """
        tries = iter([1, 1, 1])
        while not r.get("go"):
            if not next(tries, 0): return "gave up"
    """,
    "a generator": """
        tries = (1 for _ in "abc")
        while not r.get("go"):
            if not next(tries, 0): return "gave up"
    """,
    "a closure": """
        def counter(left=3):
            def more():
                nonlocal left
                left -= 1
                return left
            return more
        more = counter()
        while not r.get("go"):
            if not more(): return "gave up"
    """,
    "an attribute": """
        class Tries: pass
        tries = Tries(); tries.left = 3
        while not r.get("go"):
            tries.left -= 1
            if not tries.left: return "gave up"
    """,
    "a local class": """
        class Tries: left = 3
        while not r.get("go"):
            Tries.left -= 1
            if not Tries.left: return "gave up"
    """,
    "the caller's list, no longer in reach": """
        def wait(log):
            while not r.get("go"):
                log.append(1)
                log = []
        outer = []
        wait(outer)
        return "gave up" if outer else None
    """,
    "the clock": """
        end = time.time() + 3
        while not r.get("go"):
            if time.time() > end: return "gave up"
            time.sleep(1)
    """,
    "chance": """
        while not r.get("go"):
            if random.random() < 0.2: return "gave up"
    """,
    "a pipeline's queue": """
        pipe = r.pipeline()
        while not r.get("go"):
            if len(pipe.incr("n")) == 3: return "gave up"
    """,
}


@pytest.mark.parametrize("place", HIDDEN_STATE)
def test_a_turn_that_changes_hidden_state_is_not_taken_for_the_same_turn(place):
    client = "if me == 'B': return r.set('go', 1)" + dedent(HIDDEN_STATE[place])
    assert making.outcome(client, "assert results['A'] != 'gave up'").failure
