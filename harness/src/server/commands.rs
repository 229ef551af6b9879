//! Which Redis commands create keys, and which affect the whole server.

use bytes::Bytes;

/// The commands that affect more than single keys: all data, the settings, the users or other clients.
#[rustfmt::skip]
pub(super) const ADMINISTRATIVE: &[&str] = &[
    "FLUSHALL", "FLUSHDB", "SWAPDB", "MOVE", "COPY", "MIGRATE", "SHUTDOWN", "DEBUG", "SAVE", "BGSAVE", "BGREWRITEAOF",
    "REPLICAOF", "SLAVEOF", "FAILOVER", "SYNC", "PSYNC", "CONFIG SET", "CONFIG REWRITE", "CONFIG RESETSTAT",
    "ACL SETUSER", "ACL DELUSER", "ACL LOAD", "ACL SAVE", "ACL LOG RESET", "CLIENT KILL", "CLIENT PAUSE",
    "CLIENT UNPAUSE", "SCRIPT FLUSH", "SCRIPT KILL", "FUNCTION LOAD", "FUNCTION DELETE", "FUNCTION FLUSH",
    "FUNCTION RESTORE", "FUNCTION KILL", "MODULE LOAD", "MODULE LOADEX", "MODULE UNLOAD", "SLOWLOG RESET",
    "LATENCY RESET",
];

/// A name may have subcommands: `CONFIG SET`.
pub(super) fn is_one_of(args: &[Bytes], names: &[&str]) -> bool {
    let is =
        |(position, word): (usize, &str)| args.get(position).is_some_and(|it| it.eq_ignore_ascii_case(word.as_bytes()));
    names.iter().any(|name| name.split(' ').enumerate().all(is))
}

/// The commands that run other commands.
pub(super) const SCRIPTS: &[&str] = &["EVAL", "EVALSHA", "EVAL_RO", "EVALSHA_RO", "FCALL", "FCALL_RO"];

/// The keys that a command may create. Only `MONITOR` can prove that the key of any other command is the run's.
pub(super) fn creates(args: &[Bytes]) -> Vec<Bytes> {
    let position = match &args[0].to_ascii_uppercase()[..] {
        b"XADD" | b"LPUSH" | b"RPUSH" | b"LPUSHX" | b"RPUSHX" | b"LINSERT" | b"LSET" | b"SET" | b"SETNX" | b"SETEX"
        | b"PSETEX" | b"GETSET" | b"HSET" | b"HSETNX" | b"HSETEX" | b"HMSET" | b"SADD" | b"ZADD" | b"ZINCRBY"
        | b"INCR" | b"INCRBY" | b"INCRBYFLOAT" | b"DECR" | b"DECRBY" | b"APPEND" | b"SETRANGE" | b"SETBIT"
        | b"BITFIELD" | b"HINCRBY" | b"HINCRBYFLOAT" | b"PFADD" | b"PFMERGE" | b"GEOADD" | b"RESTORE"
        | b"SUNIONSTORE" | b"SINTERSTORE" | b"SDIFFSTORE" | b"ZUNIONSTORE" | b"ZINTERSTORE" | b"ZDIFFSTORE"
        | b"ZRANGESTORE" => 1,
        b"LMOVE" | b"BLMOVE" | b"RPOPLPUSH" | b"BRPOPLPUSH" | b"SMOVE" | b"RENAME" | b"RENAMENX" => 2,
        b"XGROUP" if is_one_of(args, &["XGROUP CREATE"]) => 2,
        b"MSET" | b"MSETNX" => return args.iter().skip(1).step_by(2).cloned().collect(),
        b"EVAL" | b"EVALSHA" | b"FCALL" => {
            let count = args.get(2).and_then(|count| str::from_utf8(count).ok()?.parse().ok());
            return args.iter().skip(3).take(count.unwrap_or(0)).cloned().collect();
        }
        _ => return Vec::new(),
    };
    Vec::from_iter(args.get(position).cloned())
}
