"""A played ordering as a transcript, from the set-up to the check's reads."""

from collections.abc import Iterator

from txshell.engine.events import Step
from txshell.i18n import Text, msg, render
from txshell.protocol.layout import format_reply
from txshell.protocol.quoting import format_command, printable
from txshell.protocol.transcript import format_prompt
from txshell.race import lanes
from txshell.race.playback import Playback
from txshell.race.report import harmful_staleness, stale_on_the_timeline
from txshell.race.runner import Sending
from txshell.session.timeline import Entry


def transcript(playback: Playback, headline: Text, language: str) -> str:
    """Ends the playback: the check is played on its session, as a reader would play it."""
    lines = []
    for part in _parts(playback, headline):
        if isinstance(part, Entry):
            lines += _entry_lines(part)
        else:
            lines += [f"# {line}" for line in printable(render(part, language)).split("\n")]
    return "\n".join([*lines, ""])


def _parts(playback: Playback, headline: Text) -> Iterator[Entry | Text]:
    session, turns, file = playback.session, playback.turns, playback.program.file
    stale = harmful_staleness(playback)
    yield headline
    if playback.set_up_position:
        yield msg("The set-up:")
        yield from session.timeline.since(0)[: playback.set_up_position]
    for turn in turns:
        number, place = turn.step_number, lanes.place_label(turn.place, file)
        yield msg("Step {step}, {place}: {code}", step=number, place=place, code=turn.place.code)
        yield from turn.steps
        harmful = (found for found in turn.stale if found in stale)
        yield from (stale_on_the_timeline(playback, found, turn) for found in harmful)
        if not isinstance(status := turn.then.status, Sending):
            yield msg("{client} {ending}", client=turn.client, ending=lanes.ending_in_brief(status))
    ending = playback.ending()
    if ending and ending.steps:
        position = session.timeline.position
        playback.leave_connections()
        for step in ending.steps:
            session.send(step.client, step.argv)
        yield msg("The check:")
        yield from session.timeline.since(position)
    if ending and ending.failure:
        yield lanes.code_lines(ending.failure.place, file, 1000)[0]
        yield ending.failure.description


def _entry_lines(entry: Entry) -> list[str]:
    prompt = format_prompt(entry.client or "", entry.database, entry.in_transaction)
    if isinstance(entry, Step):
        return [prompt + format_command(entry.argv), format_reply(entry.reply, entry.argv)]
    return [prompt + entry.line]
