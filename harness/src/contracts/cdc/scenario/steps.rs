//! The step definitions.

use std::time::Duration;

use serde_json::{Map, Value, json};
use sinkcheck_reference::cdc::Entity;

use super::setup::{self, CONFIGURATION, CONNECTION, ENTITY, KEY_MAPPING, Members};
use super::sizes::MAX_ROWS;
use super::{
    ABSENT, Action, Assertion, CommandAssertion, Declaration, Expectation, Impostor, InputChange, METADATA,
    NamedValues, Seed, Seeds, ServerStep, Source, Trim, TrustStore, WriteFault, changes, sizes,
};
use crate::contract::shared::access::{self, Access};
use crate::contract::shared::faults::string_key_step;
use crate::contract::vocabulary::{Args, Definition, given, then, when};
use crate::contract::{Problem, sweep};
use crate::contracts::cdc::golden::Expected;
use crate::model::wording::unknown;
use crate::tap::Identity;

type Read = Result<Action, Problem>;

pub(crate) fn steps() -> Vec<Definition<Action>> {
    let groups = [
        input(),
        sizes::steps(),
        access::steps(),
        connection(),
        faults(),
        sweep::steps(),
        outcomes(),
        entries(),
        wire(),
    ];
    groups.into_iter().flatten().collect()
}

#[rustfmt::skip]
fn input() -> Vec<Definition<Action>> {
    vec![
        given("the settings", "A table of configuration names and values. (absent) leaves one out.",
            |args| declare(Declaration::Settings(table(args, CONFIGURATION)?))),
        given("the setting {word} is {text}", "One member of the configuration.",
            |args| declare(Declaration::Settings(one(args, CONFIGURATION)?))),
        given("the entity {string} with the key(s) {strings}", "The collection of the next changes, and its key columns.",
            |args| declare(Declaration::Entity(Entity::new(args.string()?, args.strings()?)))),
        given("the entity {string} with no key", "A collection that has no key column.",
            |args| declare(Declaration::Entity(Entity::new(args.string()?, [""; 0])))),
        given("the entity's {word} is {text}", "Its table, schema, keys (names with commas), streamKey or pipelineBatchSize.",
            |args| declare(Declaration::EntityMembers(one(args, ENTITY)?))),
        given("the key mapping", "A table with any of prefix, suffix, separator and keys (names with commas).", |args| {
            let mapping = present(table(args, KEY_MAPPING)?).into();
            declare(Declaration::EntityMembers(vec![("keyMapping", Some(mapping))]))
        }),
        string_key_step(|args| server(ServerStep::SetString(args.string()?))),
        given("the stream {string} has an old entry {string}", "An entry with this id, which other checks ignore.",
            |args| server(ServerStep::AddOldEntry { stream: args.string()?, id: entry_id(args)? })),
        when("the source inserts", "One write. Headings are \"name: TYPE\", or snapshot, transaction, ts_ms, snapshot transaction, snapshot ts_ms.",
            |args| send(args, &["insert"])),
        when("the source updates", "One write, with two rows for each change: the old one, then the new.",
            |args| send(args, &["before", "update"])),
        when("the source deletes", "One write, with the row that the source sends for each.",
            |args| send(args, &["delete"])),
        when("the source truncates", "One write that holds only a truncate.",
            |_| Ok(Action::Send(Source::Changes(vec![InputChange::new(json!({"op": "truncate", "snapshot": false}))?])))),
        when("the source sends", "One write, with an op column: insert, update, delete, truncate, or before or after for the next row's other image.",
            |args| send(args, &[])),
        when("the source inserts {int} row(s)", "One write of rows with an INT id, which is each change's number in the scenario.",
            |args| Ok(Action::Send(Source::Rows(args.int_in(0..=MAX_ROWS)?)))),
        when("the key {string} is removed", "The harness deletes the key between writes.",
            |args| server(ServerStep::Remove(args.string()?))),
        when("{int} ms pass", "The harness waits this long.",
            |args| server(ServerStep::Wait(milliseconds(args)?))),
    ]
}

