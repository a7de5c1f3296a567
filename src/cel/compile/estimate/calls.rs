//! The estimated cost of each function, and the size of its result.

use cel::IdedExpr;
use cel::common::ast::{CallExpr, Expr, LiteralValue, operators};

use super::{Entries, Estimate, Estimator, Origin, UNBOUNDED, is_scalar, literal_size, sum};
use crate::cel::library::Overload;
use crate::cel::library::cost::new_list;
use crate::cel::types::{Kind, Type};

/// The longest pattern of a named format, in Kubernetes' reckoning.
const FORMAT_PATTERN: f64 = 128.0;

/// A receiver or an argument.
struct Operand<'e> {
    written: &'e IdedExpr,
    of: &'e Type,
    estimate: Estimate<'e>,
}

/// Kubernetes multiplies in floating point, and rounds up.
pub(super) fn scaled(size: u64, factor: f64) -> u64 {
    (size as f64 * factor).ceil() as u64
}

fn pass(size: u64) -> u64 {
    scaled(size, 0.1)
}

/// A call that builds a list of this size, for so much an item.
pub(super) fn built_list(size: u64, factor: f64) -> (u64, Option<u64>) {
    (new_list(scaled(size, factor)), Some(size))
}

/// Sorting compares all pairs, and text costs more.
pub(super) fn sorting(size: u64, is_text: bool) -> (u64, Option<u64>) {
    built_list(size.saturating_mul(size), if is_text { 2.1 } else { 2.0 })
}

