//! The way to one API server: its address and credentials, and requests in JSON.

use std::path::Path;
use std::time::Duration;

use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_TYPE, RETRY_AFTER, USER_AGENT};
use http::{HeaderValue, Method, Request, StatusCode};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use kube::client::{Body, ClientBuilder};
use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};
use kube::{Client, Config};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};
use tower::util::MapRequestLayer;

use super::TokenFile;
use super::failure::Failure;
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
}

impl Connection {
    /// The current context of a kubeconfig file.
    pub(crate) async fn from_kubeconfig(path: &Path) -> Result<Self, String> {
        let file = Kubeconfig::read_from(path).map_err(describe)?;
        let names_proxy = file.clusters.iter().any(|named| {
            let is_current = |context: &kube::config::NamedContext| {
                Some(&context.name) == file.current_context.as_ref()
                    && context.context.as_ref().is_some_and(|context| context.cluster == named.name)
            };
            file.contexts.iter().any(is_current)
                && named
                    .cluster
                    .as_ref()
                    .and_then(|cluster| cluster.proxy_url.as_ref())
                    .is_some_and(|url| !url.is_empty())
        });
        if names_proxy {
            return Err("proxy-url is not supported; admitd connects to the API server directly".into());
        }
        let options = KubeConfigOptions::default();
        let mut config = Config::from_custom_kubeconfig(file, &options).await.map_err(describe)?;
        // What is left is HTTPS_PROXY, which is set for other programs.
        config.proxy_url = None;
        Self::new(config)
    }

    /// The cluster of the Pod that admitd runs in, as the Pod's ServiceAccount.
    pub(crate) fn in_cluster() -> Result<Self, String> {
        let outside = |error| format!("not in a Pod with a ServiceAccount token: {error}");
        Self::new(Config::incluster().map_err(outside)?)
    }

    /// The client's sockets are served by the runtime that this is called in.
    pub(crate) fn new(mut config: Config) -> Result<Self, String> {
        crate::crypto::provider();
        config.connect_timeout = Some(CONNECT_TIMEOUT);
        // kube's own retries would repeat a write that may have happened, and hide an outage.
        config.default_retry = false;
        let token = TokenFile::take_from(&mut config.auth_info)?;
        let builder = ClientBuilder::try_from(config.clone())
            .map_err(|error| Failure::transport(&error).to_string())?;
        let client =
            builder.with_layer(&MapRequestLayer::new(move |request| token.authorize(request))).build();
        Ok(Self { config, client })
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

/// The YAML reader's own message quotes the file, which holds credentials.
fn describe(error: KubeconfigError) -> String {
    match error {
        KubeconfigError::Parse(error) => match error.location() {
            Some(at) => format!("not a kubeconfig: fault at line {}, column {}", at.line(), at.column()),
            None => "not a kubeconfig".into(),
        },
        KubeconfigError::ReadConfig(error, _) => error.to_string(),
        other => other.to_string(),
    }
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
    let (root, resource) = (version_path(&kind.key.group, &kind.version), escape(&kind.resource));
    match namespace {
        "" => format!("{root}/{resource}"),
        _ => format!("{root}/namespaces/{}/{resource}", escape(namespace)),
    }
}
