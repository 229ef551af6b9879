"""A taskiq task on the stream broker, with the default settings."""

import os
from urllib.request import urlopen

from taskiq_redis import RedisStreamBroker

broker = RedisStreamBroker(os.environ["REDIS_URL"])


@broker.task("handle")
def handle(text: str) -> None:
    urlopen(os.environ["HANDLER"], text.encode()).close()
