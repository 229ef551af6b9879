"""Moves lines from a TCP port to a list in Redis. Arguments: the URL, the port.

It prints `ack LINE` at once, and holds the line until the next one comes or it gets SIGTERM.
So SIGKILL makes it lose one.
"""

import signal
import socket
import sys

import redis

url, port = sys.argv[1:]
client = redis.Redis.from_url(url)
held: list[str] = []


def store() -> None:
    if held:
        client.rpush("events", held.pop())


signal.signal(signal.SIGTERM, lambda *_: sys.exit())
connection, _ = socket.create_server(("127.0.0.1", int(port))).accept()
try:
    for line in connection.makefile():
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
        store()
        held.append(line.strip())
        print("ack", line.strip())
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
finally:
    store()
