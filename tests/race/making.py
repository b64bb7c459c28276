"""Small programs, written in a test."""

from pathlib import Path
from textwrap import dedent, indent

from txshell.race.bounds import Bounds
from txshell.race.program import Program
from txshell.race.report import report
from txshell.race.search import search

PROGRAMS = Path(__file__).with_name("programs")
IMPORTS = "import os, random, sys, threading, time, uuid, redis"


def source(client, check="pass", setup="pass", top=""):
    """Without `top`, the client's body starts at line 4."""
    functions = {"client(r, me)": client, "setup(r)": setup, "check(r, results)": check}
    parts = [f"def {head}:\n{indent(_block(body), '    ')}" for head, body in functions.items()]
    return "\n".join([IMPORTS, _block(top), *parts, ""])


def _block(text):
    return dedent(text).strip("\n").rstrip()


def program(*parts, clients=2, **named):
    return Program(source(*parts, **named), "program.py", clients=clients)


def outcome(*parts, steps=200, **named):
    return search(program(*parts, **named), Bounds(steps=steps))


def told(loaded, language="en", **bounds):
    return report(loaded, search(loaded, Bounds(**bounds)), Bounds(**bounds)).as_text(language)
