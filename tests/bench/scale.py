"""`txshell run` on ten times the lines, start-up included."""

import os
from pathlib import Path

from tests.bench.processes import cost_of
from tests.bench.rows import row

MIXED = ("A> WATCH k{n}", "B> SET k{n} 1", "A> MULTI", "A> INCR k{n}", "A> EXEC")
SCRIPTS = {
    "WATCH conflicts": lambda n: MIXED[n % 5].format(n=n // 5),
    "pushes to one list": lambda n: f"A> RPUSH k {n}",
    "additions to one set": lambda n: f"A> SADD k m{n}",
    "additions to one sorted set": lambda n: f"A> ZADD k {n * 7919 % 100_003} m{n}",
}


def cost(line, count):
    path = Path(os.environ["TXSHELL_HOME"], "script.tx")
    path.write_text("\n".join(map(line, range(count))))
    return sorted(cost_of("run", path) for _ in range(3))[1]


def measure():
    for name, line in SCRIPTS.items():
        (short, _), (long, megabytes) = cost(line, 10_000), cost(line, 100_000)
        yield row(
            f"`run`, 100,000 lines: {name}",
            f"{long:.1f} s, {megabytes:.0f} MB",
            f"10,000 lines {short:.2f} s",
            long / short,
            "≤ 12, and < 300 MB",
            long / short <= 12 and megabytes < 300,
        )
