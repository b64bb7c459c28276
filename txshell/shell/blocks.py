"""What the shell hands to a front end: things to show, and a few requests.

A plain `str` in a block may be a user's data. Front ends make it printable, and never read
markup in it. In our own sentences and in `Prose`, `backticks` mark code and **stars** stress.
"""

from collections.abc import Sequence
from dataclasses import field
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias

from txshell.i18n import Text
from txshell.records import record

if TYPE_CHECKING:
    from txshell.shell.activity import Activity


@record
class Echo:
    """A line as a transcript has it. `typed` says that the user has just typed it at a prompt."""

    client: str | None
    prompt: str
    line: str
    step: int | None = None
    typed: bool = False


@record
class Output:
    """Exactly what redis-cli would print."""

    client: str
    text: str
    unasked: bool = False  # it answers no command of this step, as MONITOR's lines do not


@record
class Note:
    """txshell's own remark. An `automatic` one was not asked for, and `:notes off` hides it."""

    text: Text
    client: str | None = None
    automatic: bool = False
    details: "Table | Code | None" = None


@record
class StateNote(Note):
    """Keys, watches or queues as they stand. The panes leave it out, as their inspector has it."""


@record
class Received(Note):
    """What a real server sent unasked. A transcript holds it as a note, and a pane as a reply."""

    output: Output = field(kw_only=True)


@record
class Problem:
    """The user's mistake."""

    text: Text


@record
class Comment:
    """A transcript's comment, with its `#`."""

    text: str


@record
class Heading:
    text: Text


@record
class Prose:
    """Paragraphs parted by blank lines, with `- ` lists and ``` fences, to be wrapped."""

    text: Text


@record
class Code:
    """Lines to show as they are."""

    text: Text
    language: Literal["transcript", "python", "text"] = "transcript"


@record
class Table:
    """Without `columns` it has no header. Cells may hold several lines."""

    columns: Sequence[Text]
    rows: Sequence[Sequence[Text]]
    title: Text = ""


@record
class Bars:
    """Rows of a label, a share from 0 to 1, and the figure to print beside the bar."""

    rows: Sequence[tuple[Text, float, Text]]
    title: Text = ""


@record
class Task:
    """What the learner is asked to do now."""

    text: Text


@record
class Verdict:
    """The text says it in words too; `passed` only adds the colour."""

    passed: bool
    text: Text


@record
class Begin:
    """Hand the prompt to `activity` until it is done. The `Stage` sees to this one."""

    activity: "Activity"


@record
class ShowPanes:
    """Go to the panes with these clients or, with none, to the other view of the two."""

    clients: tuple[str, ...] = ()


@record
class ClearScreen:
    pass


@record
class EditFile:
    """Give the terminal to the user's editor."""

    path: Path


Shown: TypeAlias = (
    Echo
    | Output
    | Note
    | Problem
    | Comment
    | Heading
    | Prose
    | Code
    | Table
    | Bars
    | Task
    | Verdict
)
Request: TypeAlias = Begin | ShowPanes | ClearScreen | EditFile
Block: TypeAlias = Shown | Request


def gist(blocks: Sequence[Block]) -> list[Block]:
    """The task and what it asks about, without what came before it or the advice on answering."""
    tasks = [at for at, block in enumerate(blocks) if isinstance(block, Task)]
    return [block for block in blocks[tasks[0] :] if not isinstance(block, Note)] if tasks else []
