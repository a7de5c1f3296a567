//! What a connection is waiting on its client for, and since when.
//!
//! hyper cannot time this: its one timeout for headers also counts the idle time between two requests, and it has
//! none for the HTTP/2 preface or for writes.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::Instant;

#[derive(Clone, Copy, PartialEq)]
enum Reading {
    /// The HTTP/2 preface or the first HTTP/1 request's headers, since the connection was accepted.
    Opening(Instant),
    /// A later HTTP/1 request's headers, since their first byte.
    Headers(Instant),
    /// An HTTP/1 request is being served, and its body has a timeout of its own.
    Request,
    BetweenRequests,
    /// Pings find out whether such a client has stopped in the middle of a frame.
    Http2,
}

struct State {
    reading: Reading,
    write_blocked_since: Option<Instant>,
}

#[derive(Clone)]
pub(super) struct Progress(Arc<Mutex<State>>);

impl Progress {
    pub(super) fn new(accepted_at: Instant) -> Self {
        Self(Arc::new(Mutex::new(State {
            reading: Reading::Opening(accepted_at),
            write_blocked_since: None,
        })))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn begin_http1_request(&self) {
        self.state().reading = Reading::Request;
    }

    pub(super) fn end_http1_request(&self) {
        self.state().reading = Reading::BetweenRequests;
    }

    pub(super) fn is_http2(&self) -> bool {
        self.state().reading == Reading::Http2
    }

    pub(super) fn awaiting_headers_since(&self) -> Option<Instant> {
        match self.state().reading {
            Reading::Opening(since) | Reading::Headers(since) => Some(since),
            Reading::Request | Reading::BetweenRequests | Reading::Http2 => None,
        }
    }

    pub(super) fn write_blocked_since(&self) -> Option<Instant> {
        self.state().write_blocked_since
    }

    fn record_read(&self) {
        let mut state = self.state();
        if state.reading == Reading::BetweenRequests {
            state.reading = Reading::Headers(Instant::now());
        }
    }

    fn record_write(&self) {
        let mut state = self.state();
        // Only the HTTP/2 preface makes a server speak before it has a request.
        if let Reading::Opening(_) = state.reading {
            state.reading = Reading::Http2;
        }
    }

    fn record_blocking<T>(&self, outcome: Poll<T>) -> Poll<T> {
        let mut state = self.state();
        if outcome.is_ready() {
            state.write_blocked_since = None;
        } else if state.write_blocked_since.is_none() {
            state.write_blocked_since = Some(Instant::now());
        }
        outcome
    }
}

/// A stream that reports its reads and writes.
pub(super) struct Tracked<S> {
    pub(super) stream: S,
    pub(super) progress: Progress,
}

impl<S: AsyncRead + Unpin> AsyncRead for Tracked<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        let outcome = Pin::new(&mut self.stream).poll_read(context, buffer);
        if outcome.is_ready() {
            self.progress.record_read();
        }
        outcome
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Tracked<S> {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, data: &[u8]) -> Poll<io::Result<usize>> {
        self.progress.record_write();
        let outcome = Pin::new(&mut self.stream).poll_write(context, data);
        self.progress.record_blocking(outcome)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        data: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        self.progress.record_write();
        let outcome = Pin::new(&mut self.stream).poll_write_vectored(context, data);
        self.progress.record_blocking(outcome)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        let outcome = Pin::new(&mut self.stream).poll_flush(context);
        self.progress.record_blocking(outcome)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        let outcome = Pin::new(&mut self.stream).poll_shutdown(context);
        self.progress.record_blocking(outcome)
    }
}
