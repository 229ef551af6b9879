//! Keys that differ only by an id in their names, such as the hashes `job:*` of a job queue.
//!
//! A name is split into segments at signs such as `:`. A word with a digit in it is an id. So is a whole segment, if
//! many keys have different segments of its length in its place: that finds ids which are only letters.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::Key;

/// This many different segments in one place are random.
const MANY: usize = 8;

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Family {
    pub(super) kind: String,
    /// The name, with `*` for each id.
    pub(super) pattern: Vec<u8>,
}

#[derive(PartialEq, Eq, Hash)]
struct SegmentPlace<'a> {
    kind: &'a str,
    position: usize,
    length: usize,
}

pub(super) struct Families<'a> {
    random: HashSet<SegmentPlace<'a>>,
}

impl<'a> Families<'a> {
    pub(super) fn learn(keys: impl Iterator<Item = &'a Key>) -> Self {
        let mut texts = HashMap::<_, HashSet<&[u8]>>::new();
        for key in keys {
            for (position, segment) in segments(&key.name).enumerate() {
                let place = SegmentPlace { kind: &key.kind, position, length: segment.len() };
                let different = texts.entry(place).or_default();
                if different.len() < MANY {
                    different.insert(&key.name[segment]);
                }
            }
        }
        texts.retain(|_, different| different.len() == MANY);
        Self { random: texts.into_keys().collect() }
    }

    fn is_random(&self, key: &'a Key, position: usize, segment: &Range<usize>) -> bool {
        self.random.contains(&SegmentPlace { kind: &key.kind, position, length: segment.len() })
    }

    pub(super) fn of(&self, key: &'a Key) -> Family {
        let pattern = pattern(&key.name, |position, segment| self.is_random(key, position, segment));
        Family { kind: key.kind.clone(), pattern }
    }

    /// The parts of a key's name that may be its id: `17` and `job-17` of `queue:job-17:data`.
    pub(super) fn ids_in(&self, key: &'a Key) -> Vec<&'a [u8]> {
        let mut changing = Vec::new();
        for (position, segment) in segments(&key.name).enumerate() {
            if key.name[segment.clone()].iter().any(u8::is_ascii_digit) || self.is_random(key, position, &segment) {
                changing.push(segment);
            }
        }
        let mut ids = Vec::new();
        for segment in &changing {
            // An id may have separators of its own, as `1700000000.25` does.
            for last in changing.iter().filter(|last| last.start >= segment.start) {
                ids.push(&key.name[segment.start..last.end]);
            }
            let mut rest = &key.name[segment.clone()];
            while let Some(shorter) = without_label(rest) {
                ids.push(shorter);
                rest = shorter;
            }
        }
        ids
    }
}

/// `17` of `job-17`, and of `job17`.
fn without_label(segment: &[u8]) -> Option<&[u8]> {
    let letters = segment.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
    let rest = match &segment[letters..] {
        [b'-' | b'_', rest @ ..] => rest,
        rest if rest.iter().all(u8::is_ascii_digit) => rest,
        _ => return None,
    };
    (letters > 0 && !rest.is_empty()).then_some(rest)
}

fn segments(name: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    name.split(|byte| matches!(byte, b':' | b'/' | b'.' | b'|' | b'{' | b'}' | b'#' | b' ' | b',' | b'=')).map(
        move |segment| {
            let range = start..start + segment.len();
            start = range.end + 1;
            range
        },
    )
}

/// A name with `*` for each word that has a digit.
pub(in crate::blackbox) fn without_ids(name: &[u8]) -> Vec<u8> {
    pattern(name, |_, _| false)
}

fn pattern(name: &[u8], is_random: impl Fn(usize, &Range<usize>) -> bool) -> Vec<u8> {
    let mut pattern = Vec::new();
    for (position, segment) in segments(name).enumerate() {
        let separator = name.get(segment.end);
        if is_random(position, &segment) {
            pattern.push(b'*');
        } else {
            push_without_ids(&mut pattern, &name[segment]);
        }
        pattern.extend(separator);
    }
    pattern
}

fn push_without_ids(pattern: &mut Vec<u8>, segment: &[u8]) {
    if !segment.iter().any(u8::is_ascii_digit) {
        return pattern.extend_from_slice(segment);
    }
    for word in segment.chunk_by(|one, next| one.is_ascii_alphanumeric() == next.is_ascii_alphanumeric()) {
        // A group of a UUID may have no digit.
        let is_id = word.iter().any(u8::is_ascii_digit) || (word.len() >= 4 && word.iter().all(u8::is_ascii_hexdigit));
        if !is_id {
            pattern.extend_from_slice(word);
        } else if matches!(pattern[..], [.., b'*', b'-' | b'_']) {
            pattern.pop();
        } else {
            pattern.push(b'*');
        }
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("rq:job:0b9c6a52-abcd-4c55-9d55-0e6f4f4c1a77", "rq:job:*")]
    #[case("celery-task-meta-17", "celery-task-meta-*")]
    #[case("{events}:3:data", "{events}:*:data")]
    #[case("events:dead", "events:dead")]
    fn ids_become_stars(#[case] name: &str, #[case] pattern: &str) {
        assert_eq!(without_ids(name.as_bytes()), pattern.as_bytes());
    }
}
