//! Restarting the server, at once or with a long time of loading.
//!
//! To make loading last, the append-only file is rewritten with many keys of the harness in it, and the server is told
//! to pause after each. It answers `LOADING` only between reads of a certain size, so each key has that size.

use std::time::Duration;

use redis::cmd;

use super::aim::hold_everything;
use crate::blackbox::Recorder;
use crate::contract::ScenarioContext;
use crate::model::error::Stop;
use crate::server::{Node, info_field, poll_until};

/// A restart lasts at least this long, so that whether the program finds the server away is not left to chance.
const RESTART: Duration = Duration::from_millis(700);
const FILLER: &str = "sinkcheck:filler:";
const INTERVAL_SETTING: &str = "loading-process-events-interval-bytes";

/// The keys that make loading slow.
pub(super) struct Filler {
    keys: usize,
    bytes: usize,
    /// The server's arguments for the restart.
    args: &'static [&'static str],
}

/// 40 s of loading, unless it is ended sooner.
const SMALL_KEYS: Filler = Filler {
    keys: 2000,
    bytes: 1100,
    args: &["--key-load-delay", "20000", "--loading-process-events-interval-bytes", "1024"],
};
/// Redis 6.2 answers only after every 2 MB, and cannot be told to stop pausing. It loads for 6 s.
const LARGE_KEYS: Filler = Filler { keys: 60, bytes: 2_200_000, args: &["--key-load-delay", "100000"] };

/// The program can connect again only when the password and the harness's subscriber are back. With `is_slow` the
/// server is still loading then, until [`end_loading`].
pub(super) async fn restart(
    recorder: &mut Recorder,
    context: &mut ScenarioContext,
    is_slow: bool,
) -> Result<Option<Filler>, Stop> {
    let Recorder { feed, observer, target, .. } = recorder;
    let servers = &mut context.servers;
    let restarting = async {
        hold_everything(servers).await;
        let filler = if is_slow { Some(add_filler(servers.primary_mut()).await?) } else { None };
        servers.tap().go_down().await.map_err(Stop::error)?;
        let down_for_long_enough = tokio::time::sleep(RESTART);
        observer.catch_up(servers).await?;
        servers.primary_mut().restart(filler.as_ref().map_or(&[], |filler| filler.args)).await?;
        if !is_slow {
            servers.primary_mut().wait_until_loaded().await?;
        }
        servers.primary_mut().prepare_for_program(target.password.as_deref()).await?;
        observer.listen(servers).await?;
        down_for_long_enough.await;
        servers.tap().heal();
        servers.tap().come_up().map_err(Stop::error)?;
        Ok(filler)
    };
    feed.during(restarting).await
}

async fn add_filler(node: &mut Node) -> Result<Filler, Stop> {
    const FILL: &str = "for i = 1, ARGV[2] do redis.call('SETRANGE', ARGV[1] .. i, ARGV[3], 'x') end";
    let setting: Vec<String> = node.call(cmd("CONFIG").arg("GET").arg(INTERVAL_SETTING)).await?;
    let filler = if setting.is_empty() { LARGE_KEYS } else { SMALL_KEYS };
    // The keys keep their size in the file, because `prepare_for_program` has turned compression off.
    // The first database is loaded first, so the server answers from the start.
    node.select(0).await?;
    node.call::<()>(cmd("EVAL").arg(FILL).arg(0).arg(FILLER).arg(filler.keys).arg(filler.bytes)).await?;
    // This is refused if the server has begun a rewrite by itself, which may lack some of the keys.
    let has_begun = poll_until(async || node.administer(&cmd("BGREWRITEAOF")).await.ok()).await;
    let is_rewritten = poll_until(async || {
        let info = node.info("persistence").await.ok()?;
        let is_over = info_field(&info, "aof_rewrite_in_progress")? == "0";
        (is_over && info_field(&info, "aof_rewrite_scheduled")? == "0").then_some(())
    });
    has_begun.and(is_rewritten.await).ok_or_else(|| Stop::error("the server did not rewrite its append-only file"))?;
    Ok(filler)
}

pub(super) async fn end_loading(node: &mut Node, filler: Filler) -> Result<(), Stop> {
    // Redis 6.2 refuses this, and finishes in its own time.
    let _ = node.set("key-load-delay", 0).await;
    node.wait_until_loaded().await?;
    // Redis 6.2 refused this in `prepare_for_program`, while it was loading.
    node.set("rdbcompression", "no").await?;
    node.select(0).await?;
    let keys = Vec::from_iter((1..=filler.keys).map(|number| format!("{FILLER}{number}")));
    Ok(node.call(cmd("DEL").arg(keys)).await?)
}
