"""The one exception for a user's mistake. Redis's errors are replies; anything else is a bug."""

from collections.abc import Iterable

from txshell.i18n import Text, msg, render, sentences


class UserError(Exception):
    """Says what is wrong and how to mend it, with the file and line where there is one."""

    def __init__(self, problem: Text, file: object = None, line: int | None = None) -> None:
        super().__init__(problem)
        self.problem = problem
        self.file = file
        self.line = line

    @property
    def text(self) -> Text:
        place = ":".join(str(part) for part in (self.file, self.line) if part is not None)
        if self.file is None and self.line is not None:
            return msg("line {line}: {problem}", line=self.line, problem=self.problem)
        return (
            msg("{place}: {problem}", place=place, problem=self.problem) if place else self.problem
        )

    def __str__(self) -> str:
        return render(self.text, "en")


def closest(word: str, known: Iterable[str]) -> str | None:
    """The known word that `word` is probably a misspelling of."""
    from difflib import get_close_matches

    matches = get_close_matches(word[:100], list(known), n=5)
    # Among near misses, swapped letters are the likeliest slip.
    return min(matches, key=lambda match: sorted(match) != sorted(word), default=None)


def with_suggestion(problem: Text, word: str, known: Iterable[str]) -> Text:
    guess = closest(word, known)
    return sentences(problem, msg("Did you mean `{guess}`?", guess=guess)) if guess else problem
