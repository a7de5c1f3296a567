//! What admitd shows a server at one moment, and how a kubeconfig's user states it.

use std::sync::Arc;
use std::time::Duration;

use http::HeaderValue;
use kube::config::AuthInfo;
use rustls::sign::CertifiedKey;
use tokio::time::Instant;

use super::kubeconfig::decode_bytes;
use crate::crypto::{IdentityError, identity};
use crate::manifest::scan::read_bytes;
use crate::object::document;

/// As client-go does for a token's file.
pub(super) const REREAD_AFTER: Duration = Duration::from_mins(1);

#[derive(Clone, Default)]
pub(super) struct Credential {
    /// The Authorization header.
    pub(super) token: Option<HeaderValue>,
    pub(super) identity: Option<Arc<CertifiedKey>>,
    pub(super) expires: Option<Instant>,
}

impl Credential {
    /// A user's token and certificate. As in client-go, an empty field is an absent one, a token's file beats
    /// the token, and a certificate's data beat its file.
    pub(super) fn of_user(user: &AuthInfo) -> Result<Self, String> {
        let user = document!(user);
        let field = |name: &str| given(user[name].as_str());
        let token = match (field("tokenFile"), field("token")) {
            (Some(path), _) => {
                Some(bearer(&read(path)?).ok_or(format!("{path}: holds no token on one line"))?)
            }
            (None, Some(token)) => Some(bearer(token.as_bytes()).ok_or("token: must be on one line")?),
            (None, None) => None,
        };
        let pem = |name: &str| match field(&format!("{name}-data")) {
            Some(data) => decode_bytes(&data.into()).map(Some).ok_or(format!("{name}-data: expected base64")),
            None => field(name).map(read).transpose(),
        };
        let identity = match (pem("client-certificate")?, pem("client-key")?) {
            (Some(certificate), Some(key)) => Some(identity(&certificate, &key).map_err(blame)?.into()),
            (Some(_), None) => return Err("client-certificate: needs client-key or client-key-data".into()),
            (None, _) => None,
        };
        let has_files = field("tokenFile").or(field("client-certificate")).is_some();
        Ok(Self { token, identity, expires: has_files.then(|| Instant::now() + REREAD_AFTER) })
    }

    pub(super) fn has_expired(&self) -> bool {
        self.expires.is_some_and(|expires| Instant::now() >= expires)
    }

    pub(super) fn has_identity_of(&self, other: &Self) -> bool {
        self.identity.as_ref().map(|it| &it.cert) == other.identity.as_ref().map(|it| &it.cert)
    }
}

pub(super) fn bearer(token: &[u8]) -> Option<HeaderValue> {
    let token = Some(token.trim_ascii()).filter(|token| !token.is_empty())?;
    let mut header = HeaderValue::from_bytes(&[b"Bearer ", token].concat()).ok()?;
    header.set_sensitive(true);
    Some(header)
}

pub(super) fn given(field: Option<&str>) -> Option<&str> {
    field.filter(|text| !text.is_empty())
}

fn read(path: &str) -> Result<Vec<u8>, String> {
    read_bytes(path.as_ref()).map_err(|error| error.to_string())
}

fn blame(error: IdentityError) -> String {
    let field = if error.is_of_key() { "client-key" } else { "client-certificate" };
    format!("{field}: {error}")
}
