"""A Dramatiq actor with the default settings."""

import os
from urllib.request import urlopen

import dramatiq
from dramatiq.brokers.redis import RedisBroker

dramatiq.set_broker(RedisBroker(url=os.environ["REDIS_URL"]))


@dramatiq.actor
def handle(text: str) -> None:
    urlopen(os.environ["HANDLER"], text.encode()).close()
