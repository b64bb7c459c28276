"""The shell's own settings, its help, and the way out."""

from typing import TYPE_CHECKING

from txshell.errors import UserError
from txshell.i18n import LANGUAGES, language_named, msg
from txshell.protocol.replies import to_bytes
from txshell.shell.blocks import Block, Heading, Note, Prose, ShowPanes, Table
from txshell.shell.help import command_help
from txshell.shell.meta import Topic, meta_command, one_of
from txshell.shell.names import pane_names

if TYPE_CHECKING:
    from txshell.shell.core import Shell

_TITLES = {
    Topic.ACTIVITY: msg("Here and now"),
    Topic.CLIENTS: msg("Clients"),
    Topic.LOOKING: msg("What Redis hides"),
    Topic.TIME: msg("Time"),
    Topic.LABS: msg("Labs (simulations)"),
    Topic.COURSE: msg("Learning"),
    Topic.SHELL: msg("The shell"),
}


@meta_command(":help [NAME ...]", msg("List these commands, or explain one."), Topic.SHELL)
def show_help(shell: "Shell", *words: str) -> list[Block]:
    if words:
        command = shell.commands.get(":" + words[0].lower().removeprefix(":"))
        if command:
            return [Heading(command.usage), Prose(command.summary)]
        return command_help(tuple(map(to_bytes, words)))
    blocks: list[Block] = []
    # The activity's own come last, so that they are still on the screen.
    for topic in sorted(Topic, key=lambda topic: topic is Topic.ACTIVITY):
        rows = [(c.usage, c.summary) for c in shell.commands.values() if c.topic is topic]
        if rows:
            blocks.append(Table((), rows, _TITLES[topic]))
    guide = msg("`B> GET k` sends as client B. `help` lists the Redis commands.")
    return [*blocks, Prose(guide)]


@meta_command(":split [NAME ...]", msg("Show the clients side by side, or go back."), Topic.CLIENTS)
def split(shell: "Shell", *names: str) -> list[Block]:
    return [ShowPanes(pane_names(names) if names else ())]


@meta_command(":lang [en | zh]", msg("Switch between English and Chinese."), Topic.SHELL)
def set_language(shell: "Shell", name: str | None = None) -> list[Block]:
    other = next(code for code in LANGUAGES if code != shell.preferences.language)
    language = language_named(name) if name else other
    if language is None:
        raise UserError(msg("The languages are `en` and `zh`."))
    shell.preferences.language = language
    return [Note(msg("txshell now speaks English."), automatic=not shell.preferences.interactive)]


@meta_command(
    ":notes [on | off]", msg("Show or hide the automatic notes."), Topic.LOOKING, scriptable=True
)
def set_notes(shell: "Shell", setting: str | None = None) -> list[Block]:
    preferences = shell.preferences
    preferences.notes = one_of(setting, "on", "off") == "on" if setting else not preferences.notes
    if not preferences.interactive:
        return []
    if preferences.notes:
        return [Note(msg("Notes are on."))]
    return [Note(msg("Notes are off. `:why` still explains when asked."))]


@meta_command(":quit", msg("Leave. Ctrl-D does the same."), Topic.SHELL)
def leave(shell: "Shell") -> list[Block]:
    shell.has_quit = True
    return []
