"""The shell with no lesson in it."""

from txshell import __version__
from txshell.i18n import msg
from txshell.shell.activity import Activity
from txshell.shell.blocks import Block, Prose
from txshell.shell.core import Shell


class FreeShell(Activity):
    def __init__(self, shell: Shell, *, in_panes: bool = False) -> None:
        super().__init__(shell)
        self._in_panes = in_panes

    def start(self) -> list[Block]:
        backend = self.shell.session.backend.description
        lines = (
            msg("**txshell {version}** on {backend}.", version=__version__, backend=backend),
            msg("New here? Type `:learn` to begin the lessons. `:help` lists the rest."),
            msg("Try `WATCH k` in one pane, and `SET k 1` in another.")
            if self._in_panes
            else msg("`B> GET k` sends as a second client, and `:split` shows both."),
        )
        return [Prose(line) for line in lines]
