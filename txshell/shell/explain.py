"""Why a reply was what it was, told from the step's events."""

from collections.abc import Iterator, Sequence

from txshell.engine.events import (
    Event,
    KeyExpired,
    Misuse,
    Misused,
    Pushed,
    QueueSpoiled,
    Ran,
    Refusal,
    Refused,
    ScriptHeld,
    ScriptRan,
    Step,
    TransactionAborted,
    TransactionDiscarded,
    TransactionRan,
    TransactionRefused,
    UnknownCommand,
    WatchBroken,
)
from txshell.engine.registry import COMMANDS, command_named
from txshell.errors import closest
from txshell.i18n import Text, code, msg, plural, sentences
from txshell.protocol.layout import format_reply
from txshell.protocol.quoting import readable_text
from txshell.protocol.replies import QUEUED, Error, Reply, to_text
from txshell.session.core import Session
from txshell.session.timeline import Interlude
from txshell.shell.blocks import Block, Code, Note, Table
from txshell.shell.lab_notes import lab_account
from txshell.shell.meta import META_COMMANDS
from txshell.shell.wording import (
    ELLIPSIS,
    brief_command,
    brief_reply,
    brief_word,
    entry_line,
    key_list,
    shorten,
)

_BRIEF_ROWS, _FULL_ROWS = 8, 200

_MISUSES = {
    Misuse.NESTED_MULTI: msg(
        "Transactions do not nest. The open one goes on, and its queue is not spoiled."
    ),
    Misuse.WATCH_INSIDE_MULTI: msg(
        "WATCH belongs before MULTI, so this one watches nothing. The queue is not spoiled, and"
        " EXEC will still run it. (Valkey 9 spoils it.)"
    ),
    Misuse.EXEC_WITHOUT_MULTI: msg(
        "This connection has no open transaction. Any watches that it has stay."
    ),
    Misuse.DISCARD_WITHOUT_MULTI: msg(
        "This connection has no queue to throw away, and DISCARD cannot undo what has run."
    ),
}
_REFUSALS = {
    Refusal.NOT_SIMULATED: msg(
        "That error is txshell's, not Redis's: this is real Redis that txshell does not simulate."
        " `--connect` can run it. An open transaction stays as it was."
    ),
    Refusal.WOULD_BLOCK: msg(
        "That error is txshell's: Redis would make this client wait. `--connect` can run it."
    ),
    Refusal.LIMIT: msg("That error is txshell's own limit. Redis would have gone further."),
    Refusal.WAITING: msg(
        "That error is txshell's: a client sends nothing while it waits for a reply. Use another."
    ),
    Refusal.INTERRUPTED: msg("That error is txshell's: you stopped the command with Ctrl-C."),
}
_ERRORS = {
    "WRONGTYPE": msg("The key holds another type than this command works on; `:keys` shows which."),
    "ERR value is not an integer": msg(
        "The stored value, or an argument, is not a whole number that fits in 64 bits."
    ),
    "ERR wrong number of arguments": msg("The command has too few or too many arguments."),
    "ERR syntax error": msg("An option is unknown, misplaced or at odds with another."),
    "NOSCRIPT": msg("The server's cache has no script with that digest. Send it again with EVAL."),
    "TXSHELL the script was stopped": msg("`:busy on` shows what Redis does with such a script."),
    "READONLY": msg("This client is connected to a replica. Writes go to the primary."),
    "BUSY ": msg("Another client's script has run too long, and is running still."),
    "UNKILLABLE": msg("Stopping the script now would leave half of its writes, so Redis will not."),
}


def notes_on(step: Step, session: Session) -> list[Block]:
    """The short notes that follow a reply unasked."""
    found = [*_accounts(step, session, _BRIEF_ROWS)] if step.events else []
    found += [(text, None) for text in _readable_strings(step.reply)]
    return [Note(text, step.client, True, details) for text, details in found]


def notes_on_interlude(interlude: Interlude) -> list[Block]:
    expired = [event.key for event in interlude.events if isinstance(event, KeyExpired)]
    texts: list[Text] = [msg("Expired: {keys}.", keys=key_list(expired))] if expired else []
    for event in interlude.events:
        if isinstance(event, TransactionDiscarded):
            texts.append(_discarded(event))
    notes = [Note(text, interlude.client, automatic=True) for text in texts]
    return [*notes, *pushed_in(interlude.events)]


def pushed_in(events: Sequence[Event]) -> list[Block]:
    """Messages answer no command, so they are shown as notes, which a transcript can hold."""
    return [_pushed(event) for event in events if isinstance(event, Pushed)]


