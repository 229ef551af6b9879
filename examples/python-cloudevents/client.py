"""A publisher and subscriber of CloudEvents on redis-py."""

from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

import events
from subscriptions import Channels, Member, Options, Streams, Subscription


def without_nulls(settings: Options | None) -> Options:
    return {name: value for name, value in (settings or {}).items() if value is not None}


def connection_arguments(settings: Options) -> Options:
    uri = urlsplit(settings.get("uri", ""))
    if uri.scheme not in ("redis", "rediss") or not uri.hostname:
        raise ValueError("uri is required, as redis://host:port or rediss://host:port")
    arguments = {
        "host": uri.hostname,
        "port": uri.port or 6379,
        "db": int(uri.path.strip("/") or 0),
        "username": settings.get("username") or unquote(uri.username or "") or None,
        "password": settings.get("password") or unquote(uri.password or "") or None,
        "protocol": 2,
        "socket_timeout": 60,
        # A resent XREADGROUP would silently skip the entries of the lost reply.
        "retry": Retry(NoBackoff(), 0),
    }
    tls = without_nulls(settings.get("tls"))
    if uri.scheme == "rediss" or tls.get("enabled"):
        verify = not tls.get("trust_all")
        arguments |= {
            "ssl": True,
            "ssl_cert_reqs": "required" if verify else "none",
            "ssl_check_hostname": verify and tls.get("hostname_verification", True),
            "ssl_ca_data": "\n".join(
                Path(path).read_text() for path in tls.get("trusted_certs", [])
            )
            or None,
            "ssl_certfile": next(iter(tls.get("client_certs", [])), None),
        }
    return arguments


class Client:
    def __init__(self, configuration: Options) -> None:
        settings = without_nulls(configuration)
        if settings.get("mode", "pubsub") not in ("pubsub", "streams"):
            raise ValueError("mode must be pubsub or streams")
        self.uses_streams = settings.get("mode") == "streams"
        self.streams = without_nulls(settings.get("streams"))
        self.default = (
            self.streams.get("default_stream")
            if self.uses_streams
            else settings.get("default_channel")
        )
        self.arguments = connection_arguments(settings)
        self.server: Any = redis.Redis(**self.arguments)
        self.named: dict[tuple[str, str], Member] = {}

    def or_default(self, names: list[str]) -> list[str]:
        if not names and not self.default:
            raise ValueError("the call names no channel or stream, and there is no default")
        return names or [str(self.default)]

    def publish(
        self, destination: str | None, batch: list[events.Event]
    ) -> list[str | int | Exception]:
        """For each event its entry's id, its number of receivers, or why it failed."""
        [name] = self.or_default([destination] if destination else [])
        pipeline = self.server.pipeline(transaction=False)
        invalid = {}
        for index, event in enumerate(batch):
            try:
                events.validate(event)
            except ValueError as error:
                invalid[index] = error
                continue
            if self.uses_streams:
                pipeline.xadd(
                    name,
                    events.to_fields(event, self.streams.get("data_field", "data")),
                    maxlen=max(0, self.streams.get("max_length", 0)) or None,
                    approximate=not self.streams.get("exact_trimming"),
                )
            else:
                pipeline.publish(name, events.to_json(event))
        replies = (
            r.decode() if isinstance(r, bytes) else r
            for r in pipeline.execute(raise_on_error=False)
        )
        return [invalid.get(index) or next(replies) for index in range(len(batch))]

    def subscribe(self, sources: list[str], options: Options) -> Subscription:
        names, options, server = (
            self.or_default(sources),
            without_nulls(options),
            redis.Redis(**self.arguments),
        )
        if not self.uses_streams:
            return Channels(server, names, options)
        if "group" not in options:
            return Streams(server, names, options, self.streams)
        if "consumer" not in options:
            return Member(server, names, options, self.streams)
        name = (options["group"], options["consumer"])
        if name in self.named and not self.named[name].ended:
            raise ValueError(f"the consumer {options['consumer']} already has a subscription")
        self.named[name] = Member(server, names, options, self.streams)
        return self.named[name]

    def lag(self, sources: list[str], group: str) -> list[Options]:
        rows = []
        for stream in self.or_default(sources):
            info = next(
                (
                    info
                    for info in self.server.xinfo_groups(stream)
                    if info["name"] == group.encode()
                ),
                None,
            )
            if info is None:
                raise ValueError(f"the stream {stream} has no group {group}")
            counts = {name: info.get(name) for name in ("lag", "pending", "consumers")}
            rows.append(
                {
                    "stream": stream,
                    **counts,
                    "last_delivered_id": info["last-delivered-id"].decode(),
                }
            )
        return rows

    def close(self) -> None:
        self.server.close()
