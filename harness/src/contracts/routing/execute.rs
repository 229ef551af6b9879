//! Running a scenario's steps, and judging what the router sends.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use redis::cmd;
use serde_json::{Value, json};
use sinkcheck_reference::connection::Connection;
use sinkcheck_reference::json::parse;

use super::message::{Format, Message};
use super::notification::digest;
use super::plan::Plan;
use super::steps::{self, Action, Destination, RecordMatch};
use crate::contract::kinds::AdapterKind;
use crate::contract::shared::batch::Batches;
use crate::contract::shared::{error_text, faults, golden};
use crate::contract::vocabulary::Definition;
use crate::contract::{Contract, Problem, ScenarioContext, Validation};
use crate::model::error::{Stop, require};
use crate::model::escape::{excerpt, printable, quote, show};
use crate::model::wording::count;
use crate::subject::Answer;
use crate::subject::Session;
use crate::tap::{Command, Effect, tick};

/// How long a message is delayed, to see whether the router reports success too soon.
const HOLD: Duration = Duration::from_millis(300);

type SentMessages = BTreeMap<Destination, Vec<Message>>;

#[derive(Default)]
pub(crate) struct Routing {
    plan: Arc<Plan>,
    /// Subscribes to every channel before the router opens. It does not go through the tap.
    listener: Option<Connection>,
    published: Vec<(Vec<u8>, Vec<u8>)>,
    string_keys: Vec<Vec<u8>>,
    is_slow: bool,
    /// Why the last `notify` failed, until a step expects that failure.
    failure: Option<String>,
    /// The messages that the last check saw, if nothing has been notified since.
    last_checked: Option<SentMessages>,
}

impl Destination {
    fn shown(&self) -> String {
        format!("{} {}", if self.is_topic { "topic" } else { "queue" }, show(&self.name))
    }
}

impl Contract for Routing {
    const NAME: &str = "routing";
    const SUBJECT: AdapterKind = AdapterKind { reference: super::adapter::reference };

    type Subject = AdapterKind;
    type Action = Action;
    type Plan = Arc<Plan>;

    fn steps() -> Vec<Definition<Action>> {
        steps::all()
    }

    fn validate(actions: &[Action], validation: &mut Validation<'_>) -> Result<Arc<Plan>, Problem> {
        Plan::new(actions, validation).map(Arc::new)
    }

    fn start(plan: &Arc<Plan>) -> Self {
        Self { plan: plan.clone(), ..Self::default() }
    }

    async fn execute(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        action: &Action,
    ) -> Result<(), Stop> {
        let failure = self.failure.take();
        match (action, failure) {
            (Action::Failed | Action::Records(.., RecordMatch::UnlessFailed), Some(_)) => {}
            (Action::Failed, None) => {
                return Err(Stop::broke("ACK-1", "`notify` succeeded, though Redis refused a message"));
            }
            (_, Some(why)) => return Err(notify_failed(&why)),
            (Action::Settings(_), _) => {}
            (Action::StoreString(key), _) => {
                self.string_keys.push(key.clone().into_bytes());
                if let Some(last_checked) = &mut self.last_checked {
                    last_checked.remove(&Destination { is_topic: false, name: key.clone().into_bytes() });
                }
                faults::store_string(context.servers.primary_mut(), key).await?;
            }
            (Action::Notify(notifications), _) => self.notify(session, context, notifications).await?,
            (Action::Slow, _) => self.is_slow = true,
            (Action::Refuse(reply), _) => {
                context.servers.tap().inject(self.plan.fault_at_every_message(reply.clone()));
            }
            (Action::Cut(message), _) => context.servers.tap().inject(self.plan.fault_at(*message, Effect::CutBefore)),
            (Action::Recover, _) => context.servers.tap().heal(),
            (Action::Refused(key), _) => {
                let why = self.open(session, context).await?.err().ok_or_else(|| Stop::fail("`open` succeeded"))?;
                require!(error_text::names(&why, key), "the refusal does not name `{key}`: {}", excerpt(&why, 300));
            }
            (check, None) => {
                let sent = self.sent(context).await?;
                self.check(context, check, &sent)?;
                self.last_checked = Some(sent);
            }
        }
        Ok(())
    }

    /// The router must send no message after the last check, not even while it closes.
    async fn finish(&mut self, _: &mut Session, context: &mut ScenarioContext) -> Result<(), Stop> {
        if let Some(why) = &self.failure {
            return Err(notify_failed(why));
        }
        let sent = self.sent(context).await?;
        if let Some(command) = context.commands().into_iter().find(discards_messages) {
            let command = excerpt(&command.shown(), 300);
            return Err(Stop::broke(
                "ROUTE-6",
                format!("the router sent a command that can discard messages: {command}"),
            ));
        }
        if self.last_checked.as_ref().is_some_and(|last_checked| *last_checked != sent) {
            return Err(Stop::broke("ACK-1", "a message was sent after `notify` had been answered"));
        }
        Ok(())
    }
}

