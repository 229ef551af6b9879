//! An event as the fields of a stream entry, and any entry or message as an event.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value};

use super::{Data, Event, attribute, json};
use crate::cloudevents::EntryId;
use crate::cloudevents::reply::Fields;
use crate::json::Ordered;

const CONTENT_TYPE: &str = "content-type";

/// The extensions that a delivery adds (CEO-7). An event that was read and published again still has those of its last
/// delivery.
const EXTENSIONS: [&str; 7] =
    ["redisstream", "redisid", "redisgroup", "redisconsumer", "redisredelivered", "redischannel", "redispattern"];

/// A source is a URI reference, and a key can be any text.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b':').remove(b'/').remove(b'.').remove(b'-').remove(b'_');

impl Event {
    /// CEA-2.
    pub(in crate::cloudevents) fn fields(&self, data_field: &str) -> impl Iterator<Item = (String, Cow<'_, [u8]>)> {
        let mut attributes = Vec::from_iter(&self.attributes);
        attributes.sort_by_key(|(name, _)| (attribute::rank(name), *name));
        let attributes = attributes.into_iter().map(|(name, value)| {
            let field = if name == "datacontenttype" { CONTENT_TYPE.into() } else { format!("ce_{name}") };
            (field, value.as_str().map_or_else(|| value.to_string().into_bytes().into(), |text| text.as_bytes().into()))
        });
        // Without a content type field, a reader would treat these bytes as JSON (CEO-26).
        let no_type = self.has_untyped_bytes_like_json().then(|| (CONTENT_TYPE.into(), Cow::default()));
        attributes.chain(no_type).chain([(data_field.into(), self.data().unwrap_or_default().into())])
    }

    fn has_untyped_bytes_like_json(&self) -> bool {
        self.content_type().is_none()
            && matches!(&self.data, Some(Data::Binary(bytes)) if str::from_utf8(bytes).is_ok_and(json::is_portable))
    }

    /// Never fails: an entry that could not be delivered would stay pending for ever (CEF-1 to CEF-3).
    pub(in crate::cloudevents) fn from_entry(stream: &str, id: EntryId, mut fields: Fields, data_field: &str) -> Self {
        let mut event = Self::foreign("redis.entry", stream, &id.to_string());
        let data = fields.iter().rposition(|(name, _)| name == data_field.as_bytes()).map(|at| fields.remove(at).1);
        let texts: Map<_, _> = fields.iter().map(|(name, value)| (lossy(name), lossy(value).into())).collect();
        if !texts.contains_key("ce_id") {
            let time = i64::try_from(id.millis).ok().and_then(|millis| jiff::Timestamp::from_millisecond(millis).ok());
            event.attributes.extend(time.map(|time| ("time".into(), format!("{time:.3}").into())));
        }
        for field in fields.iter().map(|(name, _)| lossy(name)) {
            let value = &texts[&field];
            let name = if field == CONTENT_TYPE { Some("datacontenttype") } else { field.strip_prefix("ce_") };
            if let Some(name) = name.filter(|name| attribute::check(name, value).is_ok()) {
                event.attributes.insert(name.into(), value.clone());
            }
        }
        match data {
            Some(raw) if event.content_type().is_none() && texts.get(CONTENT_TYPE).is_some_and(|kind| kind == "") => {
                Self { data: Some(Data::Binary(raw)), ..event }
            }
            Some(raw) => event.with_raw(raw),
            None => {
                let members = fields.iter().map(|(name, value)| (lossy(name), lossy(value).into()));
                event.with_json_text(Ordered::object(members).to_string())
            }
        }
    }

    /// `serial` makes a unique id for a message that is not an event (CEO-16).
    pub(in crate::cloudevents) fn from_message(channel: &str, payload: Vec<u8>, serial: impl Fn() -> String) -> Self {
        Self::from_json(&payload)
            .unwrap_or_else(|_| Self::foreign("redis.message", channel, &serial()).with_raw(payload))
    }

    /// Replaces the delivery extensions. A value that is not valid in an attribute is left out.
    pub(in crate::cloudevents) fn delivered<'a>(mut self, by: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        self.attributes.retain(|name, _| !EXTENSIONS.contains(&name.as_str()));
        let valid = by.into_iter().filter(|(name, value)| attribute::check(name, value).is_ok());
        self.attributes.extend(valid.map(|(name, value)| (name.into(), value)));
        self
    }

    fn foreign(kind: &str, origin: &str, serial: &str) -> Self {
        let escaped = utf8_percent_encode(origin, ESCAPED).to_string();
        let origin = if origin.contains(attribute::is_forbidden) { &escaped } else { origin };
        let values = ["1.0".into(), format!("{origin}-{serial}"), format!("/redis/{escaped}"), kind.into()];
        let attributes = attribute::REQUIRED.into_iter().zip(values).map(|(name, value)| (name.into(), value.into()));
        Self { attributes: attributes.collect(), data: None }
    }

    fn with_raw(self, raw: Vec<u8>) -> Self {
        Self { data: (!raw.is_empty()).then(|| Data::classify(raw, self.content_type())), ..self }
    }
}

fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn field_name() -> impl Strategy<Value = Vec<u8>> {
        let known = "data|content-type|ce_(id|source|dataschema|time|type|specversion|data|data_base64|X|)";
        prop_oneof![known.prop_map(String::into_bytes), vec(any::<u8>(), 0..4)]
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..<_>::default() })]

        #[test]
        fn any_entry_is_a_valid_event(fields in vec((field_name(), vec(any::<u8>(), 0..4)), 1..6), millis: u64, shift in 0..64) {
            let event = Event::from_entry("a b\n", EntryId { millis: millis >> shift, sequence: 0 }, fields, "data");
            let event = event.delivered([("redisstream", "a b\n".into())]);
            let read = Event::from_json(event.to_json().as_bytes()).unwrap();
            prop_assert_eq!(read.attributes(), event.attributes());
        }

        #[test]
        fn an_entry_gives_its_event_back(
            content_type in "application/json|text/plain|image/png",
            data in prop_oneof![vec(any::<u8>(), 1..9), "[0-9 \"a]{1,4}".prop_map(String::into_bytes)],
            subject in r"\PC{1,9}",
        ) {
            let event = Event::new("A", "/s", "t")?.with("subject", subject)?.with_data(&content_type, data)?;
            let fields = event.fields("body").map(|(name, value)| (name.into(), value.into())).collect();
            prop_assert_eq!(Event::from_entry("s", EntryId::default(), fields, "body"), event);
        }
    }
}
