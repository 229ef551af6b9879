"""Enqueues each line as an arq job, and takes a result of None for an error."""

import asyncio
import sys

from arq import create_pool
from arq.connections import RedisSettings


async def main() -> None:
    pool = await create_pool(RedisSettings.from_dsn(sys.argv[1]))
    while line := (await asyncio.to_thread(sys.stdin.readline)).strip():
        try:
            # None means that the id is taken, but arq also returns it when the connection breaks.
            if await pool.enqueue_job("handle", line) is None:
                raise ConnectionError("the job was not enqueued")
            print("ack", line)
        except Exception as error:
            print("nack", line, repr(error))
    await pool.aclose()


asyncio.run(main())
