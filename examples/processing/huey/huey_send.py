"""Calls the task with each line. huey names a task by its module, so this imports the worker's."""

import sys

from huey_app import handle

for line in map(str.strip, sys.stdin):
    try:
        handle(line)
        print("ack", line)
    except Exception as error:
        print("nack", line, repr(error))
