//! Strategic merge patches, which merge lists by a key: making the one that `kubectl apply` sends, and applying one.

mod apply;
mod diff;
mod list;
#[cfg(test)]
mod tests;

use super::ApiType;
use super::node::Node;
use super::table::Merge;
use crate::object::{Value, patch};

/// `delete` or `replace`, for the map or list item that has it.
const DIRECTIVE: &str = "$patch";
/// The only members that a map keeps.
const RETAIN_KEYS: &str = "$retainKeys";
/// Before a list's name: the keys of the sender's items, in order.
const SET_ORDER: &str = "$setElementOrder/";
/// Before a list's name: the scalars that it loses.
const DELETE_FROM: &str = "$deleteFromPrimitiveList/";

/// Why a patch cannot be made or applied. It quotes no value.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum StrategicError {
    #[error("an item of {list} does not contain declared merge key: {key}")]
    NoMergeKey { list: String, key: String },
    #[error("unknown patch type in {DIRECTIVE}: it must be delete or replace")]
    UnknownDirective,
    #[error("invalid patch format of {0}")]
    Malformed(String),
    #[error("the order in patch list {0} doesn't match its {SET_ORDER} list")]
    Order(String),
}

impl ApiType {
    /// What `kubectl apply` sends to make `current` what `modified` says, and to take out what only `original`,
    /// the manifest applied before, said. It is a strategic patch, or for a custom resource a JSON merge patch.
    pub(crate) fn three_way_patch(
        &self,
        original: &Value,
        modified: &Value,
        current: &Value,
    ) -> Result<Value, StrategicError> {
        let node = if self.is_custom() { Node::Free } else { self.node() };
        diff::map(node, diff::Versions { original, modified, current }, false).map(Value::Map)
    }

    /// The object after a strategic patch, or for a custom resource after a JSON merge patch.
    pub(crate) fn patched(&self, object: &Value, changes: &Value) -> Result<Value, StrategicError> {
        if self.is_custom() {
            let mut object = object.clone();
            patch::merge(&mut object, changes);
            return Ok(object);
        }
        apply::map(self.node(), object, changes)
    }
}

/// How a patch treats one field.
#[derive(Clone, Copy)]
struct Field<'a> {
    name: &'a str,
    node: Node<'a>,
    strategy: Strategy<'a>,
    /// Whether the map, or each item of the list, is a union, which keeps only the members that a manifest has.
    retains_keys: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Strategy<'a> {
    /// A map merges by key, and a list is replaced.
    Usual,
    Replace,
    /// A list of scalars merges by value.
    Set,
    Keyed(&'a str),
}

impl<'a> Field<'a> {
    /// Strategic patches are older than server-side apply, whose keys the schema has. They merge fewer lists, and
    /// by the first key alone. A neighbouring field tells one struct from another.
    fn of(parent: Node<'a>, name: &'a str) -> Self {
        let node = parent.member(name).unwrap_or(Node::Free);
        let strategy = match (node, name) {
            (Node::BuiltIn(_, Merge::Set), "finalizers" | "podCIDRs") => Strategy::Set,
            (_, "claims" | "devices" | "resources" | "storageVersions" | "x-kubernetes-validations") => {
                Strategy::Usual
            }
            (_, "conditions") if parent.declares("certificate") || parent.declares("acceptedNames") => {
                Strategy::Usual
            }
            (_, "hostIPs") if parent.declares("hostIP") => Strategy::Keyed("ip"),
            (_, "selector") if parent.declares("minAvailable") => Strategy::Replace,
            (Node::BuiltIn(_, Merge::Keyed(keys)), _) => {
                keys.first().map_or(Strategy::Usual, |key| Strategy::Keyed(key))
            }
            _ => Strategy::Usual,
        };
        let retains_keys = match name {
            "strategy" => node.declares("rollingUpdate"),
            "volumes" | "resourceClaims" | "resourceClaimStatuses" => matches!(strategy, Strategy::Keyed(_)),
            _ => false,
        };
        Self { name, node, strategy, retains_keys }
    }

    fn merges_items(self) -> bool {
        matches!(self.strategy, Strategy::Set | Strategy::Keyed(_))
    }

    /// What tells a list's item from the others.
    fn identity(self, item: &Value) -> Result<String, StrategicError> {
        let Strategy::Keyed(key) = self.strategy else { return Ok(item.to_json()) };
        let missing = || StrategicError::NoMergeKey { list: self.name.into(), key: key.into() };
        item.member(key).map(Value::to_json).ok_or_else(missing)
    }

    fn identities(self, items: &[Value]) -> Result<Vec<String>, StrategicError> {
        items.iter().map(|item| self.identity(item)).collect()
    }
}
