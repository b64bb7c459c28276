"""The line splitter. tests/engine/test_redis_cli.py holds it to the real redis-cli."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from txshell.protocol.quoting import (
    BadQuoting,
    continues,
    format_command,
    printable,
    quote,
    readable_text,
    split_line,
)
from txshell.protocol.replies import to_text

TRICKY = [*"\"'\\# \t\n\r\v\f\0x4aZ小\u3000\u00a0\u2028\x85\x1b", "SORT", "GET"]
texts = st.text() | st.lists(st.sampled_from(TRICKY)).map("".join)
words = st.binary() | texts.map(str.encode)


@given(texts | st.binary().map(to_text))
def test_any_line_gives_words_or_bad_quoting(line):
    try:
        argv = split_line(line).argv
    except BadQuoting:
        assert '"' in line or "'" in line
    else:
        assert not continues(line)
        assert split_line(format_command(argv)).argv == argv


@given(st.lists(words).map(tuple))
def test_a_formatted_command_is_one_harmless_line_that_reads_back(argv):
    line = format_command(argv)
    assert split_line(line).argv == argv
    assert printable(line) == line
    assert "\n" not in line


@given(words)
def test_a_printed_string_is_ascii_and_reads_back(data):
    assert quote(data).isascii()
    assert split_line(quote(data)).argv == (data,)


@pytest.mark.parametrize(
    ("line", "argv", "had_comment"),
    [
        ("GET k # why", "GET k", True),
        ("GET k #", "GET k #", False),
        ("GET #k x", "GET #k x", False),
        ('GET "#" x', "GET # x", False),
        ("SORT l GET # GET w*", "SORT l GET # GET w*", False),
        ("GET k # it's \"open", "GET k", True),
    ],
)
def test_comments(line, argv, had_comment):
    split = split_line(line)
    assert (b" ".join(split.argv).decode(), split.had_comment) == (argv, had_comment)


@pytest.mark.parametrize(
    ("line", "is_open"),
    [('SET k "a', True), ('SET k "a\\"', True), ("SET k 'a\"", False), ('SET k "a"b', False)],
)
def test_only_an_open_double_quote_continues(line, is_open):
    assert continues(line) == is_open


def test_readable_text_is_only_for_harmless_utf8():
    samples = "小明".encode(), b"plain", b"\xff", "é\x1b[2J".encode(), "\u202eé".encode()
    assert list(map(readable_text, samples)) == ["小明", None, None, None, None]
