//! What a router has sent, read as JSON and compared by value.

use std::borrow::Cow;
use std::collections::HashSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use sinkcheck_reference::json::{Ordered, Tape};

use crate::contract::shared::json;

const MAX_DEPTH: usize = 64;
const GEOJSON_EXT: u8 = 23;

#[derive(Default)]
pub(crate) enum Format {
    #[default]
    Json,
    FlatJson {
        metadata_key: String,
    },
    MessagePack,
}

#[derive(PartialEq)]
pub(super) struct Message {
    pub(super) value: Value,
    /// As JSON on one line, with its members in the order in which they were sent.
    pub(super) text: String,
}

impl From<Ordered> for Message {
    fn from(json: Ordered) -> Self {
        Self { text: json.to_string(), value: json.into_value() }
    }
}

/// What a consumer needs to keep the newest version of a record.
pub(super) struct RecordVersion<'a> {
    pub(super) digest: &'a Value,
    pub(super) is_write: bool,
    pub(super) last_update: Option<u64>,
    pub(super) generation: Option<u64>,
}

impl Format {
    pub(super) fn read(&self, body: &[u8], strict: bool) -> Result<Message, String> {
        if matches!(self, Self::MessagePack) {
            let mut rest = body;
            let value = unpack(&mut rest, 0).filter(|_| rest.is_empty());
            return value
                .map(Message::from)
                .ok_or_else(|| "it is not one MessagePack value of the contract's types".into());
        }
        let text = str::from_utf8(body).map_err(|_| "it is not UTF-8")?;
        let mut json = Ordered::parse(text).map_err(|error| format!("it is not JSON: {error}"))?;
        if let Some(name) = repeated_name(text) {
            return Err(format!("it has the member {name:?} twice"));
        }
        if let Self::FlatJson { metadata_key } = self
            && !strict
            && let Ordered::Object(members) = &mut json
            && let Some((_, Ordered::Object(metadata))) = members.iter_mut().find(|(name, _)| name == metadata_key)
        {
            // RTO-1
            metadata.retain(|(name, value)| {
                !(*value == Ordered::Plain(Value::Null) && (name == "set" || name == "userKey"))
            });
        }
        Ok(json.into())
    }

    pub(super) fn version<'a>(&self, message: &'a Value) -> RecordVersion<'a> {
        let (digest, is_write, last_update, generation) = match self {
            Self::Json => (&message["key"][2], message["msg"] == "write", &message["lut"], &message["gen"]),
            Self::FlatJson { metadata_key } => {
                let metadata = &message[metadata_key];
                (&metadata["digest"], metadata["msg"] == "write", &metadata["lut"], &metadata["gen"])
            }
            Self::MessagePack => (&message[2][0][2]["$blob"], message[1] == 1, &message[2][3], &message[2][1]),
        };
        RecordVersion { digest, is_write, last_update: last_update.as_u64(), generation: generation.as_u64() }
    }

    /// The message, changed to make the same choice as `expected` on each open point. `expected` is the value at
    /// `pointer`.
    pub(super) fn align<'a>(&self, message: &'a Value, pointer: &str, expected: &Value) -> Cow<'a, Value> {
        let expected_at = |place: &str| expected.pointer(place.strip_prefix(pointer)?);
        let mut aligned = Cow::Borrowed(message);
        if !self.version(message).is_write {
            for place in self.optional_in_delete() {
                let is_left_out = message.pointer(&place).is_none_or(Value::is_null);
                if let Some(value) = expected_at(&place).filter(|_| is_left_out) {
                    set(aligned.to_mut(), &place, Some(value));
                }
            }
        } else if let (Self::Json, Some(bins)) = (self, message["bins"].as_array()) {
            // RTO-8
            for (index, bin) in bins.iter().enumerate().filter(|(_, bin)| bin["type"] == "list") {
                let place = format!("/bins/{index}/ordered");
                let choices = [bin.get("ordered"), expected_at(&place)];
                if choices[0] != choices[1] && choices.iter().flatten().all(|ordered| **ordered == false) {
                    set(aligned.to_mut(), &place, choices[1]);
                }
            }
        }
        aligned
    }

    /// Pointers to what a delete may leave out (RTO-7).
    fn optional_in_delete(&self) -> Vec<String> {
        match self {
            Self::Json => vec!["/key/1".into()],
            Self::FlatJson { metadata_key } => {
                let key = metadata_key.replace('~', "~0").replace('/', "~1");
                ["set", "gen", "lut"].map(|name| format!("/{key}/{name}")).into()
            }
            Self::MessagePack => vec!["/2/0/1".into()],
        }
    }

    /// JSON has one kind of number, so there a float may be written as a whole number. An integer must be an integer.
    pub(super) fn same(&self, expected: &Value, actual: &Value) -> bool {
        json::equal(expected, actual, &|expected, actual| match self {
            Self::Json | Self::FlatJson { .. } if expected.is_f64() => expected.as_f64() == actual.as_f64(),
            _ => expected == actual,
        })
    }
}

