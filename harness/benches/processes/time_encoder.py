"""Prints the seconds of the example sink's best pass over a file of changes."""

import json
import sys
import timeit
from pathlib import Path

from encoder import Encoder
from model import Change
from settings import Settings
from wire import read_change, read_entity


def main(configuration: str, passes: str, path: str) -> None:
    """Reads all the changes first, so that only encoding is timed."""
    settings = Settings.parse(json.loads(configuration))
    encoders: dict[str, Encoder] = {}
    work: list[tuple[Encoder, Change]] = []
    for line in Path(path).read_bytes().splitlines():
        write = json.loads(line)
        entity = read_entity(write["entity"])
        encoder = encoders.setdefault(entity.collection, Encoder(settings, entity))
        work += [(encoder, read_change(change)) for change in write["changes"]]

    def encode_all() -> None:
        for encoder, change in work:
            encoder.encode(change, 1_700_000_000_000)

    print(min(timeit.repeat(encode_all, number=1, repeat=int(passes))))


if __name__ == "__main__":
    main(*sys.argv[1:])