impl<'e> Estimator<'e> {
    /// The dearest of the overloads that the types allow.
    pub(super) fn function(&mut self, whole: &'e IdedExpr, call: &'e CallExpr) -> Estimate<'e> {
        let Some((function, overloads)) = self.checked.calls.get(&whole.id) else {
            return Estimate::default();
        };
        let receiver = call.target.as_deref().filter(|_| overloads.iter().any(|overload| overload.is_member));
        let operands: Vec<_> = (receiver.into_iter().chain(&call.args))
            .map(|written| Operand { written, of: self.type_of(written), estimate: self.expression(written) })
            .collect();
        let mut result = Estimate::default();
        for overload in overloads {
            let (cost, size) = self.overload(function.name, overload, &operands);
            result.cost = result.cost.max(cost);
            result.size = result.size.max(size);
            let first = overload.parameters.first().and_then(Type::kind);
            match (function.name, first, operands.as_slice()) {
                (operators::INDEX, Some(Kind::List | Kind::Map), [collection, _]) => {
                    result.size = collection.estimate.entries.map(|entries| entries.value);
                    result.origin = self.element(collection.estimate.origin);
                }
                (operators::ADD, Some(Kind::List), [a, b]) => {
                    result.entries = Entries::union(a.estimate.entries, b.estimate.entries);
                }
                _ => {}
            }
            if result.size.is_none() && is_scalar(self.type_of(whole)) {
                result.size = result.origin.size().or(Some(1));
            }
        }
        result.cost = sum(operands.iter().map(|operand| operand.estimate.cost).chain([result.cost]));
        result
    }

    fn overload(&self, name: &str, overload: &Overload, operands: &[Operand<'e>]) -> (u64, Option<u64>) {
        let size = |index: usize| operands.get(index).map_or(0, |operand| operand.estimate.size());
        let kind = |index: usize| overload.parameters.get(index).and_then(Type::kind);
        let integer = |index: usize| match operands.get(index)?.written.expr {
            Expr::Literal(LiteralValue::Int(ref number)) => Some((**number).max(0).unsigned_abs()),
            _ => None,
        };
        let is_text = matches!(kind(0), Some(Kind::String | Kind::Bytes));
        let search = || pass(size(0).saturating_add(1)).saturating_mul(scaled(size(1), 0.25));
        let parsing = if kind(1) == Some(Kind::String) { pass(size(1)) } else { 0 };
        let pairs = size(0).saturating_mul(size(1));
        match name {
            "_==_" => (equality(operands), None),
            "_!=_" => (pass(size(0).min(size(1))), None),
            "_<_" | "_<=_" | "_>_" | "_>=_" if is_text => (pass(size(0).min(size(1))), None),
            "_+_" if is_text => (pass(sum([size(0), size(1)])), Some(sum([size(0), size(1)]))),
            "_+_" if kind(0) == Some(Kind::List) => (1, Some(sum([size(0), size(1)]))),
            "@in" if kind(1) == Some(Kind::List) => (size(1), None),
            "bytes" if kind(0) == Some(Kind::String) => (pass(size(0)), Some(size(0).wrapping_mul(4))),
            "string" if kind(0) == Some(Kind::Bytes) => (pass(size(0)), Some(size(0))),
            "strings.quote" => (pass(size(0)), Some(size(0).wrapping_mul(2).wrapping_add(2))),
            "startsWith" | "endsWith" => (pass(size(1)), None),
            "contains" => (pass(size(0)).saturating_mul(pass(size(1))), None),
            "matches" if overload.is_member || self.libraries.strict_arguments => (search(), None),
            "find" | "findAll" => (search(), Some(size(0))),
            "url" | "lowerAscii" | "upperAscii" | "substring" | "trim" => (pass(size(0)), Some(size(0))),
            "ip" if overload.is_member => (1, None),
            "format" | "ip" | "isIP" | "cidr" | "isCIDR" | "quantity" | "isQuantity" | "semver"
            | "isSemver" => (pass(size(0)), None),
            "ip.isCanonical" => (scaled(size(0), 0.2), None),
            "containsIP" => (parsing.saturating_add(4), None),
            "containsCIDR" => (parsing.saturating_add(7), None),
            "validate" => (scaled(pass(size(1)), FORMAT_PATTERN * 0.25), None),
            "replace" => (scaled(size(0), 0.2), Some(replaced_size(operands))),
            "split" => (scaled(size(0), 0.2), Some(integer(2).unwrap_or(size(0)))),
            "join" => {
                let items = self.item_size(operands).unwrap_or(0).saturating_mul(size(0));
                let joined = items.saturating_add(size(1).saturating_mul(size(0).saturating_sub(1)));
                (pass(joined), Some(joined))
            }
            "isSorted" | "sum" | "min" | "max" | "indexOf" | "lastIndexOf" | "includes" => {
                (self.traversal(name, operands), None)
            }
            "sets.contains" | "sets.intersects" => (pairs.saturating_add(1), None),
            "sets.equivalent" => (scaled(pairs, 2.0).saturating_add(1), None),
            "lists.range" => built_list(integer(0).unwrap_or(UNBOUNDED), 1.0),
            "reverse" => built_list(size(0), 1.0),
            "slice" => built_list(integer(2).unwrap_or(size(0)).wrapping_sub(integer(1).unwrap_or(0)), 1.0),
            "flatten" if operands.len() == 1 => built_list(size(0), 1.0),
            "flatten" => built_list(size(0), integer(1).unwrap_or(UNBOUNDED) as f64),
            "distinct" => sorting(size(0), false),
            "sort" => sorting(
                size(0),
                matches!(overload.result.parameter(0).kind(), Some(Kind::String | Kind::Bytes)),
            ),
            _ => (1, None),
        }
    }

    /// The size of the receiver's items, if its type has any.
    fn item_size(&self, operands: &[Operand<'e>]) -> Option<u64> {
        let list = operands.first().filter(|list| !list.of.parameters().is_empty())?;
        Some(match list.estimate.origin {
            Origin::Computed => UNBOUNDED,
            origin => self.element(origin).size().unwrap_or(UNBOUNDED),
        })
    }

    fn traversal(&self, name: &str, operands: &[Operand<'e>]) -> u64 {
        let Some(receiver) = operands.first() else { return 1 };
        let size = receiver.estimate.size();
        match (self.item_size(operands), receiver.of.parameter(0).kind()) {
            (Some(item), Some(Kind::String | Kind::Bytes)) => {
                size.saturating_mul(pass(item).saturating_add(1))
            }
            (None, _) if name != "includes" => pass(size),
            _ => size,
        }
    }
}

fn equality(operands: &[Operand]) -> u64 {
    let [a, b] = operands else { return 1 };
    match a.of.kind().filter(|_| a.of == b.of) {
        Some(Kind::Ip | Kind::Cidr | Kind::Quantity | Kind::Semver) => 1,
        Some(Kind::Format) => pass(64),
        Some(Kind::Url) => pass(b.estimate.size.unwrap_or(1)),
        _ => pass(a.estimate.size().min(b.estimate.size())),
    }
}

/// The longest text that `replace` can give. Only a literal is known not to be empty.
fn replaced_size(operands: &[Operand]) -> u64 {
    let [text, old, new, ..] = operands else { return UNBOUNDED };
    let text = text.estimate.size();
    let new = new.estimate.size();
    match &old.written.expr {
        Expr::Literal(old) if literal_size(old) >= new.max(1) => text,
        Expr::Literal(old) if literal_size(old) > 0 => text.div_ceil(literal_size(old)).saturating_mul(new),
        _ => text.saturating_add(1).saturating_mul(new).saturating_add(text),
    }
}
