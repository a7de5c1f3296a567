//! Finds the bindings that name a user, without a look at anyone else's.

use std::fmt;
use std::sync::Arc;

use foldhash::HashMap;
use smol_str::format_smolstr;

use crate::object::{Text, UserInfo, Value, quote};
use crate::state::Stored;

/// One subject of one binding.
pub(super) struct Grant {
    pub(super) binding: Arc<Stored>,
    subject: Value,
    /// The binding's place among all, cluster-wide ones first, and the subject's place in it.
    order: (usize, usize),
}

impl Grant {
    /// Empty for a ClusterRoleBinding.
    pub(super) fn namespace(&self) -> &str {
        if self.binding["kind"].text() == "RoleBinding" { self.binding.namespace() } else { "" }
    }

    /// A ServiceAccount subject without a namespace is in the binding's.
    fn account_namespace(&self) -> &str {
        Some(self.subject["namespace"].text()).filter(|stated| !stated.is_empty()).unwrap_or(self.namespace())
    }
}

/// As in RBAC's reasons: `RoleBinding "ann/shop" of Role "reader" to User "ann"`.
impl fmt::Display for Grant {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let named = |object: &Value, name: &str, namespace: &str| {
            let slash = if namespace.is_empty() { "" } else { "/" };
            format!("{} {}", object["kind"].text(), quote(&[name, slash, namespace].concat()))
        };
        let role = &self.binding["roleRef"];
        let subject = &self.subject;
        let home = if subject["kind"].text() == "ServiceAccount" { self.account_namespace() } else { "" };
        write!(
            formatter,
            "{} of {} to {}",
            named(&self.binding, self.binding.name(), self.namespace()),
            named(role, role["name"].text(), ""),
            named(subject, subject["name"].text(), home),
        )
    }
}

/// The grants of one namespace, or the cluster-wide ones.
#[derive(Default)]
struct BindingScope {
    users: HashMap<Text, Vec<Grant>>,
    groups: HashMap<Text, Vec<Grant>>,
}

pub(super) struct Bindings(HashMap<Text, BindingScope>);

impl Bindings {
    pub(super) fn new(cluster_wide: &[Arc<Stored>], namespaced: &[Arc<Stored>]) -> Self {
        let mut scopes: HashMap<Text, BindingScope> = HashMap::default();
        // A RoleBinding without a namespace must not pass for a cluster-wide one.
        let namespaced = namespaced.iter().filter(|binding| !binding.namespace().is_empty());
        for (rank, binding) in cluster_wide.iter().chain(namespaced).enumerate() {
            for (place, subject) in binding["subjects"].items().iter().enumerate() {
                let grant =
                    Grant { binding: binding.clone(), subject: subject.clone(), order: (rank, place) };
                let scope = scopes.entry(grant.namespace().into()).or_default();
                let name = subject["name"].to_text();
                let entry = match (subject["kind"].text(), grant.account_namespace()) {
                    ("User", _) => scope.users.entry(name),
                    ("Group", _) => scope.groups.entry(name),
                    ("ServiceAccount", namespace) if !namespace.is_empty() => {
                        scope.users.entry(format_smolstr!("system:serviceaccount:{namespace}:{name}"))
                    }
                    _ => continue,
                };
                entry.or_default().push(grant);
            }
        }
        Self(scopes)
    }

    /// For each binding that applies to the user in this namespace, the first subject that names them.
    pub(super) fn of(&self, user: &UserInfo, namespace: &str) -> Vec<&Grant> {
        let mut groups: Vec<&str> = user.groups.iter().map(String::as_str).collect();
        groups.sort_unstable();
        groups.dedup();
        let mut grants: Vec<&Grant> = Vec::new();
        let scopes = [Some(""), Some(namespace).filter(|namespace| !namespace.is_empty())];
        for scope in scopes.into_iter().filter_map(|namespace| self.0.get(namespace?)) {
            grants.extend(scope.users.get(user.username.as_str()).into_iter().flatten());
            grants.extend(groups.iter().filter_map(|group| scope.groups.get(*group)).flatten());
        }
        grants.sort_unstable_by_key(|grant| grant.order);
        grants.dedup_by_key(|grant| grant.order.0);
        grants
    }
}
