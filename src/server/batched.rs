//! Sends all that a connection writes in one turn with one system call.
//!
//! h2 flushes after every DATA frame, and a write to a socket costs a tenth of a call.

use std::future::poll_fn;
use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, ready};

use bytes::{Buf, BytesMut};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio_util::io::poll_write_buf;

const MAX_BATCH_BYTES: usize = 64 << 10;

/// A stream whose `flush` does nothing. Its owner polls [`Self::keep_sending`] after whatever writes to it.
pub(super) struct Batched<S>(Arc<Mutex<Batch<S>>>);

struct Batch<S> {
    stream: S,
    /// It has no memory while it is empty, as it is on most connections.
    unsent: BytesMut,
    needs_flush: bool,
}

impl<S: AsyncWrite + Unpin> Batch<S> {
    fn poll_send(&mut self, context: &mut Context) -> Poll<io::Result<()>> {
        while self.unsent.has_remaining() {
            if ready!(poll_write_buf(Pin::new(&mut self.stream), context, &mut self.unsent))? == 0 {
                return Poll::Ready(Err(io::ErrorKind::WriteZero.into()));
            }
        }
        if self.needs_flush {
            self.unsent = BytesMut::new();
            ready!(Pin::new(&mut self.stream).poll_flush(context))?;
            self.needs_flush = false;
        }
        Poll::Ready(Ok(()))
    }
}

impl<S> Batched<S> {
    /// Two handles of one stream.
    pub(super) fn pair(stream: S) -> (Self, Self) {
        let batch = Arc::new(Mutex::new(Batch { stream, unsent: BytesMut::new(), needs_flush: false }));
        (Self(batch.clone()), Self(batch))
    }

    fn batch(&self) -> MutexGuard<'_, Batch<S>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<S: AsyncWrite + Unpin> Batched<S> {
    /// Sends the batch each time that it is polled, and ends only if that fails.
    pub(super) async fn keep_sending(&self) -> io::Error {
        poll_fn(|context| ready!(self.batch().poll_send(context)).err().map_or(Poll::Pending, Poll::Ready))
            .await
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for Batched<S> {
    fn poll_read(self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        Pin::new(&mut self.batch().stream).poll_read(context, buffer)
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Batched<S> {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context, data: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(data)])
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        context: &mut Context,
        data: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        let batch = &mut *self.batch();
        let bytes: usize = data.iter().map(|part| part.len()).sum();
        if batch.unsent.len() + bytes > MAX_BATCH_BYTES {
            ready!(batch.poll_send(context))?;
        }
        batch.needs_flush = true;
        if bytes > MAX_BATCH_BYTES {
            return Pin::new(&mut batch.stream).poll_write_vectored(context, data);
        }
        batch.unsent.reserve(MAX_BATCH_BYTES - batch.unsent.len());
        data.iter().for_each(|part| batch.unsent.extend_from_slice(part));
        Poll::Ready(Ok(bytes))
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        let batch = &mut *self.batch();
        ready!(batch.poll_send(context))?;
        Pin::new(&mut batch.stream).poll_shutdown(context)
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use tokio::io::{AsyncReadExt, AsyncWriteExt, duplex};

    use super::*;

    #[tokio::test]
    async fn small_writes_wait_for_the_end_of_the_turn() {
        let (near, mut far) = duplex(100);
        let (mut stream, sender) = Batched::pair(near);
        for part in ["one ", "two"] {
            stream.write_all(part.as_bytes()).await.unwrap();
            stream.flush().await.unwrap();
        }
        let mut received = Vec::new();
        assert!(far.read_buf(&mut received).now_or_never().is_none());
        assert!(sender.keep_sending().now_or_never().is_none());
        far.read_buf(&mut received).await.unwrap();
        assert_eq!(received, b"one two");
    }

    #[tokio::test]
    async fn a_slow_reader_gets_everything_in_order_and_the_batch_stays_bounded() {
        let (near, mut far) = duplex(1000);
        let (mut stream, sender) = Batched::pair(near);
        let sizes = [10, MAX_BATCH_BYTES, 30_000, 30_000, 30_000, 3 * MAX_BATCH_BYTES, 7];
        let parts: Vec<_> = (0..).zip(sizes).map(|(byte, size)| vec![byte; size]).collect();
        let write = async {
            for part in &parts {
                stream.write_all(part).await.unwrap();
                assert!(sender.batch().unsent.len() <= MAX_BATCH_BYTES);
            }
            stream.shutdown().await.unwrap();
        };
        let mut received = Vec::new();
        tokio::join!(write, far.read_to_end(&mut received)).1.unwrap();
        assert!(received == parts.concat());
    }

    #[tokio::test]
    async fn a_write_that_fails_later_is_reported() {
        let (mut stream, sender) = Batched::pair(duplex(100).0);
        stream.write_all(b"lost").await.unwrap();
        assert_eq!(sender.keep_sending().await.kind(), io::ErrorKind::BrokenPipe);
    }
}
