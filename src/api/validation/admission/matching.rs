//! Which requests a webhook, a policy or a binding is for.

use foldhash::HashSet;

use crate::api::validation::{Field, selector};
use crate::object::{Value, syntax};

pub(super) const FAILURE_POLICIES: &[&str] = &["Fail", "Ignore"];
pub(super) const MATCH_POLICIES: &[&str] = &["Equivalent", "Exact"];
pub(super) const REINVOCATION_POLICIES: &[&str] = &["IfNeeded", "Never"];

/// `matchConstraints` or `matchResources`.
pub(super) fn resources(resources: &Field) {
    resources.get("matchPolicy").one_of(MATCH_POLICIES);
    selector::labels(&resources.get("namespaceSelector"));
    selector::labels(&resources.get("objectSelector"));
    for list in ["resourceRules", "excludeResourceRules"] {
        for named in resources.get(list).each() {
            let mut seen = HashSet::default();
            for name in named.get("resourceNames").each() {
                name.check(syntax::path_segment);
                if !seen.insert(name.text()) {
                    name.duplicate();
                }
            }
            rule(&named);
        }
    }
}

/// A delete has no object to mutate.
pub(super) fn mutable_operations(resources: &Field) {
    let operations = resources.at("resourceRules.operations");
    for rule in resources["resourceRules"].items() {
        for operation in rule["operations"].items() {
            operations.with(operation).one_of(&["*", "CONNECT", "CREATE", "UPDATE"]);
        }
    }
}

pub(super) fn rule(rule: &Field) {
    for (name, others) in
        [("operations", "operations"), ("apiGroups", "API groups"), ("apiVersions", "API versions")]
    {
        let list = rule.get(name).require();
        if list.items().len() > 1 && has(&list, "*") {
            list.invalid(format_args!("if '*' is present, must not specify other {others}"));
        }
    }
    for operation in rule.get("operations").each() {
        operation.one_of(&["*", "CONNECT", "CREATE", "DELETE", "UPDATE"]);
    }
    for version in rule.get("apiVersions").each() {
        version.require();
    }
    resource_names(&rule.get("resources").require());
    rule.get("scope").one_of(&["*", "Cluster", "Namespaced"]);
}

fn has(list: &Value, wanted: &str) -> bool {
    list.items().iter().any(|item| item.text() == wanted)
}

/// No entry may follow a wildcard that covers it.
fn resource_names(resources: &Field) {
    let mut earlier = HashSet::default();
    for entry in resources.each() {
        let text = entry.require().text();
        let Some((resource, subresource)) = text.split_once('/') else { continue };
        for (covering, shown) in
            [((resource, "*"), format!("{resource}/*")), (("*", subresource), format!("*/{subresource}"))]
        {
            if earlier.contains(&covering) {
                entry.invalid(format_args!("if '{shown}' is present, must not specify {text}"));
            }
        }
        earlier.insert((resource, subresource));
    }
    if resources.items().len() > 1 && has(resources, "*/*") {
        resources.invalid("if '*/*' is present, must not specify other resources");
    }
    // Kubernetes looks only at the last entry that has no subresource.
    let last =
        resources.items().iter().map(Value::text).rfind(|text| !text.is_empty() && !text.contains('/'));
    if has(resources, "*") && last != Some("*") {
        resources.invalid("if '*' is present, must not specify other resources without subresources");
    }
}
