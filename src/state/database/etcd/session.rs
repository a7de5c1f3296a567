//! The connection to one of etcd's members. After a failure the next is tried, with the credentials read anew.

use std::error::Error;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use http::uri::Authority;
use tokio::sync::Mutex;
use tonic::metadata::{AsciiMetadataValue, MetadataValue};
use tonic::transport::Channel;
use tonic::{Code, Request, Response, Status};

use super::wire::AuthenticateRequest;
use super::wire::auth_client::AuthClient;
use super::wire::kv_client::KvClient;
use crate::client::grpc::{ClientFiles, endpoint, with_causes};
use crate::state::database::backend::StoreError;
use crate::state::database::options::{EtcdCluster, EtcdCredentials};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
/// A page of a list, or what a watch has missed, comes as one message.
pub(super) const MAX_MESSAGE_BYTES: usize = 1 << 30;

pub(super) struct Session {
    pub(super) channel: Channel,
    token: Option<AsciiMetadataValue>,
}

impl Session {
    pub(super) fn request<T>(&self, message: T) -> Request<T> {
        let mut request = Request::new(message);
        // A member that is cut off from the others then fails, rather than fall silent.
        request.metadata_mut().insert("hasleader", MetadataValue::from_static("true"));
        if let Some(token) = &self.token {
            request.metadata_mut().insert("token", token.clone());
        }
        request
    }
}

pub(super) struct Sessions {
    members: Vec<Authority>,
    credentials: EtcdCredentials,
    attempts: AtomicUsize,
    current: Mutex<Option<Arc<Session>>>,
}

impl Sessions {
    pub(super) fn new(cluster: EtcdCluster) -> Self {
        let attempts = AtomicUsize::new(fastrand::usize(..=cluster.members.len()));
        Self {
            members: cluster.members,
            credentials: cluster.credentials,
            attempts,
            current: Mutex::default(),
        }
    }

    pub(super) async fn current(&self) -> Result<Arc<Session>, StoreError> {
        let mut current = self.current.lock().await;
        if let Some(session) = &*current {
            return Ok(session.clone());
        }
        let mut outcome = Err(StoreError::unavailable("etcd has no members"));
        let first = self.attempts.fetch_add(1, Ordering::Relaxed) % self.members.len().max(1);
        for member in self.members.iter().cycle().skip(first).take(self.members.len()) {
            outcome = self.connect(member).await.map(Arc::new);
            if let Ok(session) = &outcome {
                *current = Some(session.clone());
                break;
            }
        }
        outcome
    }

    pub(super) async fn discard(&self, failed: &Arc<Session>) {
        self.current.lock().await.take_if(|current| Arc::ptr_eq(current, failed));
    }

    /// A call whose token has expired has done nothing, so it is repeated once with a new one.
    pub(super) async fn call<M: Clone, R, F: Future<Output = tonic::Result<Response<R>>>>(
        &self,
        patience: Duration,
        message: M,
        send: impl Fn(KvClient<Channel>, Request<M>) -> F,
    ) -> Result<R, StoreError> {
        let mut may_repeat = true;
        loop {
            let session = self.current().await?;
            let client = KvClient::new(session.channel.clone()).max_decoding_message_size(MAX_MESSAGE_BYTES);
            let answer = tokio::time::timeout(patience, send(client, session.request(message.clone()))).await;
            let status = match answer.unwrap_or_else(|_| Err(Status::deadline_exceeded("no answer in time")))
            {
                Ok(response) => return Ok(response.into_inner()),
                Err(status) => status,
            };
            let says = |text| status.message().contains(text);
            if says("request is too large") || says("larger than max") || says("too many operations") {
                return Err(StoreError::TooLarge(format!(
                    "etcd: {}; send smaller batches",
                    status.message()
                )));
            }
            self.discard(&session).await;
            let has_expired = status.code() == Code::Unauthenticated || says("revision of auth store is old");
            if !(has_expired && std::mem::take(&mut may_repeat)) {
                return Err(failure(&status));
            }
        }
    }

    async fn connect(&self, member: &Authority) -> Result<Session, StoreError> {
        let EtcdCredentials { etcd_cafile, etcd_certfile, etcd_keyfile, etcd_user, etcd_password_file } =
            &self.credentials;
        let files = etcd_cafile.as_deref().map(|authorities| ClientFiles {
            authorities,
            identity: etcd_certfile.as_deref().zip(etcd_keyfile.as_deref()),
        });
        let endpoint = endpoint(member.as_str(), files).map_err(StoreError::Unusable)?;
        let sign_in = async {
            let unreachable =
                |error| StoreError::Unavailable(format!("etcd at {member}: {}", with_causes(&error)));
            let mut session =
                Session { channel: endpoint.connect().await.map_err(unreachable)?, token: None };
            if let Some((name, file)) = etcd_user.clone().zip(etcd_password_file.as_deref()) {
                let request = session.request(AuthenticateRequest { name, password: read_password(file)? });
                let answer = AuthClient::new(session.channel.clone()).authenticate(request).await;
                let token = answer.map_err(|status| failure(&status))?.into_inner().token;
                session.token = Some(token.parse().map_err(StoreError::unavailable)?);
            }
            Ok(session)
        };
        let late = |_| StoreError::Unavailable(format!("etcd at {member}: no answer in time"));
        tokio::time::timeout(CONNECT_TIMEOUT, sign_in).await.map_err(late)?
    }
}

fn read_password(file: &Path) -> Result<String, StoreError> {
    let text = std::fs::read_to_string(file);
    let text = text.map_err(|error| StoreError::Unusable(format!("{}: {error}", file.display())))?;
    Ok(text.trim_end_matches(['\r', '\n']).into())
}

pub(super) fn failure(status: &Status) -> StoreError {
    let cause = format!("etcd: {}", status.source().map_or_else(|| status.message().into(), with_causes));
    match status.code() {
        Code::InvalidArgument | Code::PermissionDenied | Code::FailedPrecondition => {
            StoreError::Unusable(cause)
        }
        _ => StoreError::Unavailable(cause),
    }
}
