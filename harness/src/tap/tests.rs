//! The tap between a raw socket and the simulator: its faults must be fair, and no subject may exhaust it.

use std::time::{Duration, Instant};

use futures_util::FutureExt;
use rstest::rstest;
use sinkcheck_reference::sim::Simulator;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use super::*;

fn start() -> (Tap, Simulator) {
    let simulator = Simulator::start().unwrap();
    (Tap::start(Arc::new(Endpoint::new("127.0.0.1", simulator.address().port()))).unwrap(), simulator)
}

struct Client(BufReader<TcpStream>);

impl Client {
    async fn new(tap: &Tap) -> Self {
        Self(BufReader::new(TcpStream::connect(tap.address()).await.unwrap()))
    }

    /// Sends an `RPUSH` for each value, in one piece. Each reply is the list's length.
    async fn push(&mut self, values: &[&str]) {
        let commands: String = values.iter().map(|value| format!("RPUSH list {value}\r\n")).collect();
        self.0.write_all(commands.as_bytes()).await.unwrap();
    }

    async fn lines(&mut self, count: usize) -> String {
        let mut text = String::new();
        for _ in 0..count {
            self.0.read_line(&mut text).await.unwrap();
        }
        text.replace("\r\n", " ")
    }

    /// A reset would be an error here.
    async fn rest(&mut self) -> String {
        let mut text = String::new();
        self.0.read_to_string(&mut text).await.unwrap();
        text.replace("\r\n", " ")
    }
}

#[tokio::test]
async fn a_cut_is_an_orderly_close_that_drains_its_input() {
    let (tap, _server) = start();
    tap.inject(Rule::at(2, "rpush", Effect::CutBefore));
    let mut client = Client::new(&tap).await;
    client.push(&["a", "b", "c"]).await;
    assert_eq!(client.rest().await, ":1 ");
    client.push(&["d"]).await;
    tap.until(|commands| commands.len() == 4).await;
    assert_eq!(client.rest().await, "");
    let mut next = Client::new(&tap).await;
    next.push(&["e"]).await;
    assert_eq!(next.lines(1).await, ":2 ");
}

#[tokio::test]
async fn a_cut_after_a_command_applies_it_and_loses_the_replies() {
    let (tap, _server) = start();
    tap.inject(Rule::at(2, "RPUSH", Effect::CutAfter));
    let mut client = Client::new(&tap).await;
    client.push(&["a", "b", "c"]).await;
    assert_eq!(client.rest().await, "");
    assert_eq!(tap.commands().iter().map(Command::succeeded).collect::<Vec<_>>(), [true, true, false]);
}

#[tokio::test]
async fn an_injected_reply_keeps_its_place() {
    let (tap, _server) = start();
    tap.inject(Rule::at(2, "RPUSH", Effect::Reply("-OOM no".into())));
    let mut client = Client::new(&tap).await;
    client.push(&["a", "b", "c"]).await;
    assert_eq!(client.lines(3).await, ":1 -OOM no :2 ");
}

#[tokio::test]
async fn a_retry_on_the_stalled_connection_lets_what_was_held_go_first() {
    let (tap, _server) = start();
    tap.inject(Rule::at(2, "RPUSH", Effect::Stall { applied: false }));
    let mut client = Client::new(&tap).await;
    client.push(&["a:1700000000000", "b", "c"]).await;
    assert_eq!(client.lines(1).await, ":1 ");
    assert_eq!(tap.commands()[1].fate, Fate::Withheld);
    client.push(&["a:1700000001234"]).await;
    assert_eq!(client.lines(3).await, ":2 :3 :4 ");
}

#[tokio::test]
async fn a_retry_on_another_connection_closes_the_stalled_one() {
    let (tap, _server) = start();
    tap.inject(Rule::at(1, "RPUSH", Effect::Stall { applied: false }));
    let (mut stalled, mut other) = (Client::new(&tap).await, Client::new(&tap).await);
    stalled.push(&["a", "b"]).await;
    tap.until(|commands| commands.len() == 2).await;
    other.push(&["a", "b"]).await;
    assert_eq!((other.lines(2).await.as_str(), stalled.rest().await.as_str()), (":1 :2 ", ""));
}

