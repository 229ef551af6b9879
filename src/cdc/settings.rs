//! The `configuration` object, validated once into types that cannot hold a bad combination.

use std::num::NonZeroU64;

use serde_json::{Map, Value as Json};

use super::is_blank;

/// Valid settings. [`Settings::default`] is the empty `configuration`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    pub(super) stream_key_prefix: String,
    pub(super) stream_key_template: Option<String>,
    pub(super) layout: Layout,
    pub(super) binary: Binary,
    pub(super) include_before_image: bool,
    pub(super) emit_markers: bool,
    pub(super) trim: Option<Trim>,
    pub(super) batch_size: NonZeroU64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Layout {
    Flat { prefix: String, nulls: Nulls },
    Json { field: String },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Nulls {
    OmitAndList,
    Sentinel(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Binary {
    Hex,
    Base64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Trim {
    pub(super) keep: Keep,
    pub(super) approximate: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Keep {
    Entries(NonZeroU64),
    Seconds(NonZeroU64),
}

/// A setting that cannot be used (CFG-3, CFG-4).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{setting} {problem}")]
pub struct SettingsError {
    setting: &'static str,
    problem: String,
}

impl Settings {
    /// The members that a `configuration` may have. The last two have no effect (CFG-6).
    pub const NAMES: &[&str] = &[
        "streamKeyPrefix",
        "streamKeyTemplate",
        "payloadLayout",
        "jsonFieldName",
        "metadataFieldPrefix",
        "nullValueMode",
        "nullSentinel",
        "binaryEncoding",
        "includeBeforeImage",
        "emitMarkerEvents",
        "trimStrategy",
        "trimMaxLen",
        "trimMinIdRetentionSeconds",
        "trimApproximate",
        "pipelineBatchSize",
        "sourceChangeRetention",
        "technicalFields",
    ];

    /// Validates a `configuration` object. A null member takes its default, and an unknown one is ignored. A bad
    /// setting is refused even where the layout does not use it (O-16).
    pub fn from_json(configuration: &Map<String, Json>) -> Result<Self, SettingsError> {
        let read = Reader(configuration);
        let field = read.text("jsonFieldName", "payload")?;
        if is_blank(&field) {
            return Err(invalid("jsonFieldName", "must not be blank"));
        }
        let nulls = match read.choice("nullValueMode", &["OMIT_AND_LIST", "SENTINEL"])? {
            "SENTINEL" => match read.text("nullSentinel", "__NULL__")? {
                sentinel if sentinel.is_empty() => {
                    return Err(invalid("nullSentinel", "must not be empty when nullValueMode is SENTINEL"));
                }
                sentinel => Nulls::Sentinel(sentinel),
            },
            _ => Nulls::OmitAndList,
        };
        let layout = match read.choice("payloadLayout", &["FLAT", "JSON"])? {
            "JSON" => Layout::Json { field },
            _ => Layout::Flat { prefix: read.text("metadataFieldPrefix", "_")?, nulls },
        };
        let keep = match read.choice("trimStrategy", &["NONE", "MAXLEN", "MINID"])? {
            "MAXLEN" => Some(Keep::Entries(read.positive("trimMaxLen", 0)?)),
            "MINID" => Some(Keep::Seconds(read.positive("trimMinIdRetentionSeconds", 0)?)),
            _ => None,
        };
        let approximate = read.flag("trimApproximate", true)?;
        Ok(Self {
            stream_key_prefix: read.text("streamKeyPrefix", "")?,
            stream_key_template: Some(read.text("streamKeyTemplate", "")?).filter(|template| !is_blank(template)),
            layout,
            binary: match read.choice("binaryEncoding", &["HEX", "BASE64"])? {
                "BASE64" => Binary::Base64,
                _ => Binary::Hex,
            },
            include_before_image: read.flag("includeBeforeImage", false)?,
            emit_markers: read.flag("emitMarkerEvents", true)?,
            trim: keep.map(|keep| Trim { keep, approximate }),
            batch_size: read.positive("pipelineBatchSize", 1000)?,
        })
    }

    /// How many commands are sent before their replies are awaited (DLV-2).
    pub fn batch_size(&self) -> usize {
        self.batch_size.get().try_into().unwrap_or(usize::MAX)
    }

    /// The arguments that stand between the key and the `*` of an `XADD` sent at this time (TRIM-1 to TRIM-5).
    pub fn trim_clause(&self, now_ms: u64) -> Vec<String> {
        let Some(trim) = self.trim else { return Vec::new() };
        let (strategy, threshold) = match trim.keep {
            Keep::Entries(count) => ("MAXLEN", count.to_string()),
            Keep::Seconds(age) => ("MINID", format!("{}-0", now_ms.saturating_sub(age.get().saturating_mul(1000)))),
        };
        let operator = trim.approximate.then(|| "~".to_owned());
        [Some(strategy.to_owned()), operator, Some(threshold)].into_iter().flatten().collect()
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::from_json(&Map::new()).expect("the defaults are valid")
    }
}

fn invalid(setting: &'static str, problem: impl Into<String>) -> SettingsError {
    SettingsError { setting, problem: problem.into() }
}

struct Reader<'a>(&'a Map<String, Json>);

impl<'a> Reader<'a> {
    fn get<T>(
        &self,
        name: &'static str,
        kind: &str,
        read: fn(&'a Json) -> Option<T>,
    ) -> Result<Option<T>, SettingsError> {
        let given = self.0.get(name).filter(|value| !value.is_null());
        given.map(|value| read(value).ok_or_else(|| invalid(name, format!("must be {kind}, not {value}")))).transpose()
    }

    fn text(&self, name: &'static str, default: &str) -> Result<String, SettingsError> {
        Ok(self.get(name, "text", Json::as_str)?.unwrap_or(default).to_owned())
    }

    fn flag(&self, name: &'static str, default: bool) -> Result<bool, SettingsError> {
        Ok(self.get(name, "true or false", Json::as_bool)?.unwrap_or(default))
    }

    fn positive(&self, name: &'static str, default: i64) -> Result<NonZeroU64, SettingsError> {
        let number = self.get(name, "a 64-bit integer", Json::as_i64)?.unwrap_or(default);
        let positive = u64::try_from(number).ok().and_then(NonZeroU64::new);
        positive.ok_or_else(|| invalid(name, format!("must be above zero, not {number}")))
    }

    /// The first of `names` is the default.
    fn choice(&self, name: &'static str, names: &[&'static str]) -> Result<&'static str, SettingsError> {
        let given = self.text(name, names[0])?;
        let found = names.iter().find(|known| known.eq_ignore_ascii_case(&given));
        found.copied().ok_or_else(|| invalid(name, format!("must be one of {}, not {given:?}", names.join(", "))))
    }
}
