"""Adds each line as a BullMQ job, with the default settings. No worker takes them."""

import asyncio
import sys

from bullmq import Queue


async def main() -> None:
    queue = Queue("events", {"connection": sys.argv[1]})
    while line := (await asyncio.to_thread(sys.stdin.readline)).strip():
        try:
            await queue.add("handle", {"text": line})
            print("ack", line)
        except Exception as error:
            print("nack", line, repr(error))
    await queue.close()


asyncio.run(main())
