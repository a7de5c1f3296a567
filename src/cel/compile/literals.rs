//! List, map and object literals.

use cel::IdedExpr;
use cel::common::ast::{EntryExpr, ListExpr, MapExpr, StructExpr};

use super::names::is_patch_object;
use super::{Compiler, Typed};
use crate::cel::error::Stage;
use crate::cel::node::{Entry, Node};
use crate::cel::types::{Kind, Type};
use crate::cel::value::{Dict, Key, Val};

/// The types of a literal's elements, keys or values so far: the first, and what covers them all.
type Column = Option<(Type, Type)>;

impl Compiler<'_> {
    /// A value, and the type that it adds to its collection.
    fn entry(&mut self, value: &IdedExpr, optional: bool) -> Typed {
        let (node, of) = self.expression(value);
        if self.in_format
            && let Some(kind) = self.types.resolve(&of).kind()
        {
            self.formatted.insert(value.id, kind);
        }
        if optional && of.kind().is_some_and(|kind| kind != Kind::Optional) {
            self.mismatch(Stage::Check, value.id, &Type::of(Kind::Optional, [of.clone()]), &of);
        }
        (node, if optional { of.parameter(0) } else { of })
    }

    fn widen(&mut self, column: &mut Column, id: u64, of: Type) {
        let Some((first, joined)) = column else {
            *column = Some((of.clone(), of));
            return;
        };
        *joined = self.types.join(joined, &of);
        if !self.in_format {
            self.alike.push((first.clone(), of, id));
        }
    }

    fn column_type(&mut self, column: Column) -> Type {
        column.map_or_else(|| self.types.fresh(), |(_, joined)| joined)
    }

    /// Kubernetes refuses literals that mix types. That is known only once all types are.
    pub(super) fn check_literals(&mut self) {
        for (first, other, id) in std::mem::take(&mut self.alike) {
            let first = self.types.finish(&first);
            let other = self.types.finish(&other);
            if first != other && [&first, &other].iter().any(|of| of.kind() != Some(Kind::Type)) {
                self.mismatch(Stage::Literals, id, &first, &other);
            }
        }
    }

    pub(super) fn list(&mut self, list: &ListExpr) -> Typed {
        let mut column = None;
        let mut entries = Vec::new();
        for (index, element) in list.elements.iter().enumerate() {
            let optional = list.optional_indices.binary_search(&index).is_ok();
            let (value, of) = self.entry(element, optional);
            self.widen(&mut column, element.id, of);
            entries.push(Entry { key: (), value, optional });
        }
        let constants: Option<Vec<_>> = entries.iter().map(plain_constant).collect();
        let constant = constants.and_then(|items| Val::list(items.into_iter(), &mut self.constants).ok());
        (constant.map_or(Node::List(entries), Node::Const), Type::of(Kind::List, [self.column_type(column)]))
    }

    pub(super) fn map(&mut self, map: &MapExpr) -> Typed {
        let mut keys = None;
        let mut values = None;
        let mut entries = Vec::new();
        for entry in &map.entries {
            let EntryExpr::MapEntry(entry) = &entry.expr else { continue };
            let (key, of) = self.expression(&entry.key);
            self.widen(&mut keys, entry.key.id, of);
            let (value, of) = self.entry(&entry.value, entry.optional);
            self.widen(&mut values, entry.value.id, of);
            entries.push(Entry { key, value, optional: entry.optional });
        }
        let constant_entry = |entry: &Entry<Node>| {
            Some((Key::new(entry.key.constant()?.clone(), &mut self.constants).ok()?, plain_constant(entry)?))
        };
        let constant =
            entries.iter().map(constant_entry).collect::<Option<Dict>>().and_then(|dict| Val::map(dict).ok());
        let of = Type::of(Kind::Map, [self.column_type(keys), self.column_type(values)]);
        (constant.map_or(Node::Map(entries), Node::Const), of)
    }

    pub(super) fn structure(&mut self, id: u64, literal: &StructExpr) -> Typed {
        let name = literal.type_name.trim_start_matches('.');
        if !self.environment.patch_types || !(name == "JSONPatch" || is_patch_object(name)) {
            return self.undeclared(id, name);
        }
        let mut entries = Vec::new();
        for entry in &literal.entries {
            let EntryExpr::StructField(field) = &entry.expr else { continue };
            let (value, found) = self.entry(&field.value, field.optional);
            let expected = self.field_type(entry.id, name, &field.field);
            if !self.types.unify(&expected, &found) {
                let field = &field.field;
                let found = self.types.resolve(&found);
                self.complain(
                    entry.id,
                    format!(
                        "expected type of field '{field}' is '{expected}' but provided type is '{found}'"
                    ),
                );
            }
            entries.push(Entry { key: field.field.as_str().into(), value, optional: field.optional });
        }
        (Node::Struct(Box::new((name.into(), entries))), Type::Object(name.into()))
    }
}

fn plain_constant<K>(entry: &Entry<K>) -> Option<Val<'static>> {
    entry.value.constant().filter(|_| !entry.optional).cloned()
}
