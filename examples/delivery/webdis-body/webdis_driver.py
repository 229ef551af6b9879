"""Sends each line to Webdis, and reads the body of the answer as well as its status.

It starts Webdis itself, so that a signal to the program reaches the process that writes to Redis.
"""

import json
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener


def start_webdis(settings_file: Path) -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port: int = free.getsockname()[1]
    settings = json.loads(settings_file.read_text())
    settings_file.write_text(json.dumps(settings | {"http_port": port}))
    subprocess.Popen(["../../run", "webdis", settings_file], stdin=subprocess.DEVNULL)
    # It listens before it has connected to Redis, and refuses requests until then.
    time.sleep(1)
    return port


url = f"http://127.0.0.1:{start_webdis(Path(sys.argv[1]))}/RPUSH/events/"
opener = build_opener(ProxyHandler({}))
for line in map(str.strip, sys.stdin):
    try:
        with opener.open(url + line, timeout=5) as response:
            reply = json.load(response)["RPUSH"]
        # An error from Redis comes with status 200, as [false, "the error"].
        if not isinstance(reply, int):
            raise RuntimeError(reply)
        print("ack", line)
    except Exception as error:
        print("nack", line, repr(error))
