import pytest
from hypothesis import given
from hypothesis import strategies as st

from txshell.protocol import resp
from txshell.protocol.replies import (
    NULL_ARRAY,
    BigNumber,
    Error,
    Map,
    Members,
    Pairs,
    Status,
    Verbatim,
    for_protocol,
)
from txshell.protocol.resp import (
    ProtocolError,
    Push,
    ReplyReader,
    RequestReader,
    encode_command,
    encode_reply,
)

WORDS = st.binary(max_size=12) | st.sampled_from([b"\r\n", b"$1\r\n", b"*1\r\n"])
LINES = st.text("ab \xe9", max_size=6)
SCALARS = st.one_of(
    WORDS,
    st.integers(-(2**63), 2**63 - 1),
    st.floats(allow_nan=False),
    st.booleans(),
    st.none(),
    st.builds(Status, LINES),
    st.builds(Error, LINES),
    st.builds(Verbatim, WORDS),
    st.just(BigNumber(b"12345678901234567890123")),
)
REPLIES = st.recursive(
    SCALARS,
    lambda inner: st.one_of(
        st.lists(inner, max_size=3),
        st.builds(Members, st.lists(inner, max_size=3)),
        st.builds(Map, st.lists(st.tuples(inner, inner), max_size=2)),
        st.builds(Pairs, st.lists(st.tuples(WORDS, inner), max_size=2)),
    ),
    max_leaves=8,
)
NOISE = st.lists(
    st.sampled_from([*(bytes([byte]) for byte in b"*$%|+:,-012\"' a\r\n"), b"\r\n"]), max_size=25
).map(b"".join)


def read(kind, pieces):
    """What a reader gives, followed by its complaint if it has one."""
    reader, found = kind(), []
    try:
        for piece in pieces:
            reader.feed(piece)
            for item in reader.commands() if kind is RequestReader else reader.replies():
                found.append(item)
    except ProtocolError as error:
        found.append(str(error))
    return found


def every_cut(data):
    yield [data[index : index + 1] for index in range(len(data))]
    for index in range(len(data) + 1):
        yield [data[:index], data[index:]]


@given(st.lists(REPLIES, max_size=3), st.sampled_from([2, 3]))
def test_replies_read_back_wherever_they_are_cut(replies, version):
    data = b"".join(encode_reply(reply, version) for reply in replies)
    for pieces in every_cut(data):
        assert read(ReplyReader, pieces) == for_protocol(replies, version)


@given(st.lists(st.lists(WORDS, min_size=1, max_size=4).map(tuple), max_size=3))
def test_commands_read_back_wherever_they_are_cut(commands):
    for pieces in every_cut(b"".join(map(encode_command, commands))):
        assert read(RequestReader, pieces) == commands


@given(NOISE, st.sampled_from([RequestReader, ReplyReader]))
def test_noise_means_the_same_wherever_it_is_cut(data, kind):
    for pieces in every_cut(data):
        assert read(kind, pieces) == read(kind, [data])


def test_the_two_nulls_differ_only_in_resp2():
    assert read(ReplyReader, [encode_reply([None, NULL_ARRAY], 2)]) == [[None, NULL_ARRAY]]
    assert read(ReplyReader, [encode_reply([None, NULL_ARRAY], 3)]) == [[None, None]]


def test_a_push_is_told_from_a_reply_and_attributes_are_dropped():
    push, reply = read(ReplyReader, [b">1\r\n:1\r\n*1\r\n|1\r\n+a\r\n+b\r\n:2\r\n"])
    assert (type(push), type(reply), reply) == (Push, list, [2])


def test_a_line_break_in_an_error_cannot_forge_a_reply():
    assert read(ReplyReader, [encode_reply(Error("ERR a\r\n+OK"))]) == [Error("ERR a  +OK")]


def test_reading_may_stop_early():
    reader = RequestReader()
    reader.feed(b"PING\r\n*1\r\n$4\r\nTIME\r\n")
    assert next(reader.commands()) == (b"PING",)
    reader.feed(b"ECHO '#' # x\n")
    assert list(reader.commands()) == [(b"TIME",), (b"ECHO", b"#", b"#", b"x")]


@pytest.mark.parametrize(
    ("kind", "data", "complaint"),
    [
        (RequestReader, b"*%d\r\n" % (resp.MAX_REQUEST_WORDS + 1), "invalid multibulk length"),
        (
            RequestReader,
            b"*2\r\n$1\r\na\r\n$%d\r\n" % resp.MAX_REQUEST_BYTES,
            "invalid bulk length",
        ),
        (ReplyReader, b"*1\r\n" * 1000, "a reply is nested too deeply"),
        (ReplyReader, b"HTTP/1.1 400", "unknown reply type 'H'"),
    ],
    ids=["words", "bytes", "depth", "http"],
)
def test_too_much_is_refused_before_it_has_all_come(kind, data, complaint):
    assert read(kind, [data]) == [complaint]
