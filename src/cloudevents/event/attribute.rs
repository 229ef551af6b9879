//! The rules of CloudEvents 1.0 for an attribute (CEV-1 to CEV-3, and CEO-23).

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::uri;
use crate::cloudevents::Invalid;

pub(super) const REQUIRED: [&str; 4] = ["specversion", "id", "source", "type"];
const OPTIONAL: [&str; 4] = ["datacontenttype", "dataschema", "subject", "time"];

/// For sorting: the required attributes come first, in their usual order.
pub(super) fn rank(name: &str) -> usize {
    REQUIRED.iter().position(|required| *required == name).unwrap_or(REQUIRED.len())
}

pub(super) fn check(name: &str, value: &Value) -> Result<(), Invalid> {
    if name.is_empty() || !name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9')) {
        return Err(Invalid::new(format!("{name:?}"), "is not an attribute's name, which has only a-z and 0-9"));
    }
    let is_standard = REQUIRED.contains(&name) || OPTIONAL.contains(&name);
    let problem = match (name, value.as_str()) {
        ("data", _) => "is not an attribute",
        (_, None | Some("")) if is_standard => "must be a string that is not empty",
        ("specversion", Some(version)) if version != "1.0" => "must be 1.0",
        ("time", Some(time)) if !is_timestamp(time) => "must be an RFC 3339 timestamp, such as 2024-05-17T09:30:00Z",
        (_, Some(text)) if text.contains(is_forbidden) => "must have no control character and no Unicode noncharacter",
        ("source", Some(source)) if !uri::is_reference(source) => "must be a URI reference (RFC 3986), such as /shop",
        ("dataschema", Some(schema)) if !uri::is_absolute(schema) => "must be an absolute URI (RFC 3986)",
        ("datacontenttype", Some(kind)) if !is_media_type(kind) => "must be a media type, such as text/plain",
        (_, None) if !value.is_boolean() && value.as_i64().is_none_or(|number| i32::try_from(number).is_err()) => {
            "must be a string, a boolean or an integer from -2147483648 to 2147483647"
        }
        _ => return Ok(()),
    };
    Err(Invalid::new(name, problem))
}

/// The characters that no string may hold. CloudEvents also forbids lone surrogates, but a Rust string cannot hold one.
pub(super) fn is_forbidden(character: char) -> bool {
    character.is_control() || matches!(character, '\u{fdd0}'..='\u{fdef}') || u32::from(character) & 0xfffe == 0xfffe
}

/// The type and subtype of RFC 2045. Parameters and comments are not checked.
fn is_media_type(text: &str) -> bool {
    let is_token = |token: &str| {
        !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic() && !br#"()<>@,;:\"/[]?="#.contains(&byte))
    };
    let parts = text.split([';', '(']).next().and_then(|media| media.split_once('/'));
    parts.is_some_and(|(kind, subtype)| is_token(kind.trim_matches(' ')) && is_token(subtype.trim_matches(' ')))
}

/// `jiff` alone would accept more than RFC 3339 does: no seconds, the basic form, a zone's name.
fn is_timestamp(text: &str) -> bool {
    static FORM: LazyLock<Regex> = LazyLock::new(|| {
        let clock = r"([01]\d|2[0-3]):[0-5]\d";
        Regex::new(&format!(r"(?-u)^\d{{4}}-\d\d-\d\d[Tt]{clock}:([0-5]\d|60)(\.\d+)?([Zz]|[+-]{clock})$"))
            .expect("the pattern is fixed")
    });
    FORM.is_match(text) && text[..10].parse::<jiff::civil::Date>().is_ok()
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("2024-02-29T23:59:60.123456789012-08:00", true)]
    #[case("0000-01-01t00:00:00z", true)]
    #[case("2023-02-29T00:00:00Z", false)]
    #[case("2024-05-17T09:30Z", false)]
    #[case("2024-05-17T24:00:00Z", false)]
    #[case("2024-05-17T09:30:00+0200", false)]
    #[case("2024-05-17T09:30:00Z\n", false)]
    #[case("२०२४-05-17T09:30:00Z", false)]
    fn timestamps_follow_rfc_3339(#[case] text: &str, #[case] valid: bool) {
        assert_eq!(is_timestamp(text), valid);
    }
}