#[tokio::test]
async fn a_tap_that_is_down_refuses_connections_and_keeps_its_port() {
    let (tap, _server) = start();
    tap.go_down().await.unwrap();
    assert_eq!(TcpStream::connect(tap.address()).await.unwrap_err().kind(), io::ErrorKind::ConnectionRefused);
    tap.come_up().unwrap();
    let mut client = Client::new(&tap).await;
    client.push(&["a"]).await;
    assert_eq!(client.lines(1).await, ":1 ");
}

#[tokio::test]
async fn bytes_that_are_not_resp_get_an_error_and_a_close() {
    let (tap, _server) = start();
    let mut client = Client::new(&tap).await;
    client.0.write_all(b"\x16\x03\x01\x02\x00").await.unwrap();
    assert!(client.rest().await.starts_with("-ERR Protocol error"));
    assert!(trace([&tap].into_iter(), Focus::Ends)[0].contains("not RESP"));
}

#[test]
fn a_subject_that_never_reads_or_never_stops_meets_a_limit() {
    let mut state = State::default();
    let id = state.open();
    let megabyte = [b"$1048576\r\n", &vec![b'x'; 1 << 20][..], b"\r\n"].concat();
    for _ in 0..4 {
        assert!(state.links[&id].can_take_replies());
        state.on_client_bytes(id, b"GET big\r\n");
        state.on_server_bytes(id, &megabyte);
    }
    assert!(!state.links[&id].can_take_replies());

    state.on_client_bytes(id, b"*1000000\r\n");
    (0..256).for_each(|_| state.on_client_bytes(id, &megabyte));
    assert!(state.links[&id].is_closed() && state.exceeded_limit.unwrap().contains("more than 256 MiB"));
}

#[tokio::test]
async fn a_trace_hides_passwords() {
    let (tap, _server) = start();
    let mut client = Client::new(&tap).await;
    client.0.write_all(b"AUTH hunter2\r\nauth app hunter2\r\nHELLO 3 AUTH app hunter2 SETNAME me\r\n").await.unwrap();
    client.lines(3).await;
    let trace = trace([&tap].into_iter(), Focus::Ends).join("\n");
    assert!(trace.contains("HELLO 3 AUTH app (hidden) SETNAME me") && !trace.contains("hunter2"), "{trace}");
}

/// Each case ends with an `RPUSH`, whose reply must be known as its own.
#[rstest]
#[case::resp3("HELLO 3|SUBSCRIBE a b|PUBLISH a x|RPUSH words message a|LRANGE words 0 -1")]
#[case::by_name("SUBSCRIBE a b|PING|UNSUBSCRIBE b a")]
#[case::all_at_once("SUBSCRIBE a b a|PSUBSCRIBE c*|UNSUBSCRIBE|PUNSUBSCRIBE|UNSUBSCRIBE")]
#[case::reset("SUBSCRIBE a|RESET|RPUSH words message a|LRANGE words 0 -1")]
#[case::refused("SUBSCRIBE")]
#[tokio::test]
async fn replies_are_paired_through_subscriptions(#[case] commands: &str) {
    let (tap, _server) = start();
    let mut client = Client::new(&tap).await;
    client.0.write_all(format!("{}\r\nRPUSH list a b c\r\n", commands.replace('|', "\r\n")).as_bytes()).await.unwrap();
    let mut line = String::new();
    while line != ":3\r\n" || tap.commands().last().is_none_or(|last| last.answered.is_none()) {
        line.clear();
        let read = tokio::time::timeout(std::time::Duration::from_secs(10), client.0.read_line(&mut line));
        read.await.expect("the tap has lost track").unwrap();
    }
    let commands = tap.commands();
    assert!(commands.iter().all(|command| command.answered.is_some()));
    assert_eq!(commands.last().unwrap().reply.as_deref(), Some(&b":3\r\n"[..]));
}

