//! The built-in contracts. Each is one folder that implements `Contract`, and one line in [`builtin`].
//!
//! `custom` is not in that list: it gives its steps to each contract that a suite declares.

pub(crate) mod cdc;
mod cloudevents;
mod custom;
mod delivery;
mod processing;
mod relay;
mod routing;
mod streams;

use std::sync::LazyLock;

pub(crate) use relay::main as relay_main;

use crate::contract::{Registered, Registry};

/// The first is the one that the reference runs when none is named.
pub(crate) fn builtin() -> Registry {
    static ALL: LazyLock<Registry> = LazyLock::new(|| {
        let contracts = [
            Registered::of::<cdc::Cdc>(),
            Registered::of::<cloudevents::CloudEvents>(),
            Registered::of::<delivery::Delivery>(),
            Registered::of::<processing::Processing>(),
            Registered::of::<relay::Relay>(),
            Registered::of::<routing::Routing>(),
            Registered::of::<streams::Streams>(),
        ];
        Registry::new(contracts, Registered::of::<custom::Custom>)
    });
    ALL.clone()
}
