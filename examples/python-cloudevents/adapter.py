"""Puts client.py behind sinkcheck's adapter protocol: sinkcheck check -- python3 adapter.py"""

import contextlib
import json
import sys
import time
from typing import Any

import redis

from client import Client
from subscriptions import Delivery, Subscription

Json = dict[str, Any]


class Adapter:
    """One method for each command. It returns the members of the answer, or raises to refuse."""

    def __init__(self) -> None:
        self.client: Client | None = None
        self.subscriptions: dict[str, tuple[Subscription, list[Delivery]]] = {}

    def opened(self) -> Client:
        if self.client is None:
            raise ValueError("no client is open")
        return self.client

    def on_hello(self, request: Json) -> Json:
        return {
            "protocol": 1,
            "name": "python-cloudevents",
            "version": "1.0.0",
            "contracts": ["cloudevents"],
        }

    def on_open(self, request: Json) -> Json:
        self.client = Client(request["configuration"])
        return {}

    def on_publish(self, request: Json) -> Json:
        def result(outcome: str | int | Exception) -> Json:
            if isinstance(outcome, Exception):
                return {"ok": False, "error": str(outcome)}
            return {"ok": True, "entry_id" if isinstance(outcome, str) else "receivers": outcome}

        return {
            "results": [
                result(each)
                for each in self.opened().publish(request.get("destination"), request["events"])
            ]
        }

    def on_subscribe(self, request: Json) -> Json:
        subscription = self.opened().subscribe(request["sources"], request["options"])
        self.subscriptions[request["subscription"]] = (subscription, [])
        return {}

    def on_next(self, request: Json) -> Json:
        subscription, delivered = self.subscriptions[request["subscription"]]
        deadline = time.monotonic() + request["wait_ms"] / 1000
        taken: list[Delivery] = []
        try:
            while len(taken) < request["count"] and (delivery := subscription.take(deadline)):
                taken.append(delivery)
        except redis.RedisError:
            if not taken:
                raise
        delivered += taken
        return {
            "deliveries": [
                {"event": each.event} | ({"token": each.token} if each.token else {})
                for each in taken
            ]
        }

    def on_ack(self, request: Json) -> Json:
        subscription, delivered = self.subscriptions[request["subscription"]]
        for number in request["deliveries"]:
            subscription.acknowledge(delivered[number])
        return {}

    def on_leave(self, request: Json) -> Json:
        subscription, _ = self.subscriptions.pop(request["subscription"])
        if request["abrupt"]:
            subscription.disconnect()
        else:
            subscription.leave()
        return {}

    def on_lag(self, request: Json) -> Json:
        streams = self.opened().lag(request["sources"], request["group"])
        lags = [stream["lag"] for stream in streams]
        total = {
            "lag": None if None in lags else sum(lags),
            "pending": sum(stream["pending"] for stream in streams),
        }
        return {"streams": streams, "total": total}

    def on_close(self, request: Json) -> Json:
        for subscription, _ in self.subscriptions.values():
            with contextlib.suppress(redis.RedisError):
                subscription.leave()
        if self.client:
            self.client.close()
        self.client, self.subscriptions = None, {}
        return {}


def main() -> None:
    adapter = Adapter()
    for line in sys.stdin.buffer:
        request = json.loads(line)
        try:
            command = getattr(adapter, f"on_{request['cmd']}", None)
            if command is None:
                raise ValueError(f"unknown command {request['cmd']}")
            answer = {"ok": True} | command(request)
        except (ValueError, OSError, redis.RedisError) as error:
            answer = {"ok": False, "error": str(error)}
        print(json.dumps({"id": request["id"]} | answer), flush=True)


if __name__ == "__main__":
    main()