/// A member that some object of this JSON has twice.
pub(super) fn repeated_name(text: &str) -> Option<String> {
    Tape::default().read(text).ok()?.repeated_name().map(Cow::into_owned)
}

/// Replaces a list's item, or sets or removes an object's member. The pointer's last part has no escapes.
fn set(message: &mut Value, pointer: &str, value: Option<&Value>) {
    let (parent, name) = pointer.rsplit_once('/').unwrap_or_default();
    match (message.pointer_mut(parent), value) {
        (Some(Value::Object(members)), Some(value)) => drop(members.insert(name.to_owned(), value.clone())),
        (Some(Value::Object(members)), None) => drop(members.remove(name)),
        (_, value) => {
            message.pointer_mut(pointer).into_iter().zip(value).for_each(|(item, value)| item.clone_from(value))
        }
    }
}

fn take<'a>(rest: &mut &'a [u8], count: usize) -> Option<&'a [u8]> {
    rest.split_off(..count)
}

fn unsigned(rest: &mut &[u8], width: usize) -> Option<u64> {
    Some(take(rest, width)?.iter().fold(0, |number, byte| number << 8 | u64::from(*byte)))
}

/// Written from the specification, so that a bug in the library that the reference uses cannot hide itself.
fn unpack(rest: &mut &[u8], depth: usize) -> Option<Ordered> {
    let marker = *take(rest, 1).filter(|_| depth < MAX_DEPTH)?.first()?;
    let length = match marker {
        0x80..=0x9f => u64::from(marker & 0x0f),
        0xa0..=0xbf => u64::from(marker & 0x1f),
        0xd4..=0xd8 => 1 << (marker - 0xd4),
        0xc4 | 0xc7 | 0xd9 => unsigned(rest, 1)?,
        0xc5 | 0xc8 | 0xda | 0xdc | 0xde => unsigned(rest, 2)?,
        0xc6 | 0xc9 | 0xdb | 0xdd | 0xdf => unsigned(rest, 4)?,
        _ => 0,
    } as usize;
    let width = 1 << (marker & 3);
    Some(Ordered::Plain(match marker {
        0x00..=0x7f | 0xe0..=0xff => json!(marker as i8),
        0xc0 => Value::Null,
        0xc2 | 0xc3 => json!(marker == 0xc3),
        0xca => json!(f64::from(f32::from_bits(unsigned(rest, 4)? as u32))),
        0xcb => json!(f64::from_bits(unsigned(rest, 8)?)),
        0xcc..=0xcf => json!(unsigned(rest, width)?),
        0xd0..=0xd3 => json!(((unsigned(rest, width)? << (64 - 8 * width)) as i64) >> (64 - 8 * width)),
        0xa0..=0xbf | 0xd9..=0xdb => json!(str::from_utf8(take(rest, length)?).ok()?),
        0xc4..=0xc6 => json!({"$blob": STANDARD.encode(take(rest, length)?)}),
        0xc7..=0xc9 | 0xd4..=0xd8 if take(rest, 1)? == [GEOJSON_EXT] => {
            json!({"$geojson": str::from_utf8(take(rest, length)?).ok()?})
        }
        0x90..=0x9f | 0xdc | 0xdd => return (0..length).map(|_| unpack(rest, depth + 1)).collect(),
        0x80..=0x8f | 0xde | 0xdf => return unpack_map(rest, length, depth + 1),
        _ => return None,
    }))
}

