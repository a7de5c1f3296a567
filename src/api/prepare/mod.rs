//! The view that kube-apiserver's registry hands to validating admission.
//!
//! Between the two phases the registry names the object, fills its system fields, and protects what the
//! endpoint may not write. None of that is part of a decision's object.

mod field_tree;
mod gated;
mod kinds;
mod metadata;
mod pod;
mod pod_copies;
mod service;
#[cfg(test)]
mod tests;

pub(super) use gated::DisabledFields;
pub(crate) use metadata::generate_name;
pub(crate) use pod::is_best_effort;
pub(super) use pod::qos_class;

use super::ApiType;
use super::defaults::{self, set};
use crate::object::{Outgrown, UserInfo, Value, document};

/// Turns an admitted object into what validators see. `old_object` is `Null` on a create.
///
/// A kind that `api_type` does not describe only gets its metadata.
pub(super) fn prepare(
    api_type: Option<&ApiType>,
    object: &mut Value,
    old_object: &Value,
    subresource: &str,
) -> Result<(), Outgrown> {
    if object.as_map().is_none() || api_type.is_some_and(|api_type| !is_stored(api_type)) {
        return Ok(());
    }
    if !old_object.is_null() {
        metadata::carry_over(object, old_object);
    } else if subresource.is_empty() {
        metadata::fill_new(object);
    } else {
        return Ok(());
    }
    match (api_type, subresource) {
        (None, _) => {}
        (Some(api_type), _) if old_object.is_null() => create(api_type, object)?,
        (Some(api_type), "") => update(api_type, object, old_object),
        (Some(api_type), _) => kinds::update_subresource(api_type, object, old_object, subresource),
    }
    Ok(())
}

/// A new CertificateSigningRequest names the user who sends it, whatever it says itself.
pub(super) fn name_requester(
    api_type: Option<&ApiType>,
    object: &mut Value,
    old_object: &Value,
    user: &UserInfo,
) {
    let is_request =
        |api_type: &ApiType| api_type.kind.is("certificates.k8s.io", "CertificateSigningRequest");
    if old_object.is_null() && api_type.is_some_and(is_request) {
        defaults::edit(object, "spec", |spec| {
            restore(spec, &document!(user), &["extra", "groups", "uid", "username"])
        });
    }
}

/// Reviews, bindings, scales and the like never pass through a store.
pub(super) fn is_stored(api_type: &ApiType) -> bool {
    let kind = api_type.kind.kind.as_str();
    api_type.is_custom()
        || !(matches!(kind, "Binding" | "Eviction" | "Scale" | "TokenRequest")
            || kind.ends_with("Review")
            || kind.ends_with("Options"))
}

fn create(api_type: &ApiType, object: &mut Value) -> Result<(), Outgrown> {
    if kinds::counts_generations(api_type) {
        object["metadata"]["generation"] = 1.into();
    }
    if api_type.is_custom() {
        if api_type.has_status() {
            object.remove("status");
        }
    } else {
        kinds::create(api_type, object);
    }
    if api_type.kind.is("", "Pod") {
        pod_copies::copy_into_spec(object)?;
    }
    Ok(())
}

fn update(api_type: &ApiType, object: &mut Value, old_object: &Value) {
    if api_type.has_status() {
        restore(object, old_object, &["status"]);
    }
    if !api_type.is_custom() {
        kinds::update(api_type, object, old_object);
    }
    if kinds::starts_generation(api_type, object, old_object) {
        metadata::next_generation(object);
    }
}

/// Gives members their old values, or removes those that had none.
fn restore(object: &mut Value, old_object: &Value, names: &[&str]) {
    for name in names {
        set(object, name, old_object[*name].clone());
    }
}

/// Whether anything differs besides metadata.
fn content_differs(object: &Value, old_object: &Value) -> bool {
    let is_content = |(name, _): &(&crate::object::Text, &Value)| {
        !matches!(name.as_str(), "metadata" | "apiVersion" | "kind")
    };
    !object.members().filter(is_content).eq(old_object.members().filter(is_content))
}
