//! Runs an HTTP/2 connection's calls on the connection's own task, for as long as it keeps up.
//!
//! A call takes tens of microseconds, and handing it to another thread and back would add a third to that. So other
//! threads help only with a backlog, only if they have nothing else to do, and for as long as the backlog lasts.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use tokio::runtime::Handle;
use tokio::task::JoinSet;

/// After so many answers the connection is polled, to send them and to read on.
const ANSWERS_PER_TURN: u32 = 16;
/// While others help, it is polled this often, so that the client refills the backlog before they run dry.
const SHARED_TURN: Duration = Duration::from_micros(500);
/// Less work than this is not worth waking a thread for.
const SHORTEST_BACKLOG: Duration = Duration::from_micros(600);

type Call = BoxFuture<'static, ()>;

/// hyper's executor for one connection. It holds the calls that have arrived and not yet started.
#[derive(Clone, Default)]
pub(super) struct InlineExecutor(Arc<Mutex<VecDeque<Call>>>);

impl<F: Future<Output = ()> + Send + 'static> hyper::rt::Executor<F> for InlineExecutor {
    fn execute(&self, call: F) {
        // A panic ends its own stream alone.
        let call = AssertUnwindSafe(call).catch_unwind().map(drop).boxed();
        self.backlog().push_back(call);
    }
}

impl InlineExecutor {
    fn backlog(&self) -> MutexGuard<'_, VecDeque<Call>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn next_call(&self) -> Option<Call> {
        self.backlog().pop_front()
    }

    /// Runs the connection that has this executor. Calls that outlast it are cancelled.
    pub(super) async fn run<T>(self, connection: impl Future<Output = T>) -> T {
        let mut connection = pin!(connection);
        let mut inline = Runner::new(self.clone());
        let mut helpers = JoinSet::new();
        let mut has_just_spawned = false;
        poll_fn(|context| {
            let ended = connection.as_mut().poll(context);
            while helpers.try_join_next().is_some() {}
            let waiting = self.backlog().len();
            has_just_spawned =
                !has_just_spawned && is_worth_help(waiting, inline.call_time) && has_idle_worker();
            if has_just_spawned {
                helpers.spawn(Runner::new(self.clone()).help());
                // tokio runs the newest task next on this thread, and lets no other steal it. So the connection
                // yields, and it is the connection that an idle worker takes.
                context.waker().wake_by_ref();
            } else {
                inline.take_turn(context, if helpers.is_empty() { Duration::MAX } else { SHARED_TURN });
            }
            ended
        })
        .await
    }
}

/// Starts calls from the backlog, and keeps those that have to wait for something.
struct Runner {
    executor: InlineExecutor,
    started: FuturesUnordered<Call>,
    /// What a call took lately.
    call_time: Duration,
}

impl Runner {
    fn new(executor: InlineExecutor) -> Self {
        Self { executor, started: FuturesUnordered::new(), call_time: Duration::ZERO }
    }

    async fn help(mut self) {
        poll_fn(|context| {
            let has_run_dry = self.take_turn(context, SHARED_TURN);
            if has_run_dry && self.started.is_empty() { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
    }

    /// Returns whether it has run out of work. If not, it has asked to be polled again.
    fn take_turn(&mut self, context: &mut Context, longest: Duration) -> bool {
        let began = Instant::now();
        let mut answers = 0;
        loop {
            if self.started.poll_next_unpin(context) == Poll::Ready(Some(())) {
                answers += 1;
                let elapsed = began.elapsed();
                self.call_time = elapsed / answers;
                if answers == ANSWERS_PER_TURN || elapsed >= longest {
                    context.waker().wake_by_ref();
                    return false;
                }
            } else if let Some(call) = self.executor.next_call() {
                self.started.push(call);
            } else {
                return true;
            }
        }
    }
}

fn is_worth_help(waiting: usize, call_time: Duration) -> bool {
    waiting > 1 && call_time.as_micros() * waiting as u128 >= SHORTEST_BACKLOG.as_micros()
}

fn has_idle_worker() -> bool {
    let metrics = Handle::current().metrics();
    // The count is odd while a worker is parked.
    (0..metrics.num_workers()).any(|worker| metrics.worker_park_unpark_count(worker) % 2 == 1)
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use hyper::rt::Executor;
    use tokio::sync::oneshot;

    use super::*;

    #[test]
    fn only_a_backlog_is_worth_help() {
        let worth = |calls, micros| is_worth_help(calls, Duration::from_micros(micros));
        assert_eq!([worth(0, 100), worth(1, 1_000_000), worth(5, 100)], [false; 3]);
        assert_eq!([worth(6, 100), worth(2, 1_000_000)], [true; 2]);
    }

    #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
    async fn two_slow_calls_of_one_connection_run_at_the_same_time() {
        let executor = InlineExecutor::default();
        let calls = executor.clone();
        let connection = async move {
            let (done, first) = oneshot::channel();
            calls.execute(async move {
                std::thread::sleep(SHORTEST_BACKLOG);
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
                while !has_idle_worker() {
                    std::thread::yield_now();
                }
            }
            futures::join!(meet(tell_a, hear_b), meet(tell_b, hear_a))
        };
        assert_eq!(tokio::spawn(executor.run(connection)).await.unwrap(), (Ok(true), Ok(true)));
    }
}
