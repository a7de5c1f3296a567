//! Sends requests to one server over pooled connections, signed with a user's current credential.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use http::header::AUTHORIZATION;
use http::{Request, Response, StatusCode, Uri};
use http_body_util::Full;
use hyper::body::Incoming;
use hyper_rustls::{FixedServerNameResolver, HttpsConnectorBuilder};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use rustls::ClientConfig;
use rustls::pki_types::ServerName;
use rustls::sign::SingleCertAndKey;
use tower::util::BoxCloneSyncService;
use tower::{BoxError, ServiceBuilder, ServiceExt};

use super::credential::Credential;
use super::credentials::Credentials;
use crate::crypto::{Trust, provider};

const MAX_IDLE_CONNECTIONS: usize = 256;
const IDLE_TIMEOUT: Duration = Duration::from_secs(90);
const TCP_KEEPALIVE: Duration = Duration::from_secs(30);

/// It speaks HTTP/1.1, so that concurrent calls spread over the Pods of a Service.
pub(crate) type Transport = BoxCloneSyncService<Request<Full<Bytes>>, Response<Incoming>, BoxError>;

/// How to reach a server, and to know it.
pub(crate) struct Server {
    pub(crate) trust: Arc<Trust>,
    /// What the certificate must be for, if not the URL's host.
    pub(crate) name: Option<ServerName<'static>>,
    /// Where to connect, if not to the URL's host.
    pub(crate) route: Option<Uri>,
    /// A connection attempt can outlive the call that began it, so it has a bound of its own.
    pub(crate) connect_timeout: Duration,
}

/// A connection is served by the runtime that opens it.
pub(crate) fn transport(server: Server, credentials: &Credentials) -> Transport {
    let sender = Arc::new(Sender { server, credentials: credentials.clone(), pool: Mutex::new(None) });
    let service = ServiceBuilder::new()
        .layer(&credentials.impersonation)
        .option_layer(credentials.authorization.as_deref())
        .service_fn(move |request| sender.clone().send(request));
    BoxCloneSyncService::new(service)
}

struct Sender {
    server: Server,
    credentials: Credentials,
    /// Connections, and the credential whose certificate they have shown.
    pool: Mutex<Option<(Arc<Credential>, Transport)>>,
}

impl Sender {
    /// A server that answers 401 has done nothing, so the request is safe to repeat with a new credential.
    async fn send(self: Arc<Self>, request: Request<Full<Bytes>>) -> Result<Response<Incoming>, BoxError> {
        let credential = self.credentials.current(None).await?;
        let response = self.send_as(&credential, request.clone()).await?;
        if response.status() != StatusCode::UNAUTHORIZED {
            return Ok(response);
        }
        let renewed = self.credentials.current(Some(&credential)).await?;
        if renewed.token == credential.token && renewed.has_identity_of(&credential) {
            return Ok(response);
        }
        self.send_as(&renewed, request).await
    }

    async fn send_as(
        &self,
        credential: &Arc<Credential>,
        mut request: Request<Full<Bytes>>,
    ) -> Result<Response<Incoming>, BoxError> {
        if let Some(token) = &credential.token {
            request.headers_mut().entry(AUTHORIZATION).or_insert_with(|| token.clone());
        }
        self.pool_for(credential)?.oneshot(request).await
    }

    /// A connection keeps the certificate that it began with, and so does a resumed session.
    fn pool_for(&self, credential: &Arc<Credential>) -> Result<Transport, rustls::Error> {
        let mut pool = self.pool.lock().unwrap_or_else(PoisonError::into_inner);
        match &*pool {
            Some((shown, connections)) if shown.has_identity_of(credential) => Ok(connections.clone()),
            _ => Ok(pool.insert((credential.clone(), self.server.pool(credential)?)).1.clone()),
        }
    }
}

impl Server {
    fn pool(&self, credential: &Credential) -> Result<Transport, rustls::Error> {
        let tls = ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions()?;
        let tls = tls.dangerous().with_custom_certificate_verifier(self.trust.clone());
        let tls = match credential.identity.clone() {
            Some(identity) => tls.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity))),
            None => tls.with_no_client_auth(),
        };
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        tcp.set_keepalive(Some(TCP_KEEPALIVE));
        let mut https = HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http();
        if let Some(name) = self.name.clone() {
            https = https.with_server_name_resolver(FixedServerNameResolver::new(name));
        }
        let route = self.route.clone();
        let https = https
            .enable_http1()
            .wrap_connector(tcp.map_request(move |uri: Uri| route.clone().unwrap_or(uri)));
        let pool = Client::builder(TokioExecutor::new())
            .pool_timer(TokioTimer::new())
            .pool_idle_timeout(IDLE_TIMEOUT)
            .pool_max_idle_per_host(MAX_IDLE_CONNECTIONS)
            .build(BoxCloneSyncService::new(
                ServiceBuilder::new().timeout(self.connect_timeout).service(https),
            ));
        Ok(BoxCloneSyncService::new(pool.map_err(BoxError::from)))
    }
}
