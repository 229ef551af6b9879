"""A FastStream subscriber in a consumer group, with the default settings."""

import asyncio
import os
from urllib.request import urlopen

from faststream import FastStream
from faststream.redis import RedisBroker, StreamSub

broker = RedisBroker(os.environ["REDIS_URL"])


@broker.subscriber(stream=StreamSub("events", group="workers", consumer=f"worker-{os.getpid()}"))
def handle(entry: dict[str, str]) -> None:
    urlopen(os.environ["HANDLER"], entry["text"].encode()).close()


asyncio.run(FastStream(broker).run())
