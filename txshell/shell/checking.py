"""The replies written in a transcript against the true ones."""

from collections.abc import Iterable

from txshell.i18n import msg
from txshell.protocol.transcript import Typed
from txshell.shell.blocks import Block, Code, Echo, Note, Output


def difference(typed: Typed, blocks: list[Block], file: object) -> list[Block]:
    """Nothing, if `blocks` hold the reply that `typed` expects."""
    outputs = [block.text for block in blocks if isinstance(block, Output)]
    true = _significant("\n".join(outputs).split("\n"))
    if not outputs or true == _significant(typed.expected):
        return []
    echo = next(block for block in blocks if isinstance(block, Echo))
    heading = msg(
        "{file}:{line}: the reply differs (- written, + true)", file=str(file), line=typed.line
    )
    lines = [echo.prompt + echo.line]
    lines += [f"- {line}" for line in typed.expected] + [f"+ {line}" for line in true]
    return [Note(heading, details=Code("\n".join(lines), "text"))]


def _significant(lines: Iterable[str]) -> list[str]:
    return [line.rstrip() for line in lines if line.strip()]
