"""Judges a redis-py program by every ordering of its clients. `assert_holds` is public.

program, runner     load the file, and run one of its functions
wire, surroundings  what it runs against: `r`, a clock, random numbers
tracing, loops      stop it anywhere, and notice that a loop has come round
behaviour           a client as a graph of what it sends after each reply
moves, search       the states of all the clients together; start reading at search
playback, report    one ordering played for real, and put into words
"""

from os import PathLike, fspath

from txshell.race.bounds import MAX_SECONDS, MAX_STATES, MAX_STEPS, Bounds

__all__ = ["assert_holds"]


def assert_holds(
    program: str | PathLike[str],
    *,
    clients: int | None = None,
    max_steps: int = MAX_STEPS,
    max_states: int = MAX_STATES,
    max_seconds: float = MAX_SECONDS,
) -> None:
    """Return only if the program in that file passes its check in every ordering.

    Raises AssertionError, with the report, if an ordering fails or a bound is reached, and
    ValueError if the program cannot be judged.
    """
    __tracebackhide__ = True  # pytest then shows the caller's line, not these
    # Imported here, so that the command line's help does not wait for redis-py.
    from txshell.errors import UserError
    from txshell.race.program import Program
    from txshell.race.report import report
    from txshell.race.search import search

    bounds = Bounds(max_steps, max_states, max_seconds)
    try:
        loaded = Program.load(fspath(program), clients=clients)
        outcome = search(loaded, bounds)
        if not outcome.holds:
            raise AssertionError(report(loaded, outcome, bounds).as_text("en"))
    except UserError as error:
        raise ValueError(str(error)) from None
