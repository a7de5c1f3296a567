//! Whether one PolicyRule covers a question.

use crate::authz::Question;
use crate::object::Value;

pub(super) fn allows(rule: &Value, question: &Question) -> bool {
    let entries = |field: &str| rule[field].items().iter().map(Value::text);
    let lists = |field, wanted: &str| entries(field).any(|entry| entry == "*" || entry == wanted);
    if !lists("verbs", &question.verb) {
        return false;
    }
    if !question.path.is_empty() {
        return entries("nonResourceURLs").any(|entry| covers_path(entry, &question.path));
    }
    // Among names, `*` is a name like any other.
    lists("apiGroups", &question.group)
        && entries("resources").any(|entry| covers_resource(entry, question))
        && (entries("resourceNames").len() == 0 || entries("resourceNames").any(|name| name == question.name))
}

fn covers_path(entry: &str, path: &str) -> bool {
    entry == path || (entry.ends_with('*') && path.starts_with(entry.trim_end_matches('*')))
}

/// `*/scale` stands for every resource's `scale`, but `pods/*` is no wildcard.
fn covers_resource(entry: &str, question: &Question) -> bool {
    let parent = match question.subresource.as_str() {
        _ if entry == "*" => return true,
        "" => return entry == question.resource,
        subresource => entry.strip_suffix(subresource).and_then(|rest| rest.strip_suffix('/')),
    };
    parent.is_some_and(|parent| parent == "*" || parent == question.resource)
}
