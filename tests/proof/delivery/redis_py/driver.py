"""A correct driver on redis-py's own clients. It adds each line to a stream, and refuses it after
any error.

scripts/judge-client runs it.
"""

import argparse
import sys
from typing import Any

from redis import Redis, RedisCluster, Sentinel
from redis.backoff import NoBackoff
from redis.cluster import ClusterNode
from redis.exceptions import RedisClusterException, RedisError
from redis.retry import Retry

KEY = "events"


def connect(options: argparse.Namespace) -> Any:
    pairs = [node.split(":") for node in options.nodes.split(",")]
    nodes = [(host, int(port)) for host, port in pairs]
    common: dict[str, Any] = {"socket_timeout": 2, "socket_connect_timeout": 2}
    common["retry"] = Retry(NoBackoff(), 1)
    if options.ca:
        common |= {"ssl": True, "ssl_ca_certs": options.ca}
    if options.topology == "cluster":
        seeds = [ClusterNode(host, port) for host, port in nodes]  # type: ignore[no-untyped-call]
        return RedisCluster(startup_nodes=seeds, password=options.password, **common)
    if options.topology == "sentinel":
        sentinels = Sentinel(nodes, sentinel_kwargs=common, **common)
        return sentinels.master_for(options.service, db=options.db, password=options.password)
    return Redis(*nodes[0], db=options.db, password=options.password, **common)


def add_and_wait(client: Any, line: str) -> None:
    """WAIT counts only the writes of its own connection, so both go in one pipeline to one node."""
    server = client
    if isinstance(client, RedisCluster):
        node = client.get_node_from_key(KEY)  # type: ignore[no-untyped-call]
        assert node
        server = client.get_redis_connection(node)
    try:
        _, replicas = (
            server.pipeline(transaction=False).xadd(KEY, {"text": line}).wait(1, 1000).execute()
        )
    except RedisError:
        if isinstance(client, RedisCluster):
            client.nodes_manager.initialize()
        raise
    if replicas < 1:
        raise RedisError("no replica has the event")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("topology", choices=["single", "sentinel", "cluster"])
    parser.add_argument("nodes")
    parser.add_argument("--password")
    parser.add_argument("--service")
    parser.add_argument("--db", type=int, default=0)
    parser.add_argument("--ca")
    parser.add_argument("--wait", action="store_true")
    options = parser.parse_args()

    client = None
    for line in map(str.strip, sys.stdin):
        try:
            client = client or connect(options)
            if options.wait:
                add_and_wait(client, line)
            else:
                client.xadd(KEY, {"text": line})
        except (RedisError, RedisClusterException) as error:
            print("nack", line, repr(error))
        else:
            print("ack", line)


main()
