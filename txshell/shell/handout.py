"""The timeline as a transcript that plays back the same."""

from collections.abc import Iterator

from txshell.engine.events import Step
from txshell.i18n import msg, render
from txshell.protocol.layout import format_reply
from txshell.protocol.quoting import format_command
from txshell.protocol.secrets import masked
from txshell.protocol.transcript import format_prompt
from txshell.session.core import Session
from txshell.session.timeline import Entry
from txshell.shell.blocks import Comment, Echo, Output

_GIVES_A_DEADLINE = frozenset({b"PXAT", b"PEXPIREAT"})  # in effects, every expiry is one of these


def transcript_of(session: Session, language: str) -> Iterator[Echo | Output | Comment]:
    """Once a key has a deadline, the real time that passed between steps is written as `:sleep`."""
    timeline = session.timeline
    if timeline.forgotten:
        lost = msg("The first {count} steps are no longer kept.", count=timeline.forgotten)
        yield Comment("# " + render(lost, language))
    has_deadlines, last_time = False, 0
    for entry in timeline:
        yield from map(Comment, timeline.comments.get(entry.number, ()))
        is_sleep = not isinstance(entry, Step) and entry.line.startswith(":sleep")
        if has_deadlines and entry.time > last_time:
            seconds = f"{(entry.time - last_time) / 1000:.3f}".rstrip("0").rstrip(".")
            yield Echo(None, "", f":sleep {seconds}", entry.number if is_sleep else None)
        if not (is_sleep and has_deadlines):
            yield from _blocks(entry)
        last_time = entry.time
        has_deadlines = has_deadlines or _sets_a_deadline(entry)
    yield from map(Comment, timeline.comments.get(timeline.position + 1, ()))


def _blocks(entry: Entry) -> Iterator[Echo | Output]:
    client = entry.client
    prompt = format_prompt(client, entry.database, entry.in_transaction) if client else ""
    if isinstance(entry, Step):
        yield Echo(client, prompt, format_command(masked(entry.argv)), entry.number)
        yield Output(entry.client, format_reply(entry.reply, entry.argv))
    else:
        yield Echo(client, prompt, entry.line, entry.number)


def _sets_a_deadline(entry: Entry) -> bool:
    effects = entry.effects if isinstance(entry, Step) else ()
    return any(not _GIVES_A_DEADLINE.isdisjoint(effect.argv) for effect in effects)
