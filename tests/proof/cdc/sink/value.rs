//! The VAL rules, except numbers and times.

use std::collections::HashSet;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD, URL_SAFE};
use serde::Deserialize;

use super::json::{self, Formatted};
use super::request::Column;
use super::settings::Settings;
use super::{number, time};
use crate::cdc::switches::{Bug::*, Corner::*, Switches};

pub(super) struct ValueFormatter<'a> {
    pub(super) s: &'a Switches,
    pub(super) settings: &'a Settings,
}

impl ValueFormatter<'_> {
    pub(super) fn flat(&self, column: &Column) -> Result<String, String> {
        Ok(match self.format(column)? {
            Formatted::Text(text) if self.s.has(FlatTextIsEscaped) => {
                let quoted = json::quote(self.s, &text);
                quoted[1..quoted.len() - 1].into()
            }
            spelt => spelt.flat(),
        })
    }

    /// A row or a map as a JSON object.
    pub(super) fn object(&self, columns: &[Column]) -> Result<String, String> {
        let mut seen = HashSet::new();
        self.s.unexercised(columns.iter().any(|column| !seen.insert(&column.name)), "a repeated name")?;
        let kept = columns.iter().filter(|column| !(column.is_null() && self.s.has(NullsAreDropped)));
        let members = kept.map(|column| Ok((column.name.clone(), self.json(column)?)));
        Ok(json::object(self.s, members.collect::<Result<_, String>>()?))
    }

    fn json(&self, column: &Column) -> Result<String, String> {
        let is_container = matches!(column.kind.as_str(), "ARRAY" | "MAP");
        let spelt = match (self.format(column)?, self.s.bug()) {
            (Formatted::Null, Some(SentinelLeaksIntoJson)) => {
                self.settings.sentinel.clone().map_or(Formatted::Null, Formatted::Text)
            }
            (Formatted::Null, Some(NullIsQuoted)) => Formatted::Text("null".into()),
            (Formatted::Bare(text), Some(ContainersAreQuoted)) if is_container => Formatted::Text(text),
            (Formatted::Bare(text), Some(ScalarsAreQuoted)) if !is_container => Formatted::Text(text),
            (spelt, _) => spelt,
        };
        Ok(spelt.json(self.s))
    }

    pub(super) fn format(&self, column: &Column) -> Result<Formatted, String> {
        let (s, text) = (self.s, column.text());
        if column.is_null() {
            return Ok(Formatted::Null);
        }
        Ok(match column.kind.as_str() {
            "STRING" => self.string(text),
            "BOOLEAN" => match s.bug() {
                Some(BooleansAreDigits) => Formatted::Bare(u8::from(text == "true").to_string()),
                Some(BooleansAreCapitalised) => Formatted::Bare(text.replace('t', "T").replace('f', "F")),
                Some(BooleansAreQuoted) => Formatted::Text(text.into()),
                Some(FalseIsReadAsTrue) => Formatted::Bare("true".into()),
                _ => Formatted::Bare(text.into()),
            },
            "BYTE" | "SHORT" | "INT" | "LONG" => number::integer(s, &column.kind, text),
            "FLOAT" => s.within(Narrow, || number::float(s, text))?,
            "DOUBLE" => number::float(s, text)?,
            "BIG_DECIMAL" => number::decimal(s, text),
            "BIG_INTEGER" => number::big_integer(s, text),
            "BYTE_ARRAY" => Formatted::Text(self.bytes(STANDARD.decode(text).expect("the protocol sends Base64"))),
            "LOCAL_DATE" => s.within(LocalDate, || time::format(s, text)),
            "LOCAL_TIME" => s.within(LocalTime, || time::format(s, text)),
            "LOCAL_DATE_TIME" => s.within(LocalDateTime, || time::format(s, text)),
            "OFFSET_TIME" => s.within(OffsetTime, || time::format(s, text)),
            "OFFSET_DATE_TIME" => s.within(OffsetDateTime, || time::format(s, text)),
            "ARRAY" | "MAP" => self.container(column)?,
            _ => match s.bug() {
                Some(OtherIsUpperCased) => Formatted::Text(text.to_uppercase()),
                Some(OtherIsLowerCased) => Formatted::Text(text.to_lowercase()),
                Some(OtherIsEmbeddedWhenJson) if is_json(text) => Formatted::Bare(text.into()),
                Some(OtherIsNull) => Formatted::Null,
                _ => Formatted::Text(text.into()),
            },
        })
    }

    fn string(&self, text: &str) -> Formatted {
        let below = |limit: char| text.replace(|c: char| c > limit, "?");
        Formatted::Text(match self.s.bug() {
            Some(TextIsEmbeddedWhenJson) if text.starts_with(['{', '[']) && is_json(text) => {
                return Formatted::Bare(text.into());
            }
            Some(TextIsANumberWhenItCanBe) if text.parse::<f64>().is_ok() && is_json(text) => {
                return Formatted::Bare(text.into());
            }
            Some(EmptyTextIsJsonNull) if text.is_empty() => return Formatted::Null,
            Some(TextIsTrimmed) => text.trim().into(),
            Some(TextPassesThroughAscii) => below('\u{7f}'),
            Some(AstralCharactersAreLost) => below('\u{ffff}'),
            Some(TextEndsAtNul) => text.split('\0').next().unwrap_or_default().into(),
            Some(LineEndsAreNormalised) => text.replace("\r\n", "\n"),
            Some(AccentsAreComposed) => text.replace("e\u{301}", "é"),
            Some(ByteOrderMarkIsDropped) => text.trim_start_matches('\u{feff}').into(),
            Some(LongTextIsCut) => text.chars().take(1024).collect(),
            Some(HugeTextIsCut) => text.chars().take(65_535).collect(),
            _ => text.into(),
        })
    }

    fn bytes(&self, mut bytes: Vec<u8>) -> String {
        let s = self.s;
        if s.has(BytesPassThroughText) {
            bytes = String::from_utf8_lossy(&bytes).into_owned().into_bytes();
        }
        let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        match (self.settings.base64 && !s.has(BytesAreAlwaysHex) || s.has(BytesAreAlwaysBase64), s.bug()) {
            (true, Some(Base64IsUrlSafe)) => URL_SAFE.encode(bytes),
            (true, Some(Base64IsUnpadded)) => STANDARD_NO_PAD.encode(bytes),
            (true, Some(Base64HasLineBreaks)) => {
                bytes.chunks(57).map(|line| STANDARD.encode(line)).collect::<Vec<_>>().join("\r\n")
            }
            (true, Some(Base64IsPaddedInChunks)) => bytes.chunks(8192).map(|chunk| STANDARD.encode(chunk)).collect(),
            (true, _) => STANDARD.encode(bytes),
            (false, Some(HexIsUpperCase)) => hex.to_uppercase(),
            (false, Some(HexBytesAreUnpadded)) => bytes.iter().map(|byte| format!("{byte:x}")).collect(),
            (false, Some(HexLosesLeadingZeros)) => hex.trim_start_matches('0').into(),
            (false, Some(HexIsSignExtended)) => {
                bytes.iter().map(|byte| format!("{:02x}", i32::from(*byte as i8))).collect()
            }
            (false, _) => hex,
        }
    }

    fn container(&self, column: &Column) -> Result<Formatted, String> {
        let s = self.s;
        let mut parts = Vec::<Column>::deserialize(&column.value).expect("the protocol sends a list");
        let (is_map, was_in_array, was_in_map) = (column.kind == "MAP", s.is_in(InArray), s.is_in(InMap));
        match s.bug() {
            Some(EmptyContainerIsJsonNull) if parts.is_empty() => return Ok(Formatted::Null),
            Some(EmptyMapIsAnArray) if parts.is_empty() => return Ok(Formatted::Bare("[]".into())),
            Some(LoneElementIsUnwrapped) if !is_map && parts.len() == 1 => return self.format(&parts[0]),
            Some(ArraysAreSorted) if !is_map => parts.sort_by_key(|part| part.text().to_owned()),
            Some(ArraysLoseRepeats) if !is_map => {
                let mut seen = HashSet::new();
                parts.retain(|part| seen.insert(part.value.to_string()));
            }
            _ => {}
        }
        s.within(if is_map { InMap } else { InArray }, || {
            s.set(Deep, was_in_array || was_in_map);
            s.set(if is_map { InArray } else { InMap }, false);
            if is_map {
                return self.object(&parts).map(Formatted::Bare);
            }
            parts.retain(|part| !(part.is_null() && s.has(NullsAreDropped)));
            let format = |part| if s.has(ArraysAreNotJson) { self.flat(part) } else { self.json(part) };
            Ok(Formatted::Bare(json::array(s, &parts.iter().map(format).collect::<Result<Vec<_>, _>>()?)))
        })
    }
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<serde_json::Value>(text).is_ok()
}
