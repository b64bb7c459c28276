"""Ways to put lines through txshell."""

import subprocess
import sys
from pathlib import Path

from txshell.protocol.transcript import Typed, read_transcript
from txshell.shell.blocks import Echo, Output
from txshell.shell.core import Preferences, Shell

ROOT = Path(__file__).parents[2]
TXSHELL = [sys.executable, "-m", "txshell"]


def play(script, shell=None):
    """The transcript that a shell gives for `script`, without comments or notes."""
    shell = shell or Shell(preferences=Preferences(interactive=False))
    lines = []
    for item in read_transcript(script):
        for block in shell.submit(item) if isinstance(item, Typed) else ():
            if isinstance(block, Echo):
                lines.append(block.prompt + block.line)
            elif isinstance(block, Output):
                lines.append(block.text)
    return "\n".join(lines) + "\n"


def txshell(*arguments, stdin="", **settings):
    """Run the real program through pipes."""
    command = [*TXSHELL, *map(str, arguments)]
    return subprocess.run(
        command, input=stdin, capture_output=True, encoding="utf-8", timeout=120, **settings
    )
