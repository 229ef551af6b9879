"""The handler, whose side effect is a request to sinkcheck."""

import os
import socket

from choices import SETTINGS, on
from link import as_bytes, parse_address


def post(text: str) -> bool:
    address, _, path = SETTINGS["handler"].removeprefix("http://").partition("/")
    body = as_bytes(text)
    head = f"POST /{path} HTTP/1.1\r\nHost: {address}\r\nContent-Length: {len(body)}\r\n\r\n"
    try:
        with socket.socket() as connection:
            connection.connect(parse_address(address))
            connection.sendall(head.encode() + body)
            with connection.makefile("rb") as response:
                return response.readline().startswith(b"HTTP/1.1 2")
    except OSError:
        return False


def handle(text: str) -> bool:
    """Whether it succeeded."""
    if not on("fork-per-event"):
        return post(text)
    child = os.fork()
    if child == 0:
        os._exit(0 if post(text) else 1)
    return os.waitpid(child, 0)[1] == 0


def is_valid(text: str | None) -> bool:
    if text is None:
        return False
    return text.isalnum() or on("posts-anything")
