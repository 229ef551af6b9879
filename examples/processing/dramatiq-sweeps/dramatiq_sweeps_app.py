"""A Dramatiq actor whose broker looks for dead workers at every fetch, and not by chance."""

import os
from urllib.request import urlopen

import dramatiq
from dramatiq.brokers.redis import RedisBroker

dramatiq.set_broker(RedisBroker(url=os.environ["REDIS_URL"], maintenance_chance=1_000_000))


@dramatiq.actor
def handle(text: str) -> None:
    urlopen(os.environ["HANDLER"], text.encode()).close()
