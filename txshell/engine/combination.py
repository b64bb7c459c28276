"""The union and intersection of sorted sets, with weights and a way to merge scores."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import reduce

from txshell.engine.arguments import Options, counted_keys, integer, name_of, one_of
from txshell.engine.failures import CommandError, syntax_error
from txshell.engine.floats import double
from txshell.engine.keyspace import Database
from txshell.engine.values import SortedSet
from txshell.protocol.replies import Argv


def _defined(score: float) -> float:
    """Redis takes inf - inf and 0 * inf to be 0."""
    return 0.0 if math.isnan(score) else score


def _sum(total: float, score: float) -> float:
    return _defined(total + score)


_MERGES: dict[bytes, Callable[[float, float], float]] = {
    b"SUM": _sum,
    b"COUNT": _sum,
    b"MIN": min,
    b"MAX": max,
}


def keys_of_combination(argv: Argv) -> Sequence[bytes]:
    return (argv[1], *counted_keys(argv, 2))


class Combination:
    """Read from `NAME destination numkeys key ... options`."""

    def __init__(self, db: Database, argv: Argv) -> None:
        count = integer(argv[2])
        if count < 1:
            raise CommandError(f"ERR at least 1 input key is needed for '{name_of(argv)}' command")
        keys = counted_keys(argv, 2)
        if not keys:
            raise syntax_error()
        inputs = [_scores(db, key) for key in keys]
        weights, self._aggregate, options = [1.0] * count, b"SUM", Options(argv[3 + count :])
        for option in options:
            if option == b"WEIGHTS":
                weights = [
                    double(w, "ERR weight value is not a float") for w in options.values(count)
                ]
            elif option == b"AGGREGATE":
                self._aggregate = one_of(options.value(), *_MERGES)
            else:
                raise syntax_error()
        # Smallest first, as in Redis: the order of a sum shows in its last digit.
        self._inputs = sorted(zip(inputs, weights, strict=True), key=lambda pair: len(pair[0]))

    def union(self) -> SortedSet:
        merge = _MERGES[self._aggregate]
        result: dict[bytes, float] = {}
        for scores, weight in self._inputs:
            for member, score in scores.items():
                weighted = _defined(self._weighted(score, weight))
                result[member] = merge(result[member], weighted) if member in result else weighted
        return SortedSet.of(result)

    def intersection(self) -> SortedSet:
        result = {}
        for member in self._inputs[0][0]:
            if all(member in scores for scores, _ in self._inputs):
                first, *rest = (self._weighted(s[member], weight) for s, weight in self._inputs)
                result[member] = reduce(_MERGES[self._aggregate], rest, _defined(first))
        return SortedSet.of(result)

    def _weighted(self, score: float, weight: float) -> float:
        return weight if self._aggregate == b"COUNT" else score * weight


def _scores(db: Database, key: bytes) -> Mapping[bytes, float]:
    """A plain set takes part too, with every score 1."""
    if db.type_of(key) == "set":
        return dict.fromkeys(db.read_set(key), 1.0)
    return db.read_sorted_set(key).scores
