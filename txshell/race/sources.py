"""Whose code a frame runs, and where in it."""

import ast
import linecache
import sysconfig
from enum import Enum, auto
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import redis

import txshell
from txshell.errors import UserError
from txshell.i18n import Text

_programs: set[str] = set()


class Place(NamedTuple):
    file: str
    line: int

    @property
    def code(self) -> str:
        return linecache.getline(self.file, self.line).strip()

    def error(self, problem: Text) -> UserError:
        return UserError(problem, self.file, self.line)


class Author(Enum):
    USER = auto()
    THIRD_PARTY = auto()
    PLATFORM = auto()  # Python, redis-py and txshell


def register_program(file: str, source: str) -> None:
    """Quote this text for `file`, whatever is on the disk by then."""
    linecache.cache[file] = len(source), None, [f"{line}\n" for line in source.split("\n")], file
    _programs.add(file)
    author_of.cache_clear()


@cache
def author_of(file: str) -> Author:
    if file in _programs:
        return Author.USER
    folders = Path(file).parents
    packages = (Path(package.__path__[0]) for package in (redis, txshell))
    if file.startswith("<") or any(package in folders for package in packages):
        return Author.PLATFORM
    if any(folder.name in ("site-packages", "dist-packages") for folder in folders):
        return Author.THIRD_PARTY
    return Author.PLATFORM if Path(sysconfig.get_path("stdlib")) in folders else Author.USER


def syntax_of(file: str) -> ast.Module:
    return _parse("".join(linecache.getlines(file)))


@lru_cache(maxsize=32)
def _parse(source: str) -> ast.Module:
    try:
        return ast.parse(source)
    except SyntaxError:  # an imported file that has been edited since
        return ast.parse("")
