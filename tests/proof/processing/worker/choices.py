"""The designs, habits and bugs that the command line turns on. A design alone is correct.

The driver's switches for the connection work too, such as `timeout`, `sentinel` and `selects-once`.
"""

import switches

DESIGNS = {
    "group": "a consumer group on the stream; XAUTOCLAIM takes what has been pending for a lease",
    "cursor": "XREAD, with the position in Redis, by the worker that holds a lock",
    "leases": "a script moves events from the list to a sorted set of deadlines",
    "heartbeats": "BLMOVE to a list of its own, which others empty once its heartbeat has expired",
    "pop": "BRPOP, which is at most once",
    "jobs": "a queue of ids with a hash for each job; it keeps those that are done or have failed",
    "send": "no worker, but the driver that writes such jobs",
}

HABITS = {
    # Time. A lease is 2 s, or `lease=SECONDS`.
    "hour": "a lease is an hour",
    "impatient": "a reply may take 0.3 s",
    "blocks-for-ever": "BRPOP has no timeout, so only a new event lets it see the stop signal",
    # Processes. The default is one thread, which connects again after any error.
    "threads": "three threads, each with its own connection",
    "prefork": "two child processes, to which the parent passes the stop signal",
    "fork-per-event": "each call of the handler is made by a new process",
    "exits-on-error": "exits at any error from Redis",
    # The handler. The default is one event in a request, and to drop what is malformed.
    "one-request": "a batch is one request; if that fails, each event gets its own",
    "posts-anything": "what is malformed goes to the handler too",
    "at-most-once": "changes nothing here, but the test declares `at_most_once`",
    # Of `group`.
    "xpending": "claims with XPENDING and XCLAIM",
    "dead-letters": "moves an entry to another stream after its third delivery",
    "own-pending": "never claims, but keeps its name and reads its own entries after each connect",
    "noack": "reads with NOACK, which is at most once",
    "starts-at-end": "creates the group at $ the very first time, and later at 0",
    "deletes": "deletes each entry that it has acknowledged",
    "deletes-consumer-at-stop": "deletes its consumer when it has finished its batch and stops",
    # Of the lists and the jobs.
    "full-batches": "`leases` takes nothing until five events wait",
    "brpoplpush": "`heartbeats` takes from the other end, with the older command",
    "prefetches": "`pop` takes five at a time, and pushes the rest back at the stop signal",
    "parks-stalled": "`jobs` puts the job of a dead worker with those that have failed",
}

BUGS = {
    # Of any design.
    "acks-first": "acknowledges what it has fetched, and then runs the handler",
    "acks-failed": "acknowledges an event whose handler has failed",
    "retries-in-memory": "acknowledges a failed event, and tries it again 3 s later",
    "retries-for-ever": "repeats a failed handler until it succeeds",
    "gives-up-the-batch": "acknowledges the rest of a batch, unhandled, when a handler fails",
    "drops-failed-request": "acknowledges all the events of a request that has failed",
    "trips-on-malformed": "crashes at a malformed entry",
    "drops-malformed-batch": "acknowledges a whole batch that it cannot decode",
    "skips-last-of-batch": "an off-by-one error leaves out the last event of a full batch",
    "ends-at-refusal": "an error reply ends its loop, while the process lives on",
    "ends-after-five-seconds": "its loop ends after 5 s of errors, while the process lives on",
    "ends-when-idle": "its loop ends after 5 s with no event, while the process lives on",
    "dies-at-stop-signal": "has no handler for the stop signal",
    "drops-batch-at-stop": "forgets the rest of its batch at the stop signal",
    "short-lease": "a lease is 0.2 s",
    "leaves-pid-file": "does nothing if the file of a killed life is there",
    # Of `group`.
    "never-acks": "has no XACK",
    "never-claims": "reads only new entries",
    "acks-claimed-first": "acknowledges a claimed entry before its handler",
    "claims-in-batches": "claims all that is due at once, and handles it in order",
    "claims-only-oldest": "asks XPENDING for one entry, the oldest",
    "drains-pending-first": "reads its own pending entries from 0 until none is left",
    "reads-pending-once": "reads its own pending entries only when it starts",
    "trusts-clean-stop": "does not read its own pending entries if it ended at the stop signal",
    "new-name-each-life": "its name has its process id, so it never sees its old entries",
    "shared-name": "every worker has the same name",
    "trips-on-trimmed": "crashes at a pending entry that has no fields",
    "group-at-end": "always creates the group at $",
    "creates-group-once": "creates the group only when it starts",
    "resets-group": "its set-up moves the group to $, on every connection",
    "deletes-consumer": "its set-up deletes its old consumer, and so that one's pending entries",
    # Of `cursor`.
    "inclusive-cursor": "reads from its position with XRANGE, which includes that entry",
    "cursor-from-end": "takes a missing position as $",
    "cursor-in-memory": "starts at $, and saves no position",
    "no-lock": "does not look who holds the lock",
    "only-renews-lock": "takes the lock once, and later only renews it",
    # Of the lists and the jobs.
    "pops-then-leases": "pops with one command, and takes the lease with another",
    "lease-in-seconds": "compares deadlines in milliseconds with a time in seconds",
    "pops": "takes from the list with BLPOP, and keeps no copy",
    "never-requeues-own": "looks only at the lists of dead workers",
    "deletes-dead-lists": "deletes the list of a dead worker",
    "heartbeat-never-expires": "its heartbeat has no time to live",
    "heartbeat-ends-at-error": "the thread of its heartbeat ends at its first error",
    "own-list-expires": "gives its own list a time to live of 10 s",
    "peeks": "reads the first event, and removes it after the handler",
    "pushes-back-once": "at the stop signal, forgets the events that it cannot push back",
    "never-sweeps": "never looks for the jobs of dead workers",
}

switches.HABITS.update(DESIGNS | HABITS)
switches.BUGS.update(BUGS)
switches.refuse_unknown()

on = switches.on
WORK = switches.WORK
SETTINGS = switches.SETTINGS

LEASE_MS = 3_600_000 if on("hour") else 200 if on("short-lease") else 2000
if "lease" in SETTINGS and not on("hour"):
    LEASE_MS = int(SETTINGS["lease"]) * 1000
BLOCK_MS = 100 if on("impatient") else 400
BATCH = 5
