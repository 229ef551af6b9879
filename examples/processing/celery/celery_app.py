"""A Celery task with the default settings."""

import os
from urllib.request import urlopen

from celery import Celery

app = Celery(broker=os.environ["CELERY_BROKER_URL"])


@app.task(name="handle")
def handle(text: str) -> None:
    urlopen(os.environ["HANDLER"], text.encode()).close()
