"""The README's pictures: the real program's screen, cell by cell."""

import tempfile
from itertools import groupby

from tests.support.playing import ROOT
from tests.support.terminal import Terminal
from txshell.ui.pictures import as_svg

CONFLICT = (
    *("SET stock 1", "WATCH stock", "GET stock", "MULTI", "DECR stock", "RPUSH buyers ann"),
    *("B> DECR stock", "A> EXEC"),
)


def style_of(cell):
    words = ["bold" * cell.bold, "italic" * cell.italics, "reverse" * cell.reverse]
    return " ".join(filter(None, [*words, "" if cell.fg == "default" else "ansi" + cell.fg]))


def save(terminal, name, title):
    while len(terminal.raw) != (terminal.read(0.5) and len(terminal.raw)):
        pass
    screen = terminal.screen
    rows = ([screen.buffer[y][x] for x in range(screen.columns)] for y in range(screen.lines))
    lines = [
        [(style, "".join(cell.data for cell in run)) for style, run in groupby(row, style_of)]
        for row in rows
    ]
    (ROOT / "docs/pictures" / name).write_text(as_svg(lines, title))


def main():
    for language in "en", "zh":
        with (
            tempfile.TemporaryDirectory() as home,
            Terminal("split", "--lang", language, rows=22, TXSHELL_HOME=home) as panes,
        ):
            panes.prompts("A> ").enter(*CONFLICT).shows("ABORTED")
            save(panes, f"conflict-{language}.svg", "txshell split")
            panes.enter(":undo").shows("DIRTY")
            save(panes, f"dirty-{language}.svg", "txshell split")


if __name__ == "__main__":
    main()
