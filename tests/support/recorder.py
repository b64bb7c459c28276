"""The transcript that a real redis-cli gives for a script, on a private Redis."""

import argparse
import os
import re
import time
from contextlib import ExitStack, closing
from pathlib import Path

import pexpect
import pytest

from tests.support.real_redis import real_redis, redis_program
from tests.support.twins import Connection
from txshell.protocol.transcript import Remark, UnclosedQuote, format_prompt, read_transcript


class RedisCli:
    """On a terminal of its own, because in a pipe redis-cli lays replies out differently."""

    def __init__(self, path):
        self._prompt = rb"redis %s\S*> \Z" % re.escape(bytes(path))
        self._child = pexpect.spawn(
            redis_program("redis-cli"),
            ["-s", str(path)],
            env={"TERM": "dumb", "REDISCLI_HISTFILE": os.devnull},
            echo=False,
        )
        self._child.delaybeforesend = None
        self._child.expect(self._prompt)
        self.id = self.type("CLIENT ID").split()[-1].encode()

    def type(self, line):
        self._child.sendline(line.replace("\n", r"\n").encode())
        self._child.expect(self._prompt)
        return self._child.before.decode(errors="replace").replace("\r\n", "\n")

    def close(self):
        self._child.close(force=True)


class CannotRecord(Exception):
    pass


def record(script):
    """Replies that the script already has are ignored."""
    with real_redis() as path, closing(Connection(path)) as observer, ExitStack() as cleanup:
        lines, clients, name = [], {}, "A"
        for item in read_transcript(script):
            if isinstance(item, Remark):
                lines.append(item.text + "\n")
            elif item.text.startswith(":sleep "):
                time.sleep(float(item.text.split()[1]))
                lines.append(item.text + "\n")
            elif item.is_meta and item.text != ":disconnect":
                raise CannotRecord(f"line {item.line}: only :sleep and :disconnect can be recorded")
            else:
                name = item.client or name
                if name not in clients:
                    clients[name] = cleanup.enter_context(closing(RedisCli(path)))
                lines.append(_prompt(observer, name, clients[name]) + item.text + "\n")
                if item.is_meta:
                    clients.pop(name).close()
                else:
                    lines.append(clients[name].type(item.text))
        return "".join(lines)


def _prompt(observer, name, client):
    """From the server's view of the client: the marks in redis-cli's own prompt go stale."""
    line = observer.ask(b"CLIENT", b"LIST", b"ID", client.id).decode()
    fields = dict(re.findall(r"(\S+)=(\S*)", line))
    return format_prompt(name, int(fields["db"]), "x" in fields["flags"])


def main():
    parser = argparse.ArgumentParser(prog="scripts/record", description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--write", action="store_true", help="put the replies into each file")
    arguments = parser.parse_args()
    for path in arguments.files:
        try:
            transcript = record(path.read_text(encoding="utf-8"))
        except (OSError, UnicodeError, CannotRecord, pytest.skip.Exception) as problem:
            parser.error(f"{path}: {problem}")
        except UnclosedQuote as problem:
            parser.error(f"{path}: line {problem.line}: a quote is never closed")
        except (pexpect.EOF, pexpect.TIMEOUT):
            parser.error(f"{path}: redis-cli left or gave no answer, as after QUIT or a BLPOP")
        if arguments.write:
            path.write_text(transcript, encoding="utf-8", newline="\n")
        else:
            print(transcript, end="")


if __name__ == "__main__":
    main()
