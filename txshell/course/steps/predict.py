"""`predict`: the learner says the reply first, and then the engine gives the true one."""

from collections.abc import Callable, Iterator, Sequence

from txshell.course.answers import read_answer, vocabulary_of
from txshell.course.document import Node
from txshell.course.judging.attempt import play_as_lesson, recording
from txshell.course.script import Script, read_lesson_script
from txshell.course.step import Frame, LessonStep, Turn, step_kind
from txshell.engine.events import Step
from txshell.errors import UserError
from txshell.i18n import Text, msg
from txshell.protocol.layout import format_reply
from txshell.protocol.quoting import format_command
from txshell.protocol.transcript import Typed
from txshell.shell.blocks import Block, Code, Note, Task, Verdict
from txshell.shell.core import Preferences, Shell

HOW_TO_ANSWER = msg(
    'Type a reply such as `5`, `OK`, `nil`, `error` or `"text"`; for an array, `5, error, OK`.'
)


class PredictStep(LessonStep):
    def __init__(self, frame: Frame, command: Script) -> None:
        super().__init__(frame)
        self.command = command

    def begin(self, shell: Shell) -> Turn:
        return _Prediction(self, shell)

    def play_model(self, shell: Shell) -> list[Block]:
        return play_as_lesson(self.command, shell)

    def scripts(self) -> Sequence[Script]:
        return (self.command,)

    def truth(self, shell: Shell) -> Step:
        """The step that the command would make, found on a copy."""
        session = recording(shell)
        trial = Shell(session.fork(session.timeline.position), Preferences(notes=False))
        self.command.play(trial)
        step = next(reversed(trial.session.timeline), None)
        if not isinstance(step, Step):
            raise self.frame.node.error(msg("`command` must be one Redis command that is sent."))
        return step

    def faults(self, fresh_shell: Callable[[], Shell], ours: bool) -> Iterator[UserError]:
        shown = format_reply((step := self.truth(fresh_shell())).reply, step.argv)
        answer = read_answer(shown, vocabulary_of(shown))
        if answer is None or not answer.fits(step.reply):
            yield self.frame.node.error(msg("Nobody could type this reply: {reply}", reply=shown))


class _Prediction(Turn):
    def __init__(self, step: PredictStep, shell: Shell) -> None:
        super().__init__(shell)
        self._step = step

    def present(self) -> list[Block]:
        typed = self._step.command.commands[0]
        line = self.shell.prompt(typed.client) + typed.text
        return [Task(self._step.frame.text), Code(line), Note(HOW_TO_ANSWER)]

    def question(self) -> Text:
        return msg("your prediction> ")

    def submit(self, typed: Typed) -> list[Block]:
        if typed.is_meta:
            return self.shell.submit(typed)
        truth = self._step.truth(self.shell)
        sent = [
            format_command(step.argv[1:]) for step in self.shell.session.timeline.steps_since(0)
        ]
        words = vocabulary_of(*sent, format_reply(truth.reply))
        answer = read_answer(typed.text, words)
        if answer is None:
            unread = msg("That does not read as a reply. (`:keys` and `:queue` let you look.)")
            return [Note(unread), Note(HOW_TO_ANSWER)]
        self.passed = True
        if answer.fits(truth.reply):
            verdict = Verdict(True, msg("Just as you predicted."))
        else:
            verdict = Verdict(False, msg("Not what you predicted (`{guess}`).", guess=typed.text))
        return [*self._step.play_model(self.shell), verdict]

    def solution(self) -> list[Block]:
        truth = self._step.truth(self.shell)
        return [Code(format_reply(truth.reply, truth.argv))]


@step_kind("predict", required=["command"])
def _read(frame: Frame, given: dict[str, Node]) -> LessonStep:
    command = read_lesson_script(given["command"])
    if len(command.commands) != 1 or command.commands[0].is_meta:
        raise given["command"].error(
            msg("`command` is one Redis command. Put those that lead up to it in `show`.")
        )
    return PredictStep(frame, command)
