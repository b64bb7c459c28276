"""One try at a task. The goal alone decides whether it passes; all else here is feedback."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import islice, permutations

from txshell.course.judging.checks import Check, Evidence, Shortfall, first_shortfall
from txshell.course.judging.facts import Fact, RecordingSession
from txshell.course.judging.patterns import Cast, Pattern
from txshell.course.script import Script
from txshell.engine.events import TransactionAborted
from txshell.i18n import Text, msg, render, sentences
from txshell.protocol.transcript import Typed
from txshell.shell.blocks import Block, Note, Verdict
from txshell.shell.core import Preferences, Shell

_MOST_CASTS = 120
_SPARE_STEPS = 3  # beyond the solution's length, before a learner is told what is missing
_MOST_STEPS_SEARCHED = 300  # past this, looking for a way to finish would be felt at the prompt


@dataclass(frozen=True, slots=True)
class Rival:
    after: Pattern
    sends: Script
    times: float  # infinite for a range with no end
    says: Text


@dataclass(frozen=True, slots=True, eq=False)
class Mistake:
    when: Sequence[Check]
    says: Text
    example: Script


@dataclass(frozen=True, slots=True)
class Goal:
    checks: Sequence[Check]
    solutions: Sequence[Script]  # the model one first
    mistakes: Sequence[Mistake] = ()
    rivals: Sequence[Rival] = ()

    @property
    def rival_clients(self) -> set[str]:
        return {name for rival in self.rivals for name in rival.sends.clients}


def recording(shell: Shell) -> RecordingSession:
    assert isinstance(shell.session, RecordingSession)
    return shell.session


def play_as_lesson(script: Script, shell: Shell) -> list[Block]:
    """Play lines that are not the learner's, and leave the learner's prompt where it was."""
    session, current = recording(shell), shell.current
    session.scripted, before = True, session.timeline.position
    try:
        return script.play(shell)
    finally:
        session.scripted, shell.current = False, current
        session.mark_as_scripted(before)


class Attempt:
    """`shell` is on a `RecordingSession`, in the state that the task starts from."""

    def __init__(self, goal: Goal, shell: Shell) -> None:
        self.goal = goal
        self.shell = shell
        self.start = shell.session.timeline.position
        self.passed = False
        self.mistakes_made: list[Mistake] = []
        self._rival_moves: list[tuple[Rival, int]] = []  # each with the position after it
        self._roles = self._free_roles()
        self._steps_left: float | None = None  # found when first needed, as it takes trials
        self._steps_unanswered = 0

    def submit(self, typed: Typed) -> list[Block]:
        before = self.shell.session.timeline.position
        if self._steps_left is None:
            self._steps_left = self._steps_to_finish()
        blocks = self.play(typed)
        if self.passed:
            return blocks
        moves = [fact for fact in self._facts(before) if not fact.scripted]
        if self.shell.session.timeline.position < before:
            self._steps_left = None
        return blocks + (self._feedback(moves) if moves else [])

    def play(self, typed: Typed) -> list[Block]:
        """The line and the rival's answer to it, with no feedback."""
        timeline = self.shell.session.timeline
        before = timeline.position
        blocks = self.shell.submit(typed)
        if timeline.position != before:
            blocks += self._let_rivals_act(self._facts(before))
            self.passed = self.is_met()
        return blocks

    def is_met(self) -> bool:
        return self._holds(self.goal.checks)

    def what_is_missing(self) -> list[Block]:
        shortfall = self.shortfall()
        text = sentences(msg("Not yet."), shortfall.text)
        return [Verdict(False, text), *filter(None, [shortfall.details])]

    def _facts(self, since: int) -> list[Fact]:
        return recording(self.shell).facts_since(since)

    def _let_rivals_act(self, facts: Sequence[Fact]) -> list[Block]:
        timeline = self.shell.session.timeline
        self._rival_moves = [move for move in self._rival_moves if move[1] <= timeline.position]
        if any(fact.scripted for fact in facts):  # :redo has brought the rival's move back
            return []
        blocks: list[Block] = []
        for rival in self.goal.rivals:
            moves_made = sum(mover is rival for mover, _ in self._rival_moves)
            if moves_made < rival.times and any(rival.after.fits(fact, {}) for fact in facts):
                blocks += [Note(rival.says), *play_as_lesson(rival.sends, self.shell)]
                self._rival_moves.append((rival, timeline.position))
        return blocks

    def _free_roles(self) -> list[str]:
        """The clients whose part anyone may play: not the rival, nor one that is in mid-task."""
        session = self.shell.session
        return [
            name
            for name in sorted(self.goal.solutions[0].clients - self.goal.rival_clients)
            if not (session.client(name).in_transaction or session.client(name).watches)
        ]

    def _evidence(self) -> Iterator[Evidence]:
        facts = self._facts(self.start)
        yield from (Evidence(recording(self.shell), facts, cast) for cast in self._casts(facts))

    def _casts(self, facts: Sequence[Fact]) -> Iterator[Cast]:
        yield {}
        fixed = self.goal.solutions[0].clients - set(self._roles)
        players = {fact.entry.client or "" for fact in facts if not fact.scripted} - {"", *fixed}
        for names in islice(permutations(sorted(players), len(self._roles)), _MOST_CASTS):
            if list(names) != self._roles:
                yield dict(zip(self._roles, names, strict=True))

    def _holds(self, checks: Sequence[Check]) -> bool:
        return any(first_shortfall(checks, evidence) is None for evidence in self._evidence())

    def shortfall(self) -> Shortfall:
        """From the casting under which the learner has come furthest."""
        lacks = (
            [shortfall for one in self.goal.checks if (shortfall := one(evidence))]
            for evidence in self._evidence()
        )
        fewest = min(lacks, key=len)
        return fewest[0] if fewest else Shortfall("")

    def _feedback(self, moves: Sequence[Fact]) -> list[Block]:
        self._steps_unanswered += len(moves)
        is_stalled = self._steps_unanswered >= len(self.goal.solutions[0].commands) + _SPARE_STEPS
        mistake = next(
            (m for m in self.goal.mistakes if m not in self.mistakes_made and self._holds(m.when)),
            None,
        )
        if not (mistake or is_stalled or any(fact.is_decisive for fact in moves)):
            return []
        steps_before, self._steps_left = self._steps_left, self._steps_to_finish()
        blocks: list[Block] = []
        if mistake:
            self.mistakes_made.append(mistake)
            blocks = [Verdict(False, mistake.says)]
        elif self._steps_left >= (steps_before or 0) and not self._lost_to_rival(moves):
            blocks = self.what_is_missing()
        self._steps_unanswered = 0
        is_told_to_retry = mistake and ":retry" in render(mistake.says, "en")
        if self._steps_left == float("inf") and not is_told_to_retry:
            wrecked = msg(
                "The usual way to the goal is closed from here. `:retry` starts this task afresh."
            )
            blocks.append(Note(wrecked))
        return blocks

    def _lost_to_rival(self, moves: Sequence[Fact]) -> bool:
        """The task means this nil to happen, so it is no sign that the learner is astray."""
        rivals = self.goal.rival_clients
        aborted = moves[-1].event(TransactionAborted)
        return bool(aborted and any(b.cause and b.cause.client in rivals for b in aborted.breaks))

    def _steps_to_finish(self) -> float:
        """The shortest tail of a listed solution that would still pass, found by trying them.

        That it shrinks shows progress. That there is none shows a wrecked state.
        """
        if self.shell.session.timeline.position - self.start > _MOST_STEPS_SEARCHED:
            return _MOST_STEPS_SEARCHED  # unknown, which is not to say that there is none
        solutions = [_with_clients(solution) for solution in self.goal.solutions]
        tails = [lines[first:] for lines in solutions for first in range(len(lines))]
        cast = self._likeliest_cast()
        for tail in sorted(tails, key=len):
            if any(self._would_pass(tail, casting) for casting in ([{}, cast] if cast else [{}])):
                return len(tail)
        dropped = [
            Typed(0, name, ":disconnect", True) for name in self.shell.session.backend.clients
        ]
        if any(self._would_pass([*dropped, *lines], {}) for lines in solutions):
            return max(map(len, solutions)) + 1
        return float("inf")

    def _likeliest_cast(self) -> Cast:
        """The learner's clients in the order of their first move, for the solution's in theirs."""
        players = dict.fromkeys(f.entry.client for f in self._facts(self.start) if not f.scripted)
        parts = dict.fromkeys(typed.client for typed in _with_clients(self.goal.solutions[0]))
        roles = [name for name in parts if name in self._roles]
        names = [name for name in players if name and (name in roles or name not in parts)]
        names += [name for name in roles if name not in names]
        return {role: name for role, name in zip(roles, names, strict=False) if role != name}

    def _would_pass(self, lines: Sequence[Typed], cast: Cast) -> bool:
        trial = copy(self)
        clients = self.shell.session.backend.clients.values()
        # The copy must remember the reads made under a watch that is older than the task.
        history = min([self.start, *(step for c in clients for step in c.watches.values())])
        trial.shell = Shell(recording(self.shell).fork(history), Preferences(notes=False))
        trial._rival_moves = list(self._rival_moves)
        for typed in lines:
            name = typed.client or "A"
            trial.play(Typed(0, cast.get(name, name), typed.text, True))
            if trial.passed:
                return True
        return False


def _with_clients(script: Script) -> list[Typed]:
    """Its lines, each naming its client, so that any tail of them means the same."""
    lines, client = [], "A"
    for typed in script.commands:
        client = typed.client or client
        lines.append(Typed(typed.line, client, typed.text, True))
    return lines
