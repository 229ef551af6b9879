//! Finding where RESP2 and RESP3 frames end, however the bytes are split.
//!
//! The tap forwards bytes untouched, so it needs boundaries and not values. Codec crates build values, recurse, and
//! start again on every partial read; this splitter keeps its position and does not recurse.

use std::ops::Range;

use bytes::{Bytes, BytesMut};
use sinkcheck_reference::sim::split_inline;

/// Redis's own limit for a line that has not ended.
const MAX_LINE: usize = 64 << 10;
const TLS_HANDSHAKE: &[u8] = b"\x16\x03";

#[derive(Debug, PartialEq)]
pub(super) struct Frame {
    pub(super) raw: Bytes,
    /// A command's name and arguments. Empty for a reply, and for a blank line.
    pub(super) args: Vec<Bytes>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum NotResp {
    Malformed,
    UnbalancedQuotes,
}

impl NotResp {
    pub(super) fn reply(self) -> &'static [u8] {
        match self {
            Self::Malformed => b"-ERR Protocol error: these bytes are not RESP\r\n",
            Self::UnbalancedQuotes => b"-ERR Protocol error: unbalanced quotes in request\r\n",
        }
    }
}

#[derive(Default)]
pub(super) struct Splitter {
    buffer: BytesMut,
    /// How much of the buffer belongs to whole elements of the current frame.
    scanned: usize,
    /// How many elements that frame still lacks.
    missing: u64,
    args: Vec<Range<usize>>,
}

impl Splitter {
    pub(super) fn feed(&mut self, bytes: &[u8]) {
        self.buffer.extend_from_slice(bytes);
    }

    /// The next whole command: an array of bulk strings, or an inline line of words.
    pub(super) fn command(&mut self) -> Result<Option<Frame>, NotResp> {
        match self.buffer.first() {
            None => Ok(None),
            Some(b'*') => self.frame(true),
            Some(_) => self.inline(),
        }
    }

    /// Redis takes whatever does not start with `*` for a line of words, which may be quoted.
    fn inline(&mut self) -> Result<Option<Frame>, NotResp> {
        // Redis would wait for ever after a handshake, or a zero byte, which hides the line's end from it. An error tells more.
        if self.buffer.starts_with(TLS_HANDSHAKE) {
            return Err(NotResp::Malformed);
        }
        let Some(end) = self.line_end()? else { return Ok(None) };
        let raw = self.buffer.split_to(end).freeze();
        if raw.contains(&0) {
            return Err(NotResp::Malformed);
        }
        let words = split_inline(&raw[..end - 1]).ok_or(NotResp::UnbalancedQuotes)?;
        Ok(Some(Frame { raw, args: words.into_iter().map(Bytes::from).collect() }))
    }

    pub(super) fn reply(&mut self) -> Result<Option<Frame>, NotResp> {
        self.frame(false)
    }

    fn frame(&mut self, is_command: bool) -> Result<Option<Frame>, NotResp> {
        if self.scanned == 0 {
            self.missing = 1;
        }
        while self.missing > 0 {
            let Some(line_end) = self.line_end()? else { return Ok(None) };
            let line = self.buffer[self.scanned..line_end].strip_suffix(b"\r\n");
            let (kind, rest) = line.and_then(<[u8]>::split_first).ok_or(NotResp::Malformed)?;
            if is_command && self.scanned > 0 && (*kind != b'$' || rest.starts_with(b"-")) {
                return Err(NotResp::Malformed);
            }
            let (mut end, mut children) = (line_end, 0);
            match kind {
                b'+' | b'-' | b':' | b'_' | b',' | b'#' | b'(' => {}
                b'$' | b'*' if rest == b"-1" => {}
                b'$' | b'!' | b'=' => {
                    end += length(rest)? as usize + 2;
                    match self.buffer.get(end - 2..end) {
                        None => return Ok(None),
                        Some(b"\r\n") if is_command => self.args.push(line_end..end - 2),
                        Some(b"\r\n") => {}
                        Some(_) => return Err(NotResp::Malformed),
                    }
                }
                b'*' | b'~' | b'>' => children = length(rest)?,
                b'%' => children = 2 * length(rest)?,
                // An attribute comes before the value that it describes.
                b'|' => children = 2 * length(rest)? + 1,
                _ => return Err(NotResp::Malformed),
            }
            self.scanned = end;
            self.missing = (self.missing - 1).saturating_add(children);
        }
        let raw = self.buffer.split_to(std::mem::take(&mut self.scanned)).freeze();
        let args = self.args.drain(..).map(|range| raw.slice(range)).collect();
        Ok(Some(Frame { raw, args }))
    }