impl Routing {
    async fn open(&mut self, session: &mut Session, context: &mut ScenarioContext) -> Result<Answer, Stop> {
        let mut listener = context.servers.primary().connect().await?;
        listener.call::<()>(cmd("PSUBSCRIBE").arg("*")).await?;
        self.listener = Some(listener);
        let tap = context.servers.tap();
        let members = json!({
            "contract": "routing",
            "hostCredentials": {"host": tap.host(), "port": tap.address().port(), "disableAuth": true},
            "customHostCredentials": {},
            "configuration": self.plan.settings,
        });
        session.request("open", members).await
    }

    async fn notify(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        notifications: &[Value],
    ) -> Result<(), Stop> {
        if self.listener.is_none() {
            self.open(session, context)
                .await?
                .map_err(|why| Stop::fail(format!("`open` failed: {}", excerpt(&why, 300))))?;
        }
        let (tap, began) = (context.servers.tap(), tick());
        let mut answer = pin!(session.request("notify", json!({"notifications": notifications})));
        if std::mem::take(&mut self.is_slow) {
            tap.inject(self.plan.fault_at(1, Effect::Pause));
            let holding = async {
                tap.paused().await;
                tokio::time::sleep(HOLD).await;
            };
            tokio::select! {
                early = &mut answer => {
                    tap.heal();
                    early?.map_err(|why| notify_failed(&why))?;
                    return Err(Stop::broke("ACK-1", "`notify` succeeded before Redis had the message"));
                }
                () = holding => tap.resume(),
            }
        }
        (self.failure, self.last_checked) = (answer.await?.err(), None);
        if self.failure.is_some() {
            // A router chooses its own batches and may send them again, so the whole `notify` counts as one batch.
            let names = &[self.plan.command()];
            Batches { began, names, size: notifications.len(), total: usize::MAX }.await_rest(tap).await;
        }
        Ok(())
    }

    /// Every message so far.
    async fn sent(&mut self, context: &mut ScenarioContext) -> Result<SentMessages, Stop> {
        context.settle().await?;
        self.listen(context).await?;
        let published = self.published.iter().cloned();
        let mut bodies: Vec<_> = published.map(|(name, body)| (Destination { is_topic: true, name }, body)).collect();
        let node = context.servers.primary_mut();
        if node.databases().len() > 1 {
            return Err(Stop::broke("ROUTE-6", "the router selected a database other than 0"));
        }
        for name in node.keys().await?.into_iter().filter(|key| !self.string_keys.contains(key)) {
            let bad_key = |what: &str| Stop::broke("ROUTE-6", format!("the key {} {what}", quote(&name)));
            for entry in node.entries(&name).await?.ok_or_else(|| bad_key("is not a stream"))? {
                match &entry.fields[..] {
                    [(field, body)] if field == b"body" => {
                        bodies.push((Destination { is_topic: false, name: name.clone() }, body.clone()));
                    }
                    _ => return Err(bad_key("has an entry whose fields are not just `body`")),
                }
            }
        }
        let mut sent = SentMessages::new();
        for (destination, body) in bodies {
            let message = self.plan.format.read(&body, context.strict).map_err(|cause| {
                Stop::fail(format!("the {} got {}, but {cause}", destination.shown(), excerpt(&quote(&body), 200)))
            })?;
            sent.entry(destination).or_default().push(message);
        }
        Ok(sent)
    }

    /// Whatever was published before a `PING` comes before its reply.
    async fn listen(&mut self, context: &ScenarioContext) -> Result<(), Stop> {
        let Some(listener) = &mut self.listener else { return Ok(()) };
        listener.send(&cmd("PING").get_packed_command()).await?;
        loop {
            let reply = context.within("the server to deliver the published messages", listener.receive()).await??;
            let Ok((_, _, channel, body)) = redis::from_redis_value::<(String, String, _, _)>(reply) else {
                return Ok(());
            };
            self.published.push((channel, body));
        }
    }

