"""What holds for the layout of any reply. The recorded transcripts hold it to redis-cli's."""

from hypothesis import given
from hypothesis import strategies as st

from txshell.protocol.layout import format_reply
from txshell.protocol.quoting import printable
from txshell.protocol.replies import NULL_ARRAY, Error, Map, Members, Status, Verbatim, to_text
from txshell.protocol.transcript import read_transcript

one_line = st.binary().map(to_text).filter(lambda text: "\n" not in text)
scalars = st.binary() | st.integers() | st.floats() | st.booleans() | st.none()
scalars |= st.just(NULL_ARRAY) | one_line.map(Error)
arrays = st.recursive(scalars, lambda inner: st.lists(inner, min_size=1), max_leaves=15)
replies = st.recursive(
    scalars | one_line.map(Status) | st.binary().map(Verbatim),
    lambda inner: (
        st.lists(inner) | st.lists(inner).map(Members) | st.lists(st.tuples(inner, inner)).map(Map)
    ),
    max_leaves=10,
)


def leaves(reply):
    return [leaf for item in reply for leaf in leaves(item)] if type(reply) is list else [reply]


@given(replies)
def test_no_reply_can_steer_a_terminal(reply):
    assert printable(format_reply(reply)) == format_reply(reply)


@given(arrays)
def test_an_array_has_a_line_for_each_value_in_order(reply):
    lines = format_reply(reply).split("\n")
    for line, leaf in zip(lines, leaves(reply), strict=True):
        assert line.endswith(format_reply(leaf))


@given(arrays)
def test_a_transcript_never_takes_a_reply_for_a_command(reply):
    [typed] = read_transcript(f"A> EXEC\n{format_reply(reply)}\n")
    assert typed.expected == [line.rstrip() for line in format_reply(reply).split("\n")]
