"""Slow work on a thread, so that Ctrl-C is heard even while Lua or a real server is busy."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread
from typing import TypeVar

from txshell.shell.blocks import Block
from txshell.shell.stage import Stage

POLL_SECONDS = 0.1

T = TypeVar("T")


def in_background(work: Callable[[], T]) -> Future[T]:
    """On a daemon thread: a pool's thread, still waiting for input, would hold up the exit."""
    future: Future[T] = Future()

    def run() -> None:
        future.set_running_or_notify_cancel()
        try:
            future.set_result(work())
        except BaseException as error:  # raised again by whoever takes the result
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future


def interruptibly(stage: Stage, work: Callable[[], list[Block]]) -> list[Block]:
    future = in_background(work)
    while not future.done():
        try:
            wait([future], POLL_SECONDS)
        except KeyboardInterrupt:
            stage.interrupt()
    return future.result()
