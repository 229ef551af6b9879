//! The expected result on a golden page. `suite::page` reads and writes the rest of the page.

/// The expected result on a page.
#[derive(Clone, Debug)]
pub(crate) struct Golden {
    pub(crate) file: String,
    /// The line on which the body starts.
    pub(crate) line: usize,
    /// Its lines, each with its line end and no trailing space.
    pub(crate) body: String,
}

impl Golden {
    /// Starts a line of a drafted body that explains the result. The page shows it as prose, which is never compared.
    /// No other line can start so, because bodies escape control characters.
    pub(crate) const NOTE: char = '\u{1}';
    /// Starts a note that is a line of Markdown. The page shows it as it is, at its end.
    pub(crate) const AFTERWORD: &str = "\u{1}\u{2}";
}