    fn line_end(&self) -> Result<Option<usize>, NotResp> {
        let rest = &self.buffer[self.scanned..];
        match memchr::memchr(b'\n', &rest[..rest.len().min(MAX_LINE)]) {
            Some(at) => Ok(Some(self.scanned + at + 1)),
            None if rest.len() >= MAX_LINE => Err(NotResp::Malformed),
            None => Ok(None),
        }
    }
}

fn length(digits: &[u8]) -> Result<u64, NotResp> {
    let number = str::from_utf8(digits).ok().and_then(|digits| digits.parse::<i32>().ok());
    number.and_then(|number| number.try_into().ok()).ok_or(NotResp::Malformed)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    type Next = fn(&mut Splitter) -> Result<Option<Frame>, NotResp>;

    /// The frames of `bytes` when they come in pieces of these sizes, and whether they turned out not to be RESP.
    fn split(bytes: &[u8], sizes: &[usize], next: Next) -> (Vec<Frame>, bool) {
        let (mut splitter, mut frames, mut rest) = (Splitter::default(), Vec::new(), bytes);
        for size in sizes.iter().cycle() {
            let Some(piece) = rest.split_off(..rest.len().min(*size)).filter(|piece| !piece.is_empty()) else { break };
            splitter.feed(piece);
            while let Some(frame) = next(&mut splitter).transpose() {
                let Ok(frame) = frame else { return (frames, true) };
                frames.push(frame);
            }
        }
        (frames, false)
    }

    fn reply() -> impl Strategy<Value = Vec<u8>> {
        let simple = ["+OK", "-ERR no", ":-5", "_", ",1.5", "#t", "(123", "$-1", "*-1", "=7\r\ntxt:a\r\n"];
        let leaf = prop_oneof![
            proptest::sample::select(simple.to_vec()).prop_map(|line| format!("{line}\r\n").into_bytes()),
            vec(any::<u8>(), 0..20)
                .prop_map(|body| [format!("${}\r\n", body.len()).as_bytes(), &body, b"\r\n"].concat()),
        ];
        leaf.prop_recursive(4, 30, 5, |inner| {
            vec(inner, 0..5).prop_flat_map(|items| {
                let count = items.len();
                let paired = format!("{}{}\r\n", if count % 2 == 0 { '%' } else { '|' }, count / 2);
                let heads = vec![format!("*{count}\r\n"), format!("~{count}\r\n"), format!(">{count}\r\n"), paired];
                proptest::sample::select(heads).prop_map(move |head| [head.into_bytes(), items.concat()].concat())
            })
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), ..ProptestConfig::default() })]

        #[test]
        fn commands_survive_any_split(commands in vec(vec(vec(any::<u8>(), 0..20), 1..5), 1..5), sizes in vec(1..30usize, 1..8)) {
            let bytes: Vec<u8> = commands.iter().flat_map(|args| redis::pack_command(args)).collect();
            let (frames, refused) = split(&bytes, &sizes, Splitter::command);
            prop_assert!(!refused);
            prop_assert_eq!(frames.iter().map(|frame| frame.args.clone()).collect::<Vec<_>>(), commands);
            prop_assert_eq!(frames.iter().flat_map(|frame| frame.raw.to_vec()).collect::<Vec<_>>(), bytes);
        }

        #[test]
        fn replies_survive_any_split(replies in vec(reply(), 1..5), sizes in vec(1..30usize, 1..8)) {
            let (frames, refused) = split(&replies.concat(), &sizes, Splitter::reply);
            prop_assert!(!refused);
            prop_assert_eq!(frames.into_iter().map(|frame| frame.raw).collect::<Vec<_>>(), replies);
        }

        #[test]
        fn noise_reads_the_same_however_it_is_split(noise in "([*$%|>+:a -]|[0-9]{1,11}|\r\n|\n|\\x00){0,30}", sizes in vec(1..9usize, 1..8)) {
            for next in [Splitter::command as Next, Splitter::reply] {
                prop_assert_eq!(split(noise.as_bytes(), &sizes, next), split(noise.as_bytes(), &[usize::MAX], next));
            }
        }
    }

    #[test]
    fn an_endless_line_is_refused_and_deep_nesting_is_handled() {
        assert!(split(&vec![b'a'; MAX_LINE], &[4096], Splitter::command).1);
        let deep = [b"*1\r\n".repeat(100_000), b":1\r\n".to_vec()].concat();
        assert_eq!(split(&deep, &[4096], Splitter::reply).0.len(), 1);
        assert!(split(&deep, &[4096], Splitter::command).1);
    }
}