#[rustfmt::skip]
fn connection() -> Vec<Definition<Action>> {
    vec![
        given("the connection settings", "A table of hostCredentials and customHostCredentials. With no password, disableAuth is true.",
            |args| declare(Declaration::Connection(table(args, CONNECTION)?))),
        given("the connection setting {word} is {text}", "One member of hostCredentials or customHostCredentials.",
            |args| declare(Declaration::Connection(one(args, CONNECTION)?))),
        given("the sink is given the trust store", "Sets certificatePath, certificatePassword and certificatePemPath.",
            |_| declare(Declaration::TrustStore(TrustStore::OneAuthority))),
        given("the sink is given a trust store of many authorities", "The known authority is one of them.",
            |_| declare(Declaration::TrustStore(TrustStore::ManyAuthorities))),
        given("the sink is given a trust store that does not exist", "Both paths name no file.",
            |_| declare(Declaration::TrustStore(TrustStore::Missing))),
        given("the sink is given a trust store that is empty", "Both paths name a file of no bytes.",
            |_| declare(Declaration::TrustStore(TrustStore::Broken("")))),
        given("the sink is given a trust store that is damaged", "Both paths name a file that holds no certificate.",
            |_| declare(Declaration::TrustStore(TrustStore::Broken("not a trust store\n")))),
        given("the server uses TLS with a certificate that is not valid yet", "The known authority has signed it.",
            |_| Ok(Access::Tls(Identity::NotYetValid).into())),
        given("the server uses TLS with a chain that has expired", "Only its intermediate authority has.",
            |_| Ok(Access::Tls(Identity::ExpiredChain).into())),
        given("the server uses TLS with an expired certificate from the platform's authority", "That authority is in SSL_CERT_FILE.",
            |_| Ok(Access::Tls(Identity::ExpiredPlatform).into())),
        given("the server uses TLS with a certificate from the platform's authority", "That authority is in SSL_CERT_FILE, and not in the trust store. For a sink that does not read that file, the scenario is unsupported.",
            |_| Ok(Access::Tls(Identity::Platform).into())),
        given("the server uses TLS with the platform's certificate for another host", "The authority that has signed it is in SSL_CERT_FILE.",
            |_| Ok(Access::Tls(Identity::WrongHostPlatform).into())),
        given("the server uses TLS with a certificate that has expired", "The known authority has signed it.",
            |_| Ok(Access::Tls(Identity::Expired).into())),
        given("the server uses TLS with a chain of certificates", "The known authority has signed an intermediate one, which the server sends too.",
            |_| Ok(Access::Tls(Identity::Chain).into())),
        given("the server has only {int} MB of memory free", "Sets maxmemory that far above what is in use.",
            |args| server(ServerStep::MemoryLimit(args.int_in(1..=1000)?))),
        given("a cluster of three nodes", "All three are seeds.",
            |_| declare(Declaration::Cluster(Seeds::AllLive))),
        given("a cluster whose first seed is dead", "The one additional host is live.",
            |_| declare(Declaration::Cluster(last_of(2)))),
        given("a cluster whose seeds are {text}", "From the main host on, with commas: live (once), dead (refuses) or silent (accepts, and never answers).",
            |args| declare(Declaration::Cluster(seeds(args.raw())?))),
        given("a cluster whose only live seed is the last of {int}", "The others refuse connections.",
            |args| declare(Declaration::Cluster(last_of(args.int_in(2..=100)?)))),
        given("a cluster whose only live seed has no port", "The main host is dead, and its port is the live seed's.",
            |_| declare(Declaration::Cluster(Seeds::Portless))),
        given("a cluster whose only live seed is the main host", "The one additional host is dead.",
            |_| declare(Declaration::Cluster(Seeds::MainLive))),
        when("the sink connects", "Without this step, the sink connects before its first write.",
            |_| Ok(Action::Connect)),
    ]
}

