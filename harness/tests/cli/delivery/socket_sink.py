"""Stores the events from a socket in Redis. Arguments: its port, a kind, an address, a habit.

It takes one event at a time, so SIGTERM finds the later ones in the socket's buffer. With the
habit `hoards` it reads ahead, and loses what it holds at SIGTERM. With `small` its socket has
room for very few datagrams.
"""

import select
import signal
import socket
import sys

port, kind, address, habit = sys.argv[1:]
redis = socket.create_connection(("127.0.0.1", int(port))).makefile("rwb")
signals: list[int] = []
signal.signal(signal.SIGTERM, lambda number, _: signals.append(number))

is_stream = kind in ("tcp", "unix-stream")
family = socket.AF_UNIX if kind.startswith("unix") else socket.AF_INET
source = socket.socket(family, socket.SOCK_STREAM if is_stream else socket.SOCK_DGRAM)
source.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
if habit == "small":
    source.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
source.bind(address if family == socket.AF_UNIX else ("127.0.0.1", int(address)))
if is_stream:
    source.listen()
    source = source.accept()[0]

LINE_BYTES = 19
held: list[bytes] = []
while not signals:
    while (habit == "hoards" or not held) and select.select([source], [], [], 0 if held else 0.02)[
        0
    ]:
        line = source.recv(LINE_BYTES, socket.MSG_WAITALL)
        if not line:
            break
        held.append(line)
    if held:
        event = held.pop(0)
        redis.write(b"*3\r\n$5\r\nRPUSH\r\n$6\r\nevents\r\n$%d\r\n%s\r\n" % (len(event), event))
        redis.flush()
        redis.readline()