    fn check(&self, context: &mut ScenarioContext, check: &Action, sent: &SentMessages) -> Result<(), Stop> {
        let format = &self.plan.format;
        let mut messages = sent.values().flatten().map(|message| &message.value);
        match check {
            Action::NothingSent => require!(sent.is_empty(), "{}", overview(sent)),
            Action::Records(destination, records, record_match) => {
                let versions =
                    sent.get(destination).into_iter().flatten().map(|message| format.version(&message.value));
                let found: Vec<_> =
                    versions.map(|version| (0..=u8::MAX).find(|n| *version.digest == digest(*n))).collect();
                let found: Vec<_> = found.into_iter().collect::<Option<_>>().ok_or_else(|| {
                    Stop::fail(format!("the {} got a message without its notification's digest", destination.shown()))
                })?;
                let mut rest = found.iter();
                let holds = match record_match {
                    RecordMatch::All => found == *records,
                    RecordMatch::End => found.ends_with(records),
                    RecordMatch::UnlessFailed => records.iter().all(|record| rest.any(|other| other == record)),
                };
                require!(
                    holds,
                    "the {} has the records {found:?}, not {records:?}; {}",
                    destination.shown(),
                    overview(sent)
                );
            }
            Action::Member { message, pointer, value } => {
                let whole = messages.nth(message - 1);
                let whole =
                    whole.ok_or_else(|| Stop::fail(format!("there is no message {message}; {}", overview(sent))))?;
                let whole = self.aligned(context.strict, whole, pointer, value);
                let found = whole.pointer(pointer).ok_or_else(|| {
                    Stop::fail(format!(
                        "message {message} has nothing at {pointer}: {}",
                        excerpt(&whole.to_string(), 400)
                    ))
                })?;
                if !format.same(value, found) {
                    let stop = Stop::fail(format!("message {message} differs"));
                    return Err(stop.with_diff(format!("{value}\n"), format!("{found}\n")));
                }
            }
            Action::Newest { is_write, generation } => {
                let versions = messages.map(|message| format.version(message)).filter(|one| *one.digest == digest(1));
                let versions: Vec<_> = versions.collect();
                let lacks_numbers =
                    versions.iter().any(|one| !one.is_write && one.last_update.and(one.generation).is_none());
                if lacks_numbers && !context.strict && matches!(format, Format::FlatJson { .. }) {
                    return Err(Stop::Unsupported("the router leaves `gen` or `lut` out of a delete (RTO-7)".into()));
                }
                let newest = versions.iter().max_by_key(|version| (version.last_update, version.generation));
                let newest = newest.and_then(|version| Some((version.is_write, version.generation?)));
                let shown = |(is_write, generation)| {
                    format!("the {} of generation {generation}", if is_write { "write" } else { "delete" })
                };
                require!(
                    newest == Some((*is_write, *generation)),
                    "the consumer ends with {}",
                    newest.map_or("nothing".into(), shown)
                );
            }
            _ => return self.match_golden(context, sent),
        }
        Ok(())
    }

    fn aligned<'a>(&self, strict: bool, message: &'a Value, pointer: &str, expected: &Value) -> Cow<'a, Value> {
        if strict { Cow::Borrowed(message) } else { self.plan.format.align(message, pointer, expected) }
    }

    fn match_golden(&self, context: &mut ScenarioContext, sent: &SentMessages) -> Result<(), Stop> {
        let page = |render: &mut dyn FnMut(&Message) -> String| {
            let mut page = String::new();
            for (destination, messages) in sent {
                page.extend([destination.shown(), "\n".into()]);
                page.extend(messages.iter().map(|message| format!("  {}\n", render(message))));
            }
            page
        };
        let mut as_json = |message: &Message| printable(&message.text).into_owned();
        let golden = golden::unfolded(context.golden(|| Ok(golden::fold(&page(&mut as_json))))?);
        // A matching message is replaced by the page's own line, so that the diff shows only differences in value.
        let known: Vec<_> =
            golden.body.lines().filter_map(|line| Some((parse(line).ok()?, line.trim_start()))).collect();
        let mut in_order = known.iter();
        let actual = page(&mut |message| {
            // With open points a message can fit several lines, so the line at its position is tried first.
            let same = in_order.next().into_iter().chain(&known).find(|(expected, _)| {
                self.plan.format.same(expected, &self.aligned(context.strict, &message.value, "", expected))
            });
            same.map_or_else(|| as_json(message), |(_, line)| (*line).to_owned())
        });
        golden::compare("messages", &golden, &golden.body, &actual)
    }
}

/// The queue itself may not show these commands: they remove messages later, or only from a longer queue.
fn discards_messages(command: &Command) -> bool {
    let is_trim = |word: &[u8]| word.eq_ignore_ascii_case(b"MAXLEN") || word.eq_ignore_ascii_case(b"MINID");
    command.is("XTRIM")
        || command.sets_expiry()
        || (command.is("XADD") && command.args.iter().skip(2).take(2).any(|word| is_trim(word)))
}

fn notify_failed(why: &str) -> Stop {
    Stop::fail(format!("`notify` failed: {}", excerpt(why, 300)))
}

fn overview(sent: &SentMessages) -> String {
    let part = |(destination, messages): (&Destination, &Vec<Message>)| {
        format!("the {} got {}", destination.shown(), count(messages.len(), "message", "messages"))
    };
    if sent.is_empty() {
        "nothing was sent".into()
    } else {
        sent.iter().take(10).map(part).collect::<Vec<_>>().join(", ")
    }
}
