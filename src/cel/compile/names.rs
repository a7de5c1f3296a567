//! The names that an expression can use, and the fields of the declared types.

use std::sync::Arc;

use ecow::{EcoString, eco_format};

use super::{Compiler, Typed};
use crate::cel::decl_type::{DeclType, Form};
use crate::cel::environment::{Document, Reading};
use crate::cel::node::{Node, Root, TypedInput};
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
        let environment = self.environment;
        if let Some(document) = environment.documents.iter().find(|document| document.name == name) {
            return Some(self.document(document));
        }
        let (root, of) = match name {
            "variables" if environment.variables => (Root::Variables(self.variables.len()), VARIABLES),
            "authorizer" if environment.authorizer => (Root::Authorizer, "authorizer"),
            "authorizer.requestResource" if environment.authorizer => (Root::RequestResource, "resource"),
            _ => {
                let kind = NAMED_KINDS.into_iter().find(|kind| kind.name() == name)?;
                return Some((Node::Const(Val::Type(name.into())), Type::of(Kind::Type, [kind.into()])));
            }
        };
        Some((Node::path(root, 1), Type::parse(of)))
    }

    fn document(&mut self, document: &Document) -> Typed {
        let Document { name, slot, reading, .. } = *document;
        if !self.slots.contains(&slot) {
            self.slots.push(slot);
        }
        // Documents that share a type share its name too.
        let first = self.environment.documents.iter().find(|other| Arc::ptr_eq(&other.of, &document.of));
        let mut of = self.static_type(&document.of, first.unwrap_or(document).name.into());
        if matches!(reading, Reading::Optional | Reading::DeclaredOptional) {
            of = Type::of(Kind::Optional, [of]);
        }
        let root = match reading {
            Reading::Json => Root::Input(slot),
            _ => Root::Typed(TypedInput {
                name,
                slot,
                of: document.of.clone(),
                optional: reading == Reading::Optional,
            }),
        };
        (Node::path(root, 1), of)
    }

    /// An object type without a name is called after its `path`.
    fn static_type(&mut self, of: &Arc<DeclType>, path: EcoString) -> Type {
        match &of.form {
            Form::Dyn => Type::Dyn,
            Form::Bool => Kind::Bool.into(),
            Form::Int => Kind::Int.into(),
            Form::Double => Kind::Double.into(),
            Form::String => Kind::String.into(),
            Form::Bytes => Kind::Bytes.into(),
            Form::Duration => Kind::Duration.into(),
            Form::Date | Form::DateTime => Kind::Timestamp.into(),
            Form::List(item, _) => Type::of(Kind::List, [self.static_type(item, eco_format!("{path}.@idx"))]),
            Form::Map(value) => Type::of(
                Kind::Map,
                [Kind::String.into(), self.static_type(value, eco_format!("{path}.@elem"))],
            ),
            Form::Object(name, _) => {
                let name = name.map_or(path, EcoString::from);
                self.objects.insert(name.clone(), of.clone());
                Type::Object(name)
            }
        }
    }

    pub(super) fn field_type(&mut self, id: u64, object: &str, field: &str) -> Type {
        let found = match object {
            VARIABLES => {
                let index = self.variables.position(field, usize::MAX);
                let variable = index.and_then(|index| self.variables.0.get(index));
                variable.map(|variable| {
                    variable.plan.as_ref().map_or(Type::Dyn, |plan| variable_type(&plan.result))
                })
            }
            "JSONPatch" if matches!(field, "op" | "path" | "from") => Some(Kind::String.into()),
            "JSONPatch" if field == "value" => Some(Type::Dyn),
            _ if is_patch_object(object) => Some(Type::Dyn),
            _ => {
                let holder = self.objects.get(object).cloned();
                let declared = holder.as_ref().and_then(|holder| holder.field(field));
                declared.map(|(name, of)| self.static_type(of, eco_format!("{object}.{name}")))
            }
        };
        found.unwrap_or_else(|| self.refuse(id, format!("undefined field '{field}'")).1)
    }
}
