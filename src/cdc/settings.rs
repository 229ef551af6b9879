//! The sink's settings. Every way to make them validates them, so the encoder does not have to.

use serde_json::{Map, Value as Json};

use super::is_blank;

/// Valid settings. Read them from a `configuration` object with [`Settings::from_json`], or start from
/// [`Settings::default`], which is the empty `configuration`, and use the `with_` methods. Both ways refuse the same
/// values, with the same errors.
///
/// ```
/// use sinkcheck_reference::cdc::{Keep, Layout, Settings, Trim};
///
/// let settings = Settings::default()
///     .with_stream_key_prefix("cdc")
///     .with_layout(Layout::Json { field: "payload".into() })?
///     .with_trim(Some(Trim { keep: Keep::Entries(500), approximate: true }))?;
/// assert_eq!(settings.stream_key_prefix(), "cdc");
/// assert_eq!(settings.trim_clause(0), ["MAXLEN", "~", "500"]);
/// # Ok::<(), sinkcheck_reference::cdc::SettingsError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    pub(super) stream_key_prefix: String,
    pub(super) stream_key_template: Option<String>,
    pub(super) layout: Layout,
    pub(super) binary: Binary,
    pub(super) include_before_image: bool,
    pub(super) emit_markers: bool,
    trim: Option<Trim>,
    batch_size: u64,
}

/// `payloadLayout`, with the settings that only this layout uses.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// `FLAT`: metadata fields, then one field for each column.
    Flat {
        /// `metadataFieldPrefix`, by default `_`.
        prefix: String,
        /// How a null column is written.
        nulls: Nulls,
    },
    /// `JSON`: one field that holds a JSON object.
    Json {
        /// `jsonFieldName`, by default `payload`. It must not be blank.
        field: String,
    },
}

/// `nullValueMode`: how the flat layout writes a null column.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Nulls {
    /// `OMIT_AND_LIST`: the column has no field, and the metadata field `nulls` lists its name.
    OmitAndList,
    /// `SENTINEL`: the column's field holds this text, `nullSentinel`. It must not be empty.
    Sentinel(String),
}

/// `binaryEncoding`: how bytes are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Binary {
    /// `HEX`: lower-case hexadecimal digits.
    Hex,
    /// `BASE64`: standard Base64, with padding.
    Base64,
}

/// How each `XADD` trims its stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trim {
    /// Which entries stay.
    pub keep: Keep,
    /// `trimApproximate`: whether to send `~`, which lets Redis keep more entries.
    pub approximate: bool,
}

/// `trimStrategy`, with its number, which must be from 1 to `i64::MAX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Keep {
    /// `MAXLEN`: keep this many of the newest entries, `trimMaxLen`.
    Entries(u64),
    /// `MINID`: keep the entries of this many seconds, `trimMinIdRetentionSeconds`.
    Seconds(u64),
}

/// A setting that cannot be used (CFG-3, CFG-4).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{setting} {problem}")]
pub struct SettingsError {
    setting: &'static str,
    problem: String,
}

