"""Sends each line to a Dramatiq actor, with the default settings. No worker takes the messages."""

import sys

import dramatiq
from dramatiq.brokers.redis import RedisBroker

dramatiq.set_broker(RedisBroker(url=sys.argv[1]))


@dramatiq.actor  # type: ignore[untyped-decorator]
def handle(text: str) -> None:
    print(text)


for line in map(str.strip, sys.stdin):
    try:
        handle.send(line)
        print("ack", line)
    except Exception as error:
        print("nack", line, repr(error))
