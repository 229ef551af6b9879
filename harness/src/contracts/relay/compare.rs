//! Compares one reading of the lists with what a step expects.
//!
//! The relay may still be at work, so a mismatch says whether a later push could fix it.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::action::{Expected, Order};
use super::package::{Package, count_packages, quote_package};

/// How the lists differ from what is expected.
pub(super) struct Mismatch {
    /// The rest of a sentence that starts with the lists' names.
    pub(super) message: String,
    /// No further push could fix it.
    pub(super) is_final: bool,
    /// The expected packages of the first list, for a diff. None if several contents would be correct.
    pub(super) expected: Option<Vec<Package>>,
}

impl Mismatch {
    /// A later push could fix it.
    fn so_far(message: String) -> Self {
        Self { message, is_final: false, expected: None }
    }

    fn permanent(message: String) -> Self {
        Self { message, is_final: true, expected: None }
    }
}

/// `arrived` is every package that was pushed to the source, and `workers` is how many workers the relay has.
pub(super) fn compare(
    expected: &Expected,
    lists: &[Vec<Package>],
    arrived: &[Package],
    workers: usize,
) -> Result<(), Mismatch> {
    let list = &lists[0];
    match expected {
        Expected::Exactly(packages) => equals(list, packages),
        Expected::Length(length) => has_length(list, &(*length..=*length), &length.to_string()),
        Expected::EndsWith(end) => ends_with(list, end),
        Expected::First(lengths) => {
            has_length_in(list, lengths)?;
            equals(list, first(arrived, list.len()))
        }
        Expected::Last(lengths) => {
            has_length_in(list, lengths)?;
            equals(list, last(arrived, list.len()))
        }
        Expected::Every(Order::Kept) => equals(list, arrived),
        Expected::Every(Order::Any) => hold_all(lists, arrived, Repeats::Forbidden),
        Expected::Every(Order::AnyWithRepeats) => hold_all(lists, arrived, Repeats::Allowed),
        Expected::Every(Order::KeptWithRepeats) => {
            hold_all(lists, arrived, Repeats::Allowed)?;
            keeps_order(list, arrived)
        }
        Expected::Every(Order::Even) => {
            hold_all(lists, arrived, Repeats::Forbidden)?;
            are_even(lists, workers)
        }
    }
}

fn first(packages: &[Package], count: usize) -> &[Package] {
    &packages[..count.min(packages.len())]
}

fn last(packages: &[Package], count: usize) -> &[Package] {
    &packages[packages.len().saturating_sub(count)..]
}

fn equals(list: &[Package], expected: &[Package]) -> Result<(), Mismatch> {
    let same = list.iter().zip(expected).take_while(|(one, other)| one == other).count();
    let position = same + 1;
    let found = list.get(same).map(|package| quote_package(package));
    let wanted = expected.get(same).map(|package| quote_package(package));
    let message = match (found, wanted) {
        (None, None) => return Ok(()),
        (None, Some(wanted)) => format!("lacks {wanted} at position {position}"),
        (Some(found), None) => format!("has {found} at position {position}, where it should have ended"),
        (Some(found), Some(wanted)) => format!("has {found} at position {position}, not {wanted}"),
    };
    Err(Mismatch { message, is_final: same < list.len(), expected: Some(expected.to_vec()) })
}

fn has_length_in(list: &[Package], lengths: &RangeInclusive<usize>) -> Result<(), Mismatch> {
    has_length(list, lengths, &format!("{} to {}", lengths.start(), lengths.end()))
}

/// `wanted` is `lengths` in words.
fn has_length(list: &[Package], lengths: &RangeInclusive<usize>, wanted: &str) -> Result<(), Mismatch> {
    if lengths.contains(&list.len()) {
        return Ok(());
    }
    let message = format!("holds {}, not {wanted}", count_packages(list.len()));
    Err(Mismatch { message, is_final: list.len() > *lengths.end(), expected: None })
}

fn ends_with(list: &[Package], end: &[Package]) -> Result<(), Mismatch> {
    if list.ends_with(end) {
        return Ok(());
    }
    let actual = last(list, end.len());
    Err(Mismatch::so_far(format!("ends with [{}], not with [{}]", quote_all(actual), quote_all(end))))
}

fn quote_all(packages: &[Package]) -> String {
    packages.iter().map(|package| quote_package(package)).collect::<Vec<_>>().join(", ")
}

