//! The test client's subscriptions. A task fills each one's queue, whether or not anybody is waiting.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant, SystemTime};

use redis::cmd;
use serde_json::{Value, json};
use tokio::task::{JoinHandle, spawn_local};

use super::client::{Outcome, Shared};
use super::codec::text;
use super::faults::Fault::*;
use super::faults::Variant;
use super::fetch::{self, Fetcher};

pub(super) type Places = BTreeMap<String, String>;
pub(super) type Queue = Rc<RefCell<VecDeque<Item>>>;

pub(super) struct Item {
    pub(super) event: Value,
    /// The stream and the entry's id.
    pub(super) entry: Option<(String, String)>,
}

pub(super) struct Subscription {
    pub(super) options: Value,
    consumer: String,
    places: Places,
    queue: Queue,
    task: Option<JoinHandle<Outcome<()>>>,
    delivered: Vec<(String, String)>,
    pub(super) sources: Vec<String>,
}

impl Subscription {
    pub(super) async fn open(client: &mut Shared, sources: Vec<String>, options: &Value) -> Outcome<Self> {
        static CONSUMERS: AtomicUsize = AtomicUsize::new(0);
        let is = client.is;
        let serial = if is.has(SharesOneConsumer) { 0 } else { CONSUMERS.fetch_add(1, Ordering::Relaxed) };
        let consumer = options["consumer"].as_str().map_or_else(|| format!("member-{serial}"), Into::into);
        let (queue, mut places) = (Queue::default(), Places::new());
        let task = if client.uses_streams()? {
            check(client, options)?;
            for stream in sources.clone() {
                let place = starting_point(client, &stream, options).await?;
                if let Some(group) = options["group"].as_str() {
                    join(client, &stream, group, &place).await?;
                }
                places.insert(stream, place);
            }
            spawn_local(Fetcher::new(client, options, &consumer, &places, &queue).await?.run())
        } else {
            let mut given = options.as_object().into_iter().flatten();
            if let Some((name, _)) = given.find(|(_, value)| *value != "now" && !is.has(IgnoresStreamOptions)) {
                return Err(format!("pub/sub has no {name}").into());
            }
            fetch::listen(client, sources.clone(), queue.clone()).await?
        };
        Ok(Self { options: options.clone(), consumer, places, queue, task: Some(task), delivered: Vec::new(), sources })
    }

    pub(super) async fn next(&mut self, client: &mut Shared, request: &Value) -> Outcome<Value> {
        let deadline = Instant::now() + Duration::from_millis(request["wait_ms"].as_u64().unwrap_or(0));
        let mut deliveries = Vec::new();
        if client.is == Variant::SubscribesAtTheNextRead && self.task.is_none() {
            self.task = Some(fetch::listen(client, self.sources.clone(), self.queue.clone()).await?);
        }
        let has_ended = |task: &Option<JoinHandle<_>>, is: Variant| {
            task.as_ref().map_or(!is.has(ReportsOnceThenSilent), JoinHandle::is_finished)
        };
        while request["count"] != deliveries.len() {
            let item = self.queue.borrow_mut().pop_front();
            match item {
                Some(item) => deliveries.extend(self.pass_on(client, item).await?),
                None if deliveries.is_empty() && has_ended(&self.task, client.is) => {
                    self.task.take().ok_or("the subscription has ended")?.await??;
                }
                None if Instant::now() >= deadline => break,
                None => tokio::time::sleep(Duration::from_millis(1)).await,
            }
        }
        Ok(json!({"deliveries": deliveries}))
    }

