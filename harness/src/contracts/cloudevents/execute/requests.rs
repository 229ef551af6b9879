//! Steps about the client as a whole: a restart, a refused connection, and its lag report.

use super::client::Client;
use super::{answers, subscribe};
use crate::contract::ScenarioContext;
use crate::contracts::cloudevents::compare::results::{self, refused};
use crate::contracts::cloudevents::event::{self, Members};
use crate::contracts::cloudevents::record::{Outcome, Subscribers};
use crate::contracts::cloudevents::scenario::Exit;
use crate::model::error::{Stop, require};

/// The channel or stream that a client uses to show that it is refused.
const PROBE: &str = "sinkcheck-probe";

/// Ends the faults and the subscriptions, and closes the client. The next step that needs the client opens it.
pub(super) async fn restart(
    client: &mut Client<'_>,
    context: &ScenarioContext,
    subscribers: &mut Subscribers,
) -> Result<(), Stop> {
    context.servers.tap().heal();
    let open = subscribers.all().iter().filter(|subscriber| subscriber.is_open());
    let names: Vec<_> = open.map(|subscriber| subscriber.name().to_owned()).collect();
    for who in names {
        subscribe::leave(client, context, subscribers, &who, Exit::Abrupt).await?;
    }
    client.close().await
}

/// A client may connect on opening or at its first call.
pub(super) async fn expect_refusal(client: &mut Client<'_>, context: &ScenarioContext) -> Result<(), Stop> {
    if let Err(why) = client.try_to_open(context).await? {
        client.set_last_error(Some(why));
        return Ok(());
    }
    let subscribed = client.subscribe("(probe)", &[PROBE.to_owned()], &Members::new()).await?;
    require!(subscribed.is_err(), "the client opened and subscribed, but it should be refused");
    let mut published = client.publish(context.servers.tap(), &[&event::standard("probe")], Some(PROBE)).await?;
    let Some(Outcome::Failed(why)) = published.outcomes.pop() else {
        return Err(Stop::fail("the client opened and published, but it should be refused"));
    };
    client.set_last_error(Some(why));
    Ok(())
}

pub(super) fn check_lag(client: &Client<'_>, expected: &[Members], is_strict: bool) -> Result<(), Stop> {
    let answer = client.last_lag()?.map_err(|why| refused("asking for the lag", &why))?;
    results::check_lag_rows(expected, &answers::lags(&answer)?, &answer)?;
    if is_strict {
        results::check_lag_total(expected, &answer["total"])?;
    }
    Ok(())
}

pub(super) fn check_lag_is_refused(client: &mut Client<'_>) -> Result<(), Stop> {
    let Err(why) = client.last_lag()? else {
        return Err(Stop::fail("the client gave a lag, but it should refuse"));
    };
    client.set_last_error(Some(why));
    Ok(())
}
