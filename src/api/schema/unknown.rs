//! Finds the fields of an object that its schema does not declare.

use std::fmt;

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
    walk(root, object, &Path::Root, &mut |owner, name, _| {
        found.extend(owner.struct_id().map(|id| (id, name.clone())));
    });
    found
}

pub(super) fn find(root: Node, object: &Value, except: &ByStruct) -> Vec<UnknownField> {
    let mut found = Vec::new();
    let mut bytes = 0;
    walk(root, object, &Path::Root, &mut |owner, name, path| {
        if found.len() < MAX_REPORTED
            && bytes < MAX_REPORTED_BYTES
            && !owner.struct_id().is_some_and(|id| except.contains(&(id, name.clone())))
        {
            let path = path.to_string();
            bytes += path.len();
            found.push(UnknownField { path, nearest: nearest(owner, name) });
        }
    });
    found
}

/// A chain on the stack, which is spelled out only for a field that is reported.
enum Path<'a> {
    Root,
    Member(&'a Path<'a>, &'a str),
    Item(&'a Path<'a>, usize),
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Root => Ok(()),
            Self::Member(Self::Root, name) => out.write_str(name),
            Self::Member(parent, name) => write!(out, "{parent}.{name}"),
            Self::Item(parent, index) => write!(out, "{parent}[{index}]"),
        }
    }
}

fn walk(node: Node, value: &Value, path: &Path, report: &mut dyn FnMut(Node, &Text, &Path)) {
    // Go reads what is under a CRD's `items` or `additionalProperties` with a decoder that is never strict.
    if matches!(node, Node::Free | Node::BuiltIn(Shape::SchemaOr(..), _)) {
        return;
    }
    for (index, item) in value.items().iter().enumerate() {
        walk(node.item(), item, &Path::Item(path, index), report);
    }
    for (name, member) in value.members() {
        match node.member(name) {
            Some(schema) => walk(schema, member, &Path::Member(path, name), report),
            None => report(node, name, &Path::Member(path, name)),
        }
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
