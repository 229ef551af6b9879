//! The checks that look at a scenario as a whole: its golden page, and the keys that it leaves behind.

use std::collections::BTreeSet;

use crate::contract::ScenarioContext;
use crate::contract::shared::golden::{fold, unfolded};
use crate::contracts::cloudevents::compare::golden;
use crate::contracts::cloudevents::record::{Events, Subscribers};
use crate::contracts::cloudevents::scenario::Settings;
use crate::model::error::Stop;
use crate::model::escape::quote;
use crate::server::Node;

pub(super) fn check_golden(
    context: &mut ScenarioContext,
    settings: &Settings,
    events: &Events,
    subscribers: &Subscribers,
) -> Result<(), Stop> {
    let actual = golden::body(settings, events, subscribers);
    let page = unfolded(context.golden(|| Ok(fold(&actual)))?);
    golden::compare(&page, &actual, context.strict)
}

/// The server may hold only the `allowed` keys, and only in the client's database.
pub(super) async fn check_keys(node: &mut Node, client_database: u32, allowed: &BTreeSet<&str>) -> Result<(), Stop> {
    for database in node.databases() {
        node.select(database).await?;
        for key in node.keys().await? {
            let is_allowed = database == client_database && str::from_utf8(&key).is_ok_and(|key| allowed.contains(key));
            if !is_allowed {
                let message = format!("the client made the key {} in database {database}", quote(key));
                return Err(Stop::broke("CES-4", message));
            }
        }
    }
    Ok(())
}
