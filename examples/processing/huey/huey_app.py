"""A huey task with the default settings."""

import os
from urllib.request import urlopen

from huey import RedisHuey

huey = RedisHuey("events", url=os.environ["REDIS_URL"])


@huey.task()
def handle(text: str) -> None:
    urlopen(os.environ["HANDLER"], text.encode()).close()
