import pytest

from txshell.protocol.secrets import holds_secret, masked_line, masked_urls


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("AUTH hunter2", "AUTH (redacted)"),
        ("B(TX)> auth me 'hunter2 b'", "B(TX)> auth (redacted) (redacted)"),
        ('AUTH "hunter2', "AUTH (redacted)"),
        ("2 AUTH hunter2", "2 AUTH (redacted)"),
        ("HELLO 3 AUTH me hunter2 SETNAME x", "HELLO 3 AUTH (redacted) (redacted) SETNAME x"),
        ("CONFIG SET save 1 requirepass hunter2", "CONFIG SET save 1 requirepass (redacted)"),
        ("ACL SETUSER me on >hunter2 ~*", "ACL SETUSER me on (redacted) ~*"),
        ("MIGRATE h 1 k 0 5 AUTH hunter2", "MIGRATE h 1 k 0 5 AUTH (redacted)"),
    ],
)
def test_passwords_are_masked(line, shown):
    assert masked_line(line) == shown
    assert holds_secret(line)


@pytest.mark.parametrize("line", ["SET  auth 'x'", "AUTH", "CONFIG GET requirepass save", ""])
def test_other_lines_stay_as_typed(line):
    assert not holds_secret(line)


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("redis://me:a@b/c@localhost:1/0", "redis://me:(redacted)@localhost:1/0"),
        ("redis://hunter2@localhost", "redis://(redacted)@localhost"),
        ("unix:///run/s?password=x&db=1", "unix:///run/s?password=(redacted)&db=1"),
        ("redis://localhost:1/0", "redis://localhost:1/0"),
    ],
)
def test_a_url_loses_its_password(url, shown):
    assert masked_urls(url) == shown
