"""Adds each line to a stream with redis-py, with the default settings."""

import sys

from redis import Redis

client = Redis.from_url(sys.argv[1])
for line in map(str.strip, sys.stdin):
    try:
        client.xadd("events", {"text": line})
        print("ack", line)
    except Exception as error:
        print("nack", line, repr(error))
