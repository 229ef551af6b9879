//! A Redis 7 simulator for tests: streams, lists and pub/sub, with a clock that a test can move.
//!
//! ```
//! use std::time::{Duration, UNIX_EPOCH};
//!
//! let simulator = sinkcheck_reference::sim::Simulator::start()?;
//! simulator.freeze_time();
//! simulator.set_time(UNIX_EPOCH + Duration::from_secs(5));
//!
//! let mut connection = redis::Client::open(simulator.url())?.get_connection()?;
//! let id: String = redis::cmd("XADD").arg(&["orders", "*", "item", "tea"]).query(&mut connection)?;
//! assert_eq!(id, "5000-0");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! It speaks RESP2 and RESP3, with Redis's reply shapes and error texts. It keeps nothing on disk, and has no cluster mode.
//!
//! # Commands
//!
//! | Family | Commands |
//! |---|---|
//! | Streams | `XADD`, `XTRIM`, `XDEL`, `XSETID`, `XLEN`, `XRANGE`, `XREVRANGE`, `XREAD`, `XREADGROUP`, `XGROUP`, `XACK`, `XPENDING`, `XCLAIM`, `XAUTOCLAIM`, `XINFO`, with all their options |
//! | Lists | `LPUSH`, `RPUSH`, `LPUSHX`, `RPUSHX`, `LPOP`, `RPOP`, `LMPOP`, `LMOVE`, `RPOPLPUSH`, `BLPOP`, `BRPOP`, `BLMPOP`, `BLMOVE`, `BRPOPLPUSH`, `LLEN`, `LRANGE`, `LINDEX`, `LSET`, `LINSERT`, `LTRIM`, `LREM` |
//! | Pub/sub | `PUBLISH`, `SUBSCRIBE`, `PSUBSCRIBE`, `UNSUBSCRIBE`, `PUNSUBSCRIBE`, `PUBSUB` |
//! | Keys | `GET`, `SET`, `DEL`, `UNLINK`, `EXISTS`, `TYPE`, `RENAME`, `KEYS`, `SCAN`, `DBSIZE`, `FLUSHDB`, `FLUSHALL` |
//! | Transactions | `MULTI`, `EXEC`, `DISCARD` |
//! | Connection | `HELLO`, `AUTH`, `SELECT`, `PING`, `ECHO`, `RESET`, `QUIT`; `CLIENT` `ID`, `SETNAME`, `GETNAME`, `SETINFO`, `INFO`, `LIST`, `KILL`, `UNBLOCK` |
//! | Server | `INFO`, `TIME`; `CONFIG` `GET`, `SET`; `ACL` `SETUSER`, `DELUSER`, `USERS`, `WHOAMI` |
//!
//! `CONFIG SET` takes `stream-node-max-entries`, `stream-node-max-bytes`, `requirepass`, `proto-max-bulk-len` and
//! `client-query-buffer-limit`. ACL users have passwords, key and channel patterns, commands and categories. Hashed
//! passwords, `%R~` patterns and selectors are refused.
//!
//! # Limits
//!
//! A connection is closed after a malformed frame, a line over 64 KB, a string over 512 MB, or 1 GB of commands that have
//! not run. So is a subscriber that falls 32 MB behind. A client that leaves 16 MB of replies unread is paused until it reads.
//!
//! # Known differences from Redis 7.0
//!
//! - `KEYS`, `SCAN`, `PUBSUB CHANNELS` and the like have another order.
//! - `INFO`, `CLIENT LIST` and `CONFIG GET` have fewer fields, and `HELP` has other text. `INFO` adds `sinkcheck_version`.
//! - `CLIENT SETINFO` is accepted, as from Redis 7.2 on, because current clients send it.
//! - A timeout so long that the deadline overflows is refused, as from 7.2 on.
//! - `XADD` with `ms-*` after a full sequence says that the id is too small. 7.0 sometimes says "Elements are too large".
//! - Lowering `stream-node-max-bytes` while a stream exists is harmless. Redis 7.0.15 may then use freed memory.

