//! White space in names and settings, which several rules are about.

pub(super) fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}

pub(super) fn is_padded(text: &str) -> bool {
    text.trim() != text
}

/// Whether it has white space around some other text.
pub(super) fn has_padded_content(text: &str) -> bool {
    is_padded(text) && !is_blank(text)
}
