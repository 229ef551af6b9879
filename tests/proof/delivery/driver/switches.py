"""The habits and bugs that the command line turns on. With none, the driver is correct."""

import functools
import sys

HABITS = {
    # What is stored. The default is a pipeline of XADD.
    "rpush": "a list",
    "lpush": "a list that grows at its head",
    "publish": "a channel",
    "key-per-event": "a string for each event",
    "hash-and-list": "a hash for each event, and the event again in a list",
    "job-queue": "a hash under a random id, and then the id in a list, one command at a time",
    "two-part-body": "the job's hash gets its second field from a second command",
    "hash-of-bodies": "a script puts the event in one hash under an id, and the id in a list",
    "indexed-sets": "a sorted set for each event, and its name in a set",
    "seen-set": "the event also goes in a set, with a command before the XADD",
    "side-keys": "a cache, a list of the latest 20 and a message beside the stream, as best effort",
    "sharded": "three streams take turns",
    "capped": "the stream keeps its last 2,000 entries",
    "envelope": "one element for each batch: its first event, and all of them in Base64",
    "one-hash": "a field for each event",
    "msetex": "a string for each event, with a command of Redis 8.4",
    "array": "an array of Redis 8.8",
    "expires": "each pipeline ends with EXPIRE",
    "counts": "each transaction also increments a counter, which a replica refuses",
    "script": "EVALSHA, which pushes a whole batch to a list",
    "deduplicates": "the script skips an event whose id it has seen",
    "base64": "the event is inside JSON, inside Base64",
    "multi": "each batch is a transaction",
    "asks-length": "each pipeline ends with XLEN",
    "waits": "each pipeline ends with WAIT, and has failed if no replica has it",
    "long-wait": "its WAIT times out after 12 s",
    "leases": "writes only while a key with an expiry is there, and sets it again if it is gone",
    # Servers. The default is the one that the URL names.
    "sentinel": "asks the Sentinels for the primary before each connection",
    "cluster": "asks the nodes for the slots before each connection, and follows MOVED and ASK",
    "tls": "verifies the certificate against the authority",
    # Connections. The default is one, which is replaced after READONLY, and has no time limit.
    "three-connections": "batches take turns on three connections",
    "connection-per-event": "one event on each connection",
    "timeout": "a reply may take 1.5 s",
    # Errors. The default is to retry what failed every 50 ms, for ever.
    "no-retries": "refuses what failed",
    "exits-on-error": "exits at any error",
    "long-back-off": "waits 4 s before a retry",
    "probes": "before a retry, tries a write of its own every second until one succeeds",
    # Batches. The default is to send all that has come.
    "by-count": "sends only full batches of seven, and the rest at the end",
    "by-timer": "sends every 400 ms",
    "lingers": "sends an event once it is 300 ms old",
    "one-behind": "sends an event once the next has come",
    "slow": "takes 50 ms for each event",
    "very-slow": "takes 400 ms for each event",
    "tires": "takes 100 ms for each event, once it has met an error",
    # Lives. The default is to start at once, and to end with the input.
    "slow-start": "takes 5 s to start",
    "exits-after-sixty": "exits with 0 when it has read 60 events and has none left to write",
    "remembers": "acknowledges an event that it has written before, and does not write it again",
    # Answers. The default is to acknowledge after Redis's reply.
    "buffers": "acknowledges on reading, and empties its memory before it exits",
    "spools": "acknowledges once the event is in a file, which the next start reads",
    "silent": "gives no answers, and empties its memory before it exits",
    "file": "follows the file that INPUT names, and saves its position",
    "http": "takes a POST for each event on INPUT_PORT",
}