def _pushed(event: Pushed) -> Note:
    received = msg("{client} received:", client=event.client)
    skipped = msg("Earlier messages left out: {count}.", count=event.skipped)
    lines = Code("\n".join(map(format_reply, event.messages)), "text")
    return Note(sentences(skipped if event.skipped else "", received), event.client, details=lines)


def explain_in_full(step: Step, session: Session) -> list[Block]:
    """All that can be said about a step, for `:why`."""
    title = msg("Step {step}: `{line}`", step=step.number, line=entry_line(step))
    found = [*_accounts(step, session, _FULL_ROWS), *_background(step)]
    return [Note(text, step.client, details=details) for text, details in [(title, None), *found]]


Account = tuple[Text, Table | None]


def _accounts(step: Step, session: Session, rows: int) -> Iterator[Account]:
    """What went wrong, if anything did."""
    for event in dict.fromkeys(event for event in step.events if isinstance(event, Refused)):
        yield _REFUSALS[event.kind], None
    for other in step.events:
        if account := _account(other, step, session, rows):
            yield account


def _account(event: Event, step: Step, session: Session, rows: int) -> Account | None:
    match event:
        case TransactionAborted():
            return _aborted(event, step.client, session.is_local), None
        case TransactionRefused(spoiler=spoiler):
            return _refused(spoiler, step), None
        case TransactionRan(results=results) if any(map(_failed, results)):
            return _partly_failed(results, session.is_local), _results_table(results, rows)
        case ScriptRan(stopped=True):
            return _script_stopped(event), _results_table(event.calls, rows)
        case QueueSpoiled():
            return msg(
                "That spoiled the queue: EXEC will run none of it. DISCARD starts over."
            ), None
        case Misused(kind):
            return _MISUSES[kind], None
        case UnknownCommand():
            return (suggestion, None) if (suggestion := _suggestion(step)) else None
    return (text, None) if (text := lab_account(event, step)) else None


def _aborted(event: TransactionAborted, client: str, cause_is_known: bool) -> Text:
    if not cause_is_known:
        return msg(
            "ABORTED: nothing ran, because a watched key ({keys}) was written or expired."
            " A real server does not say which, or by whom.",
            keys=key_list(event.watched),
        )
    reasons = [_break_reason(broken, client) for broken in event.breaks[:3]]
    return sentences(msg("ABORTED: nothing ran."), *reasons)


def _break_reason(broken: WatchBroken, watcher: str) -> Text:
    key, cause = brief_word(broken.key), broken.cause
    if cause is None:
        return msg("The watched key `{key}` expired.", key=key)
    command: Text = code(brief_command(cause.argv))
    if cause.within:
        command = msg("{command}, inside {outer}", command=command, outer=to_text(cause.within))
    if cause.client == watcher:
        return msg(
            "{client}'s own write touched the watched key `{key}` at step {step}: {command}.",
            client=watcher,
            key=key,
            step=cause.step,
            command=command,
        )
    return msg(
        "{client} wrote the watched key `{key}` at step {step}: {command}.",
        client=cause.client,
        key=key,
        step=cause.step,
        command=command,
    )


def _refused(spoiler: QueueSpoiled, step: Step) -> Text:
    if spoiler.argv == step.argv:
        return msg("Nothing ran: EXEC itself was refused, and that ended the transaction.")
    return msg(
        "Nothing ran: step {step}, `{command}`, was refused and spoiled the transaction.",
        step=spoiler.step,
        command=brief_command(spoiler.argv),
    )


def _failed(ran: Ran) -> bool:
    return isinstance(ran.reply, Error)


def _kept_writes(commands: Sequence[Ran]) -> Text:
    written = dict.fromkeys(key for ran in commands for key in ran.written)
    if not written:
        return msg("Nothing was written.")
    return msg("There is no rollback: what was written to {keys} stays.", keys=key_list(written))


def _partly_failed(results: Sequence[Ran], writes_are_known: bool) -> Text:
    failed = msg(
        "EXEC ran the whole queue, and {failed} of {total} failed.",
        failed=sum(map(_failed, results)),
        total=len(results),
    )
    if not writes_are_known:
        return sentences(failed, msg("There is no rollback: whatever was written stays."))
    return sentences(failed, _kept_writes(results))


def _script_stopped(script: ScriptRan) -> Text:
    stopped = msg("The script stopped at that error, and the rest of it never ran.")
    if script.call_count > len(script.calls):
        return sentences(stopped, msg("There is no rollback: what it had written stays."))
    return sentences(stopped, _kept_writes(script.calls))