#[rustfmt::skip]
fn faults() -> Vec<Definition<Action>> {
    vec![
        given("the connection is cut before XADD {int}", "In the next write. Earlier replies arrive, and that XADD is not applied.",
            |args| fault(WriteFault::Cut { at: nth(args)?, applied: false })),
        given("the connection is cut after XADD {int}", "In the next write. It is applied, and the replies on their way are lost.",
            |args| fault(WriteFault::Cut { at: nth(args)?, applied: true })),
        given("the connection stalls before XADD {int}", "In the next write, until the sink closes it or sends a change again.",
            |args| fault(WriteFault::Stall { at: nth(args)?, applied: false })),
        given("the connection stalls after XADD {int}", "The same, with that XADD applied.",
            |args| fault(WriteFault::Stall { at: nth(args)?, applied: true })),
        given("XADD {int} is answered with the error {string}", "In the next write. It is not applied.",
            |args| fault(WriteFault::Error { at: nth(args)?, text: reply_line(args)? })),
        given("the reply to XADD {int} is held for {int} ms", "In the next write, and so are the replies after it.",
            |args| fault(WriteFault::Delay { at: nth(args)?, time: milliseconds(args)? })),
        given("the replies to each batch are held for {int} ms", "In the next write.",
            |args| fault(WriteFault::SlowReplies(milliseconds(args)?))),
        given("every attempt is cut for the first {int} ms of the write", "Before its first XADD. After about 300 attempts it ends early.",
            |args| fault(WriteFault::EveryAttempt { stalls: false, time: milliseconds(args)? })),
        given("every attempt stalls for the first {int} ms of the write", "Before its first XADD. Then the stalled connections are closed.",
            |args| fault(WriteFault::EveryAttempt { stalls: true, time: milliseconds(args)? })),
        given("the server stops reading for {int} ms", "Once, when the sink next sends a lot, so that its socket's buffer fills.",
            |args| server(ServerStep::PauseReading(milliseconds(args)?))),
        given("the slot moves before XADD {int}", "In the next write. The old owner answers MOVED.",
            |args| fault(WriteFault::SlotMove { at: nth(args)?, answers_ask: false })),
        given("the slot starts to move before XADD {int}", "In the next write. The old owner answers ASK for half a second, then MOVED.",
            |args| fault(WriteFault::SlotMove { at: nth(args)?, answers_ask: true })),
        given("the stream's server is down for the first {int} ms of the write", "It closes its connections and refuses new ones.",
            |args| fault(WriteFault::Outage(milliseconds(args)?))),
        given("an impostor stands in for the first {int} ms of the write", "A server with an untrusted certificate answers, and the sink must send it no command. The write may fail, under --strict too.",
            |args| impostor(Identity::Untrusted, args)),
        given("a server for another host stands in for the first {int} ms of the write", "The same, but the known authority has signed its certificate.",
            |args| impostor(Identity::WrongHost, args)),
        given("replies arrive one byte at a time", "From now on.",
            |_| server(ServerStep::SplitReplies)),
        given("PING is answered with {string}", "A line of RESP, such as \"+OK\" or \"-LOADING wait\".", |args| match reply_line(args)? {
            line if line.starts_with(['+', '-']) => server(ServerStep::PingReply(line)),
            _ => Err("the answer starts with + or -".into()),
        }),
        given("the server never answers", "It accepts connections, and is silent.",
            |_| server(ServerStep::Silence("*"))),
        given("the host accepts connections and reads nothing", "Not even a TLS handshake is answered.",
            |_| declare(Declaration::UnresponsiveHost)),
        given("the server never answers PING", "The server answers the commands before PING.",
            |_| server(ServerStep::Silence("PING"))),
        when("the server closes the idle connections", "The connections are closed normally, not reset, between writes.",
            |_| server(ServerStep::CloseIdle)),
        when("the server goes down", "It closes its connections and refuses new ones.",
            |_| server(ServerStep::Down(None))),
        when("the node of {string} goes down", "The node that holds this stream.",
            |args| server(ServerStep::Down(Some(args.string()?)))),
        when("the server/node comes back", "It accepts connections again.",
            |_| server(ServerStep::Up)),
        when("the slot of {string} moves", "To another node, between writes.",
            |args| server(ServerStep::MoveSlot(args.string()?))),
        when("the slot of {string} starts to move", "Only this stream goes to another node. The slot's owner answers ASK for it, and for new keys.",
            |args| server(ServerStep::StartMove(args.string()?))),
        when("the slot has moved", "Its other streams follow, and its old owner answers MOVED.",
            |_| server(ServerStep::FinishMove)),
    ]
}

