"""The workers that take events from a list."""

import threading
import time

from choices import BATCH, BLOCK_MS, LEASE_MS, on
from link import KEY
from worker import Event, Loop, Worker, key


def as_events(elements: list[str] | None) -> list[Event]:
    return [Event(element, element) for element in elements or []]


# An expired lease comes alone, so that an event which kills the worker takes no other with it.
TAKE = """
local lease, most, least, unit, old = ARGV[1], ARGV[2], tonumber(ARGV[3]), ARGV[4], ARGV[5]
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local taken = redis.call('ZRANGEBYSCORE', KEYS[2], '-inf', now / unit, 'LIMIT', 0, old)
local are_new = #taken == 0 and redis.call('LLEN', KEYS[1]) >= least
if are_new then taken = redis.call('LRANGE', KEYS[1], 0, most - 1) end
for _, event in ipairs(taken) do
  redis.call('ZADD', KEYS[2], now + lease, event)
  if are_new then redis.call('LPOP', KEYS[1]) end
end
return taken
"""


class Leases(Worker):
    digest = ""

    def set_up(self) -> None:
        if not (self.digest and on("never-reloads-script")):
            self.digest = self.call("SCRIPT", "LOAD", TAKE)

    def take(self, least: int) -> list[Event]:
        unit = 1000 if on("lease-in-seconds") else 1
        arguments = [LEASE_MS, BATCH, least, unit, int(self.may_redeliver())]
        return as_events(self.call("EVALSHA", self.digest, 2, KEY, key("leases"), *arguments))

    def pop_and_lease(self) -> list[Event]:
        batch = as_events(self.call("LPOP", KEY, BATCH))
        for event in batch:
            self.call("ZADD", key("leases"), int(time.time() * 1000) + LEASE_MS, event.name)
        return batch

    def step(self) -> None:
        if on("pops-then-leases"):
            batch = self.take(least=10**9) or self.pop_and_lease()
        else:
            batch = self.take(least=BATCH if on("full-batches") else 1)
        self.work(batch)
        if not batch:
            time.sleep(0.1)

    def acknowledge(self, event: Event) -> None:
        self.call("ZREM", key("leases"), event.name)


class Heartbeat(Loop):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name

    def step(self) -> None:
        beat(self, self.name)
        time.sleep(0.5)

    def recover(self, error: OSError) -> None:
        if on("heartbeat-ends-at-error"):
            raise error
        super().recover(error)


def beat(loop: Loop, name: str) -> None:
    expiry = [] if on("heartbeat-never-expires") else ["PX", str(LEASE_MS)]
    loop.call("SET", key(f"alive:{name}"), "yes", *expiry)


class Heartbeats(Worker):
    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.working = key(f"working:{self.name}")
        threading.Thread(target=Heartbeat(self.name).run, daemon=True).start()

    def set_up(self) -> None:
        beat(self, self.name)

    def step(self) -> None:
        if self.is_time_to_sweep():
            self.sweep()
        element = self.take()
        if on("own-list-expires"):
            self.call("EXPIRE", self.working, 10)
        self.work(as_events([] if element is None else [element]))

    def take(self) -> str | None:
        seconds = BLOCK_MS / 1000
        element: str | None
        if on("brpoplpush"):
            element = self.call("BRPOPLPUSH", KEY, self.working, seconds)
        elif on("pops"):
            popped = self.call("BLPOP", KEY, seconds)
            element = popped[1] if popped else None
        elif on("peeks"):
            time.sleep(0.01)
            element = self.call("LINDEX", KEY, 0)
        else:
            element = self.call("BLMOVE", KEY, self.working, "LEFT", "RIGHT", seconds)
        return element

    def sweep(self) -> None:
        """Its own list has what failed, and what a fetch moved there whose reply was lost."""
        for working in self.call("KEYS", key("working:*")):
            if working == self.working:
                if not on("never-requeues-own"):
                    self.requeue(working)
            elif self.call("EXISTS", working.replace(":working:", ":alive:")) == "0":
                if on("deletes-dead-lists"):
                    self.call("DEL", working)
                self.requeue(working)

    def requeue(self, working: str) -> None:
        back = "LEFT" if on("brpoplpush") else "RIGHT"
        while self.call("LMOVE", working, KEY, "LEFT", back) is not None:
            pass

    def acknowledge(self, event: Event) -> None:
        self.call("LREM", KEY if on("peeks") else self.working, 1, event.name)


class Pop(Worker):
    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.fetched: list[Event] = []

    def step(self) -> None:
        if not self.fetched and on("prefetches"):
            self.fetched = as_events(self.call("RPOP", KEY, BATCH))
        if not self.fetched:
            popped = self.call("BRPOP", KEY, 0 if on("blocks-for-ever") else BLOCK_MS / 1000)
            self.fetched = as_events(popped and popped[1:])
        self.work_on_next()

    def work_on_next(self) -> None:
        self.work(self.fetched[:1])
        del self.fetched[:1]

    def finish(self) -> None:
        if not self.fetched:
            return
        try:
            # If it cannot even connect, the events are certainly not in Redis.
            self.call("PING")
        except OSError:
            while self.fetched and not on("pushes-back-once"):
                self.work_on_next()
            return
        self.call("RPUSH", KEY, *[event.name for event in reversed(self.fetched)])
