//! Posts JSON to one server over pooled connections, in bounded time and memory.

use std::path::Path;
use std::time::Duration;

use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_TYPE, RETRY_AFTER, USER_AGENT};
use http::uri::Authority;
use http::{HeaderValue, Request, StatusCode, Uri};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry_http::HeaderInjector;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use tower::ServiceExt;

use super::endpoint::Endpoint;
use super::error::{CallError, MAX_REPLY_BYTES};
use super::origin::CallOrigin;
use super::users;
use crate::client::credentials::Credentials;
use crate::client::transport::{Server, Transport, transport};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// How often a server's `Retry-After` is followed, as in client-go.
const MAX_RETRIES: usize = 10;

pub(crate) struct Client {
    url: String,
    transport: Transport,
}

impl Client {
    /// With a `route`, connections go there, and the certificate must still be the endpoint's.
    pub(crate) fn new(
        endpoint: &Endpoint,
        route: Option<&Authority>,
        credentials: Option<&Credentials>,
    ) -> Result<Self, String> {
        let route = route.map(|address| Uri::try_from(format!("https://{address}")));
        let server = Server {
            trust: endpoint.trust()?.into(),
            name: Some(endpoint.server_name.clone()),
            route: route.transpose().map_err(|error| error.to_string())?,
            connect_timeout: CONNECT_TIMEOUT,
        };
        let credentials = credentials.cloned().map_or_else(Credentials::anonymous, Ok)?;
        Ok(Self { url: endpoint.url.to_string(), transport: transport(server, &credentials) })
    }

    /// For the server and the user of a kubeconfig's current context.
    pub(crate) fn from_kubeconfig(path: &Path) -> Result<Self, String> {
        let (cluster, credentials) = users::current_context(path)?;
        let endpoint = Endpoint::from_cluster(&cluster)?;
        // Credentials are never sent in the clear.
        Self::new(&endpoint, None, credentials.as_ref().filter(|_| endpoint.url.scheme() == "https"))
    }

    pub(crate) fn url(&self) -> &str {
        &self.url
    }

    /// The body of a successful reply. `timeout` covers all from connecting to its last byte.
    pub(crate) async fn post(
        &self,
        json: Bytes,
        timeout: Duration,
        origin: &CallOrigin,
    ) -> Result<Bytes, CallError> {
        let exchange = async {
            let told = timeout.min(origin.time_left()).as_millis().div_ceil(1000).max(1);
            let uri = Uri::try_from(format!("{}?timeout={told}s", self.url)).map_err(CallError::transport)?;
            let mut retries = 0..MAX_RETRIES;
            loop {
                let response = self.transport.clone().oneshot(request(&uri, &json, origin));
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

fn request(uri: &Uri, json: &Bytes, origin: &CallOrigin) -> Request<Full<Bytes>> {
    let mut request = Request::new(Full::new(json.clone()));
    *request.method_mut() = http::Method::POST;
    *request.uri_mut() = uri.clone();
    let headers = request.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    headers.insert(ACCEPT, HeaderValue::from_static("application/json, */*"));
    headers.insert(USER_AGENT, HeaderValue::from_static(concat!("admitd/", env!("CARGO_PKG_VERSION"))));
    TraceContextPropagator::new().inject_context(&origin.trace, &mut HeaderInjector(headers));
    request
}
