//! The CFG rules, and the trim clause.

use serde_json::Value;

use super::request::is_blank;
use crate::cdc::switches::{Bug::*, Corner, Corner::*, Habit, Switches, refuse_if};

#[derive(Default)]
pub(super) struct Settings {
    pub(super) key_prefix: String,
    pub(super) template: String,
    pub(super) json: bool,
    pub(super) json_field: String,
    pub(super) metadata_prefix: String,
    pub(super) sentinel: Option<String>,
    pub(super) base64: bool,
    pub(super) with_before: bool,
    pub(super) markers: bool,
    pub(super) technical_fields: bool,
    pub(super) batch_size: i64,
    trim: Option<(&'static str, i64)>,
    approximate: bool,
    /// The names and the numbers that break CFG-3 and CFG-4.
    pub(super) bad_name: Option<String>,
    pub(super) bad_value: Option<String>,
}

impl Settings {
    pub(super) fn read(s: &Switches, given: &Value, entity_batch_size: Option<i64>) -> Self {
        let or = |bug, wrong, right| if s.has(bug) { wrong } else { right };
        let text = |name: &str, default: &str| given[name].as_str().unwrap_or(default).to_owned();
        let flag = |name: &str, default: bool| given[name].as_bool().unwrap_or(default);
        let number = |name: &str| given[name].as_i64();
        let mut bad_name = None;
        let mut choice = |corner, name: &str, names: &[&'static str], wrong_default| {
            let default = names[usize::from(s.has(wrong_default))];
            s.within(corner, || choose(s, &text(name, default), names)).unwrap_or_else(|message| {
                let is_unused = corner == NullSetting && text("payloadLayout", "").eq_ignore_ascii_case("json");
                if !(is_unused && s.has_habit(Habit::ChecksOnlyUsedSettings)) {
                    bad_name = Some(format!("{name} {message}"));
                }
                default
            })
        };
        let json = choice(LayoutSetting, "payloadLayout", &["FLAT", "JSON"], DefaultLayoutIsJson) == "JSON";
        let nulls = choice(NullSetting, "nullValueMode", &["OMIT_AND_LIST", "SENTINEL"], DefaultNullModeIsSentinel);
        let base64 = choice(BinarySetting, "binaryEncoding", &["HEX", "BASE64"], DefaultEncodingIsBase64) == "BASE64";
        let strategy = choice(TrimSetting, "trimStrategy", &["NONE", "MAXLEN", "MINID"], DefaultStrategyIsMaxlen);

        let sentinel =
            if s.has_habit(Habit::BareSentinel) { "NULL" } else { or(DefaultSentinelIsLowerCase, "null", "__NULL__") };
        let unset = if s.has(TrimNumberHasADefault) || s.has(DefaultStrategyIsMaxlen) { 100_000 } else { 0 };
        let (length, age) = (number("trimMaxLen"), number("trimMinIdRetentionSeconds"));
        let (length, age) = (length.unwrap_or(unset), age.unwrap_or(unset));
        let retention = number("sourceChangeRetention").unwrap_or(0);
        let mut settings = Self {
            key_prefix: text("streamKeyPrefix", or(DefaultKeyPrefixIsNotEmpty, "cdc", "")),
            template: text("streamKeyTemplate", ""),
            json,
            json_field: text("jsonFieldName", or(DefaultJsonFieldIsData, "data", "payload")),
            metadata_prefix: text("metadataFieldPrefix", or(DefaultMetadataPrefixIsDoubled, "__", "_")),
            sentinel: (nulls == "SENTINEL").then(|| text("nullSentinel", sentinel)),
            base64,
            with_before: flag("includeBeforeImage", s.has(BeforeImagesAreOnByDefault)),
            markers: flag("emitMarkerEvents", !s.has(MarkersAreOffByDefault)),
            technical_fields: !given["technicalFields"].is_null(),
            batch_size: number("pipelineBatchSize").unwrap_or(match s.bug() {
                Some(DefaultBatchIsSmaller) => 500,
                Some(DefaultBatchIsLarger) => 1024,
                _ => 1000,
            }),
            trim: match (strategy, s.bug()) {
                ("NONE", Some(LengthAloneTrims)) | ("MINID", Some(LengthBeatsAge)) if length > 0 => {
                    Some(("MAXLEN", length))
                }
                ("NONE", Some(AgeAloneTrims)) | ("MAXLEN", Some(AgeBeatsLength)) if age > 0 => Some(("MINID", age)),
                ("NONE", Some(SourceRetentionTrims)) if retention > 0 => Some(("MINID", retention)),
                ("MAXLEN", _) => Some(("MAXLEN", length)),
                ("MINID", _) => Some(("MINID", age)),
                _ => None,
            },
            approximate: flag("trimApproximate", !s.has(TrimmingIsExactByDefault)),
            bad_name,
            bad_value: None,
        };
        for (corner, is_in) in [
            (Flat, !json),
            (Json, json),
            (Sentinel, settings.sentinel.is_some()),
            (WithBefore, settings.with_before),
            (Untrimmed, strategy == "NONE"),
            (Maxlen, strategy == "MAXLEN"),
            (Minid, strategy == "MINID"),
        ] {
            s.set(corner, is_in);
        }
        let unused_is_wrong = refuse_if(s.has(UnusedTrimNumberIsChecked) && length.min(age) < 0, "a negative number");
        let is_unknown = s.has(UnusedSettingsAreRefused) && (settings.technical_fields || retention != 0);
        let checked = settings.check(s, entity_batch_size).and(unused_is_wrong);
        settings.bad_value = checked.and(refuse_if(is_unknown, "an unknown setting")).err();
        settings
    }

