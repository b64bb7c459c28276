"""`task`: solve it at the live prompt. The answer is the commands, and marking replays them."""

from dataclasses import replace
from functools import partial

from txshell.course.judging.attempt import Attempt, Mistake, play_as_lesson, recording
from txshell.course.quiz.draft import Draft
from txshell.course.quiz.question import Mark, Option, Question, Unreadable
from txshell.course.step import read_step
from txshell.course.steps.task import TaskStep
from txshell.course.track import fresh_shell
from txshell.engine.events import Step
from txshell.i18n import msg
from txshell.protocol.quoting import format_command
from txshell.protocol.transcript import Typed, UnclosedQuote, read_transcript
from txshell.shell.blocks import Block, Verdict
from txshell.shell.core import Shell

MAX_STEPS = 100
TOO_LONG = msg("A task takes at most {limit} commands. `:retry` starts it afresh.", limit=MAX_STEPS)


def make(draft: Draft) -> Question:
    given = draft.fields(draft.variation())
    fields = {name: node for name, node in given.items() if name not in ("kind", "topic", "ask")}
    task = read_step(replace(draft.entry.node, value={**fields, "challenge": given["ask"]}))
    assert isinstance(task, TaskStep)
    return Question(
        draft.entry,
        draft.variant,
        task.frame.text,
        Option(task.goal.solutions[0].source),
        [_option(mistake) for mistake in task.goal.mistakes],
        task.frame.explain,
        task.frame.setup.source,
        judge=partial(_judge, task),
        play=partial(_play, task),
        task=task,
    )


def shell_for(task: TaskStep) -> Shell:
    """Its commands touch no file, since a results file may come from anyone."""
    shell = fresh_shell()
    shell.commands = {name: one for name, one in shell.commands.items() if one.scriptable}
    play_as_lesson(task.frame.setup, shell)
    shell.current = task.first_client() or "A"
    return shell


def answer_so_far(attempt: Attempt) -> list[str]:
    """The learner's own steps, a line each."""
    facts = recording(attempt.shell).facts_since(attempt.start)
    return [
        (f"{entry.client}> " if entry.client else "")
        + (format_command(entry.argv) if isinstance(entry, Step) else entry.line)
        for entry in (fact.entry for fact in facts if not fact.scripted)
    ]


def _option(mistake: Mistake) -> Option:
    return Option(mistake.example.source, why=mistake.says)


def _play(task: TaskStep, shell: Shell) -> list[Block]:
    return play_as_lesson(task.frame.setup, shell) + task.play_model(shell)


def _judge(task: TaskStep, answer: str) -> Mark:
    """Right if the goal holds before any of the listed mistakes is made."""
    try:
        lines = [item for item in read_transcript(answer) if isinstance(item, Typed)]
    except UnclosedQuote:
        raise Unreadable(msg("A double quote opens on this line and is never closed.")) from None
    if len(lines) > MAX_STEPS or any(typed.text[:1].isdigit() for typed in lines):
        raise Unreadable(TOO_LONG)
    goal, shell = task.goal, shell_for(task)
    attempt = Attempt(goal, shell)
    lookouts = {m: Attempt(replace(goal, checks=m.when), shell) for m in goal.mistakes}
    for typed in lines:
        attempt.play(typed)
        if attempt.passed:
            return Mark(True)
        if made := next((m for m, lookout in lookouts.items() if lookout.is_met()), None):
            return Mark(False, _option(made))
    missing = next(block for block in attempt.what_is_missing() if isinstance(block, Verdict))
    return Mark(False, Option(answer, why=missing.text))
