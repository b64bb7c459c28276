"""The server: it takes one command at a time, and queues it or runs it to the end."""

from collections.abc import Callable
from random import Random
from typing import TypeAlias

from txshell.engine import commands as _commands  # noqa: F401  (declares them all)
from txshell.engine import transactions
from txshell.engine.call import Call
from txshell.engine.client import Client
from txshell.engine.events import Effect, Ran, Refusal, Refused, Step, UnknownCommand
from txshell.engine.failures import CommandError, OwnError
from txshell.engine.journal import Journal
from txshell.engine.keyspace import Keyspace
from txshell.engine.lookup import NoSuchCommand, look_up
from txshell.engine.lua.cache import ScriptCache
from txshell.engine.registry import Command
from txshell.protocol.replies import Argv, Error, Reply, for_protocol

# A further check before a command is queued or run. It refuses by raising CommandError.
Gate: TypeAlias = Callable[[Client, Command, Argv], None]


class Engine:
    """Equal inputs give equal steps, and the whole of it can be pickled. Undo relies on both."""

    def __init__(self, now: int = 0) -> None:
        self.now = now
        self.journal = Journal()
        self.keyspace = Keyspace(self.journal)
        self.clients: dict[str, Client] = {}
        self.gates: list[Gate] = []
        self.connections_made = 0
        self.random_draws = 0
        self.scripts = ScriptCache()
        self.interrupted = False  # set from outside, to stop the scripts of the current step

    def connect(self, name: str) -> Client:
        self.connections_made += 1
        client = self.clients[name] = Client(name, self.connections_made)
        return client

    def disconnect(self, client: Client) -> None:
        transactions.abandon(self, client)
        del self.clients[client.name]

    def advance(self, now: int) -> None:
        """Move the clock. What expires waits in the journal for the next step."""
        self.now = now
        self.keyspace.expire(now)

    def random(self) -> Random:
        """A generator for one command. A counter is all the state that randomness leaves."""
        self.random_draws += 1
        return Random(self.random_draws)

    def execute(self, client: Client, argv: Argv, now: int, number: int = 0) -> Step:
        if now != self.now:
            self.advance(now)
        self.interrupted = False
        journal = self.journal
        journal.step, journal.client, journal.sent = number, client.name, argv
        database, in_transaction = client.database, client.queue is not None
        reply = for_protocol(self._dispatch(client, argv), client.protocol)
        step = Step(number, client.name, argv, now, database, in_transaction, reply)
        if client.closing:
            self.disconnect(client)
        step.written, step.events, step.effects = journal.take()
        return step

    def _dispatch(self, client: Client, argv: Argv) -> Reply:
        try:
            command = look_up(argv)
            if client.queue is not None and not command.queueable:
                raise CommandError("ERR Command not allowed inside a transaction")
            for gate in self.gates:
                gate(client, command, argv)
        except CommandError as failure:
            error = self._reply_for(failure, argv)
            if isinstance(failure, OwnError) and failure.kind is Refusal.NOT_SIMULATED:
                return error  # Redis would have queued it, so it spoils nothing
            return transactions.reject(self, client, argv, error)
        if client.queue is not None and not command.immediate:
            return transactions.enqueue(client.queue, argv, self.journal.step)
        return self._run(client, command, argv, nested=False)

    def run_nested(self, client: Client, argv: Argv) -> Ran:
        """Run a command, already looked up once, as a part of an EXEC or a script."""
        journal = self.journal
        outer, writes_before, events_before = (
            journal.running,
            len(journal.written),
            len(journal.events),
        )
        reply = for_protocol(self._run(client, look_up(argv), argv, nested=True), client.protocol)
        journal.running = outer
        written, events = journal.written[writes_before:], journal.events[events_before:]
        return Ran(argv, reply, tuple(written), tuple(events))

    def _run(self, client: Client, command: Command, argv: Argv, nested: bool) -> Reply:
        journal = self.journal
        journal.running, writes_before = argv, len(journal.written)
        call = Call(self, client, self.keyspace[client.database], argv, nested)
        try:
            reply = command.handler(call, *argv[command.name_length :])
        except CommandError as failure:
            reply = self._reply_for(failure, argv)
        if self.keyspace.edited:
            self.keyspace.drop_emptied()
        if call.logged is not None:
            journal.effects += [Effect(call.db.index, logged) for logged in call.logged]
        elif len(journal.written) > writes_before:
            journal.effects.append(Effect(call.db.index, argv))
        return reply

    def _reply_for(self, failure: CommandError, argv: Argv) -> Error:
        if isinstance(failure, OwnError):
            self.journal.events.append(Refused(failure.kind))
        elif isinstance(failure, NoSuchCommand):
            self.journal.events.append(UnknownCommand(argv[0]))
        return failure.reply