#[rustfmt::skip]
fn outcomes() -> Vec<Definition<Action>> {
    vec![
        then("connecting succeeds", "This is expected unless a step says otherwise.",
            |_| declare(Declaration::Connecting(Expectation::Succeeds))),
        then("connecting fails", "The sink reports an error within its command timeout plus 10 s.",
            |_| declare(Declaration::Connecting(Expectation::Fails))),
        then("connecting may fail", "If it does, the scenario's writes are left out.",
            |_| declare(Declaration::Connecting(Expectation::Either))),
        then("the write succeeds", "This is expected unless a step says otherwise.",
            |_| declare(Declaration::Outcome(Expectation::Succeeds))),
        then("the write fails", "The sink reports an error, with any message.",
            |_| declare(Declaration::Outcome(Expectation::Fails))),
        then("the write fails naming {strings}", "The error contains each of these names, in any letter case. One of 1 or 2 characters must be a whole word.",
            |args| match args.strings()? {
                words if words.iter().any(String::is_empty) => Err("an empty word would match every message".into()),
                words => declare(Declaration::ErrorWords(words)),
            }),
        then("the write may fail", "For an open point. Under --strict it must succeed.",
            |_| declare(Declaration::Outcome(Expectation::Either))),
        then("the write fails or succeeds", "Under --strict too. For a fault that may outlast any sink's retries.",
            |_| declare(Declaration::Outcome(Expectation::EitherEvenIfStrict))),
        then("the write goes out in batches of {text}", "Sizes with commas. The tap holds the replies to see each batch whole.", |args| {
            let sizes = args.raw().split(',').map(|size| size.trim().parse().ok().filter(|size| (1..=MAX_ROWS).contains(size)));
            declare(Declaration::Batches(sizes.collect::<Option<_>>().ok_or("expected sizes such as 2, 2, 1")?))
        }),
    ]
}

#[rustfmt::skip]
fn entries() -> Vec<Definition<Action>> {
    vec![
        then("the last entry's field {string} is {text}", "Compared by the column's type. Written as on a golden page, or (absent).", field),
        then("its field {string} is {text}", "The same.", field),
        then("the last entry has no field {string}", "In the flat layout.", no_field),
        then("it has no field {string}", "The same.", no_field),
        then("the last entry's fields are {strings}", "All of their names, in order.",
            |args| check(Assertion::Fields(args.strings()?))),
        then("the last entry's member {string} is {text}", "In the JSON layout: a path such as \"after.age\", and JSON text.", member),
        then("its member {string} is {text}", "The same.", member),
        then("the last entry's member {string} of the field {string} is {text}", "The same, in any field that holds JSON, such as \"_keys\".", member_of_field),
        then("its member {string} of the field {string} is {text}", "The same.", member_of_field),
        then("the last entry's {word} is {text}", "In either layout: op, snapshot, entity, key, keys, ts_ms, source_ts_ms, transaction or before.", metadata),
        then("its {word} is {text}", "The same.", metadata),
        then("that value arrives whole", "The last entry holds the whole text or bytes of the column v, in either layout.",
            |_| check(Assertion::WholeValue)),
        then("the only stream(s) is/are {strings}", "No other key was made.",
            |args| check(Assertion::Streams(args.strings()?))),
        then("nothing is appended", "To any stream.",
            |_| check(Assertion::NothingAppended)),
        then("the stream {string} has {int} entry/entries", "Old entries are not counted.",
            |args| check(Assertion::Length { stream: args.string()?, count: args.int()? })),
        then("the stream {string} holds the row(s) {text}", "By their key \"id\": \"1, maybe 2, truncate, 5 to 9\". After a fault, repeats are allowed as DLV-5 says.",
            |args| check(Assertion::Rows { stream: args.string()?, rows: rows(args.raw())? })),
        then("the stream {string} keeps the old entry {string}", "The entry is found by its id.",
            |args| check(Assertion::OldEntry { stream: args.string()?, id: entry_id(args)?, is_kept: true })),
        then("the stream {string} has lost the old entry {string}", "The entry is found by its id.",
            |args| check(Assertion::OldEntry { stream: args.string()?, id: entry_id(args)?, is_kept: false })),
        then("the streams {strings} are on different nodes", "Each stream is on its own node of the cluster.",
            |args| check(Assertion::DifferentNodes(args.strings()?))),
        then("the streams match the golden file", "Every stream, entry and field.",
            |_| check(Assertion::Golden)),
        then("the streams match the reference encoder", "The same comparison, for a scenario whose page would be too long to read. No page is stored.",
            |_| check(Assertion::Encoder)),
    ]
}

