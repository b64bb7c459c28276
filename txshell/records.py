"""Values that never change once they are made."""

from dataclasses import dataclass
from typing import TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True)
def record(cls: type[T]) -> type[T]:
    """A dataclass that is frozen for mypy alone.

    Freezing it at run time too would double the cost of making one, and each command makes
    several. It would also slow the start, since every class would compile two more methods.
    """
    return dataclass(slots=True, unsafe_hash=True)(cls)
