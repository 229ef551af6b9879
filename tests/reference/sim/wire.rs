//! A client that hides nothing of what a server sends, and a real server to compare with.

use std::fmt;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use crate::servers::Redis;

/// A reply with its type markers, which client libraries drop.
#[derive(Clone, PartialEq)]
pub(super) enum Frame {
    /// Also the nulls, whose text is `-1` or nothing.
    Line(u8, Vec<u8>),
    Blob(u8, Vec<u8>),
    Nested(u8, Vec<Frame>),
}

impl fmt::Display for Frame {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Line(marker, text) => write!(out, "{}{}", *marker as char, String::from_utf8_lossy(text)),
            Self::Blob(_, bytes) => write!(out, "\"{}\"", bytes.escape_ascii()),
            Self::Nested(marker, items) => {
                let items: Vec<_> = items.iter().map(Frame::to_string).collect();
                write!(out, "{}[{}]", *marker as char, items.join(" "))
            }
        }
    }
}

pub(super) fn pack<W: AsRef<[u8]>>(words: &[W], out: &mut Vec<u8>) {
    write!(out, "*{}\r\n", words.len()).unwrap();
    for word in words {
        write!(out, "${}\r\n", word.as_ref().len()).unwrap();
        out.extend_from_slice(word.as_ref());
        out.extend_from_slice(b"\r\n");
    }
}

pub(super) struct Wire(BufReader<TcpStream>);

impl Wire {
    pub(super) fn open(address: SocketAddr) -> Self {
        let socket = TcpStream::connect(address).unwrap();
        socket.set_nodelay(true).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        Self(BufReader::new(socket))
    }

    pub(super) fn socket(&mut self) -> &mut TcpStream {
        self.0.get_mut()
    }

    pub(super) fn send(&mut self, bytes: impl AsRef<[u8]>) {
        self.socket().write_all(bytes.as_ref()).unwrap();
    }

    /// Sends a command as typed, and gives its reply as text.
    pub(super) fn call(&mut self, line: &str) -> String {
        self.send(format!("{line}\r\n"));
        self.receive().to_string()
    }

    /// Sends a command that blocks, and returns when the server has taken it: both are read at once, so the reply to
    /// the first leaves only after the second has run.
    pub(super) fn block(&mut self, line: &str) {
        assert_eq!(self.call(&format!("PING\r\n{line}")), "+PONG");
    }

    /// Repeats a command until its reply holds `text`.
    pub(super) fn wait_for(&mut self, line: &str, text: &str) {
        let holds = (0..20_000).any(|attempt| {
            std::thread::sleep(Duration::from_millis(attempt.min(3)));
            self.call(line).contains(text)
        });
        assert!(holds, "{line} never gave {text}");
    }

    pub(super) fn receive(&mut self) -> Frame {
        let mut line = Vec::new();
        self.0.read_until(b'\n', &mut line).unwrap();
        let [marker, text @ .., b'\r', b'\n'] = line.as_slice() else { panic!("no reply, but {line:?}") };
        let length = || str::from_utf8(text).unwrap().parse::<usize>().unwrap();
        match marker {
            _ if text == b"-1" => Frame::Line(*marker, text.to_vec()),
            b'$' | b'=' => {
                let mut bytes = vec![0; length() + 2];
                self.0.read_exact(&mut bytes).unwrap();
                assert_eq!(bytes.split_off(length()), b"\r\n");
                Frame::Blob(*marker, bytes)
            }
            b'*' | b'>' | b'~' => Frame::Nested(*marker, (0..length()).map(|_| self.receive()).collect()),
            b'%' => Frame::Nested(*marker, (0..length() * 2).map(|_| self.receive()).collect()),
            _ => Frame::Line(*marker, text.to_vec()),
        }
    }

    /// All that comes until the server closes the connection.
    pub(super) fn rest(&mut self) -> String {
        let mut bytes = Vec::new();
        if let Err(error) = self.0.read_to_end(&mut bytes) {
            assert_eq!(error.kind(), std::io::ErrorKind::ConnectionReset);
        }
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

/// A `redis-server` of the version that is simulated: `SINKCHECK_REDIS_7_0`, or the one on the path.
pub(super) fn real_redis() -> Redis {
    let program = std::env::var_os("SINKCHECK_REDIS_7_0").unwrap_or("redis-server".into());
    let redis = Redis::start_program(&program, &[]);
    let info = Wire::open(redis.address()).call("INFO server");
    assert!(info.contains("redis_version:7.0."), "set SINKCHECK_REDIS_7_0 to the path of a redis-server 7.0");
    redis
}
