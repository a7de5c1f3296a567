//! The way to one API server: its address and credentials, and requests in JSON.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_TYPE, RETRY_AFTER, USER_AGENT};
use http::{HeaderValue, Method, Request, StatusCode};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use kube::client::{Body, ConfigExt};
use kube::config::KubeConfigOptions;
use kube::{Client, Config};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};
use tower::{ServiceBuilder, ServiceExt};

use super::failure::Failure;
use crate::client::{Credentials, Server, read_kubeconfig, transport};
use crate::crypto::{Roots, Trust};
use crate::object::Value;
use crate::state::Kind;

pub(super) const JSON: &str = "application/json";
/// The most that one reply or one watch event may take.
pub(super) const MAX_REPLY_BYTES: usize = 64 << 20;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// How often a request is repeated when the API server sheds load, and the longest pause before that.
const THROTTLED_RETRIES: u32 = 3;
const MAX_RETRY_AFTER_SECONDS: u64 = 2;

/// A cluster's address, trust and credentials, and a client that uses them.
#[derive(Clone)]
pub(crate) struct Connection {
    pub(crate) config: Config,
    /// Adds the address and admitd's own credentials to a request.
    pub(crate) client: Client,
    credentials: Credentials,
}

impl Connection {
    /// The current context of a kubeconfig file.
    pub(crate) async fn from_kubeconfig(path: &Path) -> Result<Self, String> {
        let (file, context) = read_kubeconfig(path)?;
        let cluster = file.clusters.iter().find(|named| named.name == context.cluster);
        let proxy = cluster.and_then(|named| named.cluster.as_ref()?.proxy_url.as_ref());
        if proxy.is_some_and(|url| !url.is_empty()) {
            return Err("proxy-url is not supported; admitd connects to the API server directly".into());
        }
        let config = Config::from_custom_kubeconfig(file, &KubeConfigOptions::default()).await;
        let connection = Self::new(config.map_err(|error| error.to_string())?)?;
        connection.credentials.sign_in().await?;
        Ok(connection)
    }

    /// The cluster of the Pod that admitd runs in, as the Pod's ServiceAccount.
    pub(crate) fn in_cluster() -> Result<Self, String> {
        let outside = |error| format!("not in a Pod with a ServiceAccount token: {error}");
        Self::new(Config::incluster().map_err(outside)?)
    }

    /// The client is served by the runtime that this is called in.
    pub(crate) fn new(config: Config) -> Result<Self, String> {
        let credentials = Credentials::new(&config.auth_info)?;
        Ok(Self { client: client(&config, &credentials)?, config, credentials })
    }

    /// The same user, with a client that is served by the runtime that this is called in.
    pub(super) fn for_this_runtime(&self) -> Result<Self, String> {
        Ok(Self { client: client(&self.config, &self.credentials)?, ..self.clone() })
    }

    /// The body of a successful reply, unread.
    pub(super) async fn open(
        &self,
        method: Method,
        path: &str,
        accept: &'static str,
        body: Bytes,
    ) -> Result<Body, Failure> {
        let mut retries = 0;
        loop {
            let request = (Request::builder().method(&method).uri(path))
                .header(ACCEPT, HeaderValue::from_static(accept))
                .header(CONTENT_TYPE, HeaderValue::from_static(JSON))
                .header(USER_AGENT, HeaderValue::from_static(concat!("admitd/", env!("CARGO_PKG_VERSION"))))
                .body(body.clone().into())
                .map_err(|error| Failure::transport(&error))?;
            let reply = self.client.send(request).await.map_err(|error| Failure::transport(&error))?;
            let (head, body) = reply.into_parts();
            if head.status.is_success() {
                return Ok(body);
            }
            let text = read(body).await?;
            if head.status != StatusCode::TOO_MANY_REQUESTS || retries == THROTTLED_RETRIES {
                return Err(Failure::refused(head.status, &Value::parse(&text).unwrap_or_default()));
            }
            retries += 1;
            let asked = head.headers.get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
            tokio::time::sleep(Duration::from_secs(asked.unwrap_or(1).min(MAX_RETRY_AFTER_SECONDS))).await;
        }
    }

    pub(super) async fn get(&self, path: &str, accept: &'static str) -> Result<String, Failure> {
        read(self.open(Method::GET, path, accept, Bytes::new()).await?).await
    }

    pub(super) async fn send(&self, method: Method, path: &str, json: String) -> Result<String, Failure> {
        read(self.open(method, path, JSON, json.into()).await?).await
    }
}

async fn read(body: Body) -> Result<String, Failure> {
    let collected = Limited::new(body, MAX_REPLY_BYTES).collect().await.map_err(|error| {
        if error.is::<LengthLimitError>() { Failure::TooLarge } else { Failure::transport(&*error) }
    })?;
    String::from_utf8(collected.to_bytes().into()).map_err(|_| Failure::Malformed("it is not UTF-8".into()))
}

/// Not kube's own stack: that cannot renew every credential, and its retries would repeat a write.
fn client(config: &Config, credentials: &Credentials) -> Result<Client, String> {
    let trust = match (&config.root_cert_file, &config.root_cert) {
        _ if config.accept_invalid_certs => Trust::Anyone,
        (Some(path), _) => Trust::file(path.clone()).map_err(|error| error.to_string())?,
        (None, Some(roots)) => Trust::Roots(Roots::new(roots.iter().cloned().map(Into::into).collect())),
        (None, None) => Trust::Roots(Roots::system()),
    };
    let name = config.tls_server_name.clone().filter(|name| !name.is_empty()).map(TryInto::try_into);
    let name = name.transpose().map_err(|error| format!("tls-server-name: {error}"))?;
    let server = Server { trust: Arc::new(trust), name, route: None, connect_timeout: CONNECT_TIMEOUT };
    let transport = transport(server, credentials);
    let send = move |request: Request<Body>| {
        let transport = transport.clone();
        async move {
            let (head, body) = request.into_parts();
            let body = Full::new(body.collect_bytes().await?);
            transport.oneshot(Request::from_parts(head, body)).await
        }
    };
    let service = ServiceBuilder::new().layer(config.base_uri_layer()).service_fn(send);
    Ok(Client::new(service, &config.default_namespace))
}

/// Text as one segment of a path, or one value of a query.
pub(super) fn escape(text: &str) -> PercentEncode<'_> {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    utf8_percent_encode(text, RESERVED)
}

/// Whether an object or namespace can have this name. No other is put in a path, where it could mean more.
pub(super) fn can_be_name(name: &str) -> bool {
    const LONGER_THAN_ANY: usize = 4096;
    !matches!(name, "" | "." | "..") && !name.contains(['/', '%']) && name.len() < LONGER_THAN_ANY
}

pub(super) fn version_path(group: &str, version: &str) -> String {
    match group {
        "" => format!("/api/{}", escape(version)),
        _ => format!("/apis/{}/{}", escape(group), escape(version)),
    }
}

/// The collection in one namespace, or with none in the whole cluster.
pub(super) fn collection_path(kind: &Kind, namespace: &str) -> String {
    let root = version_path(&kind.key.group, &kind.version);
    let resource = escape(&kind.resource);
    match namespace {
        "" => format!("{root}/{resource}"),
        _ => format!("{root}/namespaces/{}/{resource}", escape(namespace)),
    }
}
