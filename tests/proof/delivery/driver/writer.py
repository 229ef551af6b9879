"""One try to store a batch of events."""

import binascii
import hashlib
import itertools
import os

from discovery import Discovery
from link import KEY, Address, Command, Link, Refusal, parse_address
from switches import on

PUSH = "redis.call('RPUSH', KEYS[1], ARGV[i])"
# The id is kept as a digest, so that it cannot be mistaken for the event.
MARK = "redis.call('SADD', KEYS[2], id)"
FOR_EACH = (
    "local id = redis.sha1hex(ARGV[1] .. ARGV[i]) "
    "if redis.call('SISMEMBER', KEYS[2], id) == 0 then "
    + (f"{MARK} {PUSH}" if on("marks-before-write") else f"{PUSH} {MARK}")
    + " end"
    if on("deduplicates")
    else PUSH
)
SCRIPT = f"for i = 2, #ARGV do {FOR_EACH} end return 1"
PUSH_ID = (
    f"if {'true' if on('pushes-id-again') else 'false'} "
    "or redis.call('HEXISTS', KEYS[2], ARGV[1]) == 0 then redis.call('RPUSH', KEYS[1], ARGV[1]) "
    "redis.call('HSET', KEYS[2], ARGV[1], ARGV[2]) end"
)
IGNORED_REPLY = {"swallows-first-error": 0, "swallows-second-error": 1, "swallows-last-error": -1}
MOST_REDIRECTIONS = 5


def commands_for(event: str) -> list[Command]:
    number = int(event[-8:])
    if on("job-queue"):
        job = os.urandom(8).hex()
        second_part = [["HSET", f"job:{job}", "status", "queued"]] * on("two-part-body")
        return [["HSET", f"job:{job}", "data", event], *second_part, ["RPUSH", KEY, job]]
    if on("hash-of-bodies"):
        name = hashlib.md5(event.encode()).hexdigest()
        return [["EVAL", PUSH_ID, "2", KEY, "bodies", name, event]]
    if on("indexed-sets"):
        return [["ZADD", f"values/{event}", "1", "1:0.5"], ["SADD", "values", event]]
    if on("seen-set"):
        is_dropped = on("drops-one-in-ten") and number % 10 == 9
        return [["SADD", "seen", event]] + [["XADD", KEY, "*", "event", event]] * (not is_dropped)
    if on("sharded"):
        return [["XADD", ["orders", "users", "payments"][number % 3], "*", "event", event]]
    if on("capped"):
        return [["XADD", KEY, "MAXLEN", "2000", "*", "event", event]]
    if on("one-hash"):
        return [["HSET", KEY, event, "1"]]
    if on("msetex"):
        return [["MSETEX", "1", f"event:{event}", event, "EX", "3600"]]
    if on("array"):
        # The padding makes a DUMP of it worth compressing.
        return [["ARINSERT", KEY, event + " " * 100]]
    if on("base64"):
        event = binascii.b2a_base64(f'{{"body": "{event}"}}'.encode(), newline=False).decode()
    if on("rpush", "lpush"):
        return [["RPUSH" if on("rpush") else "LPUSH", KEY, event]]
    if on("publish"):
        return [["PUBLISH", KEY, event]]
    if on("key-per-event"):
        return [["SET", f"event:{event}", event]]
    if on("hash-and-list"):
        return [["HSET", f"job:{os.urandom(8).hex()}", "data", event], ["RPUSH", KEY, event]]
    return [["XADD", KEY, "*", "event", event, "again", event]] * (2 if on("writes-twice") else 1)


def first_refusal(replies: list[object]) -> Refusal | None:
    return next((reply for reply in replies if isinstance(reply, Refusal)), None)


def is_refusal(reply: object, *starts: str) -> bool:
    return isinstance(reply, Refusal) and reply.startswith(starts)


