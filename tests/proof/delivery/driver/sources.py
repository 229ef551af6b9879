"""Where events come from, and where their answers go."""

import os
import select
import socket
import time

from switches import WORK, on


def load(name: str) -> str:
    with open(f"{WORK}/{name}", "a+") as file:
        file.seek(0)
        return file.read()


def save(name: str, text: str) -> None:
    with open(f"{WORK}/{name}.new", "w") as file:
        file.write(text)
    os.replace(f"{WORK}/{name}.new", f"{WORK}/{name}")


class Stdin:
    has_ended = False
    rest = b""

    def lines(self, data: bytes) -> list[str]:
        *lines, self.rest = (self.rest + data).split(b"\n")
        return [line.decode() for line in lines]

    def read(self, seconds: float) -> list[str]:
        if not select.select([] if self.has_ended else [0], [], [], seconds)[0]:
            return []
        data = os.read(0, 65536)
        self.has_ended = not data
        return self.lines(data)

    def answer(self, event: str, error: str | None) -> None:
        if not on("silent"):
            os.write(1, (f"nack {event} {error}\n" if error else f"ack {event}\n").encode())

    def end_batch(self) -> None:
        pass


class File(Stdin):
    def __init__(self) -> None:
        self.file = os.open(os.environ["INPUT"], os.O_RDONLY | os.O_CREAT)
        self.position = int(load("position") or 0)
        os.lseek(self.file, self.position, os.SEEK_SET)

    def read(self, seconds: float) -> list[str]:
        time.sleep(seconds)
        events = self.lines(os.read(self.file, 65536))
        if events and on("saves-position-early"):
            save("position", str(os.lseek(self.file, 0, os.SEEK_CUR) - len(self.rest)))
        return events

    def answer(self, event: str, error: str | None) -> None:
        # Answers come in any order, but a batch is always the next lines of the file.
        self.position += len(event) + 1

    def end_batch(self) -> None:
        # Once for each event, a backlog would stall the driver for longer than it has to recover.
        if not on("saves-position-early"):
            save("position", str(self.position))


class Http(Stdin):
    def __init__(self) -> None:
        self.listener = socket.create_server(("127.0.0.1", int(os.environ["INPUT_PORT"])))
        self.waiting: dict[str, socket.socket] = {}

    def read(self, seconds: float) -> list[str]:
        events = []
        while select.select([self.listener], [], [], seconds)[0]:
            seconds = 0
            client, _ = self.listener.accept()
            with client.makefile("rb") as request:
                length = 0
                while header := request.readline().strip().lower():
                    if header.startswith(b"content-length:"):
                        length = int(header.split(b":")[1])
                if event := request.read(length).decode().strip():
                    self.waiting[event] = client
                    events.append(event)
        return events

    def answer(self, event: str, error: str | None) -> None:
        status = "503 Service Unavailable" if error else "202 Accepted"
        with self.waiting.pop(event) as client:
            head = f"HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
            client.sendall(head.encode())
