//! One rule: operations on resources, with wildcards.

use crate::admission::Operation;
use crate::object::key::same_key;
use crate::object::{GroupVersionResource, Text, Value};

#[derive(Debug)]
pub(super) struct Rule {
    operations: Vec<Operation>,
    groups: Vec<Text>,
    versions: Vec<Text>,
    /// Each plural with its subresource.
    resources: Vec<(Text, Text)>,
    /// Empty for any name.
    names: Vec<Text>,
    namespaced: bool,
    cluster_scoped: bool,
}

#[inline]
fn fits(pattern: &str, text: &str) -> bool {
    same_key(pattern, text) || pattern == "*"
}

impl Rule {
    /// Compiles the list `parent[field]`.
    pub(super) fn compile_all(
        parent: &Value,
        field: &str,
        path: &str,
        faults: &mut Vec<String>,
    ) -> Vec<Self> {
        let compile = |(index, rule)| {
            Self::compile(rule, &mut |fault| faults.push(format!("{path}.{field}[{index}].{fault}")))
        };
        parent[field].items().iter().enumerate().map(compile).collect()
    }

    fn compile(rule: &Value, fault: &mut dyn FnMut(&str)) -> Self {
        let texts = |field: &str| rule[field].items().iter().map(Value::to_text).collect::<Vec<_>>();
        for field in ["operations", "apiGroups", "apiVersions", "resources"] {
            if rule[field].items().is_empty() {
                fault(&format!("{field}: at least one is required"));
            }
        }
        let listed = texts("operations");
        if !listed.iter().all(|name| Operation::ALL.iter().any(|known| fits(name, known.as_str()))) {
            fault("operations: each must be CREATE, UPDATE, DELETE, CONNECT or *");
        }
        let scope = rule["scope"].as_str().unwrap_or("*");
        if !matches!(scope, "*" | "Namespaced" | "Cluster") {
            fault("scope: must be Namespaced, Cluster or *");
        }
        let split = |text: &Text| {
            let (plural, subresource) = text.split_once('/').unwrap_or((text, ""));
            (plural.into(), subresource.into())
        };
        let is_listed = |operation: &Operation| listed.iter().any(|name| fits(name, operation.as_str()));
        Self {
            operations: Operation::ALL.into_iter().filter(is_listed).collect(),
            groups: texts("apiGroups"),
            versions: texts("apiVersions"),
            resources: texts("resources").iter().map(split).collect(),
            names: texts("resourceNames"),
            namespaced: fits(scope, "Namespaced"),
            cluster_scoped: fits(scope, "Cluster"),
        }
    }

    /// Whether the rule has this operation, plural and subresource, which equivalent resources share.
    pub(super) fn covers(
        &self,
        operation: Operation,
        resource: &GroupVersionResource,
        subresource: &str,
    ) -> bool {
        self.operations.contains(&operation)
            && (self.resources.iter())
                .any(|(plural, sub)| fits(plural, &resource.resource) && fits(sub, subresource))
    }

    pub(super) fn names_version(&self, resource: &GroupVersionResource) -> bool {
        self.versions.iter().any(|version| fits(version, &resource.version))
            && self.names_group(&resource.group)
    }

    fn names_group(&self, wanted: &str) -> bool {
        self.groups.iter().any(|group| fits(group, wanted))
    }

    /// The first version that the rule names, if it is for this group.
    pub(super) fn version_in(&self, group: &str) -> Option<&Text> {
        self.versions.first().filter(|_| self.names_group(group))
    }

    pub(super) fn has_scope(&self, namespaced: bool) -> bool {
        if namespaced { self.namespaced } else { self.cluster_scoped }
    }

    pub(super) fn has_names(&self) -> bool {
        !self.names.is_empty()
    }

    pub(super) fn has_name(&self, name: &Text) -> bool {
        self.names.is_empty() || self.names.contains(name)
    }

    pub(super) fn plurals(&self) -> impl Iterator<Item = &Text> {
        self.resources.iter().map(|(plural, _)| plural)
    }
}