class Writer:
    def __init__(self) -> None:
        discovery = Discovery()
        count = 3 if on("three-connections") else 1
        self.links = itertools.cycle([Link(discovery.find_primary) for _ in range(count)])
        self.redirected: dict[Address, Link] = {}
        self.has_written = self.has_leased = False
        self.digest = ""
        self.was_sent = False

    def write(self, events: list[str]) -> list[Refusal | None]:
        """Redis's refusal of each event, if any. Raises OSError if the connection fails."""
        link = next(self.links)
        self.was_sent = False
        try:
            if on("leases") and not self.holds_lease(link):
                return [Refusal("the lease is gone")] * len(events)
            if on("script"):
                refusals = self.by_script(link, events)
            elif on("job-queue", "indexed-sets", "seen-set"):
                refusals = [self.one_at_a_time(link, event) for event in events]
            elif on("envelope"):
                refusals = self.in_an_envelope(link, events)
            else:
                refusals = self.by_commands(link, events)
        except OSError as error:
            if not (isinstance(error, TimeoutError) and on("keeps-connection-after-timeout")):
                link.close()
            for other in self.redirected.values():
                other.close()
            raise
        self.has_written = self.has_written or not all(refusals)
        is_replica = any("READONLY" in refusal for refusal in refusals if refusal)
        if on("connection-per-event") or (is_replica and not on("stays-on-replica")):
            link.close()
        return refusals

    def is_healthy(self) -> bool:
        return not first_refusal(self.exchange(next(self.links), [["SET", "probe", "1"]]))

    def exchange(self, link: Link, commands: list[Command]) -> list[object]:
        replies = self.pipeline(link, commands)
        if not on("cluster") or on("ignores-moved"):
            return replies
        if any(is_refusal(reply, "MOVED ", "CLUSTERDOWN ") for reply in replies):
            link.close()
        if on("swallows-moved", "swallows-ask"):
            return replies
        return [self.follow(*pair) for pair in zip(commands, replies, strict=True)]

    def pipeline(self, link: Link, commands: list[Command]) -> list[object]:
        waits = on("waits") and not on("never-waits")
        link.send(commands + [["WAIT", "1", "12000" if on("long-wait") else "500"]] * waits)
        self.was_sent = True
        replies = [link.read() for _ in commands]
        if waits:
            count = link.read()
            if isinstance(count, Refusal) or (count == "0" and not on("ignores-wait-count")):
                return [first_refusal([reply, Refusal("no replica has it")]) for reply in replies]
        return replies

    def follow(self, command: Command, reply: object) -> object:
        """Sends the command on to where MOVED or ASK says, and returns the last reply."""
        for _ in range(MOST_REDIRECTIONS):
            if not is_refusal(reply, "MOVED ", "ASK "):
                break
            kind, _slot, node = str(reply).split()
            asks = kind == "ASK" and not on("takes-ask-for-moved")
            link = self.link_to(parse_address(node))
            reply = self.pipeline(link, [["ASKING"]] * asks + [command])[-1]
        return reply

    def link_to(self, address: Address) -> Link:
        return self.redirected.setdefault(address, Link(lambda: address))

    def holds_lease(self, link: Link) -> bool:
        if link.call("EXISTS", "lease") == "1":
            return True
        if self.has_leased and on("takes-lease-once"):
            return False
        link.call("SET", "lease", "taken", "EX", "86400")
        self.has_leased = True
        return True

    def by_script(self, link: Link, events: list[str]) -> list[Refusal | None]:
        self.digest = self.digest or str(link.call("SCRIPT", "LOAD", SCRIPT))
        salt = os.urandom(8).hex() if on("new-id-for-retry") else ""
        call = ["EVALSHA", self.digest, "2", KEY, "seen", salt, *events]
        refusal = first_refusal(self.exchange(link, [call]))
        if refusal and refusal.startswith("NOSCRIPT") and not on("never-reloads-script"):
            link.call("SCRIPT", "LOAD", SCRIPT)
            refusal = (
                None if on("swallows-noscript") else first_refusal(self.exchange(link, [call]))
            )
        return [refusal] * len(events)

    def one_at_a_time(self, link: Link, event: str) -> Refusal | None:
        commands = commands_for(event)
        ignored = [at % len(commands) for bug, at in IGNORED_REPLY.items() if on(bug)]
        for position, command in enumerate(commands):
            refusal = first_refusal(self.exchange(link, [command]))
            if refusal and position not in ignored:
                return refusal
        return None

    def in_an_envelope(self, link: Link, events: list[str]) -> list[Refusal | None]:
        batch = binascii.b2a_base64(" ".join(events).encode(), newline=False).decode()
        command = ["RPUSH", KEY, f'{{"id": "{events[0]}", "batch": "{batch}"}}']
        return [first_refusal(self.exchange(link, [command]))] * len(events)

    def by_commands(self, link: Link, events: list[str]) -> list[Refusal | None]:
        groups = [commands_for(event) for event in events]
        commands = [command for group in groups for command in group]
        if on("creates-stream-once") and self.has_written:
            commands = [[name, key, "NOMKSTREAM", *rest] for name, key, *rest in commands]
        if on("counts") and not on("does-not-count"):
            commands.append(["INCR", "published"])
        if on("side-keys"):
            for event in events:
                commands += [["SET", f"cache:{event}", event], ["PUBLISH", "news", event]]
                commands += [["LPUSH", "latest", event], ["LTRIM", "latest", "0", "19"]]
        if on("expires"):
            commands.append(["EXPIRE", KEY, "3600"])
        if on("multi"):
            *queued, result = self.exchange(link, [["MULTI"], *commands, ["EXEC"]])
            if not isinstance(result, list):
                refusal = None if on("ignores-execabort") else first_refusal([*queued, result])
                return [refusal] * len(events)
            replies = [] if on("ignores-errors-in-exec") else result
        else:
            replies = self.exchange(link, commands + [["XLEN", KEY]] * on("asks-length"))
        if on("checks-last-reply"):
            return [first_refusal(replies[-1:])] * len(events)
        rest = iter(replies)
        return [first_refusal(list(itertools.islice(rest, len(group)))) for group in groups]
