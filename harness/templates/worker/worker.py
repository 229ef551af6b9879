"""A worker for sinkcheck's `processing` contract. It handles every event of a stream at least once.

An event stays pending in Redis until it is acknowledged. So whatever goes wrong, the worker leaves
the event there, and claims it later.

To judge a library instead, replace everything below `handle` with the library's own worker, and
call `handle` where your task would do its work.
"""

import signal
import sys
import threading
import time
import urllib.request
import uuid
from typing import Any

import redis  # pip install redis

URL, HANDLER = sys.argv[1:]


def handle(text: str) -> None:
    """The work for one event, which sinkcheck sees as a POST. Any status but 2xx raises."""
    without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    without_proxy.open(HANDLER, text.encode()).close()


STREAM = "events"
DEAD_LETTERS = "events:dead"
GROUP = "workers"
CONSUMER = uuid.uuid4().hex
# It must be longer than any handler takes, or two workers would handle one event.
CLAIM_AFTER_MS = 2000
MAX_DELIVERIES = 4

# Without a timeout, a connection that hangs would stop the worker for ever.
client: Any = redis.Redis.from_url(URL, socket_timeout=3, socket_connect_timeout=3)


def take_turn() -> None:
    """Takes one event: first one that a worker has fetched and not finished, or else a new one.

    The rest of a batch would grow idle while it waits, and another worker would claim it.
    """
    held = client.xpending_range(STREAM, GROUP, "-", "+", 1, idle=CLAIM_AFTER_MS)
    if held:
        entry_id = held[0]["message_id"]
        for _, fields in client.xclaim(STREAM, GROUP, CONSUMER, CLAIM_AFTER_MS, [entry_id]):
            process(entry_id, fields, held[0]["times_delivered"] + 1)
    else:
        for _, entries in client.xreadgroup(GROUP, CONSUMER, {STREAM: ">"}, count=1, block=200):
            entry_id, fields = entries[0]
            process(entry_id, fields, 1)


def process(entry_id: bytes, fields: dict[bytes, bytes] | None, delivery: int) -> None:
    """An entry that was trimmed away has no fields, and is only acknowledged."""
    if fields and delivery > MAX_DELIVERIES:
        client.xadd(DEAD_LETTERS, fields)
    elif fields:
        try:
            handle(fields[b"text"].decode())
        except Exception as error:
            print(f"{entry_id!r} failed, and stays pending: {error!r}", file=sys.stderr)
            return
    # Only now: if the worker dies before this line, the event is still pending.
    client.xack(STREAM, GROUP, entry_id)


def work(stop: threading.Event) -> None:
    has_group = True
    while not stop.is_set():
        try:
            if not has_group:
                # At 0, since "$" would skip the events that were written while there was no group.
                client.xgroup_create(STREAM, GROUP, id="0", mkstream=True)
                has_group = True
            take_turn()
        except redis.RedisError as error:
            print(f"Redis failed: {error}", file=sys.stderr)
            # The group is missing at the first start, and again whenever Redis has lost its data.
            has_group = "NOGROUP" not in str(error)
            # The old connection may lead to a server that is now a replica.
            client.connection_pool.disconnect()
            time.sleep(0.2)


if __name__ == "__main__":
    # The worker finishes the event in its hands, and then ends.
    stopping = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    work(stopping)
