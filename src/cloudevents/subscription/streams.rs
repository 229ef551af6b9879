//! Reading streams without a group, and what a group's member has in common with that.

use std::collections::VecDeque;
use std::time::Duration;

use redis::{Cmd, Value, cmd};
use tokio::time::Instant;

use super::{Delivery, Origin};
use crate::cloudevents::link::Link;
use crate::cloudevents::reply::{self, Entry, Fields};
use crate::cloudevents::settings::StreamSettings;
use crate::cloudevents::{EntryId, Error, Event, Options, Start, Token};
use crate::connection::Endpoint;

/// An entry that has been read, and not yet passed on.
pub(super) struct Fetched {
    pub(super) stream: String,
    pub(super) id: EntryId,
    pub(super) redelivered: bool,
    pub(super) at: Instant,
    fields: Fields,
}

pub(super) struct Reader {
    pub(super) link: Link,
    /// The last id delivered from each stream. Nothing is read while entries wait, so `XREAD` goes on from here too.
    pub(super) places: Token,
    pub(super) prefetch: u32,
    pub(super) fetched: VecDeque<Fetched>,
    data_field: String,
}

impl Reader {
    pub(super) async fn open(
        endpoint: &Endpoint,
        settings: &StreamSettings,
        streams: Vec<String>,
        options: &Options,
    ) -> Result<Self, Error> {
        let (mut link, mut places) = (Link::new(endpoint), Token::default());
        for stream in streams {
            let place = match (options.resume.as_ref().and_then(|token| token.0.get(&stream)), options.start) {
                (Some(&resumed), _) => resumed,
                (None, Start::Earliest) => EntryId::default(),
                (None, Start::Timestamp(millis)) => EntryId { millis, sequence: 0 }.before(),
                (None, Start::Id(id)) => id.before(),
                (None, Start::Now) => last_id(&mut link, &stream).await?,
            };
            places.0.insert(stream, place);
        }
        let data_field = settings.data_field.clone();
        Ok(Self { link, places, prefetch: options.prefetch, fetched: VecDeque::new(), data_field })
    }

    pub(super) async fn next(&mut self, block: Duration) -> Result<Option<Delivery>, Error> {
        if self.fetched.is_empty() {
            let mut read = self.with_streams(cmd("XREAD"), block);
            read.arg(self.places.0.values().map(EntryId::to_string).collect::<Vec<_>>());
            for (stream, entry) in reply::read(self.link.call(&read).await?)? {
                self.keep(stream, entry, false);
            }
        }
        Ok(self.pass_on(None))
    }

    /// Adds all that a read for new entries needs but the ids.
    pub(super) fn with_streams(&self, mut read: Cmd, block: Duration) -> Cmd {
        read.arg("COUNT").arg(self.prefetch);
        if !block.is_zero() {
            // Rounded up, because BLOCK 0 is for ever.
            read.arg("BLOCK").arg(block.as_nanos().div_ceil(1_000_000).to_string());
        }
        read.arg("STREAMS").arg(self.streams());
        read
    }

    pub(super) fn streams(&self) -> Vec<String> {
        self.places.0.keys().cloned().collect()
    }

    pub(super) fn keep(&mut self, stream: String, Entry { id, fields }: Entry, redelivered: bool) {
        self.fetched.extend(fields.map(|fields| Fetched { stream, id, redelivered, at: Instant::now(), fields }));
    }

    /// Delivers the oldest fetched entry, as this group's consumer if there is one.
    pub(super) fn pass_on(&mut self, member: Option<(&str, &str)>) -> Option<Delivery> {
        let Fetched { stream, id, redelivered, fields, .. } = self.fetched.pop_front()?;
        if let Some(place) = self.places.0.get_mut(&stream) {
            *place = id;
        }
        let mut extensions = vec![("redisstream", stream.as_str().into()), ("redisid", id.to_string().into())];
        if let Some((group, consumer)) = member {
            extensions.extend([("redisgroup", group.into()), ("redisconsumer", consumer.into())]);
        }
        extensions.extend(redelivered.then(|| ("redisredelivered", true.into())));
        let event = Event::from_entry(&stream, id, fields, &self.data_field).delivered(extensions);
        let group = member.map(|(group, _)| group.to_owned());
        Some(Delivery { event, origin: Some(Origin { stream, id, group, token: self.places.clone() }) })
    }
}

/// CER-1. Any entry that is added later has a greater id than the last one there is, or than `0-0`.
async fn last_id(link: &mut Link, stream: &str) -> Result<EntryId, Error> {
    let last: Value = link.call(cmd("XREVRANGE").arg(stream).arg(&["+", "-", "COUNT", "1"])).await?;
    Ok(reply::list(last)?.pop().map(reply::entry).transpose()?.map(|entry| entry.id).unwrap_or_default())
}
