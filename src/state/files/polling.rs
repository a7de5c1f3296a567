//! The threads that poll files, and their metric.

use std::sync::mpsc::{RecvTimeoutError, SyncSender, sync_channel};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use opentelemetry::KeyValue;
use opentelemetry::metrics::Meter;
use tokio_util::sync::CancellationToken;

use super::pipes::Pipes;
use super::poller::{FileSource, Poller};

const INTERVAL: Duration = Duration::from_millis(100);
/// A large folder is polled less often, so that polling takes a fiftieth of a core, up to this pause.
const LONGEST_INTERVAL: Duration = Duration::from_millis(500);
/// A reload is at most this late, so only a longer delay counts as staleness.
const ON_TIME: Duration = Duration::from_secs(2);

/// What the pollers of one process share.
pub(crate) struct Polling {
    pub(crate) pipes: Pipes,
    meter: Meter,
    stop: CancellationToken,
    pollers: Mutex<Vec<SyncSender<()>>>,
}

impl Polling {
    pub(crate) fn new(meter: Meter, stop: CancellationToken) -> Self {
        Self { pipes: Pipes::default(), meter, stop, pollers: Mutex::default() }
    }

    /// Makes every poller load its files, changed or not.
    pub(crate) fn reload_now(&self) {
        for poller in self.pollers.lock().unwrap_or_else(PoisonError::into_inner).iter() {
            // If the channel is full, that poller has been asked already.
            let _ = poller.try_send(());
        }
    }

    /// Files that cannot be loaded now are reported, and tried again.
    pub(crate) fn load_and_follow<S: FileSource>(&self, mut poller: Poller<S>) -> std::io::Result<()> {
        if let Err(error) = poller.load() {
            poller.refuse(error.to_string());
        }
        self.follow(poller)
    }

    /// Polls on a thread of its own, until admitd stops.
    pub(crate) fn follow<S: FileSource>(&self, mut poller: Poller<S>) -> std::io::Result<()> {
        let confirmed = poller.confirmed.clone();
        let labels = [KeyValue::new("source", poller.source.name())];
        (self.meter.f64_observable_gauge("admitd_state_file_staleness_seconds"))
            .with_description(
                "Time since files were last known to be as they were loaded; 0 up to two seconds.",
            )
            .with_callback(move |gauge| {
                let age = confirmed.load().elapsed();
                gauge.observe(if age > ON_TIME { age.as_secs_f64() } else { 0.0 }, &labels);
            })
            .build();
        let (ask, asked) = sync_channel(1);
        self.pollers.lock().unwrap_or_else(PoisonError::into_inner).push(ask);
        let stop = self.stop.clone();
        let thread = std::thread::Builder::new().name("state-files".into()).stack_size(8 << 20);
        thread.spawn(move || {
            let mut pause = INTERVAL;
            while !stop.is_cancelled() {
                match asked.recv_timeout(pause) {
                    Ok(()) => poller.ask_to_load(),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => std::thread::sleep(pause),
                }
                let started = Instant::now();
                poller.poll(started);
                pause = match poller.is_waiting_for_rest() {
                    true => INTERVAL,
                    false => (started.elapsed() * 50).clamp(INTERVAL, LONGEST_INTERVAL),
                };
            }
        })?;
        Ok(())
    }
}
