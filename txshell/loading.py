"""Loading code quickly, since someone is waiting for a prompt."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def loading_code() -> Iterator[None]:
    """Imports make many objects and no garbage, so collecting meanwhile only costs time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
