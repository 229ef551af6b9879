//! Finding the events in one element: those that are plain or in Base64, and those that the profile's `decode` shows.

use std::collections::HashMap;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::AsyncWriteExt;

use super::snapshot::Element;
use crate::blackbox::Tokens;
use crate::blackbox::program::Installation;
use crate::blackbox::token::may_be_hidden_in;
use crate::model::error::Stop;
use crate::model::escape::excerpt;

/// No wrapping makes a token much shorter than this.
const SHORTEST_WRAPPED: usize = 12;
/// Decoding takes a process, so it is given up for plain text in a field that has shown nothing this many times.
const TRIES_FOR_A_FIELD: usize = 20;

pub(in crate::blackbox) struct Finder {
    pub(super) tokens: Tokens,
    /// None if the profile has no `decode`.
    installation: Option<Arc<Installation>>,
    timeout: Duration,
    /// Whether the ids and the groups of each stream are read too.
    pub(in crate::blackbox) reads_groups: bool,
    /// Each value is decoded once.
    decoded: HashMap<Vec<u8>, Vec<usize>>,
    fields: HashMap<Vec<u8>, FieldRecord>,
    /// What `decode` said when it last failed. That is normal for a value that is no event.
    pub(in crate::blackbox) last_complaint: Option<String>,
}

#[derive(Default)]
struct FieldRecord {
    tries: usize,
    has_shown_event: bool,
}

impl Finder {
    pub(in crate::blackbox) fn new(
        tokens: &Tokens,
        installation: Option<&Arc<Installation>>,
        timeout: Duration,
    ) -> Self {
        Self {
            tokens: tokens.clone(),
            installation: installation.filter(|installation| installation.profile.decode.is_some()).cloned(),
            timeout,
            reads_groups: false,
            decoded: HashMap::new(),
            fields: HashMap::new(),
            last_complaint: None,
        }
    }

    pub(in crate::blackbox) fn decodes(&self) -> bool {
        self.installation.is_some()
    }

    pub(super) async fn events_in(&mut self, element: &Element) -> Result<Vec<usize>, Stop> {
        let plain = self.tokens.find(element.parts());
        if !self.decodes() {
            return Ok(plain);
        }
        let mut found = Vec::new();
        match element {
            Element::Value(value) => found = self.decode_once(None, value).await?,
            Element::Fields(fields) => {
                for pair in fields.chunks_exact(2) {
                    found.extend(self.decode_once(Some(&pair[0]), &pair[1]).await?);
                }
            }
        }
        // The decoded events come first, since they are in the order of their batch.
        let only_plain = Vec::from_iter(plain.into_iter().filter(|event| !found.contains(event)));
        found.extend(only_plain);
        Ok(found)
    }

    async fn decode_once(&mut self, field: Option<&[u8]>, value: &[u8]) -> Result<Vec<usize>, Stop> {
        if let Some(events) = self.decoded.get(value) {
            return Ok(events.clone());
        }
        let record = field.and_then(|field| self.fields.get(field));
        let is_given_up = record.is_some_and(|record| record.tries >= TRIES_FOR_A_FIELD && !record.has_shown_event);
        if value.len() < SHORTEST_WRAPPED || (is_given_up && !may_be_hidden_in(value)) {
            return Ok(Vec::new());
        }
        let text = self.decode(value).await?;
        let events = self.tokens.find(&[text]);
        if let Some(field) = field {
            let record = self.fields.entry(field.to_vec()).or_default();
            record.tries += 1;
            record.has_shown_event |= !events.is_empty();
        }
        self.decoded.insert(value.to_vec(), events.clone());
        Ok(events)
    }

    async fn decode(&mut self, value: &[u8]) -> Result<Vec<u8>, Stop> {
        let Some(installation) = &self.installation else { return Ok(Vec::new()) };
        let Some(words) = &installation.profile.decode else { return Ok(Vec::new()) };
        let mut command = installation.command(words);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let mut child = command.spawn().map_err(|error| failed(words, format!("does not start: {error}")))?;
        let stdin = child.stdin.take();
        let writing = async { stdin?.write_all(value).await.ok() };
        let exchange = tokio::time::timeout(self.timeout, async { tokio::join!(writing, child.wait_with_output()).1 });
        let output = exchange.await.map_err(|_| failed(words, format!("did not end within {:?}", self.timeout)))?;
        let output = output.map_err(|error| failed(words, format!("failed: {error}")))?;
        if output.status.code().is_none() {
            return Err(failed(words, format!("was killed ({})", output.status)));
        }
        if !output.status.success() {
            let complaint = String::from_utf8_lossy(&output.stderr);
            self.last_complaint =
                Some(format!("{}: {}", output.status, excerpt(complaint.lines().last().unwrap_or_default(), 200)));
        }
        Ok(output.stdout)
    }
}

fn failed(command: &[String], cause: String) -> Stop {
    Stop::Abort(format!("the profile's decode command {:?} {cause}", command[0]))
}
