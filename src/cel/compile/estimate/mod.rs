//! The most that an expression can cost, as Kubernetes reckons it before it stores a CRD.
//!
//! The figure decides whether a CRD is refused, so it must be Kubernetes' own, even where that is no true bound.

mod calls;
mod macros;

use std::collections::HashMap;

use cel::IdedExpr;
use cel::common::ast::{CallExpr, EntryExpr, Expr, LiteralValue, operators};

use crate::cel::decl_type::{DeclType, Form, is_reserved};
use crate::cel::environment::Libraries;
use crate::cel::library::cost::{NEW_LIST, NEW_MAP, NEW_STRUCT};
use crate::cel::library::{Function, Overload};
use crate::cel::types::{Kind, Type};
use crate::cel::value::text;

const UNBOUNDED: u64 = u64::MAX;

/// What the type check found out, by the ids of the nodes.
#[derive(Default)]
pub(super) struct Checked {
    pub(super) types: HashMap<u64, Type>,
    pub(super) calls: HashMap<u64, (&'static Function, Vec<&'static Overload>)>,
}

pub(super) fn max_cost(tree: &IdedExpr, checked: &Checked, root: &DeclType, libraries: Libraries) -> u64 {
    Estimator { checked, root, libraries, locals: Vec::new() }.expression(tree).cost
}

/// What is known of one part of an expression.
#[derive(Clone, Copy, Default)]
struct Estimate<'e> {
    cost: u64,
    size: Option<u64>,
    /// The sizes of what a literal, or a collection made from literals, holds.
    entries: Option<Entries>,
    origin: Origin<'e>,
}

#[derive(Clone, Copy)]
struct Entries {
    is_list: bool,
    key: u64,
    value: u64,
}

/// Where in the schema a value lies.
#[derive(Clone, Copy, Default)]
enum Origin<'e> {
    /// Kubernetes takes the first step from such a value for the name of the root.
    #[default]
    Computed,
    At(&'e DeclType),
    /// A key of a map, which counts as empty.
    Key,
    Unknown,
}

impl Estimate<'_> {
    fn costing(cost: u64) -> Self {
        Self { cost, ..Self::default() }
    }

    fn size(&self) -> u64 {
        self.size.unwrap_or(UNBOUNDED)
    }
}

impl Origin<'_> {
    fn size(self) -> Option<u64> {
        match self {
            Self::At(of) => Some(of.max_size),
            Self::Key => Some(0),
            Self::Computed | Self::Unknown => None,
        }
    }
}

impl Entries {
    fn union(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        let (a, b) = a.zip(b)?;
        Some(Self { is_list: a.is_list, key: a.key.max(b.key), value: a.value.max(b.value) })
    }
}

fn sum(parts: impl IntoIterator<Item = u64>) -> u64 {
    parts.into_iter().fold(0, u64::saturating_add)
}

struct Estimator<'e> {
    checked: &'e Checked,
    root: &'e DeclType,
    libraries: Libraries,
    locals: Vec<(&'e str, Estimate<'e>)>,
}

