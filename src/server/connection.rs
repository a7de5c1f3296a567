//! One connection: its handshake, its calls, and its end when it is idle or the server drains.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::conn::auto;
use tokio::net::{TcpStream, UnixStream};
use tokio::time::{sleep, timeout};
use tokio_util::either::Either;
use tokio_util::sync::CancellationToken;
use tower::{BoxError, Layer, Service};

use super::calls::Calls;
use super::grpc::deadline;
use super::limits::{LimitLayer, Limits};
use super::tls::Tls;

/// Streams beyond the limit on calls, so that a busy connection sheds and answers health checks
/// instead of making its client queue.
const SPARE_STREAMS: u32 = 128;
/// How long an idle connection's last call may go on.
const LAST_CALL: Duration = deadline::LONGEST.saturating_mul(2);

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
        let handshake = async {
            match &stream {
                Either::Left(stream) => stream.readable().await?,
                Either::Right(stream) => stream.readable().await?,
            }
            std::io::Result::Ok(match tls {
                Some(tls) => Either::Left(tls.acceptor().accept(stream).await?),
                None => Either::Right(stream),
            })
        };
        let stream = timeout(options.read_timeout, handshake).await??;

        let calls = Calls::default();
        let mut http = auto::Builder::new(calls.clone());
        // HTTP/1 counts the wait for a request as part of reading its headers.
        http.http1().timer(TokioTimer::new()).header_read_timeout(options.idle_timeout);
        http.http2()
            .timer(TokioTimer::new())
            .auto_date_header(false)
            .max_concurrent_streams(options.max_calls_in_flight + SPARE_STREAMS);
        let (service, used) = (LimitLayer(limits.clone()).layer(routes), AtomicBool::new(false));
        let service = service_fn(|request| {
            used.store(true, Ordering::Relaxed);
            // A router is always ready.
            service.clone().call(request)
        });
        let mut connection = std::pin::pin!(http.serve_connection(TokioIo::new(stream), service));
        let idle = async {
            sleep(options.idle_timeout).await;
            while used.swap(false, Ordering::Relaxed) {
                sleep(options.idle_timeout).await;
            }
        };
        let life = async {
            let grace = tokio::select! {
                biased;
                ended = connection.as_mut() => return ended,
                () = drain.cancelled() => Duration::MAX,
                () = idle => LAST_CALL,
            };
            connection.as_mut().graceful_shutdown();
            timeout(grace, connection).await?
        };
        calls.run(life).await
    }
}
