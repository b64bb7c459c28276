"""Where a learner stands: the list of lessons, the bars, and the place to resume."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import TypeAlias

from txshell.course.lesson import Chapter, Lesson
from txshell.course.progress import WHOLE_LESSON, Outcome, Progress
from txshell.i18n import Text, joined, listed, msg
from txshell.shell.blocks import Bars, Block, Note, Table

Outcomes: TypeAlias = Mapping[tuple[str, str], Outcome]

_STANDINGS = {
    Outcome.SOLVED: msg("done"),
    Outcome.SHOWN: msg("done, solution shown"),
    Outcome.SKIPPED: msg("steps skipped"),
}


def is_finished(lesson: Lesson, outcomes: Outcomes) -> bool:
    return outcomes.get((lesson.key, WHOLE_LESSON), Outcome.SKIPPED) > Outcome.SKIPPED


def standing(lesson: Lesson, outcomes: Outcomes) -> Text:
    if outcome := outcomes.get((lesson.key, WHOLE_LESSON)):
        return _STANDINGS[outcome]
    done = sum((lesson.key, step.frame.id) in outcomes for step in lesson.steps)
    return f"{done}/{len(lesson.steps)}" if done else ""


def chapter_title(chapter: Chapter) -> Text:
    return joined((f"{chapter.number}.", chapter.title), " ") if chapter.number else chapter.title


def lesson_tables(lessons: Sequence[Lesson], outcomes: Outcomes) -> list[Block]:
    return [
        Table(
            (),
            [(str(number), one.id, one.title, standing(one, outcomes)) for number, one in members],
            chapter_title(chapter),
        )
        for chapter, members in groupby(enumerate(lessons, 1), lambda pair: pair[1].chapter)
    ]


def lesson_list(lessons: Sequence[Lesson], progress: Progress) -> list[Block]:
    guide = Note(msg("`:learn` with a number or an id goes to that lesson."))
    return [*lesson_tables(lessons, progress.outcomes()), guide]


def chapter_bars(lessons: Sequence[Lesson], outcomes: Outcomes) -> Bars:
    rows: list[tuple[Text, float, Text]] = []
    for chapter, group in groupby(lessons, lambda lesson: lesson.chapter):
        members = list(group)
        done = sum(is_finished(lesson, outcomes) for lesson in members)
        shown = sum(outcomes.get((one.key, WHOLE_LESSON)) is Outcome.SHOWN for one in members)
        figures: list[Text] = [f"{done}/{len(members)}"]
        if shown:
            figures.append(msg("{count} with a solution shown", count=shown))
        share = sum(_share_done(lesson, outcomes) for lesson in members) / len(members)
        rows.append((chapter_title(chapter), share, listed(figures)))
    return Bars(rows, msg("Lessons finished"))


def _share_done(lesson: Lesson, outcomes: Outcomes) -> float:
    if is_finished(lesson, outcomes):
        return 1
    found = (outcomes.get((lesson.key, step.frame.id), Outcome.SKIPPED) for step in lesson.steps)
    return sum(outcome > Outcome.SKIPPED for outcome in found) / len(lesson.steps)


def lesson_to_resume(lessons: Sequence[Lesson], progress: Progress) -> Lesson:
    """The one left half way; else the next that is unfinished; else the first again."""
    keys, outcomes = [lesson.key for lesson in lessons], progress.outcomes()
    place = next((place for place in progress.places() if place.lesson in keys), None)
    if place and place.step != WHOLE_LESSON:
        return lessons[keys.index(place.lesson)]
    after = keys.index(place.lesson) + 1 if place else 0
    rotated = [*lessons[after:], *lessons[:after]]
    return next((one for one in rotated if not is_finished(one, outcomes)), lessons[0])


def step_to_resume(lesson: Lesson, progress: Progress) -> tuple[int, bool]:
    """The step's index, and whether its solution has been seen."""
    place = next((place for place in progress.places() if place.lesson == lesson.key), None)
    ids, outcomes = [step.frame.id for step in lesson.steps], progress.outcomes()
    if place is None or place.step == WHOLE_LESSON:
        return 0, False
    if place.step in ids:
        return ids.index(place.step), place.saw_solution
    # The lesson has been edited, and that step is gone.
    return next((at for at, step in enumerate(ids) if (lesson.key, step) not in outcomes), 0), False
