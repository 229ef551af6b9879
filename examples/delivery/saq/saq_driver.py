"""Enqueues each line as a SAQ job, with the default settings. No worker takes them."""

import asyncio
import sys

from saq import Queue


async def main() -> None:
    queue = Queue.from_url(sys.argv[1])
    while line := (await asyncio.to_thread(sys.stdin.readline)).strip():
        try:
            await queue.enqueue("handle", text=line)
            print("ack", line)
        except Exception as error:
            print("nack", line, repr(error))
    await queue.disconnect()


asyncio.run(main())
