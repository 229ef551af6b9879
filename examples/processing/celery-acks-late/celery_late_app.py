"""A Celery task that is acknowledged after it has run."""

import os
from urllib.request import urlopen

from celery import Celery

app = Celery(broker=os.environ["CELERY_BROKER_URL"])


@app.task(name="handle", acks_late=True)
def handle(text: str) -> None:
    urlopen(os.environ["HANDLER"], text.encode()).close()
