"""The workers that read a stream."""

import time
from typing import Any

from choices import BATCH, BLOCK_MS, LEASE_MS, WORK, on
from link import KEY
from sources import load, save
from worker import Event, Loop, Worker, key

GROUP = "workers"


def as_events(entries: list[Any]) -> list[Event]:
    events = []
    # Redis 6.2 gives nil for a claimed entry that was trimmed away.
    for name, fields in filter(None, entries):
        if fields is None and on("trips-on-trimmed"):
            raise TypeError("an entry has no fields")
        words = fields or []
        events.append(Event(name, dict(zip(words[::2], words[1::2], strict=True)).get("text")))
    return events


def of_first_stream(reply: Any) -> list[Event]:
    return as_events(reply[0][1]) if reply else []


class Group(Worker):
    def __init__(self, number: int) -> None:
        super().__init__(number)
        if on("shared-name"):
            self.name = "worker"
        elif on("own-pending") and not on("new-name-each-life"):
            self.name = f"{WORK}-{number}"
        self.number = number
        self.was_set_up = False
        # While it reads its own pending entries: the id of the last one.
        self.pending_after: str | None = None

    def set_up(self) -> None:
        if not (self.was_set_up and on("creates-group-once")):
            self.create_group()
        if on("resets-group"):
            self.call("XGROUP", "SETID", KEY, GROUP, "$")
        if on("deletes-consumer"):
            self.call("XGROUP", "DELCONSUMER", KEY, GROUP, self.name)
        is_clean = on("trusts-clean-stop") and load("stopped")
        if (
            on("own-pending")
            and not is_clean
            and not (self.was_set_up and on("reads-pending-once"))
        ):
            self.pending_after = "0"
        self.was_set_up = True

    def create_group(self) -> None:
        is_first = on("starts-at-end") and not load("installed")
        at_end = on("group-at-end") or is_first
        try:
            self.call("XGROUP", "CREATE", KEY, GROUP, "$" if at_end else "0", "MKSTREAM")
        except OSError as error:
            if not str(error).startswith("BUSYGROUP"):
                raise
        if is_first:
            save("installed", "yes")

    def read(self, after: str) -> list[Event]:
        options = ["COUNT", str(BATCH), "BLOCK", str(BLOCK_MS)] + ["NOACK"] * on("noack")
        reply = self.call("XREADGROUP", "GROUP", GROUP, self.name, *options, "STREAMS", KEY, after)
        return of_first_stream(reply)

    def step(self) -> None:
        if self.pending_after:
            batch = self.read(self.pending_after)
            self.pending_after = batch[-1].name if batch else None
            if batch and on("drains-pending-first"):
                self.pending_after = "0"
            self.work(batch)
        elif on("own-pending", "noack", "never-claims") or not self.is_time_to_sweep():
            self.work(self.read(">"))
        else:
            if on("xpending"):
                self.claim_pending()
            else:
                self.autoclaim()
            self.swept_at = time.monotonic()

    def autoclaim(self) -> None:
        """One at a time, and the next life goes on behind an entry that has killed the worker."""
        count = 100 if on("claims-in-batches") else 1
        bookmark = f"bookmark-{self.number}"
        start = load(bookmark) or "0-0"
        while not Loop.is_stopping:
            reply = self.call("XAUTOCLAIM", KEY, GROUP, self.name, LEASE_MS, start, "COUNT", count)
            if reply[0] != start:
                start = reply[0]
                save(bookmark, start)
            claimed = as_events(reply[1])
            if on("acks-claimed-first"):
                self.acknowledge_all(claimed)
            self.work(claimed)
            if start == "0-0":
                return

    def claim_pending(self) -> None:
        which = ["-", "+", "1"]
        if not on("claims-only-oldest"):
            which = ["IDLE", str(LEASE_MS), "-", "+", "50"]
        for name, _, _, count in self.call("XPENDING", KEY, GROUP, *which):
            claimed = as_events(self.call("XCLAIM", KEY, GROUP, self.name, LEASE_MS, name))
            if claimed and on("dead-letters") and int(count) >= 3:
                self.call("XADD", key("failed"), "*", "text", claimed[0].text or "")
                self.acknowledge_all(claimed)
            else:
                self.work(claimed)

    def acknowledge(self, event: Event) -> None:
        if not on("noack", "never-acks"):
            self.call("XACK", KEY, GROUP, event.name)
        if on("deletes"):
            self.call("XDEL", KEY, event.name)

    def finish(self) -> None:
        if on("trusts-clean-stop"):
            save("stopped", "yes")
        if on("deletes-consumer-at-stop"):
            self.call("XGROUP", "DELCONSUMER", KEY, GROUP, self.name)


# Takes or renews the lock, and saves the position if one is given.
HOLD_LOCK = """
local holder = redis.call('GET', KEYS[1])
if holder ~= ARGV[1] and (holder or ARGV[3] == 'renew') then return 0 end
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
if ARGV[4] then redis.call('SET', KEYS[2], ARGV[4]) end
return 1
"""
RELEASE_LOCK = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end"


class Cursor(Worker):
    """It cannot come back to an event, so it passes over one whose handler fails."""

    def __init__(self, number: int) -> None:
        super().__init__(number)
        if on("no-lock"):
            self.name = "anyone"
        self.has_held_lock = False
        self.position = "$"

    def hold_lock(self, mode: str, *position: str) -> bool:
        keys = [key("lock"), key("position")]
        reply = self.call("EVAL", HOLD_LOCK, 2, *keys, self.name, LEASE_MS, mode, *position)
        return bool(reply == "1")

    def step(self) -> None:
        if not self.hold_lock("renew" if self.has_held_lock and on("only-renews-lock") else "take"):
            time.sleep(0.1)
            return
        self.has_held_lock = True
        if not on("cursor-in-memory"):
            start = "$" if on("cursor-from-end") else "0"
            self.position = self.call("GET", key("position")) or start
        reply = self.call("XREAD", "COUNT", BATCH, "BLOCK", BLOCK_MS, "STREAMS", KEY, self.position)
        if reply and on("inclusive-cursor"):
            self.work(as_events(self.call("XRANGE", KEY, self.position, "+", "COUNT", BATCH)))
        else:
            self.work(of_first_stream(reply))

    def acknowledge(self, event: Event) -> None:
        self.position = event.name
        if not on("cursor-in-memory") and not self.hold_lock("renew", event.name):
            raise OSError("the lock was lost")

    def fail(self, event: Event) -> None:
        self.acknowledge(event)

    def finish(self) -> None:
        self.call("EVAL", RELEASE_LOCK, 1, key("lock"), self.name)
