"""A redis-server, a handler and a profile's worker, with nothing between the worker and Redis."""

import base64
import contextlib
import itertools
import os
import re
import signal
import socket
import subprocess
import threading
import time
import tomllib
from collections import Counter
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

PASSWORD = "confirm"


class UndecidedError(Exception):
    """The experiment did not get as far as its answer."""


def wait_until(what: str, condition: Callable[[], object], seconds: float = 90) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise UndecidedError(f"waited {seconds} s until {what}")
        time.sleep(0.05)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def signal_session(leader: subprocess.Popen[bytes], number: int) -> None:
    """A process group would not do, since RQ runs each job in a group of its own."""
    for entry in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(ProcessLookupError):
            if os.getsid(int(entry)) == leader.pid:
                os.kill(int(entry), number)


class Handler(ThreadingHTTPServer):
    """Counts the calls for each event, holds those in `holding`, and fails `failing` once."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Request)
        self.calls: Counter[str] = Counter()
        self.done: Counter[str] = Counter()
        self.holding: set[str] = set()
        self.failing: set[str] = set()
        self.abandoned: Counter[str] = Counter()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def abandon(self, event: str) -> None:
        """Leaves the calls so far unanswered, as their worker is dead. Later ones are answered."""
        self.abandoned[event] = self.calls[event]
        self.holding.discard(event)


class Request(BaseHTTPRequestHandler):
    server: Handler

    def do_POST(self) -> None:
        event = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.calls[event] += 1
        call = self.server.calls[event]
        while event in self.server.holding:
            time.sleep(0.02)
        if call <= self.server.abandoned[event]:
            return
        if call == 1 and event in self.server.failing:
            self.send_error(500)
            return
        with contextlib.suppress(ConnectionError):
            self.send_response(204)
            self.end_headers()
            self.server.done[event] += 1

    def log_message(self, format: str, *args: Any) -> None:
        pass


class Rig:
    """Fills the profile's placeholders itself, and starts a worker again when it exits."""

    def __init__(self, folder: Path, work: Path) -> None:
        self.folder = folder
        self.work = work
        self.profile = tomllib.loads((folder / "profile.toml").read_text())
        self.log = (work / "log").open("ab")
        self.port = free_port()
        self.handler = Handler()
        self.numbers = itertools.count()
        self.processes: list[subprocess.Popen[bytes]] = []
        self.senders: dict[int, subprocess.Popen[bytes]] = {}
        self.worker: subprocess.Popen[bytes] | None = None
        self.redis = self.connect()

    def close(self) -> None:
        for process in list(self.processes):
            self.kill(process)
        self.handler.holding.clear()
        self.handler.shutdown()
        self.handler.server_close()
        self.log.close()

    def connect(self, db: int = 0, port: int | None = None) -> Any:
        once = Retry(NoBackoff(), 0)
        options: dict[str, Any] = {"retry": once, "protocol": 2, "socket_timeout": 30}
        return redis.Redis("127.0.0.1", port or self.port, db, PASSWORD, **options)

    def spawn(self, command: list[str], **options: Any) -> subprocess.Popen[bytes]:
        streams: dict[str, Any] = {
            "stdin": subprocess.DEVNULL,
            "stdout": self.log,
            "stderr": self.log,
        }
        process = subprocess.Popen(command, start_new_session=True, **(streams | options))
        self.processes.append(process)
        return process

    def kill(self, process: subprocess.Popen[bytes]) -> None:
        signal_session(process, signal.SIGKILL)
        process.wait()
        self.processes.remove(process)

    def start_server(self, *options: str) -> None:
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.server = self.spawn([*command, "--requirepass", PASSWORD, *options], cwd=self.work)
        wait_until("Redis answers", self.answers)

    def answers(self) -> bool:
        try:
            return bool(self.redis.ping())
        except redis.ConnectionError:
            return False

    def spawn_from_profile(
        self, key: str, db: int = 0, name: str = "first", **options: Any
    ) -> subprocess.Popen[bytes]:
        values = {
            "url": f"redis://:{PASSWORD}@127.0.0.1:{self.port}/{db}",
            "host": "127.0.0.1",
            "port": self.port,
            "password": PASSWORD,
            "db": db,
            "work": self.work / name,
            "handler": f"http://127.0.0.1:{self.handler.server_port}/",
        }
        env = {name: text.format(**values) for name, text in self.profile["env"].items()}
        command = [word.format(**values) for word in self.profile[key]]
        env["PYTHONUNBUFFERED"] = "1"
        return self.spawn(command, cwd=self.folder, env=os.environ | env, **options)

    def start_worker(self) -> None:
        self.worker = self.spawn_from_profile("command")

    def signal_worker(self, number: int) -> None:
        assert self.worker
        signal_session(self.worker, number)

    def kill_worker(self) -> None:
        assert self.worker
        self.kill(self.worker)
        self.worker = None
        # A dead worker's blocked read could still take an event.
        wait_until("no read is blocked", lambda: not self.redis.info()["blocked_clients"])

    def stop_worker(self) -> None:
        assert self.worker
        self.worker.send_signal(signal.Signals["SIG" + self.profile.get("stop_signal", "TERM")])
        try:
            self.worker.wait(5)
        except subprocess.TimeoutExpired:
            # An idle taskiq may stop only when its read has returned an event.
            self.send()
            wait_until("the worker stops", self.worker_has_exited)
        self.kill_worker()

    def worker_has_exited(self) -> bool:
        return self.worker is not None and self.worker.poll() is not None

    def send(self, db: int = 0, hold: bool = False) -> str:
        """Stores a new event in the library's format. With `hold`, its handler does not answer."""
        event = f"confirm{next(self.numbers):08}"
        if hold:
            self.handler.holding.add(event)
        if "send" not in self.profile:
            self.connect(db).xadd(self.profile["stream"], {"text": event})
            return event
        if db not in self.senders:
            pipe = subprocess.PIPE
            self.senders[db] = self.spawn_from_profile("send", db, stdin=pipe, stdout=pipe)
        sender = self.senders[db]
        assert sender.stdin and sender.stdout
        sender.stdin.write(f"{event}\n".encode())
        sender.stdin.flush()
        answer = sender.stdout.readline().decode().strip()
        if answer != f"ack {event}":
            raise UndecidedError(f"the sender answered {answer!r}")
        return event

    def drop_senders(self) -> None:
        """The next event gets a new sender, so that a sender's own faults play no part."""
        while self.senders:
            self.kill(self.senders.popitem()[1])

    def does_new_events(self, seconds: float) -> bool:
        """Sends events until three of them are done, or the time is over."""
        events: list[str] = []
        deadline = time.monotonic() + seconds
        while sum(self.handler.done[event] > 0 for event in events) < 3:
            if time.monotonic() > deadline:
                return False
            if self.worker_has_exited():
                self.kill_worker()
                self.start_worker()
            events.append(self.send())
            time.sleep(0.5)
        return True

    def keep_working(self) -> None:
        """Waits until the worker does new events, and has then had time for the rest."""
        if not self.does_new_events(120):
            raise UndecidedError("the worker does no new events")
        last = self.send()
        wait_until("the last event is done", lambda: self.handler.done[last])
        time.sleep(1)

    def fate(self, event: str) -> str:
        """Says whether the event is done, or else what Redis has of it."""
        if self.handler.done[event]:
            return "done"
        places = []
        for key in sorted(self.redis.keys()):
            if self.redis.type(key) == b"stream":
                places += self.places_in_stream(key, event)
            elif holds(key + repr(self.read(key)).encode(), event):
                places.append(f"in {key.decode().replace(event, 'ID')}")
        return ", ".join(places) or "gone"

    def places_in_stream(self, key: bytes, event: str) -> list[str]:
        places = []
        for entry, fields in self.redis.xrange(key):
            if not holds(repr(fields).encode(), event):
                continue
            for group in self.redis.xinfo_groups(key):
                if self.redis.xpending_range(key, group["name"], entry, entry, 1):
                    places.append("pending")
                elif self.redis.xrange(key, entry, group["last-delivered-id"]):
                    places.append("skipped")
                else:
                    places.append("waiting")
        return places

    def read(self, key: bytes) -> object:
        commands: dict[bytes, list[object]] = {
            b"list": ["LRANGE", key, 0, -1],
            b"zset": ["ZRANGE", key, 0, -1],
            b"set": ["SMEMBERS", key],
            b"hash": ["HGETALL", key],
        }
        return self.redis.execute_command(*commands.get(self.redis.type(key), ["GET", key]))


def holds(value: bytes, event: str) -> bool:
    """Looks for the event's text, also in Base64, which is how Celery stores it."""
    texts = [value]
    for run in re.findall(rb"[A-Za-z0-9+/]{20,}", value):
        texts.append(base64.b64decode(run[: len(run) // 4 * 4]))
    return any(event.encode() in text for text in texts)
