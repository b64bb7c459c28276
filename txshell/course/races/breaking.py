"""A learner at a `break` step."""

from collections.abc import Callable, Iterator

from txshell.course.races.scheduler import Scheduler
from txshell.course.step import Turn
from txshell.course.steps.race import BreakStep
from txshell.errors import UserError
from txshell.i18n import Text, msg
from txshell.protocol.transcript import Typed
from txshell.race.program import Program
from txshell.shell.blocks import Block, Note
from txshell.shell.core import Shell


class Breaking(Turn):
    def __init__(self, step: BreakStep, shell: Shell) -> None:
        super().__init__(shell)
        self._step = step
        self.scheduler = Scheduler(Program(step.program.text, step.program.name), shell)

    def present(self) -> list[Block]:
        return self.scheduler.present(self._step.frame.text)

    def question(self) -> Text:
        return self.scheduler.question()

    def pane_line(self, client: str) -> Text | None:
        return self.scheduler.next_line(client)

    def submit(self, typed: Typed) -> list[Block]:
        blocks = self.scheduler.submit(typed)
        if self.scheduler.is_broken:
            self.passed = True
            self.scheduler.close()
        return blocks

    def solution(self) -> list[Block]:
        order = self._step.orderings[0].string()
        return [Note(msg("From the start (`:again`), type `{order}`.", order=order))]

    def play(self, ordering: str) -> list[Block]:
        movers = self.scheduler.movers_in(ordering)
        return [block for client in movers for block in self.scheduler.move(client)]

    def play_model(self) -> list[Block]:
        """Learners end a race with different data, so the next step starts with none."""
        blocks = self.scheduler.set_up_blocks() + self.play(self._step.orderings[0].string())
        self.scheduler.close()
        return blocks + self.shell.submit(":reset")


def faults(step: BreakStep, fresh_shell: Callable[[], Shell]) -> Iterator[UserError]:
    for ordering in step.orderings:
        turn = Breaking(step, fresh_shell())
        try:
            turn.play(ordering.string())
        except UserError as error:
            yield ordering.error(error.text)
        else:
            if not turn.scheduler.is_broken:
                yield ordering.error(msg("This ordering does not break the program."))
    if not _survives_without_overlap(Breaking(step, fresh_shell()).scheduler):
        problem = msg("The program fails even if its clients run one after another: it is no race.")
        yield step.program.node.error(problem)


def _survives_without_overlap(scheduler: Scheduler) -> bool:
    while scheduler.playback.waiting and not scheduler.is_broken:
        scheduler.move(scheduler.playback.waiting[0])
    return not scheduler.is_broken
