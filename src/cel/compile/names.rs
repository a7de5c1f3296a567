//! The names that an expression can use, and the fields of the declared types.

use super::{Compiler, Typed};
use crate::cel::Input;
use crate::cel::node::{Node, Root};
use crate::cel::types::{Kind, Type};
use crate::cel::value::Val;

pub(super) const VARIABLES: &str = "kubernetes.variables";
/// A type that outlives its expression is `dyn` below this depth.
const DECLARED_DEPTH: usize = 8;

/// Types whose names are values, as in `type(x) == int`.
const NAMED_KINDS: [Kind; 15] = {
    use Kind::*;
    [Null, Bool, Int, Uint, Double, String, Bytes, List, Map, Type, Optional, Timestamp, Duration, Ip, Cidr]
};

/// An object type, some of its fields, and their type.
const FIELDS: &[(&str, &str, &str)] = &[
    ("kubernetes.AdmissionRequest", "kind requestKind", "kubernetes.GroupVersionKind"),
    ("kubernetes.AdmissionRequest", "resource requestResource", "kubernetes.GroupVersionResource"),
    ("kubernetes.AdmissionRequest", "subResource requestSubResource name namespace operation", "string"),
    ("kubernetes.AdmissionRequest", "userInfo", "kubernetes.UserInfo"),
    ("kubernetes.AdmissionRequest", "dryRun", "bool"),
    ("kubernetes.AdmissionRequest", "options", "dyn"),
    ("kubernetes.GroupVersionKind", "group version kind", "string"),
    ("kubernetes.GroupVersionResource", "group version resource", "string"),
    ("kubernetes.UserInfo", "username uid", "string"),
    ("kubernetes.UserInfo", "groups", "list(string)"),
    ("kubernetes.UserInfo", "extra", "map(string, list(string))"),
    ("kubernetes.Namespace", "metadata", "kubernetes.NamespaceMetadata"),
    ("kubernetes.Namespace", "spec", "kubernetes.NamespaceSpec"),
    ("kubernetes.Namespace", "status", "kubernetes.NamespaceStatus"),
    ("kubernetes.NamespaceMetadata", "name generateName namespace UID resourceVersion", "string"),
    ("kubernetes.NamespaceMetadata", "labels annotations", "map(string, string)"),
    ("kubernetes.NamespaceMetadata", "creationTimestamp deletionTimestamp", "timestamp"),
    ("kubernetes.NamespaceMetadata", "deletionGracePeriodSeconds generation", "int"),
    ("kubernetes.NamespaceMetadata", "finalizers", "list(string)"),
    ("kubernetes.NamespaceSpec", "finalizers", "list(string)"),
    ("kubernetes.NamespaceStatus", "conditions", "list(kubernetes.NamespaceCondition)"),
    ("kubernetes.NamespaceStatus", "phase", "string"),
    ("kubernetes.NamespaceCondition", "status type message reason", "string"),
    ("kubernetes.NamespaceCondition", "lastTransitionTime", "timestamp"),
    ("JSONPatch", "op path from", "string"),
    ("JSONPatch", "value", "dyn"),
];

/// Whether this names the patched object or a part of it, which may have any field.
pub(super) fn is_patch_object(name: &str) -> bool {
    name == "Object" || name.starts_with("Object.")
}

/// A type that is safe to keep, whatever the expression did.
pub(super) fn declared(of: &Type, depth: usize) -> Type {
    match of {
        _ if depth > DECLARED_DEPTH => Type::Dyn,
        Type::Of(kind, parameters) => {
            Type::Of(*kind, parameters.iter().map(|inner| declared(inner, depth + 1)).collect())
        }
        _ => of.clone(),
    }
}

/// The readers of a variable know its type only as far as it is made of CEL's own.
fn variable_type(of: &Type) -> Type {
    use Kind::*;
    match of.kind() {
        Some(Null | Bool | Int | Uint | Double | String | Bytes | Timestamp | Duration) => of.clone(),
        Some(kind @ (List | Map)) => {
            self::Type::Of(kind, of.parameters().iter().map(variable_type).collect())
        }
        _ => self::Type::Dyn,
    }
}

impl Compiler<'_> {
    /// Looks up a name, which may have dots.
    pub(super) fn name(&mut self, name: &str) -> Option<Typed> {
        let name = name.strip_prefix('.').unwrap_or(name);
        if let Some((slot, local)) = self.locals.iter().enumerate().rfind(|(_, local)| local.name == name) {
            let root = if local.is_lazy { Root::LazyLocal(slot) } else { Root::Local(slot) };
            return Some((Node::path(root, 1), local.of.clone()));
        }
        let (root, of) = match name {
            "object" => (Root::Input(Input::Object), "dyn"),
            "oldObject" => (Root::Input(Input::OldObject), "dyn"),
            "params" if self.scope.params => (Root::Input(Input::Params), "dyn"),
            "request" => (Root::Input(Input::Request), "kubernetes.AdmissionRequest"),
            "namespaceObject" => (Root::Input(Input::NamespaceObject), "kubernetes.Namespace"),
            "variables" => (Root::Variables(self.variables.0.len()), VARIABLES),
            "authorizer" if self.scope.authorizer => (Root::Authorizer, "authorizer"),
            "authorizer.requestResource" if self.scope.authorizer => (Root::RequestResource, "resource"),
            _ => {
                let kind = NAMED_KINDS.into_iter().find(|kind| kind.name() == name)?;
                return Some((Node::Const(Val::Type(name.into())), Type::of(Kind::Type, [kind.into()])));
            }
        };
        Some((Node::path(root, 1), Type::parse(of)))
    }

    pub(super) fn field_type(&mut self, id: u64, object: &str, field: &str) -> Type {
        let found = if object == VARIABLES {
            let variable =
                self.variables.position(field, usize::MAX).and_then(|index| self.variables.0.get(index));
            variable
                .map(|variable| variable.plan.as_ref().map_or(Type::Dyn, |plan| variable_type(&plan.result)))
        } else if is_patch_object(object) {
            Some(Type::Dyn)
        } else {
            let row = FIELDS.iter().find(|row| row.0 == object && row.1.split(' ').any(|name| name == field));
            row.map(|row| Type::parse(row.2))
        };
        found.unwrap_or_else(|| self.refuse(id, format!("undefined field '{field}'")).1)
    }
}
