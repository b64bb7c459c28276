"""What a key is expected to hold, or to gain, as lesson files say it."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from txshell.course.amounts import amount_at, as_number, read_amount
from txshell.course.document import Node
from txshell.course.judging.facts import Change, Held
from txshell.i18n import Text, listed, msg
from txshell.protocol.replies import to_bytes, to_text
from txshell.shell.wording import brief_word, shorten


@dataclass(frozen=True, slots=True)
class Expectation:
    key: bytes
    text: Text
    fits: Callable[[Held | None], bool]


def read_expectations(node: Node) -> list[Expectation]:
    return [_expectation(to_bytes(key), value) for key, value in node.mapping().items()]


def _expectation(key: bytes, node: Node) -> Expectation:
    if isinstance(node.value, dict):
        wanted = {to_bytes(name): value for name, value in node.value.items()}
        text = listed(f"{to_text(name)}={value.string()}" for name, value in wanted.items())
        return Expectation(key, text, lambda held: _has_fields(held, wanted))
    if isinstance(node.value, list):
        items = node.value
        return Expectation(
            key, f"[{', '.join(node.strings())}]", lambda held: _has_items(held, items)
        )
    if node.is_plain and node.value in ("nil", "any"):
        exists = node.value == "any"
        text_for_it = msg("anything") if exists else msg("nothing")
        return Expectation(key, text_for_it, lambda held: (held is not None) == exists)
    amount = read_amount(node.value) if node.is_plain else None
    return Expectation(
        key,
        amount.text if amount else f'"{node.value}"',
        lambda held: (
            held is not None and isinstance(held.contents, bytes) and _is(held.contents, node)
        ),
    )


def _is(found: bytes | None, wanted: Node) -> bool:
    text = wanted.string()
    if wanted.is_plain and text in ("nil", "any"):
        return (found is None) == (text == "nil")
    if found is None:
        return False
    amount = read_amount(text) if wanted.is_plain else None
    return amount.admits(as_number(to_text(found))) if amount else found == to_bytes(text)


def _fields(held: Held | None) -> dict[bytes, bytes]:
    """A hash's fields, or a sorted set's members with their scores."""
    items = () if held is None or isinstance(held.contents, bytes) else held.contents
    return {item[0]: item[1] for item in items if isinstance(item, tuple)}


def _has_fields(held: Held | None, wanted: dict[bytes, Node]) -> bool:
    return all(_is(_fields(held).get(name), value) for name, value in wanted.items())


def _has_items(held: Held | None, wanted: list[Node]) -> bool:
    if held is None or isinstance(held.contents, bytes) or held.size != len(wanted):
        return held is None and not wanted
    found = [item if isinstance(item, bytes) else item[0] for item in held.contents]
    if held.type == "set":
        return all(any(_is(item, node) for item in found) for node in wanted)
    return all(map(_is, found, wanted))


def describe_held(held: Held | None) -> Text:
    if held is None:
        return msg("nothing")
    if isinstance(held.contents, bytes):
        text = brief_word(held.contents)
        return text if as_number(text) is not None or text.startswith('"') else f'"{text}"'
    items = [
        brief_word(item) if isinstance(item, bytes) else "=".join(map(brief_word, item))
        for item in held.contents[:10]
    ]
    return f"{held.type} [{shorten(', '.join(items), 50)}]"


@dataclass(frozen=True, slots=True)
class Gain:
    """By how much a number changes: a string's, or that of one field or member."""

    key: bytes
    field: bytes | None
    node: Node

    @property
    def place(self) -> str:
        return brief_word(self.key) + ("" if self.field is None else " " + brief_word(self.field))

    def fits(self, change: Change) -> bool:
        before, after = map(self._number, change)
        return (
            before is not None and after is not None and amount_at(self.node).admits(after - before)
        )

    def _number(self, held: Held | None) -> Decimal | None:
        if self.field is not None:
            return as_number(to_text(_fields(held).get(self.field, b"0")))
        if held is None:
            return Decimal(0)
        return as_number(to_text(held.contents)) if isinstance(held.contents, bytes) else None


def read_gains(node: Node) -> list[Gain]:
    gains = []
    for key, value in node.mapping().items():
        if isinstance(value.value, dict):
            gains += [Gain(to_bytes(key), to_bytes(name), by) for name, by in value.value.items()]
        else:
            gains.append(Gain(to_bytes(key), None, value))
    return gains
