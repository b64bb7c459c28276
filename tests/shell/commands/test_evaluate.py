import pytest

from txshell.shell.blocks import Note, Output, Problem
from txshell.shell.core import Shell


@pytest.fixture
def script(tmp_path):
    path = tmp_path / "my script.lua"
    path.write_text("return table.concat(KEYS, '+') .. '|' .. table.concat(ARGV, '+')\n")
    return path


def blocks_of(kind, line):
    return [block for block in Shell().submit(line) if isinstance(block, kind)]


@pytest.mark.parametrize(
    ("words", "reply"),
    [("", "|"), ("a b", "a+b|"), ("a , 1 'x y'", "a|1+x y"), (", 1 , 2", "|1+,+2"), ("a ,", "a|")],
)
def test_a_comma_parts_keys_from_arguments(script, words, reply):
    assert blocks_of(Output, f':eval "{script}" {words}')[0].text == f'"{reply}"'


def test_a_comma_stuck_to_a_key_gets_a_note(script):
    assert blocks_of(Note, f':eval "{script}" stock, 1')[0].text.values == {"word": "stock,"}


def test_a_file_from_notepad_keeps_its_line_numbers(script):
    script.write_bytes(b"\xef\xbb\xbf-- a comment\r\nerror('here')\r\n")
    assert "user_script:2: here" in blocks_of(Output, f':eval "{script}"')[0].text


@pytest.mark.parametrize("name", ["missing.lua", "-", "."])
def test_what_is_no_file_is_a_mistake(name):
    assert blocks_of(Problem, f":eval {name}")
