//! Runs an HTTP/2 connection's calls on the connection's own task.
//!
//! A call takes tens of microseconds, and handing it to another thread and back would add a third to that.
//! Connections still spread over the threads, and so do large requests and heavy expressions.

use std::future::poll_fn;
use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::Poll;

use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};

/// After so many answers the connection is polled, to send them and to read on.
const ANSWERS_PER_POLL: usize = 16;

/// hyper's executor for one connection. It holds the calls that have arrived and not yet started.
#[derive(Clone, Default)]
pub(super) struct InlineExecutor(Arc<Mutex<Vec<BoxFuture<'static, ()>>>>);

impl<F: Future<Output = ()> + Send + 'static> hyper::rt::Executor<F> for InlineExecutor {
    fn execute(&self, call: F) {
        // A panic ends its own stream alone.
        let call = AssertUnwindSafe(call).catch_unwind().map(drop).boxed();
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(call);
    }
}

impl InlineExecutor {
    /// Runs the connection that has this executor. Calls that outlast it are cancelled.
    pub(super) async fn run<T>(self, connection: impl Future<Output = T>) -> T {
        let mut connection = pin!(connection);
        let mut running = FuturesUnordered::new();
        poll_fn(|context| {
            let ended = connection.as_mut().poll(context);
            running.extend(self.0.lock().unwrap_or_else(PoisonError::into_inner).drain(..));
            if (0..ANSWERS_PER_POLL).all(|_| running.poll_next_unpin(context) == Poll::Ready(Some(()))) {
                context.waker().wake_by_ref();
            }
            ended
        })
        .await
    }
}