#[test]
fn messages_and_replies_that_are_switched_off_answer_nothing() {
    let mut state = State::default();
    let id = state.open();
    state.on_client_bytes(id, b"CLIENT REPLY SKIP\r\nGET a\r\nGET b\r\nSUBSCRIBE a\r\nPING\r\n");
    // The first reply is to the tap's own `CLIENT REPLY ON`.
    state.on_server_bytes(id, b"+OK\r\n$1\r\nb\r\n*3\r\n$9\r\nsubscribe\r\n$1\r\na\r\n:1\r\n");
    state.on_server_bytes(id, b"*3\r\n$7\r\nmessage\r\n$1\r\na\r\n$1\r\nx\r\n");
    let answered: Vec<_> = state.log.iter().map(|command| command.reply.is_some()).collect();
    assert_eq!(answered, [false, false, true, true, false]);
}

#[tokio::test]
async fn a_fault_that_never_fired_is_remembered_after_it_is_cleared() {
    let (tap, _server) = start();
    let plan = SharedPlan::of([&tap].into_iter());
    tap.inject(Rule::at(1, "RPUSH", Effect::Reply("-OOM no".into())));
    tap.inject(Rule::at(1, "LPUSH", Effect::CutBefore).optional());
    let mut client = Client::new(&tap).await;
    client.push(&["a"]).await;
    client.lines(1).await;
    assert_eq!(plan.missed(), None);
    tap.inject(Rule::at(99, "RPUSH", Effect::CutBefore));
    tap.heal();
    assert_eq!(plan.missed().unwrap().name, "the cut before RPUSH 99");
}

impl Client {
    /// Sends inline commands, which have `|` between them, in one piece.
    async fn send(&mut self, commands: &str) {
        self.0.write_all(format!("{}\r\n", commands.replace('|', "\r\n")).as_bytes()).await.unwrap();
    }
}

async fn until_applied(tap: &Tap, count: usize) {
    tap.until(|commands| commands.iter().filter(|command| command.succeeded()).count() == count).await;
}

fn delivered(tap: &Tap) -> usize {
    tap.commands().iter().filter(|command| command.answered.is_some()).count()
}

#[rstest]
#[case::plain("RPUSH list a|RPUSH list b|RPUSH list c|QUIT", ":2 :3 +OK ")]
#[case::in_a_transaction("MULTI|RPUSH list a|EXEC|QUIT", "+QUEUED *1 :1 +OK ")]
#[tokio::test]
async fn a_late_reply_holds_back_only_the_replies_of_its_connection(#[case] commands: &str, #[case] late: &str) {
    let (tap, _server) = start();
    let fired = tap.inject_and_watch(Rule::at(2, "*", Effect::LateReply));
    let mut client = Client::new(&tap).await;
    client.send(commands).await;
    fired.await;
    until_applied(&tap, 4).await;
    tap.settled().await;
    client.lines(1).await;
    let mut other = Client::new(&tap).await;
    other.send("EXISTS list").await;
    assert_eq!(other.lines(1).await, ":1 ");
    assert_eq!(delivered(&tap), 2);
    tap.heal();
    assert_eq!(client.rest().await, late);
}

#[tokio::test]
async fn slow_replies_wait_together_and_come_before_a_cut() {
    let (tap, _server) = start();
    let delay = Duration::from_millis(200);
    tap.inject(Rule::at_every("*", Effect::SlowReply(delay)));
    tap.inject(Rule::at(101, "RPUSH", Effect::CutBefore));
    let mut client = Client::new(&tap).await;
    let began = Instant::now();
    client.push(&["a"; 101]).await;
    assert_eq!(client.lines(1).await, ":1 ");
    assert!(began.elapsed() >= delay);
    assert!(client.rest().await.ends_with(":99 :100 "));
    assert!(began.elapsed() < delay * 50);
}

#[tokio::test]
async fn healing_ends_the_wait_of_a_slow_reply() {
    let (tap, _server) = start();
    tap.inject(Rule::at_every("*", Effect::SlowReply(Duration::from_secs(3600))));
    let mut client = Client::new(&tap).await;
    client.push(&["a"]).await;
    until_applied(&tap, 1).await;
    assert_eq!(delivered(&tap), 0);
    tap.heal();
    client.push(&["b"]).await;
    assert_eq!(client.lines(2).await, ":1 :2 ");
}

