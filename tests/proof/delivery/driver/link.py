"""A connection to Redis. The workers of `processing` use it too."""

import socket
import time
from collections.abc import Callable

from switches import SETTINGS, URL, on

Address = tuple[str, int]
Command = list[str]


def parse_address(text: str) -> Address:
    host, port = text.split(":")
    return host, int(port)


def as_bytes(word: str) -> bytes:
    """A value that is not UTF-8 gets back the bytes that it was read from."""
    return word.encode(errors="surrogateescape")


KEY = "events"
_login, _, _place = URL.partition("://")[2].rpartition("@")
_address, _, DATABASE = _place.partition("/")
FIRST_ADDRESS = parse_address(_address)
# Under Sentinel the URL is that of a Sentinel, which has no password and no database.
PASSWORD = SETTINGS.get("password", _login.removeprefix("default:"))
DATABASE = SETTINGS.get("db", DATABASE)


class Refusal(str):
    """An error reply."""


class ConnectError(OSError):
    """No connection could be made, or its handshake failed."""


class Link:
    def __init__(self, find_server: Callable[[], Address], is_sentinel: bool = False) -> None:
        self.find_server = find_server
        self.is_sentinel = is_sentinel
        self.socket: socket.socket | None = None
        self.received = b""
        self.opened = 0
        self.has_failed = self.is_torn = False
        self.used_at = time.monotonic()
        self.skips_select = on("never-selects")

    def close(self) -> None:
        if self.socket:
            self.socket.close()
        self.socket = None

    def send(self, commands: list[Command]) -> None:
        if on("forgets-select-when-idle") and time.monotonic() > self.used_at + 3:
            self.skips_select = True
        self.used_at = time.monotonic()
        if not self.socket:
            try:
                self.open()
            except OSError as error:
                self.has_failed = True
                raise ConnectError(error) from error
        assert self.socket
        frames = []
        for command in commands:
            frames.append(b"*%d\r\n" % len(command))
            frames += [b"$%d\r\n%s\r\n" % (len(word), word) for word in map(as_bytes, command)]
        self.socket.sendall(b"".join(frames))

    def read_line(self, length: int = 0) -> bytes:
        """The line has at least this length."""
        assert self.socket
        while (end := self.received.find(b"\r\n", length)) < 0:
            data = self.socket.recv(4096)
            if not data:
                raise OSError("the connection was closed")
            self.received += data
            if on("reads-once") and not self.received.endswith(b"\r\n"):
                self.is_torn = True
        line, self.received = self.received[:end], self.received[end + 2 :]
        return line

    def read(self) -> object:
        line = self.read_line()
        kind, text = line[:1], line[1:].decode()
        if kind == b"-" and not self.is_torn:
            return Refusal(text)
        if line in (b"*-1", b"$-1"):
            return None
        if kind == b"*":
            return [self.read() for _ in range(int(text))]
        if kind == b"$":
            return self.read_line(int(text)).decode(errors="surrogateescape")
        return text

    def call(self, *command: str) -> object:
        self.send([list(command)])
        reply = self.read()
        if isinstance(reply, Refusal):
            raise OSError(reply)
        return reply

    def open(self) -> None:
        if (
            (on("keeps-first-failure") and self.has_failed and not self.opened)
            or (on("never-reconnects") and self.opened >= 1)
            or (on("five-connections-for-life") and self.opened >= 5)
            or (on("stops-if-connect-fails") and self.has_failed)
        ):
            raise OSError("gave up connecting")
        address = self.find_server()
        self.socket = socket.socket()
        self.received = b""
        self.socket.settimeout(1.5 if on("timeout") else None)
        self.socket.connect(address)
        if on("tls"):
            from tls import TLS

            self.socket = TLS.wrap(self.socket, address[0])
        if self.is_sentinel:
            return
        if on("timeout-only-to-connect", "no-timeout-in-handshake"):
            self.socket.settimeout(None)
        is_first = self.opened == 0
        if PASSWORD and (is_first or not on("authenticates-once")):
            self.call("AUTH", PASSWORD)
        if not self.skips_select and (is_first or not on("selects-once")):
            self.skips_select = on("skips-cut-select")
            self.send([["SELECT", DATABASE or "0"]])
            reply = self.read()
            if isinstance(reply, Refusal) and not on("ignores-select-error"):
                raise OSError(reply)
            self.skips_select = False
        if on("no-timeout-in-handshake"):
            self.socket.settimeout(1.5)
        if on("deletes-on-reconnect"):
            self.call("DEL", KEY)
        self.opened += 1
