"""The graph of states, in flat arrays: there may be millions. An ordering is a path from 0."""

from array import array
from collections.abc import Iterable


class Graph:
    """States are expanded in the order of their numbers, so each one's edges lie together."""

    def __init__(self) -> None:
        self.parents = array("i", [-1])
        self.movers = array("i", [-1])  # the position that moved, on the way from the parent
        self.targets = array("i")
        self.weights = array("B")  # how many interchangeable clients could make the move
        self.edges_end = array("i", [0])

    def edges(self, state: int) -> range:
        return range(self.edges_end[state], self.edges_end[state + 1])

    def path_to(self, state: int) -> list[int]:
        path = []
        while state:
            path.append(state)
            state = self.parents[state]
        return path[::-1]

    def count_paths(self) -> dict[int, int] | None:
        """The number of paths to each state that leads nowhere, or None if there is a cycle."""
        waiting = array("i", bytes(4 * len(self.parents)))
        for target in self.targets:
            waiting[target] += 1
        paths, ready, done = {0: 1}, [] if waiting[0] else [0], 0
        while ready:
            state = ready.pop()
            done += 1
            edges = self.edges(state)
            count = paths.pop(state) if edges else 0
            for edge in edges:
                target = self.targets[edge]
                paths[target] = paths.get(target, 0) + count * self.weights[edge]
                waiting[target] -= 1
                if not waiting[target]:
                    ready.append(target)
        return paths if done == len(self.parents) else None

    def dead_ends(self, ends: Iterable[int]) -> list[int]:
        """The states from which no path leads to any of `ends`."""
        sources: list[list[int]] = [[] for _ in self.parents]
        for state in range(len(self.parents)):
            for edge in self.edges(state):
                sources[self.targets[edge]].append(state)
        pending = list(ends)
        can_end = set(pending)
        while pending:
            found = set(sources[pending.pop()]) - can_end
            can_end |= found
            pending += found
        return [state for state in range(len(self.parents)) if state not in can_end]
