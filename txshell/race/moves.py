"""The states of a race, and the step from one to the next.

A state is the data and a *position* for each client: its node, and what Redis remembers of its
connections. Both are numbered, so a state is a short tuple of integers. A step depends only on
the data and the mover's position, so the engine is asked once for each such pair.
"""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from txshell.engine.core import Engine
from txshell.engine.snapshot import (
    ClientState,
    freeze_client,
    freeze_data,
    thaw_client,
    thaw_data,
)
from txshell.race.behaviour import Node
from txshell.race.bounds import MAX_DATA_BYTES, Bound, BoundReached
from txshell.race.runner import Sending
from txshell.race.serving import connection_name, continues_step, sender, serve

_MOVER, _BYSTANDER = "A", "B"
_NEW = ClientState()

# By number. One that is as good as new is left out.
Connections: TypeAlias = tuple[tuple[int, ClientState], ...]


class Position(NamedTuple):
    node: Node
    connections: Connections


@dataclass(slots=True)
class Move:
    data: int
    position: int
    wrote: bool
    bystanders: dict[int, int] = field(default_factory=dict)  # their positions, before and after


class Moves:
    def __init__(self, max_steps: int) -> None:
        self._max_steps = max_steps
        self.data: list[bytes] = []
        self.positions: list[Position] = []
        self._data_numbers: dict[bytes, int] = {}
        self._position_numbers: dict[Position, int] = {}
        self._data_bytes = 0
        self._moves: dict[tuple[int, int], Move | None] = {}
        self.cut_short = False  # whether a client has met the bound on steps

    def number_data(self, data: bytes) -> int:
        if data not in self._data_numbers:
            self._data_bytes += len(data)
            if self._data_bytes > MAX_DATA_BYTES:
                raise BoundReached(Bound.MEMORY)
            self._data_numbers[data] = len(self.data)
            self.data.append(data)
        return self._data_numbers[data]

    def number_position(self, node: Node, connections: Connections = ()) -> int:
        position = Position(node, connections if isinstance(node.status, Sending) else ())
        if position not in self._position_numbers:
            self._position_numbers[position] = len(self.positions)
            self.positions.append(position)
        return self._position_numbers[position]

    def step(self, data: int, positions: list[int], mover: int) -> tuple[int, list[int]] | None:
        """The data and the positions after the client at index `mover` has had its turn."""
        key = data, positions[mover]
        try:
            move = self._moves[key]
        except KeyError:
            move = self._moves[key] = self._work_out(*key)
        if move is None:
            return None
        if move.wrote:
            known = move.bystanders
            after = [known[p] if p in known else self._stand_by(move, key, p) for p in positions]
        else:
            after = positions.copy()
        after[mover] = move.position
        return move.data, after

    def _work_out(self, data: int, position: int) -> Move | None:
        if not isinstance(self.positions[position].node.status, Sending):
            return None
        engine = thaw_data(self.data[data])
        node, wrote = self._take_turn(engine, self.positions[position])
        if node is None:
            self.cut_short = True
            return None
        after = self.number_position(node, _freeze(engine, _MOVER))
        return Move(self.number_data(freeze_data(engine)), after, wrote)

    def _stand_by(self, move: Move, key: tuple[int, int], bystander: int) -> int:
        """Whether the move breaks a bystander's watch is for the engine to say."""
        node, connections = self.positions[bystander]
        if any(state.watches for _, state in connections):
            engine = thaw_data(self.data[key[0]])
            _thaw(engine, _BYSTANDER, connections)
            self._take_turn(engine, self.positions[key[1]])
            connections = _freeze(engine, _BYSTANDER)
        after = move.bystanders[bystander] = self.number_position(node, connections)
        return after

    def _take_turn(self, engine: Engine, position: Position) -> tuple[Node | None, bool]:
        node, wrote = position.node, False
        _thaw(engine, _MOVER, position.connections)
        for _ in range(self._max_steps):
            sending = node.status
            if node.depth >= self._max_steps or not isinstance(sending, Sending):
                break
            steps = serve(sender(engine), _MOVER, sending.request, sending.place)
            wrote = wrote or any(step.written or step.effects for step in steps)
            node = node.after(tuple(step.reply for step in steps))
            if not continues_step(engine.clients[steps[-1].client], sending, node.status):
                return node, wrote
        return None, wrote


def _thaw(engine: Engine, client: str, connections: Connections) -> None:
    for number, state in connections:
        thaw_client(engine, connection_name(client, number), state)


def _freeze(engine: Engine, client: str) -> Connections:
    states = (
        (int(name[1:] or 1) - 1, freeze_client(connection))
        for name, connection in engine.clients.items()
        if name[0] == client
    )
    return tuple(sorted(entry for entry in states if entry[1] != _NEW))
