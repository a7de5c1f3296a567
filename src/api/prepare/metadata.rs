//! The metadata that the registry owns.

use super::restore;
use crate::api::defaults::{now, set};
use crate::object::{Text, Value, new_uid};

/// Without vowels and look-alikes, so that a suffix spells no word.
const SUFFIX_ALPHABET: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";
const SUFFIX_LENGTH: usize = 5;
const MAX_PREFIX_LENGTH: usize = 63 - SUFFIX_LENGTH;

pub(super) fn fill_new(object: &mut Value) {
    let metadata = &mut object["metadata"];
    metadata["uid"] = new_uid().into();
    metadata["creationTimestamp"] = now();
    let prefix = metadata["generateName"].text();
    if metadata["name"].text().is_empty() && !prefix.is_empty() {
        metadata["name"] = generate_name(prefix).into();
    }
}

/// The prefix and a random suffix, as `generateName` asks for.
pub(crate) fn generate_name(prefix: &str) -> Text {
    let suffix = (0..SUFFIX_LENGTH).filter_map(|_| fastrand::choice(SUFFIX_ALPHABET));
    prefix.chars().take(MAX_PREFIX_LENGTH).chain(suffix.map(|byte| char::from(*byte))).collect()
}

/// An update cannot change these, and need not repeat them.
pub(super) fn carry_over(object: &mut Value, old_object: &Value) {
    let (metadata, old) = (&mut object["metadata"], &old_object["metadata"]);
    restore(metadata, old, &["generation"]);
    for name in ["creationTimestamp", "deletionTimestamp"] {
        if !old[name].is_null() {
            restore(metadata, old, &[name]);
        }
    }
    for name in ["uid", "resourceVersion", "deletionGracePeriodSeconds"] {
        if metadata[name].is_null() {
            restore(metadata, old, &[name]);
        }
    }
}

/// For the endpoints that may not write metadata.
pub(super) fn restore_all(object: &mut Value, old_object: &Value) {
    let names = ["annotations", "deletionTimestamp", "finalizers", "labels", "ownerReferences", "selfLink"];
    restore(&mut object["metadata"], &old_object["metadata"], &names);
}

pub(super) fn next_generation(object: &mut Value) {
    let next = object["metadata"]["generation"].as_i64().unwrap_or_default().saturating_add(1);
    set(&mut object["metadata"], "generation", next);
}
