"""A private txshell server, and a bare client that hides nothing."""

import socket
import time

from txshell.protocol.quoting import split_line
from txshell.protocol.resp import ReplyReader, encode_command
from txshell.server.listener import Listener
from txshell.session.clock import Clock
from txshell.session.core import Session

CLOSED = "closed"


def listening(session=None, **options):
    return Listener(session or Session(clock=Clock(running=True)), **options)


def until(condition):
    """Poll until `condition` gives something true, and return that."""
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


class Wire:
    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=60)
        self._reader = ReplyReader()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def ask(self, *lines):
        """The reply to the last line."""
        for line in lines:
            self.socket.sendall(encode_command(split_line(line).argv))
            reply = self.read()
        return reply

    def read(self):
        while True:
            for reply in self._reader.replies():
                return reply
            if not (data := self._receive()):
                return CLOSED
            self._reader.feed(data)

    def read_to_end(self):
        return b"".join(iter(self._receive, b""))

    def _receive(self):
        try:
            return self.socket.recv(1 << 20)
        except ConnectionResetError:
            return b""
