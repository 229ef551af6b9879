"""Sends each line as a task. It leaves out `broker.startup()`, so only workers create the group."""

import asyncio
import sys

from taskiq_app import handle


async def main() -> None:
    while line := (await asyncio.to_thread(sys.stdin.readline)).strip():
        try:
            await handle.kiq(line)
            print("ack", line)
        except Exception as error:
            print("nack", line, repr(error))


asyncio.run(main())
