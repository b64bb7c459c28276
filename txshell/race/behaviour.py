"""All that a client can do, as a graph that is discovered on demand.

A client is a function of the replies that it gets. A node is a point where it waits for the
next reply, or has ended. Two histories share a node only if they are known to go on alike:
they ended with equal results, or passed the top of a loop in the same state.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from txshell.race.fingerprint import fingerprint
from txshell.race.program import Exchange, Program, differs
from txshell.race.runner import Returned, Sending, Status, Stop
from txshell.race.wire import Replies


class NotAlike(Exception):
    """Clients that were taken to be interchangeable turn out to depend on who is who."""


@dataclass(eq=False, slots=True)
class Node:
    behaviour: "Behaviour"
    status: Status
    before: "tuple[Node, Replies] | None"  # the first way here that was found
    depth: int
    following: dict[str, "Node"] = field(default_factory=dict)

    def after(self, replies: Replies) -> "Node":
        key = repr(replies)
        if key not in self.following:
            self.following[key] = self.behaviour.discover((self, replies))
        return self.following[key]


class Behaviour:
    """With several `names`, each of them is run at every node, to prove that they act alike."""

    def __init__(self, program: Program, names: Sequence[str]) -> None:
        self._program = program
        self._names = names
        self._known: dict[Hashable, Node] = {}
        self.start = self.discover(None)

    def discover(self, before: tuple[Node, Replies] | None) -> Node:
        path = _path(before)
        history = [
            Exchange(node.status, replies)
            for node, replies in path
            if isinstance(node.status, Sending)
        ]
        stops = [self._replay(name, history) for name in self._names]
        status = stops[0].status
        identity = _identity(status)
        if any(identity is None or _identity(stop.status) != identity for stop in stops[1:]):
            raise NotAlike
        node = Node(self, status, before, len(path))
        if not isinstance(status, Sending):
            return node if identity is None else self._known.setdefault(identity, node)
        keys = []
        for marks in zip(*(stop.marks for stop in stops), strict=False):
            since = max(mark.since for mark in marks)
            entry = (path[since - 1][0], repr(path[since - 1][1])) if since else None
            keys.append((entry, marks, identity))
        for key in keys:
            # A deeper twin would meet the bound on steps too early.
            if (twin := self._known.get(key)) and twin.depth <= node.depth:
                return twin
        self._known.update(dict.fromkeys(keys, node))
        return node

    def _replay(self, name: str, history: list[Exchange]) -> Stop:
        stop = self._program.replay(name, history)
        if isinstance(stop.status, Sending):
            return stop  # the replay for the next node will check it
        again = self._program.replay(name, history).status
        if not _same_ending(stop.status, again):
            raise differs(stop.status, again)
        return stop


def _path(before: tuple[Node, Replies] | None) -> list[tuple[Node, Replies]]:
    path = []
    while before:
        path.append(before)
        before = before[0].before
    return path[::-1]


def _identity(status: Status) -> Hashable | None:
    return fingerprint(status.value) if isinstance(status, Returned) else status


def _same_ending(first: Status, then: Status) -> bool:
    if isinstance(first, Returned) and isinstance(then, Returned):
        return _identity(first) == _identity(then) or (first.value == then.value) is True
    # An error's text may hold an address in memory.
    return type(first) is type(then) and first.place == then.place
