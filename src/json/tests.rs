//! The tape against `serde_json::Value`, and its errors and limits.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rstest::rstest;

use super::*;

fn rebuild(json: Json<'_, '_>) -> serde_json::Value {
    match json.kind() {
        Kind::String => json.text().into(),
        Kind::Array => json.elements().map(rebuild).collect(),
        Kind::Object => json.members().map(|(name, value)| (name.text(), rebuild(value))).collect(),
        _ => json.raw().parse().unwrap(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    /// Checks a valid text, then the text with each character removed or replaced, and truncated at each character.
    #[test]
    fn a_tape_holds_what_serde_json_reads(text in any::<String>(), noise in r#"[\[\]{},:" \\0-9eu.+\x01é-]"#) {
        let text = serde_json::to_string(&text.chars().take(12).collect::<String>()).unwrap();
        let valid = format!(r#"{{"a":[-1.5e3,{{}},[],0,true], {text}:{{"\ud83d\ude00\n":null}}}}"#);
        let mut tape = Tape::default();
        prop_assert!(tape.read(&valid).is_ok());
        for (at, character) in valid.char_indices() {
            let (head, tail) = (&valid[..at], &valid[at + character.len_utf8()..]);
            prop_assert_eq!(tape.read(head).map(drop).map_err(|error| error.at), Err(at));
            for changed in [[head, tail].concat(), [head, &noise, tail].concat()] {
                let ours = tape.read(&changed).ok().filter(|json| json.broken_string().is_none());
                prop_assert_eq!(ours.map(rebuild), serde_json::from_str(&changed).ok(), "{}", changed);
            }
        }
    }
}

#[test]
fn a_byte_that_needs_an_escape_is_found_at_every_offset() {
    for (byte, place) in (0..=255).flat_map(|byte| (0..19).map(move |place| (byte, place))) {
        let mut bytes = [b'!'; 19];
        bytes[place] = byte;
        let plain = byte >= b' ' && byte != b'"' && byte != b'\\';
        assert_eq!(plain_length(&bytes), if plain { 19 } else { place }, "{byte} at {place}");
    }
}

#[test]
fn a_repeated_name_is_found_at_any_depth_and_in_any_spelling() {
    let wide: String = (0..200).map(|index| format!(r#""c{index}":0,"#)).collect();
    let repeat = |text: &str| Tape::default().read(text).unwrap().repeated_name().map(|name| name.into_owned());
    assert_eq!(repeat(r#"[{"a":{"b":1,"\u0062":2}}]"#).as_deref(), Some("b"));
    assert_eq!(repeat(&format!(r#"{{{wide}"c7":0}}"#)).as_deref(), Some("c7"));
    assert_eq!(repeat(&format!(r#"{{{wide}"a":{{"a":0}}}}"#)), None);
}

#[rstest]
#[case(r#"{"a" 1}"#, "1}", "expected a colon")]
#[case("{\n\"a\":1\n\"b\"", "\"b\"", "expected a comma or }")]
#[case("[1 é]", "é]", "expected a comma or ]")]
#[case("[1,]", "]", "expected a value")]
#[case("[1,,{}]", ",{}]", "expected a value")]
#[case(r#"{"a":1,}"#, "}", "expected a name in double quotes")]
#[case("{'a':1}", "'a':1}", "expected a name in double quotes")]
#[case("[nil]", "nil]", "expected a value")]
#[case("[NaN]", "NaN]", "expected a value")]
#[case("[-007]", "-007]", "a number has no leading zero")]
#[case("2024-01-05", "-01-05", "more text follows the value")]
#[case("1.2.3", ".3", "more text follows the value")]
#[case("-1e+5e", "e", "more text follows the value")]
#[case("[1.x]", "x]", "expected a digit")]
#[case("[1e]", "]", "expected a digit")]
#[case(r#"["C:\dir"]"#, r#"\dir"]"#, "this is not an escape")]
#[case(r#"["\u12é"]"#, r#"\u12é"]"#, "this is not an escape")]
#[case("[\"a\tb\"]", "\tb\"]", "a control character")]
#[case("{\"a\r\n", "\r\n", "the string is not closed")]
#[case("[\"a\nb", "\nb", "the string is not closed")]
#[case("1 2", "2", "more text follows the value")]
fn an_error_has_its_place_and_its_cause(#[case] text: &str, #[case] unread: &str, #[case] cause: &str) {
    let error = Tape::default().read(text).unwrap_err();
    assert!(&text[error.at..] == unread && error.cause.text().starts_with(cause), "{error}");
}

#[test]
fn half_a_surrogate_pair_reads_as_one_replacement_character() {
    let mut tape = Tape::default();
    let json = tape.read(r#"["\ud83d\ude00", "\ud83dé\ude00\n\ud83d\ud83d\ude00"]"#).unwrap();
    assert_eq!(json.broken_string().unwrap().text(), "\u{fffd}é\u{fffd}\n\u{fffd}😀");
}

fn nested(levels: usize, inner: &str) -> String {
    [&r#"{"a": "#.repeat(levels), inner, &" }".repeat(levels)].concat()
}

#[test]
fn every_level_up_to_the_limit_is_read() {
    let mut tape = Tape::default();
    let text = nested(MAX_DEPTH, "1.50");
    let mut json = tape.read_first(&text, MAX_DEPTH).unwrap();
    for levels in (0..MAX_DEPTH).rev() {
        json = json.member("a").unwrap();
        assert_eq!(json.raw(), nested(levels, "1.50"));
    }
    let text = nested(MAX_DEPTH, "x");
    assert_eq!(tape.read(&text).unwrap_err().at, text.find('x').unwrap());
}

#[test]
fn deeper_levels_are_refused_or_only_checked() {
    let mut tape = Tape::default();
    let too_deep = SyntaxError { at: MAX_DEPTH, cause: Cause::TooDeep };
    assert_eq!(tape.read_first(&"[".repeat(100_000), MAX_DEPTH).unwrap_err(), too_deep);
    let text = nested(100_000, "1");
    assert_eq!(tape.read(&text).unwrap().raw(), text);
    let text = nested(1000, "x");
    assert_eq!(tape.read(&text).unwrap_err().at, text.find('x').unwrap());
}
