//! The wording of each step, and how its arguments are read into an [`Action`].

use std::ops::RangeInclusive;

use super::action::{
    Action, Arrival, Event, Expected, Keys, ListCheck, Order, PushFault, RelayCheck, SOURCE, Setup, StatusCounts,
};
use crate::contract::Problem;
use crate::contract::shared::faults::error_reply;
use crate::contract::vocabulary::{Args, Definition, given, then, when};
use crate::model::unescape::read_text;
use crate::model::wording::unknown;
use crate::system::processes::Signal;
use crate::tap::Effect;

const MAX_PACKAGES: usize = 100_000;
const MAX_BYTES: usize = 16 << 20;
const MAX_SECONDS: usize = 600;

#[rustfmt::skip]
const ROOT_KEYS: &[&str] = &[
    "channel", "children", "mode", "filter", "filter_until", "filter_limit", "filter_replace",
    "ordering", "ordering_buffer_time", "ordering_limit",
];
#[rustfmt::skip]
const CLIENT_KEYS: &[&str] = &[
    "channel", "filter", "filter_until", "filter_limit", "filter_replace",
    "timelimit", "checklimit", "softlimit", "hardlimit", "deleteblock",
];

pub(super) fn all() -> Vec<Definition<Action>> {
    [setups(), events(), checks()].into_iter().flatten().collect()
}

fn setups() -> Vec<Definition<Action>> {
    use Action::Given;
    vec![
        given(
            "the file has",
            "A table of root keys; an empty cell leaves one out. The default is a replicant with one worker, on \
             the list \"source\".",
            |args| Ok(Given(Setup::Keys { list: SOURCE.into(), keys: keys(args, ROOT_KEYS)? })),
        ),
        given(
            "the client(s) {strings}",
            "Clients with no filter or limit. A client's list has its name, unless `channel` is set.",
            |args| Ok(Given(Setup::Clients { names: args.strings()?, keys: Keys::new() })),
        ),
        given("the client {string} with", "A client, with a table of its keys.", |args| {
            Ok(Given(Setup::Clients { names: vec![args.string()?], keys: keys(args, CLIENT_KEYS)? }))
        }),
        given("{string} has", "A table of more keys for a client.", |args| {
            Ok(Given(Setup::Keys { list: args.string()?, keys: keys(args, CLIENT_KEYS)? }))
        }),
        given("{string} is on a server of its own", "Otherwise a client is on the source's server.", |args| {
            Ok(Given(Setup::SeparateServer(args.string()?)))
        }),
        given(
            "the server of {string} asks for the password {string}",
            "The file gives it for each list on that server.",
            |args| Ok(Given(Setup::Password { list: args.string()?, password: args.string()? })),
        ),
        given(
            "the server of {string} speaks only TLS",
            "The file has `ssl: true` for each list on that server.",
            |args| Ok(Given(Setup::Tls(args.string()?))),
        ),
        given("the file names a pid file", "It is in a temporary folder.", |_| Ok(Given(Setup::PidFile))),
        given("the file names a status file", "It is in a temporary folder.", |_| Ok(Given(Setup::StatusFile))),
        given(
            "the file is",
            "The whole file as a text block, with {host} and {port} for the server's and {folder} for a temporary \
             folder. Steps then name lists by their keys.",
            |args| Ok(Given(Setup::Text(Some(args.docstring()?.to_owned())))),
        ),
        given("the file does not exist", "The relay gets a path with nothing there.", |_| Ok(Given(Setup::Text(None)))),
        given("{string} already holds {int} package(s)", "They are old-1, old-2 and so on.", |args| {
            Ok(Action::When(Event::Fill { list: args.string()?, count: count(args)? }))
        }),
    ]
}

