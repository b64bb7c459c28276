"""The two ways into the ui: `Printer` shows blocks, and `interact` holds a conversation."""

import sys
from collections.abc import Iterable
from typing import TextIO

from txshell.i18n import render
from txshell.protocol.quoting import printable
from txshell.shell.activity import Activity
from txshell.shell.blocks import Block, Comment, Echo, Note, Output
from txshell.shell.core import Preferences
from txshell.shell.stage import Stage


class Printer:
    """With `as_transcript`, all that is no command or reply is printed as a comment."""

    def __init__(
        self,
        preferences: Preferences,
        *,
        plain: bool = False,
        as_transcript: bool = False,
        stream: TextIO | None = None,
    ) -> None:
        self._preferences = preferences
        self._margin = "# " if as_transcript else "| "
        self._stream = stream or sys.stdout

    def show(self, blocks: Iterable[Block]) -> None:
        language = self._preferences.language
        for block in blocks:
            if isinstance(block, Echo):
                lines = [block.prompt + block.line]
            elif isinstance(block, Output | Comment):
                lines = [block.text]
            else:
                texts = [getattr(block, "text", "")]
                lines = [
                    self._margin + line
                    for text in texts
                    if text
                    for line in render(text, language).split("\n")
                ]
                for row in getattr(block, "rows", ()):
                    lines.append(
                        self._margin
                        + "  ".join(
                            str(cell) if isinstance(cell, float) else render(cell, language)
                            for cell in row
                        )
                    )
            for line in lines:
                print(printable(line), file=self._stream)
            if isinstance(block, Note) and block.details:
                self.show([block.details])


def interact(activity: Activity, *, plain: bool = False, panes: tuple[str, ...] = ()) -> None:
    """Run `activity` to its end: in the panes if any are named, else at the scrolling prompt."""
    stage = Stage(activity)
    printer = Printer(stage.shell.preferences, plain=plain)
    printer.show(stage.start())
    while not stage.finished and (line := sys.stdin.readline()):
        printer.show(stage.submit(line))
    printer.show(stage.close())
