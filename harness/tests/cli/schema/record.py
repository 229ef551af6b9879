"""record.py FOLDER COMMAND...: runs an adapter, and keeps each request beside its answer."""

import os
import subprocess
import sys
from pathlib import Path

folder, *command = sys.argv[1:]
with (
    subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as adapter,
    Path(folder, f"{os.getpid()}.jsonl").open("wb", buffering=0) as traffic,
):
    assert adapter.stdin and adapter.stdout
    for request in sys.stdin.buffer:
        adapter.stdin.write(request)
        adapter.stdin.flush()
        answer = adapter.stdout.readline()
        traffic.write(b'{"request":%b,"answer":%b}\n' % (request.strip(), answer.strip()))
        sys.stdout.buffer.write(answer)
        sys.stdout.buffer.flush()
