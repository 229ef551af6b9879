"""Enqueues each line as an arq job, with the default settings. No worker takes them."""

import asyncio
import sys

from arq import create_pool
from arq.connections import RedisSettings


async def main() -> None:
    pool = await create_pool(RedisSettings.from_dsn(sys.argv[1]))
    while line := (await asyncio.to_thread(sys.stdin.readline)).strip():
        try:
            await pool.enqueue_job("handle", line)
            print("ack", line)
        except Exception as error:
            print("nack", line, repr(error))
    await pool.aclose()


asyncio.run(main())