#[derive(PartialEq)]
enum Repeats {
    Allowed,
    Forbidden,
}

/// Together the lists hold every package that arrived, and nothing else.
fn hold_all(lists: &[Vec<Package>], arrived: &[Package], repeats: Repeats) -> Result<(), Mismatch> {
    // For each package: the copies in the lists, minus the copies that arrived.
    let mut surplus = BTreeMap::<&Package, isize>::new();
    for package in arrived {
        *surplus.entry(package).or_default() -= 1;
    }
    for package in lists.iter().flatten() {
        let Some(copies) = surplus.get_mut(package) else {
            return Err(Mismatch::permanent(format!("got {}, which never arrived", quote_package(package))));
        };
        *copies += 1;
    }
    if repeats == Repeats::Forbidden
        && let Some((package, _)) = surplus.iter().find(|(_, copies)| **copies > 0)
    {
        return Err(Mismatch::permanent(format!("got {} more often than it arrived", quote_package(package))));
    }
    let missing: Vec<_> = arrived.iter().filter(|package| surplus[package] < 0).collect();
    if let Some(first) = missing.first() {
        let message = format!("never got {}; the first is {}", count_packages(missing.len()), quote_package(first));
        return Err(Mismatch::so_far(message));
    }
    Ok(())
}

/// The packages that arrived are a subsequence of the list.
fn keeps_order(list: &[Package], arrived: &[Package]) -> Result<(), Mismatch> {
    let mut rest = list.iter();
    for package in arrived {
        // This also moves `rest` past the copy that it finds.
        if !rest.any(|held| held == package) {
            return Err(Mismatch::so_far(format!("has {} out of order", quote_package(package))));
        }
    }
    Ok(())
}

/// Each worker has its own turn, so each may give one list a package more than another.
fn are_even(lists: &[Vec<Package>], workers: usize) -> Result<(), Mismatch> {
    let lengths: Vec<_> = lists.iter().map(Vec::len).collect();
    let longest = lengths.iter().max().unwrap_or(&0);
    let shortest = lengths.iter().min().unwrap_or(&0);
    if longest - shortest > workers {
        return Err(Mismatch::permanent(format!("got uneven shares: {lengths:?}")));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn packages(letters: &str) -> Vec<Package> {
        letters.bytes().map(|letter| vec![letter]).collect()
    }

    /// Each letter is a package, and a space ends a list. The packages that arrived are a, b, c and d.
    #[rstest]
    #[case(Expected::Every(Order::Kept), "abc", Some(("lacks \"d\" at position 4", false)))]
    #[case(Expected::Every(Order::Kept), "abcdd", Some(("has \"d\" at position 5, where it should have ended", true)))]
    #[case(Expected::Every(Order::Any), "dcab", None)]
    #[case(Expected::Every(Order::Any), "aab", Some(("got \"a\" more often than it arrived", true)))]
    #[case(Expected::Every(Order::KeptWithRepeats), "ababcd", None)]
    #[case(Expected::Every(Order::KeptWithRepeats), "acdb", Some(("has \"c\" out of order", false)))]
    #[case(Expected::Every(Order::KeptWithRepeats), "abxcd", Some(("got \"x\", which never arrived", true)))]
    #[case(Expected::Every(Order::AnyWithRepeats), "aa d", Some(("never got 2 packages; the first is \"b\"", false)))]
    #[case(Expected::Every(Order::Even), "ac bd", None)]
    #[case(Expected::Every(Order::Even), "abc d", Some(("got uneven shares: [3, 1]", true)))]
    #[case(Expected::First(1..=2), "abc", Some(("holds 3 packages, not 1 to 2", true)))]
    #[case(Expected::First(1..=2), "ac", Some(("has \"c\" at position 2, not \"b\"", true)))]
    #[case(Expected::Last(1..=2), "cd", None)]
    fn lists_are_judged(#[case] expect: Expected, #[case] held: &str, #[case] expected: Option<(&str, bool)>) {
        let lists: Vec<_> = held.split(' ').map(packages).collect();
        let mismatch = compare(&expect, &lists, &packages("abcd"), 1).err();
        assert_eq!(mismatch.as_ref().map(|mismatch| (mismatch.message.as_str(), mismatch.is_final)), expected);
    }
}