BUGS = {
    "ignores-errors": "takes any reply as success",
    "checks-last-reply": "looks only at the last reply of a pipeline",
    "ignores-errors-in-exec": "takes an array from EXEC as success",
    "ignores-execabort": "looks for errors only inside the array from EXEC",
    "knows-only-oom": "retries OOM, and only logs other errors",
    "swallows-noscript": "loads the script again, but does not repeat the call",
    "marks-before-write": "the script records the id before the write, which can fail",
    "acks-before-reply": "acknowledges once the socket has taken the bytes",
    "assumes-applied": "takes a write whose reply never came as applied",
    "drops-after-three-tries": "acknowledges after three quick tries",
    "does-not-check-retry": "takes any reply to a retry as success",
    "drops-if-connect-fails": "acknowledges the batch when it cannot connect",
    "sheds-load": "drops the batch that follows a slow one",
    "deletes-on-reconnect": "its set-up deletes the key, on every connection",
    "no-flush-at-end": "forgets its buffer at the end of its input",
    "leaves-its-lock": "its lock file stays, and keeps the next start from doing anything",
    "never-selects": "stays in database 0",
    "selects-once": "selects the database only on its first connection",
    "skips-cut-select": "takes a SELECT that was cut as done",
    "writes-twice": "sends each event twice",
    "refuses-some": "refuses every tenth event",
    "never-reconnects": "refuses everything once its connection is lost",
    "authenticates-once": "signs in only on its first connection",
    "five-connections-for-life": "never resets its count of reconnections",
    "stops-if-connect-fails": "never tries again after one failed connection",
    "never-reloads-script": "loads its script only at the start",
    "breaker-stays-open": "refuses everything after one error reply",
    "breaker-opens-again": "after error replies, stores one batch and refuses all the rest",
    "sleeps-a-minute": "waits 60 s before a retry",
    "forgets-in-flight": "never answers for a batch whose connection was lost",
    "forgets-refused": "never answers for an event that Redis refused",
    "timeout-only-to-connect": "its time limit does not cover replies",
    "no-timeout-in-handshake": "its time limit does not cover AUTH and SELECT",
    "stays-on-replica": "keeps its connection after READONLY",
    "no-flush-on-sigterm": "forgets its buffer at SIGTERM",
    "one-try-on-sigterm": "exits at SIGTERM even if its last write fails",
    "ignores-spool": "does not read its file at the start",
    "spools-at-exit": "writes its file only when it exits",
    "saves-position-early": "saves its position in the file before the events are stored",
    "requeues-at-back": "puts what failed behind newer events",
    "newest-first": "sends its backlog from the newest event",
    "refuses-after-three-tries": "refuses after three quick tries",
    "exits-if-connect-fails": "exits when it cannot connect",
    "new-id-for-retry": "gives an event a new id for each try",
    "swallows-last-error": "does not look at the reply to an event's last command",
    "swallows-second-error": "does not look at the reply to an event's second command",
    "swallows-first-error": "does not look at the reply to an event's first command",
    "drops-one-in-ten": "leaves out the XADD of every tenth event",
    "pushes-id-again": "a retry pushes the id although the body is there",
    "fails-after-a-cut": "after a lost connection it writes each event, and refuses it",
    "does-not-count": "its transaction has only PUBLISH, which a replica accepts",
    "keeps-connection-after-timeout": "reads a late reply as that of the next command",
    "keeps-first-failure": "never connects if its first attempt has failed",
    "swallows-loading": "takes LOADING as success",
    "ignores-select-error": "takes any reply to SELECT as success",
    "runs-out-of-slots": "writes nothing after 4,096 events",
    "drops-when-full": "forgets the oldest events when it holds 10,000",
    "drops-after-a-minute": "acknowledges an event that has failed for 60 s",
    "remembers-too-early": "remembers an event before it is written",
    "forgets-select-when-idle": "after 3 s with no event, its next connection has no SELECT",
    "reads-once": "takes a reply that has not come whole for a success",
    "drops-after-five-seconds": "acknowledges an event that has failed for 5 s",
    "flushes-for-two-seconds": "exits 2 s after SIGTERM, whatever it holds",
    "ignores-errors-at-exit": "after SIGTERM it takes any reply as success",
    "spools-only-when-up": "does not write its file while its writes fail",
    "trusts-large-batches": "takes a batch of over 100 as written once it is sent",
    "locks-until-exit": "does nothing if the lock of a killed life is there",
    "caches-the-primary": "asks for the primary's address only once",
    "prefers-the-first-primary": "asks again only while its first primary takes no connection",
    "follows-one-failover": "never asks again once it has found a second primary",
    "asks-only-the-first": "uses only the first Sentinel or seed",
    "keeps-its-sentinel": "forgets the other Sentinels once one has answered",
    "ignores-moved": "takes MOVED for an ordinary error, and keeps its connection",
    "swallows-moved": "reads the slots again after MOVED, but does not repeat the command",
    "swallows-ask": "takes ASK as success",
    "takes-ask-for-moved": "repeats the command where ASK says, without ASKING",
    "swallows-clusterdown": "takes CLUSTERDOWN as success",
    "swallows-readonly": "connects again after READONLY, but does not repeat the command",
    "never-waits": "acknowledges without WAIT",
    "ignores-wait-count": "takes any number from WAIT as success",
    "creates-stream-once": "after its first write it sends NOMKSTREAM, and takes nil as success",
    "takes-lease-once": "refuses everything once its key with an expiry is gone",
    "does-not-verify": "accepts any certificate",
    "verifies-if-it-can": "after a certificate that it cannot verify, it accepts any",
    "pins-certificate": "accepts only the first certificate that it saw",
    "keeps-failed-handshake": "gives the error of one failed handshake for ever",
}

URL, WORK, *_words = sys.argv[1:]
# What a topology or TLS needs: nodes, service, db, password and ca.
SETTINGS = dict(word.split("=", 1) for word in _words if "=" in word)
CHOSEN = [word for word in _words if "=" not in word]


def refuse_unknown() -> None:
    if unknown := set(CHOSEN) - HABITS.keys() - BUGS.keys():
        sys.exit(f"unknown switches: {unknown}")


@functools.cache
def on(*names: str) -> bool:
    """Whether any of these switches is on."""
    assert all(name in HABITS or name in BUGS for name in names), names
    return any(name in CHOSEN for name in names)
