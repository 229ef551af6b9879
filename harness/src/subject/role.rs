//! The two things that a program can be judged as, when it is watched from outside.

use std::str::FromStr;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Role {
    /// It writes events to Redis.
    #[default]
    Writer,
    /// It fetches events from Redis, and handles them.
    Worker,
}

impl Role {
    /// The name of the contract that judges it.
    pub(crate) fn contract(self) -> &'static str {
        match self {
            Self::Writer => "delivery",
            Self::Worker => "processing",
        }
    }
}

impl FromStr for Role {
    type Err = &'static str;

    fn from_str(contract: &str) -> Result<Self, Self::Err> {
        let found = [Self::Writer, Self::Worker].into_iter().find(|role| role.contract() == contract);
        found.ok_or(r#"a profile's contract is "delivery" or "processing""#)
    }
}
