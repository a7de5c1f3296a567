//! admitd's own requests to the API behind Envoy: reviews, reads and dry runs. None of them writes.

use std::error::Error;
use std::iter::successors;

use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, ETAG, RETRY_AFTER};
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use http_body_util::{BodyExt, Limited};
use kube::config::AuthInfo;
use kube::{Client, Config};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio::sync::Semaphore;

use super::options::RestOptions;
use super::request::{JSON, Request};
use crate::admission::Status;
use crate::engine::StartError;
use crate::object::Value;
use crate::server::refusal::unavailable;
use crate::state::cluster::Connection;

const MAX_CONCURRENT: usize = 128;
/// Room for a page of a list.
const MAX_REPLY_BYTES: usize = 64 << 20;

pub(super) struct Upstream {
    /// Presents no credential, since at kube-apiserver a certificate would beat the caller's token.
    anonymous: Option<Client>,
    /// Presents admitd's own credential, if it has one.
    own: Option<Client>,
    permits: Semaphore,
}

/// The API's answer. Its document is null unless the body is JSON.
pub(super) struct Reply {
    pub(super) code: StatusCode,
    document: Value,
    pub(super) etag: Option<String>,
    retry_after: Option<i64>,
}

impl Upstream {
    pub(super) fn kubernetes(cluster: &Connection) -> Result<Self, StartError> {
        let anonymous = connect(signed_in(&cluster.config, AuthInfo::default()))?;
        Ok(Self::new(Some(anonymous), Some(cluster.client.clone())))
    }

    pub(super) fn rest(options: &RestOptions) -> Result<Self, StartError> {
        let Some(url) = &options.upstream else { return Ok(Self::new(None, None)) };
        let mut config = Config::new(url.clone());
        if let Some(file) = &options.upstream_ca_file {
            let failed = |cause: &dyn std::fmt::Display| StartError::about(file.display(), cause);
            let found = CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>);
            let roots = found.map_err(|error| failed(&error))?;
            roots.first().ok_or_else(|| failed(&"it holds no certificate"))?;
            config.root_cert = Some(roots.iter().map(|root| root.to_vec()).collect());
        } else if url.scheme_str() == Some("http") {
            // The system's authorities are not needed, and a minimal image has none.
            config.root_cert = Some(Vec::new());
        }
        let own = options.upstream_token_file.as_ref().map(|file| {
            let auth_info = AuthInfo { token_file: Some(file.display().to_string()), ..AuthInfo::default() };
            connect(signed_in(&config, auth_info))
        });
        Ok(Self::new(Some(connect(config)?), own.transpose()?))
    }

    fn new(anonymous: Option<Client>, own: Option<Client>) -> Self {
        Self { anonymous, own, permits: Semaphore::new(MAX_CONCURRENT) }
    }

    /// Reads an object or a list, for a caller who is authorized. Nothing means that it does not exist.
    pub(super) async fn read(&self, target: &str, request: &Request) -> Result<Option<Value>, Status> {
        self.get(target, request).await?.map(Reply::into_document).transpose()
    }

    /// The same, with the whole answer.
    pub(super) async fn get(&self, target: &str, request: &Request) -> Result<Option<Reply>, Status> {
        let reply = if let Some(own) = &self.own {
            self.exchange(own, Method::GET, target, HeaderMap::new(), String::new()).await?
        } else {
            let headers =
                request.headers_where(|name| name == AUTHORIZATION || name == "x-forwarded-client-cert");
            self.exchange(self.anonymous()?, Method::GET, target, headers, String::new()).await?
        };
        match reply.code {
            StatusCode::NOT_FOUND => Ok(None),
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN if self.own.is_some() => {
                let cause = reply.into_status().message;
                Err(Status::internal(format_args!("admitd needs permission to read what is stored: {cause}")))
            }
            _ => Ok(Some(reply)),
        }
    }

    /// Sends a request with no credential but those in `headers`.
    pub(super) async fn send(
        &self,
        method: Method,
        target: &str,
        mut headers: HeaderMap,
        content_type: &'static str,
        body: String,
    ) -> Result<Reply, Status> {
        headers.insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
        self.exchange(self.anonymous()?, method, target, headers, body).await
    }

    fn anonymous(&self) -> Result<&Client, Status> {
        let missing = || Status::internal("admitd needs --ext-proc-upstream to read the stored object");
        self.anonymous.as_ref().ok_or_else(missing)
    }

    async fn exchange(
        &self,
        client: &Client,
        method: Method,
        target: &str,
        mut headers: HeaderMap,
        body: String,
    ) -> Result<Reply, Status> {
        headers.insert(ACCEPT, HeaderValue::from_static(JSON));
        let request = http::Request::builder().method(method).uri(target).body(body.into_bytes().into());
        let mut request =
            request.map_err(|error| Status::bad_request(format!("the URL cannot be used: {error}")))?;
        *request.headers_mut() = headers;
        let _permit = self.permits.acquire().await;
        let (head, body) = client.send(request).await.map_err(|error| unreachable(&error))?.into_parts();
        let body =
            Limited::new(body, MAX_REPLY_BYTES).collect().await.map_err(|error| unreachable(&*error))?;
        let document = str::from_utf8(&body.to_bytes()).ok().and_then(|text| Value::parse(text).ok());
        let retry_after = head.headers.get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        let etag = head.headers.get(ETAG).and_then(|value| Some(value.to_str().ok()?.to_owned()));
        Ok(Reply { code: head.status, document: document.unwrap_or_default(), etag, retry_after })
    }
}

impl Reply {
    /// The object of a success, or else the API's refusal, to pass on.
    pub(super) fn into_document(self) -> Result<Value, Status> {
        match self.document {
            _ if !self.code.is_success() => Err(self.into_status()),
            Value::Map(_) => Ok(self.document),
            _ => Err(unavailable("the API's answer to admitd is not a JSON object")),
        }
    }

    fn into_status(self) -> Status {
        let Self { code, document, retry_after, .. } = self;
        let mut status =
            Status::new(code.as_u16().into(), "", format!("the API answered admitd with {code}"));
        if document["kind"].text() == "Status" {
            status.reason = document["reason"].to_text();
            status.message = document["message"].text().into();
            status.details = document["details"].clone();
        }
        if let Some(seconds) = retry_after {
            status.details["retryAfterSeconds"] = seconds.into();
        }
        status
    }
}

fn signed_in(config: &Config, auth_info: AuthInfo) -> Config {
    let mut config = config.clone();
    config.auth_info = auth_info;
    config
}

fn connect(config: Config) -> Result<Client, StartError> {
    Ok(Connection::new(config).map_err(|cause| StartError::about("--ext-proc", cause))?.client)
}

/// The caller may be anyone, so the cause goes to the log alone.
fn unreachable(error: &(dyn Error + 'static)) -> Status {
    let cause = successors(Some(error), |&error| error.source()).last().unwrap_or(error);
    tracing::warn!(%cause, "no answer from the API behind Envoy");
    unavailable("admitd got no answer from the API")
}
