"""The transcript reader."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from txshell.protocol.quoting import format_command, split_line
from txshell.protocol.transcript import (
    Remark,
    Typed,
    UnclosedQuote,
    format_prompt,
    is_unfinished,
    read_transcript,
    split_prompt,
)

PIECES = ["A> ", "b(TX)> ", "> ", "host:1> ", "GET k", "INFO", "OK", "# Server", ":sleep 1", "```"]
PIECES += [*"\"'\\ \t\n\n\n\r#\u3000\u2028", "Invalid argument(s)"]
texts = st.text() | st.lists(st.sampled_from(PIECES)).map("".join)
commands = st.tuples(
    st.sampled_from(["A", "B", "web_1"]),
    st.integers(0, 15),
    st.booleans(),
    st.lists(st.binary() | st.text().map(str.encode)).map(lambda words: (b"SET", *words)),
)


def outcome(text):
    try:
        return read_transcript(text)
    except UnclosedQuote as unclosed:
        return unclosed.line


@given(texts)
def test_any_text_gives_items_in_order_or_the_line_of_an_open_quote(text):
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    found = outcome(text)
    if isinstance(found, int):
        assert '"' in lines[found - 1]
        return
    assert [item.line for item in found] == sorted({item.line for item in found})
    for item in found:
        assert item.text.split("\n")[0] in lines[item.line - 1]


@given(texts.filter(lambda text: not {"\r", "\ufeff"} & set(text)))
def test_a_bom_and_crlf_change_nothing(text):
    assert outcome("\ufeff" + text.replace("\n", "\r\n")) == outcome(text)


@given(st.lists(commands))
def test_what_is_printed_reads_back(sent):
    text = "".join(f"{format_prompt(*state)}{format_command(argv)}\nOK\n" for *state, argv in sent)
    read = [(t.client, split_line(t.text).argv, t.expected) for t in read_transcript(text)]
    assert read == [(client, argv, ["OK"]) for client, _, _, argv in sent]


@pytest.mark.parametrize(
    "prompt",
    [
        *("127.0.0.1:6379> ", "127.0.0.1:6379[2](TX)> ", "[::1]:6379>", "db-1.example:7000> "),
        *("redis> ", "redis 127.0.0.1:6379> ", "redis /run/r.sock> ", "> ", "  not connected> "),
    ],
)
def test_a_pasted_prompt_means_the_current_client(prompt):
    assert split_prompt(prompt + "GET a>b") == Typed(1, None, "GET a>b", True)


def test_without_prompts_every_line_is_a_command():
    assert read_transcript("# one\nGET a\n\n  OK\n") == [
        Remark(1, "# one"),
        Typed(2, None, "GET a"),
        Typed(4, None, "OK"),
    ]


def test_lua_may_span_lines_that_look_like_prompts_and_comments():
    script = 'EVAL "return\n#KEYS\n> 0 and n\nn> 1" 0'
    assert [item.text for item in read_transcript(f"{script}\nPING")] == [script, "PING"]


def test_an_open_quote_does_not_swallow_the_next_command():
    text = 'A> PING\nA> SET k "a\nA> GET "k"\n'
    assert (outcome(text), is_unfinished(text)) == (2, False)
    assert is_unfinished('A> SET k "a\nb')


def test_infos_headings_belong_to_its_reply():
    info, remark = read_transcript("A> INFO\n# Server\nuptime:1\n# a comment\n")
    assert (info.expected, remark) == (["# Server", "uptime:1"], Remark(4, "# a comment"))