impl<'e> Estimator<'e> {
    fn type_of(&self, expression: &IdedExpr) -> &'e Type {
        self.checked.types.get(&expression.id).unwrap_or(&Type::Dyn)
    }

    fn expression(&mut self, expression: &'e IdedExpr) -> Estimate<'e> {
        let scalar = is_scalar(self.type_of(expression)).then_some(1);
        let estimate = match &expression.expr {
            Expr::Literal(literal) => Estimate { size: Some(literal_size(literal)), ..Estimate::default() },
            Expr::Ident(name) => match self.locals.iter().rfind(|(local, _)| local == name) {
                Some((_, local)) => {
                    Estimate { cost: 1, size: local.origin.size().or(scalar).or(local.size), ..*local }
                }
                None => Estimate { origin: Origin::At(self.root), ..Estimate::costing(1) },
            },
            Expr::Select(select) => self.select(&select.operand, &select.field),
            Expr::Call(call) => self.call(expression, call),
            Expr::List(list) => self.collection(list.elements.iter().map(|element| (None, element)), true),
            Expr::Map(map) => {
                let entries = map.entries.iter().filter_map(|entry| match &entry.expr {
                    EntryExpr::MapEntry(entry) => Some((Some(&entry.key), &entry.value)),
                    EntryExpr::StructField(_) => None,
                });
                self.collection(entries, false)
            }
            Expr::Struct(_) | Expr::Comprehension(_) | Expr::Unspecified => Estimate::costing(NEW_STRUCT),
        };
        Estimate { size: estimate.size.or(estimate.origin.size()).or(scalar), ..estimate }
    }

    fn step(&self, from: Origin<'e>, to: impl FnOnce(&'e DeclType) -> Option<Origin<'e>>) -> Origin<'e> {
        match from {
            Origin::Computed => Origin::At(self.root),
            Origin::At(of) => to(of).unwrap_or(Origin::Unknown),
            Origin::Key | Origin::Unknown => Origin::Unknown,
        }
    }

    fn element(&self, of: Origin<'e>) -> Origin<'e> {
        self.step(of, |collection| collection.element().map(Origin::At))
    }

    fn key(&self, of: Origin<'e>) -> Origin<'e> {
        self.step(of, |collection| matches!(collection.form, Form::Map(_)).then_some(Origin::Key))
    }

    fn select(&mut self, operand: &'e IdedExpr, field: &str) -> Estimate<'e> {
        let from = self.expression(operand);
        let is_charged = matches!(self.type_of(operand).kind(), Some(Kind::Map | Kind::Object));
        // Sizes are kept under escaped names alone.
        let origin = self.step(from.origin, |of| {
            of.field(field).filter(|_| !is_reserved(field)).map(|(_, of)| Origin::At(of))
        });
        Estimate { origin, ..Estimate::costing(from.cost.saturating_add(is_charged.into())) }
    }

    fn collection(
        &mut self,
        parts: impl Iterator<Item = (Option<&'e IdedExpr>, &'e IdedExpr)>,
        is_list: bool,
    ) -> Estimate<'e> {
        let mut cost = if is_list { NEW_LIST } else { NEW_MAP };
        let mut entries = Entries { is_list, key: is_list.into(), value: 0 };
        let mut count = 0;
        for (key, value) in parts {
            if let Some(key) = key.map(|key| self.expression(key)) {
                cost = cost.saturating_add(key.cost);
                entries.key = entries.key.max(key.size());
            }
            let value = self.expression(value);
            cost = cost.saturating_add(value.cost);
            entries.value = entries.value.max(value.size());
            count += 1;
        }
        Estimate { cost, size: Some(count), entries: Some(entries), origin: Origin::Computed }
    }

    fn call(&mut self, whole: &'e IdedExpr, call: &'e CallExpr) -> Estimate<'e> {
        let name = call.func_name.as_str();
        if let Some(estimate) =
            call.target.as_deref().and_then(|target| self.expansion(name, target, &call.args))
        {
            return estimate;
        }
        match (name, call.args.as_slice()) {
            (operators::HAS, [IdedExpr { expr: Expr::Select(select), .. }]) => {
                Estimate::costing(self.expression(&select.operand).cost)
            }
            (operators::LOGICAL_AND | operators::LOGICAL_OR, terms) => {
                Estimate::costing(sum(terms.iter().map(|term| self.expression(term).cost)))
            }
            (operators::OPT_SELECT, [operand, _]) => {
                Estimate::costing(self.expression(operand).cost.saturating_add(1))
            }
            (operators::CONDITIONAL, [condition, yes, no]) => {
                let [condition, yes, no] = [condition, yes, no].map(|part| self.expression(part));
                Estimate {
                    cost: condition.cost.saturating_add(yes.cost.max(no.cost)),
                    size: Some(yes.size().max(no.size())),
                    entries: Entries::union(yes.entries, no.entries),
                    origin: Origin::Computed,
                }
            }
            ("dyn", [value]) => {
                let value = self.expression(value);
                Estimate { cost: value.cost.saturating_add(1), origin: Origin::Computed, ..value }
            }
            _ => self.function(whole, call),
        }
    }
}

fn is_scalar(of: &Type) -> bool {
    use Kind::*;
    match of.kind() {
        Some(Optional) => is_scalar(&of.parameter(0)),
        kind => matches!(kind, Some(Bool | Int | Uint | Double | Duration | Timestamp)),
    }
}

fn literal_size(literal: &LiteralValue) -> u64 {
    match literal {
        LiteralValue::String(string) => text::length(string.inner()) as u64,
        LiteralValue::Bytes(bytes) => bytes.inner().len() as u64,
        _ => 1,
    }
}