    fn check(&self, s: &Switches, entity_batch_size: Option<i64>) -> Result<(), String> {
        let all = !s.has_habit(Habit::ChecksOnlyUsedSettings);
        let field_is_blank = match s.bug() {
            Some(OnlyEmptyJsonFieldIsRefused) => self.json_field.is_empty(),
            Some(EmptyJsonFieldIsAccepted) => is_blank(&self.json_field) && !self.json_field.is_empty(),
            _ => is_blank(&self.json_field),
        };
        refuse_if(field_is_blank && (all || self.json), "jsonFieldName is blank")?;
        if let Some(sentinel) = self.sentinel.as_ref().filter(|_| all || !self.json) {
            let is_empty = sentinel.is_empty() || s.has(SentinelOfOneSpaceIsRefused) && is_blank(sentinel);
            refuse_if(is_empty && !s.has(EmptySentinelIsAccepted), "nullSentinel is empty")?;
        }
        let positive = |corner: Corner, number: i64| {
            let is_bad = match s.within(corner, || s.bug()) {
                Some(ZeroIsAccepted) => number < 0,
                Some(NegativeIsAccepted) => number == 0,
                Some(OneIsRefused) => number <= 1,
                _ => number <= 0,
            };
            refuse_if(is_bad, "a number is not above zero")
        };
        if let Some((_, number)) = self.trim {
            s.unexercised(number > i32::MAX.into(), "O-24")?;
            positive(TrimSetting, number)?;
        }
        if all || entity_batch_size.is_none_or(|size| size <= 0) {
            positive(BatchSetting, self.batch_size)
        } else {
            Ok(())
        }
    }

    /// The arguments between the key and the id of an `XADD`.
    pub(super) fn trim_clause(&self, s: &Switches, now: i64) -> Vec<String> {
        let (strategy, number) = match (self.trim, s.bug()) {
            (None, Some(NoTrimmingIsAHugeLength)) => ("MAXLEN", i32::MAX.into()),
            (None, Some(NoTrimmingIsTheLowestId)) => ("MINID", now),
            // A sink that accepts a bad number takes it to mean no trimming.
            (None | Some((_, ..=0)), _) | (_, Some(TrimClauseIsMissing)) => return Vec::new(),
            (Some(trim), _) => trim,
        };
        let oldest = now.saturating_sub(number.saturating_mul(1000));
        let threshold = match (strategy, s.bug()) {
            ("MAXLEN", Some(LengthIsOffByOne)) => (number + 1).to_string(),
            ("MAXLEN", Some(LengthPassesThroughAFloat)) if number >= 1_000_000 => format!("{:e}", number as f64),
            ("MAXLEN", _) => number.to_string(),
            (_, Some(RetentionIsTakenAsMillis)) => format!("{}-0", now - number),
            (_, Some(RetentionOverflows32Bits)) => format!("{}-0", now - i64::from((number * 1000) as i32)),
            (_, Some(ThresholdIsInSeconds)) => format!("{}-0", oldest.max(0) / 1000),
            (_, Some(ThresholdIsRoundedToSeconds)) => format!("{}-0", oldest.max(0) / 1000 * 1000),
            (_, Some(ThresholdLacksItsSequence)) => oldest.max(0).to_string(),
            (_, Some(ThresholdIsInTheFuture)) => format!("{}-0", now + number * 1000),
            (_, Some(ThresholdGoesNegative)) => format!("{oldest}-0"),
            (_, Some(ThresholdWrapsAround)) => format!("{}-0", oldest as u64),
            (_, Some(ThresholdLosesItsSign)) => format!("{}-0", oldest.abs()),
            (_, Some(NegativeThresholdDropsTheClause)) if oldest < 0 => return Vec::new(),
            _ => format!("{}-0", oldest.max(0)),
        };
        let approximate = (self.approximate || s.has(TrimmingIsAlwaysApproximate)) && !s.has(TrimmingIsAlwaysExact);
        let strategy = if s.has_habit(Habit::LowerCase) { strategy.to_lowercase() } else { strategy.to_owned() };
        match approximate {
            true if s.has(OperatorIsJoinedToTheNumber) => vec![strategy, format!("~{threshold}")],
            true => vec![strategy, "~".into(), threshold],
            false if s.has(AbsentOperatorIsEmpty) => vec![strategy, String::new(), threshold],
            false if s.has_habit(Habit::ExactOperator) => vec![strategy, "=".into(), threshold],
            false => vec![strategy, threshold],
        }
    }
}

fn choose(s: &Switches, given: &str, names: &[&'static str]) -> Result<&'static str, String> {
    let upper = given.to_uppercase();
    let found = names.iter().copied().find(|name| match s.bug() {
        Some(NamesMatchOnlyInUpperCase) => given == *name,
        Some(NamesDoNotMatchInMixedCase) => given == *name || given == name.to_lowercase(),
        Some(NamesMatchByTheirStart) => upper.starts_with(name),
        _ => upper == *name,
    });
    match (found, s.bug()) {
        (Some(name), Some(NameIsCheckedInAnyCaseButUsedExactly)) if name != given => Ok(names[0]),
        (Some(name), _) => Ok(name),
        (None, Some(UnknownNameTakesTheDefault)) => Ok(names[0]),
        (None, Some(MessageListsNoNames)) => Err("is not valid".into()),
        (None, Some(MessageOmitsTheLastName)) => Err(format!("must be {}", names[..names.len() - 1].join(" or "))),
        (None, _) => Err(format!("must be one of [{}]", names.join(", "))),
    }
}
