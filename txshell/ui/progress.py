"""A progress bar for a subcommand that takes a while."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from txshell.i18n import Text, render


@contextmanager
def progress_bar(
    title: Text, language: str, *, plain: bool = False
) -> Iterator[Callable[[int, int], None]]:
    """Yields `advance(done, total)`. The bar is on a terminal's stderr, and leaves no trace."""
    if plain or not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress

    columns = ("{task.description}", BarColumn(), MofNCompleteColumn())
    console = Console(stderr=True)
    # No thread redraws it, since that would take time from whatever is being measured.
    with Progress(*columns, console=console, transient=True, auto_refresh=False) as bar:
        task = bar.add_task(render(title, language), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total, refresh=True)
