"""Sends each line to Webdis, and reads the body of the answer as well as its status."""

import json
import sys
from urllib.request import ProxyHandler, build_opener

opener = build_opener(ProxyHandler({}))
for line in map(str.strip, sys.stdin):
    try:
        with opener.open(f"{sys.argv[1]}RPUSH/events/{line}", timeout=5) as response:
            reply = json.load(response)["RPUSH"]
        # An error from Redis comes with status 200, as [false, "the error"].
        if not isinstance(reply, int):
            raise RuntimeError(reply)
        print("ack", line)
    except Exception as error:
        print("nack", line, repr(error))
