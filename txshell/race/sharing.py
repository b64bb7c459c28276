"""Clients may share nothing but Redis. This notices a module's variable being changed.

A client is run many times over, so what it leaves in a variable would reach runs that it has
nothing to do with, and the verdict would be about no real ordering.
"""

import ast
from types import ModuleType
from typing import Any, TypeAlias

from txshell.errors import UserError
from txshell.i18n import msg
from txshell.race.fingerprint import rough_fingerprint
from txshell.race.sources import Author, author_of, syntax_of

Namespace: TypeAlias = dict[str, Any]


class ModuleVariables:
    def __init__(self) -> None:
        self.namespaces: dict[int, Namespace] = {}
        self._before: dict[int, dict[str, bytes | None]] = {}
        self._all_before: bytes | None = None

    def add(self, namespace: Namespace) -> None:
        """Keep an eye on a module, and on the user's modules that it has imported."""
        if id(namespace) in self.namespaces:
            return
        self.namespaces[id(namespace)] = namespace
        for value in list(namespace.values()):
            file = vars(value).get("__file__") if isinstance(value, ModuleType) else None
            if file and author_of(file) is Author.USER:
                self.add(vars(value))

    def note(self) -> None:
        """Take the present values as the ones that must stay."""
        if (now := self._all_at_once()) != self._all_before:
            self._all_before = now
            self._before = {key: _one_by_one(found) for key, found in self.namespaces.items()}

    def change(self) -> UserError | None:
        if self._all_at_once() == self._all_before:
            return None
        for key, before in self._before.items():
            namespace = self.namespaces[key]
            for name, now in _one_by_one(namespace).items():
                if now != before.get(name, b""):
                    return _complaint(name, namespace.get("__file__", ""))
        return None

    def _all_at_once(self) -> bytes | None:
        return rough_fingerprint([_variables(found) for found in self.namespaces.values()])


def _variables(namespace: Namespace) -> Namespace:
    return {name: value for name, value in namespace.items() if not name.startswith("__")}


def _one_by_one(namespace: Namespace) -> dict[str, bytes | None]:
    return {name: rough_fingerprint(value) for name, value in _variables(namespace).items()}


def _complaint(name: str, file: str) -> UserError:
    tree = syntax_of(file)
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    # The likeliest culprit is a use in `client`, then one in any function, then the definition.
    scopes = [*sorted(functions, key=lambda node: node.name != "client"), tree]
    uses = (
        getattr(node, "lineno", None)
        for scope in scopes
        for node in ast.walk(scope)
        if name in (getattr(node, "id", None), getattr(node, "name", None))
    )
    problem = msg(
        "A client changes `{name}`, which all clients share, so the program behaves differently"
        " when replayed. Keep shared state in Redis, or return it from `client`.",
        name=name,
    )
    return UserError(problem, file, next(uses, None))
