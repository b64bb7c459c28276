"""One ordering, played step by step on a session, with none of the search's short cuts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from txshell.engine.core import Engine
from txshell.engine.events import Step
from txshell.engine.snapshot import freeze_data, thaw_data
from txshell.i18n import msg
from txshell.protocol.replies import Argv
from txshell.race.bounds import MAX_STEPS
from txshell.race.program import Exchange, Program
from txshell.race.runner import Raised, Returned, Sending, Stop
from txshell.race.serving import continues_step, sender, serve
from txshell.race.sources import Place
from txshell.race.staleness import Read, Stale, gone_stale, reads_after
from txshell.session.core import Session


@dataclass(frozen=True, slots=True)
class Turn:
    client: str
    place: Place
    steps: Sequence[Step]  # one command, or MULTI to EXEC
    exchanges: Sequence[Exchange]
    then: Stop
    stale: Sequence[Stale]  # what others had read, and this turn changed
    reads: Sequence[Read]  # what is still true after it

    @property
    def step_number(self) -> int:
        """On the session's timeline. For a transaction, that of its EXEC."""
        return self.steps[-1].number


@dataclass(frozen=True, slots=True)
class Ending:
    """`client` is the one that raised, or None when it came to `check`."""

    failure: Raised | None
    client: str | None = None
    steps: Sequence[Step] = ()  # the check's commands


class Playback:
    """The session must be empty. `setup` is played on it at once, as the first client."""

    def __init__(self, program: Program, session: Session, max_steps: int = MAX_STEPS) -> None:
        self.program = program
        self.session = session
        self.turns: list[Turn] = []
        self._max_steps = max_steps
        first = program.names[0]
        program.set_up(session.send, first)
        self.leave_connections()
        self.set_up_position = session.timeline.position
        self.beginnings = {name: program.replay(name, ()) for name in program.names}

    def leave_connections(self) -> None:
        """Close the connections that the next function could tell from new ones."""
        for name, client in list(self.session.backend.clients.items()):
            if client.database or client.in_transaction or client.watches:
                self.session.disconnect(name)

    def stop_of(self, client: str) -> Stop:
        own = (turn.then for turn in reversed(self.turns) if turn.client == client)
        return next(own, self.beginnings[client])

    @property
    def position(self) -> int:
        """Where the session's timeline should be."""
        return self.turns[-1].step_number if self.turns else self.set_up_position

    @property
    def waiting(self) -> list[str]:
        names = self.program.names
        return [name for name in names if isinstance(self.stop_of(name).status, Sending)]

    @property
    def results(self) -> dict[str, object]:
        statuses = ((name, self.stop_of(name).status) for name in self.program.names)
        return {name: status.value for name, status in statuses if isinstance(status, Returned)}

    def play(self, schedule: Iterable[str]) -> "Playback":
        for client in schedule:
            self.move(client)
        return self

    def move(self, client: str) -> Turn:
        """If the program is at fault, the session is left as it was."""
        try:
            self.turns.append(self._turn_of(client))
        except BaseException:
            self.session.go_to(self.position)
            raise
        return self.turns[-1]

    def take_back(self, count: int) -> list[Turn]:
        undone = self.turns[-count:]
        del self.turns[-count:]
        self.session.go_to(self.position)
        return undone

    def ending(self) -> Ending | None:
        """None while the race is still open. The check runs on a copy of the data."""
        for name in self.program.names:
            if isinstance(status := self.stop_of(name).status, Raised):
                return Ending(status, name)
        if self.waiting:
            return None
        send, steps = sender(self._copy()), []

        def recorded(name: str, argv: Argv) -> Step:
            steps.append(send(name, argv))
            return steps[-1]

        return Ending(
            self.program.check(recorded, self.program.names[0], self.results), None, steps
        )

    def _turn_of(self, client: str) -> Turn:
        history = [past for turn in self.turns if turn.client == client for past in turn.exchanges]
        stop, before = self.stop_of(client), len(history)
        if not isinstance(stop.status, Sending):
            problem = msg("{client} has finished, and has no more to send.", client=client)
            raise stop.status.place.error(problem)
        steps: list[Step] = []
        while isinstance(sending := stop.status, Sending):
            sent = serve(self.session.send, client, sending.request, sending.place)
            steps += sent
            history.append(Exchange(sending, tuple(step.reply for step in sent)))
            stop = self.program.replay(client, history)
            is_open = continues_step(self.session.client(sent[-1].client), sending, stop.status)
            if not is_open or len(history) - before >= self._max_steps:
                break
        reads = self.turns[-1].reads if self.turns else ()
        others = [read for read in reads if read.client != client]
        stale = gone_stale(others, self._copy()) if any(step.written for step in steps) else []
        reads = reads_after(reads, stale, client, len(self.turns) + 1, steps)
        if not isinstance(stop.status, Sending):
            reads = [read for read in reads if read.client != client]
        place = history[-1].sending.place
        return Turn(client, place, steps, history[before:], stop, stale, reads)

    def _copy(self) -> Engine:
        return thaw_data(freeze_data(self.session.local("race").engine))
