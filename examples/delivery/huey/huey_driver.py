"""Calls a huey task with each line, with the default settings. No worker takes the tasks."""

import sys

from huey import RedisHuey

huey = RedisHuey("events", url=sys.argv[1])


@huey.task()  # type: ignore[untyped-decorator]
def handle(text: str) -> None:
    print(text)


for line in map(str.strip, sys.stdin):
    try:
        handle(line)
        print("ack", line)
    except Exception as error:
        print("nack", line, repr(error))
