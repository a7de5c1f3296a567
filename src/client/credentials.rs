//! A kubeconfig's user, whose credential is renewed when it expires or a server rejects it.

use std::sync::Arc;
use std::time::Duration;

use kube::client::ConfigExt;
use kube::client::middleware::{AuthLayer, ExtraHeadersLayer};
use kube::config::{AuthInfo, Config, ExecConfig};
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until};

use super::credential::{Credential, REREAD_AFTER, given};
use super::exec;

/// The least time from a run of a plugin that was of no use to the next run.
const EXEC_PAUSE: Duration = Duration::from_secs(1);

/// Clones share the credential, so that a plugin runs once for all of a user's clients.
#[derive(Clone)]
pub(crate) struct Credentials {
    source: Arc<Source>,
    /// None until a plugin has run. It is locked during a renewal.
    latest: Arc<Mutex<Option<Attempt>>>,
    pub(super) impersonation: ExtraHeadersLayer,
    /// For a password or an `auth-provider`.
    pub(super) authorization: Option<Arc<AuthLayer>>,
}

enum Source {
    /// The user's own fields, and the files that they name.
    User(Box<AuthInfo>),
    Plugin(Box<ExecConfig>),
}

struct Attempt {
    outcome: Result<Arc<Credential>, String>,
    ended: Instant,
}

impl Credentials {
    /// Reads the user's files. A plugin does not run yet.
    pub(crate) fn new(user: &AuthInfo) -> Result<Self, String> {
        let mut config = Config::new(http::Uri::default());
        config.auth_info = AuthInfo { token: None, token_file: None, exec: None, ..user.clone() };
        if given(user.username.as_deref()).is_none() {
            config.auth_info.username = None;
        }
        let authorization = config.auth_layer().map_err(|error| error.to_string())?.map(Arc::new);
        let impersonation = config.extra_headers_layer().map_err(|error| error.to_string())?;
        let stated = Credential::of_user(user)?;
        // As in client-go, a plugin is for a user who has nothing else.
        let has_other = authorization.is_some() || stated.token.is_some() || stated.identity.is_some();
        let (source, latest) = match &user.exec {
            Some(plugin) if !has_other => (Source::Plugin(plugin.clone().into()), None),
            _ => {
                let attempt = Attempt { outcome: Ok(stated.into()), ended: Instant::now() };
                (Source::User(user.clone().into()), Some(attempt))
            }
        };
        Ok(Self { source: source.into(), latest: Mutex::new(latest).into(), impersonation, authorization })
    }

    pub(crate) fn anonymous() -> Result<Self, String> {
        Self::new(&AuthInfo::default())
    }

    /// Runs the plugin now, if there is one, so that its failure is told once and at the start.
    pub(crate) async fn sign_in(&self) -> Result<(), String> {
        self.current(None).await.map(drop)
    }

    /// A credential that has not expired, and that was obtained after the `rejected` one.
    pub(super) async fn current(
        &self,
        rejected: Option<&Arc<Credential>>,
    ) -> Result<Arc<Credential>, String> {
        let asked = Instant::now();
        let mut latest = self.latest.clone().lock_owned().await;
        if let Some(Attempt { outcome, ended }) = &*latest {
            let is_rejected = |credential| rejected.is_some_and(|rejected| Arc::ptr_eq(rejected, credential));
            let is_usable = outcome.as_ref().is_ok_and(|it| !it.has_expired() && !is_rejected(it));
            // Those who waited for a renewal share its outcome, whatever that is.
            if is_usable || *ended > asked {
                return outcome.clone();
            }
        }
        let source = self.source.clone();
        let was_rejected = rejected.is_some();
        // A task of its own, so that one caller's deadline does not end a slow plugin for all.
        let renewal = tokio::spawn(async move {
            let outcome = source.renew(latest.as_ref(), was_rejected).await.map(Arc::new);
            *latest = Some(Attempt { outcome: outcome.clone(), ended: Instant::now() });
            outcome
        });
        renewal.await.map_err(|error| error.to_string())?
    }
}

impl Source {
    async fn renew(&self, last: Option<&Attempt>, was_rejected: bool) -> Result<Credential, String> {
        match self {
            Self::Plugin(plugin) => {
                if let Some(last) = last.filter(|last| was_rejected || last.outcome.is_err()) {
                    sleep_until(last.ended + EXEC_PAUSE).await;
                }
                exec::run(plugin).await
            }
            Self::User(user) => Credential::of_user(user).or_else(|cause| {
                let Some(Attempt { outcome: Ok(last_good), .. }) = last else { return Err(cause) };
                tracing::warn!(%cause, "credentials not reloaded; the last good ones stay");
                Ok(Credential {
                    expires: Some(Instant::now() + REREAD_AFTER),
                    ..Credential::clone(last_good)
                })
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_token_is_trimmed_and_follows_its_file() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "first\r\n").unwrap();
        let user = AuthInfo { token_file: Some(file.path().display().to_string()), ..AuthInfo::default() };
        let credentials = Credentials::new(&user).unwrap();
        for (content, sent) in [("first", "Bearer first"), ("next\n", "Bearer next"), ("", "Bearer next")] {
            std::fs::write(&file, content).unwrap();
            tokio::time::advance(REREAD_AFTER).await;
            let token = credentials.current(None).await.unwrap().token.clone().unwrap();
            assert_eq!(token, sent);
            assert!(token.is_sensitive());
        }
    }
}
