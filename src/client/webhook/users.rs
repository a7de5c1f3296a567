//! The users of a kubeconfig for webhooks.

use std::collections::HashMap;
use std::path::Path;

use kube::config::{Cluster, Context, Kubeconfig, NamedAuthInfo};

use crate::client::credentials::Credentials;
use crate::client::kubeconfig::read_kubeconfig;

/// Users that are named after the servers that they are for.
#[derive(Default)]
pub(crate) struct Users {
    by_name: HashMap<String, Credentials>,
    /// The user of the current context.
    current: Option<String>,
}

impl Users {
    pub(crate) fn read(path: &Path) -> Result<Self, String> {
        let (kubeconfig, context) = read(path)?;
        let by_name = kubeconfig.auth_infos.iter().map(|user| Ok((user.name.clone(), credentials(user)?)));
        Ok(Self { by_name: by_name.collect::<Result<_, String>>()?, current: context.user })
    }

    pub(crate) fn for_server(&self, host_and_port: &str) -> Option<&Credentials> {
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
    let (kubeconfig, Context { cluster, user, .. }) = read(path)?;
    let cluster = (kubeconfig.clusters.iter().find(|named| named.name == cluster))
        .and_then(|named| named.cluster.clone())
        .ok_or_else(|| format!("{}: current-context names no context with a cluster", path.display()))?;
    let user = kubeconfig.auth_infos.iter().find(|named| named.name == user.as_deref().unwrap_or_default());
    Ok((cluster, user.map(credentials).transpose()?))
}

fn credentials(user: &NamedAuthInfo) -> Result<Credentials, String> {
    let credentials = Credentials::new(&user.auth_info.clone().unwrap_or_default());
    credentials.map_err(|cause| format!("user {:?}: {cause}", user.name))
}

fn read(path: &Path) -> Result<(Kubeconfig, Context), String> {
    read_kubeconfig(path).map_err(|cause| format!("{}: {cause}", path.display()))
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
