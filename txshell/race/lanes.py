"""An ordering as a timeline with a column for each client.

Only one client acts in a row, so its text starts in its column and may run on to the margin.
"""

import reprlib
from collections.abc import Collection, Iterator
from itertools import groupby
from pathlib import Path

from wcwidth import wcwidth

from txshell.engine.events import Step
from txshell.i18n import Text, joined, msg, plural
from txshell.protocol.layout import format_reply
from txshell.protocol.quoting import format_command, printable
from txshell.protocol.replies import Argv, Reply
from txshell.race.playback import Playback, Turn
from txshell.race.runner import Raised, Returned, Sending, Stop
from txshell.race.sources import Place
from txshell.race.staleness import Stale

WIDTH = 76
_GUTTER = 5
_WIDEST_LANE, _ALL_LANES = 24, 28
_MOST_LINES = 4  # for one command, one line of code, or what one step printed

_values = reprlib.Repr()
_values.maxstring = _values.maxother = 60
_values.maxdict = 8


def timeline(playback: Playback, stale: Collection[Stale]) -> Text:
    turns = playback.turns
    names = sorted({turn.client for turn in turns})
    lane = max(2, min(_WIDEST_LANE, _ALL_LANES // max(len(names) - 1, 1)))
    rows: list[Text] = [(" " * _GUTTER + "".join(name.ljust(lane) for name in names)).rstrip()]
    number = 1
    for _, group in groupby(turns, _what_it_shows):
        turn, *repeats = group
        guides = "|".ljust(lane) * names.index(turn.client)
        width = WIDTH - _GUTTER - len(guides)
        lines = list(_turn_lines(turn, playback.program.file, width))
        if turn is next(own for own in turns if own.client == turn.client):
            lines[:0] = output_lines(playback.beginnings[turn.client], width)
        if repeats:
            lines.append(plural(len(repeats), "  and once more", "  and {count} more times"))
        lines += [_stale_line(found) for found in turn.stale if found in stale]
        lines += output_lines(turn.then, width)
        if not isinstance(status := turn.then.status, Sending):
            lines.append(joined(("  ", ending_in_brief(status, width - 2)), ""))
        for index, line in enumerate(lines):
            label = "" if index else str(number)
            rows.append(joined((f"{label:>{_GUTTER - 2}}  {guides}", line), ""))
        number += 1 + len(repeats)
    return joined(rows, "\n")


def _what_it_shows(turn: Turn) -> object:
    exchanges = [(step.client, step.argv, step.reply) for step in turn.steps]
    return exchanges, turn.place, turn.stale, turn.then.printed, type(turn.then.status)


def _turn_lines(turn: Turn, file: str, width: int) -> Iterator[Text]:
    last = turn.steps[-1]
    commands = [command_in_brief(step.argv) for step in turn.steps]
    together = f"{'; '.join(commands)} -> {reply_in_brief(last.reply)}"
    if len(together) <= width:
        yield from wrapped(together, width)
    else:
        for command in commands[:-1]:
            yield from wrapped(command, width)
        yield from wrapped(exchange_in_brief(last), width)
    if last.client != turn.client:
        yield msg("  on another connection, {name}", name=last.client)
    yield from code_lines(turn.place, file, width, "  ")


def code_lines(place: Place, file: str, width: int, indent: str = "") -> list[Text]:
    label = place_label(place, file)
    room = width - len(indent) - len(f"line {place.line}: ")
    room -= 0 if place.file == file else len(Path(place.file).name)
    first, *rest = wrapped(place.code, room)
    heading = msg("{place}: {problem}", place=label, problem=first)
    return [joined((indent, heading), ""), *(f"{indent}  {line}" for line in rest)]


def place_label(place: Place, file: str) -> Text:
    if place.file == file:
        return msg("line {line}", line=place.line)
    return f"{Path(place.file).name}:{place.line}"


def _stale_line(stale: Stale) -> Text:
    return msg(
        "  ! {client}'s value from step {step} goes stale",
        client=stale.read.client,
        step=stale.read.turn,
    )


def output_lines(stop: Stop, width: int) -> Iterator[Text]:
    for warning in stop.warnings:
        yield from _labelled(msg("  warning: "), warning, width)
    for line in stop.printed.splitlines()[:_MOST_LINES]:
        yield from _labelled(msg("  prints: "), line, width)


def ending_in_brief(status: Returned | Raised, width: int = WIDTH) -> Text:
    room = width - len("returns ")
    if isinstance(status, Raised):
        return msg("raises {error}", error=wrapped(status.description, room, 1)[0])
    if status.value is None:
        return msg("finishes")
    return msg("returns {value}", value=wrapped(value_in_brief(status.value), room, 1)[0])


def _labelled(label: Text, text: str, width: int) -> list[Text]:
    first, *rest = wrapped(text, width - len("  warning: "))
    return [joined((label, first), ""), *(f"  {line}" for line in rest)]


def value_in_brief(value: object) -> str:
    return _values.repr(value)


def command_in_brief(argv: Argv) -> str:
    """A script's source or digest would hide its keys and arguments."""
    name = argv[0].upper()
    script_at = 1 if name.startswith(b"EVAL") else 2 if name == b"SCRIPT" else None
    words = list(argv[:50])
    if script_at and len(words) > script_at and len(words[script_at]) > 16:
        words[script_at] = words[script_at].strip()[:8] + b"..."
    return format_command(word[:300] for word in words)


def reply_in_brief(reply: Reply) -> str:
    return " ".join(line.strip() for line in format_reply(reply)[:1000].split("\n"))


def exchange_in_brief(step: Step) -> str:
    return f"{command_in_brief(step.argv)} -> {reply_in_brief(step.reply)}"


def wrapped(text: str, width: int, most: int = _MOST_LINES) -> list[str]:
    """By the terminal's columns, at a space where there is one. The later lines are indented."""
    lines: list[str] = []
    rest = printable(text[:1000]).expandtabs(4).replace("\n", " ")
    while True:
        fits = _fitting(rest, max(width, 16))
        if fits == len(rest):
            return [*lines, rest]
        if len(lines) == most - 1:
            return [*lines, rest[: fits - 3] + "..."]
        space = rest.rfind(" ", fits // 2, fits + 1)
        cut = space if space > 0 else fits
        lines.append(rest[:cut])
        rest = "  " + rest[cut:].lstrip()


def _fitting(text: str, width: int) -> int:
    for count, character in enumerate(text):
        width -= wcwidth(character)
        if width < 0:
            return count
    return len(text)
