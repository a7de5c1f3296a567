//! Finds the fields of an object that its schema does not declare.

use std::fmt::{self, Write};

use foldhash::HashSet;

use super::node::Node;
use super::table::{Shape, StructId};
use crate::object::{Text, Value};

/// kube-apiserver names no more than this many either.
const MAX_REPORTED: usize = 100;
/// Each path may repeat a long key.
const MAX_REPORTED_BYTES: usize = 64 << 10;
/// No declared name is near one that is longer than this.
const MAX_SUGGESTED_LENGTH: usize = 128;

/// A field that the schema does not declare.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct UnknownField {
    /// Such as `spec.containers[0].imagePulPolicy`.
    pub(crate) path: String,
    /// The declared name that it is probably a slip for.
    pub(crate) nearest: Option<String>,
}

impl fmt::Display for UnknownField {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "unknown field {:?}", self.path)?;
        self.nearest.iter().try_for_each(|nearest| write!(formatter, ", did you mean {nearest:?}?"))
    }
}

/// Unknown members, each with the Go struct that lacks it.
pub(super) type ByStruct = HashSet<(StructId, Text)>;

pub(super) fn by_struct(root: Node, object: &Value) -> ByStruct {
    let mut found = ByStruct::default();
    walk(root, object, &mut String::new(), &mut |owner, name, _| {
        found.extend(owner.struct_id().map(|id| (id, name.clone())));
    });
    found
}

pub(super) fn find(root: Node, object: &Value, except: &ByStruct) -> Vec<UnknownField> {
    let mut found = Vec::new();
    let mut bytes = 0;
    walk(root, object, &mut String::new(), &mut |owner, name, path| {
        if found.len() < MAX_REPORTED
            && bytes < MAX_REPORTED_BYTES
            && !owner.struct_id().is_some_and(|id| except.contains(&(id, name.clone())))
        {
            bytes += path.len();
            found.push(UnknownField { path: path.to_owned(), nearest: nearest(owner, name) });
        }
    });
    found
}

fn walk(node: Node, value: &Value, path: &mut String, report: &mut dyn FnMut(Node, &Text, &str)) {
    // Go reads what is under a CRD's `items` or `additionalProperties` with a decoder that is never strict.
    if matches!(node, Node::Free | Node::BuiltIn(Shape::SchemaOr(..), _)) {
        return;
    }
    let length = path.len();
    for (index, item) in value.items().iter().enumerate() {
        _ = write!(path, "[{index}]");
        walk(node.item(), item, path, report);
        path.truncate(length);
    }
    for (name, member) in value.members() {
        path.extend([if length == 0 { "" } else { "." }, name]);
        match node.member(name) {
            Some(schema) => walk(schema, member, path, report),
            None => report(node, name, path),
        }
        path.truncate(length);
    }
}

fn nearest(owner: Node, name: &str) -> Option<String> {
    if name.len() > MAX_SUGGESTED_LENGTH {
        return None;
    }
    let lower = name.to_lowercase();
    let distances =
        owner.names().into_iter().map(|known| (strsim::osa_distance(&lower, &known.to_lowercase()), known));
    distances
        .min()
        .filter(|(distance, _)| *distance <= (name.len() / 3).max(1))
        .map(|(_, known)| known.to_owned())
}
