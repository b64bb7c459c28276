import pytest
from hypothesis import given
from hypothesis import strategies as st

from txshell.shell.completion import completions, hint
from txshell.shell.core import Shell


@pytest.fixture
def shell():
    shell = Shell()
    shell.submit('MSET balance 1 "big key" 2 库存 3')
    return shell


@pytest.mark.parametrize(
    ("line", "rest"),
    [
        ("incrby", " key increment"),
        ("B> INCRBY k ", "increment"),
        ('INCRBY "a b" 1', ""),
        ("3 GET ", "key"),
        ("MSET a 1 b ", "value [key value ...]"),
        ("SCRIPT LOAD ", "script"),
        (":undo ", "[N]"),
        ("NOPE ", ""),
    ],
)
def test_the_hint_is_what_is_left(shell, line, rest):
    assert hint(line, shell) == rest


def test_an_option_leaves_the_hint_once_typed_and_the_others_stay(shell):
    rest = hint("SET k v EX ", shell)
    assert rest.startswith("seconds [NX | XX")
    assert "KEEPTTL" not in rest


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("disc", ["DISCARD"]),
        ("B> GET b", ["balance", '"big key"']),
        ("WATCH balance 库", ["库存"]),
        ("SET k b", []),
        ("SET k v NX ke", ["KEEPTTL"]),
        ("script l", ["LOAD"]),
        ("help unw", ["UNWATCH"]),
        (":und", [":undo"]),
        (":notes o", ["on", "off"]),
    ],
)
def test_tab_offers_what_fits_there(shell, line, offered):
    assert [offer.text for offer in completions(line, shell)] == offered


def test_completing_sends_nothing(shell):
    assert list(completions("GET ", shell))
    assert shell.session.timeline.position == 1


@given(st.lists(st.sampled_from(["SET", "ZADD", "SORT", ":eval", "NX", "GET", "k", '"', " ", ","])))
def test_an_offer_never_replaces_more_than_was_typed(words):
    line, shell = " ".join(words), Shell()
    assert "\n" not in hint(line, shell)
    assert all(offer.replaces <= len(line) for offer in completions(line, shell))