impl SettingsError {
    /// The setting's name in a `configuration` object, such as `trimMaxLen`.
    pub fn setting(&self) -> &'static str {
        self.setting
    }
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
        let read = JsonSettings(configuration);
        let field = read.text("jsonFieldName", "payload")?;
        check_json_field(&field)?;
        let nulls = match read.choice("nullValueMode", &["OMIT_AND_LIST", "SENTINEL"])? {
            "SENTINEL" => Nulls::Sentinel(read.text("nullSentinel", "__NULL__")?),
            _ => Nulls::OmitAndList,
        };
        check_nulls(&nulls)?;
        let layout = match read.choice("payloadLayout", &["FLAT", "JSON"])? {
            "JSON" => Layout::Json { field },
            _ => Layout::Flat { prefix: read.text("metadataFieldPrefix", "_")?, nulls },
        };
        let keep = match read.choice("trimStrategy", &["NONE", "MAXLEN", "MINID"])? {
            "MAXLEN" => Some(Keep::Entries(read.trim_number("trimMaxLen", "MAXLEN")?)),
            "MINID" => Some(Keep::Seconds(read.trim_number("trimMinIdRetentionSeconds", "MINID")?)),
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

    /// Sets `streamKeyPrefix`.
    pub fn with_stream_key_prefix(self, prefix: impl Into<String>) -> Self {
        Self { stream_key_prefix: prefix.into(), ..self }
    }

    /// Sets `streamKeyTemplate`. A blank template means none.
    pub fn with_stream_key_template(self, template: impl Into<String>) -> Self {
        Self { stream_key_template: Some(template.into()).filter(|template| !is_blank(template)), ..self }
    }

    /// Sets the layout. Fails for a blank JSON field name or an empty sentinel.
    pub fn with_layout(self, layout: Layout) -> Result<Self, SettingsError> {
        match &layout {
            Layout::Flat { nulls, .. } => check_nulls(nulls)?,
            Layout::Json { field } => check_json_field(field)?,
        }
        Ok(Self { layout, ..self })
    }

    /// Sets `binaryEncoding`.
    pub fn with_binary_encoding(self, binary: Binary) -> Self {
        Self { binary, ..self }
    }

    /// Sets `includeBeforeImage`.
    pub fn with_before_image(self, include_before_image: bool) -> Self {
        Self { include_before_image, ..self }
    }

    /// Sets `emitMarkerEvents`.
    pub fn with_marker_events(self, emit_markers: bool) -> Self {
        Self { emit_markers, ..self }
    }

    /// Sets how streams are trimmed. `None` turns trimming off. Fails for a number outside 1 to `i64::MAX`.
    pub fn with_trim(self, trim: Option<Trim>) -> Result<Self, SettingsError> {
        match trim.map(|trim| trim.keep) {
            Some(Keep::Entries(count)) => _ = positive("trimMaxLen", count)?,
            Some(Keep::Seconds(age)) => _ = positive("trimMinIdRetentionSeconds", age)?,
            None => {}
        }
        Ok(Self { trim, ..self })
    }

    /// Sets `pipelineBatchSize`. Fails for a number outside 1 to `i64::MAX`.
    pub fn with_batch_size(self, size: usize) -> Result<Self, SettingsError> {
        Ok(Self { batch_size: positive("pipelineBatchSize", size as u64)?, ..self })
    }

    /// `streamKeyPrefix`, by default empty.
    pub fn stream_key_prefix(&self) -> &str {
        &self.stream_key_prefix
    }

    /// `streamKeyTemplate`, or `None` if it is blank or not set.
    pub fn stream_key_template(&self) -> Option<&str> {
        self.stream_key_template.as_deref()
    }

    /// The layout, by default flat.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// `binaryEncoding`, by default hexadecimal.
    pub fn binary_encoding(&self) -> Binary {
        self.binary
    }

    /// `includeBeforeImage`: whether an update or a delete shows the old row. By default it does not.
    pub fn includes_before_image(&self) -> bool {
        self.include_before_image
    }

    /// `emitMarkerEvents`: whether a truncate gets an entry. By default it does.
    pub fn emits_marker_events(&self) -> bool {
        self.emit_markers
    }

    /// How streams are trimmed. By default they are not.
    pub fn trim(&self) -> Option<Trim> {
        self.trim
    }

    /// How many commands are sent before their replies are awaited (DLV-2).
    pub fn batch_size(&self) -> usize {
        self.batch_size.try_into().unwrap_or(usize::MAX)
    }

    /// The arguments between the key and the `*` of an `XADD` sent at this time (TRIM-1 to TRIM-5).
    pub fn trim_clause(&self, now_ms: u64) -> Vec<String> {
        let Some(trim) = self.trim else { return Vec::new() };
        let (strategy, threshold) = match trim.keep {
            Keep::Entries(count) => ("MAXLEN", count.to_string()),
            Keep::Seconds(age) => ("MINID", format!("{}-0", now_ms.saturating_sub(age.saturating_mul(1000)))),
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

fn check_json_field(field: &str) -> Result<(), SettingsError> {
    if is_blank(field) { Err(invalid("jsonFieldName", "must not be blank")) } else { Ok(()) }
}

fn check_nulls(nulls: &Nulls) -> Result<(), SettingsError> {
    if matches!(nulls, Nulls::Sentinel(sentinel) if sentinel.is_empty()) {
        return Err(invalid("nullSentinel", "must not be empty when nullValueMode is SENTINEL"));
    }
    Ok(())
}

/// Redis takes no integer above `i64::MAX`.
fn positive(name: &'static str, number: impl Into<i128>) -> Result<u64, SettingsError> {
    let number = number.into();
    match i64::try_from(number) {
        Ok(number @ 1..) => Ok(number.unsigned_abs()),
        Ok(_) => Err(invalid(name, format!("must be above zero, not {number}"))),
        Err(_) => Err(invalid(name, format!("must be a 64-bit integer, not {number}"))),
    }
}

struct JsonSettings<'a>(&'a Map<String, Json>);

impl<'a> JsonSettings<'a> {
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

    fn positive(&self, name: &'static str, default: i64) -> Result<u64, SettingsError> {
        positive(name, self.get(name, "a 64-bit integer", Json::as_i64)?.unwrap_or(default))
    }

    fn trim_number(&self, name: &'static str, strategy: &str) -> Result<u64, SettingsError> {
        let missing = || invalid(name, format!("is missing: trimStrategy {strategy} needs a number above zero"));
        positive(name, self.get(name, "a 64-bit integer", Json::as_i64)?.ok_or_else(missing)?)
    }

    /// The first of `names` is the default.
    fn choice(&self, name: &'static str, names: &[&'static str]) -> Result<&'static str, SettingsError> {
        let given = self.text(name, names[0])?;
        let found = names.iter().find(|known| known.eq_ignore_ascii_case(&given));
        found.copied().ok_or_else(|| invalid(name, format!("must be one of {}, not {given:?}", names.join(", "))))
    }
}
