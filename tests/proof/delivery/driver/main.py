"""A sink for the `delivery` contract: python3 -S main.py URL WORK [SWITCH...] [NAME=VALUE...]

It was written from the contract, and shares nothing with the harness.
"""

import signal
import sys
import time

from link import ConnectError
from sources import File, Http, Stdin, load, save
from switches import on, refuse_unknown
from writer import Writer

ANSWERS_EARLY = on("buffers", "spools")
PAUSE = 60 if on("sleeps-a-minute") else 4 if on("long-back-off") else 0.05
ERRORS = ["LOADING", "READONLY", "CLUSTERDOWN", "MOVED", "ASK"]
SWALLOWED = tuple(error for error in ERRORS if on(f"swallows-{error.lower()}"))


class Driver:
    def __init__(self) -> None:
        self.source = File() if on("file") else Http() if on("http") else Stdin()
        self.writer = Writer()
        self.queue = load("spool").split() if on("spools") and not on("ignores-spool") else []
        self.read_at: dict[str, float] = {}
        self.sent_at = time.monotonic()
        self.tries = 0
        self.since_refusal = float("inf")
        self.written = 0
        self.remembered: set[str] = set()
        self.was_slow = self.was_cut = self.is_broken = self.is_tired = self.got_sigterm = False
        signal.signal(signal.SIGTERM, self.take_sigterm)

    def take_sigterm(self, *_: object) -> None:
        self.got_sigterm = True
        if on("flushes-for-two-seconds"):
            signal.alarm(2)

    def save_spool(self) -> None:
        if on("spools-only-when-up") and self.tries:
            return
        if on("spools") and not on("spools-at-exit"):
            save("spool", "\n".join(self.queue))

    def read(self, seconds: float) -> None:
        if self.got_sigterm or self.has_read_enough():
            time.sleep(seconds)
            return
        events = self.source.read(seconds)
        for event in events:
            self.read_at[event] = time.monotonic()
            if on("refuses-some") and len(self.read_at) % 10 == 0:
                self.source.answer(event, "not today")
            elif on("remembers") and event in self.remembered:
                self.source.answer(event, None)
            else:
                self.queue.append(event)
            if on("remembers-too-early"):
                self.remembered.add(event)
        if on("drops-when-full"):
            del self.queue[:-10_000]
        if events and ANSWERS_EARLY:
            self.save_spool()
            for event in events:
                self.source.answer(event, None)

    def has_read_enough(self) -> bool:
        return on("exits-after-sixty") and len(self.read_at) >= 60

    def next_batch(self) -> list[str]:
        now = time.monotonic()
        if on("runs-out-of-slots") and self.written > 4096:
            return []
        if on("slow", "very-slow", "connection-per-event") or self.is_tired:
            return self.queue[:1]
        if on("newest-first") and self.tries:
            return self.queue[::-1]
        if self.got_sigterm or self.source.has_ended:
            return self.queue[:]
        if on("by-count"):
            return self.queue[: len(self.queue) // 7 * 7]
        if on("by-timer") and now < self.sent_at + 0.4:
            return []
        if on("lingers"):
            return [event for event in self.queue if now > self.read_at.get(event, 0) + 0.3]
        return self.queue[:-1] if on("one-behind") else self.queue[:]

    def attempt(self, batch: list[str]) -> list[str | None]:
        """The error that the driver sees for each event, if any."""
        fine: list[str | None] = [None] * len(batch)
        if self.is_broken:
            return ["the circuit breaker is open"] * len(batch)
        if on("sheds-load") and self.was_slow:
            return fine
        try:
            refusals = self.writer.write(batch)
        except OSError as error:
            self.was_cut = True
            cannot_connect = isinstance(error, ConnectError)
            if cannot_connect and on("exits-if-connect-fails"):
                sys.exit(str(error))
            if (
                (cannot_connect and on("drops-if-connect-fails"))
                or (self.writer.was_sent and on("acks-before-reply"))
                or (self.writer.was_sent and on("trusts-large-batches") and len(batch) > 100)
                or (isinstance(error, TimeoutError) and on("assumes-applied"))
            ):
                return fine
            return [f"connection: {error}"] * len(batch)
        if on("fails-after-a-cut") and self.was_cut:
            return ["the connection is lost"] * len(batch)
        if (on("ignores-errors-at-exit") and self.got_sigterm) or (
            on("trusts-large-batches") and len(batch) > 100
        ):
            return fine
        if SWALLOWED:
            return [None if error and error.startswith(SWALLOWED) else error for error in refusals]
        self.since_refusal = 0 if any(refusals) else self.since_refusal + 1
        self.is_broken = (on("breaker-stays-open") and any(refusals)) or (
            on("breaker-opens-again") and self.since_refusal == 1
        )
        if on("ignores-errors", "acks-before-reply") or (on("does-not-check-retry") and self.tries):
            return fine
        if on("knows-only-oom"):
            return [error if error and error.startswith("OOM") else None for error in refusals]
        return list(refusals)

    def deliver(self, batch: list[str]) -> None:
        if on("slow", "very-slow"):
            time.sleep(0.05 if on("slow") else 0.4)
        if self.is_tired:
            time.sleep(0.1)
        started = time.monotonic()
        errors = self.attempt(batch)
        self.sent_at = time.monotonic()
        self.was_slow = self.sent_at - started > 0.35
        self.tries = self.tries + 1 if any(errors) else 0
        self.is_tired |= on("tires") and any(errors)
        failed = []
        for event, error in zip(batch, errors, strict=True):
            if error and on("exits-on-error"):
                sys.exit(error)
            if error and on("forgets-in-flight" if "connection:" in error else "forgets-refused"):
                continue
            if self.tries >= 3 and on("drops-after-three-tries"):
                error = None
            if on("drops-after-a-minute") and self.sent_at > self.read_at[event] + 60:
                error = None
            if on("drops-after-five-seconds") and self.sent_at > self.read_at[event] + 5:
                error = None
            if not error:
                self.written += 1
                self.remembered.add(event)
            gives_up = on("no-retries") or (self.tries >= 3 and on("refuses-after-three-tries"))
            if error and not gives_up:
                failed.append(event)
            elif not ANSWERS_EARLY:
                self.source.answer(event, error)
        self.source.end_batch()
        tried = set(batch)
        newer = [event for event in self.queue if event not in tried]
        self.queue = failed + newer
        self.save_spool()
        if failed:
            self.back_off()
        if on("requeues-at-back"):
            self.queue = self.queue[len(failed) :] + failed
        if on("newest-first"):
            self.queue.sort(key=self.read_at.__getitem__)

    def back_off(self) -> None:
        if self.got_sigterm and on("one-try-on-sigterm"):
            sys.exit("Redis is away")
        until = time.monotonic() + PAUSE
        while (left := until - time.monotonic()) > 0 and not self.may_exit():
            self.read(min(left, 0.05))
        while on("probes") and not self.writer.is_healthy():
            time.sleep(1)

    def may_exit(self) -> bool:
        if self.got_sigterm:
            # An event that has no answer yet is still the sender's.
            must_flush = on("buffers", "silent") and not on("no-flush-on-sigterm")
            return not (self.queue and must_flush)
        if self.has_read_enough() and not self.queue:
            return True
        return self.source.has_ended and (not self.queue or on("no-flush-at-end"))

    def run(self) -> None:
        while not self.may_exit():
            batch = self.next_batch()
            if batch:
                self.deliver(batch)
            self.read(0 if batch else 0.05)
        if on("spools-at-exit"):
            save("spool", "\n".join(self.queue))


refuse_unknown()
if on("leaves-its-lock"):
    if load("lock"):
        signal.pause()
    save("lock", "taken")
if on("locks-until-exit"):
    if load("lock"):
        sys.exit("another instance is running")
    save("lock", "taken")
if on("slow-start"):
    time.sleep(5)
Driver().run()
if on("locks-until-exit"):
    save("lock", "")
