//! One connection: its handshake, its calls, and its end when it stalls, idles, grows old or the server drains.

use std::future::pending;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use futures::{FutureExt, TryFutureExt};
use http::{HeaderValue, Request, Version, header};
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::conn::auto;
use tokio::io::BufReader;
use tokio::net::{TcpStream, UnixStream};
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_util::either::Either;
use tokio_util::sync::CancellationToken;
use tower::{BoxError, Service};

use super::batched::Batched;
use super::executor::InlineExecutor;
use super::limits::{Limit, LimitOptions, Limits, Shed, UnwrittenAnswers};
use super::progress::{Progress, Tracked};
use super::tls::Tls;

/// Streams beyond the limit on calls, so that a busy connection sheds and answers health checks
/// instead of making its client queue.
const SPARE_STREAMS: u32 = 128;
/// While the server stalls, every call of a connection may time out, and its retries too. h2 would take the first
/// twenty such resets for an attack, and fail the connection's other calls.
const RESETS_PER_STREAM: usize = 4;
/// h2 and rustls read a few KiB at a time, which is a system call for every second request.
const READ_AHEAD_BYTES: usize = 32 << 10;

pub(super) type Stream = Either<TcpStream, UnixStream>;

/// What a listener's connections share.
#[derive(Clone)]
pub(super) struct Connections {
    pub(super) tls: Option<Arc<Tls>>,
    pub(super) routes: Router,
    pub(super) limits: Arc<Limits>,
    pub(super) drain: CancellationToken,
}

impl Connections {
    pub(super) async fn serve(self, stream: Stream) -> Result<(), BoxError> {
        let Self { tls, routes, limits, drain } = self;
        let options = &limits.options;
        let accepted_at = Instant::now();
        let stream = BufReader::with_capacity(READ_AHEAD_BYTES, stream);
        let stream = match tls {
            Some(tls) => {
                let handshake = timeout(options.read_timeout, tls.acceptor().accept(stream)).await;
                Either::Left(handshake.map_err(|_| limits.count(Shed::SlowClient))??)
            }
            None => Either::Right(stream),
        };

        let progress = Progress::new(accepted_at);
        let unwritten = UnwrittenAnswers::default();
        let lifetime = lifetime(options);
        let used = AtomicBool::new(false);
        let service = Limit::new(routes, limits.clone(), unwritten.clone());
        let service = service_fn(|request: Request<Incoming>| {
            used.store(true, Ordering::Relaxed);
            let http1 = (request.version() < Version::HTTP_2).then(|| progress.clone());
            if let Some(progress) = &http1 {
                progress.begin_http1_request();
            }
            // A router is always ready.
            service.clone().call(request).map_ok(move |mut response| {
                if let Some(progress) = http1 {
                    progress.end_http1_request();
                    // HTTP/1 has no GOAWAY, and closing between two requests could lose the second.
                    if lifetime.is_some_and(|lifetime| accepted_at.elapsed() >= lifetime) {
                        response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
                    }
                }
                response
            })
        });

        let executor = InlineExecutor::default();
        let http = http_server(executor.clone(), options);
        let (stream, batch) = Batched::pair(Tracked { stream, progress: progress.clone() });
        let mut connection = std::pin::pin!(http.serve_connection(TokioIo::new(stream), service));
        let serve = async {
            tokio::select! {
                biased;
                ended = connection.as_mut() => return ended,
                () = drain.cancelled() => {}
                () = until_idle(&used, options.idle_timeout) => {}
                () = until_old(&progress, lifetime) => {}
            }
            // Each call has its own time limits, and a watch that admitd relays must not be cut.
            connection.as_mut().graceful_shutdown();
            connection.await
        };
        let serve_unless_stalled = async {
            tokio::select! {
                biased;
                ended = serve => {
                    // A connection that ends in an error may have said why.
                    batch.keep_sending().now_or_never();
                    ended
                }
                error = batch.keep_sending() => Err(error.into()),
                () = until_stalled(&progress, &unwritten, options) => Err(limits.count(Shed::SlowClient).into()),
            }
        };
        executor.run(serve_unless_stalled).await
    }
}

fn http_server(executor: InlineExecutor, options: &LimitOptions) -> auto::Builder<InlineExecutor> {
    let streams = options.max_calls_in_flight + SPARE_STREAMS;
    let resets = streams as usize * RESETS_PER_STREAM;
    let mut http = auto::Builder::new(executor);
    // HTTP/1 counts the wait for a request as part of reading its headers.
    http.http1().timer(TokioTimer::new()).header_read_timeout(options.idle_timeout);
    http.http2()
        .timer(TokioTimer::new())
        .auto_date_header(false)
        .max_concurrent_streams(streams)
        .max_pending_accept_reset_streams(resets)
        .max_local_error_reset_streams(resets.max(1024))
        .keep_alive_interval(options.read_timeout)
        .keep_alive_timeout(options.read_timeout);
    http
}

/// It varies by a tenth, so that clients that connected together do not all reconnect together.
fn lifetime(options: &LimitOptions) -> Option<Duration> {
    let age = options.max_connection_age;
    (!age.is_zero()).then(|| age.mul_f64(0.9 + 0.2 * fastrand::f64()))
}

async fn until_idle(used: &AtomicBool, idle_timeout: Duration) {
    sleep(idle_timeout).await;
    while used.swap(false, Ordering::Relaxed) {
        sleep(idle_timeout).await;
    }
}

/// For HTTP/2 alone, whose clients move to a new connection without losing a call.
async fn until_old(progress: &Progress, lifetime: Option<Duration>) {
    let Some(lifetime) = lifetime else { return pending().await };
    sleep(lifetime).await;
    while !progress.is_http2() {
        sleep(lifetime).await;
    }
}

/// A wait that begins during a sleep cannot run out before that sleep ends, so no call has to set a timer.
async fn until_stalled(progress: &Progress, unwritten: &UnwrittenAnswers, options: &LimitOptions) {
    loop {
        let now = Instant::now();
        let reading_since = progress.awaiting_headers_since().unwrap_or(now);
        let writing_since =
            unwritten.oldest().unwrap_or(now).min(progress.write_blocked_since().unwrap_or(now));
        let deadline = (reading_since + options.read_timeout).min(writing_since + options.write_timeout);
        if deadline <= now {
            return;
        }
        sleep_until(deadline).await;
    }
}
