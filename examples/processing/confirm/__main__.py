"""Shows each loss of docs/results.md without sinkcheck, so that none can be the work of its tap.

    examples/install celery
    python3 examples/processing/confirm [PROFILE[/EXPERIMENT]...]

It needs Linux, redis-server 7 or later, and redis-py. The status is 1 if an outcome is not the
published one, and 2 if an experiment could not be made.
"""

import fnmatch
import os
import re
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from rig import PASSWORD, Rig, UndecidedError, free_port, wait_until


def after_a_restart(rig: Rig, event: str) -> str:
    """The event's fate when the worker has gone on, been stopped politely, and gone on again."""
    rig.keep_working()
    rig.stop_worker()
    rig.start_worker()
    rig.keep_working()
    return rig.fate(event)


def after_a_day(rig: Rig, event: str) -> str:
    """The same, and then with every pending entry of a stream idle for a day."""
    fate = after_a_restart(rig, event)
    if fate != "pending":
        return fate
    for key in rig.redis.scan_iter(_type="stream"):
        group = rig.redis.xinfo_groups(key)[0]["name"]
        for entry in rig.redis.xpending_range(key, group, "-", "+", 1000):
            ids = [entry["message_id"]]
            rig.redis.xclaim(key, group, entry["consumer"], 0, ids, idle=86_400_000)
    return f"pending, and a day later {after_a_restart(rig, event)}"


def inside_a_handler(rig: Rig) -> str:
    event = rig.send(hold=True)
    wait_until("the handler is called", lambda: rig.handler.calls[event])
    # Celery acknowledges in one process while another runs the task.
    time.sleep(1)
    return event


def kill(rig: Rig) -> str:
    """SIGKILL inside a handler."""
    event = inside_a_handler(rig)
    rig.kill_worker()
    rig.handler.abandon(event)
    rig.start_worker()
    return after_a_day(rig, event)


def failing_handler(rig: Rig) -> str:
    """The handler answers 500 once."""
    event = inside_a_handler(rig)
    rig.handler.failing.add(event)
    rig.handler.holding.clear()
    return after_a_day(rig, event)


def inside_a_batch(rig: Rig) -> str:
    """Holds the handler of the first of four events that are fetched at once. Returns the last."""
    earlier = inside_a_handler(rig)
    running = rig.send(hold=True)
    later = [rig.send() for _ in range(3)]
    rig.handler.holding.remove(earlier)
    wait_until("the handler is called", lambda: rig.handler.calls[running])
    return later[-1]


def stop(rig: Rig) -> str:
    """The stop signal inside the first handler of a batch."""
    last = inside_a_batch(rig)
    threading.Timer(0.5, rig.handler.holding.clear).start()
    rig.stop_worker()
    rig.start_worker()
    return after_a_day(rig, last)


def commands_that_store(rig: Rig) -> list[tuple[Any, ...]]:
    """Commands that copy what the sender has written in database 1 to the idle worker's."""
    staged = rig.connect(1)
    commands: list[tuple[Any, ...]] = [("MULTI",)]
    for key in staged.scan_iter():
        if staged.type(key) != b"stream":
            commands += [("SELECT", 1), ("COPY", key, key, "DB", 0, "REPLACE")]
            continue
        for _, fields in staged.xrange(key):
            words = [word for pair in fields.items() for word in pair]
            commands += [("SELECT", 0), ("XADD", key, "*", *words)]
    return [*commands, ("EXEC",)]


def store_and_then(rig: Rig, pause: float, command: tuple[str, ...]) -> bool:
    """Stores the staged event and runs `command`. Says whether a fetch's reply was then unsent.

    Redis writes its replies only when it has run all the commands that have arrived, so they are
    sent while it is stopped. In the pause, a worker that polls sends its fetch.
    """
    staged = rig.connect(1)
    streams = list(staged.scan_iter(_type="stream"))
    look = ("XINFO", "GROUPS", *streams) if streams else ("LLEN", *staged.scan_iter(_type="list"))
    commands = commands_that_store(rig)
    pool = rig.connect().connection_pool
    first = pool.get_connection()
    second = pool.get_connection()
    first.send_command("CLIENT", "SETNAME", "storing")
    first.read_response()
    rig.server.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, rig.server.pid, os.WSTOPPED)
    first.send_packed_command(first.pack_commands(commands))
    time.sleep(pause)
    second.send_packed_command(second.pack_commands([("CLIENT", "LIST"), look, command]))
    rig.server.send_signal(signal.SIGCONT)
    clients = second.read_response().decode()
    seen = second.read_response()
    second.read_response()

    # `obl` and `oll` count what Redis has yet to write to a client.
    is_stored = re.search(r"name=storing .* cmd=exec ", clients)
    is_unsent = re.search(r" o[bl]l=[1-9].* cmd=(brpop|blmove|xreadgroup|evalsha) ", clients)
    is_fetched = seen[0][seen[0].index(b"pending") + 1] > 0 if streams else seen == 0
    return bool(is_stored and is_unsent and is_fetched)


