//! The connection to an OTLP collector.

use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use http::{Request, Response};
use http_body_util::{BodyExt, Full, Limited};
use kube::config::AuthInfo;
use opentelemetry_http::{HttpClient, HttpError};
use tokio::runtime::Handle;
use tonic::transport::{Certificate, ClientTlsConfig, Identity};
use tower::ServiceExt;

use crate::client::{Credentials, Server, Transport, transport};
use crate::crypto::{self, Roots, Trust};
use crate::manifest::scan;

const MAX_REPLY_BYTES: usize = 4 << 20;

/// The PEM files that the variables name.
pub(super) struct TlsFiles {
    /// Trusted instead of the system's authorities.
    authority: Option<PathBuf>,
    certificate: Option<String>,
    key: Option<String>,
}

impl TlsFiles {
    pub(super) fn named_by(setting: impl Fn(&str) -> Option<String>) -> Self {
        Self {
            authority: setting("CERTIFICATE").map(PathBuf::from),
            certificate: setting("CLIENT_CERTIFICATE"),
            key: setting("CLIENT_KEY"),
        }
    }

    pub(super) fn for_grpc(&self) -> Result<ClientTlsConfig, String> {
        // tonic builds on the process's provider.
        crypto::provider();
        let read = |path| scan::read_bytes(path).map_err(|error| error.to_string());
        let tls = match &self.authority {
            Some(path) => {
                // tonic would take a file without a certificate, and then trust nobody.
                Roots::read(path).map_err(|error| error.to_string())?;
                ClientTlsConfig::new().ca_certificate(Certificate::from_pem(read(path)?))
            }
            None => ClientTlsConfig::new().with_native_roots(),
        };
        Ok(match self.identity()? {
            Some((certificate, key)) => {
                tls.identity(Identity::from_pem(read(certificate.as_ref())?, read(key.as_ref())?))
            }
            None => tls,
        })
    }

    fn identity(&self) -> Result<Option<(&String, &String)>, &'static str> {
        if self.certificate.is_some() != self.key.is_some() {
            return Err(
                "OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE and OTEL_EXPORTER_OTLP_CLIENT_KEY need each other",
            );
        }
        Ok(self.certificate.as_ref().zip(self.key.as_ref()))
    }
}

#[derive(Debug)]
pub(super) struct HttpCollector {
    /// The SDK exports from threads of its own, where hyper cannot run.
    runtime: Handle,
    transport: Transport,
    timeout: Duration,
}

impl HttpCollector {
    pub(super) fn new(files: &TlsFiles, timeout: Duration) -> Result<Self, String> {
        let trust = match files.authority.clone() {
            Some(path) => Trust::file(path).map_err(|error| error.to_string())?,
            None => Trust::Roots(Roots::system()),
        };
        let (certificate, key) = files.identity()?.unzip();
        let user = AuthInfo {
            client_certificate: certificate.cloned(),
            client_key: key.cloned(),
            ..AuthInfo::default()
        };
        let server = Server { trust: trust.into(), name: None, route: None, connect_timeout: timeout };
        Ok(Self {
            runtime: Handle::current(),
            transport: transport(server, &Credentials::new(&user)?),
            timeout,
        })
    }
}

#[async_trait]
impl HttpClient for HttpCollector {
    async fn send_bytes(&self, request: Request<Bytes>) -> Result<Response<Bytes>, HttpError> {
        let response = self.transport.clone().oneshot(request.map(Full::new));
        let exchange = async move {
            let (head, body) = response.await?.into_parts();
            Ok(Response::from_parts(head, Limited::new(body, MAX_REPLY_BYTES).collect().await?.to_bytes()))
        };
        let limit = self.timeout;
        self.runtime.spawn(async move { tokio::time::timeout(limit, exchange).await? }).await?
    }
}
