//! What a router has sent, read as JSON and compared by value.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Map, Value, json};
use sinkcheck_reference::json::{Json, Tape};

const MAX_DEPTH: usize = 64;

pub(crate) enum Format {
    Json,
    FlatJson { metadata_key: String },
    MessagePack,
}

/// What a consumer needs to keep the newest version of a record.
pub(super) struct Version<'a> {
    pub(super) digest: &'a Value,
    pub(super) is_write: bool,
    pub(super) last_update: Option<u64>,
    pub(super) generation: Option<u64>,
}

impl Format {
    pub(super) fn read(&self, body: &[u8], strict: bool) -> Result<Value, String> {
        if matches!(self, Self::MessagePack) {
            let mut rest = body;
            let value = unpack(&mut rest, 0).filter(|_| rest.is_empty());
            return value.ok_or_else(|| "it is not one MessagePack value of the contract's types".into());
        }
        let text = str::from_utf8(body).map_err(|_| "it is not UTF-8")?;
        let mut value: Value = serde_json::from_str(text).map_err(|error| format!("it is not JSON: {error}"))?;
        if let Some(name) = Tape::default().read(text).ok().and_then(repeated_name) {
            return Err(format!("it has the member {name:?} twice"));
        }
        if let Self::FlatJson { metadata_key } = self
            && let Some(Value::Object(metadata)) = value.get_mut(metadata_key).filter(|_| !strict)
        {
            // RTO-1
            metadata.retain(|name, value| !(value.is_null() && (name == "set" || name == "userKey")));
        }
        Ok(value)
    }

    pub(super) fn version<'a>(&self, message: &'a Value) -> Version<'a> {
        let (digest, is_write, last_update, generation) = match self {
            Self::Json => (&message["key"][2], message["msg"] == "write", &message["lut"], &message["gen"]),
            Self::FlatJson { metadata_key } => {
                let metadata = &message[metadata_key];
                (&metadata["digest"], metadata["msg"] == "write", &metadata["lut"], &metadata["gen"])
            }
            Self::MessagePack => (&message[2][0][2]["$blob"], message[1] == 1, &message[2][3], &message[2][1]),
        };
        Version { digest, is_write, last_update: last_update.as_u64(), generation: generation.as_u64() }
    }

    /// JSON has one kind of number, so there a float may be spelt as a whole number. An integer stays one everywhere.
    pub(super) fn same(&self, expected: &Value, actual: &Value) -> bool {
        match (expected, actual) {
            (Value::Number(expected), Value::Number(actual)) if expected.is_f64() => {
                (actual.is_f64() || !matches!(self, Self::MessagePack)) && expected.as_f64() == actual.as_f64()
            }
            (Value::Array(expected), Value::Array(actual)) => {
                expected.len() == actual.len() && expected.iter().zip(actual).all(|(one, other)| self.same(one, other))
            }
            (Value::Object(expected), Value::Object(actual)) => {
                expected.len() == actual.len()
                    && expected.iter().all(|(name, one)| actual.get(name).is_some_and(|other| self.same(one, other)))
            }
            _ => expected == actual,
        }
    }
}

fn repeated_name(json: Json<'_, '_>) -> Option<String> {
    use sinkcheck_reference::json::Kind;
    match json.kind() {
        Kind::Array => json.elements().find_map(repeated_name),
        Kind::Object => {
            json.repeated_name().map(Into::into).or_else(|| json.members().find_map(|(_, value)| repeated_name(value)))
        }
        _ => None,
    }
}

fn take<'a>(rest: &mut &'a [u8], count: usize) -> Option<&'a [u8]> {
    rest.split_off(..count)
}

fn unsigned(rest: &mut &[u8], width: usize) -> Option<u64> {
    Some(take(rest, width)?.iter().fold(0, |number, byte| number << 8 | u64::from(*byte)))
}

/// The reference writes with a library; this reads by the specification, so that neither vouches for the other.
fn unpack(rest: &mut &[u8], depth: usize) -> Option<Value> {
    let marker = *take(rest, 1).filter(|_| depth < MAX_DEPTH)?.first()?;
    let length = match marker {
        0x80..=0x9f => u64::from(marker & 0x0f),
        0xa0..=0xbf => u64::from(marker & 0x1f),
        0xc4 | 0xd9 => unsigned(rest, 1)?,
        0xc5 | 0xda | 0xdc | 0xde => unsigned(rest, 2)?,
        0xc6 | 0xdb | 0xdd | 0xdf => unsigned(rest, 4)?,
        _ => 0,
    } as usize;
    let width = 1 << (marker & 3);
    Some(match marker {
        0x00..=0x7f | 0xe0..=0xff => json!(marker as i8),
        0xc0 => Value::Null,
        0xc2 | 0xc3 => json!(marker == 0xc3),
        0xca => json!(f64::from(f32::from_bits(unsigned(rest, 4)? as u32))),
        0xcb => json!(f64::from_bits(unsigned(rest, 8)?)),
        0xcc..=0xcf => json!(unsigned(rest, width)?),
        0xd0..=0xd3 => json!(((unsigned(rest, width)? << (64 - 8 * width)) as i64) >> (64 - 8 * width)),
        0xa0..=0xbf | 0xd9..=0xdb => json!(str::from_utf8(take(rest, length)?).ok()?),
        0xc4..=0xc6 => json!({"$blob": STANDARD.encode(take(rest, length)?)}),
        0x90..=0x9f | 0xdc | 0xdd => (0..length).map(|_| unpack(rest, depth + 1)).collect::<Option<_>>()?,
        0x80..=0x8f | 0xde | 0xdf => {
            let mut member = |_| Some((unpack(rest, depth + 1)?.as_str()?.to_owned(), unpack(rest, depth + 1)?));
            let members: Map<_, _> = (0..length).map(&mut member).collect::<Option<_>>()?;
            (members.len() == length && !members.contains_key("$blob")).then_some(members)?.into()
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case(b"\x94\xff\xd0\x80\xd1\xff\x00\xcd\x01\x00", Some(json!([-1, -128, -256, 256])))]
    #[case(b"\xde\x00\x01\xd9\x01a\xca\x3f\xc0\x00\x00", Some(json!({"a": 1.5})))]
    #[case(b"\xc5\x00\x01\xff", Some(json!({"$blob": "/w=="})))]
    #[case(b"\x82\xa1a\x01\xa1a\x02", None)]
    #[case(b"\xdd\xff\xff\xff\xff\x01", None)]
    #[case(b"\x01\x01", None)]
    #[case(&[0x91; 100_000], None)]
    fn message_pack_is_read_in_any_width(#[case] body: &[u8], #[case] expected: Option<Value>) {
        assert_eq!(Format::MessagePack.read(body, false).ok(), expected);
    }

    #[test]
    fn only_json_may_spell_a_float_as_a_whole_number() {
        assert!(Format::Json.same(&json!([2.0]), &json!([2])));
        assert!(!Format::MessagePack.same(&json!([2.0]), &json!([2])));
        assert!(!Format::Json.same(&json!([2]), &json!([2.0])));
    }

    #[test]
    fn a_repeated_member_is_refused_at_any_depth() {
        assert!(Format::Json.read(br#"{"a":[{"b":1,"b":1}]}"#, false).unwrap_err().contains("twice"));
    }
}
