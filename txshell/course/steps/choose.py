"""`choose`: numbered options, each wrong one with the reason why."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from txshell.course.document import Node
from txshell.course.step import Frame, LessonStep, Turn, step_kind
from txshell.errors import UserError
from txshell.i18n import Text, msg, sentences
from txshell.protocol.transcript import Typed
from txshell.shell.blocks import Block, Note, Table, Task, Verdict
from txshell.shell.core import Shell


@dataclass(frozen=True, slots=True)
class Option:
    text: Text
    is_right: bool
    why: Text


def numbered(options: Sequence[Text]) -> Table:
    return Table((), [(f"{number}.", text) for number, text in enumerate(options, 1)])


def read_choice(text: str, count: int) -> int | None:
    """The index of the option that `2`, `２`, `2.` or `(2)` picks."""
    word = unicodedata.normalize("NFKC", text).strip(" .()。、")
    return int(word) - 1 if word in map(str, range(1, count + 1)) else None


class ChooseStep(LessonStep):
    def __init__(self, frame: Frame, options: Sequence[Option]) -> None:
        super().__init__(frame)
        self.options = options

    def begin(self, shell: Shell) -> Turn:
        return _Choice(self, shell)

    def posed(self) -> list[Block]:
        return [numbered([option.text for option in self.options])]

    def answered(self) -> list[Block]:
        number, right = next(pair for pair in enumerate(self.options, 1) if pair[1].is_right)
        return [Note(sentences(msg("The answer is {number}.", number=number), right.text))]

    def faults(self, fresh_shell: Callable[[], Shell], ours: bool) -> Iterator[UserError]:
        if ours and not all(option.why or option.is_right for option in self.options):
            yield self.frame.node.error(msg("Give each wrong option a `why`."))


class _Choice(Turn):
    def __init__(self, step: ChooseStep, shell: Shell) -> None:
        super().__init__(shell)
        self._step = step

    def present(self) -> list[Block]:
        return [Task(self._step.frame.text), *self._step.posed()]

    def question(self) -> Text:
        return msg("your choice (1-{count})> ", count=len(self._step.options))

    def submit(self, typed: Typed) -> list[Block]:
        if typed.is_meta:
            return self.shell.submit(typed)
        options = self._step.options
        index = read_choice(typed.text, len(options))
        if index is None:
            return [Note(msg("Type a number from 1 to {count}.", count=len(options)))]
        option = options[index]
        self.passed = option.is_right
        if option.is_right:
            return [Verdict(True, sentences(msg("Right."), option.why))]
        return [Verdict(False, sentences(msg("No."), option.why, msg("Choose again.")))]

    def solution(self) -> list[Block]:
        return self._step.answered()


@step_kind("choose", required=["options"])
def _read(frame: Frame, given: dict[str, Node]) -> LessonStep:
    options = [_read_option(item) for item in given["options"].items()]
    if len(options) < 2 or sum(option.is_right for option in options) != 1:
        raise given["options"].error(
            msg("Give two or more options: one `right`, the rest `wrong`.")
        )
    return ChooseStep(frame, options)


def _read_option(node: Node) -> Option:
    verdict = "right" if "right" in node.mapping() else "wrong"
    given = node.fields([verdict], ["why"] if verdict == "right" else ["right", "why"])
    why = given["why"].text() if "why" in given else ""
    return Option(given[verdict].text(), verdict == "right", why)
