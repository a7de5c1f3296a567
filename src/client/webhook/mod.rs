//! Posts JSON to one server over pooled connections, in bounded time and memory.

mod credentials;
mod endpoint;
mod error;
mod trust;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use credentials::Credentials;
pub(super) use credentials::Users;
pub(super) use endpoint::Endpoint;
use error::CallError;
use http::header::{ACCEPT, CONTENT_TYPE, RETRY_AFTER, USER_AGENT};
use http::uri::Authority;
use http::{HeaderValue, Request, Response, StatusCode, Uri};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::Incoming;
use hyper_rustls::{FixedServerNameResolver, HttpsConnectorBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry_http::HeaderInjector;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use rustls::ClientConfig;
use tower::util::BoxCloneSyncService;
use tower::{BoxError, ServiceBuilder, ServiceExt};
use trust::Trust;

use super::call::Origin;

/// Room for a patch that replaces an object of the largest size, in base64.
const MAX_REPLY_BYTES: usize = 8 * 1024 * 1024;
const MAX_IDLE_CONNECTIONS: usize = 256;
const IDLE_TIMEOUT: Duration = Duration::from_secs(90);
/// A connection attempt can outlive the call that began it, so it has a bound of its own.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
const TCP_KEEPALIVE: Duration = Duration::from_secs(30);
/// How often a server's `Retry-After` is followed, as in client-go.
const MAX_RETRIES: usize = 10;

/// Speaks HTTP/1.1, as Kubernetes does, so that concurrent calls spread over the Pods of a Service.
pub(super) struct Client {
    url: String,
    service: BoxCloneSyncService<Request<Full<Bytes>>, Response<Incoming>, BoxError>,
}

impl Client {
    /// With a `route`, connections go there, and the certificate must still be the endpoint's.
    pub(super) fn new(
        endpoint: &Endpoint,
        route: Option<&Authority>,
        credentials: Option<&Credentials>,
    ) -> Result<Self, String> {
        let tls = ClientConfig::builder_with_provider(crate::crypto::provider())
            .with_safe_default_protocol_versions()
            .map_err(|error| error.to_string())?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(Trust::of(endpoint)?));
        let tls = match credentials {
            Some(credentials) => tls.with_client_cert_resolver(credentials.certificate.clone()),
            None => tls.with_no_client_auth(),
        };
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        tcp.set_keepalive(Some(TCP_KEEPALIVE));
        let route = route.map(|address| Uri::try_from(format!("https://{address}")));
        let route = route.transpose().map_err(|error| error.to_string())?;
        let https = HttpsConnectorBuilder::new()
            .with_tls_config(tls)
            .https_or_http()
            .with_server_name_resolver(FixedServerNameResolver::new(endpoint.server_name.clone()))
            .enable_http1()
            .wrap_connector(tcp.map_request(move |uri: Uri| route.clone().unwrap_or(uri)));
        let pool = hyper_util::client::legacy::Client::builder(TokioExecutor::new())
            .pool_timer(TokioTimer::new())
            .pool_idle_timeout(IDLE_TIMEOUT)
            .pool_max_idle_per_host(MAX_IDLE_CONNECTIONS)
            .build(BoxCloneSyncService::new(ServiceBuilder::new().timeout(CONNECT_TIMEOUT).service(https)));
        let token_file = credentials.map(|credentials| credentials.token_file.clone()).unwrap_or_default();
        let service = ServiceBuilder::new()
            .map_request(move |request| token_file.authorize(request))
            .option_layer(credentials.map(|credentials| &credentials.impersonation))
            .option_layer(credentials.and_then(|credentials| credentials.authorization.as_ref()))
            .service(pool.map_err(BoxError::from));
        Ok(Self { url: endpoint.url.to_string(), service: BoxCloneSyncService::new(service) })
    }

    /// For the server and the user of a kubeconfig's current context.
    pub(super) fn from_kubeconfig(path: &Path) -> Result<Self, String> {
        let (cluster, credentials) = credentials::current_context(path)?;
        let endpoint = Endpoint::from_cluster(&cluster)?;
        // Credentials are never sent in the clear.
        Self::new(&endpoint, None, credentials.as_ref().filter(|_| endpoint.url.scheme() == "https"))
    }

    pub(super) fn url(&self) -> &str {
        &self.url
    }

    /// The body of a successful reply. `timeout` covers all from connecting to its last byte.
    pub(super) async fn post(
        &self,
        json: Bytes,
        timeout: Duration,
        origin: &Origin,
    ) -> Result<Bytes, CallError> {
        let exchange = async {
            let told = timeout.min(origin.time_left()).as_millis().div_ceil(1000).max(1);
            let uri = Uri::try_from(format!("{}?timeout={told}s", self.url)).map_err(CallError::transport)?;
            let mut retries = 0..MAX_RETRIES;
            loop {
                let response = self.service.clone().oneshot(request(&uri, &json, origin));
                let (head, body) = response.await.map_err(CallError::transport)?.into_parts();
                let body = Limited::new(body, MAX_REPLY_BYTES).collect().await.map_err(|error| {
                    if error.is::<LengthLimitError>() {
                        CallError::TooLong
                    } else {
                        CallError::transport(error)
                    }
                })?;
                if (StatusCode::OK..=StatusCode::PARTIAL_CONTENT).contains(&head.status) {
                    return Ok(body.to_bytes());
                }
                let busy = head.status == StatusCode::TOO_MANY_REQUESTS || head.status.is_server_error();
                match head.headers.get(RETRY_AFTER).and_then(|pause| pause.to_str().ok()?.parse::<u32>().ok())
                {
                    Some(seconds) if busy && retries.next().is_some() => {
                        tokio::time::sleep(Duration::from_secs(seconds.into())).await;
                    }
                    _ => return Err(CallError::Status(head.status)),
                }
            }
        };
        tokio::time::timeout(timeout, exchange).await.unwrap_or(Err(CallError::Timeout(timeout)))
    }
}

fn request(uri: &Uri, json: &Bytes, origin: &Origin) -> Request<Full<Bytes>> {
    let mut request = Request::new(Full::new(json.clone()));
    *request.method_mut() = http::Method::POST;
    *request.uri_mut() = uri.clone();
    let headers = request.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    headers.insert(ACCEPT, HeaderValue::from_static("application/json, */*"));
    headers.insert(USER_AGENT, HeaderValue::from_static(concat!("admitd/", env!("CARGO_PKG_VERSION"))));
    TraceContextPropagator::new().inject_context(origin.trace(), &mut HeaderInjector(headers));
    request
}