fn events() -> Vec<Definition<Action>> {
    use Action::When;
    vec![
        when("the relay starts", "Waits until it has sent the source's server a command.", |_| Ok(When(Event::Start))),
        when("the relay is tried on the file", "With a package in the source. Waits until it ends.", |_| {
            Ok(When(Event::Try))
        }),
        when("{strings} arrive(s)", "One push to the source's tail. \\xNN is any byte.", |args| {
            Ok(When(Event::Arrive(Arrival::Packages(args.byte_strings()?))))
        }),
        when("{int} package(s) arrive(s)", "They are p1, p2 and so on, counted through the scenario.", |args| {
            Ok(When(Event::Arrive(Arrival::Numbered { count: count(args)? })))
        }),
        when("a package of {int} bytes arrives", "It consists of letters.", |args| {
            Ok(When(Event::Arrive(Arrival::Large { bytes: args.int_in(1..=MAX_BYTES)? })))
        }),
        when("the relay has taken them", "Waits until the source is empty.", |_| Ok(When(Event::Taken))),
        when("someone else pushes {int} package(s) to {string}", "They are old-1, old-2 and so on.", |args| {
            Ok(When(Event::Fill { count: count(args)?, list: args.string()? }))
        }),
        when("a consumer takes {int} package(s) from {string}", "From the head.", |args| {
            Ok(When(Event::Consume { count: count(args)?, list: args.string()? }))
        }),
        when("{int} second(s) pass/passes", "By the real clock.", |args| {
            Ok(When(Event::Pause { seconds: args.int_in(1..=MAX_SECONDS)? }))
        }),
        when("the time limit passes", "The longest `timelimit`, and the one second more that is allowed.", |_| {
            Ok(When(Event::TimeLimit))
        }),
        when("the relay gets {word}", "SIGINT, SIGTERM or SIGKILL. Waits until it ends.", |args| {
            Ok(When(Event::Signal(signal(args.raw())?)))
        }),
        when("the next push to {string} is cut off", "The connection closes, and the push is not applied.", |args| {
            next_push(args, PushFault::Tap(Effect::CutBefore))
        }),
        when("the next push to {string} loses its reply", "The push is applied, and the connection closes.", |args| {
            next_push(args, PushFault::Tap(Effect::CutAfter))
        }),
        when(
            "the next push to {string} is answered with {string}",
            "An error reply; the push is not applied.",
            |args| {
                let list = args.string()?;
                let error = args.string()?;
                Ok(When(Event::NextPush { list, fault: PushFault::Tap(error_reply(&error)) }))
            },
        ),
        when(
            "the next push to {string} meets a restart",
            "The push is lost, and the server refuses connections for a second.",
            |args| next_push(args, PushFault::Restart),
        ),
        when("the next push to {string} meets SIGKILL", "The push is lost, and the relay is killed.", |args| {
            next_push(args, PushFault::Kill)
        }),
    ]
}

