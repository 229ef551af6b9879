"""Runs the design that was chosen, in one thread, in several, or in child processes."""

import contextlib
import os
import signal
import threading

from choices import WORK, on
from jobs import Jobs, Sender
from lists import Heartbeats, Leases, Pop
from streams import Cursor, Group
from worker import Worker, do_nothing, listen_for_stop_signal

DESIGNS: dict[str, type[Worker]] = {
    "group": Group,
    "cursor": Cursor,
    "leases": Leases,
    "heartbeats": Heartbeats,
    "pop": Pop,
    "jobs": Jobs,
}


def work(number: int) -> None:
    [design] = [design for name, design in DESIGNS.items() if on(name)]
    design(number).run()


def work_in_threads() -> None:
    threads = [threading.Thread(target=work, args=[number]) for number in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def work_in_children() -> None:
    children = []
    for number in range(2):
        child = os.fork()
        if child == 0:
            work(number)
            os._exit(0)
        children.append(child)
    do_nothing()
    for child in children:
        os.kill(child, signal.SIGTERM)
    for child in children:
        os.waitpid(child, 0)


def work_with_pid_file() -> None:
    path = os.path.join(WORK, "pid")
    with contextlib.suppress(FileExistsError), open(path, "x"):
        work(0)
        os.remove(path)
    do_nothing()


def start() -> None:
    if on("send"):
        Sender().run()
    listen_for_stop_signal()
    if on("threads"):
        work_in_threads()
    elif on("prefork"):
        work_in_children()
    elif on("leaves-pid-file"):
        work_with_pid_file()
    else:
        work(0)
