//! Finds a manifest's type and namespace, as kubectl does before it sends anything.

use crate::api::{ApiType, Catalog};
use crate::object::{GroupVersionKind, MAX_OBJECT_BYTES, Value};

/// Why a manifest cannot be made into a request.
#[derive(Debug, thiserror::Error)]
pub(super) enum Unfit {
    #[error("no CRD for {} in {} is in the state or earlier in the input", .0.kind, .0.api_version())]
    NoDefinition(GroupVersionKind),
    #[error("{0}")]
    Invalid(String),
}

/// Returns the object's type, and leaves it with a namespace exactly if that has one.
pub(super) fn identify(
    object: &mut Value,
    catalog: &Catalog,
    only_namespace: Option<&str>,
    default_namespace: &str,
) -> Result<ApiType, Unfit> {
    let invalid = |cause: String| Err(Unfit::Invalid(cause));
    if let Some(field) = ["kind", "apiVersion"].into_iter().find(|field| object[*field].text().is_empty()) {
        return invalid(format!("{field} is missing: is this a Kubernetes manifest?"));
    }
    let kind = GroupVersionKind::of(object);
    let Some(api_type) = catalog.by_kind(&kind).filter(|found| !found.resource.resource.is_empty()) else {
        return Err(unknown(kind, catalog));
    };
    let metadata = &object["metadata"];
    let is_named = ["name", "generateName"].iter().any(|field| !is_blank(&metadata[*field]));
    if !is_named && !is_review(api_type) {
        return invalid("metadata.name is missing".into());
    }
    let size = object.to_json().len();
    if size > MAX_OBJECT_BYTES {
        return invalid(format!("{size} bytes is more than an API server's limit of {MAX_OBJECT_BYTES}"));
    }
    let stated = object.namespace();
    if !api_type.namespaced {
        object.member_mut("metadata").and_then(|metadata| metadata.remove("namespace"));
    } else if is_blank(&metadata["namespace"]) {
        object["metadata"]["namespace"] = only_namespace.unwrap_or(default_namespace).into();
    } else if let Some(given) = only_namespace.filter(|given| *given != stated) {
        return invalid(format!(
            "the object's namespace {stated:?} does not match --namespace {given:?}; \
             --default-namespace lets objects state their own"
        ));
    }
    Ok(api_type.clone())
}

/// A built-in review is a question, and is never stored. A custom kind of such a name is an ordinary object.
pub(super) fn is_review(api_type: &ApiType) -> bool {
    !api_type.is_custom() && api_type.kind.kind.ends_with("Review")
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_str() == Some("")
}

/// Tells a slip or a version that is gone from a custom resource.
fn unknown(kind: GroupVersionKind, catalog: &Catalog) -> Unfit {
    let is_definable = kind.group.contains('.')
        && !catalog.release().catalog().types().any(|it| it.kind.group == kind.group);
    let rank = |known: &GroupVersionKind| {
        let distance = strsim::osa_distance(&known.kind.to_lowercase(), &kind.kind.to_lowercase());
        let is_unstable = known.version.contains("alpha") || known.version.contains("beta");
        (distance, known.group != kind.group, is_unstable, std::cmp::Reverse(known.clone()))
    };
    let candidates = catalog.types().filter(|known| !is_definable || known.kind.group == kind.group);
    let most = if is_definable { 0 } else { 2 };
    let nearest = candidates.map(|known| rank(&known.kind)).min().filter(|(distance, ..)| *distance <= most);
    let fault = format!("{} has no kind {}", kind.api_version(), kind.kind);
    match nearest {
        Some((.., std::cmp::Reverse(known))) => {
            Unfit::Invalid(format!("{fault}; did you mean {} in {}?", known.kind, known.api_version()))
        }
        None if is_definable => Unfit::NoDefinition(kind),
        None => Unfit::Invalid(fault),
    }
}
