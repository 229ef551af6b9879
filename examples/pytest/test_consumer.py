"""Tests of a stream consumer, with the clock and the faults of `sinkcheck serve`."""

import subprocess

import pytest
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

CLAIM_AFTER_MS = 300_000


def consume(client, name, handle):
    """The code under test: takes over abandoned entries, then reads new ones."""
    _, entries, _ = client.xautoclaim("orders", "billing", name, CLAIM_AFTER_MS)
    for _, new in client.xreadgroup("billing", name, {"orders": ">"}):
        entries += new
    for entry_id, fields in entries:
        handle(fields)
        try:
            client.xack("orders", "billing", entry_id)
        except redis.ConnectionError:
            client.xack("orders", "billing", entry_id)  # It is safe to repeat.


@pytest.fixture
def client():
    command = ["sinkcheck", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[-1]
            client = redis.Redis.from_url(url, decode_responses=True, retry=Retry(NoBackoff(), 0))
            client.xgroup_create("orders", "billing", mkstream=True)
            client.xadd("orders", {"item": "tea"})
            yield client
        finally:
            server.terminate()


def test_an_abandoned_entry_is_claimed_after_five_minutes(client):
    handled = []
    client.execute_command("SINKCHECK", "CLOCK", "FREEZE")
    client.xreadgroup("billing", "crashed", {"orders": ">"})

    client.execute_command("SINKCHECK", "CLOCK", "ADVANCE", CLAIM_AFTER_MS - 1)
    consume(client, "survivor", handled.append)
    assert handled == []

    client.execute_command("SINKCHECK", "CLOCK", "ADVANCE", 1)
    consume(client, "survivor", handled.append)
    assert handled == [{"item": "tea"}]


def test_an_entry_is_handled_once_when_the_reply_to_xack_is_lost(client):
    handled = []
    client.execute_command("SINKCHECK", "FAULT", "CUT-AFTER", "XACK")
    consume(client, "worker", handled.append)
    consume(client, "worker", handled.append)

    assert handled == [{"item": "tea"}]
    assert client.xpending("orders", "billing")["pending"] == 0
    assert any(line.endswith("CUT-AFTER") for line in client.execute_command("SINKCHECK", "LOG"))
