"""A lesson as a transcript: its model solutions, with its prose as comments."""

from collections.abc import Iterable, Iterator, Mapping

from txshell.course.judging.attempt import play_as_lesson
from txshell.course.lesson import Lesson
from txshell.course.track import fresh_shell
from txshell.i18n import Text, render
from txshell.shell.blocks import Block, Comment, Echo, Output
from txshell.shell.meta import MetaCommand


def walkthrough(
    lesson: Lesson,
    language: str,
    commands: Mapping[str, MetaCommand] | None = None,
    trusted: bool = False,
) -> str:
    def comment(text: Text) -> list[str]:
        return [f"# {line}".rstrip() for line in render(text, language).splitlines()]

    shell, lines = fresh_shell(commands), comment(lesson.title)
    for index, step in enumerate(lesson.vetted(trusted).steps):
        frame = step.frame
        if frame.setup and index:
            shell = fresh_shell(commands)
            lines.append(":reset")
        lines += _transcript(play_as_lesson(frame.setup, shell))
        shown = _transcript(play_as_lesson(frame.show, shell))
        text = [line for part in step.captions() for line in comment(part)]
        lines += [*text, *shown] if step.text_comes_first else [*shown, *text]
        lines += [*_transcript(step.play_model(shell)), *comment(frame.explain)]
    return "\n".join([*lines, *comment(lesson.summary), ""])


def _transcript(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Echo):
            yield block.prompt + block.line
        elif isinstance(block, Output | Comment):
            yield block.text
