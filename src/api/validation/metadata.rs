//! The metadata that every stored object has.

use foldhash::HashSet;

use super::{Field, Rules};
use crate::object::{Value, syntax};

const MAX_ANNOTATION_BYTES: usize = 256 * 1024;

pub(super) fn validate(metadata: &Field, old: &Value, rules: &Rules) {
    // What is stored has passed its kind's rule, perhaps an older one.
    let name_rule = if old.is_null() { rules.name } else { syntax::path_segment };
    names(metadata, name_rule);
    if metadata.run.api_type.namespaced {
        metadata.get("namespace").require().check(syntax::dns1123_label);
    }
    common(metadata);
    if rules.standard_finalizers && !metadata["finalizers"].is_null() {
        metadata.get("finalizers").each().for_each(|name| standard_finalizer(&name));
    }
    if !old.is_null() {
        update(metadata, old);
    }
}

pub(super) fn names(metadata: &Field, rule: syntax::Check) {
    prefix(&metadata.get("generateName"), rule);
    metadata.get("name").require_that("name or generateName is required").check(rule);
}

/// The start of a name, which may end in a dash.
pub(super) fn prefix(prefix: &Field, rule: syntax::Check) {
    let Some(text) = prefix.as_str() else { return };
    // Kubernetes masks the byte before the dash too.
    let masked = (text.strip_suffix('-').filter(|rest| !rest.is_empty()))
        .map(|rest| format!("{}a", rest.split_at(rest.floor_char_boundary(rest.len() - 1)).0));
    rule(masked.as_deref().unwrap_or(text)).iter().for_each(|complaint| prefix.invalid(complaint));
}

/// All but the name and the namespace.
pub(super) fn common(metadata: &Field) {
    metadata.get("generation").non_negative();
    labels(&metadata.get("labels"));
    annotations(&metadata.get("annotations"));
    if let Some(references) = metadata.given("ownerReferences") {
        owner_references(&references);
    }
    if let Some(names) = metadata.given("finalizers") {
        finalizers(&names);
    }
}

pub(super) fn labels(labels: &Field) {
    for (key, value) in labels.members() {
        labels.qualified_text(key);
        labels.check_text(value.text(), labels.run.label_value);
    }
}

pub(super) fn annotations(annotations: &Field) {
    let mut size = 0;
    for (key, value) in annotations.members() {
        // Unlike a label's, its prefix may have capitals.
        if !syntax::qualified_name(key).is_empty() {
            let complaints = (annotations.run.qualified_name)(&key.to_lowercase());
            complaints.iter().for_each(|complaint| annotations.invalid_as(key.clone(), complaint));
        }
        size += key.len() + value.text().len();
    }
    if size > MAX_ANNOTATION_BYTES {
        annotations.too_long(MAX_ANNOTATION_BYTES);
    }
}

#[inline(never)]
fn owner_references(references: &Field) {
    let (mut seen, mut repeated, mut controller) = (HashSet::default(), Vec::new(), None);
    for reference in references.items() {
        // The API drops exact copies before it validates.
        if references.items().len() > 1 && !seen.insert(reference.to_json()) {
            repeated.push(reference["uid"].text());
            continue;
        }
        if references.is_declared() {
            owner_reference(&references.index(seen.len().saturating_sub(1)).with(reference));
        } else {
            owner_reference(&references.with(reference));
        }
        if reference["controller"].is_true() {
            let own = format!("{}/{}", reference["kind"].text(), reference["name"].text());
            match &controller {
                Some(first) => references.invalid(format_args!(
                    "Only one reference can have Controller set to true. Found \"true\" in references for {first} \
                     and {own}"
                )),
                None => controller = Some(own),
            }
        }
    }
    if !repeated.is_empty() {
        references.warn_in_full(&format_args!(
            ".metadata.ownerReferences contains duplicate entries; API server dedups owner references in 1.20+, and \
             may reject such requests as early as 1.24; please fix your requests; duplicate UID(s) observed: {}",
            repeated.join(", ")
        ));
    }
}

fn owner_reference(reference: &Field) {
    let is_declared = reference.is_declared();
    let api_version = reference.get("apiVersion");
    let version = api_version.text().split_once('/').map_or(api_version.text(), |(_, version)| version);
    if is_declared && api_version.is_empty() {
        api_version.missing("must not be empty");
    } else if version.is_empty() || version.contains('/') {
        api_version.invalid(if is_declared {
            "must be <group>/<version> or <version>"
        } else {
            "version must not be empty"
        });
    }
    for member in ["kind", "name", "uid"].map(|name| reference.get(name)).iter().filter(|it| it.is_empty()) {
        if is_declared { member.missing("must not be empty") } else { member.invalid("must not be empty") }
    }
    if (api_version.text(), reference["kind"].text()) == ("v1", "Event") {
        reference.invalid("/v1, Kind=Event is disallowed from being an owner");
    }
}

pub(super) fn standard_finalizer(name: &Field) {
    if !name.text().contains('/') && !matches!(name.text(), "kubernetes" | "orphan" | "foregroundDeletion") {
        name.invalid("name is neither a standard finalizer name nor is it fully qualified");
    }
}

#[inline(never)]
fn finalizers(finalizers: &Field) {
    let names = || finalizers.items().iter().map(Value::text);
    names().for_each(|name| finalizers.qualified_text(name));
    if names().any(|name| name == "orphan") && names().any(|name| name == "foregroundDeletion") {
        finalizers.invalid("finalizer orphan and foregroundDeletion cannot be both set");
    }
}

#[inline(never)]
fn update(metadata: &Field, old: &Value) {
    if !old["deletionTimestamp"].is_null() {
        let known: HashSet<_> = old["finalizers"].items().iter().map(Value::text).collect();
        let all = metadata["finalizers"].items().iter().map(Value::text);
        let added: std::collections::BTreeSet<_> = all.filter(|name| !known.contains(name)).collect();
        if !added.is_empty() {
            let names: Vec<_> =
                added.into_iter().map(|name| crate::object::quote(name).to_string()).collect();
            metadata.get("finalizers").forbidden(format_args!(
                "no new finalizers can be added if the object is being deleted, found new finalizers []string{{{}}}",
                names.join(", ")
            ));
        }
    }
    // A caller may leave the uid out of the old object.
    if !old["uid"].is_null() {
        metadata.get("uid").immutable(&old["uid"]);
    }
    for name in ["deletionTimestamp", "deletionGracePeriodSeconds"] {
        metadata.get(name).immutable(&old[name]);
    }
}
