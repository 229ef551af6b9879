//! Small cases. A letter is an update of one row to that value, and a digit after it is its transaction. A dot is an
//! entry that was trimmed away.

use rstest::rstest;
use sinkcheck_reference::cdc::{Change, Column, Entity, Op, Transaction, Value};

use super::sink::Sink;
use super::{Changes, Expected, Stream, diff, differences, examples};
use crate::report::StreamComparison;

/// `+` inserts the row, and `-` deletes it.
fn changes(text: &str) -> Changes {
    let mut all = Changes::new();
    for letter in text.chars().filter(|letter| *letter != ' ') {
        if let Some((_, last)) = all.last_mut().filter(|_| letter.is_ascii_digit()) {
            last.transaction = Some(Transaction { id: letter.into(), ts_ms: None });
            continue;
        }
        let row = Some(vec![Column::new("id", Value::Int(1)), Column::new("v", Value::String(letter.into()))]);
        let change = match letter {
            '+' => Change::new(Op::Insert, None, row),
            '-' => Change::new(Op::Delete, row, None),
            _ => Change::new(Op::Update, None, row),
        };
        all.push((Entity::new("t", ["id"]), change));
    }
    all
}

fn compare(expected: &str, is_file: bool, actual: &str) -> StreamComparison {
    let sink = Sink::new(serde_json::from_str(r#"{"streamKeyTemplate":"all"}"#).unwrap(), 0);
    let sides = [expected, actual].map(changes);
    let [old, new] = sides.each_ref().map(|changes| sink.write(changes, &Vec::from_iter(0..changes.len())));
    let old = Stream { entries: &old, trimmed: expected.matches('.').count() };
    let new = Stream { entries: &new, trimmed: actual.matches('.').count() };
    diff(if is_file { Expected::File(&sides[0]) } else { Expected::Server(old) }, new, &sink.settings)
}

/// The counts are of missing, extra, changed and out of order.
#[rstest]
#[case::a_retry("ABCD", "ABCBCD", [0, 0, 0, 0])]
#[case::a_retry_that_was_cut("ABCD", "ABCABBCDD", [0, 0, 0, 0])]
#[case::a_batch_that_failed_in_part("ABC", "ACBC", [0, 0, 0, 0])]
#[case::two_connections_at_once("ABCDE", "ABCADBECDE", [0, 0, 0, 0])]
#[case::a_value_that_returns("ABAC", "ABABAC", [0, 0, 0, 0])]
#[case::a_change_twice_and_one_dropped("AAB", "AB", [1, 0, 0, 0])]
#[case::the_return_dropped("ABAC", "ABC", [1, 0, 0, 0])]
#[case::the_middle_dropped("ABAC", "AAC", [1, 0, 0, 0])]
#[case::the_middle_dropped_at_the_end("ABA", "AA", [1, 0, 0, 0])]
#[case::what_looks_like_a_retry_dropped("ABABC", "ABC", [2, 0, 0, 0])]
#[case::a_loss_beside_a_retry("ABABCD", "ABCCD", [2, 0, 0, 0])]
#[case::a_stale_copy("ABCD", "ABCAD", [0, 1, 0, 0])]
#[case::a_stale_copy_at_the_end("ABC", "ABCB", [0, 1, 0, 0])]
#[case::a_stale_copy_between_equal_changes("ABB", "ABAB", [0, 1, 0, 0])]
#[case::a_retry_of_a_changed_entry("ABCD", "ABxBxD", [0, 0, 1, 0])]
#[case::moved_far("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "BCDEFGHIJKLMNOPQRSTUVWXYAZ", [0, 0, 0, 1])]
#[case::reversed("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "ZYXWVUTSRQPONMLKJIHGFEDCBA", [0, 0, 0, 25])]
#[case::trimmed_inside_a_retry("ABCDE", "...DBCDE", [0, 0, 0, 0])]
#[case::trimmed_where_it_repeats("ABXABC", "...ABC", [0, 0, 0, 0])]
#[case::more_gone_than_was_trimmed("ABCDE", "..DE", [1, 0, 0, 0])]
#[case::trimmed_and_behind("ABCDE", "..C", [2, 0, 0, 0])]
#[case::trimmed_and_one_toggle_lost("TFTFTFTF", "...FTTF", [1, 0, 0, 0])]
#[case::toggles_replayed_and_trimmed("T1F2T3F4T5F6T7F8", "... F4T5 T1F2T3F4T5F6T7F8", [0, 0, 0, 0])]
#[case::a_transaction_that_the_file_lacks("AAB", "A1A2A2B3", [0, 0, 0, 0])]
#[case::an_equal_change_of_another_transaction("AB", "A1A2B3", [0, 1, 0, 0])]
#[case::a_retry_in_place_of_lost_toggles("ATFTF", "A1T2F3 A1T2F3", [2, 0, 0, 0])]
fn against_a_file(#[case] file: &str, #[case] stream: &str, #[case] expected: [u64; 4]) {
    let found = compare(file, true, stream);
    assert_eq!((differences(&found), found.undecided), (expected, 0), "{}", examples(&found));
}

#[rstest]
#[case::toggles_that_may_be_a_retry("TFTFTF", "TF", 4)]
#[case::a_retry_of_the_new_sink("TF", "TFTFTF", 0)]
#[case::a_retry_across_transactions("T1F2T3 T1F2T3F4", "T1F2T3F4", 0)]
#[case::a_retry_from_inside_a_transaction("T1F1T1 F2 F1T1 F2", "T1F1T1F2", 0)]
#[case::retries_on_both("A1B2 A1B2C3", "A1B2C3 B2C3", 0)]
#[case::equal_changes_of_one_transaction("A1A1B2", "A1B2", 1)]
#[case::a_key_that_cannot_be_inserted_twice("++A--", "+A-", 0)]
#[case::a_key_that_was_inserted_again("+-+-", "+-", 2)]
#[case::a_repeat_or_a_loss_after_a_trimmed_start("....TFTF", "TFTFFTF", 1)]
#[case::a_repeat_that_the_lengths_explain("....TFTF", "TFTFTFFTF", 0)]
#[case::a_repeat_after_a_change_that_occurs_once("....AXTFTF", "AXTFFTF", 0)]
fn between_servers_only_what_cannot_be_told_is_undecided(#[case] old: &str, #[case] new: &str, #[case] undecided: u64) {
    let found = compare(old, false, new);
    assert_eq!((differences(&found), found.undecided), ([0; 4], undecided), "{}", examples(&found));
}

#[rstest]
#[case::toggles_with_transactions("T1F2T3F4T5F6", "T1F2", [4, 0, 0, 0])]
#[case::a_loss_beside_the_old_retry("A1B2C3 A1B2C3D4", "A1C3D4", [1, 0, 0, 0])]
#[case::another_last_value("TFTFT", "TFTF", [1, 0, 0, 0])]
#[case::the_first_lost("ABC", "BC", [1, 0, 0, 0])]
#[case::both_trimmed_and_behind("..CDE", "..C", [2, 0, 0, 0])]
#[case::older_than_the_old_stream_has_trimmed(".CD", "ABCD", [0, 1, 0, 0])]
fn between_servers_a_difference_is_certain(#[case] old: &str, #[case] new: &str, #[case] expected: [u64; 4]) {
    let found = compare(old, false, new);
    assert_eq!(differences(&found), expected, "{}", examples(&found));
}

#[test]
fn losses_in_a_hot_row_are_counted_exactly() {
    let file = "TF".repeat(2500);
    let stream: String =
        file.chars().enumerate().filter(|(index, _)| index % 99 != 7).map(|(_, value)| value).collect();
    let found = compare(&file, true, &stream);
    assert_eq!((differences(&found), found.repeats), ([51, 0, 0, 0], 0));
}
