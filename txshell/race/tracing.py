"""Follows a program line by line, in order to mark its loops and to be able to stop it."""

import dis
import sys
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from types import CodeType, FrameType
from typing import Any, NoReturn, TypeAlias

from redis import Redis
from redis.lock import Lock

from txshell.race.loops import LoopMarks, Stay, loops_in
from txshell.race.sources import Author, Place, author_of

_LINES_BETWEEN_POLLS = 64
_LINES_TO_CLEAN_UP = 200  # for `finally` and `with`, once a run is halted
_PROGRESS = ("line", "opcode")
_LIBRARY_LOOPS = frozenset({id(Lock.acquire.__code__), id(Redis.transaction.__code__)})

Trace: TypeAlias = Callable[[FrameType, str, Any], Any]
# By the id of the code, which the entry keeps alive: equal code may come from different files.
LoopCache: TypeAlias = dict[int, tuple[CodeType, dict[int, range]]]


class Halt(BaseException):
    """Unwinds a program whose run is over."""


class Tracer:
    def __init__(
        self,
        start: Place,
        marks: LoopMarks,
        loops: LoopCache,
        poll: Callable[[], None],
        on_user_code: Callable[[FrameType], None],
    ) -> None:
        self._last = start
        self._marks = marks
        self._loops = loops
        self._poll = poll
        self._on_user_code = on_user_code
        self._lines = 0
        self._bottom: FrameType | None = None
        self.halted = False
        self.interrupt: KeyboardInterrupt | None = None

    def call(self, function: Callable[..., object], *arguments: object) -> object:
        previous, self._bottom = sys.gettrace(), sys._getframe()
        sys.settrace(self._on_call)
        try:
            return function(*arguments)
        finally:
            self._bottom = None
            sys.settrace(previous)

    @contextmanager
    def paused(self) -> Iterator[None]:
        tracing = sys.gettrace()
        sys.settrace(None)
        try:
            yield
        finally:
            sys.settrace(tracing)

    def place(self, top: FrameType | None = None) -> Place:
        """The user's line that is running or, once the function has returned, its last."""
        for frame in self._frames(top):
            if author_of(frame.f_code.co_filename) is Author.USER:
                return Place(frame.f_code.co_filename, frame.f_lineno)
        return self._last

    def halt(self) -> NoReturn:
        if not self.halted:
            self.halted, self._lines = True, 0
            self._set_traps()
        raise Halt

    def _frames(self, top: FrameType | None = None) -> Iterator[FrameType]:
        frame: FrameType | None = top or sys._getframe(1)
        while frame and self._bottom and frame is not self._bottom:
            yield frame
            frame = frame.f_back

    def _on_call(self, frame: FrameType, _event: str, _argument: object) -> Trace | None:
        code = frame.f_code
        author = author_of(code.co_filename)
        if author is Author.PLATFORM and id(code) not in _LIBRARY_LOOPS:
            return None
        if _jumps_to_itself(code):
            frame.f_trace_opcodes = True
        if self.halted:
            return self._trap()
        if author is Author.USER:
            self._on_user_code(frame)
            self._marks.note_call(code)
        if id(code) not in self._loops:
            self._loops[id(code)] = code, {} if author is Author.THIRD_PARTY else loops_in(code)
        return partial(self._on_event, self._loops[id(code)][1], [])

    def _on_event(
        self, loops: dict[int, range], stays: list[Stay], frame: FrameType, event: str, value: Any
    ) -> None:
        if event in _PROGRESS:
            if loops and event == "line":
                self._marks.note_line(frame, loops, stays)
            self._lines += 1
            if not self._lines % _LINES_BETWEEN_POLLS:
                self._poll()
        elif event == "return":
            stays.clear()
            if frame.f_back is self._bottom:
                self._last = Place(frame.f_code.co_filename, frame.f_lineno)
        elif isinstance(value[1], KeyboardInterrupt):  # before a bare `except:` can swallow it
            self.interrupt = value[1]
            self.halt()

    def _set_traps(self) -> None:
        """A bare `except:` in a loop swallows Halt, so raise it again on each line that follows."""
        if self._bottom:
            for frame in self._frames():
                code = frame.f_code
                is_followed = author_of(code.co_filename) is not Author.PLATFORM
                if is_followed and not isinstance(frame.f_trace, _Trap):
                    frame.f_trace = self._trap()
            sys.settrace(self._on_call)

    def _trap(self) -> Trace:
        # Python drops a trace function that raises, and stops tracing. Its end sets the next.
        trap = _Trap(self._spring)
        weakref.finalize(trap, self._set_traps)
        return trap

    def _spring(self, _frame: FrameType, event: str, _argument: object) -> None:
        self._lines += 1
        if event in _PROGRESS and self._lines > _LINES_TO_CLEAN_UP:
            raise Halt


class _Trap(partial[None]):
    """A trace function that no traceback keeps alive."""


@lru_cache(maxsize=4096)
def _jumps_to_itself(code: CodeType) -> bool:
    """As `while True: pass` does. Python 3.11 reports no line while it spins there."""
    return any(
        instruction.opcode in dis.hasjrel and instruction.argval == instruction.offset
        for instruction in dis.get_instructions(code)
    )
