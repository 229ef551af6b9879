"""A taskiq task on the stream broker, whose group is created at the start of the stream."""

import os
from urllib.request import urlopen

from taskiq_redis import RedisStreamBroker

broker = RedisStreamBroker(os.environ["REDIS_URL"], consumer_id="0")


@broker.task("handle")
def handle(text: str) -> None:
    urlopen(os.environ["HANDLER"], text.encode()).close()
