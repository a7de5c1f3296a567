//! What the merge needs to know about one place in a document.

use std::fmt::Write;

use crate::api::schema::node::Node;
use crate::api::schema::table::{Merge, Shape};
use crate::object::{Text, Value, quote};

#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub(super) node: Node<'a>,
    /// For the merge, unlike pruning, preserving unknown fields carries on into declared ones.
    open: bool,
}

/// The values that a place takes.
pub(super) enum Form<'a> {
    Boolean,
    Numeric,
    String,
    AnyScalar,
    /// Replaced as a whole.
    AtomicList,
    /// Items are told apart by these fields, or by their value if there are none.
    AssociativeList(&'a [Text]),
    Map {
        atomic: bool,
    },
}

impl<'a> Place<'a> {
    pub(super) fn root(node: Node<'a>) -> Self {
        Self { node, open: false }.descend(node)
    }

    fn descend(self, node: Node<'a>) -> Self {
        Self { node, open: matches!(node, Node::Custom(schema) if self.open || schema.preserves_unknown) }
    }

    pub(super) fn item(self) -> Self {
        self.descend(self.node.item())
    }

    /// An object that declares no members takes any.
    pub(super) fn member(self, name: &str) -> Option<Self> {
        let undeclared = || (self.open || self.node.names().is_empty()).then_some(Node::Free);
        self.node.member(name).or_else(undeclared).map(|node| self.descend(node))
    }

    /// Where the schema leaves the type open, the value decides.
    pub(super) fn form(self, value: &Value) -> Form<'a> {
        let list = |merge: &'a Merge| match merge {
            Merge::Keyed(keys) => Form::AssociativeList(keys),
            Merge::Set => Form::AssociativeList(&[]),
            Merge::Usual | Merge::Atomic => Form::AtomicList,
        };
        let deduced = |atomic| match value {
            Value::Map(_) => Form::Map { atomic },
            Value::List(_) => Form::AtomicList,
            _ => Form::AnyScalar,
        };
        match self.node {
            Node::BuiltIn(shape, merge) => match shape {
                Shape::Bool => Form::Boolean,
                Shape::Int32 | Shape::Int64 | Shape::Float => Form::Numeric,
                Shape::String | Shape::Bytes => Form::String,
                Shape::Quantity | Shape::Amount | Shape::IntOrString | Shape::Time | Shape::MicroTime => {
                    Form::AnyScalar
                }
                Shape::List(_) => list(merge),
                Shape::Map(_) => Form::Map { atomic: matches!(merge, Merge::Atomic) },
                Shape::Struct(id) => Form::Map { atomic: id.get().atomic || matches!(merge, Merge::Atomic) },
                Shape::SchemaOr(..) => deduced(false),
                Shape::Raw => deduced(true),
            },
            Node::Custom(schema) => match schema.json_type.as_str() {
                "boolean" => Form::Boolean,
                "integer" | "number" => Form::Numeric,
                "string" => Form::String,
                "array" => list(&schema.merge),
                "object" => Form::Map { atomic: matches!(schema.merge, Merge::Atomic) },
                _ => deduced(matches!(schema.merge, Merge::Atomic)),
            },
            Node::Free => deduced(false),
        }
    }

    /// What tells an item of an associative list from its neighbours, as a path spells it: `[name="app"]`.
    pub(super) fn identity(self, keys: &[Text], item: &Value) -> Result<String, String> {
        let show = |value: &Value| match value {
            Value::String(text) => quote(text).to_string(),
            Value::Float(number) => number.to_string(),
            _ => value.to_json(),
        };
        match item {
            Value::Null | Value::List(_) | Value::Map(_) if keys.is_empty() => {
                Err(format!("associative list without keys has an element that's a {}", item.type_name()))
            }
            _ if keys.is_empty() => Ok(format!("[={}]", show(item))),
            Value::Map(_) => {
                let mut identity = String::new();
                for key in keys {
                    if let Some(value) = item.member(key).or_else(|| self.node.default_of(key)) {
                        _ = write!(
                            identity,
                            "{}{key}={}",
                            if identity.is_empty() { '[' } else { ',' },
                            show(value)
                        );
                    }
                }
                if identity.is_empty() {
                    let names: Vec<_> = keys.iter().map(|key| quote(key).to_string()).collect();
                    return Err(format!(
                        "associative list with keys has an element that omits all key fields [{}] \
                         (and doesn't have default values for any key fields)",
                        names.join(" ")
                    ));
                }
                Ok(identity + "]")
            }
            _ => Err("associative list with keys may not have non-map elements".into()),
        }
    }
}
