//! CustomResourceDefinitions themselves.
//!
//! Errors have the paths of Kubernetes' internal form, in which what all versions share stands once, in `spec`.
//! So the schema of a CRD with one version is at `spec.validation.openAPIV3Schema`.

mod conversion;
mod defaults;
mod keywords;
mod nested;
mod rules;
mod schema;
mod structural;
mod topology;
mod versions;

use foldhash::HashSet;

use super::custom::embedded::kind_name;
use super::{Field, Rules};
use crate::api::Behaviour;
use crate::api::open_api::Format;
use crate::cel::Url;
use crate::object::{Value, quote, syntax};

pub(super) const RULES: Rules = Rules {
    validate,
    validate_subresource: |object, _| names(&object.at("status.acceptedNames")),
    warn,
    ..Rules::METADATA
};

const APPROVAL: &str = "api-approved.kubernetes.io";

fn validate(object: &Field, old: &Value) {
    let spec = object.get("spec");
    if old.is_null() {
        let wanted = format!("{}.{}", spec["names"]["plural"].text(), spec["group"].text());
        for name in [object.at("metadata.generateName"), object.at("metadata.name")] {
            if !name.is_empty() && name.text() != wanted {
                name.invalid(r#"must be spec.names.plural+"."+spec.group"#);
            }
        }
    }
    spec.get("group").require().check(group_name);
    spec.get("scope").require().one_of(&["Cluster", "Namespaced"]);
    for name in ["plural", "singular", "kind", "listKind"] {
        spec.get("names").get(name).require();
    }
    names(&spec.get("names"));
    versions::validate(&spec, &old["spec"]);
    conversion::validate(&spec, old);
    if !old.is_null() {
        let established: &[_] = if is_established(old) { &["scope", "names.kind"] } else { &[] };
        for path in established.iter().chain(&["group", "names.plural"]) {
            spec.at(path).or_empty().immutable(spec.with(&old["spec"]).at(path).value);
        }
    }
    names(&object.at("status.acceptedNames"));
    stored_versions(&object.at("status.storedVersions"), spec["versions"].items());
    approval(object, old);
    if spec["preserveUnknownFields"].is_true() && !old["spec"]["preserveUnknownFields"].is_true() {
        spec.get("preserveUnknownFields").invalid(
            "cannot set to true, set x-kubernetes-preserve-unknown-fields to true in spec.versions[*].schema instead",
        );
    }
}

fn is_established(definition: &Value) -> bool {
    let mut conditions = definition["status"]["conditions"].items().iter();
    conditions
        .any(|condition| condition["type"].text() == "Established" && condition["status"].text() == "True")
}

/// Several complaints as one.
pub(super) fn joined(complaints: Vec<String>) -> Vec<String> {
    if complaints.is_empty() { complaints } else { vec![complaints.join(",")] }
}

fn label(name: &str) -> Vec<String> {
    joined(syntax::dns1035_label(name))
}

fn group_name(group: &str) -> Vec<String> {
    match joined(syntax::dns1123_subdomain(group)) {
        none if none.is_empty() && !group.contains('.') => {
            vec!["should be a domain with at least one dot".into()]
        }
        complaints => complaints,
    }
}

fn names(names: &Field) {
    for (name, check) in [
        ("plural", label as syntax::Check),
        ("singular", label),
        ("kind", kind_name),
        ("listKind", kind_name),
    ] {
        names.get(name).unless_empty().check(check);
    }
    for list in ["shortNames", "categories"] {
        for name in names.get(list).each() {
            name.check(label);
        }
    }
    if !names.get("kind").is_empty() && names["kind"] == names["listKind"] {
        names.get("listKind").invalid("kind and listKind may not be the same");
    }
}

fn stored_versions(stored: &Field, versions: &[Value]) {
    if stored.is_empty() {
        return stored.invalid_as(Value::Null, "must have at least one stored version");
    }
    let mut known = HashSet::default();
    let listed: HashSet<_> = stored.items().iter().map(Value::text).collect();
    for version in versions {
        let name = version["name"].text();
        let is_first = known.insert(name);
        if version["storage"].is_true() && !(is_first && listed.contains(name)) {
            stored.invalid(format_args!("must have the storage version {name}"));
        }
    }
    for entry in stored.each().filter(|entry| !known.contains(entry.text())) {
        let name = entry.text();
        entry.invalid(format_args!(
            "missing from spec.versions; {name} was previously a storage version, and must remain in spec.versions \
             until a storage migration ensures no data remains persisted in {name} and removes {name} from \
             status.storedVersions"
        ));
    }
}

#[derive(PartialEq)]
enum Approval {
    Missing,
    Malformed,
    Given,
}

impl Approval {
    fn of(definition: &Value) -> Self {
        match definition["metadata"]["annotations"][APPROVAL].text() {
            "" => Self::Missing,
            text if text.starts_with("unapproved") => Self::Given,
            text if Url::of_request(text).is_ok_and(|url| !url.scheme.is_empty() && !url.host.is_empty()) => {
                Self::Given
            }
            _ => Self::Malformed,
        }
    }
}

/// Kubernetes' own groups need a link to their review.
fn approval(object: &Field, old: &Value) {
    const NEEDED: &str = "protected groups must have approval annotation";
    const SEE: &str = "see https://github.com/kubernetes/enhancements/pull/1111";
    let group = format!(".{}", object["spec"]["group"].text());
    let approval = Approval::of(object);
    if !(group.ends_with(".k8s.io") || group.ends_with(".kubernetes.io"))
        || !old.is_null() && Approval::of(old) == approval
    {
        return;
    }
    let annotations = object.at("metadata.annotations");
    match approval {
        Approval::Given => {}
        Approval::Missing => {
            annotations.key(APPROVAL).missing(format_args!(r#"{NEEDED} "{APPROVAL}", {SEE}"#))
        }
        Approval::Malformed => annotations.key(APPROVAL).invalid(format_args!(
            r#"{NEEDED} "{APPROVAL}" with either a URL or a reason starting with "unapproved", {SEE}"#
        )),
    }
}

/// Warns of each format that will not be checked and each set that will not work, unless the old definition had it.
fn warn(object: &Field, old: &Value) {
    let release = object.run.api_type.release;
    let checks_every_type = release.has(Behaviour::CrdsCheckNumberFormats);
    let unrecognized = |definition: &Value| {
        let mut formats = Vec::new();
        nested::each_schema_of(&definition["spec"], &mut |schema| {
            let typed =
                Value::object([("type", schema["type"].clone()), ("format", schema["format"].clone())]);
            if !schema["format"].is_null()
                && (checks_every_type || schema["type"].text() == "string")
                && Format::of(&typed, release).is_none()
            {
                formats.push(schema["format"].to_text());
            }
        });
        formats
    };
    let mut seen: HashSet<_> = unrecognized(old).into_iter().collect();
    for format in unrecognized(object) {
        if seen.insert(format.clone()) {
            object.warn_in_full(&format_args!("unrecognized format {}", quote(&format)));
        }
    }
    if release.has(Behaviour::CompoundSetsAreWarnedOf) {
        for items in
            ["array", "object"].into_iter().filter(|it| has_set_of(it, object) && !has_set_of(it, old))
        {
            object.warn_in_full(&format_args!(
                "x-kubernetes-list-type: set for items of type \"{items}\" is not supported by server-side apply \
                 or CEL validation rules"
            ));
        }
    }
}

fn has_set_of(items: &str, definition: &Value) -> bool {
    let mut found = false;
    nested::each_schema_of(&definition["spec"], &mut |schema| {
        found |= schema["x-kubernetes-list-type"].text() == "set" && schema["items"]["type"].text() == items;
    });
    found
}