def _results_table(commands: Sequence[Ran], most: int) -> Table | None:
    """Where they do not all fit, the failures are the ones to keep."""
    numbered = list(enumerate(commands, 1))
    kept = sorted(sorted(numbered, key=lambda pair: not _failed(pair[1]))[:most])
    rows: list[Sequence[Text]] = [
        (f"{number})", brief_command(ran.argv, 40), brief_reply(ran.reply, 2), _outcome(ran))
        for number, ran in kept
    ]
    if len(commands) > most:
        rows.append(("", ELLIPSIS, "", ""))
    return Table((), rows) if rows else None


def _outcome(ran: Ran) -> Text:
    if _failed(ran):
        return msg("FAILED")
    return msg("stays") if ran.written else ""


def _discarded(event: TransactionDiscarded) -> Text:
    if not event.queue:
        return msg("The transaction was discarded, with nothing queued.")
    return plural(
        len(event.queue),
        "The transaction was discarded: its queued command never ran.",
        "The transaction was discarded: {count} queued commands never ran.",
    )


def _suggestion(step: Step) -> Text | None:
    word = to_text(step.argv[0])
    own = ":" + word.lower()
    if own in META_COMMANDS or own in (":hint", ":solution", ":task", ":retry", ":skip"):
        return msg("Did you mean `{guess}`?", guess=own)
    names = [to_text(name) for name in COMMANDS]
    if any(name.startswith(word.upper() + " ") for name in names):
        word = to_text(b" ".join(step.argv[:2]))
    guess = closest(word.upper(), names)
    if guess in (None, word.upper()):  # a real server may lack a command that we have
        return None
    return msg("Did you mean `{guess}`?", guess=guess)


def _readable_strings(reply: Reply) -> list[Text]:
    strings = _strings_in(reply)
    texts = [shorten(text, 60) for data in strings if (text := readable_text(data))]
    return [msg("As text: {text}", text="  ".join(texts[:_BRIEF_ROWS]))] if texts else []


def _strings_in(reply: object) -> Iterator[bytes]:
    if isinstance(reply, bytes):
        yield reply
    elif isinstance(reply, list | tuple):
        for item in reply[:100]:
            yield from _strings_in(item)
    elif inner := getattr(reply, "pairs", None) or getattr(reply, "items", None):
        yield from _strings_in(inner)


def _background(step: Step) -> Iterator[Account]:
    """What is worth saying when asked, though nothing may have gone wrong."""
    if step.reply == QUEUED and step.in_transaction:
        yield (
            msg("Only its name and argument count were checked. It will run at EXEC, not before."),
            None,
        )
    elif ran := step.event(TransactionRan):
        if not any(map(_failed, ran.results)):
            clean = msg("EXEC ran the whole queue with nobody in between, one reply to a command.")
            yield clean, _results_table(ran.results, _FULL_ROWS)
        if ran.watched:
            yield (
                msg(
                    "Nothing had written {keys} since WATCH. The watch is over now.",
                    keys=key_list(ran.watched),
                ),
                None,
            )
    elif aborted := step.event(TransactionAborted):
        dropped = [
            (brief_command(queued.argv), msg("never ran")) for queued in aborted.queue[:_FULL_ROWS]
        ]
        advice = msg("EXEC ended the watches too. To try again, WATCH, read and queue afresh.")
        yield advice, Table((), dropped) if dropped else None
    elif refused := step.event(TransactionRefused):
        yield msg("Its error was: {error}", error=refused.spoiler.error.text), None
    elif discarded := step.event(TransactionDiscarded):
        yield _discarded(discarded), None
    elif (script := step.event(ScriptRan)) and not (script.stopped or step.event(ScriptHeld)):
        yield (
            msg("The script ran to its end as one step."),
            _results_table(script.calls, _FULL_ROWS),
        )
    else:
        yield from ((text, None) for text in _about_command(step))
    for event in step.events:
        if isinstance(event, WatchBroken) and event.cause:
            yield (
                msg(
                    "It broke {client}'s watch on `{key}`: its next EXEC will answer nil.",
                    client=event.watcher,
                    key=brief_word(event.key),
                ),
                None,
            )


def _about_command(step: Step) -> Iterator[Text]:
    command = command_named(step.argv)
    if command:
        yield sentences(code(command.syntax), command.summary)
    if isinstance(step.reply, Error):
        yield from (text for start, text in _ERRORS.items() if step.reply.text.startswith(start))
        if step.event(UnknownCommand):
            yield msg("Redis has no command of that name.")
    if step.written:
        yield msg("It wrote {keys}.", keys=key_list(dict.fromkeys(step.written)))
