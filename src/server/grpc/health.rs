//! grpc.health.v1. tonic's own service fails a Watch of an unknown name, which the protocol has it keep open.

use futures::StreamExt;
use futures::stream::BoxStream;
use tokio::sync::watch;
use tokio_stream::wrappers::WatchStream;
use tokio_util::sync::CancellationToken;
use tonic::{Request, Response, Status};
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse, health_server};

pub(in crate::server) struct Health {
    /// The services that this listener has, besides the empty name for the whole server.
    pub(in crate::server) services: Vec<&'static str>,
    pub(in crate::server) ready: watch::Receiver<bool>,
    /// Ends the streams of watchers, which would otherwise hold up a drain.
    pub(in crate::server) end_watches: CancellationToken,
}

impl Health {
    fn knows(&self, request: &HealthCheckRequest) -> bool {
        request.service.is_empty() || self.services.contains(&request.service.as_str())
    }
}

#[tonic::async_trait]
impl health_server::Health for Health {
    type WatchStream = BoxStream<'static, tonic::Result<HealthCheckResponse>>;

    async fn check(&self, call: Request<HealthCheckRequest>) -> tonic::Result<Response<HealthCheckResponse>> {
        if !self.knows(call.get_ref()) {
            return Err(Status::not_found("service not registered"));
        }
        Ok(Response::new(readiness(*self.ready.borrow())))
    }

    async fn watch(&self, call: Request<HealthCheckRequest>) -> tonic::Result<Response<Self::WatchStream>> {
        let changes = if self.knows(call.get_ref()) {
            WatchStream::new(self.ready.clone()).map(readiness).boxed()
        } else {
            let unknown = HealthCheckResponse { status: ServingStatus::ServiceUnknown.into() };
            futures::stream::iter([unknown]).chain(futures::stream::pending()).boxed()
        };
        // The end yields to a change that is waiting, so that a watcher's last news is NOT_SERVING.
        let end = futures::stream::once(self.end_watches.clone().cancelled_owned()).map(|()| None);
        let prefer_changes = |(): &mut ()| futures::stream::PollNext::Left;
        let events = futures::stream::select_with_strategy(changes.map(Some), end, prefer_changes);
        Ok(Response::new(tokio_stream::StreamExt::map_while(events, |change| change.map(Ok)).boxed()))
    }
}

fn readiness(ready: bool) -> HealthCheckResponse {
    let status = if ready { ServingStatus::Serving } else { ServingStatus::NotServing };
    HealthCheckResponse { status: status.into() }
}