// The layers, from the outside in. Only `network` and `clock` use sockets or the system's time.
//
// network    sockets and timers
// machine    bytes and a time in, bytes out: clients, and who is blocked on what
// intercept  what `sinkcheck serve` does to a command instead
// request    bytes to arguments; `reply` turns replies into bytes
// commands   one file per family of commands
// database   keys and values; `stream` is the main value type

mod acl;
mod arguments;
mod blocking;
mod client;
mod clock;
mod commands;
mod database;
mod glob;
mod intercept;
mod machine;
mod network;
mod reply;
mod request;
mod stream;

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{fmt, io};

#[doc(hidden)]
pub use intercept::{ClockChange, Interception, Interceptor};
use network::Shared;
#[doc(hidden)]
pub use request::split_inline;

/// The version of Redis whose behaviour is simulated, as `INFO` and `HELLO` give it.
pub const REDIS_VERSION: &str = "7.0.15";

/// A running simulator. It has a thread of its own, so it works inside and outside an async runtime. Dropping it
/// closes every connection and frees the port.
///
/// Its clock starts at the system's time and keeps running from any time that is set. Generated ids, idle times,
/// `TIME`, expiry and the timeouts of blocked clients all follow that clock.
pub struct Simulator {
    address: SocketAddr,
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

impl Simulator {
    /// Starts an empty simulator on a free loopback port.
    pub fn start() -> io::Result<Self> {
        Self::with_listener(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?)
    }

    /// Starts an empty simulator that accepts connections from `listener`.
    pub fn with_listener(listener: TcpListener) -> io::Result<Self> {
        Self::spawn(listener, None)
    }

    #[doc(hidden)]
    pub fn with_interceptor(listener: TcpListener, interceptor: Arc<dyn Interceptor>) -> io::Result<Self> {
        Self::spawn(listener, Some(interceptor))
    }

    fn spawn(listener: TcpListener, interceptor: Option<Arc<dyn Interceptor>>) -> io::Result<Self> {
        let address = listener.local_addr()?;
        let shared = Arc::new(Shared::new(address.port(), interceptor));
        let thread = network::spawn(listener, Arc::clone(&shared))?;
        Ok(Self { address, shared, thread: Some(thread) })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The address as a `redis://` URL.
    pub fn url(&self) -> String {
        format!("redis://{}", self.address)
    }

    /// The simulator's current time.
    pub fn time(&self) -> SystemTime {
        UNIX_EPOCH + self.shared.adjust_clock(|clock| clock.now())
    }

    /// Sets the clock, forward or back. A time before 1970 counts as 1970, and one after 9999 as the end of 9999.
    pub fn set_time(&self, time: SystemTime) {
        self.shared.adjust_clock(|clock| clock.set(time.duration_since(UNIX_EPOCH).unwrap_or_default()));
    }

    /// Moves the clock forward. When this returns, every blocked client whose timeout has passed has been released.
    pub fn advance_time(&self, by: Duration) {
        self.shared.adjust_clock(|clock| clock.set(clock.now().saturating_add(by)));
    }

    /// Stops the clock, so that only [`set_time`](Self::set_time) and [`advance_time`](Self::advance_time) move it.
    /// Meanwhile no blocked client times out by itself.
    pub fn freeze_time(&self) {
        self.shared.adjust_clock(|clock| clock.freeze());
    }

    /// Restarts a frozen clock from its current time.
    pub fn resume_time(&self) {
        self.shared.adjust_clock(|clock| clock.resume());
    }
}

impl fmt::Debug for Simulator {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Simulator").field("address", &self.address).finish_non_exhaustive()
    }
}

impl Drop for Simulator {
    fn drop(&mut self) {
        self.shared.stop();
        if let Some(thread) = self.thread.take() {
            // A panic there has been printed already, and a second one while unwinding would abort.
            let _ = thread.join();
        }
    }
}
