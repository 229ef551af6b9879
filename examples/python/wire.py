"""Reads the adapter protocol's entities and changes into the sink's own types."""

import re
from base64 import b64decode
from collections.abc import Callable, Mapping
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from model import Change, Entity, KeyMapping, NanoTime, Row, Transaction, Value

Json = Mapping[str, Any]


def read_entity(entity: Json) -> Entity:
    """The `entity` of a `write` request."""
    mapping = entity.get("keyMapping") or {}
    return Entity(
        collection=entity["table"],
        keys=entity["keys"],
        scope=entity.get("schema") or "",
        stream_key=entity.get("streamKey") or "",
        batch_size=entity.get("pipelineBatchSize") or 0,
        key_mapping=KeyMapping(
            prefix=mapping.get("prefix"),
            suffix=mapping.get("suffix"),
            separator=mapping.get("separator"),
            keys=mapping.get("keys"),
        ),
    )


def read_change(change: Json) -> Change:
    """One of the `changes` of a `write` request."""
    before, after = change.get("before"), change.get("after")
    return Change(
        op=change["op"],
        snapshot=change["snapshot"],
        before=None if before is None else _row(before),
        after=None if after is None else _row(after),
        transaction=_transaction(change.get("transaction")),
        snapshot_transaction=_transaction(change.get("snapshotTransaction")),
    )


def _transaction(transaction: Json | None) -> Transaction | None:
    if transaction is None:
        return None
    return Transaction(transaction.get("id"), transaction.get("ts_ms") or 0)


def _row(columns: list[Json]) -> Row:
    return {column["name"]: _value(column) for column in columns}


def _value(typed: Json) -> Value:
    return None if typed["value"] is None else _READERS[typed["type"]](typed["value"])


def _extra_nanos(text: str) -> int:
    """The seventh to ninth fraction digits, which `fromisoformat` skips."""
    found = re.search(r"\.\d{6}(\d+)", text)
    return int(found[1].ljust(3, "0")) if found else 0


def _time(text: str) -> NanoTime:
    return NanoTime(time.fromisoformat(text), _extra_nanos(text))


def _datetime(text: str) -> NanoTime:
    return NanoTime(datetime.fromisoformat(text), _extra_nanos(text))


_READERS: dict[str, Callable[[Any], Value]] = {
    "STRING": str,
    "OTHER": str,
    "BOOLEAN": lambda text: text == "true",
    "BYTE": int,
    "SHORT": int,
    "INT": int,
    "LONG": int,
    "FLOAT": float,
    "DOUBLE": float,
    "BIG_INTEGER": Decimal,
    "BIG_DECIMAL": Decimal,
    "BYTE_ARRAY": b64decode,
    "LOCAL_DATE": date.fromisoformat,
    "LOCAL_TIME": _time,
    "OFFSET_TIME": _time,
    "LOCAL_DATE_TIME": _datetime,
    "OFFSET_DATE_TIME": _datetime,
    "ARRAY": lambda elements: [_value(element) for element in elements],
    "MAP": _row,
}