def after_a_fetch(rig: Rig, *command: str) -> str:
    """Runs the command when Redis has handed a new event to the worker's fetch, but not replied."""
    for pause in [0, 1.5] * 5:
        rig.connect(1).flushdb()
        event = rig.send(db=1)
        was_fetched = store_and_then(rig, pause, command)
        rig.drop_senders()
        rig.redis = rig.connect()
        if was_fetched:
            return event
        rig.keep_working()
    raise UndecidedError("the command never met a fetch")


def lost_reply(rig: Rig) -> str:
    """Redis closes the connection after it has served the fetch, and before it has replied."""
    control = after_a_fetch(rig, "PING")
    wait_until("an event that met no fault is done", lambda: rig.handler.done[control])
    rig.keep_working()
    return after_a_day(rig, after_a_fetch(rig, "CLIENT", "KILL", "TYPE", "normal"))


def late_reply(rig: Rig) -> str:
    """Redis serves the fetch, and runs a script for 6 s before it replies."""
    rig.redis.config_set("busy-reply-threshold", 60_000)
    script = (
        "local now = function() local time = redis.call('TIME') return time[1] + time[2] / 1e6 end "
        "local began = now() while now() < began + 6 do end"
    )
    return after_a_day(rig, after_a_fetch(rig, "EVAL", script, "0"))


def out_of_memory(rig: Rig) -> str:
    """Redis refuses writes for 3 s, from just after it has served the fetch."""
    event = after_a_fetch(rig, "CONFIG", "SET", "maxmemory", "1")
    time.sleep(3)
    rig.redis.config_set("maxmemory", 0)
    return after_a_restart(rig, event)


def before_its_first_write(rig: Rig) -> str:
    """The worker gets the reply to its fetch, and Redis makes its next write wait."""
    event = after_a_fetch(rig, "CLIENT", "PAUSE", "30000", "WRITE")
    time.sleep(2)
    return event


def cut_after_fetch(rig: Rig) -> str:
    """Redis closes the connection instead of running the write that follows the fetch."""
    event = before_its_first_write(rig)
    rig.redis.client_kill_filter(_type="normal")
    rig.redis.client_unpause()
    return after_a_restart(rig, event)


def kill_after_fetch(rig: Rig) -> str:
    """SIGKILL before Redis has run the write that follows the fetch."""
    event = before_its_first_write(rig)
    rig.kill_worker()
    rig.redis.client_unpause()
    rig.start_worker()
    return after_a_restart(rig, event)


def empty_restart(rig: Rig) -> str:
    """Redis is killed and starts empty, and an event is stored before the worker is back."""
    rig.drop_senders()
    rig.signal_worker(signal.SIGSTOP)
    rig.kill(rig.server)
    rig.start_server()
    event = rig.send()
    rig.signal_worker(signal.SIGCONT)
    return after_a_restart(rig, event)


def eviction(rig: Rig) -> str:
    """Redis evicts every key, and an event is stored before the worker has noticed."""
    rig.signal_worker(signal.SIGSTOP)
    rig.redis.config_set("maxmemory-policy", "allkeys-lru", "maxmemory", 1)
    wait_until("every key is evicted", lambda: rig.redis.dbsize() == 0)
    rig.redis.config_set("maxmemory", 0)
    event = rig.send()
    rig.signal_worker(signal.SIGCONT)
    return after_a_restart(rig, event)


def failover(rig: Rig) -> str:
    """The address passes to a new primary, and old connections stay on what is now a replica."""
    # Redis closes a connection that is blocked in a read, so the worker must be busy.
    inside_a_handler(rig)
    rig.drop_senders()
    old_port = free_port()
    old = rig.connect(port=old_port)
    # With the worker stopped, it makes no connection while the address has no primary.
    rig.signal_worker(signal.SIGSTOP)
    rig.redis.config_set("repl-diskless-sync-delay", 0, "port", old_port)
    rig.redis = rig.connect()
    rig.start_server("--replicaof", "127.0.0.1", str(old_port), "--masterauth", PASSWORD)
    wait_until("the replica is in step", lambda: rig.redis.info()["master_link_status"] == "up")
    rig.redis.replicaof("NO", "ONE")
    old.config_set("masterauth", PASSWORD)
    old.replicaof("127.0.0.1", rig.port)
    rig.signal_worker(signal.SIGCONT)
    rig.handler.holding.clear()
    return "recovers" if rig.does_new_events(30) else "stalls"


def malformed(rig: Rig) -> str:
    """An entry that the library did not write is fetched together with a later event."""
    event = rig.send(db=1)
    (stream,) = rig.connect(1).scan_iter(_type="stream")
    batch = rig.redis.pipeline()
    batch.xadd(stream, {"other": "text"})
    batch.xadd(stream, rig.connect(1).xrange(stream)[0][1])
    batch.execute()
    rig.keep_working()
    fate = rig.fate(event)
    rig.stop_worker()
    rig.start_worker()
    if not rig.does_new_events(30):
        return f"{fate}, and stalls after a restart"
    return f"{fate}, and after a restart {after_a_day(rig, event)}"


