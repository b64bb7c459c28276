"""`txshell race` on a WATCH loop that holds, so that every ordering is covered."""

from tests.bench.processes import cost_of
from tests.bench.rows import row
from tests.support.playing import ROOT

PROGRAM = ROOT / "tests/race/programs/holds_watch_retry.py"
MOST_CLIENTS = 12  # one more meets the default bound on states


def measure():
    for clients, limit in (3, 1), (4, 10):
        runs = sorted(cost_of("race", PROGRAM, "--clients", clients) for _ in range(3))
        seconds, megabytes = runs[1]
        yield row(
            f"`race`, {clients} WATCH loops, start-up included",
            f"{seconds:.2f} s, {megabytes:.0f} MB",
            target=f"< {limit} s, and < 1 GB",
            met=seconds < limit and megabytes < 1024,
        )
    seconds, megabytes = cost_of("race", PROGRAM, "--clients", MOST_CLIENTS)
    yield row(f"`race`, {MOST_CLIENTS} WATCH loops", f"{seconds:.0f} s, {megabytes:.0f} MB")
