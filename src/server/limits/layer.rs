//! The tower layer that takes a call on, or sheds it.

use std::convert::Infallible;
use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Context, Poll};

use axum::body::Body;
use axum::response::IntoResponse;
use bytes::Bytes;
use futures::FutureExt;
use futures::future::{BoxFuture, ready};
use http::{Method, Request, Response, StatusCode, header};
use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;
use tower::{Layer, Service};

use super::body::{Metered, Patience};
use super::{Limits, ORDINARY_BYTES, Shed, Ticket};
use crate::server::grpc::deadline;

/// Services whose calls are conversations, not one request.
const STREAMING: [&str; 2] = ["/envoy.service.ext_proc.", "/grpc.reflection."];

/// When a request's headers were read. Its deadline counts from there.
#[derive(Clone, Copy)]
pub(crate) struct Arrived(pub(crate) Instant);

pub(crate) struct LimitLayer(pub(crate) Arc<Limits>);

impl<S> Layer<S> for LimitLayer {
    type Service = Limit<S>;

    fn layer(&self, inner: S) -> Limit<S> {
        Limit { inner, limits: self.0.clone() }
    }
}

/// A call counts from `call`, not from its first poll: under load, the runtime's queue is where it waits.
#[derive(Clone)]
pub(crate) struct Limit<S> {
    inner: S,
    limits: Arc<Limits>,
}

impl<S> Service<Request<Incoming>> for Limit<S>
where
    S: Service<Request<Body>, Response = Response<Body>, Error = Infallible, Future: Send + 'static>,
{
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Response<Body>, Infallible>>;

    fn poll_ready(&mut self, context: &mut Context) -> Poll<Result<(), Infallible>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, mut request: Request<Incoming>) -> Self::Future {
        let path = request.uri().path();
        if request.method() == Method::GET || path.starts_with("/grpc.health.") {
            // Monitors must get through when nothing else does.
            return self
                .inner
                .call(request.map(|body| Body::new(Limited::new(body, ORDINARY_BYTES))))
                .boxed();
        }
        let content_type = request.headers().get(header::CONTENT_TYPE);
        let grpc = content_type.is_some_and(|name| name.as_bytes().starts_with(b"application/grpc"));
        let ticket = match self.limits.admit() {
            Ok(ticket) => Arc::new(ticket),
            Err(reason) => return ready(Ok(reason.response(grpc))).boxed(),
        };
        let (arrived, options) = (Instant::now(), &self.limits.options);
        let patience = if STREAMING.iter().any(|service| path.starts_with(service)) {
            Patience::Pauses(options.idle_timeout)
        } else {
            Patience::Until(arrived + options.read_timeout)
        };
        let timeout = deadline::timeout(request.headers());
        request.extensions_mut().insert(Arrived(arrived));
        let request = request.map(|body| Body::new(Metered::new(body, ticket.clone(), grpc, patience)));
        let answer = self.inner.call(request);
        Box::pin(async move {
            // In a long queue every call would start just before its deadline, and none would end in time.
            let waited = arrived.elapsed();
            if waited > timeout / 2 && waited < timeout {
                return Ok(ticket.limits.count(Shed::Waited).response(grpc));
            }
            let response = apart_once_large(answer, &ticket).await;
            Ok(match ticket.shed.get() {
                Some(reason) => reason.response(grpc),
                None => response.map(|body| holding(ticket, body)),
            })
        })
    }
}

/// A large request takes milliseconds, for which the other calls of its connection should not wait.
async fn apart_once_large(
    answer: impl Future<Output = Result<Response<Body>, Infallible>> + Send + 'static,
    ticket: &Ticket,
) -> Response<Body> {
    let mut answer = Box::pin(answer);
    let while_ordinary = poll_fn(|context| match answer.as_mut().poll(context) {
        Poll::Pending if ticket.is_large() => Poll::Ready(None),
        progress => progress.map(Some),
    });
    let Ok(response) = match while_ordinary.await {
        Some(answered) => answered,
        None => match AbortOnDropHandle::new(tokio::spawn(answer)).await {
            Ok(answered) => answered,
            Err(_) => return StatusCode::INTERNAL_SERVER_ERROR.into_response(),
        },
    };
    response
}

/// An answer that its client is slow to read still takes memory, so its bytes keep the ticket.
fn holding(ticket: Arc<Ticket>, body: Body) -> Body {
    struct Unwritten(Bytes, #[expect(dead_code, reason = "held, not read")] Arc<Ticket>);

    impl AsRef<[u8]> for Unwritten {
        fn as_ref(&self) -> &[u8] {
            &self.0
        }
    }

    if hyper::body::Body::is_end_stream(&body) {
        return body;
    }
    Body::new(
        body.map_frame(move |frame| {
            frame.map_data(|data| Bytes::from_owner(Unwritten(data, ticket.clone())))
        }),
    )
}