fn checks() -> Vec<Definition<Action>> {
    use Action::Then;
    vec![
        then(
            "{string} holds {strings}",
            "Exactly these packages, in this order. Each step on lists also waits for the source to be empty.",
            |args| Ok(list(args.string()?, Expected::Exactly(args.byte_strings()?))),
        ),
        then("{string} holds nothing", "The list is empty.", |args| {
            Ok(list(args.string()?, Expected::Exactly(Vec::new())))
        }),
        then("{string} holds {int} package(s)", "Its length.", |args| {
            Ok(list(args.string()?, Expected::Length(count(args)?)))
        }),
        then("{string} ends with {strings}", "Earlier packages are not checked.", |args| {
            Ok(list(args.string()?, Expected::EndsWith(args.byte_strings()?)))
        }),
        then("{string} holds every package", "All packages that have arrived, once each and in order.", |args| {
            Ok(list(args.string()?, Expected::Every(Order::Kept)))
        }),
        then("{string} holds every package, in any order", "Once each.", |args| {
            Ok(list(args.string()?, Expected::Every(Order::Any)))
        }),
        then(
            "{string} holds every package, perhaps with repeats",
            "They are a subsequence of the list, which holds nothing else.",
            |args| Ok(list(args.string()?, Expected::Every(Order::KeptWithRepeats))),
        ),
        then(
            "{string} holds the first {int} to {int} packages",
            "A prefix of the packages that have arrived.",
            |args| Ok(list(args.string()?, Expected::First(range(args, MAX_PACKAGES)?))),
        ),
        then(
            "{string} holds the last {int} to {int} packages",
            "A suffix of the packages that have arrived.",
            |args| Ok(list(args.string()?, Expected::Last(range(args, MAX_PACKAGES)?))),
        ),
        then(
            "{strings} share every package evenly",
            "Once each, and the lengths differ by no more than there are workers.",
            |args| Ok(lists(args.strings()?, Expected::Every(Order::Even))),
        ),
        then(
            "{strings} share every package, perhaps with repeats",
            "Each package is in at least one of the lists.",
            |args| Ok(lists(args.strings()?, Expected::Every(Order::AnyWithRepeats))),
        ),
        then(
            "{string} gets its first package after {int} to {int} seconds",
            "Counted from the first arrival.",
            |args| Ok(Then(RelayCheck::FirstPackage { list: args.string()?, seconds: range(args, MAX_SECONDS)? })),
        ),
        then("the lists match the golden file", "The source's list and every client's list.", |_| {
            Ok(Then(RelayCheck::Golden))
        }),
        then(
            "it ends and has moved nothing",
            "After it was tried on the file. The exit status is not checked.",
            |_| Ok(Then(RelayCheck::Refused)),
        ),
        then("it has printed a message, and its status is not 0", "On stdout or stderr.", |_| {
            Ok(Then(RelayCheck::PrintedError))
        }),
        then("it exits with 0", "After a signal.", |_| Ok(Then(RelayCheck::ExitedWithZero))),
        then("the pid file holds the relay's process id", "Or the id of a process that the relay started.", |_| {
            Ok(Then(RelayCheck::PidFileHolds))
        }),
        then("the pid file is gone", "After a signal.", |_| Ok(Then(RelayCheck::PidFileGone))),
        then(
            "the status file counts {int} in, {int} out, {int} dropped and {int} deleted",
            "Waits for rewrites until their counts add up to these, and judges their rates and timing.",
            |args| Ok(Then(RelayCheck::Status(status_counts(args)?))),
        ),
    ]
}

fn keys(args: &mut Args<'_>, known: &[&str]) -> Result<Keys, Problem> {
    let mut keys = Keys::new();
    for (line, key, value) in args.pairs()? {
        if !known.contains(&key) {
            return Err(Problem::at(line, unknown("key", key, known.iter().copied())));
        }
        if !value.is_empty() {
            keys.insert(key.to_owned(), read_text(value).map_err(|cause| Problem::at(line, cause))?);
        }
    }
    Ok(keys)
}

fn count(args: &mut Args<'_>) -> Result<usize, Problem> {
    args.int_in(1..=MAX_PACKAGES)
}

fn range(args: &mut Args<'_>, most: usize) -> Result<RangeInclusive<usize>, Problem> {
    let start = args.int_in(0..=most)?;
    Ok(start..=args.int_in(start..=most)?)
}

fn next_push(args: &mut Args<'_>, fault: PushFault) -> Result<Action, Problem> {
    Ok(Action::When(Event::NextPush { list: args.string()?, fault }))
}

fn signal(name: &str) -> Result<Signal, String> {
    match name {
        "SIGINT" => Ok(Signal::Interrupt),
        "SIGTERM" => Ok(Signal::Terminate),
        "SIGKILL" => Ok(Signal::Kill),
        _ => Err(unknown("signal", name, ["SIGINT", "SIGTERM", "SIGKILL"])),
    }
}

fn status_counts(args: &mut Args<'_>) -> Result<StatusCounts, Problem> {
    Ok(StatusCounts { incoming: args.int()?, outgoing: args.int()?, dropped: args.int()?, deleted: args.int()? })
}

fn list(name: String, expected: Expected) -> Action {
    lists(vec![name], expected)
}

fn lists(names: Vec<String>, expected: Expected) -> Action {
    Action::Then(RelayCheck::Lists(ListCheck { names, expected }))
}
