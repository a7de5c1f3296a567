//! Runs costly expressions on threads of their own, so that they hold up no async worker.

use std::num::NonZero;
use std::sync::LazyLock;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use crate::admission::Undecided;
use crate::cel::Pace;

/// How many heavy jobs run at once. With more than a core each, a short one seldom waits for a long one.
static HEAVY_JOBS: LazyLock<Semaphore> =
    LazyLock::new(|| Semaphore::new(2 * std::thread::available_parallelism().map_or(1, NonZero::get)));

/// Waits for a turn, and runs `work` at a pace that ends at the deadline, or when the caller hangs up.
pub(crate) async fn on_a_thread<T: Send + 'static>(
    deadline: Option<Instant>,
    work: impl FnOnce(&Pace) -> T + Send + 'static,
) -> Result<T, Undecided> {
    let failed = || Undecided::Internal("the evaluation of an expression was cut short".into());
    // In a long queue every job would start just before its deadline, and none would end in time.
    let patience = deadline.map_or(Duration::MAX, |deadline| (deadline - Instant::now()) / 2);
    let overloaded = |_| Undecided::Unavailable("overloaded: too many costly expressions are waiting".into());
    let turn = timeout(patience, HEAVY_JOBS.acquire()).await.map_err(overloaded)?.map_err(|_| failed())?;
    // A caller that hangs up drops this future, which alone would leave the thread running.
    let cancelled = CancellationToken::new();
    let _cancel_when_dropped = cancelled.clone().drop_guard();
    let thread = tokio::task::spawn_blocking(move || {
        // The thread keeps its turn until it has stopped.
        let _turn = turn;
        work(&Pace::full(deadline.map(Instant::into_std)).until(cancelled))
    });
    thread.await.map_err(|_| failed())
}
