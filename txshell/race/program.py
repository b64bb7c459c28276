"""A race program: `setup(r)`, `client(r, me)`, `check(r, results)` and perhaps `CLIENTS`."""

import ast
import inspect
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, ModuleType
from typing import NamedTuple

from txshell.errors import UserError
from txshell.files import MEGABYTE, read_text
from txshell.i18n import msg
from txshell.protocol.quoting import format_command
from txshell.race.bounds import CLIENT_NAMES, DEFAULT_CLIENTS, MAX_CLIENTS
from txshell.race.fingerprint import PROGRAM_MODULE
from txshell.race.runner import Raised, Returned, Run, Runner, Sending, Status, Stop
from txshell.race.serving import Send, serve
from txshell.race.sources import Place, register_program, syntax_of
from txshell.race.wire import Replies, Request

MAX_PROGRAM_BYTES = MEGABYTE
MAX_COMMANDS = 50_000  # in `setup`, or in one `check`

_PARAMETERS = {"setup": ("r",), "client": ("r", "me"), "check": ("r", "results")}


class Exchange(NamedTuple):
    sending: Sending
    replies: Replies


@dataclass(frozen=True, slots=True)
class Function:
    call: Callable[..., object]
    place: Place


class Program:
    """With `judge`, only `client` is the program's own: all the rest is the judge's."""

    def __init__(
        self,
        source: str,
        file: str,
        *,
        clients: int | None = None,
        judge: "Program | None" = None,
    ) -> None:
        self.file = file
        self.source = source
        module = ModuleType(PROGRAM_MODULE)
        module.__file__ = file
        self.runner = Runner(module, str(Path(file).resolve().parent))
        self._namespace = vars(module)
        self._import(_compile(source, file))
        self._client = self._function("client")
        self._setup: Function = judge._setup if judge else self._function("setup")
        self._check: Function = judge._check if judge else self._function("check")
        self.names: tuple[str, ...] = judge.names if judge else self._names(clients)

    @classmethod
    def load(cls, path: Path | str, *, clients: int | None = None) -> "Program":
        return cls(read_text(path, MAX_PROGRAM_BYTES), str(path), clients=clients)

    def set_up(self, send: Send, name: str) -> None:
        status = self._run_through(self._setup, "setup", send, name)
        if isinstance(status, Raised):
            raise status.place.error(msg("`setup` raised {error}", error=status.description))

    def check(self, send: Send, name: str, results: Mapping[str, object]) -> Raised | None:
        copies = {client: _copy(result) for client, result in results.items()}
        status = self._run_through(self._check, "check", send, name, copies)
        if isinstance(status, Returned) and status.value is False:
            return Raised(status.place, "return False")
        return status if isinstance(status, Raised) else None

    def replay(self, name: str, history: Sequence[Exchange]) -> Stop:
        """Run a client from the top on the replies that it has had, up to what it does next."""
        past = iter(history)

        def server(request: Request, place: Place) -> Replies | None:
            exchange = next(past, None)
            if exchange and exchange.sending.request != request:
                raise differs(exchange.sending, Sending(place, request))
            return exchange.replies if exchange else None

        run = Run(self.runner, name, self._client.place, server, len(history))
        stop = run.call(self._client.call, self.runner.redis, name)
        if missed := next(past, None):
            raise differs(missed.sending, stop.status)
        return stop

    def _run_through(
        self, function: Function, role: str, send: Send, name: str, *arguments: object
    ) -> Status:
        sent = 0

        def server(request: Request, place: Place) -> Replies:
            nonlocal sent
            sent += len(request.commands)
            if sent > MAX_COMMANDS:
                problem = msg(
                    "`{name}` sent over {limit:,} commands. Is this loop endless?",
                    name=role,
                    limit=MAX_COMMANDS,
                )
                raise place.error(problem)
            return tuple(step.reply for step in serve(send, name, request, place))

        run = Run(self.runner, role, function.place, server)
        return run.call(function.call, self.runner.redis, *arguments).status

    def _import(self, code: CodeType) -> None:
        run = Run(self.runner, "import", Place(self.file, 1), lambda request, place: None)
        status = run.call(exec, code, self._namespace).status
        if isinstance(status, Raised):
            problem = msg("Loading the program raised {error}", error=status.description)
            raise status.place.error(problem)

    def _function(self, name: str) -> Function:
        function, parameters = self._namespace.get(name), _PARAMETERS[name]
        heading = f"def {name}({', '.join(parameters)}):"
        line = self._line_defining(name)
        if not callable(function):
            problem = msg(
                "The function `{name}` is missing. Add `{heading}`", name=name, heading=heading
            )
            raise UserError(problem, self.file, line)
        if not _is_plain(function, parameters):
            problem = msg(
                "`{name}` must be a plain function, with no `async` or `yield`: `{heading}`",
                name=name,
                heading=heading,
            )
            raise UserError(problem, self.file, line)
        return Function(function, Place(self.file, line or 1))

    def _names(self, wanted: int | None) -> tuple[str, ...]:
        count = self._namespace.get("CLIENTS", DEFAULT_CLIENTS) if wanted is None else wanted
        if type(count) is int and 1 <= count <= MAX_CLIENTS:
            return CLIENT_NAMES[:count]
        problem = msg(
            "The number of clients must be a whole number from 1 to {limit}.", limit=MAX_CLIENTS
        )
        if wanted is None:
            raise UserError(problem, self.file, self._line_defining("CLIENTS"))
        raise UserError(problem)

    def _line_defining(self, name: str) -> int | None:
        for statement in reversed(syntax_of(self.file).body):
            for node in (statement, *ast.iter_child_nodes(statement)):
                if name in (getattr(node, "name", None), getattr(node, "id", None)):
                    return statement.lineno
        return None


def differs(first: Status, then: Status) -> UserError:
    problem = msg(
        "The program behaves differently when replayed: first `{first}`, then `{then}`. Apart from"
        " Redis's replies, it may depend only on `me`, `time`, `random` and `uuid.uuid4`.",
        first=_in_brief(first),
        then=_in_brief(then),
    )
    return then.place.error(problem)


def _in_brief(status: Status) -> str:
    match status:
        case Sending(_, request):
            return "; ".join(map(format_command, request.commands))[:80]
        case Returned(_, value):
            return f"return {value!r}"[:80]
    return status.description[:80]


def _compile(source: str, file: str) -> CodeType:
    register_program(file, source)
    try:
        # Under `python -O` the check's assertions would vanish, and everything would hold.
        return compile(source, file, "exec", dont_inherit=True, optimize=0)
    except (SyntaxError, RecursionError, MemoryError) as error:
        reason = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
        problem = msg("Python cannot read this. {reason}", reason=reason)
        raise UserError(problem, file, getattr(error, "lineno", None)) from None


def _is_plain(function: Callable[..., object], parameters: Sequence[str]) -> bool:
    """Calling a generator or a coroutine runs none of it, and so nothing could ever fail."""
    kinds = (inspect.iscoroutinefunction, inspect.isgeneratorfunction, inspect.isasyncgenfunction)
    try:
        inspect.signature(function, follow_wrapped=False).bind(*parameters)
    except (TypeError, ValueError):
        return False
    return not any(is_kind(function) for is_kind in kinds)


def _copy(result: object) -> object:
    """One result serves many checks, and a check may change what it is given."""
    try:
        copy = deepcopy(result)
    except Exception:  # a user's __deepcopy__ may raise anything
        return result
    return result if type(result) is object else copy
