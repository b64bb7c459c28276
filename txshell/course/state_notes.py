"""The data that a task is about, shown before the learner begins and on `:task`."""

from txshell.i18n import Text
from txshell.shell import inspection
from txshell.shell.blocks import Block, StateNote, Table
from txshell.shell.core import Shell

_ROWS_SHOWN = 12


def state_notes(shell: Shell, title: Text) -> list[Block]:
    keys = inspection.keys_table(shell.session, _ROWS_SHOWN)
    tables = (
        Table(keys.columns[1:], [row[1:] for row in keys.rows]),  # without the mark of change
        inspection.watches_table(shell.session, _ROWS_SHOWN),
        inspection.queue_table(shell.session, _ROWS_SHOWN),
    )
    filled = [table for table in tables if table.rows]
    return [StateNote("" if at else title, details=table) for at, table in enumerate(filled)]
