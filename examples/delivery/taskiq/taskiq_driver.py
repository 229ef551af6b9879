"""Sends each line as a taskiq task on a stream, with the default settings. No worker takes them."""

import asyncio
import sys

from taskiq_redis import RedisStreamBroker

broker = RedisStreamBroker(url=sys.argv[1])


@broker.task  # type: ignore[untyped-decorator]
async def handle(text: str) -> None:
    print(text)


async def main() -> None:
    await broker.startup()
    while line := (await asyncio.to_thread(sys.stdin.readline)).strip():
        try:
            await handle.kiq(line)
            print("ack", line)
        except Exception as error:
            print("nack", line, repr(error))
    await broker.shutdown()


asyncio.run(main())
