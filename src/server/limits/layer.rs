//! The tower service that takes a call on, or sheds it.

use std::convert::Infallible;
use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Context, Poll};

use axum::body::Body;
use axum::response::IntoResponse;
use futures::future::{BoxFuture, ready};
use futures::{FutureExt, TryFutureExt};
use http::{Method, Request, Response, StatusCode, header};
use http_body_util::{BodyExt, Collected, Limited};
use hyper::body::Incoming;
use tokio_util::task::AbortOnDropHandle;
use tower::Service;

use super::body::{Metered, ReadTimeout};
use super::{Limits, ORDINARY_BYTES, Permit, Shed, UnwrittenAnswers};
use crate::server::grpc::{deadline, is_compressed};

/// One connection's routes, within the limits.
///
/// A call counts from `call`, not from its first poll: under load, the runtime's queue is where it waits.
#[derive(Clone)]
pub(crate) struct Limit<S> {
    inner: S,
    limits: Arc<Limits>,
    unwritten: UnwrittenAnswers,
}

impl<S> Limit<S> {
    pub(crate) fn new(inner: S, limits: Arc<Limits>, unwritten: UnwrittenAnswers) -> Self {
        Self { inner, limits, unwritten }
    }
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
        let permit = match Permit::acquire(&self.limits) {
            Ok(permit) => permit,
            Err(reason) => return ready(Ok(reason.response(grpc))).boxed(),
        };
        let options = &self.limits.options;
        let read_timeout = if path.starts_with("/envoy.service.ext_proc.") {
            // It also waits for the API's answer. The front times the upload itself.
            ReadTimeout::BetweenFrames(options.idle_timeout)
        } else if path.starts_with("/grpc.reflection.") {
            ReadTimeout::BetweenFrames(options.read_timeout)
        } else {
            ReadTimeout::Deadline(permit.received_at + options.read_timeout)
        };
        let compressed = grpc && is_compressed(request.headers());
        let timeout = deadline::timeout(request.headers());
        request.extensions_mut().insert(permit.clone());
        let answer = self.inner.call(request.map(|body| {
            let body = Metered::new(body, permit.clone(), grpc, read_timeout);
            match read_timeout {
                ReadTimeout::Deadline(_) if compressed => in_one_piece(body),
                _ => Body::new(body),
            }
        }));
        let unwritten = self.unwritten.clone();
        Box::pin(async move {
            // In a long queue every call would start just before its deadline, and none would end in time.
            let waited = permit.received_at.elapsed();
            if waited > timeout / 2 && waited < timeout {
                return Ok(permit.cut_off(Shed::Waited).response(grpc));
            }
            let response = spawn_once_large(answer, &permit).await;
            Ok(match permit.shed.get() {
                Some(reason) => reason.response(grpc),
                None => response.map(|body| unwritten.track(body, permit)),
            })
        })
    }
}

/// tonic inflates a message and then waits for the end of its stream, during which nobody could pay for it.
fn in_one_piece(body: Metered) -> Body {
    Body::from_stream(body.collect().map_ok(Collected::to_bytes).into_stream())
}

/// A large request takes milliseconds, for which the other calls of its connection should not wait.
async fn spawn_once_large(
    answer: impl Future<Output = Result<Response<Body>, Infallible>> + Send + 'static,
    permit: &Permit,
) -> Response<Body> {
    let mut answer = Box::pin(answer);
    let while_ordinary = poll_fn(|context| match answer.as_mut().poll(context) {
        Poll::Pending if permit.is_large() => Poll::Ready(None),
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
