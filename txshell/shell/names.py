"""Client names as users give them."""

from collections.abc import Sequence

from txshell.errors import UserError
from txshell.i18n import msg
from txshell.protocol.transcript import CLIENT_NAME

FEWEST_PANES, MOST_PANES = 2, 4


def client_name(word: str) -> str:
    if not CLIENT_NAME.fullmatch(word):
        raise UserError(
            msg("`{word}` is no client name: use a letter, then letters or digits.", word=word)
        )
    return word


def pane_names(words: Sequence[str]) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(map(client_name, words)))
    if not FEWEST_PANES <= len(names) <= MOST_PANES:
        raise UserError(msg("The panes take two to four different clients, such as `A B`."))
    return names
