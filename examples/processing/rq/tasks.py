"""An RQ job, which is a plain function."""

import os
from urllib.request import urlopen


def handle(text: str) -> None:
    urlopen(os.environ["HANDLER"], text.encode()).close()
