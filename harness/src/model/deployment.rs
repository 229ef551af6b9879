//! How Redis is set up for a program: `--topology` and `--tls`.

use std::fmt;
use std::str::FromStr;

use super::wording::unknown;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum TopologyKind {
    #[default]
    Single,
    Sentinel,
    Cluster,
}

impl TopologyKind {
    pub(crate) const ALL: [Self; 3] = [Self::Single, Self::Sentinel, Self::Cluster];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Single => "single",
            Self::Sentinel => "sentinel",
            Self::Cluster => "cluster",
        }
    }
}

impl FromStr for TopologyKind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|kind| kind.name() == text);
        found.ok_or_else(|| unknown("topology", text, Self::ALL.map(Self::name)))
    }
}

impl fmt::Display for TopologyKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Deployment {
    pub(crate) topology: TopologyKind,
    pub(crate) tls: bool,
    /// Whether a single server has a replica in every scenario, for a program that waits for one.
    pub(crate) has_replica: bool,
}