#[test]
fn a_tap_that_forgets_takes_any_number_of_connections_and_wakes_only_the_one_in_use() {
    let mut state = State::default();
    state.forgetting = Some(history::Forgetting::default());
    let ids = Vec::from_iter((0..20_000).map(|_| state.open()));
    let idle = state.links[&ids[0]].waker.clone();
    let woken = idle.notified();
    for id in &ids[1..] {
        state.on_client_bytes(*id, b"PING\r\n");
        assert!(!state.is_settled());
        state.on_server_bytes(*id, b"+PONG\r\n");
        assert!(state.is_settled());
    }
    assert!(woken.now_or_never().is_none());
    assert_eq!(state.exceeded_limit, None);
}

#[rstest]
#[case::by_a_step(Rule::at(2, "RPUSH", Effect::Reply("-OOM no".into())))]
#[case::by_a_sweep(ScheduleRun::new("error@3".parse().unwrap()).rule().unwrap())]
#[case::at_exec(Rule::at(1, "EXEC", Effect::Reply("-OOM no".into())))]
#[case::on_the_users_server(Rule::forbid(&["RPUSH list b"]))]
#[tokio::test]
async fn an_invented_error_aborts_the_transaction(#[case] rule: Rule) {
    let (tap, _server) = start();
    tap.inject(rule);
    let mut client = Client::new(&tap).await;
    client.send("MULTI|RPUSH list a|RPUSH list b|EXEC|LLEN list").await;
    client.lines(3).await;
    assert!(client.lines(1).await.starts_with("-EXECABORT Transaction discarded because of"));
    assert_eq!(client.lines(1).await, ":0 ");
}

#[tokio::test]
async fn a_quoted_inline_command_is_read_as_redis_reads_it() {
    let (tap, _server) = start();
    tap.inject(Rule::forbid(&["FLUSHALL"]));
    let mut client = Client::new(&tap).await;
    client.send(r#""RPUSH" list 'a b'|FLUSH"\x41LL"|ECHO "open"#).await;
    let replies = client.rest().await;
    assert!(replies.starts_with(":1 -NOPERM") && replies.ends_with("unbalanced quotes in request "), "{replies}");
    assert_eq!(tap.commands()[0].args, ["RPUSH", "list", "a b"]);
}

#[tokio::test]
async fn traffic_goes_on_after_it_has_filled_the_queues() {
    let (tap, _server) = start();
    let fired = tap.inject_and_watch(Rule::at(1, "ECHO", Effect::LateReply));
    let mut client = Client::new(&tap).await;
    let echo = redis::cmd("ECHO").arg("x".repeat(5 << 20)).get_packed_command();
    client.0.write_all(&echo.repeat(3)).await.unwrap();
    client.send("QUIT").await;
    fired.await;
    tap.shared.wait(|state| state.links.values().any(|link| !link.can_take_replies()).then_some(())).await;
    tap.heal();
    let replies = client.rest().await;
    assert!(replies.len() > 15 << 20 && replies.ends_with("x +OK "));
}

#[rstest]
#[case::the_first_error(None, 50)]
#[case::a_chosen_command(Some(80), 80)]
fn a_long_trace_shows_the_commands_around_its_focus(#[case] chosen: Option<usize>, #[case] centre: usize) {
    let mut commands = Vec::new();
    for number in 0..200 {
        let command = Command::new(1, vec!["ECHO".into(), number.to_string().into()]);
        let reply = Some(if number == 50 { "-OOM\r\n".into() } else { "+OK\r\n".into() });
        commands.push(Command { fate: Fate::Forwarded, reply, answered: Some(tick()), ..command });
    }
    let focus = chosen.map_or(Focus::FirstTrouble, |number| Focus::At(commands[number].arrived));
    let lines = record::trace(&commands, &[], focus);
    assert_eq!(lines[0], format!("... ({} more)", centre - 5));
    assert!(lines[6].starts_with(&format!("#1 ECHO {centre} ")), "{lines:?}");
    assert_eq!(lines[26], format!("... ({} more)", 177 - centre));
    assert_eq!(lines[27..], ["#1 ECHO 197 -> OK", "#1 ECHO 198 -> OK", "#1 ECHO 199 -> OK"]);
}
