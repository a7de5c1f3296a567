//! The rules of each role, with the work of the ClusterRole aggregation controller done.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{CLUSTER_ROLE, GROUP};
use crate::object::{Selector, Text, Value, quote};
use crate::state::{Compiled, Kind, Origin, Stored};

/// The selectors of a ClusterRole's `aggregationRule`. A faulty one selects nothing.
pub(super) struct Selectors(Vec<Selector>);

impl Compiled for Selectors {
    const KIND: Kind = CLUSTER_ROLE;

    fn compile(object: &Value, faults: &mut Vec<String>) -> Self {
        let mut selectors = Vec::new();
        for (index, selector) in object["aggregationRule"]["clusterRoleSelectors"].items().iter().enumerate()
        {
            match Selector::compile(selector) {
                Ok(selector) => selectors.push(selector),
                Err(cause) => faults.push(format!("aggregationRule.clusterRoleSelectors[{index}]: {cause}")),
            }
        }
        Self(selectors)
    }
}

/// By namespace, then name: one list of rules for each role that contributes.
pub(super) struct Roles(HashMap<Text, HashMap<Text, Vec<Value>>>);

impl Roles {
    pub(super) fn new(cluster_roles: &[Arc<Stored>], roles: &[Arc<Stored>]) -> Self {
        let mut namespaces: HashMap<Text, HashMap<Text, Vec<Value>>> = HashMap::default();
        for role in roles {
            let names = namespaces.entry(role.namespace().into()).or_default();
            names.insert(role.name().into(), vec![role["rules"].clone()]);
        }
        let selected: Selected = (cluster_roles.iter().filter(|role| aggregates(role)))
            .map(|role| {
                let selectors = role.compiled::<Selectors>();
                let matches = |other: &&Stored| selectors.0.iter().any(|one| one.matches(other.labels()));
                (role.name(), cluster_roles.iter().map(Arc::as_ref).filter(matches).collect())
            })
            .collect();
        let cluster = cluster_roles.iter().map(|role| (role.name().into(), gather(role, &selected)));
        namespaces.insert(Text::default(), cluster.collect());
        Self(namespaces)
    }

    /// The rules behind the `roleRef` of a binding in `namespace`, or Kubernetes' words for why there are none.
    pub(super) fn rules(&self, reference: &Value, namespace: &str) -> Result<&[Value], String> {
        let name = reference["name"].text();
        let named = |namespace: &str| self.0.get(namespace)?.get(name);
        let (resource, found) = match reference["kind"].text() {
            "ClusterRole" => ("clusterrole", named("")),
            "Role" => ("role", named(namespace).filter(|_| !namespace.is_empty())),
            other => return Err(format!("unsupported role reference kind: {}", quote(other))),
        };
        found.map(Vec::as_slice).ok_or_else(|| format!("{resource}.{GROUP} {} not found", quote(name)))
    }
}

/// For each aggregating ClusterRole, those that its selectors match.
type Selected<'a> = HashMap<&'a str, Vec<&'a Stored>>;

fn aggregates(role: &Stored) -> bool {
    !role["aggregationRule"].is_null()
}

/// Whether the object comes from a cluster, whose controller has had its say.
fn is_dump(role: &Stored) -> bool {
    matches!(role.origin(), Origin::Cluster | Origin::File { hand_written: false, .. })
}

/// The controller replaces an aggregating role's rules with those of the roles that it selects, directly or
/// through others. A dump has that result already, and lacks only what hand-written roles bring.
fn gather(root: &Stored, selected: &Selected) -> Vec<Value> {
    let mut lists = Vec::new();
    let mut pending = vec![root];
    let mut seen = HashSet::from_iter([root.name()]);
    while let Some(role) = pending.pop() {
        let counts = if is_dump(root) && role.name() != root.name() {
            matches!(role.origin(), Origin::File { hand_written: true, .. } | Origin::Store)
                && !aggregates(role)
        } else {
            is_dump(role) || !aggregates(role)
        };
        if counts {
            lists.push(role["rules"].clone());
        }
        let next = selected.get(role.name()).into_iter().flatten();
        pending.extend(next.filter(|other| seen.insert(other.name())));
    }
    lists
}