#[rustfmt::skip]
fn wire() -> Vec<Definition<Action>> {
    vec![
        then("no XADD carries a trim clause", "Checked on the commands that the tap recorded.",
            |_| on_wire(CommandAssertion::Trim(None))),
        then("every XADD carries MAXLEN {word} {int}", "The operator is ~, or = for exact trimming, which a sink may leave out.",
            |args| trim(args, false)),
        then("every XADD carries MINID {word} for {int} second(s) before its write", "Or 0-0, if that is before 1970.",
            |args| trim(args, true)),
        then("the sink has sent PING", "On any connection.",
            |_| on_wire(CommandAssertion::Pinged)),
        then("no username or password is sent", "By AUTH or HELLO.",
            |_| on_wire(CommandAssertion::NoCredentials)),
        then("every XADD comes from the user {string}", "By AUTH or HELLO on its connection.",
            |args| on_wire(CommandAssertion::User(args.string()?))),
        then("every XADD comes from a connection named {string}", "By CLIENT SETNAME or HELLO.",
            |args| on_wire(CommandAssertion::Name(Some(args.string()?)))),
        then("every XADD comes from a connection with no name", "Other connections are not judged.",
            |_| on_wire(CommandAssertion::Name(None))),
        then("every XADD goes to database {int}", "By SELECT on its connection.",
            |args| on_wire(CommandAssertion::Database(args.int()?))),
    ]
}

fn declare(declaration: Declaration) -> Read {
    Ok(Action::Declare(declaration))
}

fn server(step: ServerStep) -> Read {
    Ok(Action::Server(step))
}

fn fault(fault: WriteFault) -> Read {
    declare(Declaration::Fault(fault))
}

fn impostor(identity: Identity, args: &mut Args<'_>) -> Read {
    fault(WriteFault::UntrustedServer(Impostor { identity, time: milliseconds(args)? }))
}

fn check(check: Assertion) -> Read {
    Ok(Action::Assertion(check))
}

fn on_wire(wire: CommandAssertion) -> Read {
    check(Assertion::Wire(wire))
}

fn send(args: &mut Args<'_>, ops: &[&'static str]) -> Read {
    Ok(Action::Send(Source::Changes(changes::read(args.table()?, ops)?)))
}

fn table(args: &mut Args<'_>, members: Members) -> Result<NamedValues, Problem> {
    let read = |(line, name, value)| setup::member(members, name, value).map_err(|cause| Problem::at(line, cause));
    args.pairs()?.into_iter().map(read).collect()
}

fn one(args: &mut Args<'_>, members: Members) -> Result<NamedValues, Problem> {
    Ok(vec![setup::member(members, &args.string()?, args.raw())?])
}

fn present(given: NamedValues) -> Map<String, Value> {
    given.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect()
}

fn last_of(count: usize) -> Seeds {
    Seeds::Listed([vec![Seed::Dead; count - 1], vec![Seed::Live]].concat())
}

