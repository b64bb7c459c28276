"""Running a Lua file, as `redis-cli --eval` does."""

from typing import TYPE_CHECKING

from txshell.engine.lua.limits import MAX_SCRIPT_BYTES
from txshell.errors import UserError
from txshell.files import read_text, with_home
from txshell.i18n import msg
from txshell.protocol.replies import to_bytes
from txshell.shell.blocks import Block, Note
from txshell.shell.meta import Topic, meta_command

if TYPE_CHECKING:
    from txshell.shell.core import Shell


@meta_command(
    ":eval FILE [KEY ...] [, ARG ...]",
    msg("Run a Lua file with EVAL. A comma, standing alone, parts the keys from the arguments."),
    Topic.SHELL,
)
def evaluate_file(shell: "Shell", file: str, *words: str) -> list[Block]:
    if file == "-":
        raise UserError(msg("`:eval` needs the name of a file."))
    source = read_text(with_home(file), MAX_SCRIPT_BYTES)
    key_count = words.index(",") if "," in words else len(words)
    keys, arguments = words[:key_count], words[key_count + 1 :]
    blocks = shell.send(tuple(map(to_bytes, ("EVAL", source, str(key_count), *keys, *arguments))))
    stuck = next((key for key in keys if "," in key or "，" in key), None)
    if stuck and not arguments:
        hint = msg(
            "`{word}` was sent as a key. Arguments come after a plain `,` with a space each side.",
            word=stuck,
        )
        blocks.append(Note(hint, shell.current, automatic=True))
    return blocks
