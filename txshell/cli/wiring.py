"""Puts a shell together for the subcommands that have one."""

from argparse import Namespace

from txshell.cli.arguments import Parser
from txshell.session.clock import Clock
from txshell.session.core import Session
from txshell.shell.core import Preferences, Shell


def add_backend_arguments(parser: Parser) -> None:
    """The options that choose where commands go."""


def make_session(arguments: Namespace, *, real_time: bool) -> Session:
    return Session(clock=Clock(running=real_time))


def make_shell(arguments: Namespace, *, real_time: bool = True) -> Shell:
    return Shell(make_session(arguments, real_time=real_time), Preferences(arguments.language))
