//! Roles and their bindings. Whether a user may grant a role is authorization, not validation.

use crate::api::validation::{Field, Rules, selector};
use crate::object::{Selector, Value, syntax};

pub(in crate::api::validation) const ROLE: Rules =
    Rules { name: syntax::path_segment, validate: role, ..Rules::BUILT_IN };
pub(in crate::api::validation) const BINDING: Rules = Rules { validate: binding, ..ROLE };

const GROUP: &str = "rbac.authorization.k8s.io";

fn role(role: &Field, _: &Value) {
    for rule in role.get("rules").each() {
        rule.get("verbs").require_that(rule.explained("verbs must contain at least one value"));
        let Some(urls) = rule.given("nonResourceURLs") else {
            rule.get("apiGroups").require_that("resource rules must supply at least one api group");
            rule.get("resources").require_that("resource rules must supply at least one resource");
            continue;
        };
        if role.run.api_type.namespaced {
            urls.invalid("namespaced rules cannot apply to non-resource URLs");
        }
        if rule.count_given(&["apiGroups", "resources", "resourceNames"]) > 0 {
            urls.invalid("rules cannot apply to both regular resources and non-resource URLs");
        }
    }
    if let Some(aggregation) = role.given("aggregationRule") {
        let selectors = aggregation.get("clusterRoleSelectors");
        selectors.require_that("at least one clusterRoleSelector required if aggregationRule is non-nil");
        for entry in selectors.each() {
            selector::labels(&entry);
            if Selector::compile(&entry).is_err() {
                entry.invalid_as(Value::Null, "invalid label selector.");
            }
        }
    }
}

fn binding(binding: &Field, old: &Value) {
    let is_namespaced = binding.run.api_type.namespaced;
    let role = binding.get("roleRef");
    role.get("apiGroup").one_of(&[GROUP]);
    role.get("kind").one_of(if is_namespaced { &["Role", "ClusterRole"] } else { &["ClusterRole"] });
    role.get("name").require().check(syntax::path_segment);
    for subject in binding.get("subjects").each() {
        let (name, group) = (subject.get("name").require(), subject.get("apiGroup").or_empty());
        match subject["kind"].text() {
            "ServiceAccount" => {
                name.check(syntax::dns1123_subdomain);
                group.one_of(&[""]);
                if !is_namespaced {
                    subject.get("namespace").require();
                }
            }
            "User" | "Group" => group.one_of(&[GROUP]),
            _ => subject.get("kind").unsupported(&["ServiceAccount", "User", "Group"]),
        }
    }
    if !old.is_null() && *role.value != old["roleRef"] {
        role.invalid_struct(
            "rbac.v1.RoleRef",
            if role.is_declared() { "field is immutable" } else { "cannot change roleRef" },
        );
    }
}
