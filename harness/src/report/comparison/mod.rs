//! Several runs side by side, from their JSON reports.
//!
//! | Module | Job |
//! |---|---|
//! | `stored`, `inferred`, `run` | A report as its file has it; what an earlier version left out of it; and a run, made of both |
//! | `grid`, `differences` | What each run did under each kind of fault, and what else differs between the runs |
//! | `layout` | The parts that each format shows |
//! | `text`, `markdown`, `html` | One format each |

mod differences;
mod grid;
mod html;
mod inferred;
mod layout;
mod markdown;
mod run;
mod stored;
#[cfg(test)]
mod tests;
mod text;

use layout::Layout;
pub(crate) use run::Run;

use super::formats::ReportFormat;

pub(crate) struct Comparison(Layout);

impl Comparison {
    pub(crate) const FORMATS: [ReportFormat; 2] = [ReportFormat::Markdown, ReportFormat::Html];

    pub(crate) fn of(runs: Vec<Run>) -> Result<Self, String> {
        Layout::of(runs).map(Self)
    }

    /// For a terminal.
    pub(crate) fn text(&self) -> String {
        text::render(&self.0)
    }

    /// `format` is one of [`Self::FORMATS`].
    pub(crate) fn render(&self, format: ReportFormat) -> String {
        if format == ReportFormat::Html { html::render(&self.0) } else { markdown::render(&self.0) }
    }
}
