//! How one expected entry compares with one actual entry, in words.

use sinkcheck_reference::cdc::Datum;

use crate::model::escape::{excerpt, quote};
use crate::report::ValueDifference;

pub(super) const NOTHING: &str = "nothing";
/// How many characters of a value are shown.
pub(super) const WIDTH: usize = 48;

/// Something that differs, but that a correct sink can also cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Remark {
    Spelling,
    Layout,
    Sentinel,
    DocumentId,
    KeyChange,
    ColumnOrder,
    MoreThanExpected,
}

impl Remark {
    /// It follows a count of entries.
    pub(super) fn text(self) -> &'static str {
        match self {
            Self::Spelling => {
                "with another spelling of a number, a time or JSON, which is wrong only if the column is a string or a decimal"
            }
            Self::Layout => "in another layout, which is right only if the sink's settings say so",
            Self::Sentinel => "with a default sentinel for a null, which is right only if the sink's settings say so",
            Self::DocumentId => "with another document id, in a way that the contract may leave open (O-8 to O-12)",
            Self::KeyChange => "with other keys, which is right only if the update changed them (O-11)",
            Self::ColumnOrder => "with the columns in another order, though a sink must keep the source's (FLAT-1)",
            Self::MoreThanExpected => "with a part that the expected side does not know, so it is not verified",
        }
    }
}

/// They are the same change if there is no difference.
#[derive(Default)]
pub(super) struct Verdict {
    pub(super) differences: Vec<ValueDifference>,
    /// Each with the part that it is about.
    pub(super) remarks: Vec<(Remark, String)>,
    /// Why the evidence cannot tell whether a part is the same.
    pub(super) doubt: Option<String>,
}

impl Verdict {
    pub(super) fn is_same(&self) -> bool {
        self.differences.is_empty()
    }

    /// A difference that `--ignore` cannot leave out.
    pub(super) fn differ(&mut self, part: &str, expected: impl Into<String>, actual: impl Into<String>) {
        let difference =
            ValueDifference { part: part.into(), path: None, expected: expected.into(), actual: actual.into() };
        self.differences.push(difference);
    }

    /// `path` is what `--ignore` calls the part.
    pub(super) fn differ_at(&mut self, part: impl Into<String>, path: &str, [expected, actual]: [String; 2]) {
        self.differences.push(ValueDifference { part: part.into(), path: Some(path.into()), expected, actual });
    }

    pub(super) fn remark(&mut self, remark: Remark, part: impl Into<String>) {
        if self.remarks.iter().all(|(known, _)| *known != remark) {
            self.remarks.push((remark, part.into()));
        }
    }
}

pub(super) fn shown_texts(texts: [Option<&str>; 2]) -> [String; 2] {
    shown(texts.map(|text| text.map(|text| Datum::Text(text.into()))))
}

/// Two values for a message. Long ones are shown from just before the first character that differs.
pub(super) fn shown(values: [Option<Datum<'_>>; 2]) -> [String; 2] {
    let [one, other] = values.each_ref().map(|value| value.as_ref().and_then(Datum::text).unwrap_or_default());
    let shared = one.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
    let skipped = if shared < WIDTH * 3 / 4 { 0 } else { shared - WIDTH / 4 };
    let cut = |text: &str| {
        let mut rest = text.chars().skip(skipped);
        let part: String = rest.by_ref().take(WIDTH).collect();
        [if skipped > 0 { "..." } else { "" }, &part, if rest.next().is_some() { "..." } else { "" }].concat()
    };
    values.each_ref().map(|value| match value {
        None => NOTHING.into(),
        Some(Datum::Null) => "null".into(),
        Some(Datum::Text(text)) => quote(cut(text)),
        Some(Datum::Json(text)) => excerpt(&cut(text), 2 * WIDTH),
    })
}
