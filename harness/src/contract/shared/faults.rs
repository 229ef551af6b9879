//! Faults that several contracts cause in the same way.

use redis::cmd;

use crate::contract::vocabulary::{Args, Definition, given};
use crate::contract::{Problem, ScenarioContext};
use crate::model::error::Stop;
use crate::model::escape::printable;
use crate::server::Node;
use crate::tap::Effect;

/// The step for [`store_string`]. `read` turns its one argument, the key, into the contract's action.
pub(crate) fn string_key_step<A>(read: fn(&mut Args<'_>) -> Result<A, Problem>) -> Definition<A> {
    given("the key {string} holds a string", "So a stream command on that key gets WRONGTYPE.", read)
}

pub(crate) async fn store_string(node: &mut Node, key: &str) -> Result<(), Stop> {
    Ok(node.call(cmd("SET").arg(key).arg("not a stream")).await?)
}

/// Closes every connection of the subject, after it has read its replies. `subject` is a noun, such as "sink".
pub(crate) async fn cut_connections(context: &ScenarioContext, subject: &str) -> Result<(), Stop> {
    for node in context.servers.nodes() {
        context.within(&format!("the {subject} to read its replies"), node.tap.cut_all()).await?;
    }
    Ok(())
}

/// The tap answers with this error, and does not forward the command.
pub(crate) fn error_reply(text: &str) -> Effect {
    Effect::Reply(format!("-{}", printable(text)))
}
