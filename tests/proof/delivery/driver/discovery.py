"""Finds the primary, by asking the Sentinels or the nodes of the cluster."""

import binascii
from typing import Any

from link import FIRST_ADDRESS, KEY, Address, Link, parse_address
from switches import SETTINGS, on

SLOT = binascii.crc_hqx(KEY.encode(), 0) % 16384


def accepts_connections(address: Address) -> bool:
    link = Link(lambda: address)
    try:
        link.open()
    except OSError:
        return False
    finally:
        link.close()
    return True


def ask(node: Address) -> Address:
    link = Link(lambda: node, is_sentinel=on("sentinel"))
    try:
        if on("sentinel"):
            address: Any = link.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", SETTINGS["service"])
            return address[0], int(address[1])
        ranges: Any = link.call("CLUSTER", "SLOTS")
        for first, last, primary, *_ in ranges:
            if int(first) <= SLOT <= int(last):
                return primary[0] or node[0], int(primary[1])
        raise OSError("no node has the slot")
    finally:
        link.close()


class Discovery:
    def __init__(self) -> None:
        self.nodes = [parse_address(node) for node in SETTINGS.get("nodes", "").split(",") if node]
        if on("asks-only-the-first"):
            del self.nodes[1:]
        # Each primary that it has been told of, oldest first.
        self.known: list[Address] = []

    def find_primary(self) -> Address:
        if not self.nodes:
            return FIRST_ADDRESS
        if self.known and on("caches-the-primary"):
            return self.known[0]
        if len(self.known) == 2 and on("follows-one-failover"):
            return self.known[1]
        if self.known and on("prefers-the-first-primary") and accepts_connections(self.known[0]):
            return self.known[0]
        primary = self.ask_in_turn()
        if primary not in self.known:
            self.known.append(primary)
        return primary

    def ask_in_turn(self) -> Address:
        for node in self.nodes[:]:
            try:
                primary = ask(node)
            except OSError:
                # It may be frozen, so the others are asked first from now on.
                self.nodes.remove(node)
                self.nodes.append(node)
                continue
            if on("keeps-its-sentinel"):
                self.nodes = [node]
            return primary
        raise OSError("no node says where the primary is")
