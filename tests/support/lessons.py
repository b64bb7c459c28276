"""Small lesson files for tests."""

from textwrap import dedent, indent


def lesson_text(steps, name="sample"):
    """The first step is on line 5."""
    return f"format: 1\nid: {name}\ntitle: A sample\nsteps:\n{dedent(steps).lstrip()}"


def write_lesson(folder, steps, name="sample"):
    path = folder / f"{name}.yaml"
    path.write_text(lesson_text(steps, name), encoding="utf-8")
    return path


def showing(*lines):
    """A step that plays these lines."""
    return "- read: Look.\n  show: |\n" + indent("\n".join(lines), "    ") + "\n"