    async fn pass_on(&mut self, client: &mut Shared, Item { event, entry }: Item) -> Outcome<Option<Value>> {
        let is = client.is;
        let Some((stream, id)) = entry else { return Ok(Some(json!({"event": event}))) };
        let at_most_once = self.options["delivery"] != "at-least-once" || is.has(AcknowledgesOnDelivery);
        let acknowledges = at_most_once && self.options["group"].is_string() && !is.has(NeverAcknowledges);
        if acknowledges && is == Variant::Lenient {
            let mut connection = client.connect().await?;
            let ack = cmd("XACK").arg(&stream).arg(text(&self.options["group"])).arg(&id).take();
            spawn_local(async move { connection.call::<()>(&ack).await });
        } else if acknowledges && is.has(AcknowledgesAfterTheLastFetched) {
            let is_last = self.queue.borrow().is_empty();
            for (stream, id) in self.delivered.iter().chain([&(stream.clone(), id.clone())]).filter(|_| is_last) {
                self.xack(client, stream, id).await?;
            }
        } else if acknowledges {
            match self.xack(client, &stream, &id).await {
                // The contrary client reads new entries with NOACK.
                Ok(0) if !is.is_contrary() || event["redisredelivered"] == "true" => return Ok(None),
                Err(_) if is.has(SilentAfterAFailedAcknowledgement) => {
                    self.task.replace(spawn_local(std::future::pending())).iter().for_each(JoinHandle::abort);
                }
                count => drop(count?),
            }
        }
        self.places.insert(stream.clone(), id.clone());
        let mut token = self.places.clone();
        if is.has(TokenRunsAhead) {
            token.extend(self.queue.borrow().iter().filter_map(|item| item.entry.clone()));
        }
        self.delivered.push((stream.clone(), id));
        let is_known = |name: &String| match is {
            _ if is.has(TokenHoldsOneStream) => *name == stream,
            _ if is.is_contrary() => {
                self.options["resume"].is_string() || self.delivered.iter().any(|it| it.0 == *name)
            }
            _ => true,
        };
        token.retain(|name, _| is_known(name));
        Ok(Some(json!({"event": event, "token": json!(token).to_string()})))
    }

    pub(super) async fn acknowledge(&self, client: &mut Shared, request: &Value) -> Outcome<()> {
        for number in serde_json::from_value::<Vec<usize>>(request["deliveries"].clone())? {
            let ((own, id), is) = (&self.delivered[number], client.is);
            for stream in self.places.keys().filter(|stream| *stream == own || is.has(AcknowledgesInEveryStream)) {
                match self.xack(client, stream, id).await {
                    Err(error) if !is.has(HidesAFailedAcknowledgement) => return Err(error),
                    _ if is.has(DeletesWhatItAcknowledges) => client.call(cmd("XDEL").arg(stream).arg(id)).await?,
                    _ => {}
                }
            }
        }
        Ok(())
    }

    async fn xack(&self, client: &mut Shared, stream: &str, id: &str) -> Outcome<u64> {
        client.call(cmd("XACK").arg(stream).arg(text(&self.options["group"])).arg(id)).await
    }

    /// Stops reading, because another subscription has taken the name or this one is leaving.
    pub(super) async fn displace(&mut self) {
        if let Some(task) = self.task.take() {
            task.abort();
            let _ = task.await;
        }
    }

    pub(super) async fn leave(mut self, client: &mut Shared, abrupt: bool) -> Outcome<()> {
        let is = client.is;
        if is.has(NeverUnsubscribes) {
            self.task = None;
        }
        self.displace().await;
        let is_kept = is.has(NeverRemovesItsConsumer) || (self.options["consumer"].is_string() && !is.is_contrary());
        let Some(group) = self.options["group"].as_str().filter(|_| !abrupt && !is_kept) else { return Ok(()) };
        for stream in self.sources.iter().take(if is.has(CleansUp64Streams) { 64 } else { usize::MAX }) {
            // One command fewer from the run after a fault has met it, as with a poll: the lookup slips between numbers.
            static HAS_MET_THE_PING: AtomicBool = AtomicBool::new(false);
            if is.has(LostLookupMeansNothingPending) && !HAS_MET_THE_PING.load(Ordering::Relaxed) {
                let pong = client.call::<()>(&cmd("PING")).await;
                pong.inspect_err(|_| HAS_MET_THE_PING.store(true, Ordering::Relaxed))?;
            }
            let mut pending = cmd("XPENDING");
            pending.arg(&[stream, group, "-", "+", "1", &self.consumer]);
            let pending: Vec<redis::Value> = match client.call(&pending).await {
                Err(_) if is.has(FailedLookupMeansNothingPending) => Vec::new(),
                Err(error) if is.has(LostLookupMeansNothingPending) && error.to_string().contains("lost") => Vec::new(),
                reply => reply?,
            };
            if pending.is_empty() || is.has(AlwaysRemovesItsConsumer) {
                client.call::<()>(cmd("XGROUP").arg(&["DELCONSUMER", stream, group, &self.consumer])).await?;
            }
        }
        Ok(())
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.task.iter().for_each(JoinHandle::abort);
    }
}

