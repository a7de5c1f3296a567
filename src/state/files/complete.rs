//! What the API server and its controllers would add to a hand-written object.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::LazyLock;

use crate::api::{ApiType, Catalog, Strategy};
use crate::object::{GroupVersionKind, Text, Value, document};
use crate::state::kind::SERVICE_ACCOUNT;
use crate::state::{Origin, Store, Stored};

/// One time for all hand-written objects, so that a choice by age does not depend on their order.
static CREATED: LazyLock<Text> =
    LazyLock::new(|| jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string().into());

pub(crate) fn require_identity(object: &Value) -> Result<(), String> {
    if object.as_map().is_none() {
        return Err(format!("expected a JSON object, found {}", object.type_name()));
    }
    let name = &object["metadata"]["name"];
    let fields = [("apiVersion", &object["apiVersion"]), ("kind", &object["kind"]), ("metadata.name", name)];
    fields.into_iter().try_for_each(|(field, value)| match value {
        Value::String(text) if !text.is_empty() => Ok(()),
        Value::String(_) | Value::Null => Err(format!("{field} is missing")),
        other => Err(format!("{field}: expected a string, found {}", other.type_name())),
    })
}

/// The object with its defaults, and its type if that is known.
pub(crate) fn normalized<'a>(
    catalog: &'a Catalog,
    written: &Value,
    mut warn: impl FnMut(String),
) -> Result<(Value, Option<&'a ApiType>), String> {
    let kind = GroupVersionKind::of(written);
    let api_type = catalog.by_kind(&kind);
    let mut object = written.clone();
    match api_type {
        Some(api_type) => api_type.normalize(&mut object).map_err(|error| error.to_string())?,
        None => warn(format!("no built-in type or CRD has this kind: {kind}")),
    }
    Ok((object, api_type))
}

/// The object as a cluster would hold it.
pub(crate) fn hand_written(
    catalog: &Catalog,
    written: &Value,
    mut warn: impl FnMut(String),
) -> Result<Value, String> {
    let (mut object, api_type) = normalized(catalog, written, &mut warn)?;
    if let Some(api_type) = api_type {
        for field in api_type.unknown_fields(written) {
            warn(field.to_string());
        }
        if !api_type.namespaced {
            object["metadata"].remove("namespace");
        } else if object.namespace().is_empty() {
            object["metadata"]["namespace"] = "default".into();
        }
    }
    as_if_created(api_type, &mut object);
    Ok(object)
}

/// Gives a normalised object what the registry sets on a create. What its author wrote of that stays.
pub(crate) fn as_if_created(api_type: Option<&ApiType>, object: &mut Value) {
    let written = object.clone();
    Strategy::create(api_type).prepare(object);
    object["metadata"]["uid"] = stable_uid(&written).into();
    object["metadata"]["creationTimestamp"] = CREATED.clone().into();
    for (key, value) in written["metadata"].members().filter(|(_, value)| !value.is_null()) {
        object["metadata"][key.as_str()] = value.clone();
    }
    if is_namespace(object) && !written["metadata"]["deletionTimestamp"].is_null() {
        object["status"]["phase"] = "Terminating".into();
    } else {
        for (key, value) in written["status"].members() {
            object["status"][key.as_str()] = value.clone();
        }
    }
}

/// Adds a built-in object that no file holds, with its companions.
pub(crate) fn add_implied(store: &Store, mut object: Value) {
    as_if_created(store.release().catalog().by_kind(&GroupVersionKind::of(&object)), &mut object);
    add_companions(store, &object);
    store.insert(Stored::new(object, Origin::Implied));
}

/// Adds the objects that controllers make for a new one, unless the store has them.
pub(crate) fn add_companions(store: &Store, object: &Value) {
    if is_namespace(object) && store.get(&SERVICE_ACCOUNT.key, object.name(), "default").is_none() {
        let metadata = document!({"name": "default", "namespace": object.name()});
        let mut account = document!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata});
        as_if_created(None, &mut account);
        store.insert(Stored::new(account.compacted(&Value::Null), Origin::Implied));
    }
}

/// A Namespace that has only its name.
pub(crate) fn namespace(name: &str) -> Value {
    let labels = document!({"kubernetes.io/metadata.name": name});
    document!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}})
}

fn is_namespace(object: &Value) -> bool {
    GroupVersionKind::of(object).is("", "Namespace")
}

/// The same on every reload and in every replica.
fn stable_uid(object: &Value) -> String {
    let kind = GroupVersionKind::of(object);
    let half = |salt: u8| {
        let identity = (salt, &kind.group, &kind.kind, object.namespace(), object.name());
        BuildHasherDefault::<DefaultHasher>::default().hash_one(identity)
    };
    uuid::Uuid::from_u64_pair(half(0), half(1)).to_string()
}
