//! The store's format, which is the same in a file and in etcd. Values are JSON.
//!
//! | key | value |
//! |---|---|
//! | `state/format` | The version. Each Apply writes it again, so its revision is that of the last Apply. |
//! | `state/objects/NAMESPACE/GROUP/KIND/NAME` | A completed object. |
//! | `state/accounts/NAMESPACE` | The usage of that namespace's quotas. |
//! | `ledger/NAMESPACE/RESOURCE/NAME` | What one object has been charged. No replica caches these. |

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::backend::{Record, StoreError, Write};
use crate::object::{GroupVersionKind, Text, Value};
use crate::state::kind::GroupKind;

pub(super) const VERSION: &str = "1";
pub(super) const MIRRORED: &str = "state/";
pub(super) const FORMAT: &str = "state/format";
const OBJECTS: &str = "state/objects/";
const ACCOUNTS: &str = "state/accounts/";
/// Far more than Kubernetes' longest names need.
pub(super) const MAX_KEY_BYTES: usize = 2048;
const ESCAPED: &AsciiSet = &CONTROLS.add(b'/').add(b'%');

/// Returns the record's revision.
pub(super) fn check_format(record: Option<&Record>) -> Result<u64, StoreError> {
    let version = record.and_then(|record| str::from_utf8(&record.value).ok()?.parse::<u32>().ok());
    match (record, version) {
        (Some(record), _) if record.value == VERSION.as_bytes() => Ok(record.revision),
        (_, Some(version @ 2..)) => Err(StoreError::Unusable(format!(
            "it has format {version}, from a newer admitd; this one reads format {VERSION}"
        ))),
        _ => Err(StoreError::Unusable("it has no format version, so it is corrupt or not admitd's".into())),
    }
}

pub(super) fn write_format() -> Write {
    Write::Put { key: FORMAT.into(), value: VERSION.into() }
}

/// The first key after all those of a folder.
pub(super) fn end_of(folder: &str) -> String {
    format!("{}0", folder.strip_suffix('/').unwrap_or(folder))
}

fn join(folder: &str, parts: &[&str]) -> String {
    let parts: Vec<_> = parts.iter().map(|part| utf8_percent_encode(part, ESCAPED).to_string()).collect();
    format!("{folder}{}", parts.join("/"))
}

fn split(rest: &str) -> Vec<Text> {
    rest.split('/').map(|part| percent_decode_str(part).decode_utf8_lossy().into()).collect()
}

pub(super) fn objects_in(namespace: &str) -> String {
    join(OBJECTS, &[namespace, ""])
}

pub(super) fn account(namespace: &str) -> String {
    join(ACCOUNTS, &[namespace])
}

/// The namespace, if this is the key of an account.
pub(super) fn account_of(key: &str) -> Option<Text> {
    split(key.strip_prefix(ACCOUNTS)?).pop()
}

pub(super) fn entry(namespace: &str, resource: &str, name: &str) -> String {
    join("ledger/", &[namespace, resource, name])
}

pub(super) fn entries_in(namespace: &str) -> String {
    join("ledger/", &[namespace, ""])
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Identity {
    pub(super) kind: GroupKind,
    pub(super) namespace: Text,
    pub(super) name: Text,
}

impl Identity {
    pub(super) fn of(object: &Value) -> Self {
        let kind = GroupKind::from(&GroupVersionKind::of(object));
        Self { kind, namespace: object.namespace().into(), name: object.name().into() }
    }

    /// None unless this is the key of an object.
    pub(super) fn from_key(key: &str) -> Option<Self> {
        let [namespace, group, kind, name] = split(key.strip_prefix(OBJECTS)?).try_into().ok()?;
        Some(Self { kind: GroupKind { group, kind }, namespace, name })
    }

    pub(super) fn key(&self) -> String {
        join(OBJECTS, &[&self.namespace, &self.kind.group, &self.kind.kind, &self.name])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::document;

    #[test]
    fn no_name_reaches_into_another_namespace() {
        let metadata = document!({"namespace": "a/b", "name": "c%2F/é\n"});
        let identity = Identity::of(&document!({"apiVersion": "v1", "kind": "X", "metadata": metadata}));
        assert_eq!(identity.key(), "state/objects/a%2Fb//X/c%252F%2F%C3%A9%0A");
        assert!(Identity::from_key(&identity.key()) == Some(identity));
        let folder = entries_in("a");
        let is_within =
            |namespace| (folder.clone()..end_of(&folder)).contains(&entry(namespace, "pods", "x"));
        assert_eq!(["a", "a-b", "a/b", "a0", "ab"].map(is_within), [true, false, false, false, false]);
    }
}
