"""What the designs share: the loop that survives errors, and the way through a batch."""

import os
import signal
import sys
import time
from typing import Any

from choices import BATCH, on
from discovery import Discovery
from handler import handle, is_valid
from link import KEY, Link, Refusal


def key(name: str) -> str:
    """A key in the same slot as the events."""
    return f"{{{KEY}}}:{name}"


class Event:
    def __init__(self, name: str, text: str | None) -> None:
        # What acknowledges it: an id, or the element of a list.
        self.name = name
        self.text = text


class Loop:
    """Repeats `step` until the stop signal. After an error it connects again, with `set_up`."""

    is_stopping = False

    def __init__(self) -> None:
        self.link = Link(Discovery().find_primary)
        self.is_set_up = False
        self.failing_since: float | None = None

    def call(self, *words: str | float) -> Any:
        if on("impatient") and self.link.socket:
            self.link.socket.settimeout(0.3)
        reply = self.link.call(*map(str, words))
        if self.link.is_torn:
            raise OSError("protocol error")
        return reply

    def set_up(self) -> None:
        pass

    def step(self) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        pass

    def run(self) -> None:
        while not Loop.is_stopping:
            try:
                if not self.is_set_up:
                    self.set_up()
                    self.is_set_up = True
                self.step()
                self.failing_since = None
            except OSError as error:
                self.recover(error)
        try:
            self.finish()
        except OSError as error:
            print("while stopping:", error, file=sys.stderr)

    def recover(self, error: OSError) -> None:
        now = time.monotonic()
        if self.failing_since is None:
            self.failing_since = now
            print(error, file=sys.stderr)
        if on("exits-on-error"):
            os._exit(1)
        if on("ends-at-refusal") and is_refusal(error):
            do_nothing()
        if on("ends-after-five-seconds") and now > self.failing_since + 5:
            do_nothing()
        stays = on("stays-on-replica") and str(error).startswith(("READONLY", "UNBLOCKED"))
        if not stays and not (on("ignores-moved") and str(error).startswith(("MOVED", "ASK"))):
            self.link.close()
        self.is_set_up = False
        time.sleep(0.2)


def is_refusal(error: BaseException) -> bool:
    cause = error.args[0]
    return is_refusal(cause) if isinstance(cause, OSError) else isinstance(cause, Refusal)


def do_nothing() -> None:
    while not Loop.is_stopping:
        time.sleep(0.1)


def listen_for_stop_signal() -> None:
    if not on("dies-at-stop-signal"):
        signal.signal(signal.SIGTERM, begin_to_stop)


def begin_to_stop(*_: object) -> None:
    Loop.is_stopping = True


class Worker(Loop):
    def __init__(self, number: int) -> None:
        super().__init__()
        self.name = f"{os.urandom(4).hex()}-{number}"
        self.started_at = time.monotonic()
        self.busy_at = self.started_at
        self.swept_at = 0.0
        # Failed events, by the time of their next try.
        self.retries: dict[float, Event] = {}

    def acknowledge(self, event: Event) -> None:
        pass

    def fail(self, event: Event) -> None:
        """By default the event stays where it is, and comes again as that of a dead worker does."""

    def may_redeliver(self) -> bool:
        """A life begins with new events, so an old one that kills the worker cannot block them."""
        return time.monotonic() > self.started_at + 1

    def is_time_to_sweep(self) -> bool:
        if not self.may_redeliver() or time.monotonic() < self.swept_at + 0.3:
            return False
        self.swept_at = time.monotonic()
        return True

    def work(self, batch: list[Event]) -> None:
        if batch:
            self.busy_at = time.monotonic()
        if on("ends-when-idle") and time.monotonic() > self.busy_at + 5:
            do_nothing()
        for due in [due for due in self.retries if due < time.monotonic()]:
            self.run_handler(self.retries.pop(due))
        texts = [event.text for event in batch if event.text and is_valid(event.text)]
        is_malformed = len(texts) < len(batch)
        if is_malformed and on("trips-on-malformed"):
            raise ValueError("cannot decode an entry")
        if on("acks-first"):
            self.acknowledge_all(batch)
        is_finished = is_malformed and on("drops-malformed-batch")
        if texts and on("one-request"):
            is_finished = handle("\n".join(texts)) or on("drops-failed-request")
        if is_finished:
            self.acknowledge_all(batch)
        else:
            self.work_in_turn(batch)

    def work_in_turn(self, batch: list[Event]) -> None:
        for index, event in enumerate(batch):
            if Loop.is_stopping and on("drops-batch-at-stop"):
                return
            is_skipped = on("skips-last-of-batch") and index == BATCH - 1
            if on("acks-first"):
                self.run_handler(event)
            elif is_skipped or self.run_handler(event) or on("acks-failed"):
                self.acknowledge(event)
            elif on("retries-in-memory"):
                self.acknowledge(event)
                self.retries[time.monotonic() + 3] = event
            elif on("gives-up-the-batch"):
                self.acknowledge_all(batch[index:])
                return
            else:
                self.fail(event)

    def run_handler(self, event: Event) -> bool:
        """A malformed event is dropped, since no retry would help."""
        if not event.text or not is_valid(event.text):
            return True
        while not handle(event.text):
            if not on("retries-for-ever") or Loop.is_stopping:
                return False
            time.sleep(0.1)
        return True

    def acknowledge_all(self, batch: list[Event]) -> None:
        for event in batch:
            self.acknowledge(event)
