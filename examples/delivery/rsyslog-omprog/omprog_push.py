"""Pushes each line from rsyslog's omprog to a list, and confirms it once Redis has accepted it."""

import sys

from redis import Redis, RedisError

client = Redis.from_url(sys.argv[1])
print("OK", flush=True)
for line in map(str.strip, sys.stdin):
    try:
        client.rpush("events", line)
        print("OK", flush=True)
    except RedisError as error:
        client.close()
        print(repr(error), flush=True)
