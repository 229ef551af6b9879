"""CloudEvents in their JSON format, and as the fields of a stream entry."""

import base64
import json
import re
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

Event = dict[str, Any]

REQUIRED = ("specversion", "id", "source", "type")
TIMESTAMP = re.compile(
    r"(\d{4}-\d\d-\d\d)[Tt](\d\d:\d\d):([0-5]\d|60)(\.\d+)?([Zz]|[+-]([01]\d|2[0-3]):[0-5]\d)", re.A
)


def is_timestamp(value: object) -> bool:
    match = TIMESTAMP.fullmatch(value) if isinstance(value, str) else None
    try:
        return match is not None and bool(datetime.fromisoformat(f"{match[1]}T{match[2]}"))
    except ValueError:
        return False


def check_attribute(name: str, value: object) -> None:
    if not re.fullmatch("[a-z0-9]+", name):
        raise ValueError(f'the attribute name "{name}" may only have a-z and 0-9')
    if name in REQUIRED and not (isinstance(value, str) and value):
        raise ValueError(f"{name} is required, as a string that is not empty")
    if name == "specversion" and value != "1.0":
        raise ValueError("specversion must be 1.0")
    if name == "time" and not is_timestamp(value):
        raise ValueError("time is not an RFC 3339 timestamp")


def validate(event: Event) -> None:
    """Raises a ValueError that names the attribute (CEV-1 to CEV-5)."""
    for name, value in (dict.fromkeys(REQUIRED) | attributes(event)).items():
        check_attribute(name, value)
    if "data" in event and "data_base64" in event:
        raise ValueError("data and data_base64 exclude each other")
    raw_data(event)


def attributes(event: Event) -> Event:
    return {
        name: value
        for name, value in event.items()
        if name not in ("data", "data_base64") and value is not None
    }


def is_json(content_type: str | None) -> bool:
    """Whether data of this type is a JSON value. With no type it is."""
    return content_type is None or content_type.split(";")[0].strip().lower().endswith(
        ("/json", "+json")
    )


def to_json(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False, allow_nan=False).encode()


def raw_data(event: Event) -> bytes:
    if "data_base64" in event:
        try:
            return base64.b64decode(event["data_base64"], validate=True)
        except (TypeError, ValueError):
            raise ValueError("data_base64 is not Base64") from None
    if "data" not in event:
        return b""
    if isinstance(event["data"], str) and not is_json(event.get("datacontenttype")):
        return event["data"].encode()
    return to_json(event["data"])


def data_members(raw: bytes, content_type: str | None) -> Event:
    """`data` for JSON and text, and `data_base64` for what would not survive as either."""
    if not raw:
        return {}
    try:
        if is_json(content_type):
            value = json.loads(raw.decode())
            to_json(value)  # Python reads NaN and lone surrogates, which JSON cannot carry.
            return {"data": value}
        if content_type and content_type.lower().startswith("text/"):
            return {"data": raw.decode()}
    except (ValueError, RecursionError):
        pass
    return {"data_base64": base64.b64encode(raw).decode()}


def to_fields(event: Event, data_field: str) -> dict[Any, Any]:
    """The entry of a valid event (CEA-2)."""
    fields = {data_field: raw_data(event)}
    for name, value in attributes(event).items():
        field = "content-type" if name == "datacontenttype" else f"ce_{name}"
        fields[field] = value.encode() if isinstance(value, str) else to_json(value)
    return fields


def foreign(kind: str, origin: str, serial: str) -> Event:
    return {
        "specversion": "1.0",
        "id": f"{origin}-{serial}",
        "source": f"/redis/{quote(origin, ':/')}",
        "type": kind,
    }


def from_fields(stream: str, entry_id: str, fields: dict[bytes, bytes], data_field: str) -> Event:
    """The event of any entry, whoever wrote it (CEF-1 to CEF-3)."""
    texts = {
        name.decode(errors="replace"): value.decode(errors="replace")
        for name, value in fields.items()
    }
    event = foreign("redis.entry", stream, entry_id)
    seconds = int(entry_id.split("-")[0]) / 1000
    if "ce_id" not in texts and seconds < datetime(9999, 12, 31, tzinfo=UTC).timestamp():
        event["time"] = (
            datetime.fromtimestamp(seconds, UTC)
            .isoformat(timespec="milliseconds")
            .replace("+00:00", "Z")
        )
    for field, value in texts.items():
        if field.startswith("ce_") and field != "ce_data":
            try:
                check_attribute(field[3:], value)
            except ValueError:
                continue
            event[field[3:]] = value
    if data_field not in texts:
        return event | {"datacontenttype": "application/json", "data": texts}
    if texts.get("content-type"):
        event["datacontenttype"] = texts["content-type"]
    return event | data_members(fields[data_field.encode()], event.get("datacontenttype"))


def from_message(channel: str, serial: str, payload: bytes) -> Event:
    """The event of any pub/sub message."""
    members = data_members(payload, None)
    event = members.get("data")
    if isinstance(event, dict):
        try:
            validate(event)
            return event
        except ValueError:
            pass
    return foreign("redis.message", channel, serial) | members