fn check(client: &Shared, options: &Value) -> Outcome<()> {
    let may_acknowledge = options["group"].is_string() || client.is.has(AllowsAtLeastOnceAlone);
    match (options["from"].as_str(), options["delivery"].as_str()) {
        (Some(from), _) if from != "now" && from != "earliest" => Err(format!("cannot start at {from}").into()),
        (_, None | Some("at-most-once")) => Ok(()),
        (_, Some("at-least-once")) if may_acknowledge => Ok(()),
        (_, Some(delivery)) => Err(format!("cannot deliver {delivery}").into()),
    }
}

async fn starting_point(client: &mut Shared, stream: &str, options: &Value) -> Outcome<String> {
    let is = client.is;
    let mut token: Places = serde_json::from_str(options["resume"].as_str().unwrap_or("{}"))?;
    let is_beaten = (is.has(StartBeatsTheToken) && options["from"].is_string())
        || (is.has(TimestampBeatsTheToken) && options["from_timestamp"].is_u64());
    if let Some(place) = token.remove(stream).filter(|_| !is_beaten) {
        return Ok(place);
    }
    let before = |millis: u64, sequence: u64| match (millis, sequence) {
        (0, 0) => "0-0".to_owned(),
        (_, 0) if is.has(IdGoesBackAMillisecond) => format!("{}-0", millis - 1),
        (_, 0) => format!("{}-{}", millis - 1, u64::MAX),
        _ => format!("{millis}-{}", sequence - 1),
    };
    if let Some(id) = options["from_id"].as_str() {
        let parts = id.split_once('-').and_then(|(millis, sequence)| millis.parse().ok().zip(sequence.parse().ok()));
        let (millis, sequence) = parts.ok_or("bad from_id")?;
        return Ok(if is.has(IdIsExclusive) { id.into() } else { before(millis, sequence) });
    }
    Ok(match options["from_timestamp"].as_u64() {
        Some(millis) if is.has(TimestampIsRoundedToSeconds) => before(millis / 1000 * 1000, 0),
        Some(millis) => before(millis + u64::from(is.is_contrary()), 0),
        None if options["from"] == "earliest" => if is.has(EarliestSkipsTheLowestId) { "0-1" } else { "0" }.into(),
        None if is.has(ReadsFromDollar) => "$".into(),
        None if is.has(NowIsTheClock) => SystemTime::UNIX_EPOCH.elapsed()?.as_millis().to_string(),
        None => {
            let last = match client.call(cmd("XREVRANGE").arg(&[stream, "+", "-", "COUNT", "1"])).await {
                Err(_) if is.has(ReplaysWhenTheLookupFails) => redis::Value::Nil,
                last => last?,
            };
            fetch::entries(last)?.pop().map_or("0".into(), |(id, _)| id)
        }
    })
}

async fn join(client: &mut Shared, stream: &str, group: &str, place: &str) -> Outcome<()> {
    let is = client.is;
    let place = if is.has(GroupStartsAtZero) { "0" } else { place };
    let mut create = cmd("XGROUP");
    create.arg(&["CREATE", stream, group, place]).arg((!is.has(CreatesNoStream)).then_some("MKSTREAM"));
    match client.call(&create).await {
        Err(error) if !error.to_string().contains("BUSYGROUP") || is.has(FailsOnAnExistingGroup) => Err(error),
        Err(_) if is.has(MovesAnExistingGroup) => {
            client.call(cmd("XGROUP").arg(&["SETID", stream, group, place])).await
        }
        Ok(()) | Err(_) => Ok(()),
    }
}
