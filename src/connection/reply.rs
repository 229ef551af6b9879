//! Reading a reply from an async stream with the `redis` crate's parser.
//!
//! The crate's own function for that needs its feature `tokio-comp`. With that feature on, a user's blocking client
//! that has `tls-rustls` or `tls-native-tls` no longer compiles. So we give the blocking parser a reader that never
//! blocks. The parser keeps its place after an I/O error, and goes on when there are more bytes.

use std::future::poll_fn;
use std::io::{self, ErrorKind, Read};
use std::pin::Pin;
use std::task::{Context, Poll};

use redis::{Parser, RedisResult, Value};
use tokio::io::{AsyncRead, ReadBuf};

/// Waits for the next reply. If the future is dropped, `parser` keeps what has been read.
pub async fn read_reply(parser: &mut Parser, stream: &mut (impl AsyncRead + Unpin)) -> RedisResult<Value> {
    poll_fn(|context| {
        let mut reader = NonBlocking { stream: &mut *stream, context, is_pending: false };
        let parsed = parser.parse_value(&mut reader);
        if reader.is_pending { Poll::Pending } else { Poll::Ready(parsed) }
    })
    .await
}

struct NonBlocking<'a, 'b> {
    stream: &'a mut (dyn AsyncRead + Unpin),
    context: &'a mut Context<'b>,
    /// The stream had no bytes, and will wake the task when it has.
    is_pending: bool,
}

impl Read for NonBlocking<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut buffer = ReadBuf::new(buffer);
        match Pin::new(&mut *self.stream).poll_read(self.context, &mut buffer) {
            Poll::Ready(result) => result.map(|()| buffer.filled().len()),
            Poll::Pending => {
                self.is_pending = true;
                Err(ErrorKind::WouldBlock.into())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use tokio::io::AsyncWriteExt;

    use super::*;

    const REPLY: &[u8] = b"*5\r\n+OK\r\n:-12\r\n$4\r\na\r\nb\r\n*2\r\n$-1\r\n$0\r\n\r\n*0\r\n";

    #[tokio::test]
    async fn a_reply_in_pieces_of_any_size_is_read_whole_though_each_wait_is_dropped() {
        let expected = Value::Array(vec![
            Value::Okay,
            Value::Int(-12),
            Value::BulkString(b"a\r\nb".into()),
            Value::Array(vec![Value::Nil, Value::BulkString(Vec::new())]),
            Value::Array(Vec::new()),
        ]);
        let (mut server, mut client) = tokio::io::duplex(REPLY.len());
        let mut parser = Parser::new();
        for size in 1..=REPLY.len() {
            for piece in REPLY.chunks(size) {
                assert!(read_reply(&mut parser, &mut client).now_or_never().is_none());
                assert!(read_reply(&mut parser, &mut client).now_or_never().is_none());
                server.write_all(piece).await.unwrap();
            }
            assert_eq!(read_reply(&mut parser, &mut client).await.unwrap(), expected, "pieces of {size}");
        }
    }

    #[tokio::test]
    async fn a_stream_that_ends_inside_a_reply_is_an_io_error() {
        for end in 0..REPLY.len() {
            let error = read_reply(&mut Parser::new(), &mut &REPLY[..end]).await.unwrap_err();
            assert!(error.is_io_error(), "after {end} bytes: {error}");
        }
    }
}
