"""A job queue. The lists and sets hold ids, and each job is a hash that is never deleted."""

import os
import sys
import time

from choices import BLOCK_MS, LEASE_MS, on
from worker import Event, Loop, Worker, key

# Moves a job that is still active. A write that fails comes before the one that removes the id.
MOVE = """
local active, target, job, lock, id, state = KEYS[1], KEYS[2], KEYS[3], KEYS[4], ARGV[1], ARGV[2]
if not redis.call('LPOS', active, id) then return end
if state == 'queue' then
  redis.call('RPUSH', target, id)
else
  redis.call('ZADD', target, redis.call('TIME')[1], id)
end
redis.call('HSET', job, 'state', state)
redis.call('LREM', active, 1, id)
redis.call('DEL', lock)
"""


class Jobs(Worker):
    def __init__(self, number: int) -> None:
        super().__init__(number)
        # When each active job was first seen with no lock.
        self.unlocked_since: dict[str, float] = {}

    def step(self) -> None:
        if self.is_time_to_sweep() and not on("never-sweeps"):
            self.sweep()
        job = self.take()
        if job:
            self.call("SET", key(f"lock:{job}"), self.name, "PX", LEASE_MS)
            self.work([Event(job, self.call("HGET", key(f"job:{job}"), "text"))])

    def take(self) -> str | None:
        seconds = BLOCK_MS / 1000
        job: str | None
        if on("pops"):
            popped = self.call("BLPOP", key("queue"), seconds)
            job = popped[1] if popped else None
        else:
            job = self.call("BLMOVE", key("queue"), key("active"), "LEFT", "RIGHT", seconds)
        return job

    def sweep(self) -> None:
        """A job that was just taken has no lock yet, so it is stalled only after a second."""
        now = time.monotonic()
        active = self.call("LRANGE", key("active"), 0, -1)
        unlocked = [job for job in active if self.call("EXISTS", key(f"lock:{job}")) == "0"]
        self.unlocked_since = {job: self.unlocked_since.get(job, now) for job in unlocked}
        for job in unlocked:
            if now > self.unlocked_since[job] + 1:
                del self.unlocked_since[job]
                self.move(job, "failed" if on("parks-stalled") else "queue")

    def move(self, job: str, state: str) -> None:
        keys = [key("active"), key(state), key(f"job:{job}"), key(f"lock:{job}")]
        self.call("EVAL", MOVE, len(keys), *keys, job, state)

    def acknowledge(self, event: Event) -> None:
        self.move(event.name, "done")

    def fail(self, event: Event) -> None:
        failures = int(self.call("HINCRBY", key(f"job:{event.name}"), "failures", 1))
        self.move(event.name, "queue" if failures < 3 else "failed")


ADD = """
if redis.call('HSETNX', KEYS[1], 'text', ARGV[2]) == 0 then return end
redis.call('HSET', KEYS[1], 'state', 'queue')
redis.call('RPUSH', KEYS[2], ARGV[1])
"""


class Sender(Loop):
    """A `delivery` driver. A repeated script adds no second job."""

    def __init__(self) -> None:
        super().__init__()
        self.text = ""
        self.job = ""

    def step(self) -> None:
        if not self.text:
            self.text = sys.stdin.readline().strip()
            self.job = os.urandom(8).hex()
        if not self.text:
            sys.exit()
        self.call("EVAL", ADD, 2, key(f"job:{self.job}"), key("queue"), self.job, self.text)
        print("ack", self.text, flush=True)
        self.text = ""
