//! What admitd shows a server, from the users of a kubeconfig.

use std::collections::HashMap;
use std::error::Error;
use std::path::Path;
use std::sync::Arc;

use kube::client::ConfigExt;
use kube::client::middleware::{AuthLayer, ExtraHeadersLayer};
use kube::config::{Cluster, Config, Context, Kubeconfig, KubeconfigError, NamedAuthInfo};
use rustls::client::ResolvesClientCert;

use crate::state::cluster::TokenFile;

/// One user.
pub(in crate::plugins::webhook) struct Credentials {
    pub(super) certificate: Arc<dyn ResolvesClientCert>,
    pub(super) authorization: Option<AuthLayer>,
    pub(super) token_file: TokenFile,
    pub(super) impersonation: ExtraHeadersLayer,
}

impl Credentials {
    fn new(user: &NamedAuthInfo) -> Result<Self, String> {
        // kube builds on the process's provider, and without roots of its own it would load the system's.
        crate::crypto::provider();
        let mut config = Config::new(http::Uri::default());
        config.root_cert = Some(Vec::new());
        config.auth_info = user.auth_info.clone().unwrap_or_default();
        let failed = |cause| format!("user {:?}: {cause}", user.name);
        let token_file = TokenFile::take_from(&mut config.auth_info).map_err(failed)?;
        let build = || -> kube::Result<Self> {
            Ok(Self {
                certificate: config.rustls_client_config()?.client_auth_cert_resolver,
                authorization: config.auth_layer()?,
                token_file,
                impersonation: config.extra_headers_layer()?,
            })
        };
        build().map_err(|error| failed(describe(&error)))
    }
}

/// Users that are named after the servers that they are for.
#[derive(Default)]
pub(in crate::plugins::webhook) struct Users {
    by_name: HashMap<String, Credentials>,
    /// The user of the current context.
    current: Option<String>,
}

impl Users {
    pub(in crate::plugins::webhook) fn read(path: &Path) -> Result<Self, String> {
        let kubeconfig = read(path)?;
        let by_name =
            kubeconfig.auth_infos.iter().map(|user| Ok((user.name.clone(), Credentials::new(user)?)));
        Ok(Self { by_name: by_name.collect::<Result<_, String>>()?, current: context(&kubeconfig).user })
    }

    pub(in crate::plugins::webhook) fn for_server(&self, host_and_port: &str) -> Option<&Credentials> {
        user_names(host_and_port).chain(self.current.clone()).find_map(|name| self.by_name.get(&name))
    }
}

/// The names that a server's user may have, the best first.
fn user_names(host_and_port: &str) -> impl Iterator<Item = String> {
    let with_wildcards = |name: &str| {
        let wildcards = name.match_indices('.').map(|(dot, _)| format!("*{}", name.split_at(dot).1));
        std::iter::once(name.to_owned()).chain(wildcards).collect::<Vec<_>>()
    };
    let host = host_and_port.strip_suffix(":443").map(|host| host.trim_matches(['[', ']']));
    std::iter::once(host_and_port).chain(host).flat_map(with_wildcards).chain(["*".into()])
}

/// The cluster and the user of the current context.
pub(super) fn current_context(path: &Path) -> Result<(Cluster, Option<Credentials>), String> {
    let kubeconfig = read(path)?;
    let Context { cluster, user, .. } = context(&kubeconfig);
    let cluster = (kubeconfig.clusters.iter().find(|named| named.name == cluster))
        .and_then(|named| named.cluster.clone())
        .ok_or_else(|| format!("{}: current-context names no context with a cluster", path.display()))?;
    let user = kubeconfig.auth_infos.iter().find(|named| named.name == user.as_deref().unwrap_or_default());
    Ok((cluster, user.map(Credentials::new).transpose()?))
}

fn context(kubeconfig: &Kubeconfig) -> Context {
    let current = kubeconfig.current_context.as_deref().unwrap_or_default();
    let named = kubeconfig.contexts.iter().find(|named| named.name == current);
    named.and_then(|named| named.context.clone()).unwrap_or_default()
}

fn read(path: &Path) -> Result<Kubeconfig, String> {
    Kubeconfig::read_from(path).map_err(|error| match error {
        // The rest is an excerpt of the file, with its tokens.
        KubeconfigError::Parse(cause) => {
            format!("{}: {}", path.display(), cause.to_string().lines().next().unwrap_or_default())
        }
        other => other.to_string(),
    })
}

/// An error with its root cause, which kube does not always print.
fn describe(error: &(dyn Error + 'static)) -> String {
    let root =
        std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string();
    let text = error.to_string();
    if text.contains(&root) { text } else { format!("{text}: {root}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn looks_for_a_user_from_the_exact_name_to_the_widest() {
        let names = |server| user_names(server).collect::<Vec<_>>().join(" ");
        assert_eq!(names("a.b.svc:443"), "a.b.svc:443 *.b.svc:443 *.svc:443 a.b.svc *.b.svc *.svc *");
        assert_eq!(names("a.test:8443"), "a.test:8443 *.test:8443 *");
    }
}
