//! The parts of a contract's first page that are written by hand, in `guides/`, and the order of its topics.

#[derive(Default)]
pub(super) struct Guide {
    /// It is left out of a suite that lacks one of its pages.
    pub(super) tour: Option<&'static str>,
    pub(super) legend: &'static str,
    /// The folders that are listed first.
    first: &'static [&'static str],
    /// The folders that are listed last.
    last: &'static [&'static str],
}

impl Guide {
    pub(super) fn of(contract: &str) -> Self {
        match contract {
            "cdc" => Self {
                tour: Some(include_str!("guides/cdc-tour.md")),
                legend: include_str!("guides/cdc.md"),
                first: &[
                    "tour",
                    "operations",
                    "flat",
                    "json",
                    "nulls",
                    "metadata",
                    "values-flat",
                    "values-json",
                    "stream-key",
                    "document-id",
                    "key-values",
                    "trimming",
                    "settings",
                    "open-points",
                ],
                last: &["delivery", "connection", "tls", "cluster", "retries", "errors"],
            },
            "cloudevents" => Self {
                first: &["publishing", "events", "reading"],
                ..Self::plain(include_str!("guides/cloudevents.md"))
            },
            "routing" => Self::plain(include_str!("guides/routing.md")),
            "relay" => Self { first: &["moving"], ..Self::plain(include_str!("guides/relay.md")) },
            _ => Self::plain(include_str!("guides/own.md")),
        }
    }

    fn plain(legend: &'static str) -> Self {
        Self { legend, ..Self::default() }
    }

    /// The pages that the tour links to, as paths from the contract's folder.
    pub(super) fn tour_pages(&self) -> impl Iterator<Item = &'static str> {
        let links = self.tour.unwrap_or_default().split("](").skip(1).filter_map(|rest| rest.split(')').next());
        links.filter(|link| link.starts_with("tour/"))
    }

    /// The key by which topics are sorted. `path` starts at the contract's folder.
    pub(super) fn place(&self, path: &str) -> impl Ord + use<> {
        let folder = path.split('/').next().unwrap_or_default();
        let among_first = self.first.iter().position(|first| *first == folder);
        let among_last = self.last.iter().position(|last| *last == folder);
        (among_last, among_first.unwrap_or(usize::MAX))
    }
}
