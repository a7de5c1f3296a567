//! A request body that pays for its size, and has a time to arrive in.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use hyper::body::{Body, Frame, Incoming, SizeHint};
use tokio::time::{Instant, Sleep};
use tower::BoxError;

use super::{ORDINARY_BYTES, Permit, Shed};
use crate::server::grpc::MAX_MESSAGE_BYTES;

/// How long a body may take.
#[derive(Clone, Copy)]
pub(super) enum ReadTimeout {
    /// All of it must be there by then.
    Deadline(Instant),
    /// A stream of messages may pause for this long.
    BetweenFrames(Duration),
}

pub(super) struct Metered {
    inner: Incoming,
    permit: Arc<Permit>,
    grpc: bool,
    received: usize,
    /// Whether it has turned out to be large, and has yielded so that its call can move to a task of its own.
    has_yielded: bool,
    timeout: ReadTimeout,
    /// Made only once there is a wait, which for most calls is never.
    timer: Option<Pin<Box<Sleep>>>,
}

impl Metered {
    pub(super) fn new(inner: Incoming, permit: Arc<Permit>, grpc: bool, timeout: ReadTimeout) -> Self {
        Self { inner, permit, grpc, received: 0, has_yielded: false, timeout, timer: None }
    }

    /// Room is taken for the announced size at once. Taken byte by byte, it would run out with many
    /// requests half read and none whole.
    fn pay_for(&mut self, data: &[u8]) -> Result<(), Shed> {
        let announced = match data.first_chunk() {
            _ if self.received > 0 => 0,
            Some(&[_compressed, a, b, c, d]) if self.grpc => u32::from_be_bytes([a, b, c, d]) as usize,
            _ => usize::try_from(self.inner.size_hint().lower()).unwrap_or(usize::MAX),
        };
        self.received += data.len();
        // The front refuses what is too large for good, which must not look like overload.
        let announced = if announced > MAX_MESSAGE_BYTES { 0 } else { announced };
        // The webhook front reads such a body to its end, and keeps no more of it.
        let kept = if self.grpc { self.received } else { self.received.min(MAX_MESSAGE_BYTES) };
        self.permit.make_room(announced.max(kept))
    }

    fn poll_timeout(&mut self, context: &mut Context) -> Poll<()> {
        let timeout = self.timeout;
        let start = || match timeout {
            ReadTimeout::Deadline(limit) => Box::pin(tokio::time::sleep_until(limit)),
            ReadTimeout::BetweenFrames(longest) => Box::pin(tokio::time::sleep(longest)),
        };
        self.timer.get_or_insert_with(start).as_mut().poll(context)
    }
}

impl Body for Metered {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<Result<Frame<Bytes>, BoxError>>> {
        if !self.has_yielded && self.received > ORDINARY_BYTES {
            self.has_yielded = true;
            context.waker().wake_by_ref();
            return Poll::Pending;
        }
        let reason = match Pin::new(&mut self.inner).poll_frame(context) {
            Poll::Pending if self.permit.is_released() => return Poll::Pending,
            Poll::Pending => {
                ready!(self.poll_timeout(context));
                Shed::SlowClient
            }
            Poll::Ready(Some(Ok(frame))) => {
                if let ReadTimeout::BetweenFrames(_) = self.timeout {
                    self.timer = None;
                }
                match frame.data_ref().map_or(Ok(()), |data| self.pay_for(data)) {
                    Ok(()) => return Poll::Ready(Some(Ok(frame))),
                    Err(reason) => reason,
                }
            }
            Poll::Ready(end) => return Poll::Ready(end.map(|failed| failed.map_err(Into::into))),
        };
        Poll::Ready(Some(Err(tonic::Status::from(self.permit.cut_off(reason)).into())))
    }

    fn is_end_stream(&self) -> bool {
        self.inner.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.inner.size_hint()
    }
}
