"""Sends each line as a Celery task to the primary that the Sentinels name. No worker takes them.

The arguments are the Sentinels, the password, the database, and the transport's options as JSON.
"""

import json
import sys

from celery import Celery

nodes, password, database, options = sys.argv[1:]
urls = [f"sentinel://:{password}@{node}/{database}" for node in nodes.split(",")]
app = Celery(broker=";".join(urls))
app.conf.broker_transport_options = json.loads(options)
for line in map(str.strip, sys.stdin):
    try:
        app.send_task("handle", args=[line])
        print("ack", line)
    except Exception as error:
        print("nack", line, repr(error))
