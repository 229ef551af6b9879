//! The ways in which real programs lay events out.

use super::{Element, Scene, Write, to_stream};

fn uuid(number: usize) -> String {
    let mut random = fastrand::Rng::with_seed(number as u64);
    let mut group = |length| String::from_iter((0..length).map(|_| random.digit(16)));
    [group(8), group(4), group(4), group(4), group(12)].join("-")
}

fn rq_body(scene: &mut Scene, number: usize, token: &str) {
    let key = format!("rq:job:{}", uuid(number));
    *scene.elements("set", "rq:queues") = vec![Element::Value("rq:queue:default".into())];
    scene.elements("hash", &key).clear();
    scene.add_fields("hash", &key, &["description", token]);
    scene.add_fields("hash", &key, &["status", "queued"]);
}

fn rq_id(scene: &mut Scene, number: usize, _: &str) {
    scene.add("list", "rq:queue:default", uuid(number));
}

fn set_string(scene: &mut Scene, key: &str, token: &str) {
    *scene.elements("string", key) = vec![Element::Value(token.into())];
}

fn dramatiq_body(scene: &mut Scene, number: usize, token: &str) {
    let element = Element::Fields(vec![uuid(number).into(), token.into()]);
    scene.elements("hash", "dramatiq:default.msgs").retain(|old| *old != element);
    scene.elements("hash", "dramatiq:default.msgs").push(element);
}

fn bull_body(scene: &mut Scene, number: usize, token: &str) {
    let key = format!("bull:jobs:{}", number + 1);
    scene.elements("hash", &key).clear();
    scene.add_fields("hash", &key, &["data", token]);
    scene.add_fields("hash", &key, &["priority", "1"]);
}

fn bull_id(scene: &mut Scene, number: usize, _: &str) {
    let id = (number + 1).to_string();
    scene.elements("list", "bull:jobs:wait").insert(0, Element::Value(id.clone().into()));
    scene.add_fields("stream", "bull:jobs:events", &["event", "added", "jobId", &id, "attempt", "1"]);
    scene.add_fields("stream", "bull:jobs:events", &["event", "waiting", "jobId", &id]);
}

fn letters(number: usize) -> String {
    let mut random = fastrand::Rng::with_seed(number as u64);
    String::from_iter((0..10).map(|_| random.lowercase()))
}

/// An event takes two writes. The second puts it where a consumer finds it.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub(super) name: &'static str,
    pub(super) first: Write,
    pub(super) second: Write,
    pub(super) both: Write,
}

macro_rules! layout {
    ($name:literal, $first:expr, $second:expr) => {{
        const FIRST: Write = $first;
        const SECOND: Write = $second;
        let both: Write = |scene, number, token| {
            FIRST(scene, number, token);
            SECOND(scene, number, token);
        };
        Layout { name: $name, first: FIRST, second: SECOND, both }
    }};
}

pub(super) const RQ: Layout = layout!("RQ", rq_body, rq_id);

pub(super) const ALL: [Layout; 13] = [
    RQ,
    layout!("Dramatiq", dramatiq_body, |scene, number, _| scene.add("list", "dramatiq:default", uuid(number))),
    layout!("BullMQ", bull_body, bull_id),
    layout!(
        "arq",
        |scene, number, token| set_string(scene, &format!("arq:job:{}", uuid(number)), token),
        |scene, number, _| { scene.add("zset", "arq:queue", uuid(number)) }
    ),
    layout!(
        "SAQ",
        |scene, number, token| set_string(scene, &format!("saq:job:q:{}", uuid(number)), token),
        |scene, number, _| { scene.add("list", "saq:q:queued", format!("saq:job:q:{}", uuid(number))) }
    ),
    layout!(
        "ids of letters",
        |scene, number, token| set_string(scene, &format!("job:{}", letters(number)), token),
        |scene, number, _| { scene.add("list", "jobs", letters(number)) }
    ),
    layout!(
        "short ids in JSON",
        |scene, number, token| set_string(scene, &format!("job-{number}"), token),
        |scene, number, _| { scene.add("list", "jobs", format!(r#"{{"tries": 1, "id": {number}}}"#)) }
    ),
    layout!(
        "bodies in buckets, under ids that grow longer and begin like a bucket's name",
        |scene, number, token| {
            let bucket = format!("bodies:{}", number % 8);
            let field = Element::Fields(vec![format!("3+{}{}", letters(0), number * 25).into(), token.into()]);
            scene.elements("hash", &bucket).retain(|old| *old != field);
            scene.elements("hash", &bucket).push(field);
        },
        |scene, number, _| scene.add("list", "work", format!("3+{}{}", letters(0), number * 25))
    ),
    layout!("a set of seen ids", |scene, _, token| scene.add("set", "seen", token), to_stream),
    layout!("a message", |scene, _, token| scene.add("channel", "news", token), to_stream),
    layout!("an index", |scene, _, token| scene.add("set", "values", token), |scene, _, token| {
        scene.add("zset", &format!("values/{token}/gauge"), "1:0.5")
    }),
    layout!("shards", |scene, _, token| scene.add("set", "seen", token), |scene, number, token| {
        scene.add("list", ["orders", "orders", "users", "payments"][number % 4], token)
    }),
    layout!(
        "a key for each 25",
        |scene, number, token| set_string(scene, &format!("cache:{number}"), token),
        |scene, number, token| { scene.add("list", &format!("events:{}", number / 25), token) }
    ),
];
