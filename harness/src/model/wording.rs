//! Pieces of messages: counts, and the nearest name to a misspelled name.

use super::escape::excerpt;

/// The candidate that is closest to what was written.
pub(crate) fn nearest<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let written: String = written.chars().take(200).flat_map(char::to_lowercase).collect();
    let likeness = |candidate: &str| strsim::normalized_damerau_levenshtein(&written, &candidate.to_lowercase());
    let scored = candidates.into_iter().map(|candidate| (likeness(candidate), candidate));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate)
}

/// `unknown setting "x"; the nearest is "y"`.
pub(crate) fn unknown<'a>(what: &str, written: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let hint = nearest(written, known).map(|name| format!("; the nearest is \"{name}\"")).unwrap_or_default();
    format!("unknown {what} \"{}\"{hint}", excerpt(written, 80))
}

/// `1.5 s`.
pub(crate) fn seconds(time: std::time::Duration) -> String {
    format!("{} s", (time.as_secs_f64() * 1000.0).round() / 1000.0)
}

/// `1 entry`, `2 entries`.
pub(crate) fn count(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

/// `a`, `a or b`, `a, b, or c`.
pub(crate) fn list(items: &[impl AsRef<str>], conjunction: &str) -> String {
    let items = Vec::from_iter(items.iter().map(AsRef::as_ref));
    match &items[..] {
        [first, second] => format!("{first} {conjunction} {second}"),
        [others @ .., last] if !others.is_empty() => format!("{}, {conjunction} {last}", others.join(", ")),
        _ => items.concat(),
    }
}