fn seeds(written: &str) -> Result<Seeds, Problem> {
    let kinds = [("live", Seed::Live), ("dead", Seed::Dead), ("silent", Seed::Silent)];
    let read = |word: &str| {
        let kind = kinds.iter().find(|(name, _)| *name == word).map(|(_, kind)| *kind);
        kind.ok_or_else(|| unknown("kind of seed", word, kinds.map(|(name, _)| name)))
    };
    let seeds = written.split(',').map(|word| read(word.trim())).collect::<Result<Vec<_>, _>>()?;
    match seeds.iter().filter(|seed| **seed == Seed::Live).count() {
        1 if (2..=100).contains(&seeds.len()) => Ok(Seeds::Listed(seeds)),
        _ => Err("name from 2 to 100 seeds, of which one is live".into()),
    }
}

fn nth(args: &mut Args<'_>) -> Result<usize, Problem> {
    args.int_in(1..=MAX_ROWS)
}

fn milliseconds(args: &mut Args<'_>) -> Result<Duration, Problem> {
    Ok(Duration::from_millis(args.int_in(1..=120_000)? as u64))
}

fn reply_line(args: &mut Args<'_>) -> Result<String, Problem> {
    Some(args.string()?)
        .filter(|line| !line.is_empty() && !line.contains(['\r', '\n']))
        .ok_or("a reply is one line".into())
}

fn entry_id(args: &mut Args<'_>) -> Result<String, Problem> {
    let id = args.string()?;
    let is_valid =
        id.split_once('-').is_some_and(|(ms, sequence)| ms.parse::<u64>().is_ok() && sequence.parse::<u64>().is_ok());
    if is_valid { Ok(id) } else { Err("an entry's id is written like \"1000-0\"".into()) }
}

fn expected(written: &str, read: fn(&str) -> Result<Expected, String>) -> Result<Expected, Problem> {
    Ok(if written == ABSENT { Expected::absent() } else { read(written)? })
}

fn field(args: &mut Args<'_>) -> Read {
    check(Assertion::Field(args.string()?, expected(args.raw(), Expected::read_flat)?))
}

fn no_field(args: &mut Args<'_>) -> Read {
    check(Assertion::Field(args.string()?, Expected::absent()))
}

fn member(args: &mut Args<'_>) -> Read {
    check(Assertion::Member(args.string()?, expected(args.raw(), Expected::read_json)?))
}

fn member_of_field(args: &mut Args<'_>) -> Read {
    let path = args.string()?;
    let field = args.string()?;
    check(Assertion::MemberOfField { field, path, expected: expected(args.raw(), Expected::read_json)? })
}

fn metadata(args: &mut Args<'_>) -> Read {
    let (written, names) = (args.raw(), &METADATA[..METADATA.len() - 1]);
    let name = names
        .iter()
        .find(|name| **name == written)
        .ok_or_else(|| unknown("metadata", written, names.iter().copied()))?;
    check(Assertion::Metadata(name, expected(args.raw(), Expected::read_flat)?))
}

fn trim(args: &mut Args<'_>, by_age: bool) -> Read {
    let approximate = match args.raw() {
        "~" => true,
        "=" => false,
        _ => return Err("the operator is ~ or =".into()),
    };
    on_wire(CommandAssertion::Trim(Some(Trim { by_age, approximate, number: args.int()? })))
}

fn rows(written: &str) -> Result<Vec<(String, bool)>, Problem> {
    let mut rows = Vec::new();
    for item in written.split(',').map(str::trim) {
        let (item, is_optional) = item.strip_prefix("maybe ").map_or((item, false), |item| (item, true));
        let (first, last) = item.split_once(" to ").unwrap_or((item, item));
        match (first.parse::<u32>(), last.parse::<u32>()) {
            (Ok(first), Ok(last)) if first <= last && (last - first) as usize + rows.len() <= MAX_ROWS => {
                rows.extend((first..=last).map(|id| (id.to_string(), is_optional)));
            }
            _ if item == "truncate" => rows.push((item.to_owned(), is_optional)),
            _ => return Err("expected rows such as: 1, maybe 2, truncate, 5 to 9".into()),
        }
    }
    Ok(rows)
}