fn unpack_map(rest: &mut &[u8], length: usize, depth: usize) -> Option<Ordered> {
    let mut members = Vec::new();
    let mut names = HashSet::new();
    for _ in 0..length {
        let Ordered::Plain(Value::String(name)) = unpack(rest, depth)? else { return None };
        let looks_typed = name == "$blob" || name == "$geojson";
        if looks_typed || !names.insert(name.clone()) {
            return None;
        }
        members.push((name, unpack(rest, depth)?));
    }
    Some(Ordered::Object(members))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case(b"\x94\xff\xd0\x80\xd1\xff\x00\xcd\x01\x00", Some(json!([-1, -128, -256, 256])))]
    #[case(b"\xde\x00\x01\xd9\x01a\xca\x3f\xc0\x00\x00", Some(json!({"a": 1.5})))]
    #[case(b"\xc5\x00\x01\xff", Some(json!({"$blob": "/w=="})))]
    #[case(b"\x92\xd5\x17{}\xc8\x00\x02\x17{}", Some(json!([{"$geojson": "{}"}, {"$geojson": "{}"}])))]
    #[case(b"\xd5\x07{}", None)]
    #[case(b"\x82\xa1a\x01\xa1a\x02", None)]
    #[case(b"\xdd\xff\xff\xff\xff\x01", None)]
    #[case(b"\x01\x01", None)]
    #[case(&[0x91; 100_000], None)]
    fn message_pack_is_read_in_any_width(#[case] body: &[u8], #[case] expected: Option<Value>) {
        assert_eq!(Format::MessagePack.read(body, false).ok().map(|message| message.value), expected);
    }

    #[test]
    fn only_json_may_write_a_float_as_a_whole_number() {
        assert!(Format::Json.same(&json!([2.0]), &json!([2])));
        assert!(!Format::MessagePack.same(&json!([2.0]), &json!([2])));
        assert!(!Format::Json.same(&json!([2]), &json!([2.0])));
    }

    #[rstest]
    #[case(json!({"type": "list"}), json!({"type": "list", "ordered": false}), true)]
    #[case(json!({"type": "list", "ordered": false}), json!({"type": "list"}), true)]
    #[case(json!({"type": "list", "ordered": true}), json!({"type": "list", "ordered": false}), false)]
    #[case(json!({"type": "list", "ordered": true}), json!({"type": "list"}), false)]
    #[case(json!({"type": "map", "ordered": false}), json!({"type": "map"}), false)]
    fn only_a_list_may_say_that_it_is_unordered(#[case] bin: Value, #[case] expected: Value, #[case] is_same: bool) {
        let message = json!({"msg": "write", "bins": [bin]});
        assert_eq!(Format::Json.align(&message, "/bins/0", &expected)["bins"][0] == expected, is_same);
    }

    #[rstest]
    #[case("delete", json!({}), true)]
    #[case("delete", json!({"set": "other"}), false)]
    #[case("write", json!({}), false)]
    fn only_a_delete_may_leave_its_set_out(#[case] msg: &str, #[case] mut metadata: Value, #[case] is_same: bool) {
        metadata["msg"] = msg.into();
        let (message, expected) = (json!({"a/b": metadata}), json!({"a/b": {"msg": msg, "set": "people"}}));
        let format = Format::FlatJson { metadata_key: "a/b".into() };
        assert_eq!(*format.align(&message, "", &expected) == expected, is_same);
    }

    #[test]
    fn a_repeated_member_is_refused_at_any_depth() {
        assert!(Format::Json.read(br#"{"a":[{"b":1,"b":1}]}"#, false).is_err_and(|cause| cause.contains("twice")));
    }
}
