"""`txshell progress`: show, export, import or reset."""

import sys
from argparse import Namespace
from contextlib import closing
from pathlib import Path

from txshell.cli.arguments import Parser
from txshell.course import overview
from txshell.course.catalog import our_course
from txshell.course.progress import WHOLE_LESSON, Progress
from txshell.course.progress_file import exported, import_into
from txshell.errors import UserError
from txshell.files import write_file
from txshell.i18n import msg, plural, render
from txshell.shell.blocks import Block, Note
from txshell.shell.core import Preferences
from txshell.ui.launch import Printer


def add_arguments(parser: Parser) -> None:
    parser.option(
        "action",
        nargs="?",
        choices=list(_ACTIONS),
        default="show",
        help=msg("what to do; importing adds to your progress and loses none of it"),
    )
    parser.option(
        "file",
        nargs="?",
        metavar="FILE",
        help=msg("a JSON file; export prints it if none is named"),
    )
    parser.option("--force", action="store_true", help=msg("let export replace an existing file"))
    parser.option("--yes", action="store_true", help=msg("reset without asking"))


def run(arguments: Namespace) -> int:
    if arguments.file and arguments.action in ("show", "reset"):
        raise UserError(msg("Not understood: {words}", words=arguments.file))
    with closing(Progress()) as progress:
        blocks = [] if progress.trouble else _ACTIONS[arguments.action](progress, arguments)
        if progress.trouble:
            raise progress.trouble
    Printer(Preferences(arguments.language), plain=arguments.plain).show(blocks)
    return 0


def _show(progress: Progress, arguments: Namespace) -> list[Block]:
    lessons, outcomes = our_course(), progress.outcomes()
    blocks: list[Block] = [overview.chapter_bars(lessons, outcomes)]
    others = [
        lesson.partition("/")[2]
        for lesson, step in outcomes
        if step == WHOLE_LESSON and "/" in lesson
    ]
    if others:
        blocks.append(Note(msg("From other courses: {lessons}", lessons=", ".join(others))))
    if not all(overview.is_finished(lesson, outcomes) for lesson in lessons):
        title = overview.lesson_to_resume(lessons, progress).title
        blocks.append(Note(msg("`txshell learn` goes on with: {title}", title=title)))
    if misses := progress.misses():
        to_review = plural(
            len(misses),
            "`txshell quiz --review` has one question for you.",
            "`txshell quiz --review` has {count} questions for you.",
        )
        blocks.append(Note(to_review))
    return blocks


def _export(progress: Progress, arguments: Namespace) -> list[Block]:
    if arguments.file in (None, "-"):
        sys.stdout.write(exported(progress))
        return []
    write_file(Path(arguments.file), exported(progress), overwrite=arguments.force)
    return [Note(msg("Your progress is in {file}.", file=arguments.file))]


def _import(progress: Progress, arguments: Namespace) -> list[Block]:
    if arguments.file is None:
        raise UserError(msg("Missing: {names}", names="FILE"))
    count = import_into(progress, Path(arguments.file))
    return [Note(plural(count, "Imported one step.", "Imported {count} steps."))]


def _reset(progress: Progress, arguments: Namespace) -> list[Block]:
    if not arguments.yes:
        question = msg("Forget all finished lessons and missed questions? [y/N] ")
        print(render(question, arguments.language), end="", flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes", "是"):
            raise UserError(msg("Nothing was reset. Add --yes to reset without being asked."))
    progress.reset()
    return [Note(msg("Your progress is reset."))]


_ACTIONS = {"show": _show, "export": _export, "import": _import, "reset": _reset}
