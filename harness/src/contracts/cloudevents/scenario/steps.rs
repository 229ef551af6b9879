//! The steps that a scenario can use. Each has its wording, a line of help, and a function that makes its action.

use std::time::Duration;

use super::action::{
    Action, Arrival, Backlog, ClientStep, Consumer, EventCheck, EventName, Exit, ExpectedOutcome, Fault,
    ManySubscriptions, OtherClientStep, ServerCheck, SubscriberStep,
};
use super::arguments::{self, MAX_EVENTS, Options, command, error_reply, name, names, sources};
use super::settings::setting;
use crate::contract::shared::access::{self, Access};
use crate::contract::shared::faults::string_key_step;
use crate::contract::vocabulary::{Args, Definition, given, then, when};
use crate::contract::{Problem, sweep};
use crate::model::unescape::read_bytes;
use crate::tap::{Effect, Identity};

type Parsed = Result<Action, Problem>;

pub(crate) fn steps() -> Vec<Definition<Action>> {
    [
        client(),
        access::steps(),
        faults(),
        sweep::steps(),
        other_clients(),
        subscribing(),
        receiving(),
        recovering(),
        inspecting(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

#[rustfmt::skip]
fn client() -> Vec<Definition<Action>> {
    vec![
        given("the setting {word} is {text}", "JSON, bare text or (absent). The uri holds {address}; certificates are {authority}, {other} and {identity}.",
            |args| setting(args.raw(), arguments::value(args.raw())?)),
        given("the server uses TLS and asks for the client's certificate", "The known authority has signed both certificates.",
            |_| Ok(Access::Tls(Identity::Mutual).into())),
        given("the event {string} has", "A table of members, as JSON, bare text or (absent). The rest is a valid event whose id and data hold its name.",
            |args| Ok(Action::Define(arguments::bare_name(&args.string()?)?, arguments::ordered_members(args)?))),
        when("the client publishes {strings} to {string}", "One call, which must succeed. \"E1..E9\" is nine events.",
            |args| publish(names(args)?, Some(args.string()?), true)),
        when("the client publishes {strings}", "To the default channel or stream.",
            |args| publish(names(args)?, None, true)),
        when("the client tries to publish {strings} to {string}", "The call may fail, but each event that it reports as published must be in Redis.",
            |args| publish(names(args)?, Some(args.string()?), false)),
        when("the client tries to publish {strings}", "The same, to the default channel or stream.",
            |args| publish(names(args)?, None, false)),
        when("the client asks for the lag of {string} in {strings}", "The lag of this group, in these streams.",
            |args| Ok(Action::Client(ClientStep::AskLag { group: args.string()?, streams: sources(args)? }))),
        when("the client asks for the lag of {string}", "In the default stream.",
            |args| Ok(Action::Client(ClientStep::AskLag { group: args.string()?, streams: Vec::new() }))),
        when("the client is restarted", "Faults end, the client's subscriptions end abruptly, and a new client is opened.",
            |_| Ok(Action::Client(ClientStep::Restart))),
        then("the client is refused", "Opening fails, or else publishing and subscribing do.",
            |_| Ok(Action::Client(ClientStep::IsRefused))),
        then("{strings} is/are published", "The result was a success.",
            |args| check(EventCheck::Published { events: names(args)?, expect: ExpectedOutcome::Success })),
        then("{strings} is/are not published", "The result was a failure.",
            |args| check(EventCheck::Published { events: names(args)?, expect: ExpectedOutcome::Refusal })),
        then("{strings} is/are published or reported as failed", "The client may fail, but must not report a success that did not happen.",
            |args| check(EventCheck::Published { events: names(args)?, expect: ExpectedOutcome::Either })),
        then("{string} reached {int} subscriber(s)", "According to the result of publishing it.",
            |args| check(EventCheck::Receivers(name(args)?, args.int()?))),
        then("the error names {strings}", "The last error contains one of these names, in any letter case. One of 1 or 2 characters must be a whole word.",
            |args| check(EventCheck::ErrorNames(arguments::words(args)?))),
        then("the lag is", "A table of stream, lag, pending, consumers and last_delivered_id.",
            |args| check(EventCheck::Lag(Some(arguments::lag_rows(args)?)))),
        then("the lag is refused", "The client answered with an error.",
            |_| check(EventCheck::Lag(None))),
    ]
}

#[rustfmt::skip]
fn faults() -> Vec<Definition<Action>> {
    fn once(command: String, nth: usize, effect: Effect) -> Parsed {
        Ok(Action::Fault(Fault { command, nth, effect, repeats: false, is_optional: false }))
    }
    vec![
        given("the connection is cut before the next {word}", "That command is not applied.",
            |args| once(command(args)?, 1, Effect::CutBefore)),
        given("the connection is cut after the next {word}", "That command is applied, and its reply is lost.",
            |args| once(command(args)?, 1, Effect::CutAfter)),
        given("Redis refuses {word} number {int} with {string}", "Counted from now. It gets this error, and is not applied.",
            |args| once(command(args)?, args.int_in(1..=MAX_EVENTS)?, Effect::Reply(error_reply(args)?))),
        given("Redis refuses the next {word} with {string} if one comes", "For a command that a correct client may never send.",
            |args| {
                let command = command(args)?;
                let effect = Effect::Reply(error_reply(args)?);
                Ok(Action::Fault(Fault { command, nth: 1, effect, repeats: false, is_optional: true }))
            }),
        given("Redis refuses every {word} with {string}", "From now on.", |args| {
            let command = command(args)?;
            let effect = Effect::Reply(error_reply(args)?);
            Ok(Action::Fault(Fault { command, nth: 1, effect, repeats: true, is_optional: false }))
        }),
        given("Redis is slow to take the next {word}", "The command is delayed during the next subscribe, which must wait for it.",
            |args| Ok(Action::SlowCommand(arguments::subscribing_command(args)?))),
        when("every connection is cut", "After the client has read its replies.",
            |_| Ok(Action::CutAll)),
    ]
}

#[rustfmt::skip]
fn other_clients() -> Vec<Definition<Action>> {
    fn entry(args: &mut Args<'_>, is_malformed: bool) -> Parsed {
        by_other(OtherClientStep::AddEntry { name: name(args)?, stream: args.string()?, fields: arguments::fields(args)?, is_malformed })
    }
    vec![
        given("the stream {string} holds {strings}", "Events with the ids 1000-0, 2000-0 and so on, unless written like \"A@1500-3\".",
            |args| by_other(OtherClientStep::AddEvents { stream: args.string()?, events: names(args)? })),
        when("another producer adds {strings} to {string}", "The same, later in the scenario.",
            |args| by_other(OtherClientStep::AddEvents { events: names(args)?, stream: args.string()? })),
        when("another producer adds the entry {string} to {string}", "A table of its fields, none of which is an attribute.",
            |args| entry(args, false)),
        when("another producer adds the malformed entry {string} to {string}", "Any fields. Any valid event may be delivered for it.",
            |args| entry(args, true)),
        when("another producer sends the message {string} on {string}: {text}", "Any payload. Any valid event may be delivered for it.",
            |args| by_other(OtherClientStep::Send { name: name(args)?, channel: args.string()?, payload: read_bytes(args.raw())? })),
        given("{int} other subscriber(s) listen(s) on {string}", "Each on its own connection.",
            |args| by_other(OtherClientStep::Listen { count: args.int_in(1..=50)?, channel: args.string()? })),
        string_key_step(|args| by_other(OtherClientStep::HoldString(args.string()?))),
        given("the group {string} has got to {word} in {string}", "It exists, with this last delivered id.",
            |args| by_other(OtherClientStep::CreateGroup { group: args.string()?, id: arguments::entry_id(args.raw())?, stream: args.string()? })),
        given("the consumer {string} of {string} has read {int} entry/entries of {string}", "Those entries are pending. A missing group starts at the beginning.",
            |args| by_other(OtherClientStep::Read { consumer: consumer(args)?, count: args.int_in(0..=MAX_EVENTS)?, stream: args.string()? })),
        when("the consumer {string} of {string} reads {string} as it is added to {string}", "In one transaction, so no other group member gets it first.",
            |args| by_other(OtherClientStep::ReadAsAdded { consumer: consumer(args)?, name: name(args)?, stream: args.string()? })),
        given("{string} has been idle in {string} for {int} ms", "Sets the idle time of a pending entry.",
            |args| by_other(OtherClientStep::Age { name: name(args)?, group: args.string()?, idle_ms: args.int()? })),
        when("another member of {string} claims and acknowledges {strings}", "They are no longer pending.",
            |args| by_other(OtherClientStep::Acknowledge { group: args.string()?, events: names(args)? })),
        when("{strings} is/are deleted", "By XDEL.",
            |args| by_other(OtherClientStep::Delete(names(args)?))),
        when("the group {string} is destroyed in {string}", "By XGROUP DESTROY. A member's next read gets NOGROUP.",
            |args| by_other(OtherClientStep::Destroy { group: Some(args.string()?), stream: args.string()? })),
        when("the stream {string} is deleted", "With its groups, as when Redis restarts empty. Later entries still get greater ids.",
            |args| by_other(OtherClientStep::Destroy { stream: args.string()?, group: None })),
        when("the stream {string} is trimmed to {int} entry/entries", "By an exact XTRIM.",
            |args| by_other(OtherClientStep::Trim { stream: args.string()?, length: args.int()? })),
    ]
}

#[rustfmt::skip]
fn subscribing() -> Vec<Definition<Action>> {
    fn many(args: &mut Args<'_>, at_once: bool) -> Parsed {
        let most = if at_once { 50 } else { 1000 };
        let count = args.int_in(2..=most)?;
        let source = args.string()?;
        let Options { members: options, resume } = arguments::options(args.raw())?;
        if resume.is_some() {
            return Err("these subscriptions cannot resume with an event's token".into());
        }
        if at_once && options.contains_key("group") {
            return Err("in a group only one of these subscriptions would get the event".into());
        }
        Ok(Action::Client(ClientStep::SubscribeMany(ManySubscriptions { count, source, options, at_once })))
    }
    vec![
        when("{word} subscribes to {strings} with {text}", "Options like group=billing, from=earliest. resume=A is the token of A, and resume=(last) the last one.",
            |args| subscribe(args.raw(), sources(args)?, Some(args.raw()), ExpectedOutcome::Success)),
        when("{word} subscribes to {strings}", "With no options.",
            |args| subscribe(args.raw(), sources(args)?, None, ExpectedOutcome::Success)),
        when("{word} subscribes", "To the default channel or stream.",
            |args| subscribe(args.raw(), Vec::new(), None, ExpectedOutcome::Success)),
        when("{word} tries to subscribe to {strings} with {text}", "It may be refused.",
            |args| subscribe(args.raw(), sources(args)?, Some(args.raw()), ExpectedOutcome::Either)),
        then("{word} cannot subscribe to {strings} with {text}", "It is refused.",
            |args| subscribe(args.raw(), sources(args)?, Some(args.raw()), ExpectedOutcome::Refusal)),
        then("{word} cannot subscribe", "It names no channel or stream, and is refused.",
            |args| subscribe(args.raw(), Vec::new(), None, ExpectedOutcome::Refusal)),
        then("{int} subscriptions at once get an event from {string} with {text}", "They subscribe, all receive one new event, and leave.",
            |args| many(args, true)),
        then("{int} subscriptions in turn get an event from {string} with {text}", "Each subscribes, receives a new event and leaves before the next.",
            |args| many(args, false)),
        when("{word} acknowledges {strings}", "Tells the client that the caller has handled these events.",
            |args| by(args.raw(), SubscriberStep::Acknowledge { events: names(args)?, must_succeed: true })),
        then("{word} acknowledges {strings} or reports the failure", "The client may fail, but must not report a success that did not happen.",
            |args| by(args.raw(), SubscriberStep::Acknowledge { events: names(args)?, must_succeed: false })),
        when("{word} leaves", "It ends its subscription cleanly.",
            |args| by(args.raw(), SubscriberStep::Leave(Exit::Clean))),
        when("{word} tries to leave", "For use with a fault: leaving may fail.",
            |args| by(args.raw(), SubscriberStep::Leave(Exit::Attempted))),
        when("{word} dies", "Its subscription ends with no clean-up.",
            |args| by(args.raw(), SubscriberStep::Leave(Exit::Abrupt))),
    ]
}

#[rustfmt::skip]
fn receiving() -> Vec<Definition<Action>> {
    fn fall_behind(args: &mut Args<'_>, is_exact: bool) -> Parsed {
        let who = args.raw();
        let kept = args.int_in(1..=MAX_EVENTS - 1)?;
        let published = args.int_in(kept + 1..=MAX_EVENTS)?;
        by(who, SubscriberStep::FallBehind(Backlog { channel: args.string()?, published, kept, is_exact }))
    }
    vec![
        then("{word} receives {strings}", "These come next: unchanged, not marked as redelivered, and in order within each stream. Only --strict requires a \"B?\".",
            |args| by(args.raw(), SubscriberStep::Receive(names(args)?, Arrival::New))),
        then("{word} receives {strings} again", "Claimed: in any order, and marked as redelivered.",
            |args| by(args.raw(), SubscriberStep::Receive(names(args)?, Arrival::Claimed))),
        then("{word} gets back {strings}", "Its own pending entries: in order, marked or not.",
            |args| by(args.raw(), SubscriberStep::Receive(names(args)?, Arrival::Returned))),
        then("{word} receives {strings} in the end", "In any order, marked or not.",
            |args| by(args.raw(), SubscriberStep::Receive(names(args)?, Arrival::Unordered))),
        then("{word} receives the rest of {strings}", "The events that no subscription has received yet.",
            |args| by(args.raw(), SubscriberStep::ReceiveTheRest(names(args)?))),
        then("{word} receives nothing more", "No event arrives within 150 ms.",
            |args| by(args.raw(), SubscriberStep::ReceiveNothing)),
        then("{word} receives a new event from each of {strings}", "The step adds them to streams, or has the client publish them to channels.",
            |args| by(args.raw(), SubscriberStep::ReceiveFromEach(sources(args)?))),
        when("{word} is busy for {int} ms", "Nothing is taken from the subscription.",
            |args| by(args.raw(), SubscriberStep::StayBusy(Duration::from_millis(args.int_in(1..=20_000)? as u64)))),
        then("{word} takes events until {string} comes", "Any events that it has not received yet may come first.",
            |args| by(args.raw(), SubscriberStep::TakeUntil { event: name(args)?, busy: None })),
        then("{word} takes events until {string} comes, while {string} stays busy", "The same, and that stream gets a new entry for each event that is taken.",
            |args| by(args.raw(), SubscriberStep::TakeUntil { event: name(args)?, busy: Some(args.string()?) })),
        when("{word} takes {int} event(s)", "Any events that it has not received yet.",
            |args| by(args.raw(), SubscriberStep::Take(args.int_in(1..=MAX_EVENTS)?))),
        when("{word} tries to take an event", "For use with a fault: it may get no event, or fail.",
            |args| by(args.raw(), SubscriberStep::TryToTake)),
        then("{word} and {word} share {strings}", "Each event goes to one of them.",
            |args| by(args.raw(), SubscriberStep::Share { with: args.raw().to_owned(), events: names(args)? })),
        then("only one of {word} and {word} receives {strings}", "The first subscriber if the second was refused; otherwise the second.",
            |args| by(args.raw(), SubscriberStep::ReceiveAlone { rival: args.raw().to_owned(), events: names(args)? })),
        then("{word} keeps at least the newest {int} of {int} messages on {string}", "The client publishes them while the subscriber takes none.",
            |args| fall_behind(args, false)),
        then("{word} keeps exactly the newest {int} of {int} messages on {string}", "The same, and the older ones are lost.",
            |args| fall_behind(args, true)),
        then("{string} came with", "A table of attributes and data, as JSON, bare text or (absent), for its last delivery.",
            |args| check(EventCheck::CameWith(name(args)?, arguments::members(args)?))),
        then("the token of {string} is {string}", "The token of the event's last delivery.",
            |args| check(EventCheck::Token(name(args)?, args.string()?))),
    ]
}

#[rustfmt::skip]
fn recovering() -> Vec<Definition<Action>> {
    vec![
        when("{word} keeps trying to subscribe to {strings} with {text}", "After a fault it may be refused. It then tries again, in the end with a new client.",
            |args| subscribe(args.raw(), sources(args)?, Some(args.raw()), ExpectedOutcome::Eventually)),
        then("{word} receives {strings} or reports the failure", "It misses only what a fault may cost, and then gets newer events from the same sources. Or else `next` keeps failing.",
            |args| by(args.raw(), SubscriberStep::ReceiveOrReport(names(args)?))),
        then("{word} receives from {strings} through {int} faults or reports the failure", "The same after each of many cuts and error replies, with events that the step makes.",
            |args| by(args.raw(), SubscriberStep::Outlive { sources: sources(args)?, faults: args.int_in(2..=1000)? })),
        when("Redis is down while {word} waits for an event", "Every connection is cut, and new ones are refused for 150 ms.",
            |args| by(args.raw(), SubscriberStep::WaitThroughOutage)),
        then("what {word} has not acknowledged is still pending", "Each event that it received, or missed after a fault.",
            |args| by(args.raw(), SubscriberStep::HasLostNothing)),
    ]
}

#[rustfmt::skip]
fn inspecting() -> Vec<Definition<Action>> {
    vec![
        then("the entry of {string} has", "A table of fields: their bytes, their JSON by value, or (absent).",
            |args| check(EventCheck::Entry(name(args)?, arguments::fields_or_absent(args)?))),
        then("every XADD has the trim clause {string}", "Such as \"MAXLEN ~ 2\", or \"\". No operator counts as =.",
            |args| check(EventCheck::TrimClause(args.string()?))),
        then("every read asked for {int} entry/entries", "The COUNT of each read for new entries.",
            |args| check(EventCheck::ReadCount(args.int()?))),
        then("the stream {string} has {int} entry/entries", "By XLEN.",
            |args| on_server(ServerCheck::Length { stream: args.string()?, length: args.int()? })),
        then("nobody listens on {string}", "The step waits for this to become true.",
            |args| on_server(ServerCheck::NobodyListens(args.string()?))),
        then("the group {string} has {strings} pending", "These and no others, in all its streams. The step waits for this.",
            |args| on_server(ServerCheck::Pending { group: args.string()?, events: names(args)? })),
        then("the group {string} has nothing pending", "The step waits for this to become true.",
            |args| on_server(ServerCheck::Pending { group: args.string()?, events: Vec::new() })),
        then("the group {string} does not have {strings} pending", "The step waits for this to become true.",
            |args| on_server(ServerCheck::NotPending { group: args.string()?, events: names(args)? })),
        then("nothing that {word} received is pending", "Checked at once, without waiting.",
            |args| by(args.raw(), SubscriberStep::HasNothingPending)),
        then("{string} and {string} are pending for different consumers of {string}", "The consumers' names are compared.",
            |args| on_server(ServerCheck::DifferentOwners { events: [name(args)?, name(args)?], group: args.string()? })),
        then("the group {string} has {int} consumer(s) in {string}", "The step waits for this to become true.",
            |args| on_server(ServerCheck::Consumers { group: args.string()?, count: args.int()?, stream: args.string()? })),
        then("the result matches the golden file", "What the client published, and what each subscription received.",
            |_| check(EventCheck::Golden)),
    ]
}

fn publish(events: Vec<EventName>, destination: Option<String>, must_succeed: bool) -> Parsed {
    Ok(Action::Client(ClientStep::Publish { events, destination, must_succeed }))
}

fn subscribe(who: &str, sources: Vec<String>, options: Option<&str>, expect: ExpectedOutcome) -> Parsed {
    let Options { members: options, resume } = match options {
        Some(written) => arguments::options(written)?,
        None => Options::default(),
    };
    by(who, SubscriberStep::Subscribe { sources, options, resume, expect })
}

fn by(who: &str, step: SubscriberStep) -> Parsed {
    Ok(Action::Subscriber(who.to_owned(), step))
}

fn check(check: EventCheck) -> Parsed {
    Ok(Action::Check(check))
}

fn on_server(check: ServerCheck) -> Parsed {
    Ok(Action::Check(EventCheck::Server(check)))
}

fn by_other(step: OtherClientStep) -> Parsed {
    Ok(Action::OtherClient(step))
}

fn consumer(args: &mut Args<'_>) -> Result<Consumer, Problem> {
    Ok(Consumer { name: args.string()?, group: args.string()? })
}
