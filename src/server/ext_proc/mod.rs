//! The Envoy front: an ExternalProcessor that admits the writes on their way to an API.
//!
//! [`request`] or [`routes`] reads what a request means, [`access`] establishes who may ask it, [`judge`] runs
//! the chain and says what to forward, [`exchange`] tells Envoy, and [`stream`] carries that.

mod access;
mod exchange;
mod identity;
mod judge;
mod modes;
mod options;
mod receipts;
mod reply;
pub(super) mod request;
mod routes;
mod stream;
mod upstream;

use std::sync::Arc;
use std::time::Duration;

use envoy_types::pb::envoy::config::core::v3::HeaderValue;
use envoy_types::pb::envoy::service::ext_proc::v3::external_processor_server::ExternalProcessorServer;
pub(super) use envoy_types::pb::envoy::service::ext_proc::v3::external_processor_server::SERVICE_NAME;
use opentelemetry::KeyValue;
use opentelemetry::metrics::Counter;
use tokio::time::{Instant, timeout_at};
use tonic::codec::CompressionEncoding::Gzip;

use self::access::Access;
pub(super) use self::options::ExtProcOptions;
use self::options::Mode;
use self::reply::ErrorFormat;
use self::request::{Reading, Request};
use self::routes::Routes;
use self::stream::Processor;
use self::upstream::Upstream;
use super::decider::{Decider, Observers};
use crate::admission::{Status, Undecided};
use crate::engine::{Assembly, ChainOptions, Engine, StartError};
use crate::telemetry::Call;

/// Over HTTP/2 Envoy buffers more than its limit, and a body that is too large should get a Status that says so.
const MAX_MESSAGE_BYTES: usize = 32 << 20;
/// How long one reply may take, as for a write in kube-apiserver. Envoy's `message_timeout` should be longer.
const TIMEOUT: Duration = Duration::from_secs(34);

/// What all streams share.
struct Gateway {
    mode: Mode,
    /// Without them, the API has Kubernetes' paths.
    routes: Option<Routes>,
    decider: Decider,
    access: Access,
    upstream: Upstream,
    call: Call,
    requests: Counter<u64>,
}

impl Gateway {
    fn engine(&self) -> &Engine {
        &self.decider.engine
    }

    fn read(&self, headers: &[HeaderValue]) -> Result<Reading, Status> {
        if let Some(routes) = &self.routes {
            return routes.read(headers);
        }
        let request = Request::read(headers)?.filter(|request| self.has_work(request));
        Ok(request.map_or(Reading::Passes { target: None }, |request| Reading::Judged(Box::new(request))))
    }

    fn error_format(&self) -> ErrorFormat {
        if self.routes.is_some() { ErrorFormat::Problem } else { ErrorFormat::Status }
    }

    /// An ordinary API's 409 is about something of its own.
    fn is_failed_precondition(&self, code: u16) -> bool {
        code == 412 || code == 409 && self.routes.is_none()
    }

    /// While the state loads, nobody knows that there is none.
    fn has_work(&self, request: &Request) -> bool {
        request.operations().iter().any(|operation| {
            let answer =
                self.engine().handles(*operation, Some(&request.path.resource), &request.path.subresource);
            answer.map_or(true, |handles| handles.mutates || handles.validates)
        })
    }

    fn count(&self, result: &'static str, requests: u64) {
        self.requests.add(requests, &[KeyValue::new("result", result)]);
    }
}

fn deadline() -> Instant {
    Instant::now() + TIMEOUT
}

async fn within<T>(deadline: Instant, work: impl Future<Output = Result<T, Status>>) -> Result<T, Status> {
    timeout_at(deadline, work).await.unwrap_or_else(|_| Err(Undecided::DeadlineExceeded.into()))
}

/// The service, if the flags ask for it. `main` decides for the gRPC front.
pub(super) fn service(
    assembly: &Assembly,
    observers: &Observers,
    main: &Decider,
    options: &ExtProcOptions,
) -> Result<Option<ExternalProcessorServer<Processor>>, StartError> {
    let Some(mode) = options.mode()? else { return Ok(None) };
    let routes = options.rest.routes()?;
    let (decider, access, upstream) = match mode {
        Mode::Kubernetes => {
            let unconnected = || StartError::new("--ext-proc kubernetes needs --kubeconfig or --in-cluster");
            let upstream =
                Upstream::kubernetes(assembly.cluster.as_ref().ok_or_else(unconnected)?.connection())?;
            let front = ChainOptions { cluster_rules: options.cluster_rules, ..assembly.whole_chain() };
            (observers.decider(assembly, &front)?, Access::Reviews, upstream)
        }
        Mode::Rest => {
            let authorizer = options.rest.authorize.then(|| assembly.shared.authorizer());
            let access = Access::Envoy {
                claims: options.rest.claims(),
                allow_anonymous: options.rest.allow_anonymous,
                authorizer,
            };
            (main.clone(), access, Upstream::rest(&options.rest)?)
        }
    };
    let meter = &assembly.shared.meter;
    let requests = (meter.u64_counter("admitd_ext_proc_requests_total"))
        .with_description(
            "Requests from Envoy, by whether they passed unjudged, were admitted or were refused.",
        )
        .build();
    let gateway =
        Gateway { mode, routes, decider, access, upstream, call: Call::new(meter, "ExtProc"), requests };
    ["passed", "admitted", "refused"].into_iter().for_each(|result| gateway.count(result, 0));
    let service = ExternalProcessorServer::new(Processor(Arc::new(gateway)));
    Ok(Some(service.accept_compressed(Gzip).max_decoding_message_size(MAX_MESSAGE_BYTES)))
}
