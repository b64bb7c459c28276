"""Notices that a client is back at the top of a `while` loop, in a state that it was in before.

That is what makes a spin lock's search end. Python does not show a frame's working stack, but
it cannot change during one stay in a loop, except in objects that the loop could reach when it
began. So a mark holds: which stay it is, those objects, the variables, and the hidden state of
the run. Where any of that cannot be read there is no mark, which costs only time.
"""

import ast
import inspect
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType, FrameType

from txshell.race.fingerprint import fingerprint, reachable_from
from txshell.race.sources import syntax_of

MAX_MARKS = 8  # between two commands, so that a loop which only computes stays quick

# Code that uses these names may depend on what no fingerprint shows.
_OUTSIDE_WORLD = frozenset({"now", "utcnow", "today", "os", "secrets", "urandom", "open", "Path"})
_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


@dataclass(frozen=True, slots=True)
class Mark:
    """Two runs with equal marks, and the same first `since` replies, go on alike."""

    since: int
    state: Hashable


@dataclass(frozen=True, slots=True)
class Stay:
    """One stay in a loop, from entering it to leaving it."""

    lines: range
    since: int
    number: int
    reachable: list[object] | None


class LoopMarks:
    def __init__(self, hidden_state: Callable[[], object], wanted_after: int | None) -> None:
        """Marks are made only after `wanted_after` replies: the earlier ones are known."""
        self._hidden_state = hidden_state
        self._wanted_after = wanted_after
        self._replies = self._stays = self._tries = 0
        self.marks: list[Mark] = []

    def note_reply(self) -> None:
        self._replies += 1
        self._stays = self._tries = 0

    def note_call(self, code: CodeType) -> None:
        if _looks_outside(code):
            self._wanted_after = None
            self.marks.clear()

    def note_line(self, frame: FrameType, loops: dict[int, range], stays: list[Stay]) -> None:
        # Read on each line: before Python 3.13 it is a copy, which keeps old values alive.
        variables, line = frame.f_locals, frame.f_lineno
        while stays and line not in stays[-1].lines:
            stays.pop()
        if line not in loops or self._wanted_after is None:
            return
        if not stays or stays[-1].lines.start != line:
            self._stays += 1
            values = [*variables.values()]
            reachable = reachable_from(values) if self._stays <= MAX_MARKS else None
            stays.append(Stay(loops[line], self._replies, self._stays, reachable))
        stay = stays[-1]
        if stay.reachable and self._replies == self._wanted_after and self._tries < MAX_MARKS:
            self._tries += 1
            state = fingerprint((stay.reachable, sorted(variables.items()), self._hidden_state()))
            if state:
                self.marks.append(Mark(stay.since, (stay.number, line, state)))


@lru_cache(maxsize=1024)
def _looks_outside(code: CodeType) -> bool:
    return not _OUTSIDE_WORLD.isdisjoint(code.co_names)


def loops_in(code: CodeType) -> dict[int, range]:
    """The lines of each `while` loop whose first line is run once a turn, by that line."""
    if code.co_flags & _SUSPENDS or not code.co_flags & inspect.CO_OPTIMIZED:
        return {}
    lines = {line for _, _, line in code.co_lines()} - {code.co_firstlineno}
    return {
        loop.lineno: range(loop.lineno, (loop.body[-1].end_lineno or 0) + 1)
        for loop in ast.walk(syntax_of(code.co_filename))
        if isinstance(loop, ast.While)
        and loop.lineno in lines
        and loop.lineno == loop.test.end_lineno != loop.body[0].lineno
        and not any(isinstance(node, ast.comprehension) for node in ast.walk(loop.test))
    }
