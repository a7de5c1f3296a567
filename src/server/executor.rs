//! Runs an HTTP/2 connection's calls on the connection's own task, for as long as it keeps up.
//!
//! A call takes tens of microseconds, and handing it to another thread and back would add a third to that. So only a
//! backlog goes to other threads, in batches, and only to those that have nothing else to do.

use std::future::poll_fn;
use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use tokio::runtime::Handle;
use tokio::task::JoinSet;

/// After so many answers the connection is polled, to send them and to read on.
const ANSWERS_PER_POLL: u32 = 16;
/// Less work than this is not worth waking a thread for.
const SHORTEST_BATCH: Duration = Duration::from_micros(300);

type Call = BoxFuture<'static, ()>;

/// hyper's executor for one connection. It holds the calls that have arrived and not yet started.
#[derive(Clone, Default)]
pub(super) struct InlineExecutor(Arc<Mutex<Vec<Call>>>);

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
        let mut calls = Running::default();
        poll_fn(|context| {
            let ended = connection.as_mut().poll(context);
            let handed_off = calls.start(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner));
            // tokio runs the newest task next on this thread, and lets no other steal it. So the connection
            // yields, and it is the connection that an idle worker takes.
            if handed_off || calls.poll_inline(context) == ANSWERS_PER_POLL {
                context.waker().wake_by_ref();
            }
            ended
        })
        .await
    }
}

#[derive(Default)]
struct Running {
    inline: FuturesUnordered<Call>,
    batches: JoinSet<()>,
    /// What an inline call took lately.
    call_time: Duration,
}

impl Running {
    /// Returns whether any went to another task.
    fn start(&mut self, arrived: &mut Vec<Call>) -> bool {
        let batches = match spare_batches(arrived.len(), self.call_time) {
            0 => 0,
            spare => spare.min(idle_workers()),
        };
        let size = arrived.len() / (batches + 1);
        for _ in 0..batches {
            let batch: FuturesUnordered<_> = arrived.drain(..size).collect();
            self.batches.spawn(batch.collect());
        }
        while self.batches.try_join_next().is_some() {}
        self.inline.extend(arrived.drain(..));
        batches > 0
    }

    /// Returns the number of calls that have ended.
    fn poll_inline(&mut self, context: &mut Context) -> u32 {
        let started = Instant::now();
        let mut answers = 0;
        while answers < ANSWERS_PER_POLL && self.inline.poll_next_unpin(context) == Poll::Ready(Some(())) {
            answers += 1;
        }
        if answers > 0 {
            self.call_time = started.elapsed() / answers;
        }
        answers
    }
}

/// How many batches these calls are worth, beside the one that the connection keeps.
fn spare_batches(calls: usize, call_time: Duration) -> usize {
    let worth = (call_time.as_micros() * calls as u128 / SHORTEST_BATCH.as_micros()) as usize;
    worth.min(calls).saturating_sub(1)
}

fn idle_workers() -> usize {
    let metrics = Handle::current().metrics();
    // The count is odd while a worker is parked.
    (0..metrics.num_workers()).filter(|worker| metrics.worker_park_unpark_count(*worker) % 2 == 1).count()
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use hyper::rt::Executor;
    use tokio::sync::oneshot;

    use super::*;

    #[test]
    fn only_a_backlog_is_worth_a_batch() {
        let spare = |calls, micros| spare_batches(calls, Duration::from_micros(micros));
        assert_eq!([spare(0, 100), spare(1, 1_000_000), spare(5, 100)], [0, 0, 0]);
        assert_eq!([spare(6, 100), spare(32, 100), spare(3, 1_000_000)], [1, 9, 2]);
    }

    #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
    async fn two_slow_calls_of_one_connection_run_at_the_same_time() {
        let executor = InlineExecutor::default();
        let calls = executor.clone();
        let connection = async move {
            let (done, first) = oneshot::channel();
            calls.execute(async move {
                std::thread::sleep(2 * SHORTEST_BATCH);
                done.send(()).unwrap();
            });
            first.await.unwrap();

            // Each blocks its thread until the other has begun.
            let meet = |tell: mpsc::Sender<()>, hear: mpsc::Receiver<()>| {
                let (done, met) = oneshot::channel();
                calls.execute(async move {
                    tell.send(()).ok();
                    done.send(hear.recv_timeout(Duration::from_secs(20)).is_ok()).unwrap();
                });
                met
            };
            let ((tell_a, hear_a), (tell_b, hear_b)) = (mpsc::channel(), mpsc::channel());
            // Seen twice, so that no wake-up from the first call is still on its way.
            for _ in 0..2 {
                std::thread::sleep(Duration::from_millis(100));
                while idle_workers() == 0 {
                    std::thread::yield_now();
                }
            }
            futures::join!(meet(tell_a, hear_b), meet(tell_b, hear_a))
        };
        assert_eq!(tokio::spawn(executor.run(connection)).await.unwrap(), (Ok(true), Ok(true)));
    }
}
