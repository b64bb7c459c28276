"""`:compare`: a small sale, quick enough for a lesson."""

from collections.abc import Callable

from txshell.compare.measuring import MAX_CLIENTS, measure
from txshell.compare.report import as_blocks
from txshell.shell.blocks import Block
from txshell.shell.meta import whole_number

_STOCK = 100


def quick_comparison(clients: str, interrupted: Callable[[], bool]) -> list[Block]:
    """It runs on a server of its own, so the shell's data and timeline stay as they are."""
    count = whole_number(clients, 1, MAX_CLIENTS)
    return as_blocks(measure(None, [count], _STOCK, with_writes=False, interrupted=interrupted))