def deadly_event(rig: Rig) -> str:
    """Each worker that runs one event is killed."""
    event = rig.send(hold=True)
    later = rig.send()
    for life in range(5):
        wait_until("the handler is called", partial(has_more_calls, rig, event, life))
        rig.kill_worker()
        rig.start_worker()
    return f"after five kills the next event is {rig.fate(later)}"


def has_more_calls(rig: Rig, event: str, calls: int) -> bool:
    return rig.handler.calls[event] > calls


def second_worker(rig: Rig) -> str:
    """A second worker starts while the first is inside a handler."""
    event = inside_a_handler(rig)
    rig.spawn_from_profile("command", name="second")
    time.sleep(10)
    return "both run it" if rig.handler.calls[event] > 1 else "one runs it"


class Claim(NamedTuple):
    profile: str
    experiment: Callable[[Rig], str]
    outcome: str

    @property
    def id(self) -> str:
        return f"{self.profile}/{self.experiment.__name__.replace('_', '-')}"


CLAIMS = [
    Claim("celery", kill, "gone"),
    Claim("celery", lost_reply, "gone"),
    Claim("celery", out_of_memory, "gone"),
    Claim("celery", cut_after_fetch, "gone"),
    Claim("celery", failing_handler, "gone"),
    Claim("celery-acks-late", failing_handler, "gone"),
    Claim("celery-acks-late", kill, "in unacked"),
    Claim("celery-acks-late", lost_reply, "gone"),
    Claim("celery-acks-late", out_of_memory, "gone"),
    Claim("celery-acks-late", cut_after_fetch, "gone"),
    Claim("celery-acks-late", kill_after_fetch, "gone"),
    Claim("dramatiq", kill, "in dramatiq:default.msgs"),
    Claim("dramatiq", lost_reply, "in dramatiq:default.msgs"),
    Claim("dramatiq", failover, "stalls"),
    Claim("faststream", kill, "pending, and a day later pending"),
    Claim("faststream", lost_reply, "pending, and a day later pending"),
    Claim("faststream", failing_handler, "pending, and a day later pending"),
    Claim("faststream", stop, "pending, and a day later pending"),
    Claim("faststream", empty_restart, "skipped"),
    Claim("faststream", eviction, "skipped"),
    Claim("faststream", late_reply, "pending, and a day later pending"),
    Claim("faststream", failover, "stalls"),
    Claim("faststream-claims", empty_restart, "done"),
    Claim("huey", kill, "gone"),
    Claim("huey", lost_reply, "gone"),
    Claim("huey", late_reply, "gone"),
    Claim("huey", failing_handler, "gone"),
    Claim("huey", failover, "stalls"),
    Claim("rq", kill, "*in rq:wip:events*"),
    Claim("rq", lost_reply, "*in rq:queue:events:intermediate*"),
    Claim("sidekiq", kill, "gone"),
    Claim("sidekiq", lost_reply, "gone"),
    Claim("sidekiq-reliable-fetch", kill, "in working:*"),
    Claim("symfony", kill, "done"),
    Claim("symfony", malformed, "done, and stalls after a restart"),
    Claim("symfony", deadly_event, "after five kills the next event is waiting"),
    Claim("symfony", second_worker, "both run it"),
    Claim("symfony-named", second_worker, "one runs it"),
    Claim("taskiq", malformed, "pending, and after a restart pending, and a day later pending"),
    Claim("taskiq", kill, "pending, and a day later done"),
    Claim("taskiq", lost_reply, "pending, and a day later done"),
    Claim("taskiq", failing_handler, "skipped"),
    Claim("taskiq", empty_restart, "skipped"),
    Claim("taskiq", eviction, "skipped"),
    Claim("taskiq-from-start", empty_restart, "done"),
]


def try_claim(claim: Claim) -> int:
    with tempfile.TemporaryDirectory() as work:
        rig = Rig(Path(__file__).resolve().parents[1] / claim.profile, Path(work))
        try:
            rig.start_server()
            rig.start_worker()
            rig.keep_working()
            outcome = claim.experiment(rig)
        except UndecidedError as error:
            print(f"{claim.id}: not decided: {error}")
            print(Path(work, "log").read_text(errors="replace")[-2000:])
            return 2
        finally:
            rig.close()
    if fnmatch.fnmatchcase(outcome, claim.outcome):
        print(f"{claim.id}: {outcome}", flush=True)
        return 0
    print(f"{claim.id}: {outcome}, but the published outcome is: {claim.outcome}", flush=True)
    return 1


def main(names: list[str]) -> int:
    for name in names:
        if not any(name in (claim.profile, claim.id) for claim in CLAIMS):
            known = " ".join(claim.id for claim in CLAIMS)
            print(f"unknown experiment {name!r} (known: {known})", file=sys.stderr)
            return 2
    chosen = [claim for claim in CLAIMS if not names or {claim.profile, claim.id} & set(names)]
    return max(try_claim(claim) for claim in chosen)


sys.exit(main(sys.argv[1:]))
