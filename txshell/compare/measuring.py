"""Runs the workloads, one measurement after another."""

import os
import platform
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import redis

from txshell.compare import sale, writes
from txshell.compare.target import Server, open_target

MAX_CLIENTS = 64
MAX_STOCK = 100_000


@dataclass(frozen=True, slots=True)
class Machine:
    """Where the clients ran."""

    python: str = platform.python_version()
    redis_py: str = redis.__version__
    system: str = f"{platform.system()} {platform.machine()}"
    processors: int | None = os.cpu_count()


@dataclass(frozen=True, slots=True)
class Comparison:
    server: Server
    machine: Machine = Machine()
    sales: list[sale.Sale] = field(default_factory=list)
    batches: list[writes.Batches] = field(default_factory=list)


def measure(
    url: str | None,
    client_counts: Sequence[int],
    stock: int,
    *,
    with_writes: bool,
    progress: Callable[[int, int], None] = lambda done, total: None,
    interrupted: Callable[[], bool] = lambda: False,
) -> Comparison:
    sales = [(way, clients) for clients in client_counts for way in sale.WAYS]
    batch_ways = list(writes.WAYS) if with_writes else []
    total = len(sales) + len(batch_ways)
    with open_target(url) as (target, server):
        comparison = Comparison(server)
        for way in ("lua", "lock"):  # their scripts are loaded before the clock starts
            sale.hold_sale(target, way, clients=1, stock=1)
        for done, (way, clients) in enumerate(sales):
            progress(done, total)
            comparison.sales.append(sale.hold_sale(target, way, clients, stock, interrupted))
        for done, way in enumerate(batch_ways, len(sales)):
            progress(done, total)
            comparison.batches.append(writes.send_batches(target, way))
    return comparison
