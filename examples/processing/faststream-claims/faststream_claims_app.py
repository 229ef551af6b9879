"""A FastStream subscriber that creates its group at 0, and claims what has been pending for 5 s."""

import asyncio
import os
from urllib.request import urlopen

from faststream import FastStream
from faststream.redis import RedisBroker, StreamSub
from redis import ResponseError

broker = RedisBroker(os.environ["REDIS_URL"])
app = FastStream(broker)
consumer = f"worker-{os.getpid()}"


# With `last_id="0"` instead, a subscriber that finds the group reads only its pending entries.
@app.on_startup
async def create_group() -> None:
    redis = await broker.connect()
    try:
        await redis.xgroup_create("events", "workers", id="0", mkstream=True)
    except ResponseError as error:
        if "BUSYGROUP" not in str(error):
            raise


# A subscriber with `min_idle_time` only claims, so new entries need the other one.
@broker.subscriber(stream=StreamSub("events", group="workers", consumer=consumer))
@broker.subscriber(
    stream=StreamSub("events", group="workers", consumer=consumer, min_idle_time=5000)
)
def handle(entry: dict[str, str]) -> None:
    urlopen(os.environ["HANDLER"], entry["text"].encode()).close()


asyncio.run(app.run())
