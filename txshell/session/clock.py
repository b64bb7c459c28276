"""A session's time, in milliseconds since 1970."""

import time

# Where a clock that does not follow real time starts, so that a script always prints the same.
FIXED_START = 1_767_225_600_000  # 2026-01-01 00:00 UTC


class Clock:
    def __init__(self, *, running: bool = False) -> None:
        self.running = running
        self.set(FIXED_START)
        if running:  # not rounded yet, or it could be a millisecond behind a real client's clock
            self._nanoseconds = time.time_ns()

    def now(self) -> int:
        passed = time.monotonic_ns() - self._set_at if self.running else 0
        return (self._nanoseconds + passed) // 1_000_000

    def set(self, now: int) -> None:
        self._nanoseconds, self._set_at = now * 1_000_000, time.monotonic_ns()

    def follow_real_time(self, running: bool) -> None:
        self.set(self.now())
        self.running = running
